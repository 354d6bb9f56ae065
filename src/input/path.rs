//! The way from a document's root to one of its values.

use std::fmt::Write as _;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// A path that lives on the stack of whoever walks the tree, so it costs nothing until it is printed.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a>(Option<(&'a Path<'a>, Step<'a>)>);

impl<'a> Path<'a> {
    pub const ROOT: Path<'static> = Path(None);

    pub fn key(&'a self, key: &'a str) -> Path<'a> {
        Path(Some((self, Step::Key(key))))
    }

    pub fn index(&'a self, index: usize) -> Path<'a> {
        Path(Some((self, Step::Index(index))))
    }

    pub fn steps(&self) -> Vec<Step<'a>> {
        let links = std::iter::successors(self.0, |(parent, _)| parent.0);
        let mut steps: Vec<Step> = links.map(|(_, step)| step).collect();
        steps.reverse();
        steps
    }

    /// `spec.ports[0].name`
    pub fn dotted(&self) -> String {
        Step::dotted(&self.steps())
    }
}

impl Step<'_> {
    pub fn dotted(steps: &[Step<'_>]) -> String {
        let mut out = String::new();
        for step in steps {
            let _ = match step {
                Step::Key(key) if out.is_empty() => write!(out, "{key:.253}"),
                Step::Key(key) => write!(out, ".{key:.253}"),
                Step::Index(index) => write!(out, "[{index}]"),
            };
        }
        out
    }
}
