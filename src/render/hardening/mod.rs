//! Prints what the project file's `harden` asks for, from what each system says of itself.

mod guards;
mod pods;

use std::collections::BTreeMap;

use super::policy::Policy;
use crate::input::Document;
use crate::k8s::{self, Resource};
use crate::model::annotations::{SKIP_HARDENING, words};
use crate::model::hardening::{Group, HardeningRules, Workload};
use crate::model::{Context, Generated, Hardening, Object, Options, Report};

fn is_asked_for(part: Hardening, document: &Document, policy: &Policy<'_>) -> bool {
    let skipped = document.annotation(SKIP_HARDENING).and_then(|list| list.text()).unwrap_or_default();
    policy.harden.contains(&part) && words(skipped).all(|(word, _)| word != part.name())
}

/// Returns the budgets, NetworkPolicies and monitors for one resource's objects. Patches come later, and may change them.
pub(super) fn objects<'a>(
    cx: &mut Context<'a, '_>,
    rules: &HardeningRules,
    policy: &Policy<'_>,
    objects: &[Object<'a>],
) -> Vec<Object<'a>> {
    let document = cx.document;
    let wants = |part| is_asked_for(part, document, policy);
    let mut groups: BTreeMap<String, (Group, Workload<'_>, &Object<'a>)> = BTreeMap::new();
    for object in objects.iter().filter(|_| !policy.harden.is_empty()) {
        let Some(workload) = workload(&object.resource, objects) else { continue };
        if let Some(group) = (rules.group)(&workload) {
            groups.entry(group.name.clone()).or_insert((group, workload, object));
        }
    }
    let mut added = Vec::new();
    for (group, workload, object) in groups.values() {
        let mut guards = guards::Guards { cx, group, workload, at: object.origin, added: &mut added };
        if wants(Hardening::DisruptionBudgets) {
            guards.add_budget(objects);
        }
        if wants(Hardening::NetworkPolicies) {
            guards.add_network_policy((rules.peers)(document));
        }
        if wants(Hardening::Monitors) {
            guards.add_monitor();
        }
    }
    added
}

fn workload<'w>(resource: &'w Resource, beside: &'w [Object<'_>]) -> Option<Workload<'w>> {
    let selector =
        resource.selector().filter(|_| !matches!(resource, Resource::DaemonSet(_)))?.match_labels.as_ref()?;
    let labels = resource.pod_labels()?;
    let services = beside.iter().filter_map(|object| match &object.resource {
        Resource::Service(service) => {
            k8s::selects(&k8s::selector(service.spec.as_ref()?.selector.clone()?), labels).then_some(&**service)
        }
        _ => None,
    });
    Some(Workload { name: resource.name(), pod: resource.pod()?, labels, selector, services: services.collect() })
}

/// Makes one resource's pods pass `restricted`, once they are patched.
pub(super) fn restrict_pods(
    objects: &mut [Generated<'_>],
    rules: &HardeningRules,
    policy: &Policy<'_>,
    options: &Options,
    report: &mut Report,
) {
    if let Some(document) = objects.first().map(|one| one.document)
        && is_asked_for(Hardening::PodSecurity, document, policy)
    {
        pods::restrict(objects, document, rules, options, report);
    }
}
