//! `status`, on a set that `apply` made.

mod control_plane;
