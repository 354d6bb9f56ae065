//! Holds a problem as the user gets it, with a file, a line and a column.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use super::{Class, Code};

/// Whether a diagnostic stops the render.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Nothing is rendered.
    Error,
    /// The objects are rendered all the same.
    Warning,
}

/// One error or warning. It never holds the value of a Secret.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the render.
    pub severity: Severity,
    /// A stable name, such as `unknown-field`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: String,
    /// Where it is, unless it concerns the input as a whole.
    pub location: Option<Location>,
    /// The other places of a conflict, each with a label.
    pub related: Vec<(String, Location)>,
}

/// A place in a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The name that the source was given.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    /// The path in the document, such as `spec.starRocksFeSpec.replicas`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    #[serde(skip)]
    pub(crate) snippet: Option<Snippet>,
}

/// The line of a location, cut to a readable length. A line that may hold a secret has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Snippet {
    pub text: String,
    pub marked: Range<usize>,
}

impl Diagnostic {
    pub(crate) fn new(code: Code, message: String, hint: String, location: Option<Location>) -> Diagnostic {
        let severity = match code.class {
            Class::Error => Severity::Error,
            Class::Warning | Class::Danger => Severity::Warning,
        };
        Diagnostic { severity, code: code.name, message, hint, location, related: Vec::new() }
    }
}

impl Location {
    /// The place of a problem with a file as a whole.
    pub(crate) fn start_of(file: String) -> Location {
        Location { file, line: 1, column: 1, field: None, snippet: None }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One line, as a compiler would print it.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(out, "{location}: ")?;
        }
        write!(out, "{}[{}]: {}", self.severity, self.code, self.message)
    }
}
