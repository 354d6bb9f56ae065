//! What an apply tells its caller as it goes.

use std::fmt;

use futures::future::{self, FutureExt as _, LocalBoxFuture};

use super::desired::Wanted;
use super::{Error, Id};
use crate::diff::Comparison;

/// What was done to an object or, in a dry run, would be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Action {
    /// It has lost its operator's owners and finalizers.
    Freed,
    /// A custom resource or a bare pod that is no longer needed.
    Deleted,
    Created,
    Changed,
    /// Its input is the same, and someone else had changed it.
    Repaired,
    /// A Secret that the input lacks.
    Minted,
    Pruned,
    /// It has left the set, and is not to be deleted.
    Left,
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Action::Freed => "freed",
            Action::Deleted => "deleted",
            Action::Created => "created",
            Action::Changed => "changed",
            Action::Repaired => "repaired",
            Action::Minted => "minted",
            Action::Pruned => "pruned",
            Action::Left => "left in place",
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    /// What an adoption is about to do, in words.
    Planned(&'a str),
    /// The live objects against the input, if anything is to be written. Nothing has been yet.
    Compared(&'a Comparison),
    Done(&'a Id, Action),
    /// The pod's turn has come.
    Restarting {
        workload: &'a Id,
        pod: &'a str,
    },
    /// Whenever the reason changes.
    Waiting {
        workload: &'a Id,
        why: &'a str,
    },
    /// Only after `Waiting`.
    Ready(&'a Id),
    /// It is up, with pods that keep their old template until a person acts.
    ByHand {
        workload: &'a Id,
        why: &'a str,
    },
}

/// `applied` and `ready` are called for each workload, changed or not, and never in a dry run. An error
/// from one fails the workload's step.
pub(crate) trait Observer {
    fn event(&self, event: Event<'_>);

    /// A step has failed, while other clusters may go on for long. The outcome has the error too.
    fn failed(&self, _error: &Error) {}

    /// Whether something else does the work of this missing member, so that it must wait for its step.
    fn is_stood_in_for(&self, _workload: &Wanted) -> bool {
        false
    }

    /// It is about to be written.
    fn due<'a>(&'a self, _workload: &'a Wanted) -> LocalBoxFuture<'a, Result<(), Error>> {
        future::ok(()).boxed_local()
    }

    /// It is written, and not yet awaited.
    fn applied<'a>(&'a self, _workload: &'a Wanted) -> LocalBoxFuture<'a, Result<(), Error>> {
        future::ok(()).boxed_local()
    }

    fn ready<'a>(&'a self, _workload: &'a Wanted) -> LocalBoxFuture<'a, Result<(), Error>> {
        future::ok(()).boxed_local()
    }
}
