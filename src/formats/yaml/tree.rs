//! Defines the tree that YAML and JSON are read into, and that every object is written from.

use std::ops::Index;
use std::sync::Arc;

use compact_str::CompactString;
use serde::{Serialize, Serializer};

use super::Segment;
use crate::diagnostic::Span;

/// A value and where it was written. Collections are shared, so an alias or a clone copies nothing.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    Int(i64),
    /// Finite, and not a whole number that `Int` could hold.
    Float(f64),
    Text(CompactString),
    List(Arc<Vec<Node>>),
    /// No two keys are the same.
    Map(Arc<Vec<Entry>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: CompactString,
    pub key_span: Span,
    pub node: Node,
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.value == other.value
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        self.key == other.key && self.node == other.node
    }
}

impl Value {
    /// JSON has one kind of number, so `1.0` reaches Kubernetes as `1`.
    pub fn number(number: f64) -> Value {
        let fits = number.fract() == 0.0 && number.abs() < i64::MAX as f64;
        if fits { Value::Int(number as i64) } else { Value::Float(number) }
    }

    pub fn list(items: Vec<Node>) -> Value {
        Value::List(Arc::new(items))
    }

    pub fn map(entries: Vec<Entry>) -> Value {
        Value::Map(Arc::new(entries))
    }

    /// For messages, which say what a value is and never what it holds.
    pub fn description(&self) -> &'static str {
        match self {
            Value::Null => "nothing",
            Value::Bool(_) => "a boolean",
            Value::Int(_) => "a whole number",
            Value::Float(_) => "a number with a fraction",
            Value::Text(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Node {
        Node { value, span: Span::NOWHERE }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Node {
        Value::Text(text.into()).into()
    }
}

impl Node {
    pub const NULL: &Node = &Node { value: Value::Null, span: Span::NOWHERE };

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// Null, an empty string, or a collection of nothing else: how charts write a field that is not set.
    pub fn is_blank(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Text(text) => text.is_empty(),
            _ => self.is_collection() && self.children().all(|(_, child, _)| child.is_blank()),
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.value, Value::Map(_) | Value::List(_))
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// Empty for anything but a list.
    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// Empty for anything but a map.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn items_mut(&mut self) -> &mut [Node] {
        if let Value::List(items) = &mut self.value { Arc::make_mut(items).as_mut_slice() } else { &mut [] }
    }

    /// A key whose value is null counts as absent, as it does for Kubernetes.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key && !entry.node.is_null())
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn at(&self, keys: &[&str]) -> Option<&Node> {
        keys.iter().try_fold(self, |node, key| node.get(key))
    }

    pub fn text_at(&self, keys: &[&str]) -> Option<&str> {
        self.at(keys)?.text()
    }

    /// Empty unless there is a list at `keys`.
    pub fn items_at(&self, keys: &[&str]) -> &[Node] {
        self.at(keys).map_or(&[], Node::items)
    }

    /// Empty unless there is a map at `keys`.
    pub fn entries_at(&self, keys: &[&str]) -> &[Entry] {
        self.at(keys).map_or(&[], Node::entries)
    }

    pub fn child(&self, segment: Segment<'_>) -> Option<&Node> {
        match segment {
            Segment::Key(key) => self.get(key),
            Segment::Index(index) => self.items().get(index),
        }
    }

    /// Each entry or item, with the place that a message about it points to.
    pub fn children(&self) -> impl Iterator<Item = (Segment<'_>, &Node, Span)> {
        let entries = self.entries().iter().map(|entry| (Segment::Key(&entry.key), &entry.node, entry.span()));
        entries.chain(self.items().iter().enumerate().map(|(index, item)| (Segment::Index(index), item, item.span)))
    }

    /// The entries of a map. Anything else first becomes an empty map.
    pub fn entries_mut(&mut self) -> &mut Vec<Entry> {
        match self.value {
            Value::Map(ref mut entries) => Arc::make_mut(entries),
            _ => {
                self.value = Value::map(Vec::new());
                self.entries_mut()
            }
        }
    }

    /// The value at `keys`. What is absent on the way is added, as null.
    pub fn reach(&mut self, keys: &[&str]) -> &mut Node {
        keys.iter().fold(self, |node, &key| {
            let entries = node.entries_mut();
            let index = entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
                entries.push(Entry::new(key, Value::Null.into()));
                entries.len() - 1
            });
            &mut entries[index].node
        })
    }

    /// Removes `keys` from the map at `holder`, if there is one.
    pub fn remove(&mut self, holder: &[&str], keys: &[&str]) {
        if self.at(holder).is_some_and(Node::is_map) {
            self.reach(holder).entries_mut().retain(|entry| !keys.contains(&entry.key.as_str()));
        }
    }

    /// Calls `change` on every node, children first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Node)) {
        match &mut self.value {
            Value::List(items) => Arc::make_mut(items).iter_mut().for_each(|item| item.rewrite(change)),
            Value::Map(entries) => Arc::make_mut(entries).iter_mut().for_each(|entry| entry.node.rewrite(change)),
            _ => {}
        }
        change(self);
    }

    /// Gives every node and key the span that `moved` makes of its own.
    pub fn move_spans(&mut self, moved: impl Fn(Span) -> Span) {
        self.rewrite(&mut |node| {
            node.span = moved(node.span);
            if node.is_map() {
                node.entries_mut().iter_mut().for_each(|entry| entry.key_span = moved(entry.key_span));
            }
        });
    }

    pub fn place(&self) -> Place<'_> {
        Place { node: Some(self), span: self.span }
    }
}

/// What is absent reads as null.
impl Index<&str> for Node {
    type Output = Node;

    fn index(&self, key: &str) -> &Node {
        self.get(key).unwrap_or(Node::NULL)
    }
}

impl Entry {
    pub fn new(key: &str, node: Node) -> Entry {
        Entry { key: key.into(), key_span: node.span, node }
    }

    /// Where a message about the value points: at a scalar itself, and at the key of anything larger.
    pub fn span(&self) -> Span {
        if self.node.is_collection() || self.node.is_null() { self.key_span } else { self.node.span }
    }

    /// Sorts into the order that we print keys in: what names an object, then the alphabet.
    pub fn sort(entries: &mut [Entry]) {
        let rank = |entry: &Entry| match entry.key.as_str() {
            "apiVersion" => 0,
            "kind" => 1,
            "metadata" => 2,
            "name" => 3,
            "namespace" => 4,
            _ => 5,
        };
        entries.sort_by(|one, other| (rank(one), &one.key).cmp(&(rank(other), &other.key)));
    }
}

/// A field of a document, which may be absent. An absent one has the span of its nearest parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place<'a> {
    pub node: Option<&'a Node>,
    pub span: Span,
}

impl<'a> Place<'a> {
    pub fn key(self, key: &str) -> Place<'a> {
        let entry = self.node.and_then(|node| node.entry(key));
        Place { node: entry.map(|entry| &entry.node), span: entry.map_or(self.span, Entry::span) }
    }

    pub fn index(self, index: usize) -> Place<'a> {
        let node = self.node.and_then(|node| node.items().get(index));
        Place { node, span: node.map_or(self.span, |node| node.span) }
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(value) => serializer.serialize_bool(*value),
            Value::Int(value) => serializer.serialize_i64(*value),
            Value::Float(value) => serializer.serialize_f64(*value),
            Value::Text(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Map(entries) => {
                serializer.collect_map(entries.iter().map(|entry| (entry.key.as_str(), &entry.node)))
            }
        }
    }
}
