//! A workload that was written, to one that is ready or to the reason why it is not.

use std::time::Duration;

use tokio::time::Instant;

use super::apply::Run;
use super::blame::{Fault, Severity, fault_of};
use super::desired::Wanted;
use super::error::Class;
use super::live::{LiveObject, find};
use super::pods::runs_unready;
use super::readiness::{Readiness, Workload, readiness_for, scaled_down};
use super::rolling::Turn;
use super::steps::Step;
use super::{Connection, Desired, Error, Event, Id};
use crate::diagnostic::{codes, quoted};
use crate::formats::shell::word;
use crate::model::Rule;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// The bounds of the time between two looks for the fault, each of which lists pods and events.
const SHORTEST_INQUIRY_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_INQUIRY_PAUSE: Duration = Duration::from_secs(20);

/// The time left for one thing to happen. It looks often at first, and then seldom.
pub(super) struct Patience {
    timeout: Duration,
    since: Instant,
    /// The reason that the observer last got.
    told: Option<String>,
}

impl Patience {
    pub fn new(timeout: Duration) -> Patience {
        Patience { timeout, since: Instant::now(), told: None }
    }

    fn renew(&mut self) {
        self.since = Instant::now();
    }

    /// False once the time is up.
    pub async fn pause(&mut self, connection: &Connection) -> Result<bool, Error> {
        let spent = self.since.elapsed();
        let Some(left) = self.timeout.checked_sub(spent) else { return Ok(false) };
        connection.pause((spent / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(left)).await?;
        Ok(true)
    }

    pub async fn wait(&mut self, run: &Run<'_>, workload: &Id, why: &str) -> Result<bool, Error> {
        if self.told.as_deref() != Some(why) {
            run.observer.event(Event::Waiting { workload, why });
            self.told = Some(why.to_owned());
        }
        self.pause(run.connection).await
    }

    pub fn run_out(&self, id: &Id, step: &str, why: &str) -> Error {
        let message = format!("{id} (step {}) is not ready after {:?}: {why}", quoted(step), self.timeout);
        let hint = "mend or revert the input and apply again; if it is only slow, raise `--timeout`";
        Error::new(Class::NotReady, codes::NOT_READY, message, hint)
    }
}

/// Finds what is at fault during one wait. It looks seldom, so that a fleet that waits makes few requests.
#[derive(Default)]
pub(super) struct Inquiry {
    /// Why it waits, and since when for that reason.
    began: Option<(String, Instant)>,
    next_look: Duration,
    found: Option<Fault>,
    /// The last fault that was more than a slow start. A Job that gives up deletes the pod that showed it.
    last_grave: Option<Fault>,
}

impl Inquiry {
    /// `why`, and the fault that was last found in `suspect`.
    pub async fn progress(&mut self, run: &Run<'_>, why: &str, suspect: &LiveObject) -> String {
        if self.began.as_ref().is_none_or(|(before, _)| before != why) {
            (self.began, self.found) = (Some((why.to_owned(), Instant::now())), None);
            self.next_look = SHORTEST_INQUIRY_PAUSE;
        }
        let spent = self.began.as_ref().map_or(Duration::ZERO, |(_, since)| since.elapsed());
        if spent >= self.next_look {
            self.next_look = spent + (spent / 4).clamp(SHORTEST_INQUIRY_PAUSE, LONGEST_INQUIRY_PAUSE);
            let found = fault_of(run.connection, run.desired, suspect).await;
            self.found = found.filter(|it| it.severity > Severity::Starting);
            let grave = self.found.clone().filter(|it| it.severity >= Severity::Restarted);
            self.last_grave = grave.or(self.last_grave.take());
        }
        explained(run, why, suspect, self.found.as_ref())
    }

    /// `why`, and the fault in `suspect` now that the wait has failed.
    pub async fn verdict(&self, run: &Run<'_>, why: &str, suspect: &LiveObject) -> String {
        let found = fault_of(run.connection, run.desired, suspect).await;
        let is_job_without_pod = Workload::of(suspect).condition("Failed").is_some()
            && found.as_ref().is_none_or(|it| it.severity < Severity::Exited);
        match self.last_grave.as_ref().filter(|_| is_job_without_pod) {
            Some(earlier) => format!("{why}; when last seen failing, {earlier}"),
            None => explained(run, why, suspect, found.as_ref()),
        }
    }
}

fn explained(run: &Run<'_>, why: &str, suspect: &LiveObject, fault: Option<&Fault>) -> String {
    let scaled = run.desired.get(&suspect.id).and_then(|wanted| scaled_down(wanted, suspect));
    match scaled.filter(|it| it != why).or(fault.map(Fault::to_string)) {
        Some(cause) => format!("{why}; {cause}"),
        None => why.to_owned(),
    }
}

impl Run<'_> {
    pub(super) async fn settle(&self, wanted: &Wanted, step: &Step) -> Result<(), Error> {
        let (id, mut patience) = (&wanted.id, Patience::new(self.settings.timeout));
        // A fleet at rest takes no request beyond the lists.
        let known = self.live.objects.get(id).filter(|_| !self.plan.writes.contains_key(id));
        let settled = match known.map(|live| readiness_for(wanted, live)) {
            Some(settled @ (Readiness::Ready | Readiness::ByHand(_))) => settled,
            _ => self.follow(wanted, step, &mut patience).await?,
        };
        let is_new = self.outcome.borrow().by_hand.iter().all(|(other, _)| other != id);
        match settled {
            Readiness::ByHand(why) if is_new => {
                self.observer.event(Event::ByHand { workload: id, why: &why });
                self.outcome.borrow_mut().by_hand.push((id.clone(), why));
            }
            _ if patience.told.is_some() => self.observer.event(Event::Ready(id)),
            _ => {}
        }
        Ok(())
    }

    /// Until it is `Ready` or `ByHand`.
    async fn follow(&self, wanted: &Wanted, step: &Step, patience: &mut Patience) -> Result<Readiness, Error> {
        let (id, mut furthest, mut inquiry) = (&wanted.id, 0, Inquiry::default());
        loop {
            let (live, turn) = match self.look(wanted).await {
                Ok(Some(seen)) => seen,
                Ok(None) if cleans_up(wanted) => return Ok(Readiness::Ready),
                Ok(None) => return Err(Error::raced(format!("{id} was deleted while it was awaited"))),
                // A rollout outlasts an API server's restart.
                Err(error) if error.diagnostic.code == codes::UNREACHABLE.name => {
                    if patience.wait(self, id, &error.diagnostic.message).await? {
                        continue;
                    }
                    return Err(error);
                }
                Err(error) => return Err(error),
            };
            let (why, peer) = match (turn, readiness_for(wanted, &live)) {
                (Turn::Taken, _) => {
                    furthest = 0;
                    patience.renew();
                    patience.pause(self.connection).await?;
                    continue;
                }
                (Turn::None, Readiness::Waiting(_))
                    if stands_by(self.connection, self.desired, wanted, &live, step).await? =>
                {
                    return Ok(Readiness::Ready);
                }
                (Turn::Held(why), _) | (Turn::None, Readiness::Waiting(why)) => (why, None),
                (Turn::HeldBy(why, peer), _) => (why, Some(peer)),
                (Turn::None, Readiness::Failed(why)) => {
                    return Err(failed(id, &inquiry.verdict(self, &why, &live).await));
                }
                (Turn::None, settled) => return Ok(settled),
            };
            let workload = Workload::of(&live);
            if workload.is_observed() && workload.progress() > furthest {
                furthest = workload.progress();
                patience.renew();
            }
            let suspect = peer.as_ref().unwrap_or(&live);
            if !patience.wait(self, id, &inquiry.progress(self, &why, suspect).await).await? {
                return Err(patience.run_out(id, &step.name, &inquiry.verdict(self, &why, suspect).await));
            }
        }
    }

    async fn look(&self, wanted: &Wanted) -> Result<Option<(LiveObject, Turn)>, Error> {
        let Some(live) = self.connection.get(&wanted.id).await? else { return Ok(None) };
        let turn = if live.id.is("apps", "StatefulSet") { self.roll(wanted, &live).await? } else { Turn::None };
        Ok(Some((live, turn)))
    }
}

/// Of a pair with failover only the leader is ever ready. The other has done its part once it runs.
pub(super) async fn stands_by(
    connection: &Connection,
    desired: &Desired,
    wanted: &Wanted,
    live: &LiveObject,
    step: &Step,
) -> Result<bool, Error> {
    let is_standby = |wanted: &&Wanted| wanted.has(|rule| *rule == Rule::Standby);
    if !is_standby(&wanted) || !runs_unready(connection, live).await? {
        return Ok(false);
    }
    let peers = step.objects.iter().map(|&index| &desired.objects[index]).filter(is_standby);
    let pair = find(connection, peers.map(|it| &it.id)).await?;
    Ok(pair.values().any(|it| desired.get(&it.id).is_some_and(|peer| readiness_for(peer, it) == Readiness::Ready)))
}

/// A Job that Kubernetes deletes once it has finished.
fn cleans_up(wanted: &Wanted) -> bool {
    serde_json::from_str(&wanted.text).is_ok_and(|job: Workload| job.spec.ttl_seconds_after_finished.is_some())
}

fn failed(id: &Id, why: &str) -> Error {
    let (namespace, name, kind) = (word(&id.namespace), word(&id.name), id.kind.to_lowercase());
    let hint = format!(
        "read `kubectl -n {namespace} logs {kind}/{name}`; to run it again as it is, delete it and apply again"
    );
    Error::new(Class::NotReady, codes::NOT_READY, format!("{id} has failed: {why}"), hint)
}
