//! Talks to one API server, and parses what it answers. It knows nothing of sets or steps.

mod connection;
mod discovery;
mod error;
mod lease;
mod link;
mod object;
pub(super) mod refusal;
mod transport;

pub(crate) use connection::Connection;
pub(super) use connection::{ApplyOptions, MANAGER};
pub(super) use discovery::Served;
pub(super) use error::Class;
pub(crate) use error::Error;
pub(super) use lease::{Held, Lease};
pub(super) use link::WATCH_SECONDS;
pub(super) use object::{ApiObject, Metadata};
