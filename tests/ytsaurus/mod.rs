//! YTsaurus.

mod config;
mod jobs;
mod objects;
