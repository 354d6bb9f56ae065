//! Parses bytes into documents with positions, and decodes those into typed values.

mod bookkeeping;
mod builder;
mod config_file;
mod credentials;
mod data;
mod decode;
mod document;
mod inside;
pub(crate) mod limits;
mod load;
mod locate;
mod parse;
mod required;
mod scaling;
mod secrecy;
mod source;

pub(crate) use config_file::parse_config;
pub(crate) use credentials::holds_credential;
pub(crate) use data::{Data, Store};
pub(crate) use decode::{Decoded, Unknown, decode};
pub(crate) use document::{Document, Input};
pub(crate) use parse::{parse_embedded, parse_text};
pub(crate) use required::required_fields;
pub(crate) use scaling::scale_target;
pub use source::Source;

// A document is one of these trees.
pub(crate) use crate::formats::yaml::{Entry, Node, Path, Place, Segment, Value};
