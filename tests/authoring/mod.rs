//! The commands that help to write and ship a spec.

mod explain;
mod help;
mod images;
mod init;
mod schema;
