//! `offprint guard`

mod control_plane;
