//! Finds the workloads of the user's own that read something which changes, and that will not restart for it.

use super::comparison::Restart;
use super::side::Object;
use super::{Sides, causes};
use crate::input::Store;
use crate::model::annotations::RESTART;

pub(super) fn find<'a>(sides: &Sides<'a>) -> impl Iterator<Item = (&'a Object, Restart)> {
    // With the annotation, it either restarts or is meant not to.
    let is_unwatched = |it: &&Object| it.runs_pods() && it.facts.is_none() && it.annotation(RESTART).is_none();
    sides.new.objects().iter().filter(is_unwatched).filter_map(move |new| {
        let old = sides.old.get(&new.id).filter(|old| old.template() == new.template())?;
        let causes = [Store::ConfigMap, Store::Secret].map(|store| causes::in_holders(store, old, new, sides)).concat();
        let (pods, why) = (Some(sides.new.pods(new)), Some(format!("annotate it with `{RESTART}: \"true\"`")));
        let (workload, wave) = (new.id.title(), new.wave());
        (!causes.is_empty()).then_some((new, Restart { workload, wave, pods, causes, why, script: None }))
    })
}
