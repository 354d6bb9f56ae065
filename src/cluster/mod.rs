//! Puts finished objects in a cluster. It knows no system by name, and keeps its state in the cluster.
//!
//! A folder imports only those before it here, and the last six do not import each other.

mod client;

mod set;

mod rollout;

mod apply;

mod adopt;
mod delete;
mod guard;
mod jobs;
mod status;
pub(crate) mod watch;

pub(crate) use adopt::{Goal, adopt};
pub(crate) use apply::apply;
pub(crate) use client::{Connection, Error};
pub(crate) use delete::delete;
pub(crate) use guard::guard;
pub(crate) use jobs::{grow_disks, unstick};
pub(crate) use rollout::disks::Disk;
pub(crate) use rollout::{Action, Event, Observer, Outcome, Settings};
pub(crate) use set::{Desired, Set};
pub(crate) use status::status;
