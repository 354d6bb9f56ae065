//! Applies a JSON Patch (RFC 6902).

use std::sync::Arc;

use json_patch::{PatchErrorKind, PatchOperation};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::diagnostic::{Problem, codes, quoted};
use crate::formats::yaml::encode;
use crate::input::{Node, Value, limits};

/// `copy` can double an object at each step. The API server stores none larger than this.
const MOST_BYTES: usize = 3 << 20;

pub(super) fn apply(object: &Node, operations: &Node, title: &str) -> Result<Node, Box<Problem>> {
    let mut json = to_json(object);
    // We add labels and annotations after the patches, so the output has maps that the object lacks here.
    for metadata in ["/metadata", "/spec/template/metadata"] {
        if let Some(Json::Object(metadata)) = json.pointer_mut(metadata) {
            for key in ["annotations", "labels"] {
                metadata.entry(key).or_insert_with(|| Json::Object(serde_json::Map::new()));
            }
        }
    }
    for written in operations.items() {
        let refuse =
            |message: String, hint: &str| Box::new(Problem::new(codes::INVALID_PATCH, written.span, message, hint));
        let known = ["op", "path", "value", "from"];
        let operation = PatchOperation::deserialize(to_json(written)).ok();
        let Some(operation) =
            operation.filter(|_| written.entries().iter().all(|entry| known.contains(&entry.key.as_str())))
        else {
            let hint = "write `op` (add, remove, replace, move, copy or test), a `path` that starts with `/`, and `value` or `from`";
            return Err(refuse("this is not an operation of a JSON Patch".to_owned(), hint));
        };
        let path = quoted(operation.path().as_str());
        json_patch::patch(&mut json, &[operation]).map_err(|error| match error.kind {
            PatchErrorKind::TestFailed => {
                refuse(format!("the test of {path} fails for {title}"), "compare it with the object as rendered")
            }
            _ => refuse(
                format!("the path {path} does not exist in {title}"),
                "its parent must exist; write `/` in a key as `~1`",
            ),
        })?;
        if depth(&json) > limits::DEPTH || (written.get("from").is_some() && json.to_string().len() > MOST_BYTES) {
            return Err(refuse(
                format!("this operation takes {title} over the limit of 3 MiB or 100 levels"),
                "copy less",
            ));
        }
    }
    let mut patched = encode(&json);
    patched.move_spans(|_| operations.span);
    for written in operations.items() {
        restore_lines(&mut patched, written);
    }
    Ok(patched)
}

fn to_json(node: &Node) -> Json {
    serde_json::to_value(node).unwrap_or_default()
}

fn depth(json: &Json) -> usize {
    match json {
        Json::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Json::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Puts an operation's `value` back as the user wrote it, so that a mistake in it has its own line.
fn restore_lines(patched: &mut Node, operation: &Node) -> Option<()> {
    let (value, path) = (operation.get("value")?, operation.get("path")?);
    let mut node = patched;
    for token in path.text()?.split('/').skip(1) {
        let key = token.replace("~1", "/").replace("~0", "~");
        node = match &mut node.value {
            Value::List(items) => {
                let index = if token == "-" { items.len().checked_sub(1) } else { token.parse().ok() };
                Arc::make_mut(items).get_mut(index?)?
            }
            Value::Map(entries) => {
                let entry = Arc::make_mut(entries).iter_mut().find(|entry| entry.key == key)?;
                entry.key_span = path.span;
                &mut entry.node
            }
            _ => return None,
        };
    }
    if to_json(node) == to_json(value) {
        *node = value.clone();
    }
    Some(())
}
