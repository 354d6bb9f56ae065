//! Writes YSON text, on one line or on many.

use std::fmt::{self, Write as _};
use std::iter::repeat_n;

use super::{Map, Yson};

impl Yson {
    /// The text of a file: a line for each key and item.
    pub fn to_pretty(&self) -> String {
        let mut writer = Writer { out: String::new(), depth: Some(0) };
        writer.value(self);
        writer.out.push('\n');
        writer.out
    }
}

/// On one line.
impl fmt::Display for Yson {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut writer = Writer { out: String::new(), depth: None };
        writer.value(self);
        out.write_str(&writer.out)
    }
}

struct Writer {
    out: String,
    /// `None` keeps to one line.
    depth: Option<usize>,
}

impl Writer {
    fn value(&mut self, value: &Yson) {
        match value {
            Yson::Entity => self.out.push('#'),
            Yson::Bool(value) => self.out.push_str(if *value { "%true" } else { "%false" }),
            Yson::Int(number) => drop(write!(self.out, "{number}")),
            Yson::Uint(number) => drop(write!(self.out, "{number}u")),
            Yson::Double(number) if number.is_nan() => self.out.push_str("%nan"),
            Yson::Double(number) if number.is_infinite() => drop(write!(self.out, "%{number}")),
            // This form always has a point or an exponent.
            Yson::Double(number) => drop(write!(self.out, "{number:?}")),
            Yson::String(text) => self.string(text.as_bytes()),
            Yson::Bytes(bytes) => self.string(bytes),
            Yson::List(items) => self.collection(['[', ']'], items.iter().map(|item| (None, item))),
            Yson::Map(entries) => self.map(['{', '}'], entries),
            Yson::Attributed(attributes, value) => {
                self.map(['<', '>'], attributes);
                self.out.push(' ');
                self.value(value);
            }
        }
    }

    fn map(&mut self, brackets: [char; 2], entries: &Map) {
        self.collection(brackets, entries.iter().map(|(key, value)| (Some(key), value)));
    }

    fn collection<'a>(&mut self, [open, close]: [char; 2], items: impl Iterator<Item = (Option<&'a str>, &'a Yson)>) {
        self.out.push(open);
        let outer = self.depth;
        self.depth = outer.map(|depth| depth + 1);
        let mut is_empty = true;
        for (key, value) in items {
            if outer.is_none() && !is_empty {
                self.out.push_str("; ");
            }
            is_empty = false;
            self.new_line();
            if let Some(key) = key {
                self.key(key);
            }
            self.value(value);
            if outer.is_some() {
                self.out.push(';');
            }
        }
        self.depth = outer;
        if !is_empty {
            self.new_line();
        }
        self.out.push(close);
    }

    fn new_line(&mut self) {
        if let Some(depth) = self.depth {
            self.out.push('\n');
            self.out.extend(repeat_n(' ', 2 * depth));
        }
    }

    fn key(&mut self, key: &str) {
        if key.starts_with(|c: char| c.is_ascii_alphabetic())
            && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            self.out.push_str(key);
        } else {
            self.string(key.as_bytes());
        }
        self.out.push_str(" = ");
    }

    /// In ASCII, which every reader and every locale takes for the same bytes.
    fn string(&mut self, bytes: &[u8]) {
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b'"' => self.out.push_str("\\\""),
                b'\\' => self.out.push_str("\\\\"),
                b'\n' => self.out.push_str("\\n"),
                b'\r' => self.out.push_str("\\r"),
                b'\t' => self.out.push_str("\\t"),
                b' '..=b'~' => self.out.push(byte.into()),
                // Three octal digits end by themselves, whatever follows.
                _ => drop(write!(self.out, "\\{byte:03o}")),
            }
        }
        self.out.push('"');
    }
}
