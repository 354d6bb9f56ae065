//! Config files: reading them as values, and writing those that are text.

pub(crate) mod properties;
pub(crate) mod shell;
pub(crate) mod template;
pub(crate) mod yson;
