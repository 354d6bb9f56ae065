//! What an apply tells its caller as it goes.

use std::fmt;

use futures::future::{self, FutureExt as _, LocalBoxFuture};

use super::desired::Wanted;
use super::{Error, Id};
use crate::diff::Comparison;

/// What was done to an object or, in a dry run, would be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Action {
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

/// The two async hooks are called for each workload, changed or not, and never in a dry run. An error
/// from one fails the workload's step.
pub(crate) trait Observer {
    fn event(&self, event: Event<'_>);

    /// A step has failed, while other clusters may go on for long. The outcome has the error too.
    fn failed(&self, _error: &Error) {}

    /// It is written, and not yet awaited.
    fn applied<'a>(&'a self, _workload: &'a Wanted) -> LocalBoxFuture<'a, Result<(), Error>> {
        future::ok(()).boxed_local()
    }

    fn ready<'a>(&'a self, _workload: &'a Wanted) -> LocalBoxFuture<'a, Result<(), Error>> {
        future::ok(()).boxed_local()
    }
}
