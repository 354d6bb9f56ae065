//! Places the objects of output in format 1, which has no step annotations. There, only a workload says where it
//! stands, in its facts.

use std::collections::{BTreeSet, HashMap};

use super::Placement;
use super::printed::placement;
use crate::model::annotations::FACTS;
use crate::model::{Stated, Step};
use crate::render::Item;
use crate::systems;

/// A member's step has the end of the member's name.
pub(super) fn from_facts(item: &Item) -> Option<Placement> {
    let Stated { owner, step, .. } = Stated::read(item.annotation(FACTS)?)?;
    let is_member = item.id.group == "apps" && (item.id.name == step || item.id.name.ends_with(&format!("-{step}")));
    let named = if is_member { Step::member(item.wave(), step) } else { Step::named(item.wave(), step) };
    placement(&owner, named, Vec::new())
}

/// `workloads` are the positions of those that [`from_facts`] has placed.
pub(super) fn complete(items: &mut [Item], workloads: &[usize]) {
    let owner = |item: &Item| item.placement.owner.clone().unwrap_or_default();
    let system = |item: &Item| (item.id.namespace.clone(), systems::name_for_owner(&owner(item)));
    let mut of_system: HashMap<_, BTreeSet<String>> = HashMap::new();
    for &index in workloads {
        of_system.entry(system(&items[index])).or_default().insert(owner(&items[index]));
    }
    // It does not say whom a resource follows, so each follows its system's other kinds in the namespace.
    let mut of_wave: HashMap<_, Vec<Placement>> = HashMap::new();
    for &index in workloads {
        let (item, own) = (&items[index], owner(&items[index]));
        let others = of_system[&system(item)].iter().filter(|other| other.split('/').next() != own.split('/').next());
        let placement = Placement { after: others.cloned().collect(), ..item.placement.clone() };
        of_wave.entry((item.id.namespace.clone(), item.wave())).or_default().push(placement.clone());
        items[index].placement = placement;
    }
    // Another object goes with the workloads of its wave. If those have several owners, all later waves wait for it.
    for item in items.iter_mut().filter(|item| item.placement.owner.is_none() && item.wave() != 0) {
        if let Some([first, rest @ ..]) = of_wave.get(&(item.id.namespace.clone(), item.wave())).map(Vec::as_slice)
            && rest.iter().all(|other| other.owner == first.owner)
        {
            item.placement = first.clone();
        }
    }
}
