//! Parses Java properties as the Go library behind viper does: keys ignore case, `${key}` expands, and whatever follows
//! a value on its line is part of it.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Peekable;
use std::ops::Range;
use std::str::CharIndices;

/// Deeper or larger expansions stop: a value may refer to itself, or double at each step.
const MOST_EXPANSIONS: usize = 64;

pub(crate) struct Property {
    key: String,
    /// The value before `${key}` is expanded.
    pub raw: String,
    /// Where the value stands in the text.
    pub range: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Properties(Vec<Property>);

impl Properties {
    pub fn parse(text: &str) -> Properties {
        let mut scanner = Scanner { characters: text.char_indices().peekable(), length: text.len() };
        let mut found = Vec::new();
        loop {
            scanner.skip(|c| is_blank(c) || is_line_end(c));
            match scanner.characters.peek() {
                None => return Properties(found),
                Some((_, '#' | '!')) => scanner.skip(|c| !is_line_end(c)),
                Some(_) => found.push(scanner.property()),
            }
        }
    }

    /// The entry that counts for `key`. Of one spelling the last entry wins; of several spellings,
    /// the one that was last to make its first appearance.
    pub fn find(&self, key: &str) -> Option<&Property> {
        let mut spellings = BTreeSet::new();
        let candidates = self.0.iter().filter(|property| property.key.eq_ignore_ascii_case(key));
        let newest = candidates.filter(|property| spellings.insert(&property.key)).last()?;
        self.exactly(&newest.key)
    }

    /// Each key as it is spelt, with its last value as it is written.
    pub fn written(&self) -> BTreeMap<&str, &str> {
        self.0.iter().map(|property| (property.key.as_str(), property.raw.as_str())).collect()
    }

    /// The value with each `${key}` replaced. An unknown key stands for nothing.
    pub fn value(&self, property: &Property) -> String {
        let mut value = property.raw.clone();
        for _ in 0..MOST_EXPANSIONS {
            let Some(start) = value.find("${") else { break };
            let Some(end) = value[start..].find('}').map(|length| start + length) else { break };
            let replacement = self.exactly(&value[start + 2..end]).map_or("", |other| &other.raw);
            value.replace_range(start..=end, replacement);
        }
        value
    }

    fn exactly(&self, key: &str) -> Option<&Property> {
        self.0.iter().rfind(|property| property.key == key)
    }
}

fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\x0c')
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

struct Scanner<'a> {
    characters: Peekable<CharIndices<'a>>,
    length: usize,
}

impl Scanner<'_> {
    fn offset(&mut self) -> usize {
        self.characters.peek().map_or(self.length, |(offset, _)| *offset)
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.characters.next_if(|(_, character)| wanted(*character)).map(|(_, character)| character)
    }

    fn skip(&mut self, wanted: impl Fn(char) -> bool) {
        while self.take(&wanted).is_some() {}
    }

    fn property(&mut self) -> Property {
        let key = self.text_until(|c| is_blank(c) || is_line_end(c) || matches!(c, ':' | '='));
        self.skip(is_blank);
        self.take(|c| matches!(c, ':' | '='));
        self.skip(is_blank);
        let start = self.offset();
        let raw = self.text_until(is_line_end);
        Property { key, raw, range: start..self.offset() }
    }

    fn text_until(&mut self, ends: impl Fn(char) -> bool) -> String {
        let mut text = String::new();
        while let Some(character) = self.take(|c| !ends(c)) {
            text.extend(if character == '\\' { self.escaped() } else { Some(character) });
        }
        text
    }

    /// What follows a backslash. A line end continues the value on the next line.
    fn escaped(&mut self) -> Option<char> {
        match self.take(|_| true)? {
            '\n' | '\r' => {
                self.skip(is_blank);
                None
            }
            'u' => {
                let digits: String = (0..4).filter_map(|_| self.take(|c| c.is_ascii_hexdigit())).collect();
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?)
            }
            'f' => Some('\x0c'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            other => Some(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, key: &str) -> Option<String> {
        let properties = Properties::parse(text);
        properties.find(key).map(|property| properties.value(property))
    }

    #[test]
    fn reads_every_spelling_of_an_entry() {
        for text in ["port=1", "  port : 1\r\n", "port 1", "PORT = 1", "port = 2\nport = 1", "po\\u0072t = \\\n   1"] {
            assert_eq!(read(text, "port").as_deref(), Some("1"), "{text}");
        }
        assert_eq!(read("# port = 1\n! port = 2", "port"), None);
    }

    #[test]
    fn the_rest_of_the_line_belongs_to_the_value() {
        assert_eq!(read("port = 1 # mine", "port").as_deref(), Some("1 # mine"));
        assert_eq!(read("port = 1 \n", "port").as_deref(), Some("1 "));
    }

    #[test]
    fn references_expand_and_a_cycle_ends() {
        assert_eq!(read("base = 80\nport = ${base}${BASE}30", "port").as_deref(), Some("8030"));
        assert!(read("a = x${a}${a}", "a").is_some_and(|value| value.len() < 1000));
    }
}
