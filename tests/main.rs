//! Every test that goes through the binary or the public API, in one program: linking is what takes the time.

mod arangodb;
mod authoring;
#[cfg(feature = "cluster")]
mod cluster;
mod core;
mod diff;
mod dolphinscheduler;
mod elasticsearch;
mod manual;
mod minted;
mod pipelines;
mod procedures;
mod project;
mod robustness;
mod snapshots;
mod starrocks;
mod support;
mod ytsaurus;
