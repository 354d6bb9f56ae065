//! Finds the desired objects that are not ours to write, or that cannot be written.

use crate::cluster::client::{ApiObject, Error};
use crate::cluster::rollout::{Run, being_deleted};
use crate::cluster::set::{Desired, DesiredObject, Live, PART_OF, Set};
use crate::diagnostic::{codes, quoted, visible};
use crate::input::Data;
use crate::k8s::group_and_version;
use crate::model::annotations::{code_of, is_standing};

/// How the tools that would write an object back mark it, by a label or an annotation.
pub(crate) const TOOLS: [(&str, &str); 4] = [
    ("argocd.argoproj.io/tracking-id", "Argo CD"),
    ("kustomize.toolkit.fluxcd.io/name", "Flux"),
    ("helm.toolkit.fluxcd.io/name", "Flux"),
    ("meta.helm.sh/release-name", "Helm"),
];

pub(super) fn find(run: Run<'_>, live: &Live) -> Vec<Error> {
    let Run { set, desired, settings, .. } = run;
    let unserved = live.unserved.iter().filter(|(api_version, kind)| !is_defined(desired, api_version, kind));
    let mut errors: Vec<Error> = unserved.map(|(api_version, kind)| Error::unserved(api_version, kind)).collect();
    for wanted in desired.objects.iter().filter(|wanted| !wanted.is_shared()) {
        let of_live = || {
            let running = live.objects.values();
            let live = live.objects.get(&wanted.id)?;
            // A minted Secret exists nowhere else. One that came from the input is a member, and may be edited there.
            // `adopt` has judged them already, with the others that its operator made.
            let is_minted = !settings.takes_over && desired.needs(&wanted.id) && !set.has(live);
            of_live(run, wanted, live).or_else(|| is_minted.then(|| replaced_secret(run, live, running))?)
        };
        errors.extend(of_input(wanted, set).or_else(of_live));
    }
    errors
}

/// Whether the input brings the kind's CRD.
fn is_defined(desired: &Desired, api_version: &str, kind: &str) -> bool {
    let (group, version) = group_and_version(api_version);
    let mut definitions =
        desired.objects.iter().filter(|it| it.id.is("apiextensions.k8s.io", "CustomResourceDefinition"));
    definitions.any(|definition| {
        let spec = &definition.tree["spec"];
        (spec["group"].text(), spec["names"]["kind"].text()) == (Some(group), Some(kind))
            && spec["versions"].items().iter().any(|it| it["name"].text() == Some(version))
    })
}

fn of_input(wanted: &DesiredObject, set: &Set) -> Option<Error> {
    if wanted.id == set.parent() {
        let message = format!("{} is in the input, but the set's inventory needs that name", wanted.id);
        return Some(Error::refused(codes::FOREIGN_OBJECT, message, "choose another `--name`"));
    }
    wanted.metadata.labels.get(PART_OF).is_some_and(|id| *id != set.id()).then(|| {
        let message = format!("the input labels {} as part of another set", wanted.id);
        Error::refused(codes::FOREIGN_OBJECT, message, format!("remove its label `{PART_OF}`"))
    })
}

fn of_live(Run { set, settings, .. }: Run<'_>, wanted: &DesiredObject, live: &ApiObject) -> Option<Error> {
    let (id, metadata) = (&wanted.id, &live.metadata);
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
    let is_named = |uid: &str| wanted.metadata.owner_references.iter().any(|owner| owner.uid == uid);
    if let Some(owner) = metadata.owner_references.iter().find(|owner| !is_named(&owner.uid)) {
        let message = format!("{id} belongs to {} {}", visible(&owner.kind), quoted(&owner.name));
        return foreign(message, "to take a cluster from its operator, run `offprint adopt`");
    }
    // In a real run it fails only its own cluster.
    if live.is_being_deleted() && settings.dry_run {
        return being_deleted(live);
    }
    let (_, tool) = TOOLS.iter().find(|(key, _)| live.mark(key).is_some() && wanted.mark(key).is_none())?;
    let hint = format!("make {tool} stop managing it without deleting it, and then add `--force-conflicts`");
    foreign(format!("{id} is managed by {tool}"), &hint).filter(|_| label.is_none() && !settings.force_conflicts)
}

/// For an object that was generated in the cluster. The data knows a Secret's values, and only a certificate may be another.
/// `running` are the live objects.
pub(crate) fn replaced_secret<'a>(
    Run { desired, settings, .. }: Run<'a>,
    live: &ApiObject,
    running: impl Iterator<Item = &'a ApiObject>,
) -> Option<Error> {
    let id = &live.id;
    let is_lasting = id.is("", "Secret") && !desired.secrets.is_renewable(&id.namespace, &id.name);
    let wanted = desired.get(id).filter(|_| is_lasting)?;
    let owner = desired.secrets.owner(&id.namespace, &id.name);
    let is_its_own = |workload: &ApiObject| {
        let stated = workload.facts.as_ref().filter(|_| workload.id.namespace == id.namespace);
        stated.is_some_and(|stated| owner.is_none_or(|owner| owner == stated.owner))
    };
    let words = |workload: &'a ApiObject| workload.facts.iter().flat_map(|stated| &stated.allow);
    let before = Vec::from_iter(running.filter(|it| is_its_own(it)));
    let is_old =
        |word: &String| !before.is_empty() && before.iter().all(|workload| words(workload).any(|it| it == word));
    let stated = desired.objects.iter().filter(|it| is_its_own(it)).flat_map(|it| words(it));
    let mut allowed = stated.filter(|word| is_standing(word) || !is_old(word)).chain(&settings.allow);
    if allowed.any(|word| code_of(word) == codes::SECRET_REPLACED.name) {
        return None;
    }
    let [given, stored] = [&wanted.tree, &live.tree].map(|tree| Data::values_in(tree, "", "Secret"));
    let (key, _) = given.iter().find(|(key, value)| stored.get(*key).is_some_and(|stored| stored != *value))?;
    let message =
        format!("the input would give {id} another {}, but the running cluster uses the old one", quoted(key));
    let hint = "copy the live Secret into the input, or leave the Secret out to keep the live one";
    Some(Error::refused(codes::SECRET_REPLACED, message, hint))
}
