//! Typed values and trees to YAML, in one pass. Each entry is written as it comes, and is taken
//! back if it turns out to mean nothing. A map whose keys came out of order is put right at its end.

use std::ops::Range;

use compact_str::CompactString;
use serde::ser::{self, Impossible, Serialize};

use super::scalars::{is_keyword, pad, write_float, write_inline, write_text};
use super::tree::key_text;
use super::{NotJson, Shape};
use crate::input::{Entry, Node, Value};

/// YAML allows 1,024 characters in a key with no `?` before it, and escapes make a key longer.
const LONGEST_SIMPLE_KEY: usize = 128;

/// A document with what [`encode`](super::encode) would make of `value`, which is a struct.
///
/// # Panics
/// If the type has no form in JSON. Kubernetes objects all have one.
pub(crate) fn yaml(value: &impl Serialize) -> String {
    document(value, true)
}

/// A document with `root` as it is.
pub(crate) fn tree_as_yaml(root: &Node) -> String {
    document(root, false)
}

fn document(value: &impl Serialize, sorts: bool) -> String {
    let mut writer = Writer { out: String::with_capacity(8000), entries: Vec::with_capacity(32), sorts };
    writer.out.push_str("---");
    value.serialize(Slot { writer: &mut writer, after: After::Start, indent: 0 }).expect("the type has a form in JSON");
    // A fleet keeps thousands of them, so none has room to spare.
    writer.out.as_str().to_owned()
}

struct Writer {
    out: String,
    /// The keys and the text of the entries so far of each map that is open.
    entries: Vec<(CompactString, Range<usize>)>,
    sorts: bool,
}

/// What the line holds so far.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Start,
    Key,
    Dash,
}

/// Where a value goes. `indent` is that of its key or dash.
struct Slot<'w> {
    writer: &'w mut Writer,
    after: After,
    indent: usize,
}

type Outcome = Result<Shape, NotJson>;

impl<'w> Slot<'w> {
    fn word(self, word: &str, shape: Shape) -> Outcome {
        self.writer.out.push_str(word);
        Ok(shape)
    }

    #[inline(never)]
    fn open(self, is_list: bool) -> Block<'w> {
        let Slot { writer, after, indent: outer } = self;
        // A block in a list starts on the line of its dash. It is written as whole lines, so that
        // they can be moved, and the dash is put back at the end.
        if after == After::Dash {
            writer.out.truncate(writer.out.len() - outer - 1);
        } else {
            writer.out.push('\n');
        }
        // A list stands at the level of its key, as kubectl prints it.
        let indent = if after == After::Start || (after == After::Key && is_list) { outer } else { outer + 2 };
        let (start, first) = (writer.out.len(), writer.entries.len());
        Block {
            writer,
            after,
            indent,
            start,
            first,
            entry_start: start,
            is_sorted: true,
            key: CompactString::default(),
        }
    }
}

impl<'w> ser::Serializer for Slot<'w> {
    type Ok = Shape;
    type SerializeSeq = Block<'w>;
    type SerializeMap = Block<'w>;
    type SerializeStruct = Block<'w>;

    derived_methods!();

    #[inline(never)]
    fn serialize_i64(self, value: i64) -> Outcome {
        self.writer.out.push(' ');
        self.writer.out.push_str(itoa::Buffer::new().format(value));
        self.word("\n", Shape::Something)
    }

    fn serialize_f64(self, value: f64) -> Outcome {
        if let Value::Int(whole) = Value::number(value) {
            return self.serialize_i64(whole);
        }
        self.writer.out.push(' ');
        write_float(&mut self.writer.out, value);
        self.word("\n", Shape::Something)
    }

    fn serialize_bool(self, value: bool) -> Outcome {
        self.word(if value { " true\n" } else { " false\n" }, Shape::Something)
    }

    #[inline(never)]
    fn serialize_str(self, value: &str) -> Outcome {
        self.writer.out.push(' ');
        write_text(&mut self.writer.out, value, self.indent + 2);
        Ok(Shape::Something)
    }

    fn serialize_none(self) -> Outcome {
        self.word(" null\n", Shape::Nothing)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Block<'w>, NotJson> {
        Ok(self.open(true))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Block<'w>, NotJson> {
        Ok(self.open(false))
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Block<'w>, NotJson> {
        Ok(self.open(false))
    }
}

/// A list or map that is open.
struct Block<'w> {
    writer: &'w mut Writer,
    after: After,
    indent: usize,
    /// Where its lines start, and its entries in the writer's list.
    start: usize,
    first: usize,
    is_sorted: bool,
    /// The entry being written.
    key: CompactString,
    entry_start: usize,
}

// These are called from the code of every Kubernetes type, and inlined they would double its size.
impl Block<'_> {
    #[inline(never)]
    fn begin_item(&mut self) -> Slot<'_> {
        pad(&mut self.writer.out, self.indent);
        self.writer.out.push('-');
        Slot { writer: self.writer, after: After::Dash, indent: self.indent }
    }

    #[inline(never)]
    fn begin_entry(&mut self) -> Slot<'_> {
        let out = &mut self.writer.out;
        self.entry_start = out.len();
        pad(out, self.indent);
        if self.key.len() > LONGEST_SIMPLE_KEY {
            out.push_str("? ");
            write_inline(out, &self.key);
            out.push('\n');
            pad(out, self.indent);
        } else {
            write_inline(out, &self.key);
        }
        out.push(':');
        Slot { writer: self.writer, after: After::Key, indent: self.indent }
    }

    #[inline(never)]
    fn begin_field(&mut self, key: &'static str) -> Slot<'_> {
        self.key = CompactString::const_new(key);
        // A field is named by a word, so only a keyword needs quotes.
        if is_keyword(key) {
            return self.begin_entry();
        }
        let out = &mut self.writer.out;
        self.entry_start = out.len();
        pad(out, self.indent);
        out.push_str(key);
        out.push(':');
        Slot { writer: self.writer, after: After::Key, indent: self.indent }
    }

    #[inline(never)]
    fn end_field(&mut self, shape: Shape) {
        if shape.is_dropped_at(&self.key) { self.writer.out.truncate(self.entry_start) } else { self.end_entry() }
    }

    fn end_entry(&mut self) {
        let Writer { out, entries, sorts: true } = self.writer else { return };
        self.is_sorted &= entries[self.first..].last().is_none_or(|(last, _)| Entry::order(last, &self.key).is_le());
        entries.push((std::mem::take(&mut self.key), self.entry_start..out.len()));
    }

    #[inline(never)]
    fn close(self, if_empty: &str, empty_shape: Shape) -> Outcome {
        let Writer { out, entries, .. } = self.writer;
        if !self.is_sorted {
            entries[self.first..].sort_by(|(one, _), (other, _)| Entry::order(one, other));
            let end = out.len();
            entries[self.first..].iter().for_each(|(_, text)| out.extend_from_within(text.clone()));
            out.drain(self.start..end);
        }
        entries.truncate(self.first);
        let is_empty = out.len() == self.start;
        match self.after {
            After::Dash if is_empty => {
                pad(out, self.indent - 2);
                out.push('-');
            }
            After::Dash => {
                let dash = self.start + self.indent - 2;
                out.replace_range(dash..=dash, "-");
            }
            _ if is_empty => drop(out.pop()),
            _ => {}
        }
        if is_empty {
            out.push_str(if_empty);
        }
        Ok(if is_empty { empty_shape } else { Shape::Something })
    }
}

impl ser::SerializeSeq for Block<'_> {
    type Ok = Shape;
    type Error = NotJson;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), NotJson> {
        item.serialize(self.begin_item()).map(drop)
    }

    fn end(self) -> Outcome {
        self.close(" []\n", Shape::Nothing)
    }
}

impl ser::SerializeStruct for Block<'_> {
    type Ok = Shape;
    type Error = NotJson;

    #[inline(never)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), NotJson> {
        let shape = value.serialize(self.begin_field(key))?;
        self.end_field(shape);
        Ok(())
    }

    fn end(self) -> Outcome {
        self.close(" {}\n", Shape::EmptyStruct)
    }
}

impl ser::SerializeMap for Block<'_> {
    type Ok = Shape;
    type Error = NotJson;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), NotJson> {
        self.key = key_text(key)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), NotJson> {
        value.serialize(self.begin_entry())?;
        self.end_entry();
        Ok(())
    }

    fn end(self) -> Outcome {
        self.close(" {}\n", Shape::Nothing)
    }
}
