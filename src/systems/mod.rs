//! Lists the systems, each of which has a folder here. Systems never import each other.

mod arangodb;
mod dolphinscheduler;
mod elasticsearch;
mod starrocks;
mod ytsaurus;

use crate::diagnostic::{Code, codes};
use crate::model::annotations::{self, Annotation};
use crate::model::{Kind, Refusal, System};

const SYSTEMS: &[System] =
    &[starrocks::SYSTEM, dolphinscheduler::SYSTEM, ytsaurus::SYSTEM, elasticsearch::SYSTEM, arangodb::SYSTEM];

pub(crate) fn all() -> impl Iterator<Item = &'static System> + Clone {
    SYSTEMS.iter()
}

pub(crate) fn kinds() -> impl Iterator<Item = &'static Kind> + Clone {
    SYSTEMS.iter().flat_map(|system| system.kinds)
}

pub(crate) fn refusals() -> impl Iterator<Item = &'static Refusal> + Clone {
    SYSTEMS.iter().flat_map(|system| system.refused)
}

/// The name of the system that renders `owner`, which is `[NAMESPACE/]KIND/NAME`.
pub(crate) fn name_for_owner(owner: &str) -> Option<&'static str> {
    of_kind(owner.rsplit('/').nth(1)?).map(|system| system.name)
}

pub(crate) fn of_kind(kind: &str) -> Option<&'static System> {
    all().find(|system| system.kinds.iter().any(|known| known.name == kind))
}

pub(crate) fn script(name: &str) -> Option<&'static str> {
    all().flat_map(|system| system.scripts).find(|(known, _)| *known == name).map(|(_, text)| *text)
}

/// The names that `--image` may set.
pub(crate) fn images() -> impl Iterator<Item = &'static str> + Clone {
    SYSTEMS.iter().flat_map(|system| system.images).copied()
}

/// Every code: the shared ones, then each system's.
pub(crate) fn all_codes() -> impl Iterator<Item = Code> + Clone {
    codes::shared().chain(SYSTEMS.iter().flat_map(|system| system.codes)).copied()
}

/// Every annotation: the shared ones, then each system's.
pub(crate) fn all_annotations() -> impl Iterator<Item = &'static Annotation> + Clone {
    annotations::SHARED.iter().chain(SYSTEMS.iter().flat_map(|system| system.annotations))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_code_has_a_name_of_its_own() {
        assert_eq!(BTreeSet::from_iter(all_codes().map(|code| code.name)).len(), all_codes().count());
    }

    #[test]
    fn a_system_describes_the_annotations_that_its_kinds_take() {
        for system in all() {
            let takers =
                |name| Vec::from_iter(system.kinds.iter().filter(|it| it.annotations.contains(name)).map(|it| it.name));
            let taken =
                system.kinds.iter().flat_map(|kind| kind.annotations).map(|name| (*name, takers(name).join(", ")));
            let described = system.annotations.iter().map(|it| (it.name, it.on.to_owned()));
            assert_eq!(BTreeSet::from_iter(described), BTreeSet::from_iter(taken));
        }
    }
}
