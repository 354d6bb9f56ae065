//! The entries of a map, written as they came, to the order that we print keys in.

use std::cmp::Ordering;

use super::scalars::is_keyword;
use crate::input::Entry;

/// A struct's key, and what follows from its spelling.
pub(super) struct Field {
    pub key: &'static str,
    pub is_keyword: bool,
    lead: u32,
}

impl Field {
    #[inline]
    pub fn new(key: &'static str) -> Field {
        Field { key, is_keyword: is_keyword(key), lead: Entry::lead(key) }
    }
}

/// Those so far of each map that is open. A map knows its own by the position of its `first`.
pub(super) struct Entries {
    all: Vec<Written>,
    /// The keys that are not a struct's, one after another.
    keys: String,
}

#[derive(Clone, Copy)]
struct Written {
    lead: u32,
    key: Key,
    /// Of its lines in the output. The end is known only while its map is sorted.
    start: usize,
    end: usize,
}

#[derive(Clone, Copy)]
enum Key {
    Field(&'static str),
    Stored { start: usize, end: usize },
}

impl Written {
    fn key<'a>(&self, keys: &'a str) -> &'a [u8] {
        match self.key {
            Key::Field(key) => key.as_bytes(),
            Key::Stored { start, end } => &keys.as_bytes()[start..end],
        }
    }

    #[inline]
    fn order(&self, other: &Written, keys: &str) -> Ordering {
        self.lead.cmp(&other.lead).then_with(|| self.key(keys).cmp(other.key(keys)))
    }
}

impl Entries {
    pub fn new() -> Entries {
        Entries { all: Vec::with_capacity(64), keys: String::with_capacity(1000) }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    #[inline]
    pub fn add_field(&mut self, field: &Field, start: usize) {
        self.all.push(Written { lead: field.lead, key: Key::Field(field.key), start, end: start });
    }

    pub fn add_key(&mut self, key: &str, start: usize) {
        let stored = Key::Stored { start: self.keys.len(), end: self.keys.len() + key.len() };
        self.keys.push_str(key);
        self.all.push(Written { lead: Entry::lead(key), key: stored, start, end: start });
    }

    /// Returns where the last one started.
    pub fn take_back(&mut self) -> usize {
        self.all.pop().expect("the field was added").start
    }

    #[inline]
    pub fn ends_in_order(&self, first: usize) -> bool {
        self.all[first..].last_chunk().is_none_or(|[one, next]| one.order(next, &self.keys).is_le())
    }

    /// Moves their lines, which are the last of `out`.
    pub fn sort(&mut self, first: usize, out: &mut Vec<u8>) {
        let (entries, length) = (&mut self.all[first..], out.len());
        let mut start = length;
        for entry in entries.iter_mut().rev() {
            entry.end = std::mem::replace(&mut start, entry.start);
        }
        entries.sort_by(|one, other| one.order(other, &self.keys));
        // Mostly one entry moves, so those at either end stay, and neighbours go together.
        let runs = entries.chunk_by(|one, next| one.end == next.start);
        for run in runs.map(|run| run[0].start..run[run.len() - 1].end) {
            let is_first = out.len() == length;
            if is_first && run.start == start {
                start = run.end;
            } else if run.end != length || run.start != start + out.len() - length {
                out.extend_from_within(run);
            }
        }
        out.copy_within(length.., start);
        out.truncate(length);
    }

    pub fn forget(&mut self, first: usize) {
        self.all.truncate(first);
    }
}
