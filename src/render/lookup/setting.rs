//! Reads keys of a mounted config file, as the program that reads it would.

use super::{Content, Reader, Unreadable, Values};
use crate::formats::properties::Properties;
use crate::input::{Node, parse_config};
use crate::model::{Lookup, Setting};

/// A variable may name itself.
const MOST_EXPANSIONS: usize = 16;

pub(super) fn read(reader: &Reader<'_>, setting: &Setting) -> Result<Values, Unreadable> {
    let content = reader.content(&Lookup::Setting(setting.clone()));
    if let (Content::Absent(_), Some(seen)) = (&content, &setting.seen) {
        return Ok(seen.clone());
    }
    let (text, name) = (content.text()?, setting.files.first().map_or("", String::as_str));
    let properties = Properties::parse(text.as_deref().filter(|_| name.ends_with(".conf")).unwrap_or_default());
    let tree = text.filter(|_| !name.ends_with(".conf")).map(|text| parse_config(name, &text));
    let tree = tree.map(|tree| tree.ok_or_else(|| content.unreadable())).transpose()?;
    let variable = |name: &str| {
        let own = || properties.find(name).map(|property| property.raw.clone());
        setting.variables.get(name).cloned().or_else(own).or_else(|| reader.variable(name).text().ok().flatten())
    };

    let mut values = Values::new();
    for key in &setting.keys {
        let mut found = Vec::from_iter(properties.find(key).map(|property| property.raw.trim().to_owned()));
        tree.iter().for_each(|tree| collect(tree, key, &mut found));
        found.extend(setting.default.clone().filter(|_| found.is_empty()));
        for value in found {
            let unknown = || Unreadable { seen: value.clone().into_bytes(), ..content.unreadable() };
            values.push((key.clone(), expanded(&value, variable).ok_or_else(unknown)?));
        }
    }
    Ok(values)
}

fn collect(node: &Node, key: &str, found: &mut Vec<String>) {
    node.items().iter().for_each(|item| collect(item, key, found));
    if key.is_empty() && !node.is_collection() {
        found.extend(node.text().map(str::to_owned).or_else(|| serde_json::to_string(node).ok()));
    }
    // A key of the file may have dots of its own.
    for entry in node.entries() {
        let rest = key.strip_prefix(entry.key.as_str());
        if let Some(rest) = rest.and_then(|rest| rest.strip_prefix('.').or(rest.is_empty().then_some(rest))) {
            collect(&entry.node, rest, found);
        }
    }
}

/// `None` if a `$` is left, since the value is then known only when the program starts.
fn expanded(value: &str, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut value = value.to_owned();
    for _ in 0..MOST_EXPANSIONS {
        let Some((before, rest)) = value.split_once("${") else { break };
        let (name, after) = rest.split_once('}')?;
        value = format!("{before}{}{after}", variable(name)?);
    }
    (!value.contains('$')).then_some(value)
}
