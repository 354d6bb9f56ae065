//! Holds what every part of one apply is given.

use std::time::{Duration, SystemTime};

use futures::future::LocalBoxFuture;

use super::Journal;
use crate::cluster::client::{Connection, Error};
use crate::cluster::set::{Desired, DesiredObject, Set};

#[derive(Clone)]
pub(crate) struct Settings {
    pub dry_run: bool,
    pub force_conflicts: bool,
    /// Takes back fields as `force_conflicts` does, and takes no object from another tool.
    pub repairs: bool,
    /// The codes of the dangers that are accepted.
    pub allow: Vec<String>,
    /// It is for each pod or Job, and not for the whole run.
    pub timeout: Duration,
    /// The objects come from an operator: their fields are taken, and bare pods are no reason to refuse.
    pub takes_over: bool,
    /// What the Lease and Events call this process.
    pub identity: String,
    pub random: fn(&mut [u8]),
    pub now: fn() -> SystemTime,
}

#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub connection: &'a Connection,
    pub set: &'a Set,
    pub desired: &'a Desired,
    pub settings: &'a Settings,
    pub journal: &'a Journal<'a>,
    pub predecessor: Option<&'a dyn Predecessor>,
}

/// Whatever did the workloads' work before them, such as an operator's bare pods. It is not called in a dry run,
/// and an error from it fails the workload's stage.
pub(crate) trait Predecessor {
    /// Whether it does the work of this missing member, which must then wait for its step.
    fn stands_in_for(&self, workload: &DesiredObject) -> bool;

    fn before_write<'a>(&'a self, workload: &'a DesiredObject) -> LocalBoxFuture<'a, Result<(), Error>>;

    /// It is called for each workload, changed or not, before that is awaited.
    fn after_write<'a>(&'a self, workload: &'a DesiredObject) -> LocalBoxFuture<'a, Result<(), Error>>;
}
