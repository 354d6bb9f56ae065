//! Reads and writes the operations of a Cypress patch, which are those of a JSON Patch.

use std::collections::BTreeMap;

use super::overrides::Override;
use crate::diagnostic::{choices, codes as shared, quoted};
use crate::formats::yson::{Map, Segment, Yson};
use crate::model::Context;
use crate::systems::ytsaurus::codes;

/// Steps under the path that they start from. They are applied in the order of these paths.
pub(super) type Steps = BTreeMap<String, Vec<Operation>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in super::super) enum Op {
    Add,
    Copy,
    Move,
    Remove,
    Replace,
    Test,
}

const OPS: [(&str, Op); 6] = [
    ("add", Op::Add),
    ("copy", Op::Copy),
    ("move", Op::Move),
    ("remove", Op::Remove),
    ("replace", Op::Replace),
    ("test", Op::Test),
];

impl Op {
    pub fn name(self) -> &'static str {
        OPS.iter().find(|(_, op)| *op == self).map_or("", |(name, _)| name)
    }
}

#[derive(Clone, Debug)]
pub(in super::super) struct Operation {
    pub op: Op,
    pub path: String,
    /// Always there for `copy` and `move`.
    pub from: Option<String>,
    pub value: Yson,
}

impl Operation {
    pub(super) fn new(op: Op, path: impl Into<String>, value: Yson) -> Operation {
        Operation { op, path: path.into(), from: None, value }
    }

    pub(super) fn to_yson(&self) -> Yson {
        let fields = [
            ("op", Some(self.op.name().into())),
            ("path", Some(self.path.as_str().into())),
            ("from", self.from.as_deref().map(Yson::from)),
            ("value", Some(self.value.clone()).filter(|value| *value != Yson::Entity)),
        ];
        Yson::Map(fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
    }
}

/// Adds the steps of an override after those that are there. What the operator would fail on
/// when it applies them is an error here.
pub(super) fn add_override(cx: &mut Context<'_, '_>, steps: &mut Steps, value: &Yson, source: Override<'_>) {
    let Yson::Map(lists) = value else { return };
    for (root, list) in lists.iter() {
        let mut reader = Reader { cx, source, path: vec![Segment::Key(root.to_owned())] };
        let items = match list {
            Yson::List(items) => items.as_slice(),
            Yson::Entity => &[],
            _ => return reader.refuse(None, "needs a list of steps under each path"),
        };
        let known = steps.entry(root.to_owned()).or_default();
        for (index, item) in items.iter().enumerate() {
            reader.path.push(Segment::Index(index));
            // One mistake is enough: finding its place reads the whole text.
            let Some(operation) = reader.operation(item) else { return };
            known.push(operation);
            reader.path.pop();
        }
    }
}

struct Reader<'x, 'a, 'r> {
    cx: &'x mut Context<'a, 'r>,
    source: Override<'x>,
    path: Vec<Segment>,
}

impl Reader<'_, '_, '_> {
    fn path_to(&self, key: Option<&str>) -> Vec<Segment> {
        self.path.iter().cloned().chain(key.map(|key| Segment::Key(key.to_owned()))).collect()
    }

    fn refuse(&mut self, key: Option<&str>, message: &str) {
        let hint = "a patch looks like `{\"//sys/@config\" = [{op = replace; path = \"/a/b\"; value = 1}]}`";
        let path = self.path_to(key);
        self.source.flag(self.cx, codes::INVALID_OVERRIDE, &path, message, hint);
    }

    fn text<'v>(&mut self, fields: &'v Map, key: &str) -> Option<&'v str> {
        let text = fields.get(key).filter(|value| **value != Yson::Entity).map_or(Some(""), Yson::text);
        if text.is_none() {
            self.refuse(Some(key), &format!("needs a string for `{key}`"));
        }
        text
    }

    fn operation(&mut self, item: &Yson) -> Option<Operation> {
        let Yson::Map(fields) = item else {
            self.refuse(None, "needs a map for each step");
            return None;
        };
        let (name, path, from) = (self.text(fields, "op")?, self.text(fields, "path")?, self.text(fields, "from")?);
        let Some(&(_, op)) = OPS.iter().find(|(known, _)| *known == name) else {
            self.refuse(Some("op"), &format!("needs {} for `op`", choices(OPS.map(|(name, _)| name))));
            return None;
        };
        if matches!(op, Op::Copy | Op::Move) && from.is_empty() {
            self.refuse(Some("op"), &format!("needs `from` for `{name}`"));
            return None;
        }
        if let Some((key, _)) = fields.iter().find(|(key, _)| !["op", "path", "from", "value"].contains(key)) {
            let (message, at) =
                (format!("has a step with {}, which has no effect", quoted(key)), self.path_to(Some(key)));
            self.source.flag(self.cx, shared::NO_EFFECT, &at, &message, "a step has `op`, `path`, `from` and `value`");
        }
        let value = fields.get("value").cloned().unwrap_or(Yson::Entity);
        Some(Operation { from: crate::k8s::text(from), ..Operation::new(op, path, value) })
    }
}
