//! Finished objects to a cluster that runs them. It knows no system by name, and keeps its state in
//! the cluster.
//!
//! An apply reads what is there (`live`), works out and vets what to write (`plan`, `rehearsal`),
//! walks the steps (`walk`, `wait`, `rolling`), and prunes (`prune`). `blame` says why a workload is not ready.

mod adopt;
mod apply;
mod blame;
mod connection;
mod desired;
mod discovery;
mod drift;
mod error;
mod events;
mod fields;
mod id;
mod installs;
mod inventory;
mod live;
mod members;
mod minting;
mod plan;
mod pods;
mod prune;
mod readiness;
mod redact;
mod refusals;
mod rehearsal;
mod rolling;
mod status;
mod steps;
mod stop;
mod wait;
mod walk;
pub(crate) mod watch;
mod write;

pub(crate) use adopt::{Goal, adopt};
pub(crate) use apply::{Outcome, Settings, apply};
pub(crate) use connection::Connection;
pub(crate) use desired::Desired;
pub(crate) use error::Error;
pub(crate) use events::{Action, Event, Observer};
pub(crate) use id::Id;
pub(crate) use inventory::Set;
pub(crate) use status::status;
pub(crate) use stop::Stop;
