//! Prints an object's place in the graph as annotations, and reads it back from the output of any release.

use super::{Placement, format_1};
use crate::k8s::names::DNS_SUBDOMAIN;
use crate::model::annotations::{AFTER, GROUP, OWNER, STEP, TURN, words};
use crate::model::{Step, Turn};
use crate::render::Item;

pub(super) fn write(item: &mut Item) {
    let Placement { owner, step, after, turn } = item.placement.clone();
    let after = after.join(",");
    let values = [
        (OWNER, owner.as_deref()),
        (STEP, step.as_ref().map(Step::name)),
        (GROUP, step.as_ref().and_then(Step::group)),
        (AFTER, Some(&after)),
        (TURN, Some(turn.name())),
    ];
    for (key, value) in values {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            item.annotate(key, value);
        }
    }
}

/// Whether it is a workload that an earlier render made, and this one passes through.
pub(super) fn is_printed(item: &Item) -> bool {
    !item.is_generated() && item.has_facts()
}

/// Places the objects that an earlier render made.
pub(super) fn read(items: &mut [Item]) {
    let mut of_format_1 = Vec::new();
    for (index, item) in items.iter_mut().enumerate().filter(|(_, item)| item.placement.owner.is_none()) {
        if let Some(placement) = from_annotations(item) {
            item.placement = placement;
        } else if let Some(placement) = format_1::from_facts(item) {
            item.placement = placement;
            of_format_1.push(index);
        }
    }
    format_1::complete(items, &of_format_1);
}

fn from_annotations(item: &Item) -> Option<Placement> {
    let (owner, name) = item.annotation(OWNER).zip(item.annotation(STEP))?;
    let named = Step::Named { wave: item.wave(), name: name.to_owned(), group: item.annotation(GROUP).map(Into::into) };
    let after = words(item.annotation(AFTER).unwrap_or_default()).map(|(owner, _)| owner.to_owned()).collect();
    Some(Placement { turn: Turn::named(item.annotation(TURN).unwrap_or_default()), ..placement(owner, named, after)? })
}

pub(super) fn placement(owner: &str, named: Step, after: Vec<String>) -> Option<Placement> {
    let step = [Step::Config, Step::Last].into_iter().find(|step| step.name() == named.name()).unwrap_or(named);
    let owner = Some(owner.to_owned());
    (DNS_SUBDOMAIN.accepts)(step.name()).then_some(Placement { owner, step: Some(step), after, turn: Turn::First })
}
