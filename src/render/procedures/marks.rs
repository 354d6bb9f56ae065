//! Adds the annotations with which Argo CD and Flux run a procedure's Job again, and prune no member before its drain.

use std::collections::BTreeSet;

use crate::input::Node;
use crate::k8s::Resource;
use crate::model::annotations::{
    ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, ARGO_SYNC_OPTIONS, FLUX_FORCE, FLUX_PRUNE, OWNER, PRUNE_LAST,
};
use crate::model::{Generated, Object, Part, Procedure, Step, Turn};
use crate::render::Item;

/// Whether a printed object is a member that is drained before it goes, or is needed by one.
pub(crate) fn is_pruned_last(object: &Node) -> bool {
    let annotation = |key| object.text_at(&["metadata", "annotations", key]);
    annotation(OWNER).is_some() && annotation(ARGO_SYNC_OPTIONS).is_some_and(|it| it.contains(PRUNE_LAST))
}

/// `objects` are those of one resource.
pub(super) fn add(objects: &mut [Generated<'_>]) {
    let drains = objects.iter().filter_map(|one| one.object.task()).filter(|task| task.procedure == Procedure::Drain);
    let drained = BTreeSet::from_iter(drains.flat_map(|task| task.workloads.clone()));
    for Generated { object, .. } in objects {
        match (&object.part, &object.resource) {
            (Some(Part::Runs(_)), Resource::Job(_)) => {
                let marks =
                    [(ARGO_HOOK, "Sync"), (ARGO_HOOK_DELETE_POLICY, "BeforeHookCreation"), (FLUX_FORCE, "enabled")];
                marks.into_iter().for_each(|(key, value)| _ = annotation(object, key, value));
            }
            (Some(Part::OutlastsDrain), _) if !drained.is_empty() => prune_last(object),
            (None, workload) if workload.selector().is_some() && drained.contains(workload.name()) => {
                prune_last(object)
            }
            _ => {}
        }
    }
}

/// Only `PostSync` comes after Argo CD's last pruning. But it also makes each sync wait until everything is healthy, so
/// where something may never be, the Job keeps its wave and finds the member gone at the next sync.
pub(in crate::render) fn move_after_pruning(items: &mut [Item]) {
    let may_stay_unhealthy = |Item { id, tree, .. }: &Item| {
        let is_balanced = id.is("", "Service") && tree["spec"]["type"].text() == Some("LoadBalancer");
        is_balanced || id.is_autoscaler() || id.is("batch", "CronJob") || id.is("networking.k8s.io", "Ingress")
    };
    if items.iter().any(may_stay_unhealthy) {
        return;
    }
    let is_due = |it: &&mut Item| it.is_generated() && it.placement.turn == Turn::AfterPruning;
    for job in items.iter_mut().filter(is_due).filter(|it| it.annotation(ARGO_HOOK) == Some("Sync")) {
        job.annotate(ARGO_HOOK, "PostSync");
    }
}

fn prune_last(object: &mut Object<'_>) {
    let options = annotation(object, ARGO_SYNC_OPTIONS, PRUNE_LAST);
    if !options.contains("PruneLast=") {
        *options = format!("{options},{PRUNE_LAST}");
    }
    // Flux prunes `config` before any Job can run, and an object cannot leave its folder unharmed.
    if object.step == Step::Config {
        annotation(object, FLUX_PRUNE, "disabled");
    }
}

/// Returns the annotation, which gets `value` unless a patch has set it.
fn annotation<'o>(object: &'o mut Object<'_>, key: &str, value: &str) -> &'o mut String {
    let all = object.resource.metadata_mut().annotations.get_or_insert_default();
    all.entry(key.to_owned()).or_insert_with(|| value.to_owned())
}
