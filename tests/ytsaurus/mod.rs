//! YTsaurus.

mod config;
mod jobs;
