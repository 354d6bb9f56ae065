//! Describes a set: the objects that it should have, those that it has, and how the two differ. It writes nothing.

mod desired;
pub(super) mod drift;
mod fields;
mod history;
mod inventory;
mod live;
mod redact;

pub(super) use desired::used_by;
pub(crate) use desired::{Desired, DesiredObject};
pub(super) use fields::{Owned, is_zero};
pub(super) use history::{History, Touched};
pub(crate) use inventory::Set;
pub(super) use inventory::{Inventory, PART_OF};
pub(super) use live::Live;
pub(super) use redact::Redactor;
