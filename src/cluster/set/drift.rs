//! Tells whether a live object needs a write. It makes no request.

use super::{DesiredObject, Owned, PART_OF, Set};
use crate::cluster::client::{ApiObject, MANAGER};
use crate::input::{Data, Entry, Node, Value};
use crate::k8s::scope::is_built_in;
use crate::model::annotations::{APPLIED, FLUX_SSA, ROLLING};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SyncState {
    Current,
    /// The input is not what was last applied, if anything was.
    Changed,
    /// It was applied, and our partition is still on it.
    Rolling,
    /// Someone has changed or removed a field that we set.
    Drifted,
}

pub(crate) fn sync_state(wanted: &DesiredObject, live: &ApiObject, set: &Set) -> SyncState {
    // As under Flux, a Job that is marked to be created once keeps its old template when it has done its work.
    if live.status.completion_time.is_some() && wanted.annotation(FLUX_SSA) == Some("IfNotPresent") {
        return SyncState::Current;
    }
    if !wanted.is_applied_to(live) || (wanted.is_shared() && missing_subjects(&wanted.tree, live).next().is_some()) {
        return SyncState::Changed;
    }
    // Nobody owns what names an object.
    let mut sent = wanted.marked(set);
    sent.remove(&[], &["apiVersion", "kind", "status"]);
    sent.remove(&["metadata"], &["name", "namespace", "generateName"]);
    let ours = Owned::of(live, MANAGER);
    let has_lost_schemaless_field =
        || !is_built_in(&wanted.id.group) && ours.has_lost_schemaless_field(&Owned::all(live), &live.tree, &sent);
    if !ours.covers(&sent, &live.tree) || has_lost_schemaless_field() {
        SyncState::Drifted
    } else if wanted.id.is("", "Secret") && has_other_values(wanted, live) {
        SyncState::Changed
    } else if rolling_mark(live).is_some() {
        SyncState::Rolling
    } else {
        SyncState::Current
    }
}

/// A Secret's digest leaves out its values.
fn has_other_values(wanted: &ApiObject, live: &ApiObject) -> bool {
    let bytes = |value: &Node| Data::from_base64(value.text().unwrap_or_default());
    wanted.tree["data"].entries().iter().any(|entry| bytes(&entry.node) != bytes(&live.tree["data"][&entry.key]))
}

/// One that we do not own, as on an object made from a backup, does not count: we could never remove it.
pub(crate) fn rolling_mark(live: &ApiObject) -> Option<&str> {
    live.annotation(ROLLING).filter(|_| Owned::of(live, MANAGER).has(&["metadata", "annotations", ROLLING]))
}

/// Whom a shared binding is to bind, and does not yet.
fn missing_subjects<'a>(binding: &'a Node, live: &ApiObject) -> impl Iterator<Item = &'a Node> {
    let is_same = |one: &Node, other: &Node| ["kind", "namespace", "name"].iter().all(|key| one[key] == other[key]);
    let is_bound = move |subject| live.tree["subjects"].items().iter().any(|other| is_same(subject, other));
    binding["subjects"].items().iter().filter(move |subject| !is_bound(subject))
}

/// Makes a shared binding go on binding whom other sets have added.
pub(crate) fn keep_subjects(binding: &mut Node, live: &ApiObject) {
    if let Some(bound) = live.tree.get("subjects") {
        let all = bound.items().iter().chain(missing_subjects(binding, live)).cloned().collect();
        *binding.reach(&["subjects"]) = Value::list(all).into();
    }
}

/// Returns the live object as an input would describe it: without defaults, status, our marks, or fields
/// that others have added and that an apply leaves alone.
pub(crate) fn as_input(live: &ApiObject, wanted: &Node) -> Node {
    named(Owned::of(live, MANAGER).view(&live.tree, wanted), live, wanted)
}

/// Gives `seen`, which is a part of `live`, its identity, and takes our marks off it.
pub(crate) fn named(mut seen: Node, live: &ApiObject, wanted: &Node) -> Node {
    for (key, marks) in [("annotations", &[APPLIED, ROLLING][..]), ("labels", &[PART_OF])] {
        let unwanted: Vec<&str> = marks.iter().copied().filter(|it| wanted["metadata"][key][it].is_null()).collect();
        seen.remove(&["metadata", key], &unwanted);
        if seen["metadata"][key].entries().is_empty() {
            seen.remove(&["metadata"], &[key]);
        }
    }
    *seen.reach(&["apiVersion"]) = live.api_version().into();
    *seen.reach(&["kind"]) = live.id.kind.as_str().into();
    *seen.reach(&["metadata", "name"]) = live.id.name.as_str().into();
    if !live.id.namespace.is_empty() {
        *seen.reach(&["metadata", "namespace"]) = live.id.namespace.as_str().into();
    }
    Entry::sort(seen.reach(&["metadata"]).entries_mut());
    Entry::sort(seen.entries_mut());
    seen
}
