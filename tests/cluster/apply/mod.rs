//! `offprint apply`

mod control_plane;
mod offline;
