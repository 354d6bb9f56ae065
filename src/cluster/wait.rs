//! A workload that was written, to one that is ready or to the reason why it is not.

use std::time::Duration;

use tokio::time::Instant;

use super::apply::Run;
use super::desired::Wanted;
use super::error::Class;
use super::live::{LiveObject, find};
use super::pods::{culprit, runs_unready};
use super::readiness::{Readiness, Workload, readiness};
use super::rolling::Turn;
use super::steps::Step;
use super::{Connection, Desired, Error, Event, Id};
use crate::diagnostic::{codes, quoted};
use crate::formats::shell::word;
use crate::model::Rule;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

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

impl Run<'_> {
    pub(super) async fn settle(&self, wanted: &Wanted, step: &Step) -> Result<(), Error> {
        let (id, mut patience) = (&wanted.id, Patience::new(self.settings.timeout));
        // A fleet at rest takes no request beyond the lists.
        let known = self.live.objects.get(id).filter(|_| !self.plan.writes.contains_key(id)).map(readiness);
        let settled = match known {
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
        let (id, mut furthest) = (&wanted.id, 0);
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
            let why = match (turn, readiness(&live)) {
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
                (Turn::Held(why), _) | (Turn::None, Readiness::Waiting(why)) => why,
                (Turn::None, Readiness::Failed(why)) => return Err(failed(id, &self.blamed(why, &live).await)),
                (Turn::None, settled) => return Ok(settled),
            };
            let workload = Workload::of(&live);
            if workload.is_observed() && workload.progress() > furthest {
                furthest = workload.progress();
                patience.renew();
            }
            if !patience.wait(self, id, &why).await? {
                return Err(patience.run_out(id, &step.name, &self.blamed(why, &live).await));
            }
        }
    }

    async fn look(&self, wanted: &Wanted) -> Result<Option<(LiveObject, Turn)>, Error> {
        let Some(live) = self.connection.get(&wanted.id).await? else { return Ok(None) };
        let turn = if live.id.is("apps", "StatefulSet") { self.roll(wanted, &live).await? } else { Turn::None };
        Ok(Some((live, turn)))
    }

    /// `why`, and the pod that is at fault if one can be found.
    pub(super) async fn blamed(&self, why: String, workload: &LiveObject) -> String {
        match culprit(self.connection, workload).await {
            Ok(Some(pod)) => format!("{why}; {pod}"),
            _ => why,
        }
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
    Ok(pair.values().any(|it| readiness(it) == Readiness::Ready))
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
