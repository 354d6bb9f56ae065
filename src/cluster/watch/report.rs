//! Reports what a pass does as log lines, metrics and Events.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tracing::{error, info, warn};

use super::MOST_TOLD;
use super::health::Health;
use super::notices::Notice;
use super::outline::hash;
use crate::cluster::client::{Class, Error};
use crate::cluster::rollout::{Action, Event, Observer};
use crate::cluster::set::Desired;
use crate::diagnostic::Diagnostic;
use crate::diff;
use crate::k8s::Id;

/// It outlives each pass, as a rollout does, and so tells nothing twice.
pub(super) struct Reporter<'a> {
    health: &'a Health,
    notices: mpsc::Sender<Notice>,
    parent: Id,
    rolling: RefCell<BTreeSet<Id>>,
    by_hand: RefCell<BTreeSet<Id>>,
    /// The hash of the last comparison.
    compared: Cell<u64>,
    failures: RefCell<BTreeSet<String>>,
    /// The input in force has been applied whole, so whatever is missing has been deleted.
    was_synced: Cell<bool>,
}

impl<'a> Reporter<'a> {
    pub fn new(health: &'a Health, notices: mpsc::Sender<Notice>, parent: Id) -> Reporter<'a> {
        let (rolling, by_hand, compared, failures) = Default::default();
        Reporter { health, notices, parent, rolling, by_hand, compared, failures, was_synced: Cell::new(false) }
    }

    fn notice(&self, regarding: &Id, reason: &'static str, is_warning: bool, note: String) {
        if self.notices.try_send(Notice { regarding: regarding.clone(), reason, is_warning, note }).is_err() {
            warn!(reason, error = "too many are waiting", "cannot record an Event");
        }
    }

    pub fn passed_over(&self, errors: &[Diagnostic]) {
        if let Some(first) = errors.first() {
            self.notice(&self.parent, "InvalidInput", true, format!("{first}; {}", first.hint));
        }
    }

    /// A failure that an earlier pass had too is logged again, and gets no second Event.
    fn failed(&self, error: &Error, reason: &'static str) {
        let Diagnostic { code, message, hint, .. } = &*error.diagnostic;
        error!(code, error = message, hint, "pass failed");
        if self.failures.borrow_mut().insert(error.to_string()) {
            self.notice(&self.parent, reason, true, format!("{error}; {hint}"));
        }
    }

    /// What a whole pass has not met with is over.
    pub fn still_fails<'e>(&self, errors: impl Iterator<Item = &'e Error>) {
        self.failures.replace(errors.map(Error::to_string).collect());
    }

    pub fn has_new_input(&self) {
        self.health.synced.set(0);
        self.was_synced.set(false);
    }

    pub fn synced(&self, desired: &Desired) {
        self.was_synced.set(true);
        self.compared.set(0);
        self.rolling.borrow_mut().clear();
        let note = format!("{} objects are applied and ready", desired.objects.len());
        if !self.failures.take().is_empty() {
            self.notice(&self.parent, "Recovered", false, note);
        }
    }

    fn begin_rollout(&self, workload: &Id, how: &str) {
        if self.rolling.borrow_mut().insert(workload.clone()) {
            self.by_hand.borrow_mut().remove(workload);
            self.health.rollouts.inc();
            self.notice(workload, "RolloutStarted", false, format!("{} was {how}", workload.title()));
        }
    }
}

/// The observer of one pass.
pub(super) struct Pass<'a> {
    reporter: &'a Reporter<'a>,
    desired: &'a Desired,
    /// It is cancelled once it has come to wait for something.
    pub waits: CancellationToken,
    /// It is cancelled once a step has failed in a way that may pass.
    pub retryable_failure: CancellationToken,
    told: RefCell<BTreeSet<String>>,
}

impl<'a> Pass<'a> {
    pub fn new(reporter: &'a Reporter<'a>, desired: &'a Desired) -> Pass<'a> {
        Pass {
            reporter,
            desired,
            waits: CancellationToken::new(),
            retryable_failure: CancellationToken::new(),
            told: RefCell::default(),
        }
    }

    pub fn failed(&self, error: &Error) {
        let reason = match error.class {
            Class::Refused => "Refused",
            Class::Unserved => "WaitingForAPI",
            Class::NotReady => "RolloutFailed",
            Class::Retry | Class::Lost => "RequestFailed",
            Class::Stopped => return,
        };
        if error.class == Class::Retry {
            self.retryable_failure.cancel();
        }
        if self.told.borrow_mut().insert(error.to_string()) && self.told.borrow().len() <= MOST_TOLD {
            self.reporter.failed(error, reason);
        }
    }
}

macro_rules! of {
    ($id:expr, $($rest:tt)*) => { info!(object = $id.title(), namespace = $id.namespace.as_str(), $($rest)*) };
}

impl Observer for Pass<'_> {
    fn event(&self, event: Event<'_>) {
        let reporter = self.reporter;
        match event {
            Event::Compared(comparison) => {
                let changes = diff::print::text(comparison, false);
                if reporter.compared.replace(hash(&changes)) != hash(&changes) {
                    info!(changes = changes.trim_end(), "compared");
                }
            }
            Event::Done(id, action) => {
                of!(id, "{action}");
                reporter.health.writes.inc();
                match action {
                    Action::Pruned => reporter.notice(&reporter.parent, "Pruned", false, format!("{id} was pruned")),
                    _ if id.is_workload() && self.desired.get(id).is_some() => {
                        reporter.begin_rollout(id, &action.to_string());
                    }
                    Action::Repaired => {
                        reporter.notice(&reporter.parent, "Repaired", false, format!("{id} had drifted"))
                    }
                    Action::Created if reporter.was_synced.get() => {
                        reporter.notice(&reporter.parent, "Repaired", false, format!("{id} had been deleted"))
                    }
                    _ => {}
                }
            }
            Event::Warned(id, warning) => {
                warn!(object = id.title(), namespace = id.namespace.as_str(), warning, "the server warns")
            }
            Event::Restarting { workload, pod } => {
                of!(workload, pod, "restarting");
                reporter.begin_rollout(workload, "found halfway through a rollout");
            }
            Event::Waiting { workload, why } => {
                of!(workload, why, "waiting");
                self.waits.cancel();
            }
            Event::Ready(id) => of!(id, "ready"),
            Event::Settled(id) => {
                if reporter.rolling.borrow_mut().remove(id) {
                    reporter.notice(id, "RolloutFinished", false, format!("{} is ready", id.title()));
                }
            }
            Event::Failed(error) => self.failed(error),
            Event::Planned(plan) => info!(plan, "planned"),
            Event::ByHand { workload, why } => {
                reporter.rolling.borrow_mut().remove(workload);
                if reporter.by_hand.borrow_mut().insert(workload.clone()) {
                    of!(workload, why, "waiting for a person");
                    reporter.notice(workload, "RestartByHand", true, why.to_owned());
                }
            }
        }
    }
}
