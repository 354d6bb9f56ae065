//! Writes a tree as block YAML, laid out as kubectl does it.

use std::fmt::Write as _;

use super::quoting::{write_float, write_indent, write_inline, write_text};
use super::{Entry, Node, Value};

/// YAML allows 1,024 characters in a key with no `?` before it, and escapes make a key longer.
const LONGEST_SIMPLE_KEY: usize = 128;

/// Returns a document with its `---`. Keys keep the order that they have in `root`.
pub(crate) fn document(root: &Node) -> String {
    let mut out = String::from("---");
    match root.entries() {
        [] => write_value(&mut out, root, 0),
        entries => {
            out.push('\n');
            write_entries(&mut out, entries, 0);
        }
    }
    out
}

/// Writes what follows a key's colon. `indent` is that of the key.
fn write_value(out: &mut String, node: &Node, indent: usize) {
    match &node.value {
        Value::Map(entries) if !entries.is_empty() => {
            out.push('\n');
            write_entries(out, entries, indent + 2);
        }
        Value::List(items) if !items.is_empty() => {
            out.push('\n');
            write_items(out, items, indent);
        }
        _ => {
            out.push(' ');
            write_in_place(out, node, indent);
        }
    }
}

/// Writes a value that starts on the current line, and ends its last line. `indent` is that of its key or dash.
fn write_in_place(out: &mut String, node: &Node, indent: usize) {
    match &node.value {
        Value::Null => out.push_str("null\n"),
        Value::Bool(value) => drop(writeln!(out, "{value}")),
        Value::Int(value) => drop(writeln!(out, "{value}")),
        Value::Float(value) => write_float(out, *value),
        Value::Text(text) => write_text(out, text, indent + 2),
        Value::List(items) if items.is_empty() => out.push_str("[]\n"),
        Value::List(items) => write_items(out, items, indent + 2),
        Value::Map(entries) if entries.is_empty() => out.push_str("{}\n"),
        Value::Map(entries) => write_entries(out, entries, indent + 2),
    }
}

fn write_entries(out: &mut String, entries: &[Entry], indent: usize) {
    for Entry { key, node, .. } in entries {
        start_line(out, indent);
        if key.len() > LONGEST_SIMPLE_KEY {
            out.push_str("? ");
            write_inline(out, key);
            out.push('\n');
            start_line(out, indent);
        } else {
            write_inline(out, key);
        }
        out.push(':');
        write_value(out, node, indent);
    }
}

fn write_items(out: &mut String, items: &[Node], indent: usize) {
    for item in items {
        start_line(out, indent);
        out.push_str("- ");
        write_in_place(out, item, indent);
    }
}

/// Indents a new line. The first line of a list's item goes on after the dash, and needs no indent.
fn start_line(out: &mut String, indent: usize) {
    if out.as_bytes().ends_with(b"\n") {
        write_indent(out, indent);
    }
}
