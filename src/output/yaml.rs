//! Trees to YAML that means the same to every reader: kubectl's YAML 1.1, PyYAML's, and 1.2.
//! A string is left unquoted only where none of them could take it for anything else.

use std::fmt::Write as _;

use crate::input::{Node, Value, scalar};
use crate::parallel::by_runs;
use crate::render::Item;

/// YAML allows 1,024 characters in a key with no `?` before it, and escapes make a key longer.
const LONGEST_SIMPLE_KEY: usize = 128;

pub(crate) fn stream(items: &[Item]) -> String {
    parts(items).concat()
}

/// The stream in pieces, for a caller that would only copy them again.
pub(crate) fn parts(items: &[Item]) -> Vec<String> {
    by_runs(items.chunks(16), documents)
}

fn documents(items: &[Item]) -> String {
    items.iter().map(|item| document(&item.tree())).collect()
}

/// `root` is a map with something in it.
pub(crate) fn document(root: &Node) -> String {
    let mut out = String::from("---\n");
    write_block(&mut out, root, 0, false);
    out
}

/// What kustomize expects of a function.
pub(crate) fn resource_list(items: &[Item]) -> String {
    let mut out = String::from("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n");
    write_block(&mut out, &Value::list(items.iter().map(Item::tree).collect()).into(), 0, false);
    out
}

/// A list or map with something in it. If `continues`, its first line is already begun.
fn write_block(out: &mut String, node: &Node, indent: usize, mut continues: bool) {
    let mut begin_line = |out: &mut String| {
        if !std::mem::take(&mut continues) {
            pad(out, indent);
        }
    };
    for entry in node.entries() {
        begin_line(out);
        if entry.key.len() > LONGEST_SIMPLE_KEY {
            out.push_str("? ");
            write_inline(out, &entry.key);
            out.push('\n');
            pad(out, indent);
        } else {
            write_inline(out, &entry.key);
        }
        out.push(':');
        if is_block(&entry.node) {
            out.push('\n');
            // A list stands at the level of its key, as kubectl prints it.
            write_block(out, &entry.node, indent + if entry.node.is_map() { 2 } else { 0 }, false);
        } else {
            out.push(' ');
            write_leaf(out, &entry.node, indent + 2);
        }
    }
    for item in node.items() {
        begin_line(out);
        out.push_str("- ");
        if is_block(item) {
            write_block(out, item, indent + 2, true);
        } else {
            write_leaf(out, item, indent + 2);
        }
    }
}

fn is_block(node: &Node) -> bool {
    !node.entries().is_empty() || !node.items().is_empty()
}

fn pad(out: &mut String, indent: usize) {
    const SPACES: &str = "                                ";
    (0..indent / SPACES.len()).for_each(|_| out.push_str(SPACES));
    out.push_str(&SPACES[..indent % SPACES.len()]);
}

fn write_leaf(out: &mut String, node: &Node, indent: usize) {
    match &node.value {
        Value::Text(text) if suits_literal(text) => return write_literal(out, text, indent),
        Value::Text(text) => write_inline(out, text),
        Value::Null => out.push_str("null"),
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Int(value) => drop(write!(out, "{value}")),
        Value::Float(value) => write_float(out, *value),
        Value::List(_) => out.push_str("[]"),
        Value::Map(_) => out.push_str("{}"),
    }
    out.push('\n');
}

/// YAML 1.1 wants a dot, and a sign in the exponent.
fn write_float(out: &mut String, value: f64) {
    let text = format!("{value:?}");
    let Some((mantissa, exponent)) = text.split_once('e') else { return out.push_str(&text) };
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
    let is_plain_ascii = || text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
    text.as_bytes().contains(&b'\n')
        && !text.trim_ascii().is_empty()
        && (is_plain_ascii() || text.chars().all(|c| is_printable(c) || c == '\n' || c == '\t'))
}

/// The bytes of names and paths, which is nearly all that we print.
static IN_WORDS: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'.' | b'/' | b'_');
        byte += 1;
    }
    table
};

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| IN_WORDS[usize::from(byte)])
}

fn write_literal(out: &mut String, text: &str, indent: usize) {
    out.push('|');
    // A reader takes the indent from the first line, unless it is told.
    if text.starts_with([' ', '\t', '\n']) {
        out.push('2');
    }
    let body = text.strip_suffix('\n');
    match body {
        None => out.push('-'),
        Some(body) if body.ends_with('\n') => out.push('+'),
        Some(_) => {}
    }
    out.push('\n');
    for line in body.unwrap_or(text).split('\n') {
        if !line.is_empty() {
            pad(out, indent);
            out.push_str(line);
        }
        out.push('\n');
    }
}

fn write_inline(out: &mut String, text: &str) {
    if suits_plain(text) {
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

fn suits_plain(text: &str) -> bool {
    // No boolean or null is longer than `false`.
    if text.len() > 5 && text.as_bytes()[0].is_ascii_alphabetic() && is_word(text) {
        return true;
    }
    let starts_safely = match text.as_bytes() {
        [] => false,
        [b'-', b'-', third, ..] => third.is_ascii_alphabetic(),
        [b'-', second, ..] => second.is_ascii_alphabetic(),
        [b'.', second, ..] => second.is_ascii_alphabetic() || *second == b'/',
        [first, ..] if first.is_ascii_digit() => !could_be_number_or_date(text),
        [first, ..] => first.is_ascii_alphabetic() || b"/$_(^".contains(first) || !first.is_ascii(),
    };
    let is_phrase = || {
        text.chars().all(is_printable) && !text.ends_with([' ', ':']) && !text.contains(": ") && !text.contains(" #")
    };
    starts_safely && (is_word(text) || is_phrase()) && scalar::resolve(text).is_none()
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
