//! Elects a leader with a Lease, by the rules that Kubernetes' own controllers follow.
//!
//! Every write names the version that it read, so two cannot both win. Expiry is timed from when a
//! change was seen here, and never from the Lease's timestamps, so the nodes' clocks need not agree.
//! `kube-lease-manager` has neither this clock nor a deadline for renewing.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta};
use k8s_openapi::jiff::Timestamp;
use kube::api::PostParams;
use kube::{Api, Client};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use super::backoff::jittered;

pub(super) struct Election {
    api: Api<Lease>,
    name: String,
    identity: String,
    duration: Duration,
    /// What the Lease last said, and since when. It outlives a Lease that is deleted under its holder.
    observed: (LeaseSpec, Instant),
    /// When the last claim that succeeded was begun.
    renewed: Instant,
}

/// Why this process may no longer act.
pub(super) struct Lost(pub String);

enum Holder {
    Us,
    Other(String),
}

impl Election {
    pub fn new(client: Client, namespace: &str, name: String, identity: String, duration: Duration) -> Election {
        let (api, now) = (Api::namespaced(client, namespace), Instant::now());
        Election { api, name, identity, duration, observed: (LeaseSpec::default(), now), renewed: now }
    }

    /// 2 s of the usual 15.
    fn period(&self) -> Duration {
        self.duration * 2 / 15
    }

    /// 10 s of the usual 15. The rest is for a request that is still on its way.
    fn deadline(&self) -> Duration {
        self.duration * 2 / 3
    }

    /// Whether it was won before `stop`.
    pub async fn win(&mut self, stop: &CancellationToken) -> bool {
        let mut known = None;
        loop {
            match timeout(self.deadline() / 2, self.claim()).await {
                Ok(Ok(Holder::Us)) => return true,
                Ok(Ok(Holder::Other(leader))) if known.as_ref() != Some(&leader) => {
                    info!(lease = self.name, leader, "standing by");
                    known = Some(leader);
                }
                Ok(Ok(Holder::Other(_))) => {}
                Ok(Err(error)) => warn!(lease = self.name, %error, "cannot claim the Lease"),
                Err(_) => warn!(lease = self.name, error = "no answer", "cannot claim the Lease"),
            }
            if timeout(jittered(self.period()), stop.cancelled()).await.is_ok() {
                return false;
            }
        }
    }

    /// Renews it until `done`, and then frees it, so that the next leader need not wait.
    pub async fn hold(mut self, mut done: oneshot::Receiver<()>) -> Result<(), Lost> {
        let has_ended = loop {
            if let Ok(word) = timeout(self.period(), &mut done).await {
                break word.is_ok();
            }
            let deadline = self.renewed + self.deadline();
            // A process that was paused finds its time gone before it asks.
            if Instant::now() >= deadline {
                return Err(Lost(format!("it was not renewed for {:?}", self.deadline())));
            }
            // One connection that hangs must leave time to try another.
            match timeout_at(deadline.min(Instant::now() + self.deadline() / 2), self.claim()).await {
                Ok(Ok(Holder::Us)) => {}
                Ok(Ok(Holder::Other(leader))) => return Err(Lost(format!("`{leader}` holds it"))),
                Ok(Err(error)) => warn!(lease = self.name, %error, "cannot renew the Lease"),
                Err(_) => warn!(lease = self.name, error = "no answer", "cannot renew the Lease"),
            }
        };
        // Without word that the work has ended, a request of it may be on its way, and the Lease must run out.
        if has_ended && let Err(error) = self.free().await {
            warn!(lease = self.name, %error, "cannot free the Lease");
        }
        Ok(())
    }

    async fn claim(&mut self) -> kube::Result<Holder> {
        let begun = Instant::now();
        let found = self.api.get_opt(&self.name).await?;
        if let Some(spec) = found.as_ref().map(|lease| lease.spec.clone().unwrap_or_default())
            && spec != self.observed.0
        {
            self.observed = (spec, Instant::now());
        }
        let (spec, since) = &self.observed;
        let holder = spec.holder_identity.clone().unwrap_or_default();
        let is_ours = holder == self.identity;
        let lasts = spec.lease_duration_seconds.and_then(|it| it.try_into().ok()).map(Duration::from_secs);
        if !is_ours && !holder.is_empty() && since.elapsed() < lasts.unwrap_or(self.duration) {
            return Ok(Holder::Other(holder));
        }
        let now = Some(MicroTime(Timestamp::now()));
        let spec = LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: Some(self.duration.as_secs_f64().ceil() as i32),
            acquire_time: if is_ours { spec.acquire_time.clone() } else { now.clone() },
            renew_time: now,
            lease_transitions: Some(spec.lease_transitions.map_or(0, |count| count.saturating_add((!is_ours).into()))),
            ..LeaseSpec::default()
        };
        let (options, claim) = (PostParams::default(), Some(spec.clone()));
        match found {
            Some(lease) => self.api.replace(&self.name, &options, &Lease { spec: claim, ..lease }).await?,
            None => {
                let metadata = ObjectMeta { name: Some(self.name.clone()), ..ObjectMeta::default() };
                self.api.create(&options, &Lease { metadata, spec: claim }).await?
            }
        };
        (self.observed, self.renewed) = ((spec, begun), begun);
        Ok(Holder::Us)
    }

    async fn free(&self) -> kube::Result<()> {
        let mut lease = self.api.get(&self.name).await?;
        let spec = lease.spec.get_or_insert_default();
        if spec.holder_identity.take_if(|holder| *holder == self.identity).is_some() {
            self.api.replace(&self.name, &PostParams::default(), &lease).await?;
        }
        Ok(())
    }
}
