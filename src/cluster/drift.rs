//! A desired object and the live one, to whether it needs a write. This makes no request.

use serde_json::Value;

use super::Set;
use super::desired::{Wanted, put};
use super::fields::Owned;
use super::inventory::PART_OF;
use super::live::LiveObject;
use super::write::MANAGER;
use crate::k8s::scope::is_built_in;
use crate::model::annotations::{APPLIED, FLUX_SSA, ROLLING};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Current,
    /// The input is not what was last applied, if anything was.
    Changed,
    /// It was applied, and our partition is still on it.
    Rolling,
    /// Someone has changed or removed a field that we set.
    Drifted,
}

pub(crate) fn standing(wanted: &Wanted, live: &LiveObject, set: &Set) -> Standing {
    let (mut sent, live) = (wanted.marked(set), live.json());
    let annotations = &live["metadata"]["annotations"];
    // As under Flux, a Job that is marked to be created once keeps its old template when it has done its work.
    let is_done = wanted.id.is("batch", "Job") && live["status"]["completionTime"].is_string();
    if is_done && sent["metadata"]["annotations"][FLUX_SSA] == "IfNotPresent" {
        return Standing::Current;
    }
    if annotations[APPLIED] != *wanted.digest || (wanted.is_shared && !missing_subjects(&sent, &live).is_empty()) {
        return Standing::Changed;
    }
    // Nobody owns what names an object.
    remove(&mut sent, "", &["apiVersion", "kind", "status"]);
    remove(&mut sent, "/metadata", &["name", "namespace", "generateName"]);
    let mut values = sent["data"].as_object().filter(|_| wanted.id.is("", "Secret")).into_iter().flatten();
    let ours = Owned::of(&live, MANAGER);
    let is_hollow = || !is_built_in(&wanted.id.group) && ours.is_hollow(&Owned::all(&live), &live, &sent);
    if !ours.covers(&sent, &live) || is_hollow() {
        Standing::Drifted
    } else if values.any(|(key, value)| bytes(value) != bytes(&live["data"][key])) {
        Standing::Changed
    } else if rolling_mark(&live).is_some() {
        Standing::Rolling
    } else {
        Standing::Current
    }
}

/// One that we do not own, as on an object made from a backup, is none: we could never remove it.
pub(super) fn rolling_mark(live: &Value) -> Option<&str> {
    let is_ours = Owned::of(live, MANAGER).has(&["metadata", "annotations", ROLLING]);
    live["metadata"]["annotations"][ROLLING].as_str().filter(|_| is_ours)
}

/// Base64 may be broken into lines.
fn bytes(value: &Value) -> Option<Vec<u8>> {
    crate::input::Data::from_base64(value.as_str().unwrap_or_default())
}

/// Whom a shared binding is to bind, and does not yet.
pub(super) fn missing_subjects<'a>(wanted: &'a Value, live: &Value) -> Vec<&'a Value> {
    let is_bound = |subject: &Value| {
        let is_same = |other: &Value| ["kind", "namespace", "name"].iter().all(|key| other[key] == subject[key]);
        live["subjects"].as_array().is_some_and(|all| all.iter().any(is_same))
    };
    wanted["subjects"].as_array().into_iter().flatten().filter(|subject| !is_bound(subject)).collect()
}

/// The live object as an input would describe it: without defaults, status, our marks, or fields
/// that others have added and that an apply leaves alone.
pub(super) fn as_input(live: &LiveObject, wanted: &Value) -> Value {
    let whole = live.json();
    let mut seen = Owned::of(&whole, MANAGER).view(&whole, wanted);
    for (key, marks) in [("annotations", &[APPLIED, ROLLING][..]), ("labels", &[PART_OF])] {
        let unwanted: Vec<&str> = marks.iter().copied().filter(|it| wanted["metadata"][key][it].is_null()).collect();
        remove(&mut seen, &format!("/metadata/{key}"), &unwanted);
        if seen["metadata"][key].as_object().is_some_and(|rest| rest.is_empty()) {
            remove(&mut seen, "/metadata", &[key]);
        }
    }
    put(&mut seen, &["apiVersion"], whole["apiVersion"].clone());
    put(&mut seen, &["kind"], whole["kind"].clone());
    put(&mut seen, &["metadata", "name"], live.id.name.as_str().into());
    if !live.id.namespace.is_empty() {
        put(&mut seen, &["metadata", "namespace"], live.id.namespace.as_str().into());
    }
    seen
}

pub(super) fn remove(object: &mut Value, pointer: &str, keys: &[&str]) {
    if let Some(fields) = object.pointer_mut(pointer).and_then(Value::as_object_mut) {
        fields.retain(|key, _| !keys.contains(&key.as_str()));
    }
}
