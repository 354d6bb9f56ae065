//! Values to YSON text, on one line or on many.

use std::fmt;
use std::io::Write as _;

use super::{Map, Yson};
use crate::bytes::ByteSet;
use crate::formats::lines::{append, pad};

const IN_BARE_KEYS: ByteSet = ByteSet::of(b"a-zA-Z0-9_");
/// Printable ASCII, less `"` and `\`.
const UNESCAPED: ByteSet = ByteSet::of(b" -!#-[]-~");

impl Yson {
    /// The text of a file: a line for each key and item.
    pub fn to_pretty(&self) -> String {
        let mut writer = Writer { out: Vec::with_capacity(4000), depth: Some(0) };
        writer.value(self);
        writer.out.push(b'\n');
        writer.finish()
    }
}

/// On one line.
impl fmt::Display for Yson {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut writer = Writer { out: Vec::new(), depth: None };
        writer.value(self);
        out.write_str(&writer.finish())
    }
}

struct Writer {
    out: Vec<u8>,
    /// `None` keeps to one line.
    depth: Option<usize>,
}

impl Writer {
    fn finish(self) -> String {
        String::from_utf8(self.out).expect("all but ASCII is escaped")
    }

    fn value(&mut self, value: &Yson) {
        match value {
            Yson::Entity => self.out.push(b'#'),
            Yson::Bool(value) => self.out.extend_from_slice(if *value { b"%true" } else { b"%false" }),
            Yson::Int(number) => append(&mut self.out, itoa::Buffer::new().format(*number)),
            Yson::Uint(number) => drop(write!(self.out, "{number}u")),
            Yson::Double(number) if number.is_nan() => self.out.extend_from_slice(b"%nan"),
            Yson::Double(number) if number.is_infinite() => drop(write!(self.out, "%{number}")),
            // This form always has a point or an exponent.
            Yson::Double(number) => drop(write!(self.out, "{number:?}")),
            Yson::String(text) => self.text(text),
            Yson::Bytes(bytes) => self.string(bytes),
            Yson::List(items) => self.collection(*b"[]", items.iter().map(|item| (None, item))),
            Yson::Map(entries) => self.map(*b"{}", entries),
            Yson::Attributed(attributes, value) => {
                self.map(*b"<>", attributes);
                self.out.push(b' ');
                self.value(value);
            }
        }
    }

    fn map(&mut self, brackets: [u8; 2], entries: &Map) {
        self.collection(brackets, entries.iter().map(|(key, value)| (Some(key), value)));
    }

    fn collection<'a>(&mut self, [open, close]: [u8; 2], items: impl Iterator<Item = (Option<&'a str>, &'a Yson)>) {
        self.out.push(open);
        let outer = self.depth;
        self.depth = outer.map(|depth| depth + 1);
        let mut is_empty = true;
        for (key, value) in items {
            if outer.is_none() && !is_empty {
                self.out.extend_from_slice(b"; ");
            }
            is_empty = false;
            self.new_line();
            if let Some(key) = key {
                self.key(key);
            }
            self.value(value);
            if outer.is_some() {
                self.out.push(b';');
            }
        }
        self.depth = outer;
        if !is_empty {
            self.new_line();
        }
        self.out.push(close);
    }

    #[inline]
    fn new_line(&mut self) {
        if let Some(depth) = self.depth {
            self.out.push(b'\n');
            pad(&mut self.out, 2 * depth);
        }
    }

    fn key(&mut self, key: &str) {
        if IN_BARE_KEYS.has_all(key) && key.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) {
            append(&mut self.out, key);
        } else {
            self.text(key);
        }
        self.out.extend_from_slice(b" = ");
    }

    fn text(&mut self, text: &str) {
        if UNESCAPED.has_all(text) {
            self.out.push(b'"');
            append(&mut self.out, text);
            self.out.push(b'"');
        } else {
            self.string(text.as_bytes());
        }
    }

    /// In ASCII, which every reader and every locale takes for the same bytes.
    fn string(&mut self, bytes: &[u8]) {
        self.out.push(b'"');
        for &byte in bytes {
            match byte {
                b'"' => self.out.extend_from_slice(b"\\\""),
                b'\\' => self.out.extend_from_slice(b"\\\\"),
                b'\n' => self.out.extend_from_slice(b"\\n"),
                b'\r' => self.out.extend_from_slice(b"\\r"),
                b'\t' => self.out.extend_from_slice(b"\\t"),
                b' '..=b'~' => self.out.push(byte),
                // Three octal digits end by themselves, whatever follows.
                _ => drop(write!(self.out, "\\{byte:03o}")),
            }
        }
        self.out.push(b'"');
    }
}
