//! Times one wait. It looks often at first, and then seldom, so that it ends at most a twentieth late.

use std::time::Duration;

use tokio::time::Instant;

use super::{Event, Run};
use crate::cluster::client::{ApiObject, Class, Error};
use crate::diagnostic::{codes, quoted};
use crate::k8s::Id;

const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub(crate) struct Deadline<'a> {
    run: Run<'a>,
    since: Instant,
    limit: Duration,
    /// The reason that was last reported.
    told: Option<String>,
    /// When something is expected to happen, so that no pause should go past it.
    expected: Option<Instant>,
}

impl<'a> Deadline<'a> {
    pub fn new(run: Run<'a>) -> Deadline<'a> {
        Deadline { run, since: Instant::now(), limit: run.settings.timeout, told: None, expected: None }
    }

    pub(super) fn at_least(self, time: Duration) -> Deadline<'a> {
        Deadline { limit: self.limit.max(time), ..self }
    }

    pub(super) fn renew(&mut self) {
        self.since = Instant::now();
    }

    pub(super) fn expect_in(&mut self, time: Option<Duration>) {
        self.expected = time.map(|time| Instant::now() + time);
    }

    pub(super) fn has_reported(&self) -> bool {
        self.told.is_some()
    }

    /// Returns false once the time is up.
    pub async fn pause(&self) -> Result<bool, Error> {
        let spent = self.since.elapsed();
        let Some(left) = self.limit.checked_sub(spent) else { return Ok(false) };
        let until_expected = self.expected.map_or(LONGEST_PAUSE, |at| at.saturating_duration_since(Instant::now()));
        self.run
            .connection
            .pause((spent / 20).min(until_expected).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(left))
            .await?;
        Ok(true)
    }

    /// Reports `why` if that is new, and pauses.
    pub async fn wait(&mut self, workload: &Id, why: &str) -> Result<bool, Error> {
        if self.told.as_deref() != Some(why) {
            self.run.journal.event(Event::Waiting { workload, why });
            self.told = Some(why.to_owned());
        }
        self.pause().await
    }

    /// Waits until what has been deleted is no longer there. If the time is up first, it returns the object.
    pub async fn until_gone(mut self, deleted: &ApiObject) -> Result<Option<ApiObject>, Error> {
        while let Some(live) =
            self.run.connection.get(&deleted.id).await?.filter(|it| it.metadata.uid == deleted.metadata.uid)
        {
            if !self.wait(&deleted.id, "it is still being deleted").await? {
                return Ok(Some(live));
            }
        }
        Ok(None)
    }

    pub fn missed(&self, id: &Id, step: &str, why: &str) -> Error {
        let message = format!("{id} (step {}) is not ready after {:?}: {why}", quoted(step), self.run.settings.timeout);
        let hint = "fix the input or undo the change, and apply again; if it is only slow, raise `--timeout`";
        Error::new(Class::NotReady, codes::NOT_READY, message, hint)
    }
}
