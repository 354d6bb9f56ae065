//! Applies a strategic merge patch as kustomize does.

use crate::diagnostic::{Problem, codes, quoted};
use crate::input::{Entry, Node, Value};

type Merged = Result<Option<Node>, Box<Problem>>;

/// `None` if the patch deletes the object.
pub(super) fn apply(object: Node, patch: &Node) -> Merged {
    merge(Some(object), patch, &mut Vec::new())
}

/// The field by which the items of a list are matched. Other lists are replaced whole.
fn merge_key(path: &[&str]) -> Option<&'static str> {
    match path {
        [
            ..,
            "containers"
            | "initContainers"
            | "ephemeralContainers"
            | "env"
            | "volumes"
            | "imagePullSecrets"
            | "resourceClaims"
            | "schedulingGates",
        ] => Some("name"),
        ["spec", "ports"] => Some("port"),
        [.., "ports"] => Some("containerPort"),
        [.., "volumeMounts"] => Some("mountPath"),
        [.., "volumeDevices"] => Some("devicePath"),
        [.., "hostAliases"] => Some("ip"),
        [.., "topologySpreadConstraints"] => Some("topologyKey"),
        [.., "ownerReferences"] => Some("uid"),
        _ => None,
    }
}

#[derive(PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

fn directive(patch: &Node) -> Result<Directive, Box<Problem>> {
    match patch.get("$patch").map(|node| (node.text(), node.span)) {
        None | Some((Some("merge"), _)) => Ok(Directive::Merge),
        Some((Some("replace"), _)) => Ok(Directive::Replace),
        Some((Some("delete"), _)) => Ok(Directive::Delete),
        Some((_, span)) => Err(Problem::new(
            codes::INVALID_PATCH,
            span,
            "unknown `$patch` directive",
            "use `merge`, `replace` or `delete`",
        )
        .into()),
    }
}

fn merge<'a>(base: Option<Node>, patch: &'a Node, path: &mut Vec<&'a str>) -> Merged {
    match &patch.value {
        Value::Null => Ok(None),
        Value::Map(_) => merge_maps(base, patch, path),
        Value::List(_) => merge_lists(base, patch, path),
        _ => Ok(Some(patch.clone())),
    }
}

fn merge_maps<'a>(base: Option<Node>, patch: &'a Node, path: &mut Vec<&'a str>) -> Merged {
    let mut entries = match directive(patch)? {
        Directive::Delete => return Ok(None),
        Directive::Replace => Vec::new(),
        Directive::Merge => base.map(|base| base.entries().to_vec()).unwrap_or_default(),
    };
    for Entry { key, key_span, node } in patch.entries().iter().filter(|entry| entry.key != "$patch") {
        let old = entries.iter().position(|entry| entry.key == *key).map(|index| entries.swap_remove(index).node);
        path.push(key);
        entries.extend(merge(old, node, path)?.map(|node| Entry { key: key.clone(), key_span: *key_span, node }));
        path.pop();
    }
    Ok(Some(Node { value: Value::map(entries), span: patch.span }))
}

/// The patch's items come first, in its order, and then those that it does not name. In the lists
/// that Kubernetes keys by two fields, an item that was there keeps its place.
fn merge_lists<'a>(base: Option<Node>, patch: &'a Node, path: &mut Vec<&'a str>) -> Merged {
    let is_directive = |item: &&Node| item.entries().len() == 1 && item.get("$patch").is_some();
    let key = merge_key(path);
    let mut rest = match patch.items().iter().find(is_directive).map(directive).transpose()? {
        Some(Directive::Delete) => return Ok(None),
        Some(Directive::Replace) => Vec::new(),
        _ => base.filter(|_| key.is_some()).map(|base| base.items().to_vec()).unwrap_or_default(),
    };
    let is_of_containers = matches!(path.last(), Some(&("containers" | "initContainers")));
    let pattern = |item: &'a Node| item["name"].text().filter(|name| is_of_containers && name.contains('*'));
    for (item, pattern) in patch.items().iter().filter_map(|item| Some((item, pattern(item)?))) {
        rest = merge_matching(rest, item, pattern, path)?;
    }
    let mut items = Vec::new();
    for item in patch.items().iter().filter(|item| !is_directive(item) && pattern(item).is_none()) {
        let mut old = None;
        if let Some(key) = key {
            let Some(identity) = item.get(key) else {
                let message = format!("this item of {} has no `{key}`", quoted(path.last().unwrap_or(&"")));
                return Err(Problem::new(
                    codes::INVALID_PATCH,
                    item.span,
                    message,
                    format!("items are matched by `{key}`: add it"),
                )
                .into());
            };
            let protocol = |node: &Node| node.text_at(&["protocol"]).unwrap_or("TCP").to_owned();
            let is_same = |other: &Node| other.get(key) == Some(identity) && protocol(other) == protocol(item);
            if let Some(index) = rest.iter().position(is_same) {
                old = Some(rest.remove(index));
                if matches!(path.last(), Some(&("ports" | "topologySpreadConstraints"))) {
                    rest.splice(index..index, merge(old, item, path)?);
                    continue;
                }
            }
        }
        items.extend(merge(old, item, path)?);
    }
    items.extend(rest);
    Ok(Some(Node { value: Value::list(items), span: patch.span }))
}

/// Merges `patch` into each container whose name fits `pattern`. It adds none, and moves none.
fn merge_matching<'a>(
    containers: Vec<Node>,
    patch: &'a Node,
    pattern: &str,
    path: &mut Vec<&'a str>,
) -> Result<Vec<Node>, Box<Problem>> {
    let mut merged = Vec::new();
    for container in containers {
        let name = container["name"].clone();
        if !name.text().is_some_and(|name| super::fits(pattern, name)) {
            merged.push(container);
        } else if let Some(mut container) = merge(Some(container), patch, path)? {
            *container.reach(&["name"]) = name;
            merged.push(container);
        }
    }
    Ok(merged)
}
