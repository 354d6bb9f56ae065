//! Writes scalars so that they mean the same to every reader: kubectl's YAML 1.1, PyYAML's, and 1.2.
//! A string is left unquoted only where none of them could take it for anything else.

use std::fmt::Write as _;

use super::scalar;

/// Writes a string and ends its line. `indent` is that of the lines of a literal block.
pub(super) fn write_text(out: &mut String, text: &str, indent: usize) {
    if text.contains('\n') && suits_literal(text) {
        write_literal(out, text, indent);
    } else {
        write_inline(out, text);
        out.push('\n');
    }
}

/// Writes a number and ends its line. YAML 1.1 wants a dot, and a sign in the exponent.
pub(super) fn write_float(out: &mut String, value: f64) {
    let text = format!("{value:?}");
    let _ = match text.split_once('e') {
        None => writeln!(out, "{text}"),
        Some((mantissa, exponent)) => {
            let dot = if mantissa.contains('.') { "" } else { ".0" };
            let sign = if exponent.starts_with('-') { "" } else { "+" };
            writeln!(out, "{mantissa}{dot}e{sign}{exponent}")
        }
    };
}

/// What may stand in a file as it is. YAML 1.1 takes U+0085, U+2028 and U+2029 for line ends.
fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..)
        && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// Nearly all text is ASCII, which needs no decoding.
fn is_all_printable(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || text.chars().all(is_printable)
}

fn suits_literal(text: &str) -> bool {
    !text.trim_ascii().is_empty()
        && text.split('\n').all(|line| is_all_printable(line) || line.split('\t').all(is_all_printable))
}

pub(super) fn write_indent(out: &mut String, mut indent: usize) {
    const SPACES: &str = "                ";
    while indent > 0 {
        let part = indent.min(SPACES.len());
        out.push_str(&SPACES[..part]);
        indent -= part;
    }
}

fn write_literal(out: &mut String, text: &str, indent: usize) {
    out.push('|');
    // A reader takes the indent from the first line, unless it is told.
    if text.starts_with([' ', '\t', '\n']) {
        out.push('2');
    }
    if text.ends_with("\n\n") {
        out.push('+');
    } else if !text.ends_with('\n') {
        out.push('-');
    }
    out.push('\n');
    for line in text.split_terminator('\n') {
        if !line.is_empty() {
            write_indent(out, indent);
        }
        out.push_str(line);
        out.push('\n');
    }
}

/// Writes a string on the current line, in quotes if it needs them.
pub(super) fn write_inline(out: &mut String, text: &str) {
    if is_name(text) || (is_all_printable(text) && suits_plain(text)) {
        return out.push_str(text);
    }
    out.push('"');
    for character in text.chars() {
        match character {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if is_printable(character) => out.push(character),
            _ => drop(write!(out, "\\u{:04X}", u32::from(character))),
        }
    }
    out.push('"');
}

/// Most keys and values are names or paths, which are plain unless they are a word such as `yes`.
fn is_name(text: &str) -> bool {
    text.as_bytes().first().is_some_and(|first| first.is_ascii_alphabetic() || *first == b'/')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'/' | b'_'))
        && scalar::keyword(text).is_none()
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
    let starts_value_or_comment = text.as_bytes().windows(2).any(|pair| matches!(pair, b": " | b" #"));
    starts_safely && !text.ends_with([' ', ':']) && !starts_value_or_comment && scalar::resolve(text).is_none()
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
