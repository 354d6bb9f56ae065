//! Objects to the groups that a tool with no waves applies one after another.
//!
//! A group's name never holds a number that we chose: Flux prunes what leaves a group, and waves
//! are renumbered when components come and go.

use std::collections::{BTreeMap, HashMap};

use super::item::{Body, Origin};
use super::{Item, waves};
use crate::k8s::names::DNS_LABEL;
use crate::model::annotations::FACTS;
use crate::model::{Stated, Step};
use crate::systems;

pub(crate) struct Stage<'a> {
    /// `config`, `NAMESPACE-SYSTEM-STEP`, `last`, or `wave-N` for a wave that the user has set.
    pub name: String,
    /// The stages that it waits for, less those that these wait for in turn.
    pub after: Vec<String>,
    pub items: Vec<&'a Item>,
}

#[derive(Clone)]
struct Slot<'a> {
    name: String,
    wave: i64,
    /// A system's step waits for no step of another namespace. `None` waits for all, and all for it.
    namespace: Option<&'a str>,
}

impl<'a> Slot<'a> {
    fn of_step(namespace: &'a str, system: &str, step: &str, wave: i32) -> Slot<'a> {
        Slot { name: format!("{namespace}-{system}-{step}"), wave: wave.into(), namespace: Some(namespace) }
    }

    fn of_wave(wave: i32) -> Slot<'a> {
        let name = match wave {
            0 => Step::Config.name().to_owned(),
            1.. => format!("wave-{wave}"),
            _ => format!("wave-minus-{}", wave.unsigned_abs()),
        };
        Slot { name, wave: wave.into(), namespace: None }
    }
}

/// In the order of their waves. None is empty.
pub(crate) fn stages(items: &[Item]) -> Vec<Stage<'_>> {
    let mut groups: BTreeMap<String, (Slot, Vec<&Item>)> = BTreeMap::new();
    for (item, slot) in items.iter().zip(slots(items)) {
        let (shared, members) = groups.entry(slot.name.clone()).or_insert_with(|| (slot.clone(), Vec::new()));
        // A system brings a step forward when an earlier one cannot get ready without it.
        shared.wave = shared.wave.min(slot.wave);
        members.push(item);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(slot, _)| slot.wave);
    let (slots, members): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    let stages = slots.iter().zip(members);
    stages.map(|(slot, items)| Stage { name: slot.name.clone(), after: just_before(slot, &slots), items }).collect()
}

/// One for each item.
fn slots(items: &[Item]) -> Vec<Slot<'_>> {
    let steps: Vec<Option<Slot>> =
        items.iter().map(|item| generated_step(item).or_else(|| printed_step(item))).collect();
    let wave = steps.iter().flatten().map(|slot| slot.wave).max().unwrap_or(0) + 1;
    let last = Slot { name: Step::Last.name().to_owned(), wave, namespace: None };
    // In our own output, only a workload names its step. What shares its wave goes with it.
    let printed: HashMap<(&str, i32), Slot> = items
        .iter()
        .rev()
        .filter_map(|item| Some(((item.namespace.as_str(), item.wave()), printed_step(item)?)))
        .collect();

    let mut slots = Vec::with_capacity(items.len());
    for (item, step) in items.iter().zip(steps) {
        let was_last = !printed.is_empty() && i64::from(item.wave()) == last.wave;
        slots.push(match (step, &item.body, &item.origin) {
            (Some(step), ..) => step,
            (_, Body::Generated(_, Step::Last), _) => last.clone(),
            (_, Body::Generated(..), _) => Slot::of_wave(0),
            (.., Origin::Given { has_wave: false }) if waves::goes_last(item) => last.clone(),
            _ if was_last => last.clone(),
            _ => printed.get(&(&item.namespace, item.wave())).cloned().unwrap_or_else(|| Slot::of_wave(item.wave())),
        });
    }
    for (claim, consumer) in waves::first_consumers(items) {
        if items[claim].wave() == items[consumer].wave() {
            slots[claim] = slots[consumer].clone();
        }
    }
    slots
}

/// By its step, even if a patch has given it another wave.
fn generated_step(item: &Item) -> Option<Slot<'_>> {
    let (Body::Generated(_, Step::Named { wave, name }), Origin::Resource { system, namespace, .. }) =
        (&item.body, &item.origin)
    else {
        return None;
    };
    Some(Slot::of_step(namespace, system, name, *wave))
}

/// The step that an earlier render put in a workload's facts.
fn printed_step(item: &Item) -> Option<Slot<'_>> {
    if item.is_generated() {
        return None;
    }
    let Stated { owner, step, .. } = Stated::read(item.annotation(FACTS)?)?;
    let system = systems::name_for(owner.split_once('/')?.0)?;
    let is_named = ![Step::Config.name(), Step::Last.name()].contains(&step.as_str());
    (is_named && (DNS_LABEL.accepts)(&step)).then(|| Slot::of_step(&item.namespace, system, &step, item.wave()))
}

/// `all` is sorted by wave.
fn just_before(slot: &Slot<'_>, all: &[Slot<'_>]) -> Vec<String> {
    let concerns = |other: &&Slot| slot.namespace.zip(other.namespace).is_none_or(|(ours, theirs)| ours == theirs);
    let earlier: Vec<&Slot> = all.iter().take_while(|other| other.wave < slot.wave).filter(concerns).collect();
    let latest: HashMap<Option<&str>, i64> = earlier.iter().map(|other| (other.namespace, other.wave)).collect();
    let is_direct = |other: &&&Slot| match other.namespace {
        None => earlier.last().is_some_and(|last| last.wave == other.wave),
        Some(_) => [None, other.namespace].iter().filter_map(|it| latest.get(it)).all(|wave| *wave <= other.wave),
    };
    let mut names: Vec<String> = earlier.iter().filter(is_direct).map(|other| other.name.clone()).collect();
    names.sort();
    names
}
