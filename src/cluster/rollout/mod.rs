//! Writes the objects of one stage, restarts their pods in a safe order, and waits until they are ready.
//!
//! `members` says when a cluster's member may be written, and `begin` writes it. `wait` then follows it, while `turns`
//! lowers its `partition` one pod at a time. `gate` asks the database before each restart. `blame` says why a workload
//! is not ready.

mod begin;
pub(super) mod blame;
mod deadline;
pub(super) mod disks;
mod events;
mod fault_finder;
mod gate;
mod lock;
mod members;
mod moves;
mod partition;
mod peers;
mod pods;
pub(super) mod readiness;
mod recount;
mod run;
mod turns;
mod wait;
mod writes;

pub(super) use begin::begin;
pub(super) use deadline::Deadline;
pub(super) use events::Journal;
pub(crate) use events::{Action, Event, Observer, Outcome};
pub(super) use lock::Lock;
pub(super) use members::{pass_gate, wait_for_members};
pub(super) use pods::Pod;
pub(crate) use run::Settings;
pub(super) use run::{Predecessor, Run};
pub(super) use turns::stuck_pod;
pub(super) use wait::{settle_all, stands_by};
pub(super) use writes::{REPLICAS, REPLICAS_MANAGER, Write, Writes, being_deleted, refused, tell_warnings};
