//! Holds YAML as a tree, encodes typed values into one, and writes one as text. `input/` does the parsing.
//!
//! The writer is our own because its output must mean the same to YAML 1.1 and 1.2, and its bytes are released.

mod encode;
mod path;
mod quoting;
#[cfg(feature = "cluster")]
mod read;
pub(crate) mod scalar;
#[cfg(test)]
mod tests;
mod tree;
mod write;

pub(crate) use encode::encode;
pub(crate) use path::{Path, Segment};
pub(crate) use tree::{Entry, Node, Place, Value};
pub(crate) use write::document;
