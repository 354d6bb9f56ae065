//! Orders the removal of members. Flux deletes a Kustomization that has left the tree at once, ahead of every step. So
//! one whose members are drained stays, with nothing in it, and prunes them once their resource's other steps are ready.

use std::collections::BTreeMap;

use super::folders::{Folder, owner};
use crate::input::parse_text;
use crate::model::annotations::{FACTS, OWNER, REMOVALS};
use crate::model::{Procedure, Rule, Stated, Step, Turn};
use crate::render::Item;

/// What is known of the tree that is being replaced.
#[derive(Default)]
pub(crate) struct Earlier {
    /// The steps whose members are drained, by name.
    pub steps: BTreeMap<String, Drained>,
    /// How many renders have emptied a step.
    pub removals: u32,
}

pub(crate) struct Drained {
    /// `NAMESPACE/KIND/NAME`
    resource: String,
    is_emptied: bool,
}

impl Drained {
    /// `file` has the step's Kustomization.
    pub fn read(step: &str, file: &str) -> Option<Drained> {
        let kustomization = parse_text(file)?;
        let resource = kustomization.text_at(&["metadata", "annotations", OWNER])?.to_owned();
        Some(Drained {
            resource,
            is_emptied: !kustomization.text_at(&["spec", "path"])?.ends_with(&format!("/{step}")),
        })
    }
}

/// Adds the emptied steps, and returns the new count of removals.
pub(super) fn keep_emptied(folders: &mut Vec<Folder<'_>>, earlier: &Earlier) -> u32 {
    let gone = Vec::from_iter(earlier.steps.iter().filter(|(name, _)| folders.iter().all(|it| it.name != **name)));
    for (name, Drained { resource, .. }) in &gone {
        let is_own = |item: &Item| {
            matches!(item.placement.step, Some(Step::Named { .. })) && owner(item).as_ref() == Some(resource)
        };
        let has = |folder: &Folder<'_>, test: fn(&Item) -> bool| folder.items.iter().any(|it| is_own(it) && test(it));
        let is_before =
            |it: &&Folder| it.name == Step::Config.name() || has(it, |it| it.placement.turn != Turn::AfterPruning);
        let before = Vec::from_iter(folders.iter().filter(is_before));
        let last = before.iter().filter(|folder| before.iter().all(|later| !later.after.contains(&folder.name)));
        let after = last.map(|folder| folder.name.clone()).collect();
        // A suspended resource has no drain to wait for.
        let is_suspended = folders.iter().any(|folder| has(folder, is_suspended));
        for folder in folders.iter_mut().filter(|folder| has(folder, |it| it.placement.turn == Turn::AfterPruning)) {
            folder.after.push((*name).clone());
        }
        let drained_by = Some(resource.clone());
        folders.push(Folder { name: (*name).clone(), after, items: Vec::new(), drained_by, is_suspended });
    }
    earlier.removals.saturating_add(gone.iter().any(|(_, step)| !step.is_emptied).into())
}

fn is_suspended(item: &Item) -> bool {
    let mut facts = item.annotation(FACTS).and_then(Stated::read).into_iter().flat_map(|stated| stated.facts);
    facts.any(|fact| matches!(fact.rule, Rule::Suspended { .. }))
}

/// Returns a Job that must run for each removal, with their count in its template. A revert may remove members that were
/// added after the Job last ran, and so leave all else in it as Flux has it already.
pub(super) fn counted(item: &Item, removals: u32) -> Option<Item> {
    let is_due = matches!(Procedure::of(&item.tree), Some(Procedure::Drain | Procedure::Deregister));
    (removals > 0 && is_due && item.id.is("batch", "Job")).then(|| {
        let mut job = item.clone();
        *job.tree.reach(&["spec", "template", "metadata", "annotations", REMOVALS]) =
            removals.to_string().as_str().into();
        job
    })
}
