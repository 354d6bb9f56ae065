//! Runs `render` and `apply` in a loop, with what a process needs to run unattended.
//!
//! The passes run on the caller's thread, and the input is rendered on another. The Lease, the watches and the
//! endpoints run on the runtime's worker, so that comparing a large set cannot make them miss their time.

mod backoff;
mod drift;
mod endpoints;
mod follow;
mod health;
mod input;
mod notices;
mod outline;
mod passes;
mod report;

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio::{join, select};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

pub(crate) use input::{File, Reading};

use super::client::{Connection, Held};
use super::rollout::Settings;
use super::set::Set;
use backoff::{Backoff, jittered};
use drift::DriftWatcher;
use follow::Latest;
use health::Health;
use input::Follower;
use passes::Passes;
use report::Reporter;

/// Enough for a rollout of every workload of a large set.
const WAITING_NOTICES: usize = 2048;
/// A mistake that is made in each of a hundred clusters need not be told a hundred times.
const MOST_TOLD: usize = 20;

pub(crate) struct Watcher {
    pub connection: Connection,
    pub set: Set,
    pub settings: Settings,
    pub requires_end_marker: bool,
    /// The Lease's duration, if there is to be an election.
    pub lease: Option<Duration>,
    pub resync: Duration,
    pub shutdown_delay: Duration,
    pub shutdown_timeout: Duration,
}

impl Watcher {
    /// Until a signal. The error says why it could not go on.
    pub async fn run(
        &self,
        listener: TcpListener,
        read: impl FnMut() -> Reading + Send + 'static,
    ) -> Result<(), String> {
        let (health, stop) = (Arc::new(Health::new(&self.set.name)), CancellationToken::new());
        let listen = |kind| signal(kind).map_err(|error| format!("cannot listen for signals: {error}"));
        let (mut terminate, mut interrupt) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
        let mut signalled = async || select! { _ = terminate.recv() => {} _ = interrupt.recv() => {} };
        let address = listener.local_addr().map(|address| address.to_string()).unwrap_or_default();
        info!(
            set = self.set.name,
            namespace = self.set.namespace,
            identity = self.settings.identity,
            address,
            "started"
        );
        tokio::spawn(endpoints::serve(listener, health.clone()));
        let follower = Follower::new(self.requires_end_marker);
        let input = follow::start(follower, read, health.clone());
        let input = input.map_err(|error| format!("cannot start a thread: {error}"))?;

        let shutdown = async {
            signalled().await;
            info!("stopping");
            health.is_stopping.store(true, Ordering::Relaxed);
            // A second signal cuts the delay short.
            let _ = timeout(self.shutdown_delay, signalled()).await;
            stop.cancel();
            sleep(self.shutdown_timeout).await;
            warn!("a request has not ended within `--shutdown-timeout`");
        };
        let mut following = input.clone();
        select! {
            biased;
            ended = self.work(input, &health, &stop) => ended?,
            () = shutdown => {}
            () = async { while following.changed().await.is_ok() {} } => return Err("the input is no longer followed".into()),
        }
        info!("stopped");
        Ok(())
    }

    async fn work(
        &self,
        mut input: watch::Receiver<Latest>,
        health: &Arc<Health>,
        stop: &CancellationToken,
    ) -> Result<(), String> {
        let prepared = async {
            self.reach_server().await;
            health.has_reached_server.store(true, Ordering::Relaxed);
            // One that has nothing to apply would keep the Lease from one that has.
            let _ = input.wait_for(|latest| self.lease.is_none() || latest.desired.is_some()).await;
        };
        select! {
            () = prepared => {}
            () = stop.cancelled() => return Ok(()),
        }
        let Some(duration) = self.lease else {
            self.lead(&self.connection, input, health, stop).await;
            return Ok(());
        };
        let Some(held) = stop.run_until_cancelled(self.win(duration)).await else { return Ok(()) };
        let connection = self.connection.holding(&held);
        select! {
            biased;
            lost = held.tenure.lapsed() => return Err(lost.diagnostic.message),
            () = self.lead(&connection, input, health, stop) => {}
        }
        held.free().await;
        Ok(())
    }

    async fn win(&self, duration: Duration) -> Held {
        let (id, mut known) = (self.set.lease(), None);
        let mut lease = self.connection.within(duration).lease(id.clone(), &self.settings.identity, duration);
        loop {
            let taken = match lease.holder().await {
                Ok(Some(leader)) => {
                    if known.replace(leader.clone()).as_ref() != Some(&leader) {
                        info!(lease = id.name.as_str(), leader, "standing by");
                    }
                    Ok(None)
                }
                Ok(None) => lease.take().await,
                Err(error) => Err(error),
            };
            match taken {
                Ok(Some(held)) => return held,
                Ok(None) => {}
                Err(error) => warn!(lease = id.name.as_str(), %error, "cannot claim the Lease"),
            }
            sleep(jittered(lease.period())).await;
        }
    }

    async fn reach_server(&self) {
        let mut backoff = Backoff::up_to(Duration::from_secs(8));
        while let Err(error) = self.connection.served("", "ConfigMap").await {
            warn!(error = error.diagnostic.message, hint = error.diagnostic.hint, "cannot reach the API server");
            sleep(backoff.wait()).await;
        }
    }

    async fn lead(
        &self,
        connection: &Connection,
        mut input: watch::Receiver<Latest>,
        health: &Arc<Health>,
        stop: &CancellationToken,
    ) {
        info!("leading");
        health.leader.set(1);
        let (notices, queue) = mpsc::channel(WAITING_NOTICES);
        let passing = async {
            let reporter = Reporter::new(health, notices, self.set.parent());
            let passes = Passes {
                connection,
                set: &self.set,
                settings: &self.settings,
                resync: self.resync,
                input: input.clone(),
                drift: DriftWatcher::new(self.connection.client(), health.clone()),
                reporter: &reporter,
                health,
                stop,
            };
            let mistakes = async {
                input.mark_changed();
                while input.changed().await.is_ok() {
                    reporter.passed_over(&input.borrow_and_update().errors);
                }
                pending().await
            };
            select! { () = passes.run() => {} () = mistakes => {} }
        };
        join!(passing, notices::record(&self.connection, &self.settings.identity, queue));
    }
}
