//! Finishes the procedures that systems declare. `likeness` gives each Job what the patched servers have, `state` tells
//! it what it guards, and `marks` adds what Argo CD and Flux need to run it in order. `kubernetes` adds those that
//! every system needs.

mod kubernetes;
mod likeness;
mod marks;
mod state;

use std::collections::BTreeSet;

pub(crate) use marks::is_pruned_last;
pub(super) use marks::move_after_pruning;
pub(crate) use state::pods_in;
pub(super) use state::seal;
#[cfg(feature = "cluster")]
pub(crate) use state::{STATE, STATE_BEFORE, is_record};

use super::{own_pods, suspension};
use crate::diagnostic::codes;
use crate::input::Document;
use crate::model::annotations::{SKIP, words};
use crate::model::{Fact, Generated, Options, Procedure, Rule};

fn is_skipped(procedure: Procedure, document: &Document, options: &Options) -> bool {
    let own = words(document.annotation(SKIP).and_then(|list| list.text()).unwrap_or_default()).map(|(word, _)| word);
    let mut skipped = own.chain(options.skip.iter().map(String::as_str)).flat_map(Procedure::named);
    suspension::is_asked_for(document) || skipped.any(|it| it == procedure)
}

/// `objects` are those of one resource, with their patches.
pub(super) fn complete<'a>(objects: &mut Vec<Generated<'a>>, document: &'a Document, options: &Options) {
    let skipped = Vec::from_iter(Procedure::ALL.into_iter().filter(|it| is_skipped(*it, document, options)));
    objects.retain(|one| one.object.procedure().is_none_or(|it| !skipped.contains(&it)));
    likeness::take_after_workloads(objects);
    if let Some(image) = options.images.get(own_pods::IMAGE) {
        let cluster = kubernetes::Cluster { objects, document, image };
        let wanted = Procedure::OF_KUBERNETES.into_iter().filter(|it| !skipped.contains(it));
        objects.extend(Vec::from_iter(wanted.flat_map(|it| cluster.objects_of(it))));
    }
    if skipped.contains(&Procedure::GrowDisks) {
        let skips = Fact::new(codes::IMMUTABLE_FIELD, Rule::Skips { procedures: vec![Procedure::GrowDisks.name()] });
        let sets = objects.iter_mut().filter(|one| !one.object.resource.claim_templates().is_empty());
        sets.for_each(|one| one.object.facts.push(skips.clone()));
    }

    // A patch may have deleted a Job too.
    let running = BTreeSet::from_iter(objects.iter().filter_map(|one| Some(one.object.task()?.procedure.name())));
    for fact in objects.iter_mut().flat_map(|one| &mut one.object.facts) {
        fact.cover.take_if(|cover| !running.contains(cover.procedure.as_str()));
    }
    marks::add(objects);
    let records = Vec::from_iter(objects.iter().filter_map(|job| state::record_of(job, objects)));
    objects.extend(records);
}

/// Whether it is the workload of this name, and not one of a procedure.
fn is_workload(one: &Generated<'_>, name: &str) -> bool {
    one.object.resource.name() == name && one.object.resource.selector().is_some()
}
