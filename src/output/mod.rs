//! Objects, diagnostics and schemas to the text that is printed.

pub(crate) mod diagnostics;
pub(crate) mod json;
pub(crate) mod schema;
pub(crate) mod yaml;
