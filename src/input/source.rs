//! Decodes files into text, and lays them end to end so that one offset names a place in any of them.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::diagnostic::{Problem, Span, codes};

/// One file of input, in UTF-8 or UTF-16.
#[derive(Clone, Debug)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    /// Found by reading a folder, where YAML that is not for Kubernetes is expected and skipped.
    pub(crate) in_folder: bool,
    /// Set for the project file, whose policy for this environment then holds. It has no objects.
    pub(crate) environment: Option<String>,
}

impl Source {
    /// `name` is what diagnostics call the file. Nothing is read from it.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Source {
        Source { name: name.into(), bytes: bytes.into(), in_folder: false, environment: None }
    }

    /// The words of a file that is a plain list.
    pub(crate) fn words(self) -> Vec<String> {
        without_marks(text_of(self.bytes).0).split_whitespace().map(str::to_owned).collect()
    }
}

pub(super) struct File {
    pub name: String,
    pub text: String,
    /// The offset of the file's first byte.
    pub base: usize,
}

impl File {
    /// The problem, if any, is the first place that is not text.
    pub fn decode(source: Source, base: usize) -> (File, Option<Problem>) {
        let (text, undecodable) = text_of(source.bytes);
        let text = with_json_as_yaml(without_marks(text));
        let fault = if undecodable {
            let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            Some((at, "the file is not valid UTF-8 or UTF-16".to_owned(), "save it as UTF-8"))
        } else {
            let at = text.bytes().position(|byte| byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r'));
            let hint = "remove it, or write it as an escape between double quotes";
            at.map(|at| (at, "the file holds a control character".to_owned(), hint))
        };
        let problem = fault
            .map(|(at, message, hint)| Problem::new(codes::ENCODING, Span::new(base + at, base + at), message, hint));
        (File { name: source.name, text, base }, problem)
    }

    /// Where the next file starts. One offset is left between, for a place at the very end.
    pub fn next_base(&self) -> usize {
        self.base + self.text.len() + 1
    }

    pub fn range_of(&self, span: Span) -> Range<usize> {
        let local = |offset: u32| (offset as usize).saturating_sub(self.base).min(self.text.len());
        local(span.start)..local(span.end)
    }
}

/// The text, and whether some of it had to be replaced.
fn text_of(bytes: Vec<u8>) -> (String, bool) {
    let unit: fn([u8; 2]) -> u16 = match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => u16::from_be_bytes,
        _ => {
            return match String::from_utf8(bytes) {
                Ok(text) => (text, false),
                Err(error) => (String::from_utf8_lossy(error.as_bytes()).into_owned(), true),
            };
        }
    };
    let (pairs, odd) = bytes.as_chunks::<2>();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    match String::from_utf16(&units) {
        Ok(text) if odd.is_empty() => (text, false),
        _ => (String::from_utf16_lossy(&units) + "\u{fffd}", true),
    }
}

/// Drops the byte order mark, and those that joining files leaves at the start of a line.
fn without_marks(text: String) -> String {
    if text.is_ascii() {
        return text;
    }
    text.trim_start_matches('\u{feff}').replace("\n\u{feff}", "\n")
}

/// A JSON string may hold a few characters as they are that YAML takes only as escapes.
fn with_json_as_yaml(text: String) -> String {
    let is_barred = |c: char| matches!(c, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
    let is_json = || serde_json::Deserializer::from_str(&text).into_iter::<IgnoredAny>().all(|value| value.is_ok());
    if !text.trim_start().starts_with('{') || !text.contains(is_barred) || !is_json() {
        return text;
    }
    text.chars().fold(String::new(), |mut out, c| {
        if is_barred(c) {
            out.push_str(&format!("\\u{:04x}", u32::from(c)))
        } else {
            out.push(c)
        }
        out
    })
}
