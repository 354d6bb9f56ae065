//! Represents a mistake in the input as a value.
//!
//! The code that finds one makes a [`Problem`], which knows only a byte range. `input` turns that
//! into a [`Diagnostic`], with a file, a line and a snippet, and `output` prints it.

pub(crate) mod codes;
mod located;
mod problem;
mod wording;

pub(crate) use codes::{Class, Code};
pub(crate) use located::Snippet;
pub use located::{Diagnostic, Location, Severity};
pub(crate) use problem::{Problem, Span};
pub(crate) use wording::{choices, closest, instead_of, quoted, suggestion, visible};
