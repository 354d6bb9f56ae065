//! YTsaurus.

mod config;
pub mod jobs;
mod objects;
