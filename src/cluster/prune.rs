//! The members that left the input, to which of them are deleted, which let go, and which kept.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::PodSpec;
use serde_json::{Value, json};

use super::inventory::PART_OF;
use super::live::{Live, LiveObject};
use super::{Action, Connection, Desired, Error, Id, Set};
use crate::input::{Path, decode, encode};
use crate::k8s::{items, scope};
use crate::model::Rule;
use crate::model::annotations::{self, APPLIED, ARGO_SYNC_OPTIONS, ARGO_WAVE, FLUX_PRUNE};
use crate::render::{rank_of_kind, reads};

/// Deleting one of these deletes data, or the objects that hold it.
const NEVER_DELETED: [(&str, &str); 5] = [
    ("", "PersistentVolumeClaim"),
    ("", "PersistentVolume"),
    ("", "Namespace"),
    ("snapshot.storage.k8s.io", "VolumeSnapshot"),
    ("apiextensions.k8s.io", "CustomResourceDefinition"),
];

#[derive(Default)]
pub(super) struct Leftovers<'a> {
    /// First those that are `Left`, and then the `Pruned` in the reverse of the order that they were applied in.
    pub going: Vec<(&'a LiveObject, Action)>,
    /// They stay members, and go in a later run, once nothing needs them.
    pub staying: Vec<&'a LiveObject>,
}

pub(super) fn sort_out<'a>(set: &'a Set, desired: &'a Desired, live: &'a Live) -> Leftovers<'a> {
    let all: Vec<&LiveObject> =
        live.leftovers(set, desired).filter(|object| object.metadata().deletion_timestamp.is_none()).collect();
    if all.is_empty() {
        return Leftovers::default();
    }
    let mut kept = BTreeSet::new();
    for wanted in &desired.objects {
        for fact in wanted.facts.iter().flat_map(|stated| &stated.facts) {
            if let Rule::Keeps { objects } = &fact.rule {
                kept.extend(objects.iter().map(|title| (&wanted.id.namespace, title.clone())));
            }
        }
    }
    let is_kept = |object: &LiveObject| kept.contains(&(&object.id.namespace, object.id.title()));
    // What the pods of members use, and what those of workloads that are left in place do.
    let (mut used, mut used_outside) = (BTreeSet::new(), BTreeSet::new());
    if all.iter().any(|object| object.id.group.is_empty()) {
        for wanted in &desired.objects {
            used.extend(used_by(&wanted.id, || wanted.json()));
        }
        for object in all.iter().filter(|object| is_kept(object) || is_protected(object, desired)) {
            let users = if is_kept(object) { &mut used } else { &mut used_outside };
            users.extend(used_by(&object.id, || object.json()));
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
        let wave = annotations::wave(object.metadata().annotations.get(ARGO_WAVE).map(String::as_str));
        (turn, Reverse((wave, rank_of_kind(&object.id.kind), object.id.kind.clone(), object.id.clone())))
    });
    leftovers
}

/// Judged by the live object, whatever the input once said.
fn is_protected(object: &LiveObject, desired: &Desired) -> bool {
    !object.metadata().owner_references.is_empty() || is_precious(object, desired)
}

/// Whether it must not be deleted, by us or along with an owner that we delete.
fn is_precious(object: &LiveObject, desired: &Desired) -> bool {
    let (id, metadata) = (&object.id, object.metadata());
    let mark = |key: &str| metadata.annotations.get(key).or(metadata.labels.get(key)).map_or("", String::as_str);
    let deletes_claims = || object.json()["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete";
    NEVER_DELETED.iter().any(|(group, kind)| id.is(group, kind))
        || mark(FLUX_PRUNE) == "disabled"
        || mark(ARGO_SYNC_OPTIONS).split(',').any(|option| matches!(option.trim(), "Prune=false" | "Prune=confirm"))
        || (id.is("apps", "StatefulSet") && deletes_claims())
        || (id.is("", "Secret") && desired.secrets.involved().any(|it| it == (id.namespace.as_str(), id.name.as_str())))
}

/// The ConfigMaps, Secrets and account without which the object's pods cannot start.
pub(super) fn used_by(id: &Id, object: impl FnOnce() -> Value) -> Vec<Id> {
    let pointer = match id.kind.as_str() {
        "Pod" => "/spec",
        "CronJob" => "/spec/jobTemplate/spec/template/spec",
        _ if id.is_workload() => "/spec/template/spec",
        _ => return Vec::new(),
    };
    let tree = object().pointer(pointer).map(encode);
    let Some(pod): Option<PodSpec> = tree.and_then(|tree| decode(&tree, &Path::ROOT).value) else { return Vec::new() };
    let read = reads::reads(&pod).into_iter().filter(|read| !read.optional).map(|read| (read.store.kind(), read.name));
    let pulls = items(&pod.image_pull_secrets).iter().map(|secret| ("Secret", secret.name.as_str()));
    let account = pod.service_account_name.as_deref().map(|name| ("ServiceAccount", name));
    read.chain(pulls).chain(account).map(|(kind, name)| id.beside("", kind, name)).collect()
}

/// Takes members out of the set.
pub(super) struct Pruner<'a> {
    connection: &'a Connection,
    set: &'a Set,
    desired: &'a Desired,
    /// For each namespace that has been looked at, the UIDs of what owns something precious.
    holders: BTreeMap<String, BTreeSet<String>>,
}

impl<'a> Pruner<'a> {
    pub fn new(connection: &'a Connection, set: &'a Set, desired: &'a Desired) -> Pruner<'a> {
        Pruner { connection, set, desired, holders: BTreeMap::new() }
    }

    /// What was done to it, if anything. It is read again, since a rollout may have taken hours.
    pub async fn remove(&mut self, &(object, planned): &(&LiveObject, Action)) -> Result<Option<Action>, Error> {
        let fresh = self.connection.get(&object.id).await?;
        let Some(fresh) = fresh.filter(|it| it.uid == object.uid && it.is_member_of(self.set)) else { return Ok(None) };
        if planned == Action::Left || is_protected(&fresh, self.desired) || self.owns_data(&fresh).await? {
            let metadata = json!({"uid": fresh.uid, "labels": {PART_OF: null}, "annotations": {APPLIED: null}});
            self.connection.merge(&fresh.id, &json!({"metadata": metadata})).await?;
            return Ok(Some(Action::Left));
        }
        self.connection.delete(&fresh.id, &fresh.uid, false).await?;
        Ok(Some(Action::Pruned))
    }

    /// Whether Kubernetes would delete something precious along with this custom resource.
    async fn owns_data(&mut self, object: &LiveObject) -> Result<bool, Error> {
        if scope::is_built_in(&object.id.group) {
            return Ok(false);
        }
        let namespace = object.id.namespace.as_str();
        if !self.holders.contains_key(namespace) {
            let mut owned = self.connection.list("", "PersistentVolumeClaim", namespace, "").await?;
            owned.extend(self.connection.list("", "Secret", namespace, "").await?);
            owned.extend(self.connection.list("apps", "StatefulSet", namespace, "").await?);
            if namespace.is_empty() {
                owned.extend(self.connection.list("", "Namespace", "", "").await?);
            }
            let precious = owned.iter().filter(|it| is_precious(it, self.desired));
            let owners = precious.flat_map(|it| it.metadata().owner_references).map(|owner| owner.uid);
            self.holders.insert(namespace.to_owned(), owners.collect());
        }
        Ok(self.holders[namespace].contains(&object.uid))
    }
}
