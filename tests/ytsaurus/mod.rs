//! YTsaurus.

mod jobs;
mod objects;
