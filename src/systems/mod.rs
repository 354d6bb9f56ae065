//! A folder for each system, and the table that names them. Systems never import each other.

mod arangodb;
mod dolphinscheduler;
mod elasticsearch;
mod starrocks;
mod ytsaurus;

use crate::diagnostic::{Code, codes};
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

/// The name of the system that renders `kind`.
pub(crate) fn name_for(kind: &str) -> Option<&'static str> {
    of_kind(kind).map(|system| system.name)
}

pub(crate) fn of_kind(kind: &str) -> Option<&'static System> {
    all().find(|system| system.kinds.iter().any(|known| known.name == kind))
}

/// The names that `--image` may set.
pub(crate) fn images() -> impl Iterator<Item = &'static str> + Clone {
    SYSTEMS.iter().flat_map(|system| system.images).copied()
}

/// Every code: the shared ones, then each system's.
pub(crate) fn all_codes() -> impl Iterator<Item = Code> + Clone {
    codes::ALL.iter().chain(SYSTEMS.iter().flat_map(|system| system.codes)).copied()
}

/// What the manual says of a code: the last cell of its row, in Markdown.
pub(crate) fn explanation(code: Code) -> Option<&'static str> {
    let start = format!("| `{}` | {} | ", code.name, code.class.name());
    let pages = SYSTEMS.iter().map(|system| system.manual).chain([include_str!("../../docs/diagnostics.md")]);
    pages.flat_map(str::lines).find_map(|line| line.strip_prefix(&start)?.strip_suffix(" |"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_has_a_name_of_its_own_and_a_row_in_the_manual() {
        let unexplained: Vec<&str> =
            all_codes().filter(|code| explanation(*code).is_none()).map(|code| code.name).collect();
        assert_eq!(unexplained, [""; 0]);
        let names: std::collections::BTreeSet<&str> = all_codes().map(|code| code.name).collect();
        assert_eq!(names.len(), all_codes().count());
    }
}
