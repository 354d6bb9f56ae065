//! The desired objects and the live ones, to those that are not ours to write, or that cannot be.

use k8s_openapi::api::core::v1::Secret;
use serde::Deserialize as _;

use super::desired::Wanted;
use super::error::Class;
use super::inventory::PART_OF;
use super::live::{Live, LiveObject};
use super::{Desired, Error, Set, Settings};
use crate::diagnostic::{codes, quoted, visible};
use crate::k8s::group_and_version;

/// How the tools that would write an object back mark it, by a label or an annotation.
pub(super) const TOOLS: [(&str, &str); 4] = [
    ("argocd.argoproj.io/tracking-id", "Argo CD"),
    ("kustomize.toolkit.fluxcd.io/name", "Flux"),
    ("helm.toolkit.fluxcd.io/name", "Flux"),
    ("meta.helm.sh/release-name", "Helm"),
];

pub(super) fn refusals(set: &Set, desired: &Desired, live: &Live, settings: &Settings) -> Vec<Error> {
    let unserved = live.unserved.iter().filter(|(api_version, kind)| !is_defined(desired, api_version, kind));
    let mut errors: Vec<Error> = unserved.map(|(api_version, kind)| Error::unserved(api_version, kind)).collect();
    for wanted in desired.objects.iter().filter(|wanted| !wanted.is_shared) {
        let of_live = || {
            let live = live.objects.get(&wanted.id)?;
            of_live(wanted, live, set, settings).or_else(|| of_minted(wanted, live, set, desired, settings))
        };
        errors.extend(of_input(wanted, set).or_else(of_live));
    }
    errors
}

/// Whether the input brings the kind's CRD.
fn is_defined(desired: &Desired, api_version: &str, kind: &str) -> bool {
    let (group, version) = group_and_version(api_version);
    let definitions = desired.objects.iter().filter(|it| it.id.is("apiextensions.k8s.io", "CustomResourceDefinition"));
    definitions.map(Wanted::json).any(|definition| {
        let spec = &definition["spec"];
        let mut versions = spec["versions"].as_array().into_iter().flatten();
        spec["group"] == group && spec["names"]["kind"] == kind && versions.any(|it| it["name"] == version)
    })
}

fn of_input(wanted: &Wanted, set: &Set) -> Option<Error> {
    if wanted.id == set.parent() {
        let message = format!("{} is in the input, and would also hold the set's inventory", wanted.id);
        return Some(Error::refused(codes::FOREIGN_OBJECT, message, "choose another `--name`"));
    }
    let is_labelled = wanted.text.contains(PART_OF)
        && wanted.json()["metadata"]["labels"][PART_OF].as_str().is_some_and(|id| id != set.id());
    is_labelled.then(|| {
        let message = format!("the input labels {} as part of another set", wanted.id);
        Error::refused(codes::FOREIGN_OBJECT, message, format!("remove its label `{PART_OF}`"))
    })
}

fn of_live(wanted: &Wanted, live: &LiveObject, set: &Set, settings: &Settings) -> Option<Error> {
    let (id, metadata) = (&wanted.id, live.metadata());
    let foreign = |message: String, hint: &str| Some(Error::refused(codes::FOREIGN_OBJECT, message, hint));
    let label = metadata.labels.get(PART_OF);
    if let Some(other) = label.filter(|other| **other != set.id()) {
        let hint = format!(
            "apply it with the `--name` and `-n` of that set, which `kubectl get configmaps,secrets -A -l \
             applyset.kubernetes.io/id={}` finds; or, to move it here, remove its label `{PART_OF}`",
            visible(other)
        );
        return foreign(format!("{id} is part of another set"), &hint);
    }
    // An owner that the input itself names is no stranger.
    if let Some(owner) = metadata.owner_references.iter().find(|owner| !wanted.text.contains(&owner.uid)) {
        let message = format!("{id} belongs to {} {}", visible(&owner.kind), quoted(&owner.name));
        return foreign(message, "to take a cluster from its operator, run `offprint adopt`");
    }
    // For a claim, whichever pod restarts may be the one that still holds it. Anything else fails only its step.
    if metadata.deletion_timestamp.is_some() && (settings.dry_run || id.is("", "PersistentVolumeClaim")) {
        return being_deleted(live);
    }
    let is_marked = |key: &str| metadata.labels.contains_key(key) || metadata.annotations.contains_key(key);
    let (_, tool) = TOOLS.iter().find(|(key, _)| is_marked(key) && !wanted.text.contains(key))?;
    let hint = format!("have {tool} let go of it without deleting it, and then add `--force-conflicts`");
    foreign(format!("{id} is managed by {tool}"), &hint).filter(|_| label.is_none() && !settings.force_conflicts)
}

pub(super) fn being_deleted(live: &LiveObject) -> Option<Error> {
    let (code, hint) = match live.id.is("", "PersistentVolumeClaim") {
        true => (
            codes::BEING_DELETED,
            "it goes when its pod does: first set its volume's `persistentVolumeReclaimPolicy` to `Retain`",
        ),
        false => (codes::CONFLICT, "wait until it is gone; if it stays, look at its finalizers"),
    };
    let error = |_| Error::new(Class::NotReady, code, format!("{} is being deleted", live.id), hint);
    live.metadata().deletion_timestamp.map(error)
}

/// A Secret that was minted exists nowhere else. One that came from the input is a member, and may be edited there.
fn of_minted(wanted: &Wanted, live: &LiveObject, set: &Set, desired: &Desired, settings: &Settings) -> Option<Error> {
    // `adopt` has judged them already, with the others that its operator made.
    let is_minted = !settings.takes_over && desired.needs(&wanted.id) && !live.is_member_of(set);
    is_minted.then(|| replaced_secret(live, desired, settings))?
}

/// For an object that was generated in the cluster. The data knows a Secret's values, and only a certificate may be another.
pub(super) fn replaced_secret(live: &LiveObject, desired: &Desired, settings: &Settings) -> Option<Error> {
    let id = &live.id;
    let is_lasting = id.is("", "Secret") && !desired.secrets.is_renewable(&id.namespace, &id.name);
    let wanted = desired.get(id).filter(|_| is_lasting)?;
    let owner = desired.secrets.owner(&id.namespace, &id.name);
    let near = desired.objects.iter().filter(|it| it.id.namespace == id.namespace).flat_map(|it| &it.facts);
    let its_own = near.filter(|stated| owner.is_none_or(|owner| owner == stated.owner));
    let mut allowed = its_own.flat_map(|stated| &stated.allow).chain(&settings.allow);
    if allowed.any(|code| code == codes::SECRET_REPLACED.name) {
        return None;
    }
    let (given, live) = (Secret::deserialize(wanted.json()).ok()?, live.typed::<Secret>()?.data?);
    let texts = given.string_data.into_iter().flatten().map(|(key, text)| (key, text.into_bytes()));
    let mut values = given.data.into_iter().flatten().map(|(key, bytes)| (key, bytes.0)).chain(texts);
    let (key, _) = values.find(|(key, value)| live.get(key).is_some_and(|live| live.0 != *value))?;
    let message = format!(
        "the input would give {} another {}, and the running cluster knows the old one",
        wanted.id,
        quoted(&key)
    );
    Some(Error::refused(
        codes::SECRET_REPLACED,
        message,
        "put the live Secret in the input, or leave it out: it is kept",
    ))
}
