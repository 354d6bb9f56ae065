//! Finishes the user's own Jobs. One that a system needs gets its step, and a hook gets the annotations that let each
//! tool replace it.

use super::Item;
use super::graph::Placement;
use crate::input::{Document, Input};
use crate::model::annotations::{
    ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, ARGO_WAVE, FLUX_FORCE, FLUX_SSA, HELM_HOOK, words,
};
use crate::model::{Generated, GivenJob, NeededJob, Report, Workloads};
use crate::systems;

/// The hooks of Argo CD and Helm that run during an install.
const INSTALL_HOOKS: [&str; 5] = ["PreSync", "Sync", "PostSync", "pre-install", "post-install"];

/// Finishes the documents that are passed through. Systems are asked whether they need each Job.
pub(super) fn pass_through<'a>(
    passed: &[&'a Document],
    generated: &[Generated<'a>],
    input: &'a Input,
    report: &mut Report,
) -> Vec<Item> {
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
    passed.iter().zip(passed.iter().map(ask)).map(|(document, needed)| finish(document, needed)).collect()
}

fn runs_at_install(document: &Document) -> bool {
    let hooks = || document.annotation(ARGO_HOOK).or(document.annotation(HELM_HOOK))?.text();
    document.is("batch", "Job")
        && !document.is_encrypted()
        && hooks().is_none_or(|hooks| words(hooks).any(|(hook, _)| INSTALL_HOOKS.contains(&hook)))
}

fn finish(document: &Document, needed: Option<NeededJob<'_>>) -> Item {
    let mut item = Item::passed(document);
    if let Some(needed) = needed {
        join_step(&mut item, &needed);
    }
    // A hook is meant to run again, but to Flux it is a plain Job, whose changed template is rejected.
    if item.id.is("batch", "Job") && [ARGO_HOOK, HELM_HOOK].iter().any(|key| item.annotation(key).is_some()) {
        item.annotate_if_unset(FLUX_FORCE, "enabled");
    }
    item
}

/// A wave that the user has set stands.
fn join_step(item: &mut Item, needed: &NeededJob<'_>) {
    let has_own_wave = item.annotation(ARGO_WAVE).is_some();
    if !has_own_wave {
        item.annotate(ARGO_WAVE, &needed.wave.to_string());
        // A step is in one namespace.
        if item.id.namespace == needed.owner.namespace {
            let owner = Some(needed.owner.kind_and_name());
            item.placement = Placement { owner, step: Some(needed.step.clone()), ..Placement::default() };
        }
    }
    if needed.runs_once {
        if has_own_wave {
            return;
        }
        item.annotate_if_unset(FLUX_SSA, "IfNotPresent");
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
