//! The commands that help to write and ship a spec.

mod init;
