//! A folder for each system, and the table that names them. Systems never import each other.

mod dolphinscheduler;
mod elasticsearch;
mod starrocks;

use crate::diagnostic::{Code, codes};
use crate::model::{Kind, System};

const SYSTEMS: &[System] = &[starrocks::SYSTEM, dolphinscheduler::SYSTEM, elasticsearch::SYSTEM];

pub(crate) fn all() -> impl Iterator<Item = &'static System> + Clone {
    SYSTEMS.iter()
}

pub(crate) fn kinds() -> impl Iterator<Item = &'static Kind> + Clone {
    SYSTEMS.iter().flat_map(|system| system.kinds)
}

/// The names that `--image` may set.
pub(crate) fn images() -> impl Iterator<Item = &'static str> + Clone {
    SYSTEMS.iter().flat_map(|system| system.images).copied()
}

/// Every code: the shared ones, then each system's.
pub(crate) fn all_codes() -> impl Iterator<Item = Code> + Clone {
    codes::ALL.iter().chain(SYSTEMS.iter().flat_map(|system| system.codes)).copied()
}
