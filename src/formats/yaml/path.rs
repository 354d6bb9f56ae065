//! Holds the path from a document's root to one of its values.

use std::fmt::Write as _;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

/// A path that lives on the stack of whoever walks the tree, so it costs nothing until it is printed.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a>(Option<(&'a Path<'a>, Segment<'a>)>);

impl<'a> Path<'a> {
    pub const ROOT: Path<'static> = Path(None);

    pub fn key(&'a self, key: &'a str) -> Path<'a> {
        Path(Some((self, Segment::Key(key))))
    }

    pub fn index(&'a self, index: usize) -> Path<'a> {
        Path(Some((self, Segment::Index(index))))
    }

    pub fn segments(&self) -> Vec<Segment<'a>> {
        let links = std::iter::successors(self.0, |(parent, _)| parent.0);
        let mut segments: Vec<Segment> = links.map(|(_, segment)| segment).collect();
        segments.reverse();
        segments
    }

    /// `spec.ports[0].name`
    pub fn dotted(&self) -> String {
        Segment::dotted(&self.segments())
    }
}

impl Segment<'_> {
    pub fn dotted(segments: &[Segment<'_>]) -> String {
        let mut out = String::new();
        for segment in segments {
            let _ = match segment {
                Segment::Key(key) if out.is_empty() => write!(out, "{key:.253}"),
                Segment::Key(key) => write!(out, ".{key:.253}"),
                Segment::Index(index) => write!(out, "[{index}]"),
            };
        }
        out
    }
}
