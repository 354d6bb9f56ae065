//! Decodes trees into typed values, strictly, and reports every mistake in one go.
//!
//! serde stops at the first error, and k8s-openapi reports almost none: it skips unknown keys and
//! fills in missing ones. So the decoder makes the checks itself, notes each mistake, and hands
//! serde a blank value in its place.
//!
//! `#[serde(flatten)]` would bypass all this. To share fields between specs, give the shared
//! struct's field a name that starts with `...`; the decoder fills it from the same map:
//!
//! ```text
//! #[serde(rename = "...load")]
//! #[schemars(flatten)]
//! pub load: Load,
//! ```

mod access;
mod decoder;
mod notes;

use serde::de::DeserializeOwned;

use super::{Node, Path};
use crate::diagnostic::{Problem, Span};
use decoder::Decoder;
use notes::{Lesson, Notes};

/// Each attempt costs a pass over the value, and only bad input needs more than one.
const MOST_ATTEMPTS: usize = 100;

pub(crate) struct Decoded<T> {
    /// With blanks where `problems` are. `None` only if there are problems.
    pub value: Option<T>,
    pub problems: Vec<Problem>,
    /// The places of blanks and of what holds them. Whatever else seems wrong there may be an echo.
    pub damaged: Vec<Span>,
    /// The unknown fields among `problems`.
    pub unknown: Vec<Unknown>,
}

pub(crate) struct Unknown {
    pub key: String,
    pub key_span: Span,
    /// `spec.ports[0].name`
    pub path: String,
    /// Whether a known field is close to it.
    pub is_slip: bool,
}

/// `path` is what messages call `node`.
pub(crate) fn decode<T: DeserializeOwned>(node: &Node, path: &Path<'_>) -> Decoded<T> {
    let mut lessons: Vec<Lesson> = Vec::new();
    loop {
        let notes = Notes::new(&lessons);
        let decoder = Decoder::new(node, path, &notes);
        match T::deserialize(decoder).map_err(|failure| decoder.blame(failure).lesson()) {
            Ok(value) => return notes.into_decoded(Some(value)),
            Err(lesson) if lessons.len() < MOST_ATTEMPTS && !lessons.contains(&lesson) => lessons.push(lesson),
            Err(_) => return notes.into_decoded(None),
        }
    }
}
