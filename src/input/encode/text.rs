//! Typed values and trees to YAML, in one pass. Each entry is written as it comes, and is taken
//! back if it turns out to mean nothing. A map whose keys came out of order is put right at its end.

use serde::ser::{self, Impossible, Serialize};

use super::order::{Entries, Field};
use super::scalars::{write_float, write_inline, write_text};
use super::{NotJson, Shape};
use crate::formats::lines::{append, pad};
use crate::input::{Node, Value};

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
    let mut writer = Writer { out: Vec::with_capacity(16 << 10), entries: Entries::new(), sorts };
    writer.out.extend(b"---");
    value.serialize(Slot { writer: &mut writer, after: After::Start, indent: 0 }).expect("the type has a form in JSON");
    // A fleet keeps thousands of them, so none has room to spare.
    str::from_utf8(&writer.out).expect("text is cut only between lines").to_owned()
}

struct Writer {
    /// Bytes, because a `String` would check each cut and move.
    out: Vec<u8>,
    entries: Entries,
    sorts: bool,
}

/// What the line holds so far.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Start,
    Key,
    Dash,
    /// The indent alone: the value is a map's key.
    Indent,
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
        self.writer.out.extend_from_slice(word.as_bytes());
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
            writer.out.push(b'\n');
        }
        // A list stands at the level of its key, as kubectl prints it.
        let indent = if after == After::Start || (after == After::Key && is_list) { outer } else { outer + 2 };
        let (start, first) = (writer.out.len(), writer.entries.count());
        Block { writer, after, indent, start, first, is_sorted: true }
    }

    fn key(self, key: &str) -> Outcome {
        let Writer { out, entries, .. } = self.writer;
        entries.add_key(key, out.len() - self.indent);
        if key.len() > LONGEST_SIMPLE_KEY {
            out.extend(b"? ");
            write_inline(out, key);
            out.push(b'\n');
            pad(out, self.indent);
        } else {
            write_inline(out, key);
        }
        out.push(b':');
        Ok(Shape::Something)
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
        self.writer.out.push(b' ');
        self.writer.out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
        self.word("\n", Shape::Something)
    }

    fn serialize_f64(self, value: f64) -> Outcome {
        if let Value::Int(whole) = Value::number(value) {
            return self.serialize_i64(whole);
        }
        self.writer.out.push(b' ');
        write_float(&mut self.writer.out, value);
        self.word("\n", Shape::Something)
    }

    fn serialize_bool(self, value: bool) -> Outcome {
        self.word(if value { " true\n" } else { " false\n" }, Shape::Something)
    }

    #[inline(never)]
    fn serialize_str(self, value: &str) -> Outcome {
        if self.after == After::Indent {
            return self.key(value);
        }
        self.writer.out.push(b' ');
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
}

// These are called from the code of every Kubernetes type, and inlined they would double its size.
impl Block<'_> {
    #[inline(never)]
    fn begin_item(&mut self) -> Slot<'_> {
        pad(&mut self.writer.out, self.indent);
        self.writer.out.push(b'-');
        Slot { writer: self.writer, after: After::Dash, indent: self.indent }
    }

    #[inline(never)]
    fn begin_key(&mut self) -> Slot<'_> {
        pad(&mut self.writer.out, self.indent);
        Slot { writer: self.writer, after: After::Indent, indent: self.indent }
    }

    fn value(&mut self) -> Slot<'_> {
        Slot { writer: self.writer, after: After::Key, indent: self.indent }
    }

    #[inline(never)]
    fn field(&mut self, field: &Field, value: &(impl Serialize + ?Sized)) -> Result<(), NotJson> {
        let shape = value.serialize(self.begin_field(field))?;
        self.end_field(field.key, shape);
        Ok(())
    }

    #[inline(never)]
    fn begin_field(&mut self, field: &Field) -> Slot<'_> {
        let Writer { out, entries, .. } = self.writer;
        entries.add_field(field, out.len());
        pad(out, self.indent);
        // A field is named by a word, so only a keyword needs quotes.
        if field.is_keyword {
            write_inline(out, field.key)
        } else {
            append(out, field.key)
        }
        out.push(b':');
        self.value()
    }

    #[inline(never)]
    fn end_field(&mut self, key: &str, shape: Shape) {
        let Writer { out, entries, .. } = self.writer;
        if shape.is_dropped_at(key) { out.truncate(entries.take_back()) } else { self.end_entry() }
    }

    #[inline]
    fn end_entry(&mut self) {
        self.is_sorted = self.is_sorted && self.writer.entries.ends_in_order(self.first);
    }

    #[inline(never)]
    fn close(self, if_empty: &str, empty_shape: Shape) -> Outcome {
        let Writer { out, entries, sorts } = self.writer;
        if *sorts && !self.is_sorted {
            entries.sort(self.first, out);
        }
        entries.forget(self.first);
        let is_empty = out.len() == self.start;
        match self.after {
            After::Dash if is_empty => {
                pad(out, self.indent - 2);
                out.push(b'-');
            }
            After::Dash => out[self.start + self.indent - 2] = b'-',
            _ if is_empty => drop(out.pop()),
            _ => {}
        }
        if is_empty {
            out.extend_from_slice(if_empty.as_bytes());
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

    /// The caller knows `key`, so the compiler works out the [`Field`].
    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), NotJson> {
        self.field(&Field::new(key), value)
    }

    fn end(self) -> Outcome {
        self.close(" {}\n", Shape::EmptyStruct)
    }
}

impl ser::SerializeMap for Block<'_> {
    type Ok = Shape;
    type Error = NotJson;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), NotJson> {
        let before = self.writer.entries.count();
        key.serialize(self.begin_key())?;
        // Only a string makes an entry.
        if self.writer.entries.count() > before { Ok(()) } else { Err(NotJson) }
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), NotJson> {
        value.serialize(self.value())?;
        self.end_entry();
        Ok(())
    }

    fn end(self) -> Outcome {
        self.close(" {}\n", Shape::Nothing)
    }
}
