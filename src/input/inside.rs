//! Maps a place inside a string, such as an embedded config file, to its place in the file that holds the string.

use std::ops::Range;

use super::{Input, Node};
use crate::diagnostic::Span;

impl Input {
    /// For pointing into the text of the string `holder`.
    pub fn inside<'a>(&'a self, holder: &'a Node) -> Inside<'a> {
        let text = holder.text().unwrap_or_default();
        let written =
            self.file_at(holder.span).and_then(|file| file.text.get(file.range_of(holder.span))).unwrap_or_default();
        // Each line of a block, or the whole of a one-line string, stands in the file as it is.
        let mut lines = Vec::new();
        let (mut offset, mut searched) = (0, 0);
        for line in text.split('\n') {
            let content = line.trim_start_matches(' ');
            let Some(found) = written[searched..].find(content) else { break };
            lines.push((offset + line.len() - content.len(), searched + found, content.len()));
            searched += found + content.len();
            offset += line.len() + 1;
        }
        Inside { holder, lines, known: offset }
    }
}

/// Where the lines of a string stand in its file.
pub(crate) struct Inside<'a> {
    holder: &'a Node,
    /// For each line less its indent: its offset in the string, in what was written, and its length.
    lines: Vec<(usize, usize, usize)>,
    /// From here on the string is written with escapes, and is pointed at as a whole.
    known: usize,
}

impl Inside<'_> {
    pub fn span(&self, range: Range<usize>) -> Span {
        let line = self.lines[..self.lines.partition_point(|(start, ..)| *start <= range.start)].last();
        let Some(&(start, written, length)) = line.filter(|_| range.start < self.known) else {
            return self.holder.span;
        };
        let offset = |at: usize| self.holder.span.start as usize + written + (at - start).min(length);
        Span::new(offset(range.start), offset(range.end))
    }
}
