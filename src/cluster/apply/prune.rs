//! Decides which of the members that have left the input are deleted, let go or kept, and carries that out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::cluster::client::{ApiObject, Error};
use crate::cluster::rollout::{Action, Event, Run};
use crate::cluster::set::{Desired, Live, PART_OF, Set, used_by};
use crate::k8s::{Id, scope};
use crate::model::Rule;
use crate::model::annotations::{self, APPLIED, ARGO_WAVE, mint_id};
use crate::render::{is_guarded, rank_of_kind};

/// Deleting one of these deletes data, or the objects that hold it.
const NEVER_DELETED: [(&str, &str); 5] = [
    ("", "PersistentVolumeClaim"),
    ("", "PersistentVolume"),
    ("", "Namespace"),
    ("snapshot.storage.k8s.io", "VolumeSnapshot"),
    ("apiextensions.k8s.io", "CustomResourceDefinition"),
];

#[derive(Default)]
pub(crate) struct Leftovers<'a> {
    /// First those that are `Left`, and then the `Pruned` in the reverse of the order that they were applied in.
    pub going: Vec<(&'a ApiObject, Action)>,
    /// They stay members, and go in a later run, once nothing needs them.
    pub staying: Vec<&'a ApiObject>,
}

pub(crate) fn classify_leftovers<'a>(set: &'a Set, desired: &'a Desired, live: &'a Live) -> Leftovers<'a> {
    let all: Vec<&ApiObject> = live.leftovers(set, desired).filter(|object| !object.is_being_deleted()).collect();
    let mut kept = BTreeSet::new();
    for wanted in &desired.objects {
        for fact in wanted.each_fact() {
            if let Rule::Keeps { objects } = &fact.rule {
                kept.extend(objects.iter().map(|title| (&wanted.id.namespace, title.clone())));
            }
        }
    }
    let is_kept = |object: &ApiObject| kept.contains(&(&object.id.namespace, object.id.title()));
    // What the pods of members use, and what those of workloads that are left in place do.
    let mut used: BTreeSet<Id> = desired.objects.iter().flat_map(|wanted| used_by(wanted)).collect();
    let mut used_outside = BTreeSet::new();
    for object in all.iter().filter(|object| is_kept(object) || is_protected(object, desired)) {
        if is_kept(object) { &mut used } else { &mut used_outside }.extend(used_by(object));
    }
    // An encryption key that an earlier release applied has no guard.
    for workload in live.objects.values() {
        for name in workload.each_fact().filter_map(|fact| fact.rule.key_secret()) {
            let kinds = [("", "Secret"), ("bitnami.com", "SealedSecret")];
            used_outside.extend(kinds.map(|(group, kind)| workload.id.beside(group, kind, name)));
        }
    }

    let mut leftovers = Leftovers::default();
    for object in all {
        match () {
            () if is_kept(object) => leftovers.staying.push(object),
            () if is_protected(object, desired) || used_outside.contains(&object.id) => {
                leftovers.going.push((object, Action::Left))
            }
            () if used.contains(&object.id) => leftovers.staying.push(object),
            () => leftovers.going.push((object, Action::Pruned)),
        }
    }
    leftovers.going.sort_by_cached_key(|(object, action)| {
        // What is left in place leaves the set before the workload that uses it. Were a run to end in between,
        // the next would take a claim for a danger of its own, and would prune a ConfigMap that is in use.
        let turn = if *action == Action::Left { usize::from(object.id.has_pods()) } else { 2 };
        let wave = annotations::wave(object.annotation(ARGO_WAVE));
        (turn, Reverse((wave, rank_of_kind(&object.id.kind), object.id.kind.clone(), object.id.clone())))
    });
    leftovers
}

/// Judged by the live object, whatever the input once said.
fn is_protected(object: &ApiObject, desired: &Desired) -> bool {
    !object.metadata.owner_references.is_empty() || must_not_be_deleted(object, desired)
}

/// Whether it must not be deleted, by us or along with an owner that we delete.
fn must_not_be_deleted(object: &ApiObject, desired: &Desired) -> bool {
    let id = &object.id;
    NEVER_DELETED.iter().any(|(group, kind)| id.is(group, kind))
        || is_guarded(&object.tree)
        || mint_id(&object.tree).is_some()
        || object.spec.persistent_volume_claim_retention_policy.when_deleted == "Delete"
        || (id.is("", "Secret") && desired.secrets.involved().any(|it| it == (id.namespace.as_str(), id.name.as_str())))
}

/// Takes those that are going out of the set, and returns those that stay in it.
pub(crate) async fn all<'a>(run: Run<'_>, leftovers: &Leftovers<'a>) -> Result<Vec<&'a Id>, Error> {
    // A pod that waits for a person still has the old template, and needs what that names.
    let (waiting, mut used) =
        (BTreeSet::from_iter(run.journal.by_hand().into_iter().map(|id| id.namespace)), BTreeSet::new());
    for namespace in waiting.iter().filter(|_| !leftovers.going.is_empty()) {
        used.extend(run.connection.list("", "Pod", namespace, "").await?.iter().flat_map(used_by));
    }
    let mut staying: Vec<&Id> = leftovers.staying.iter().map(|object| &object.id).collect();
    let mut holders = Holders::new();
    for &(object, planned) in &leftovers.going {
        if planned == Action::Pruned && used.contains(&object.id) {
            staying.push(&object.id);
            continue;
        }
        // It is read again, since a rollout may have taken hours.
        let fresh = run.connection.get(&object.id).await?;
        let Some(fresh) = fresh.filter(|it| it.metadata.uid == object.metadata.uid && run.set.has(it)) else {
            continue;
        };
        if planned == Action::Left || is_protected(&fresh, run.desired) || owns_data(run, &fresh, &mut holders).await? {
            let metadata =
                json!({"uid": fresh.metadata.uid, "labels": {PART_OF: null}, "annotations": {APPLIED: null}});
            run.connection.merge(&fresh.id, None, &json!({"metadata": metadata})).await?;
            run.journal.event(Event::Done(&object.id, Action::Left));
        } else {
            run.connection.delete(&fresh.id, &fresh.metadata.uid, false).await?;
            run.journal.event(Event::Done(&object.id, Action::Pruned));
        }
    }
    Ok(staying)
}

/// For each namespace that has been looked at, the UIDs of what owns something precious.
type Holders = BTreeMap<String, BTreeSet<String>>;

/// Whether Kubernetes would delete something precious along with this custom resource.
async fn owns_data(run: Run<'_>, object: &ApiObject, holders: &mut Holders) -> Result<bool, Error> {
    if scope::is_built_in(&object.id.group) {
        return Ok(false);
    }
    let namespace = object.id.namespace.as_str();
    if !holders.contains_key(namespace) {
        let mut owners = BTreeSet::new();
        let kinds = [("", "PersistentVolumeClaim"), ("", "Secret"), ("apps", "StatefulSet")];
        for (group, kind) in kinds.into_iter().chain(namespace.is_empty().then_some(("", "Namespace"))) {
            let listed = run.connection.list(group, kind, namespace, "").await?;
            let precious = listed.into_iter().filter(|it| must_not_be_deleted(it, run.desired));
            owners.extend(precious.flat_map(|it| it.metadata.owner_references).map(|owner| owner.uid));
        }
        holders.insert(namespace.to_owned(), owners);
    }
    Ok(holders[namespace].contains(&object.metadata.uid))
}
