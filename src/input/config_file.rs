//! Parses a config file into a tree, by the ending of its name.

use super::{Entry, Node, Value, parse_text};
use crate::formats::properties::Properties;
use crate::formats::yaml::encode;
use crate::formats::yson::Yson;

/// `None` if the format is not known, or the text is not in it.
pub(crate) fn parse_config(name: &str, text: &str) -> Option<Node> {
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
