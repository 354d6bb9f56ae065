//! Bytes to documents with positions, and documents to typed values.

mod bookkeeping;
mod builder;
mod credentials;
mod data;
mod decode;
mod document;
mod encode;
mod everyday;
mod inside;
pub(crate) mod limits;
mod load;
mod locate;
mod node;
mod parse;
mod path;
mod required;
pub(crate) mod scalar;
mod secrecy;
mod source;

pub(crate) use credentials::{holds_credential, mentions_credential, sets_credential};
pub(crate) use data::{Data, Store};
pub(crate) use decode::{Decoded, decode};
pub(crate) use document::{Document, Input};
pub(crate) use encode::{encode, tree_as_yaml, yaml};
pub(crate) use node::{Entry, Node, Place, Value};
#[cfg(any(fuzzing, test))]
pub(crate) use parse::both_readings;
pub(crate) use parse::{parse_embedded, parse_text};
pub(crate) use path::{Path, Step};
pub(crate) use required::required_fields;
pub use source::Source;
