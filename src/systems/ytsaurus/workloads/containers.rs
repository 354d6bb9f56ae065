//! Parses the containers that the user wrote as strings of YAML.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::Container;

use crate::diagnostic::{codes, quoted};
use crate::input::{Node, Path, Place, Value, decode, parse_embedded};
use crate::model::Context;

/// Those of the list `key` that have no mistake. `written` is that list, decoded.
pub(super) fn read(cx: &mut Context<'_, '_>, at: Place<'_>, key: &str, written: &[String]) -> Vec<Container> {
    let mut names = HashSet::new();
    let mut read_one = |index: usize| {
        let holder = at.key(key).index(index).node.filter(|node| node.text().is_some())?;
        let parsed = parse_embedded(holder, cx.input);
        let mut tree = parsed.map_err(|problems| problems.into_iter().for_each(|it| cx.add(it))).ok()?;
        spell_out_scalars(&mut tree);
        let decoded = decode::<Container>(&tree, &Path::ROOT.key(key).index(index));
        let container = cx.report.sound(cx.document, decoded)?;
        if !names.insert(container.name.clone()) {
            let message = format!("two of `{key}` are named {}", quoted(&container.name));
            cx.flag(codes::DUPLICATE, tree.place().key("name"), message, "rename one");
            return None;
        }
        Some(container)
    };
    (0..written.len()).filter_map(&mut read_one).collect()
}

/// Unlike the API server, the operator's reader takes a number or a boolean for a string: `command: [sleep, 60]`.
fn spell_out_scalars(container: &mut Node) {
    fn spell(node: &mut Node) {
        let text = match node.value {
            Value::Bool(value) => value.to_string(),
            Value::Int(value) => value.to_string(),
            Value::Float(value) => (value as f32).to_string(),
            _ => return,
        };
        node.value = Value::Text(text.into());
    }
    fn spell_value(variable: &mut Node) {
        if variable.get("value").is_some() {
            spell(variable.reach(&["value"]));
        }
    }
    for (key, change) in [("command", spell as fn(&mut Node)), ("args", spell), ("env", spell_value)] {
        let mut items = container.items_at(&[key]).to_vec();
        if !items.is_empty() {
            items.iter_mut().for_each(change);
            container.reach(&[key]).value = Value::list(items);
        }
    }
}
