//! Groups the objects into the graph's nodes, and works out which node waits for which.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Step, Turn};
use crate::render::Item;

/// What one owner has in one turn of a wave. That is one step, or several that the system has joined.
pub(crate) struct Stage {
    /// Its step's name, or `wave-N` for objects that the user has given that wave.
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    pub name: String,
    /// Configuration has none, since the owners of a namespace share it. Nor have the user's own objects.
    pub owner: Option<String>,
    pub namespace: String,
    pub wave: i32,
    pub turn: Turn,
    /// The positions of its objects.
    pub items: Vec<usize>,
    /// The positions of all the stages that it waits for.
    pub after: Vec<usize>,
}

/// Which wave counts for an object that a patch has given another than its step's.
#[derive(Clone, Copy)]
pub(crate) enum Waves {
    #[cfg_attr(not(feature = "cluster"), allow(dead_code))]
    Patched,
    /// Flux prunes what leaves a folder, so there an object stays with its step.
    Declared,
}

/// Returns the stages in the order of their waves. Each of `namespaces` gets one for configuration, even if it is empty.
pub(crate) fn stages<'a>(items: &'a [Item], waves: Waves, namespaces: impl IntoIterator<Item = &'a str>) -> Vec<Stage> {
    // The printed wave of `last` follows the patched waves, and this follows the declared ones.
    let named = items.iter().filter_map(|item| item.placement.named_wave());
    let last_wave = named.max().unwrap_or(0).saturating_add(1);
    let mut members: BTreeMap<(i32, Turn, &str, Option<&str>), Vec<usize>> =
        namespaces.into_iter().map(|namespace| ((0, Turn::First, namespace, None), Vec::new())).collect();
    for (index, item) in items.iter().enumerate() {
        let (owner, step) = (item.placement.owner.as_deref(), &item.placement.step);
        let wave = match (waves, step) {
            (Waves::Declared, Some(Step::Named { wave, .. })) => *wave,
            (Waves::Declared, Some(Step::Last)) => last_wave,
            (Waves::Declared, Some(Step::Config)) => 0,
            _ => item.wave(),
        };
        let is_config = wave == 0 && item.placement.named_wave().is_none();
        let place = (wave, item.placement.turn, item.id.namespace.as_str(), owner.filter(|_| !is_config));
        members.entry(place).or_default().push(index);
    }

    let mut stages: Vec<Stage> = Vec::new();
    for ((wave, turn, namespace, owner), positions) in members {
        let members = || positions.iter().map(|&index| &items[index]);
        let followed = members().flat_map(|item| &item.placement.after).map(String::as_str).chain(owner).collect();
        let steps = members().filter_map(|item| Some((!item.has_facts(), item.placement.step.as_ref()?)));
        let name =
            match steps.filter(|(_, step)| **step != Step::Config).min_by_key(|(is_no_workload, _)| *is_no_workload) {
                _ if wave == 0 && owner.is_none() => Step::Config.name().to_owned(),
                Some((_, step)) => step.name().to_owned(),
                None => format!("wave-{wave}"),
            };
        let (owner, namespace) = (owner.map(str::to_owned), namespace.to_owned());
        let mut stage = Stage { name, owner, namespace, wave, turn, items: positions, after: Vec::new() };
        stage.after = (0..stages.len()).filter(|&earlier| stage.waits_for(&stages[earlier], &followed)).collect();
        stages.push(stage);
    }
    stages
}

impl Stage {
    pub fn is_config(&self) -> bool {
        self.owner.is_none() && self.wave == 0
    }

    /// We do not know what the user's own objects need, so they wait for all lower waves, and all higher ones for them.
    fn is_barrier(&self) -> bool {
        self.owner.is_none() && self.wave != 0
    }

    /// `followed` holds this stage's owner, and those that its objects follow.
    fn waits_for(&self, earlier: &Stage, followed: &BTreeSet<&str>) -> bool {
        let is_in_namespace = earlier.namespace == self.namespace;
        match earlier.owner.as_deref() {
            // A Namespace or a CRD may be among them.
            None if earlier.namespace.is_empty() => true,
            None if earlier.is_config() => is_in_namespace || self.is_barrier(),
            _ if (earlier.wave, earlier.turn) == (self.wave, self.turn) || earlier.turn == Turn::AfterPruning => false,
            None => true,
            Some(owner) => self.is_barrier() || (is_in_namespace && (self.is_config() || followed.contains(owner))),
        }
    }
}
