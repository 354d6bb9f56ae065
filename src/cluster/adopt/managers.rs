//! Turns the operator's entries in `managedFields` into one of ours. An apply removes only the fields that its own
//! manager once set, so without this whatever the operator wrote and we do not would stay for ever.

use std::collections::BTreeSet;

use serde_json::json;

use crate::cluster::apply::survey::runs;
use crate::cluster::client::{ApiObject, MANAGER};
use crate::formats::yaml::encode;
use crate::input::Node;

fn others<'a>(entries: impl Iterator<Item = &'a Node>) -> impl Iterator<Item = &'a str> {
    entries.filter_map(|entry| entry["manager"].text()).filter(|name| *name != MANAGER)
}

/// Who made it, if it is a workload or a pod. Neither of these fields can change hands later.
pub(super) fn maker(found: &ApiObject) -> impl Iterator<Item = &str> {
    let field = if found.id.is("", "Pod") { "f:containers" } else { "f:selector" };
    others(found.managed_fields().filter(move |entry| runs(found) && entry["fieldsV1"]["f:spec"].get(field).is_some()))
}

/// Who writes its status, if it is a custom resource.
pub(super) fn reporter(found: &ApiObject) -> impl Iterator<Item = &str> {
    others(found.managed_fields().filter(|entry| entry["subresource"].text() == Some("status")))
}

/// Returns its entries, with those of `operators` made ours, or `None` if it has none of theirs.
pub(super) fn handed_over(found: &ApiObject, wanted: &ApiObject, operators: &BTreeSet<String>) -> Option<Vec<Node>> {
    let is_by = |entry: &Node, name: &str| entry["subresource"].is_null() && entry["manager"].text() == Some(name);
    let (joined, mut kept): (Vec<Node>, Vec<Node>) = found
        .managed_fields()
        .cloned()
        .partition(|it| is_by(it, MANAGER) || operators.iter().any(|name| is_by(it, name)));
    if joined.iter().all(|entry| is_by(entry, MANAGER) && entry["operation"].text() == Some("Apply")) {
        return None;
    }
    let mut all = json!({});
    joined.iter().filter_map(|entry| entry.get("fieldsV1")).for_each(|it| json_patch::merge(&mut all, &json!(it)));
    let mut fields = encode(&all);
    // Dropping these would not give a default back: it would drop another's finalizer, or scale to 1.
    disown(&mut fields, "f:metadata", "f:finalizers");
    disown(&mut fields, "f:metadata", "f:ownerReferences");
    if wanted.spec.replicas.is_none() {
        disown(&mut fields, "f:spec", "f:replicas");
    }
    let mut ours = joined[0].clone();
    for (key, value) in [("manager", MANAGER.into()), ("operation", "Apply".into()), ("fieldsV1", fields)] {
        *ours.reach(&[key]) = value;
    }
    kept.push(ours);
    Some(kept)
}

/// An empty map is a claim to the whole of `parent`, so that goes too.
fn disown(fields: &mut Node, parent: &str, field: &str) {
    match fields[parent].entries() {
        [only] if only.key == field => fields.remove(&[], &[parent]),
        _ => fields.remove(&[parent], &[field]),
    }
}
