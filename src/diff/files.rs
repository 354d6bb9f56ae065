//! Compares two versions of a ConfigMap or Secret. A config file is compared by key if its format is known, and
//! otherwise by line.

use std::collections::BTreeMap;

use similar::{ChangeTag, TextDiff};

use super::comparison::{Change, Fate};
use super::fields::{self, between, fate};
use super::masking::{self, Mask};
use super::side::Object;
use crate::diagnostic::visible;
use crate::formats::properties::Properties;
use crate::formats::yaml::encode;
use crate::formats::yson::Yson;
use crate::input::{Data, Entry, Node, Value, mentions_credential, parse_text};

/// The bytes under each key, whichever field holds them.
fn contents(holder: Option<&Object>) -> BTreeMap<&str, Vec<u8>> {
    let Some(holder) = holder else { return BTreeMap::new() };
    let values = Data::values_in(&holder.tree, &holder.id.group, &holder.id.kind);
    values.into_iter().map(|(key, bytes)| (key, bytes.into_owned())).collect()
}

/// The changes under the keys that are `wanted`.
pub(super) fn of_holder(
    old: Option<&Object>,
    new: Option<&Object>,
    wanted: impl Fn(&str) -> bool,
    mask: &Mask,
) -> Vec<Change> {
    let is_secret = old.into_iter().chain(new).any(masking::is_secret);
    let (before, after) = (contents(old), contents(new));
    let keys = after.keys().chain(before.keys().filter(|key| !after.contains_key(*key)));
    let mut changes = Vec::new();
    for &key in keys.filter(|key| before.get(*key) != after.get(*key) && wanted(key)) {
        let (old, new) = (before.get(key), after.get(key));
        let unshown = || Change::hidden(format!("data.{}", visible(key)), fate(old.is_some(), new.is_some()));
        let texts = [old, new].map(|bytes| bytes.map(|bytes| std::str::from_utf8(bytes)).transpose());
        match texts {
            [Ok(old), Ok(new)] if !is_secret && !mask.hides(key, "value") => {
                changes.extend(of_text(key, old, new, mask).unwrap_or_else(|| vec![unshown()]))
            }
            _ => changes.push(unshown()),
        }
    }
    changes
}

/// `None` for what is better just named: a whole file that comes or goes, or a credential.
fn of_text(key: &str, old: Option<&str>, new: Option<&str>, mask: &Mask) -> Option<Vec<Change>> {
    let trees = old.zip(new).and_then(|(old, new)| read(key, old).zip(read(key, new)));
    let mut changes = match (trees, old.zip(new)) {
        (Some((old, new)), _) => fields::of_values(&old, &new, mask),
        _ if old.iter().chain(&new).all(|text| !text.trim_end().contains('\n')) => {
            let is_hidden = old.iter().chain(&new).any(|text| mask.hides_text(text));
            return (!is_hidden).then(|| vec![between(&format!("data.{}", visible(key)), old, new)]);
        }
        (None, both) => both.map(|(old, new)| of_lines(old, new, mask))?,
    };
    if changes.is_empty() {
        // The bytes differ, so whoever reads the file restarts all the same.
        changes.push(Change::hidden("only comments, order or layout".to_owned(), Fate::Changed));
    }
    changes.iter_mut().for_each(|change| change.file = Some(visible(key)));
    Some(changes)
}

fn read(name: &str, text: &str) -> Option<Node> {
    let toml = || {
        text.parse::<toml::Table>().ok().and_then(|table| serde_json::to_value(table).ok()).map(|json| encode(&json))
    };
    let tree = match name.rsplit_once('.')?.1 {
        "yson" => Yson::parse(text).ok().map(|value| from_yson(&value)),
        "toml" => toml(),
        "json" | "yaml" | "yml" => parse_text(text),
        "properties" => Some(properties(text)),
        // The ending says little: nginx's has blocks, and CRI-O's is TOML.
        "conf" | "cfg" | "cnf" | "env" if has_only_settings(text) => Some(properties(text)),
        "conf" => toml(),
        _ => None,
    };
    tree.filter(Node::is_collection)
}

fn has_only_settings(text: &str) -> bool {
    let joined = text.replace("\\\r\n", "").replace("\\\n", "");
    let mut lines = joined.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
    lines.all(|line| line.split_once(['=', ':']).is_some_and(|(key, _)| !key.trim_end().contains([' ', '{', '['])))
}

fn properties(text: &str) -> Node {
    let properties = Properties::parse(text);
    Value::map(properties.written().into_iter().map(|(key, value)| Entry::new(key, value.into())).collect()).into()
}

/// An attribute becomes a key with `@` before it. `2u` and `2.0` stay apart from `2`, as they are for YTsaurus.
fn from_yson(value: &Yson) -> Node {
    let entry = |prefix: &str, (key, value): (&str, &Yson)| Entry::new(&format!("{prefix}{key}"), from_yson(value));
    match value {
        Yson::String(text) => text.as_str().into(),
        Yson::Int(number) => Value::Int(*number).into(),
        Yson::Bool(value) => Value::Bool(*value).into(),
        Yson::List(items) => Value::list(items.iter().map(from_yson).collect()).into(),
        Yson::Map(entries) => Value::map(entries.iter().map(|it| entry("", it)).collect()).into(),
        Yson::Attributed(attributes, inner) => {
            let value = Entry::new("value", from_yson(inner));
            Value::map(attributes.iter().map(|it| entry("@", it)).chain([value]).collect()).into()
        }
        other => other.to_string().as_str().into(),
    }
}

fn of_lines(old: &str, new: &str, mask: &Mask) -> Vec<Change> {
    let lines = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let holds_key = [old, new].iter().any(|text| text.contains("PRIVATE KEY-----"));
    // A credential's name stands a line or two before its value, or in XML anywhere in its `<property>`.
    let is_hidden = |lines: &[&str], index: usize| {
        let property = (index.saturating_sub(50)..=index).rev().find(|&start| lines[start].contains("<property"));
        let near = &lines[property.unwrap_or(index.saturating_sub(2))..=index];
        holds_key || mask.hides_text(lines[index]) || near.iter().any(|line| mentions_credential(line))
    };
    let diff = TextDiff::from_slices(&lines[0], &lines[1]);
    let differing = diff.iter_all_changes().filter(|line| line.tag() != ChangeTag::Equal);
    let changes = differing.filter_map(|line| {
        let is_new = line.tag() == ChangeTag::Insert;
        let index = line.new_index().or(line.old_index())?;
        let (path, text) = (format!("line {}", index + 1), line.value().trim());
        Some(match is_hidden(&lines[usize::from(is_new)], index) {
            true => Change::hidden(path, fate(!is_new, is_new)),
            false => between(&path, (!is_new).then_some(text), is_new.then_some(text)),
        })
    });
    changes.collect()
}
