//! Tells the caller what an apply does, as it goes and at its end.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::fmt;

use super::fault_finder::Allowance;
use crate::cluster::client::{Class, Error};
use crate::diff::Comparison;
use crate::k8s::Id;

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
    /// A claim, or a StatefulSet that was made again with larger claim templates.
    Grown,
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
            Action::Grown => "grown",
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
    /// The API server has warned of a write, or of its dry run.
    Warned(&'a Id, &'a str),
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
    /// The stage of this workload is ready, whether or not it was awaited.
    Settled(&'a Id),
    /// A stage has failed, while other clusters may go on for long. The outcome has the error too.
    Failed(&'a Error),
    /// It is up, with pods that keep their old template until a person acts.
    ByHand {
        workload: &'a Id,
        why: &'a str,
    },
}

pub(crate) trait Observer {
    fn event(&self, event: Event<'_>);
}

impl<F: Fn(Event<'_>)> Observer for F {
    fn event(&self, event: Event<'_>) {
        self(event);
    }
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub done: Vec<(Id, Action)>,
    /// The workloads that wait for a person.
    pub by_hand: BTreeSet<Id>,
    /// It is empty on success. One cluster's failure lets the others finish.
    pub errors: Vec<Error>,
}

/// Passes events on, and sums them up.
pub(crate) struct Journal<'a> {
    observer: &'a dyn Observer,
    outcome: RefCell<Outcome>,
    warnings: RefCell<HashSet<(Id, String)>>,
    /// Limits the requests that only serve to explain a wait.
    pub(super) fault_looks: Allowance,
}

impl<'a> Journal<'a> {
    pub fn new(observer: &'a dyn Observer) -> Journal<'a> {
        Journal {
            observer,
            outcome: RefCell::default(),
            warnings: RefCell::default(),
            fault_looks: Allowance::default(),
        }
    }

    pub fn event(&self, event: Event<'_>) {
        match event {
            Event::Done(id, action) => self.outcome.borrow_mut().done.push((id.clone(), action)),
            Event::ByHand { workload, .. } if !self.outcome.borrow_mut().by_hand.insert(workload.clone()) => return,
            Event::Warned(id, text) if !self.warnings.borrow_mut().insert((id.clone(), text.to_owned())) => return,
            _ => {}
        }
        self.observer.event(event);
    }

    pub fn by_hand(&self) -> BTreeSet<Id> {
        self.outcome.borrow().by_hand.clone()
    }

    pub fn finish(&self, ending: Result<(), Vec<Error>>) -> Outcome {
        let (mut errors, mut told) = (ending.err().unwrap_or_default(), HashSet::new());
        // An outage or a stop ends every stage in the same words.
        errors.retain(|error| told.insert(error.to_string()));
        errors.sort_by_key(|error| error.class == Class::Stopped);
        Outcome { errors, ..self.outcome.take() }
    }
}
