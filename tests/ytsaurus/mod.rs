//! YTsaurus.

mod jobs;
