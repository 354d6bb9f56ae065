//! Builds the one step graph. Systems declare each object's [`Step`], and the passes here place the other objects.
//!
//! The graph has three readings. Argo CD gets each step's wave, `output/flux/` gives each step a folder, and
//! `cluster/` walks the [`stages`]. An object carries its place as annotations, so printed output has the same graph.

mod claims;
mod format_1;
mod printed;
mod stages;
#[cfg(test)]
mod tests;

#[cfg(feature = "cluster")]
pub(crate) use stages::Stage;
pub(crate) use stages::{Waves, stages};

use std::collections::HashMap;

use rayon::prelude::*;

use super::Item;
use crate::input::scale_target;
use crate::k8s::Id;
use crate::model::FEWEST_FOR_A_CORE;
use crate::model::annotations::ARGO_WAVE;
use crate::model::{Generated, Step, Turn};

/// Where an object stands in the graph.
#[derive(Clone, Default)]
pub(crate) struct Placement {
    /// `KIND/NAME` of the custom resource that it belongs to, with `NAMESPACE/` in front if the object is not in that.
    /// The name is `*` if several resources or renders may make it. Most of the user's own objects have no owner.
    pub owner: Option<String>,
    /// An object of the user's that has none goes by its own wave.
    pub step: Option<Step>,
    /// The other owners whose lower waves it waits for.
    pub after: Vec<String>,
    pub turn: Turn,
}

impl Placement {
    pub(super) fn declared(Generated { object, document, .. }: &Generated<'_>) -> Placement {
        let owner = if object.shared {
            format!("{}/*", document.kind)
        } else if object.resource.namespace() == document.namespace {
            document.kind_and_name()
        } else {
            format!("{}/{}", document.namespace, document.kind_and_name())
        };
        let turn = object.task().map(|task| task.turn).unwrap_or_default();
        Placement { owner: Some(owner), step: Some(object.step.clone()), after: object.after.clone(), turn }
    }

    /// The wave of its step, if that is one of a system's own.
    fn named_wave(&self) -> Option<i32> {
        if let Some(Step::Named { wave, .. }) = self.step { Some(wave) } else { None }
    }

    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub fn group(&self) -> Option<&str> {
        self.step.as_ref()?.group()
    }

    /// Whether other renders may make the object too.
    #[cfg(feature = "cluster")]
    pub fn is_shared(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.ends_with("/*"))
    }
}

/// Gives every object its place and its wave. A wave that the user has set stands.
pub(super) fn place(items: &mut [Item]) {
    items.par_iter_mut().with_min_len(FEWEST_FOR_A_CORE).filter(|item| item.placement.owner.is_some()).for_each(
        |item| {
            printed::write(item);
            if let Some(wave) = item.placement.named_wave() {
                give_wave(item, wave);
            }
        },
    );
    printed::read(items);
    place_last(items);
    // A claim may stay Pending until a pod uses it, and Argo CD would wait for it for ever.
    for (claim, consumers) in claims::consumers(items) {
        let (wave, placement) = (items[consumers[0]].wave(), items[consumers[0]].placement.clone());
        give_wave(&mut items[claim], wave);
        if items[claim].wave() == wave {
            // Another resource's pods cannot start until the claim has been made.
            consumers[1..].iter().for_each(|&other| items[other].placement.after.extend(placement.owner.clone()));
            items[claim].placement = placement;
        }
    }
}

/// An autoscaler is Degraded while its target is missing, which fails the whole sync. A Job of the user's is taken
/// to need the database.
fn place_last(items: &mut [Item]) {
    let wave_after = |is_generated: bool| {
        let named = items.iter().filter(|item| item.placement.named_wave().is_some());
        named.filter(|item| item.is_generated() == is_generated).map(|item| item.wave().saturating_add(1)).max()
    };
    let last_wave = wave_after(true).unwrap_or(0);
    // An earlier render gave its own last wave to what it passed through.
    let printed_last_wave = items.iter().any(printed::is_printed).then(|| wave_after(true).max(wave_after(false)));
    let owners: HashMap<Id, String> = items
        .iter()
        .filter(|it| it.has_facts())
        .filter_map(|it| Some((it.id.clone(), it.placement.owner.clone()?)))
        .collect();

    for item in items {
        if item.placement.owner.is_none() {
            let goes_last = match item.annotation(ARGO_WAVE) {
                None => item.id.is("batch", "Job") || item.id.is("autoscaling", "HorizontalPodAutoscaler"),
                Some(_) => Some(item.wave()) == printed_last_wave.flatten(),
            };
            let owner = scale_target(&item.id, &item.tree).and_then(|target| owners.get(&target).cloned());
            item.placement = Placement { owner, step: goes_last.then_some(Step::Last), ..Placement::default() };
        }
        if item.placement.step == Some(Step::Last) {
            give_wave(item, last_wave);
        }
    }
}

fn give_wave(item: &mut Item, wave: i32) {
    if wave != 0 {
        item.annotate_if_unset(ARGO_WAVE, &wave.to_string());
    }
}
