//! Tells which live objects belong with the ones that are about to be applied. Others may share their namespace.

use std::collections::BTreeSet;

use crate::cluster::client::ApiObject;
use crate::cluster::set::{DesiredObject, PART_OF};
use crate::model::annotations::OWNER;
use crate::render::guard;
use crate::systems;

pub(super) struct Application<'a> {
    /// The namespace and `KIND/NAME` of each of its custom resources.
    owners: BTreeSet<(&'a str, &'a str)>,
    manager: Option<Manager<'a>>,
}

/// What has applied an object, by the marks that it leaves.
#[derive(PartialEq)]
enum Manager<'a> {
    ArgoCd { application: &'a str },
    Flux { kustomization: &'a str },
    Other,
}

fn manager(object: &ApiObject) -> Option<Manager<'_>> {
    let label = |key| object.metadata.labels.get(key).map(String::as_str);
    let tracked = object.annotation("argocd.argoproj.io/tracking-id").and_then(|id| id.split(':').next());
    let flux = label("kustomize.toolkit.fluxcd.io/name").map(|kustomization| Manager::Flux { kustomization });
    // Argo CD can also track by this label, but so do many charts.
    let is_argo_cds = object.managed_fields().any(|it| it["manager"].text().is_some_and(|it| it.starts_with("argocd")));
    let argo_cd = tracked.or(label("app.kubernetes.io/instance").filter(|_| is_argo_cds));
    let other = label(PART_OF).or(object.annotation("meta.helm.sh/release-name")).map(|_| Manager::Other);
    argo_cd.map(|application| Manager::ArgoCd { application }).or(flux).or(other)
}

fn owner(object: &ApiObject) -> Option<(&str, &str)> {
    let owner = object.facts.as_ref().map(|stated| stated.owner.as_str()).or(object.annotation(OWNER))?;
    Some((&object.id.namespace, owner))
}

impl<'a> Application<'a> {
    pub fn new(hook: Option<&'a ApiObject>, wanted: &[&'a DesiredObject]) -> Application<'a> {
        Application { owners: wanted.iter().filter_map(|it| owner(it)).collect(), manager: hook.and_then(manager) }
    }

    pub fn has(&self, object: &ApiObject) -> bool {
        let is_managed_alike = match (&self.manager, manager(object)) {
            (Some(Manager::Flux { kustomization: own }), Some(Manager::Flux { kustomization })) => {
                let step = own.strip_suffix(guard::NAME).and_then(|tree| kustomization.strip_prefix(tree));
                let system = owner(object).and_then(|(_, owner)| systems::name_for_owner(owner));
                let start = system.map(|system| format!("{}-{system}-", object.id.namespace));
                step.is_some_and(|step| {
                    matches!(step, "config" | "last") || start.is_some_and(|it| step.starts_with(&it))
                })
            }
            (Some(own @ Manager::ArgoCd { .. }), Some(other)) => *own == other,
            // Nothing says that it is another's.
            (None, None) => object.facts.is_some(),
            _ => false,
        };
        is_managed_alike || owner(object).is_some_and(|owner| self.owners.contains(&owner))
    }
}
