//! Reads the two things that `updatePlan` decides with no operator running: image heaters and `OnDelete`.

use super::names::{Component, Names};
use super::spec::{UpdateSelector, YtsaurusSpec};

impl UpdateSelector {
    pub(super) fn is_heater(&self) -> bool {
        self.component.kind == Component::ImageHeater.traits().type_name
    }

    /// With both strategies written, the operator takes `rollingUpdate`.
    pub(super) fn is_on_delete(&self) -> bool {
        self.strategy.as_ref().is_some_and(|it| it.on_delete.is_some() && it.rolling_update.is_none())
    }

    pub(super) fn selects(&self, names: &Names<'_>) -> bool {
        self.component.kind == names.component.traits().type_name && self.names(&names.group)
    }

    fn names(&self, name: &str) -> bool {
        self.component.name.is_empty() || self.component.name == name
    }
}

/// The first entry that selects the group and has a strategy decides.
pub(super) fn is_on_delete(spec: &YtsaurusSpec, names: &Names<'_>) -> bool {
    let mut entries = spec.update_plan.iter().filter(|entry| entry.selects(names));
    entries.find(|entry| entry.strategy.is_some()).is_some_and(UpdateSelector::is_on_delete)
}

/// How many nodes pull at once for the component of this short name, if it has a heater.
/// The cluster's feature counts only while the plan names no heater.
pub(super) fn heating(spec: &YtsaurusSpec, target: &str) -> Option<i32> {
    const USUAL: i32 = 100;
    let mut entries = spec.update_plan.iter().filter(|entry| entry.is_heater()).peekable();
    if entries.peek().is_none() {
        return spec.common.features.enable_image_heater.then_some(USUAL);
    }
    entries.find(|entry| entry.names(target)).map(|entry| entry.concurrency.unwrap_or(USUAL))
}
