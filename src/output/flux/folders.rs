//! Reads the step graph as Flux's folders. Their names are released, and hold no owner. So two clusters of one
//! system in a namespace share a folder where their steps have one name, and that folder waits for what either needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::model::{Step, Turn};
use crate::render::graph::{Waves, stages};
use crate::render::procedures::is_pruned_last;
use crate::render::{Item, guard};
use crate::systems;

pub(super) struct Folder<'a> {
    /// `guard`, `config`, `NAMESPACE-SYSTEM-STEP`, `last`, or `wave-N` for a wave that the user has set.
    pub name: String,
    /// The folders that it waits for, less those that these wait for in turn.
    pub after: Vec<String>,
    pub items: Vec<&'a Item>,
    /// `NAMESPACE/KIND/NAME` of the resource whose drain must succeed before what is or was here may go.
    pub drained_by: Option<String>,
    /// Flux is not to act on it for now.
    pub is_suspended: bool,
}

impl Folder<'_> {
    /// A Kustomization that the root has yet to update must not find its folder empty, and prune it.
    pub fn path(&self) -> String {
        if self.items.is_empty() { format!("{}-emptied", self.name) } else { self.name.clone() }
    }
}

pub(super) fn owner(item: &Item) -> Option<String> {
    Some(format!("{}/{}", item.id.namespace, item.placement.owner.as_ref()?))
}

/// Returns the folders in the order of their waves. None is empty.
pub(super) fn folders(items: &[Item]) -> Vec<Folder<'_>> {
    let (names, stages) = (names(items), stages(items, Waves::Declared, []));
    // A folder has the lowest wave of its objects, and the stages come lowest first.
    let mut waves: BTreeMap<&str, (i32, Turn)> = BTreeMap::new();
    for stage in &stages {
        stage.items.iter().for_each(|&index| _ = waves.entry(&names[index]).or_insert((stage.wave, stage.turn)));
    }
    let mut sorted: Vec<((i32, Turn), &str)> = waves.into_iter().map(|(name, wave)| (wave, name)).collect();
    sorted.sort_unstable();
    let positions: HashMap<&str, usize> = sorted.iter().zip(0..).map(|((_, name), at)| (*name, at)).collect();
    let of_stages: Vec<BTreeSet<usize>> =
        stages.iter().map(|stage| stage.items.iter().map(|&index| positions[&*names[index]]).collect()).collect();

    // One `config` serves all namespaces.
    let mut needs = vec![BTreeSet::from_iter(positions.get(Step::Config.name()).copied()); sorted.len()];
    for (stage, own) in stages.iter().zip(&of_stages) {
        own.iter()
            .for_each(|&folder| needs[folder].extend(stage.after.iter().flat_map(|&earlier| &of_stages[earlier])));
    }
    for (folder, needed) in needs.iter_mut().enumerate() {
        needed.retain(|&other| sorted[other].0 < sorted[folder].0);
    }

    let folder = |(direct, (_, name)): (Vec<usize>, &(_, &str))| {
        let mut after: Vec<String> = direct.into_iter().map(|other| sorted[other].1.to_owned()).collect();
        after.sort();
        Folder { name: (*name).to_owned(), after, items: Vec::new(), drained_by: None, is_suspended: false }
    };
    let mut folders: Vec<Folder> = without_implied(&needs).into_iter().zip(&sorted).map(folder).collect();
    items.iter().zip(&names).for_each(|(item, name)| folders[positions[name.as_str()]].items.push(item));
    for folder in &mut folders {
        folder.drained_by =
            folder.items.iter().find(|it| it.has_facts() && is_pruned_last(&it.tree)).and_then(|it| owner(it));
    }
    folders
}

/// Returns the name of each object's folder.
fn names(items: &[Item]) -> Vec<String> {
    // An object with no step goes in the folder of the printed workloads that share its wave. That place is released,
    // and Flux would delete an object that left it.
    let printed = items.iter().rev().filter(|item| !item.is_generated() && item.has_facts());
    let beside: HashMap<(&str, i32), String> =
        printed.filter_map(|item| Some(((item.id.namespace.as_str(), item.wave()), of_named_step(item)?))).collect();
    let by_wave =
        |item: &Item| beside.get(&(&item.id.namespace, item.wave())).cloned().unwrap_or_else(|| of_wave(item.wave()));
    let name = |item: &Item| match &item.placement.step {
        _ if guard::is_part(&item.tree) => guard::NAME.to_owned(),
        Some(step @ (Step::Config | Step::Last)) => step.name().to_owned(),
        _ => of_named_step(item).unwrap_or_else(|| by_wave(item)),
    };
    items.iter().map(name).collect()
}

fn of_named_step(item: &Item) -> Option<String> {
    let Some(Step::Named { name, .. }) = &item.placement.step else { return None };
    Some(format!("{}-{}-{name}", item.id.namespace, systems::name_for_owner(item.placement.owner.as_ref()?)?))
}

fn of_wave(wave: i32) -> String {
    match wave {
        0 => Step::Config.name().to_owned(),
        1.. => format!("wave-{wave}"),
        _ => format!("wave-minus-{}", wave.unsigned_abs()),
    }
}

/// Drops each need that follows from another. Each entry of `needs` names only earlier ones.
fn without_implied(needs: &[BTreeSet<usize>]) -> Vec<Vec<usize>> {
    let (mut all_direct, mut all_reached) = (Vec::new(), Vec::<BTreeSet<usize>>::new());
    for needed in needs {
        let (mut direct, mut reached) = (Vec::new(), BTreeSet::new());
        for &other in needed.iter().rev() {
            if reached.insert(other) {
                direct.push(other);
                reached.extend(&all_reached[other]);
            }
        }
        all_direct.push(direct);
        all_reached.push(reached);
    }
    all_direct
}
