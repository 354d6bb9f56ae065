//! Parses YSON as YTsaurus's Go library does: there are no comments, and of two equal keys the last counts.

use std::ops::Range;

use super::{Map, Segment, Yson};

/// Lists, maps and attributes nest no deeper than this.
pub(super) const MOST_DEPTH: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ReadError {
    /// In bytes, on the boundaries of characters.
    pub range: Range<usize>,
    /// It never quotes the text, which may hold a credential.
    pub message: String,
    /// The text may be right, but it passes [`MOST_DEPTH`].
    pub is_limit: bool,
}

impl Yson {
    pub fn parse(text: &str) -> Result<Yson, ReadError> {
        let mut reader = Reader { text, at: 0, depth: 0 };
        let value = reader.value()?;
        if reader.peek().is_some() { Err(reader.expected("nothing after the value")) } else { Ok(value) }
    }
}

/// Where the value at `path` stands in `text`, or the nearest one around it.
pub(crate) fn locate(text: &str, path: &[Segment]) -> Range<usize> {
    let mut reader = Reader { text, at: 0, depth: 0 };
    for segment in path {
        let start = reader.at;
        let found = reader.find(segment).ok().flatten();
        reader.at = found.unwrap_or(start);
        if found.is_none() {
            break;
        }
    }
    reader.peek();
    let start = reader.at;
    start..reader.value().map_or(start, |_| reader.at)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().take_while(|byte| byte.is_ascii() && wanted(*byte)).count();
        self.at += length;
        &rest[..length]
    }

    /// Skips spaces.
    fn peek(&mut self) -> Option<u8> {
        self.take_while(|byte| byte.is_ascii_whitespace() || byte == 0x0b);
        self.rest().bytes().next()
    }

    fn take(&mut self, wanted: u8) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    fn error(&self, start: usize, message: impl Into<String>) -> ReadError {
        let end = if start < self.at { self.at } else { start + self.rest().chars().next().map_or(0, char::len_utf8) };
        ReadError { range: start..end, message: message.into(), is_limit: false }
    }

    fn expected(&self, what: &str) -> ReadError {
        if self.rest().is_empty() {
            let end = self.text.trim_end().len();
            let last = self.text[..end].char_indices().last().map_or(0, |(start, _)| start);
            return ReadError {
                range: last..end,
                ..self.error(self.at, format!("the text ends where {what} belongs"))
            };
        }
        self.error(self.at, format!("expected {what}"))
    }

    fn value(&mut self) -> Result<Yson, ReadError> {
        let attributes = if self.peek() == Some(b'<') { self.map(b'>')? } else { Map::default() };
        let value = match self.peek() {
            Some(b'{') => Yson::Map(self.map(b'}')?),
            Some(b'[') => {
                let mut items = Vec::new();
                self.each(b']', |reader| reader.value().map(|item| items.push(item)))?;
                Yson::List(items)
            }
            Some(b'#') => {
                self.at += 1;
                Yson::Entity
            }
            Some(b'%') => self.keyword()?,
            Some(b'+' | b'-' | b'0'..=b'9') => self.number()?,
            _ => String::from_utf8(self.string("a value")?)
                .map_or_else(|not| Yson::Bytes(not.into_bytes()), Yson::String),
        };
        Ok(if attributes.is_empty() { value } else { Yson::Attributed(attributes, Box::new(value)) })
    }

    /// From an opening bracket to `close`, calling `item` for what stands between the semicolons.
    fn each(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<(), ReadError>) -> Result<(), ReadError> {
        if self.depth == MOST_DEPTH {
            let message = format!("it passes the limit of {MOST_DEPTH} levels of nesting");
            return Err(ReadError { is_limit: true, ..self.error(self.at, message) });
        }
        self.at += 1;
        self.depth += 1;
        while !self.take(close) {
            if self.rest().is_empty() {
                return Err(self.expected(&format!("`{}`", char::from(close))));
            }
            item(self)?;
            if !self.take(b';') && self.peek() != Some(close) {
                return Err(self.expected(&format!("`;` or `{}`", char::from(close))));
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn map(&mut self, close: u8) -> Result<Map, ReadError> {
        let mut entries = Vec::new();
        self.each(close, |reader| {
            entries.push((reader.key()?.into(), reader.value()?));
            Ok(())
        })?;
        Ok(entries.into())
    }

    /// A key and its `=`.
    fn key(&mut self) -> Result<String, ReadError> {
        let start = self.at;
        let key = String::from_utf8(self.string("a key")?).map_err(|_| self.error(start, "this key is not UTF-8"))?;
        if self.take(b'=') { Ok(key) } else { Err(self.expected("`=`")) }
    }

    /// The offset of the value that `segment` leads to from the one here.
    fn find(&mut self, segment: &Segment) -> Result<Option<usize>, ReadError> {
        if self.peek() == Some(b'<') && !matches!(segment, Segment::Attribute(_)) {
            self.map(b'>')?;
        }
        let (open, close) = match segment {
            Segment::Key(_) => (b'{', b'}'),
            Segment::Attribute(_) => (b'<', b'>'),
            Segment::Index(_) => (b'[', b']'),
        };
        let (mut found, mut count) = (None, 0);
        if self.peek() == Some(open) {
            self.each(close, |reader| {
                let is_it = match segment {
                    Segment::Key(key) | Segment::Attribute(key) => reader.key()? == *key,
                    Segment::Index(index) => count == *index,
                };
                count += 1;
                found = is_it.then_some(reader.at).or(found);
                reader.value().map(drop)
            })?;
        }
        Ok(found)
    }

    fn keyword(&mut self) -> Result<Yson, ReadError> {
        let start = self.at;
        self.at += 1;
        match self.take_while(|byte| byte.is_ascii_alphabetic() || matches!(byte, b'+' | b'-')) {
            "true" => Ok(Yson::Bool(true)),
            "false" => Ok(Yson::Bool(false)),
            "nan" => Ok(Yson::Double(f64::NAN)),
            "inf" | "+inf" => Ok(Yson::Double(f64::INFINITY)),
            "-inf" => Ok(Yson::Double(f64::NEG_INFINITY)),
            _ => Err(self.error(start, "expected `%true`, `%false`, `%nan`, `%inf` or `%-inf`")),
        }
    }

    fn number(&mut self) -> Result<Yson, ReadError> {
        let start = self.at;
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.'));
        let number = match word.strip_suffix('u') {
            Some(digits) => digits.parse().ok().filter(|_| !digits.starts_with('+')).map(Yson::Uint),
            None if word.contains(['.', 'e', 'E']) => {
                word.parse().ok().filter(|it: &f64| it.is_finite()).map(Yson::Double)
            }
            None => word.parse().ok().map(Yson::Int),
        };
        number.ok_or_else(|| self.error(start, "this is neither a number that fits 64 bits nor a quoted string"))
    }

    fn string(&mut self, what: &str) -> Result<Vec<u8>, ReadError> {
        match self.peek() {
            Some(b'"') => self.quoted(),
            Some(first) if first.is_ascii_alphabetic() || first == b'_' => {
                Ok(self.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-')).into())
            }
            _ => Err(self.expected(what)),
        }
    }

    fn quoted(&mut self) -> Result<Vec<u8>, ReadError> {
        let mut rest = &self.rest().as_bytes()[1..];
        let mut bytes = Vec::new();
        loop {
            rest = match rest {
                [] => return Err(self.error(self.at, "this string has no closing quote")),
                [b'"', after @ ..] => {
                    self.at = self.text.len() - after.len();
                    return Ok(bytes);
                }
                [b'\\', escape @ ..] if !escape.is_empty() => &escape[unescape(escape, &mut bytes)..],
                [byte, after @ ..] => {
                    bytes.push(*byte);
                    after
                }
            };
        }
    }
}

/// Adds what a backslash before `escape` stands for, as in C, and says how many bytes that took.
fn unescape(escape: &[u8], out: &mut Vec<u8>) -> usize {
    let digits = |bytes: &[u8], radix| {
        bytes.iter().try_fold(0, |sum: u32, byte| Some(sum * radix + char::from(*byte).to_digit(radix)?))
    };
    let first = escape[0];
    let width = match first {
        b'x' => 2,
        b'u' => 4,
        b'U' => 8,
        _ => 0,
    };
    if let Some(code) = escape.get(1..=width).filter(|_| width > 0).and_then(|hex| digits(hex, 16)) {
        match first {
            b'x' => out.push(code as u8),
            _ => out.extend(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string().bytes()),
        }
        return 1 + width;
    }
    let octal = escape.iter().take(if first < b'4' { 3 } else { 2 }).take_while(|byte| matches!(byte, b'0'..=b'7'));
    let length = octal.count();
    out.push(match first {
        b'0'..=b'7' => digits(&escape[..length], 8).unwrap_or_default() as u8,
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        other => other,
    });
    length.max(1)
}
