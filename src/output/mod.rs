//! Formats objects, diagnostics and schemas as the text that is printed or written to a folder.

pub(crate) mod diagnostics;
pub(crate) mod explain;
pub(crate) mod flux;
pub(crate) mod images;
pub(crate) mod json;
pub(crate) mod schema;
pub(crate) mod tree;
pub(crate) mod yaml;
