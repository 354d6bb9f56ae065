//! Config files: reading them as values, and writing those that are text.

mod hex;
pub(crate) mod properties;
pub(crate) mod shell;
pub(crate) mod template;
pub(crate) mod yson;

pub(crate) use hex::hex;
