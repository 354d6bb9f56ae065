//! Keeps two runs from writing to one set at once.

use std::time::Duration;

use tokio::select;

use super::{Deadline, Event, Run};
use crate::cluster::client::{Class, Error, Lease};
use crate::diagnostic::{codes, quoted};

/// How long the next run waits for one that has died.
const DURATION: Duration = Duration::from_secs(15);

/// A run plans while the Lease is free, and takes it only if there is something to write.
pub(crate) struct Lock<'a> {
    run: Run<'a>,
    /// A dry run needs none, and nor does a run that is part of a longer one.
    lease: Option<Lease>,
    /// An account that may not read the Lease may still find that there is nothing to do.
    refusal: Option<Error>,
}

impl<'a> Lock<'a> {
    pub fn new(run: Run<'a>) -> Lock<'a> {
        let Run { connection, set, settings, .. } = run;
        let is_needed = !settings.dry_run && !connection.holds_lease();
        Lock {
            run,
            refusal: None,
            lease: is_needed.then(|| connection.lease(set.lease(), &settings.identity, DURATION)),
        }
    }

    pub async fn until_free(&mut self) -> Result<(), Error> {
        let Some(lease) = &mut self.lease else { return Ok(()) };
        let (id, mut deadline) = (self.run.set.lease(), Deadline::new(self.run).at_least(DURATION + lease.period()));
        loop {
            let holder = match lease.holder().await {
                Err(error) if error.class == Class::Refused => {
                    self.refusal = Some(error);
                    None
                }
                holder => holder?,
            };
            let Some(holder) = holder else { break };
            let why = format!("{} holds it", quoted(&holder));
            if !deadline.wait(&id, &format!("{why}; if that is a watcher, it keeps it until it stops")).await? {
                let hint = "wait for that run; if it is a watcher, change its input instead, or stop it";
                return Err(Error::new(Class::Retry, codes::LOCKED, format!("{id} is not free: {why}"), hint));
            }
        }
        if deadline.has_reported() {
            self.run.journal.event(Event::Ready(&id));
        }
        Ok(())
    }

    /// Does `work` with the Lease. It returns `None` instead if another run has had that since [`Lock::until_free`],
    /// as what was read in between may no longer hold.
    pub async fn try_with(
        &mut self,
        work: impl AsyncFnOnce(Run<'_>) -> Result<(), Vec<Error>>,
    ) -> Result<Option<()>, Vec<Error>> {
        let Some(lease) = &mut self.lease else { return work(self.run).await.map(Some) };
        Error::unless_none(self.refusal.take())?;
        let Some(held) = lease.take().await? else { return Ok(None) };
        let connection = &self.run.connection.holding(&held);
        let outcome = select! {
            biased;
            lost = held.tenure.taken() => Err(lost.into()),
            outcome = work(Run { connection, ..self.run }) => outcome,
        };
        held.free().await;
        outcome.map(Some)
    }

    /// For work that does its own reading.
    pub async fn with(mut self, work: impl AsyncFn(Run<'_>) -> Result<(), Vec<Error>>) -> Result<(), Vec<Error>> {
        loop {
            self.until_free().await?;
            if self.try_with(&work).await?.is_some() {
                return Ok(());
            }
        }
    }
}
