//! Jobs that are passed through: the step of one that a system needs, and the annotations that let
//! each tool replace a Job whose template has changed.

use super::item::Origin;
use super::{Generated, Item};
use crate::input::{Document, Input};
use crate::model::annotations::{
    ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, ARGO_WAVE, FACTS, FLUX_FORCE, FLUX_SSA, HELM_HOOK, words,
};
use crate::model::{Facts, GivenJob, NeededJob, Report, Workloads};
use crate::systems;

/// The hooks of Argo CD and Helm that run during an install.
const INSTALL_HOOKS: [&str; 5] = ["PreSync", "Sync", "PostSync", "pre-install", "post-install"];

/// For each document that is passed through, the step that a system needs it in.
pub(super) fn needed<'a>(
    passed: &[&'a Document],
    generated: &[Generated<'a>],
    input: &'a Input,
    report: &mut Report,
) -> Vec<Option<NeededJob<'a>>> {
    let mut workloads = Workloads::new();
    if passed.iter().any(|document| runs_at_install(document)) {
        let objects = generated.iter().map(|one| &one.object).filter(|object| object.resource.pod().is_some());
        workloads.extend(objects.map(|object| ((object.resource.namespace(), object.resource.name()), object)));
    }
    let ask = |document: &&'a Document| {
        let mut given = GivenJob { document, input, workloads: &workloads, report };
        let kinds = systems::kinds().filter(|kind| !input.of_kind(kind.group, kind.name).is_empty());
        runs_at_install(document).then(|| kinds.filter_map(|kind| kind.needs_job).find_map(|ask| ask(&mut given)))?
    };
    passed.iter().map(ask).collect()
}

fn runs_at_install(document: &Document) -> bool {
    let hooks = || document.annotation(ARGO_HOOK).or(document.annotation(HELM_HOOK))?.text();
    document.is("batch", "Job")
        && !document.is_encrypted()
        && hooks().is_none_or(|hooks| words(hooks).any(|(hook, _)| INSTALL_HOOKS.contains(&hook)))
}

pub(super) fn annotate(item: &mut Item, needed: Option<NeededJob<'_>>) {
    if let Some(needed) = needed {
        join_step(item, &needed);
    }
    // A hook is meant to run again, but to Flux it is a plain Job, whose changed template is rejected.
    if item.is("batch", "Job") && [ARGO_HOOK, HELM_HOOK].iter().any(|key| item.annotation(key).is_some()) {
        annotate_if_unset(item, FLUX_FORCE, "enabled");
    }
}

/// A wave that the user has set stands.
fn join_step(item: &mut Item, needed: &NeededJob<'_>) {
    let has_own_wave = item.annotation(ARGO_WAVE).is_some();
    if !has_own_wave {
        item.annotate(ARGO_WAVE, &needed.wave.to_string());
        item.origin = Origin::Given { has_wave: true };
        // Flux's folders and `apply` read the step from the facts, whose owner is in the same namespace.
        if item.namespace == needed.owner.namespace {
            let owner = format!("{}/{}", needed.owner.kind, needed.owner.name);
            item.annotate(FACTS, &Facts { owner, step: needed.step.name(), allow: Vec::new(), facts: &[] }.to_json());
        }
    }
    if needed.runs_once {
        if has_own_wave {
            return;
        }
        annotate_if_unset(item, FLUX_SSA, "IfNotPresent");
    }
    // Any other phase comes before the workload exists, or waits until it is ready. Argo CD's own
    // hook also takes the place of Helm's.
    item.annotate(ARGO_HOOK, "Sync");
    let policy = item.annotation(ARGO_HOOK_DELETE_POLICY).unwrap_or_default();
    if !policy.contains("BeforeHookCreation") {
        let policy = format!("{policy},BeforeHookCreation");
        item.annotate(ARGO_HOOK_DELETE_POLICY, policy.trim_start_matches(','));
    }
}

fn annotate_if_unset(item: &mut Item, key: &str, value: &str) {
    if item.annotation(key).is_none() {
        item.annotate(key, value);
    }
}
