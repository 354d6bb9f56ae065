//! Applies the last good input, waits for a reason to do so again, and backs off after a failure.

use std::sync::Arc;
use std::time::Duration;

use tokio::select;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;
use tracing::{debug, info};

use super::backoff::{Backoff, jittered};
use super::drift::{DriftWatcher, News};
use super::follow::Latest;
use super::health::{Ending, Health};
use super::report::{Pass, Reporter};
use crate::cluster::apply::apply;
use crate::cluster::client::{Class, Connection, Error};
use crate::cluster::rollout::{Outcome, Settings};
use crate::cluster::set::{Desired, Set};
use crate::diagnostic::codes;

const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
/// Gathers a burst of changes into one pass, and paces a fight with another controller.
const BREATH: Duration = Duration::from_secs(1);

pub(super) struct Passes<'a> {
    pub connection: &'a Connection,
    pub set: &'a Set,
    pub settings: &'a Settings,
    pub resync: Duration,
    pub input: watch::Receiver<Latest>,
    pub drift: DriftWatcher,
    pub reporter: &'a Reporter<'a>,
    pub health: &'a Health,
    pub stop: &'a CancellationToken,
}

/// A pass's outcome, and how far it got.
struct Ended {
    outcome: Outcome,
    has_waited: bool,
}

impl Ended {
    fn is_interrupted(&self) -> bool {
        self.outcome.errors.iter().any(|error| error.class == Class::Stopped)
    }

    /// Whether the cluster may now be on its way to this version.
    fn was_taken_up(&self) -> bool {
        self.has_waited || self.outcome.errors.is_empty() || !self.outcome.done.is_empty()
    }
}

/// Whether the API server will not take the input, so that the version before it should stay in force.
/// Not so for a danger: a person may be following its procedure, and must not have each step undone.
fn is_unusable(error: &Error) -> bool {
    matches!(error.class, Class::Refused | Class::Unserved) && error.diagnostic.code != codes::DANGEROUS_CHANGE.name
}

impl Passes<'_> {
    /// Until `stop`.
    pub async fn run(mut self) {
        let mut backoff = Backoff::up_to(LONGEST_BACKOFF);
        let mut in_force: Option<Arc<Desired>> = None;
        let mut newest = None;
        let mut fallback: Option<Arc<Desired>> = None;
        let mut of_fallback: Vec<Error> = Vec::new();
        loop {
            select! {
                biased;
                () = self.stop.cancelled() => return,
                found = self.input_other_than(newest.as_ref()) => {
                    backoff.reset();
                    (newest, fallback) = (Some(found), None);
                }
                () = std::future::ready(()), if newest.is_some() => {}
            }
            let Some(desired) = &newest else { continue };
            self.drift.follow(fallback.iter().chain([desired]).map(Arc::as_ref));
            self.drift.forget(News::Drift);
            if in_force.as_ref().is_none_or(|it| !Arc::ptr_eq(it, desired)) {
                self.reporter.has_new_input();
            }
            let begun = Instant::now();
            let ended = self.pass(desired, desired, None, &mut backoff).await;
            if ended.was_taken_up() {
                of_fallback.clear();
                in_force = Some(desired.clone());
            }
            let Some(next) = self.conclude(desired, &ended, begun, &mut backoff) else { continue };
            self.reporter.still_fails(ended.outcome.errors.iter().chain(&of_fallback));

            fallback =
                in_force.clone().filter(|it| !Arc::ptr_eq(it, desired) && ended.outcome.errors.iter().all(is_unusable));
            if let Some(earlier) = &fallback {
                debug!("keeping the previous input in force");
                self.drift.follow([&**earlier, &**desired]);
                let kept = self.pass(earlier, desired, Some(next), &mut backoff).await;
                if kept.is_interrupted() {
                    continue;
                }
                of_fallback = kept.outcome.errors;
            }
            if !ended.outcome.errors.is_empty() {
                // Its own writes are no reason to cut the backoff short.
                self.drift.forget(News::Look);
            }
            select! {
                () = self.stop.cancelled() => {}
                _ = self.input_other_than(Some(desired)) => {}
                () = async { self.drift.hears(News::Look).await; sleep(BREATH).await } => {}
                () = sleep_until(next) => {}
            }
        }
    }

    async fn input_other_than(&self, known: Option<&Arc<Desired>>) -> Arc<Desired> {
        let mut input = self.input.clone();
        loop {
            let desired = input.borrow_and_update().desired.clone();
            if let Some(desired) = desired.filter(|it| known.is_none_or(|known| !Arc::ptr_eq(it, known))) {
                return desired;
            }
            if input.changed().await.is_err() {
                // The watcher as a whole is about to end.
                std::future::pending::<()>().await;
            }
        }
    }

    /// Applies `desired`. An input other than `newest` ends that between two requests. So do drift, a step's passing
    /// failure and `until`, but only once it has come to wait, or a stream of them would keep it from getting anywhere.
    async fn pass(
        &self,
        desired: &Desired,
        newest: &Arc<Desired>,
        until: Option<Instant>,
        backoff: &mut Backoff,
    ) -> Ended {
        let observer = Pass::new(self.reporter, desired);
        let interrupt = CancellationToken::new();
        let connection = self.connection.until(interrupt.clone());
        let while_waiting = async {
            observer.waits.cancelled().await;
            let why = select! {
                () = self.drift.hears(News::Drift) => "drift",
                // The other clusters go on through the backoff.
                () = async { observer.retryable_failure.cancelled().await; sleep(backoff.wait()).await } => "a step is tried again",
                () = sleep_until(until.unwrap_or_else(Instant::now)), if until.is_some() => "the newer input is tried again",
            };
            sleep(BREATH).await;
            why
        };
        let interruption = async {
            let why = select! {
                () = self.stop.cancelled() => "stopping",
                _ = self.input_other_than(Some(newest)) => "the input has changed",
                why = while_waiting => why,
            };
            info!(why, "pass interrupted");
            interrupt.cancel();
            std::future::pending().await
        };
        let outcome = select! {
            biased;
            never = interruption => never,
            outcome = apply(&connection, self.set, desired, self.settings, &observer) => outcome,
        };
        outcome.errors.iter().for_each(|error| observer.failed(error));
        Ended { outcome, has_waited: observer.waits.is_cancelled() }
    }

    /// Reports it. Returns when the next pass is due if nothing happens, or nothing if that is now.
    fn conclude(&self, desired: &Desired, ended: &Ended, begun: Instant, backoff: &mut Backoff) -> Option<Instant> {
        let (Outcome { done, errors, .. }, took) = (&ended.outcome, begun.elapsed());
        if ended.is_interrupted() {
            self.health.count_pass(Ending::Interrupted, took);
            return None;
        }
        let wait = if errors.is_empty() {
            // Only a pass that did something, or that ends a failure, is news.
            if self.health.synced.get() == 0 || !done.is_empty() {
                info!(written = done.len(), "synced");
            }
            self.reporter.synced(desired);
            self.health.count_pass(Ending::Synced, took);
            backoff.reset();
            jittered(self.resync)
        } else {
            let wait = backoff.wait();
            self.health.count_pass(Ending::Failed, took);
            info!(seconds = wait.as_millis() as f64 / 1e3, "backing off");
            wait
        };
        Some(Instant::now() + wait)
    }
}
