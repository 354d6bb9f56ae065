//! The operator's entries in `managedFields` to one of ours. An apply removes only the fields that its
//! own manager once set, so without this whatever the operator wrote and we do not would stay for ever.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{FieldsV1, ManagedFieldsEntry};
use serde_json::{Value as Json, json};

use super::survey::{Found, POD};
use crate::cluster::desired::Wanted;
use crate::cluster::write::MANAGER;
use crate::k8s::{given, items};

/// Who made it, if it is a workload or a pod: neither field can change hands later.
pub(super) fn maker(found: &Found) -> impl Iterator<Item = &str> {
    let field = if found.is(POD) { "f:containers" } else { "f:selector" };
    let made = move |entry: &&ManagedFieldsEntry| found.runs() && fields(entry)["f:spec"].get(field).is_some();
    let names = items(&found.metadata.managed_fields).iter().filter(made).filter_map(|entry| given(&entry.manager));
    names.filter(|name| *name != MANAGER)
}

fn fields(entry: &ManagedFieldsEntry) -> &Json {
    entry.fields_v1.as_ref().map_or(&Json::Null, |fields| &fields.0)
}

/// Its entries, with those of `operators` made ours. `None` if it has none of theirs.
pub(super) fn handed_over(
    found: &Found,
    wanted: &Wanted,
    operators: &BTreeSet<String>,
) -> Option<Vec<ManagedFieldsEntry>> {
    let is_by = |entry: &ManagedFieldsEntry, name: &str| {
        given(&entry.subresource).is_none() && given(&entry.manager) == Some(name)
    };
    let (mut joined, mut others) = (Vec::new(), Vec::new());
    for entry in items(&found.metadata.managed_fields) {
        let is_joined = is_by(entry, MANAGER) || operators.iter().any(|name| is_by(entry, name));
        if is_joined { &mut joined } else { &mut others }.push(entry.clone());
    }
    if joined.iter().all(|entry| is_by(entry, MANAGER) && given(&entry.operation) == Some("Apply")) {
        return None;
    }
    let mut all = json!({});
    joined.iter().for_each(|entry| json_patch::merge(&mut all, fields(entry)));
    // Dropping these would not give a default back: it would drop another's finalizer, or scale to 1.
    disown(&mut all, "f:metadata", "f:finalizers");
    disown(&mut all, "f:metadata", "f:ownerReferences");
    if wanted.json()["spec"].get("replicas").is_none() {
        disown(&mut all, "f:spec", "f:replicas");
    }
    others.push(ManagedFieldsEntry {
        manager: Some(MANAGER.to_owned()),
        operation: Some("Apply".to_owned()),
        fields_v1: Some(FieldsV1(all)),
        ..joined.swap_remove(0)
    });
    Some(others)
}

/// An empty map is a claim to the whole of `parent`, so that goes too.
fn disown(fields: &mut Json, parent: &str, field: &str) {
    let Some(inner) = fields.get_mut(parent).and_then(Json::as_object_mut) else { return };
    if inner.remove(field).is_some() && inner.is_empty() {
        fields.as_object_mut().map(|fields| fields.remove(parent));
    }
}

/// Who writes its status, if it is a custom resource.
pub(super) fn reporter(found: &Found) -> impl Iterator<Item = &str> {
    let entries = items(&found.metadata.managed_fields).iter().filter(|it| given(&it.subresource) == Some("status"));
    entries.filter_map(|entry| given(&entry.manager)).filter(|name| *name != MANAGER)
}
