//! Holds a problem as its finder states it: a code, a byte range and a message.

use super::{Class, Code};

/// A byte range in the input, counted as if all files stood end to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The place of what no user wrote.
    pub const NOWHERE: Span = Span { start: u32::MAX, end: u32::MAX };

    /// The limit on input keeps every offset within `u32`.
    pub fn new(start: usize, end: usize) -> Span {
        let offset = |at| u32::try_from(at).unwrap_or(u32::MAX);
        Span { start: offset(start), end: offset(end.max(start)) }
    }

    pub fn overlaps(self, other: Span) -> bool {
        self.start <= other.end && other.start <= self.end
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub code: Code,
    pub span: Span,
    /// Lower case, no final stop, literals in backticks, and never the value of a Secret.
    pub message: String,
    pub hint: String,
    /// The other end of a conflict, and what to call it.
    pub related: Option<(Span, &'static str)>,
}

impl Problem {
    pub fn new(code: Code, span: Span, message: impl Into<String>, hint: impl Into<String>) -> Problem {
        Problem { code, span, message: message.into(), hint: hint.into(), related: None }
    }

    pub fn also(self, span: Span, label: &'static str) -> Problem {
        Problem { related: Some((span, label)), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.code.class == Class::Error
    }
}
