//! Lets one process write at a time, by a Lease and the rules that Kubernetes' own controllers follow.
//!
//! Every write names the version that it read, so two cannot both win. Expiry is timed from when a
//! change was seen here, and never from the Lease's timestamps, so the nodes' clocks need not agree.
//! `kube-lease-manager` has neither this clock nor a deadline for renewing.

use std::time::{Duration, SystemTime};

use k8s_openapi::api::coordination::v1::{self, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::Resource as _;
use kube::api::{GetParams, PostParams};
use kube::core::{Request, Status};
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout};
use tracing::warn;

use super::refusal::message;
use super::transport::{Transport, parse};
use super::{Class, Error};
use crate::diagnostic::{codes, quoted};
use crate::k8s::Id;

pub(crate) struct Lease {
    transport: Transport,
    id: Id,
    identity: String,
    duration: Duration,
    /// As it was last read or written, if it exists.
    stored: Option<v1::Lease>,
    /// What it last said, and since when. That outlives a Lease that is deleted under its holder.
    observed: (LeaseSpec, Instant),
}

/// A Lease that is being renewed. If this is dropped, it runs out.
pub(crate) struct Held {
    pub tenure: Tenure,
    done: oneshot::Sender<()>,
    renewals: JoinHandle<()>,
}

/// Whether this process may write.
#[derive(Clone)]
pub(crate) struct Tenure {
    /// The last renewal, or how the Lease was lost.
    state: watch::Receiver<Result<Moment, String>>,
    /// Two thirds of the duration. The rest is for a request that is still on its way.
    lasts: Duration,
}

/// By both clocks, since the steady one stands still while a machine sleeps.
#[derive(Clone, Copy)]
struct Moment(Instant, SystemTime);

impl Moment {
    fn now() -> Moment {
        Moment(Instant::now(), SystemTime::now())
    }

    fn elapsed(self) -> Duration {
        self.0.elapsed().max(self.1.elapsed().unwrap_or_default())
    }
}

impl Lease {
    pub(super) fn new(transport: Transport, id: Id, identity: &str, duration: Duration) -> Lease {
        let observed = (LeaseSpec::default(), Instant::now());
        Lease { transport, id, identity: identity.to_owned(), duration, stored: None, observed }
    }

    /// 2 s of the usual 15.
    pub fn period(&self) -> Duration {
        self.duration * 2 / 15
    }

    /// Reads it, and returns the other process that holds it, if one does.
    pub async fn holder(&mut self) -> Result<Option<String>, Error> {
        self.read().await?;
        let (spec, since) = &self.observed;
        let lasts = spec.lease_duration_seconds.and_then(|it| it.try_into().ok()).map(Duration::from_secs);
        let other = spec.holder_identity.clone().filter(|holder| !holder.is_empty() && *holder != self.identity);
        Ok(other.filter(|_| since.elapsed() < lasts.unwrap_or(self.duration)))
    }

    /// Takes it, unless another has written it since [`Lease::holder`] found it free.
    pub async fn take(&mut self) -> Result<Option<Held>, Error> {
        let (begun, now) = (Moment::now(), Some(MicroTime(Timestamp::now())));
        let spec = LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: Some(self.duration.as_secs_f64().ceil() as i32),
            acquire_time: now.clone(),
            renew_time: now,
            lease_transitions: Some(self.observed.0.lease_transitions.map_or(0, |count| count.saturating_add(1))),
            ..LeaseSpec::default()
        };
        if !self.write(spec).await? {
            return Ok(None);
        }
        let ((state, receiver), (done, is_done)) = (watch::channel(Ok(begun)), oneshot::channel());
        // Neither a stop nor a queue of other requests may hold up a renewal.
        let transport = Transport::new(self.transport.link.clone()).within(Duration::ZERO);
        let (id, identity, stored) = (self.id.clone(), self.identity.clone(), self.stored.clone());
        let own = Lease { transport, id, identity, stored, observed: self.observed.clone(), ..*self };
        let tenure = Tenure { state: receiver, lasts: self.duration * 2 / 3 };
        Ok(Some(Held { tenure, done, renewals: tokio::spawn(own.hold(state, is_done)) }))
    }

    async fn hold(mut self, state: watch::Sender<Result<Moment, String>>, mut done: oneshot::Receiver<()>) {
        let has_ended = loop {
            if let Ok(word) = timeout(self.period(), &mut done).await {
                break word.is_ok();
            }
            let begun = Moment::now();
            match self.change(|spec| spec.renew_time = Some(MicroTime(Timestamp::now()))).await {
                Ok(Ok(())) => state.send_modify(|state| *state = Ok(begun)),
                Ok(Err(how)) => return state.send_modify(|state| *state = Err(how)),
                Err(error) => warn!(lease = self.id.name.as_str(), %error, "cannot renew the Lease"),
            }
        };
        // Without word that the work has ended, a request of it may be on its way, and the Lease must run out.
        if has_ended && let Err(error) = self.change(|spec| spec.holder_identity = None).await {
            warn!(lease = self.id.name.as_str(), %error, "cannot free the Lease");
        }
    }

    /// Changes it while it is ours, and otherwise says how it was lost.
    async fn change(&mut self, edit: impl Fn(&mut LeaseSpec)) -> Result<Result<(), String>, Error> {
        loop {
            let mut spec = self.observed.0.clone();
            edit(&mut spec);
            if self.write(spec).await? {
                return Ok(Ok(()));
            }
            // The other writer may be a request of our own whose answer never came.
            self.read().await?;
            match &self.observed.0.holder_identity {
                Some(holder) if *holder == self.identity => {}
                Some(holder) => return Ok(Err(format!("{} holds it", quoted(holder)))),
                None => return Ok(Err("another run has held it".to_owned())),
            }
            if self.stored.is_none() {
                return Ok(Err("it was deleted".to_owned()));
            }
        }
    }

    fn requests(&self) -> Request {
        Request::new(v1::Lease::url_path(&(), Some(&self.id.namespace)))
    }

    async fn read(&mut self) -> Result<(), Error> {
        self.stored = match self.transport.send(self.requests().get(&self.id.name, &GetParams::default()), None).await?
        {
            Ok(body) => Some(parse(&body)?),
            Err(status) if status.code == 404 => None,
            Err(status) => return Err(self.refused(&status)),
        };
        let spec = self.stored.as_ref().map(|lease| lease.spec.clone().unwrap_or_default());
        if let Some(spec) = spec.filter(|spec| *spec != self.observed.0) {
            self.observed = (spec, Instant::now());
        }
        Ok(())
    }

    /// Returns false if it is no longer as it was read.
    async fn write(&mut self, spec: LeaseSpec) -> Result<bool, Error> {
        let mut lease = v1::Lease { spec: Some(spec.clone()), ..self.stored.clone().unwrap_or_default() };
        lease.metadata.name = Some(self.id.name.to_string());
        let (options, body) = (PostParams::default(), serde_json::to_vec(&lease).expect("a Lease has a form in JSON"));
        let request = match self.stored {
            Some(_) => self.requests().replace(&self.id.name, &options, body),
            None => self.requests().create(&options, body),
        };
        match self.transport.send(request, None).await? {
            Ok(body) => (self.stored, self.observed) = (Some(parse(&body)?), (spec, Instant::now())),
            Err(status) if status.code == 409 || (status.code == 404 && self.stored.is_some()) => return Ok(false),
            Err(status) => return Err(self.refused(&status)),
        }
        Ok(true)
    }

    fn refused(&self, status: &Status) -> Error {
        let mut error = Error::answered(&format!("take {}", self.id), status, &message(status));
        if status.code == 403 && status.message.contains(" cannot ") {
            error.diagnostic.hint =
                "grant `get`, `create` and `update` on `leases` of `coordination.k8s.io`".to_owned();
        }
        error
    }
}

impl Held {
    /// Frees it, so that the next run need not wait. If the server does not answer soon, it runs out instead.
    pub async fn free(self) {
        let _ = self.done.send(());
        let _ = timeout(self.tenure.lasts / 2, self.renewals).await;
    }
}

impl Tenure {
    /// Waits for a renewal if the last is too old, as after an outage. One succeeds only if no other run came between.
    pub(super) async fn fresh(&self, patience: Duration) -> Result<(), Error> {
        let mut state = self.state.clone();
        let is_known = state.wait_for(|state| state.as_ref().map_or(true, |it| it.elapsed() < self.lasts));
        match timeout(patience, async { is_known.await.map(|state| state.clone()) }).await {
            Ok(Ok(Ok(_))) => Ok(()),
            Ok(Ok(Err(how))) => Err(lost(&how)),
            Ok(Err(_)) | Err(_) => Err(lost(&self.overdue())),
        }
    }

    /// Returns once another process has had the Lease.
    pub async fn taken(&self) -> Error {
        let state = self.state.clone().wait_for(Result::is_err).await.map(|state| state.clone());
        lost(&state.ok().and_then(Result::err).unwrap_or_else(|| self.overdue()))
    }

    /// Returns once another process has had the Lease, or soon could.
    pub async fn lapsed(&self) -> Error {
        loop {
            let left = self.state.borrow().as_ref().map_or(Some(self.lasts), |it| self.lasts.checked_sub(it.elapsed()));
            let Some(left) = left else { return lost(&self.overdue()) };
            tokio::select! { biased; () = sleep(left) => {} error = self.taken() => return error }
        }
    }

    fn overdue(&self) -> String {
        format!("it was not renewed for {:?}", self.lasts)
    }
}

fn lost(how: &str) -> Error {
    let hint = "run it again only if your input is the newer one";
    Error::new(Class::Lost, codes::LOCKED, format!("the Lease is lost: {how}"), hint)
}
