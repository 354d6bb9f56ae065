//! Looks for the fault during one wait. It looks seldom, so that a fleet that waits makes few requests.

use std::cell::Cell;
use std::time::Duration;

use tokio::time::Instant;

use super::Run;
use super::blame::{Fault, Severity, fault_of};
use super::readiness::scaled_down;
use crate::cluster::client::ApiObject;

/// The bounds of the time between two looks, each of which lists pods and events.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// The looks that all waits of a run share: a minute's worth at once, and then one each second.
#[derive(Default)]
pub(super) struct Allowance {
    /// When the looks so far would have ended, had they been a second apart.
    spent_until: Cell<Option<Instant>>,
}

impl Allowance {
    fn take(&self, now: Instant) -> bool {
        let from = self.spent_until.get().map_or(now, |until| until.max(now));
        let is_left = from < now + Duration::from_secs(60);
        if is_left {
            self.spent_until.set(Some(from + Duration::from_secs(1)));
        }
        is_left
    }
}

#[derive(Default)]
pub(super) struct FaultFinder {
    /// Why it waits, and since when for that reason.
    began: Option<(String, Instant)>,
    next_look: Duration,
    found: Option<Fault>,
    /// The last fault that was more than a slow start. A Job that gives up deletes the pod that showed it.
    last_grave: Option<Fault>,
}

impl FaultFinder {
    /// `why`, and the fault that was last found in `suspect`.
    pub async fn progress(&mut self, run: Run<'_>, why: &str, suspect: &ApiObject) -> String {
        if self.began.as_ref().is_none_or(|(before, _)| before != why) {
            (self.began, self.found) = (Some((why.to_owned(), Instant::now())), None);
            self.next_look = SHORTEST_PAUSE;
        }
        let spent = self.began.as_ref().map_or(Duration::ZERO, |(_, since)| since.elapsed());
        if spent >= self.next_look && run.journal.fault_looks.take(Instant::now()) {
            self.next_look = spent + (spent / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            let found = fault_of(run.connection, run.desired, suspect).await;
            self.found = found.filter(|it| it.severity > Severity::Starting);
            let grave = self.found.clone().filter(|it| it.severity >= Severity::Restarted);
            self.last_grave = grave.or(self.last_grave.take());
        }
        explained(run, why, suspect, self.found.as_ref())
    }

    /// `why`, and the fault in `suspect` now that the wait has failed.
    pub async fn final_reason(&self, run: Run<'_>, why: &str, suspect: &ApiObject) -> String {
        let found = fault_of(run.connection, run.desired, suspect).await;
        let is_job_without_pod =
            suspect.condition("Failed").is_some() && found.as_ref().is_none_or(|it| it.severity < Severity::Exited);
        match self.last_grave.as_ref().filter(|_| is_job_without_pod) {
            Some(earlier) => format!("{why}; when last seen failing, {earlier}"),
            None => explained(run, why, suspect, found.as_ref()),
        }
    }
}

fn explained(run: Run<'_>, why: &str, suspect: &ApiObject, fault: Option<&Fault>) -> String {
    let scaled = run.desired.get(&suspect.id).and_then(|wanted| scaled_down(wanted, suspect));
    match scaled.filter(|it| it != why).or(fault.map(Fault::to_string)) {
        Some(cause) => format!("{why}; {cause}"),
        None => why.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fleet_that_waits_looks_for_faults_once_a_second() {
        let (allowance, start) = (Allowance::default(), Instant::now());
        let granted = |at| (0..1000).filter(|_| allowance.take(start + Duration::from_secs(at))).count();
        assert_eq!([0, 0, 5, 3600].map(granted), [60, 0, 5, 60]);
    }
}
