//! Scalars to YAML that means the same to every reader: kubectl's YAML 1.1, PyYAML's, and 1.2.
//! A string is left unquoted only where none of them could take it for anything else.

use std::io::Write as _;

use crate::bytes::ByteSet;
use crate::formats::lines::{append, pad};
use crate::input::scalar;

/// The bytes of names and paths, which is nearly all that we print. `.` and `/` lie between `-` and the digits.
const IN_NAMES: ByteSet = ByteSet::of(b"--9a-zA-Z_");
const IN_ASCII_LINES: ByteSet = ByteSet::of(b" -~\t-\n");
/// They can start a value or a comment.
const MARKS: ByteSet = ByteSet::of(b":#");

/// With its line end. `indent` is that of the lines of a literal block.
pub(super) fn write_text(out: &mut Vec<u8>, text: &str, indent: usize) {
    if is_name(text) {
        append(out, text);
    } else if suits_literal(text) {
        return write_literal(out, text, indent);
    } else {
        write_phrase(out, text);
    }
    out.push(b'\n');
}

/// YAML 1.1 wants a dot, and a sign in the exponent.
pub(super) fn write_float(out: &mut Vec<u8>, value: f64) {
    let text = format!("{value:?}");
    let Some((mantissa, exponent)) = text.split_once('e') else { return out.extend_from_slice(text.as_bytes()) };
    let dot = if mantissa.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    let _ = write!(out, "{mantissa}{dot}e{sign}{exponent}");
}

/// What may stand in a file as it is. YAML 1.1 takes U+0085, U+2028 and U+2029 for line ends.
fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..)
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn suits_literal(text: &str) -> bool {
    ByteSet::LINE_END.find(text).is_some()
        && !text.trim_ascii().is_empty()
        && (IN_ASCII_LINES.has_all(text) || text.chars().all(|c| is_printable(c) || c == '\n' || c == '\t'))
}

/// What is plain at a glance.
fn is_name(text: &str) -> bool {
    text.as_bytes().first().is_some_and(|first| first.is_ascii_alphabetic() || *first == b'/')
        && IN_NAMES.has_all(text)
        && !is_keyword(text)
}

/// Whether a word is a boolean or null. None is longer than `false`.
#[inline]
pub(super) fn is_keyword(word: &str) -> bool {
    word.len() <= 5 && scalar::keyword(word).is_some()
}

fn write_literal(out: &mut Vec<u8>, text: &str, indent: usize) {
    out.push(b'|');
    // A reader takes the indent from the first line, unless it is told.
    if text.starts_with([' ', '\t', '\n']) {
        out.push(b'2');
    }
    let body = text.strip_suffix('\n');
    match body {
        None => out.push(b'-'),
        Some(body) if body.ends_with('\n') => out.push(b'+'),
        Some(_) => {}
    }
    out.push(b'\n');
    let (text, mut start) = (text.as_bytes(), 0);
    ByteSet::LINE_END.find_where(text, |end| {
        if end > start {
            pad(out, indent);
        }
        append(out, &text[start..=end]);
        start = end + 1;
        false
    });
    if body.is_none() {
        pad(out, indent);
        out.extend_from_slice(&text[start..]);
        out.push(b'\n');
    }
}

pub(super) fn write_inline(out: &mut Vec<u8>, text: &str) {
    if is_name(text) { append(out, text) } else { write_phrase(out, text) }
}

fn write_phrase(out: &mut Vec<u8>, text: &str) {
    if (ByteSet::PRINTABLE.has_all(text) || text.chars().all(is_printable)) && suits_plain(text) {
        return out.extend_from_slice(text.as_bytes());
    }
    out.push(b'"');
    for character in text.chars() {
        match character {
            '"' => out.extend(b"\\\""),
            '\\' => out.extend(b"\\\\"),
            '\n' => out.extend(b"\\n"),
            '\r' => out.extend(b"\\r"),
            '\t' => out.extend(b"\\t"),
            _ if is_printable(character) => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            _ => drop(write!(out, "\\u{:04X}", u32::from(character))),
        }
    }
    out.push(b'"');
}

/// `text` is printable.
fn suits_plain(text: &str) -> bool {
    let starts_safely = match text.as_bytes() {
        [] => false,
        [b'-', b'-', third, ..] => third.is_ascii_alphabetic(),
        [b'-', second, ..] => second.is_ascii_alphabetic(),
        [b'.', second, ..] => second.is_ascii_alphabetic() || *second == b'/',
        [first, ..] if first.is_ascii_digit() => !could_be_number_or_date(text),
        [first, ..] => first.is_ascii_alphabetic() || b"/$_(^".contains(first) || !first.is_ascii(),
    };
    let bytes = text.as_bytes();
    let is_mark = |at: usize| {
        if bytes[at] == b':' { bytes.get(at + 1).is_none_or(|next| *next == b' ') } else { bytes[..at].ends_with(b" ") }
    };
    starts_safely
        && !text.ends_with(' ')
        && MARKS.find_where(bytes, is_mark).is_none()
        && scalar::resolve(text).is_none()
}

/// Wider than any one reader's idea of it: base 60, dates, and integers too large to hold.
fn could_be_number_or_date(text: &str) -> bool {
    let has_base = matches!(text.as_bytes(), [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', ..]);
    let is_version = || {
        text.bytes().filter(|byte| *byte == b'.').count() > 1
            && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    has_base || (text.bytes().all(|byte| byte.is_ascii_digit() || b"+-._: eEtTzZ".contains(&byte)) && !is_version())
}
