//! Builds a document's tree from the parser's events. Aliases and merge keys are resolved on the way.

use std::collections::HashMap;

use base64::Engine as _;
use compact_str::{CompactString, ToCompactString};
use granit_parser::{Event, ScalarStyle, Tag};

use super::limits::{self, Budget, Limit};
use super::parse::Parsed;
use super::{Entry, Node, Value};
use crate::diagnostic::{Problem, Span, codes, quoted};
use crate::formats::yaml::scalar;

/// What a node would cost with its aliases expanded.
#[derive(Clone, Copy, Default)]
struct Weight {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

/// A list or map that is not closed yet. A map's children are its keys and values in turn.
struct Open {
    /// Where its children start in [`Builder::children`].
    first: usize,
    is_map: bool,
    /// The positions among its children of unquoted `<<` keys.
    merges: Vec<usize>,
    span: Span,
    anchor: usize,
    weight: Weight,
}

#[derive(Default)]
pub(super) struct Builder {
    open: Vec<Open>,
    /// The children of every open list and map. A root stays here when it is closed.
    children: Vec<Node>,
    anchors: HashMap<usize, (Node, Weight)>,
    problems: Vec<Problem>,
    /// Set for the later documents of a long stream, which keep fewer of their problems.
    is_brief: bool,
}

impl Builder {
    /// `earlier` documents of the file came before it.
    pub fn start_document(&mut self, earlier: usize) {
        self.is_brief = earlier > 100;
    }

    pub fn end_document(&mut self) -> Parsed {
        self.anchors = HashMap::new();
        Parsed { root: self.children.pop(), problems: std::mem::take(&mut self.problems) }
    }

    pub fn take(&mut self, event: Event<'_>, span: Span, budget: &mut Budget) -> Result<(), Limit> {
        match event {
            Event::Scalar(value, style, anchor_id, tag) => {
                let plain = style == ScalarStyle::Plain;
                self.scalar(&value, plain, tag.as_deref(), anchor_id, span, budget)?;
            }
            Event::Alias(anchor_id) => {
                let (node, weight) = self.anchors.get(&anchor_id).cloned().unwrap_or_else(|| {
                    let hint =
                        "define the anchor earlier in the same document; an alias cannot be inside its own anchor";
                    self.report(Problem::new(
                        codes::SYNTAX,
                        span,
                        "this alias refers to an anchor that is not defined before it",
                        hint,
                    ));
                    (Value::Null.into(), Weight::default())
                });
                budget.spend(weight.nodes, weight.bytes)?;
                if self.open.len() + weight.depth > limits::DEPTH {
                    return Err(Limit::Depth);
                }
                self.finish(Node { span, ..node }, weight, 0);
            }
            Event::SequenceStart(_, anchor_id, _) => self.begin(false, anchor_id, span, budget)?,
            Event::MappingStart(_, anchor_id, _) => self.begin(true, anchor_id, span, budget)?,
            Event::SequenceEnd | Event::MappingEnd => self.close(span),
            _ => {}
        }
        if self.anchors.len() > limits::ANCHORS { Err(Limit::Anchors) } else { Ok(()) }
    }

    /// Millions would fill the memory, and no more than this are shown. Warnings leave room for an error.
    fn report(&mut self, problem: Problem) {
        let most = if self.is_brief { 10 } else { 1000 };
        if self.problems.len() < most + usize::from(problem.is_error()) {
            self.problems.push(problem);
        }
    }

    fn scalar(
        &mut self,
        text: &str,
        plain: bool,
        tag: Option<&Tag>,
        anchor: usize,
        span: Span,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        budget.spend(1, text.len())?;
        if let Some(open) = self.open.last_mut().filter(|_| plain && text == "<<") {
            open.merges.push(self.children.len() - open.first);
        }
        let node = Node { value: self.value_of(text, plain, tag, span), span };
        self.finish(node, Weight { nodes: 1, bytes: text.len(), depth: 0 }, anchor);
        Ok(())
    }

    fn begin(&mut self, is_map: bool, anchor: usize, span: Span, budget: &mut Budget) -> Result<(), Limit> {
        if self.open.len() == limits::DEPTH {
            return Err(Limit::Depth);
        }
        let weight = Weight { nodes: 1, bytes: 0, depth: 1 };
        self.open.push(Open { first: self.children.len(), is_map, merges: Vec::new(), span, anchor, weight });
        budget.spend(1, 0)
    }

    fn close(&mut self, end: Span) {
        let Some(open) = self.open.pop() else { return };
        let mut all = std::mem::take(&mut self.children);
        // A block has no closing bracket: it ends with its last child.
        let last = all[open.first..].last().filter(|_| end.start == end.end).map_or(end, |last| last.span);
        let span = Span { start: open.span.start, end: last.end.max(open.span.start) };
        let value = match open.is_map {
            true => Value::map(self.entries(all.drain(open.first..), &open.merges)),
            false => Value::list(all.drain(open.first..).collect()),
        };
        self.children = all;
        self.finish(Node { value, span }, open.weight, open.anchor);
    }

    fn finish(&mut self, node: Node, weight: Weight, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), weight));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.weight.nodes += weight.nodes;
            parent.weight.bytes += weight.bytes;
            parent.weight.depth = parent.weight.depth.max(weight.depth + 1);
        }
        self.children.push(node);
    }

    fn value_of(&mut self, text: &str, plain: bool, tag: Option<&Tag>, span: Span) -> Value {
        let string = || Value::Text(text.into());
        let (value, hint) =
            match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")).as_ref().map(Option::as_deref) {
                None if !plain => return string(),
                None => (Some(scalar::resolve(text).unwrap_or_else(string)), "quote it to make it a string"),
                Some(Some("str" | "timestamp")) => return string(),
                Some(Some("int" | "float" | "bool" | "null")) => (scalar::resolve(text), "remove the tag"),
                Some(Some("binary")) => (binary_text(text), "`!!binary` takes the base64 of UTF-8 text"),
                Some(_) => (None, "a value that starts with `!` is a tag: quote it"),
            };
        value.filter(|value| !matches!(value, Value::Float(float) if !float.is_finite())).unwrap_or_else(|| {
            self.report(Problem::new(codes::SYNTAX, span, "Kubernetes cannot read this value", hint));
            string()
        })
    }

    /// A key that the map has itself wins over a merged one, wherever it stands.
    fn entries(&mut self, children: impl ExactSizeIterator<Item = Node>, merges: &[usize]) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(children.len() / 2);
        let mut merged = Vec::new();
        let mut children = children.enumerate();
        while let (Some((position, key)), Some((_, node))) = (children.next(), children.next()) {
            if merges.binary_search(&position).is_ok() {
                merged.push(node);
            } else if let Some(text) = self.key(key.value, key.span) {
                entries.push(Entry { key: text, key_span: key.span, node });
            }
        }
        self.drop_duplicates(&mut entries);
        if !merged.is_empty() {
            self.merge(&mut entries, &merged);
        }
        entries
    }

    /// kubectl turns other scalars into strings by their value, so the key `on` is `true`.
    fn key(&mut self, value: Value, span: Span) -> Option<CompactString> {
        match value {
            Value::Text(text) => Some(text),
            Value::Bool(value) => Some(value.to_compact_string()),
            Value::Int(value) => Some(value.to_compact_string()),
            Value::Float(value) => Some(value.to_compact_string()),
            other => {
                let message = format!("a key must be a string, but this is {}", other.description());
                let hint = "quote it; `{{ ... }}` is a template that must be filled in first";
                self.report(Problem::new(codes::SYNTAX, span, message, hint));
                None
            }
        }
    }

    fn drop_duplicates(&mut self, entries: &mut Vec<Entry>) {
        let repeats = |(index, entry): (usize, &Entry)| entries[..index].iter().any(|earlier| earlier.key == entry.key);
        if entries.len() <= 32 && !entries.iter().enumerate().any(repeats) {
            return;
        }
        let mut seen = HashMap::new();
        entries.retain(|entry| {
            let Some(&first) = seen.get(&entry.key) else {
                seen.insert(entry.key.clone(), entry.key_span);
                return true;
            };
            let hint = match entry.key.as_str() {
                "apiVersion" | "kind" => "put `---` on a line of its own between two objects",
                _ => "keep one of them",
            };
            let message = format!("duplicate key {}", quoted(&entry.key));
            self.report(
                Problem::new(codes::DUPLICATE_KEY, entry.key_span, message, hint).also(first, "first set here"),
            );
            false
        });
    }

    fn merge(&mut self, entries: &mut Vec<Entry>, merged: &[Node]) {
        // For each key, its entry and where in this map it is set.
        let mut keys: HashMap<CompactString, (usize, Span)> =
            entries.iter().enumerate().map(|(index, entry)| (entry.key.clone(), (index, entry.key_span))).collect();
        for node in merged {
            let maps = if let Value::List(items) = &node.value { items.as_slice() } else { std::slice::from_ref(node) };
            for map in maps {
                if !map.is_map() {
                    let hint = "write `<<: *anchor`, where the anchor is on a map";
                    self.report(Problem::new(codes::SYNTAX, map.span, "`<<` merges maps and nothing else", hint));
                }
                for entry in map.entries() {
                    let (index, set_at) = *keys.entry(entry.key.clone()).or_insert((entries.len(), node.span));
                    if index == entries.len() {
                        entries.push(entry.clone());
                    } else if set_at < node.span && entries[index].node != entry.node {
                        let message = format!(
                            "kubectl would replace {} with the value from the `<<` after it",
                            quoted(&entry.key)
                        );
                        let hint = "offprint keeps this value; to make kubectl agree, use one `<<` and put it first";
                        self.report(Problem::new(codes::AMBIGUOUS_MERGE, set_at, message, hint));
                    }
                }
            }
        }
    }
}

fn binary_text(encoded: &str) -> Option<Value> {
    let bytes =
        base64::engine::general_purpose::STANDARD.decode(encoded.split_whitespace().collect::<String>()).ok()?;
    CompactString::from_utf8(bytes).ok().map(Value::Text)
}
