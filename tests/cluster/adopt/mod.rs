//! `adopt`, on what the real operators were recorded to create, under a custom resource that no operator serves.

mod control_plane;
mod stand_in;
