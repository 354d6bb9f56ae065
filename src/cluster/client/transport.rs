//! Sends requests: a few at a time, again after a short outage, and never after a stop.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::OptionFuture;
use http::header::WARNING;
use http_body_util::BodyExt as _;
use kube::core::Status;
use serde::de::DeserializeOwned;
use tokio::select;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::lease::Tenure;
use super::link::{LONGEST_SILENCE, Link, retry_after};
use super::refusal::{is_transient, message};
use super::{Class, Error};
use crate::diagnostic::codes;
use crate::k8s::Id;

const MOST_IN_FLIGHT: usize = 8;
/// The pauses between the tries of one request.
const PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_millis(800), Duration::from_secs(2)];
/// A request has time for this many tries that get no answer.
const SILENT_TRIES: u32 = 3;
const LEAST_PATIENCE: Duration = Duration::from_secs(15);

/// What one of kube's builders has returned.
pub(super) type Request = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

/// The server's answer, or its refusal.
pub(super) type Answer<T> = Result<T, Box<Status>>;

#[derive(Clone)]
pub(super) struct Transport {
    pub link: Arc<Link>,
    pub stop: CancellationToken,
    /// The time that one request has for all its tries.
    patience: Duration,
    /// Each write waits until this is fresh.
    pub tenure: Option<Tenure>,
    /// The server's, each with the object whose write drew it.
    pub warnings: Arc<Mutex<Vec<(Id, String)>>>,
    in_flight: Arc<Semaphore>,
}

impl Transport {
    /// It shares nothing but the link with any other.
    pub fn new(link: Arc<Link>) -> Transport {
        Transport {
            link,
            stop: CancellationToken::new(),
            patience: LONGEST_SILENCE * SILENT_TRIES,
            tenure: None,
            warnings: Arc::default(),
            in_flight: Arc::new(Semaphore::new(MOST_IN_FLIGHT)),
        }
    }

    pub fn within(self, time: Duration) -> Transport {
        Transport { patience: time.clamp(LEAST_PATIENCE, LONGEST_SILENCE * SILENT_TRIES), ..self }
    }

    pub async fn pause(&self, length: Duration) -> Result<(), Error> {
        self.stop.run_until_cancelled(tokio::time::sleep(length)).await.ok_or_else(Error::stopped)
    }

    /// Returns `None` for what is not there. `attempt` reads like "list Secrets".
    pub async fn read<T: DeserializeOwned>(&self, request: Request, attempt: &str) -> Result<Option<T>, Error> {
        match self.send(request, None).await? {
            Ok(body) => parse(&body).map(Some),
            Err(status) if status.code == 404 => Ok(None),
            Err(status) => Err(Error::answered(attempt, &status, &message(&status))),
        }
    }

    /// The server's warnings are kept if it is a write to `written`.
    pub async fn send(&self, request: Request, written: Option<&Id>) -> Result<Answer<String>, Error> {
        let request = request.map_err(|error| {
            Error::refused(codes::INVALID_NAME, format!("cannot make a request: {error}"), "use shorter names")
        })?;
        let (mut pauses, end) = (PAUSES.into_iter(), Instant::now() + self.patience);
        let mut may_log_in = true;
        loop {
            let outcome = self.send_once(request.clone(), written).await;
            let pause = match &outcome {
                Ok((_, Some(asked))) => Some(PAUSES[0].max(*asked)),
                Ok((Err(status), _)) if status.code == 401 => std::mem::take(&mut may_log_in).then_some(Duration::ZERO),
                Ok((Err(status), _)) if is_transient(status) => pauses.next(),
                Err(error) if error.class == Class::Retry => pauses.next(),
                _ => None,
            };
            match pause.filter(|pause| Instant::now() + *pause < end) {
                Some(pause) => self.pause(pause).await?,
                None => return outcome.map(|(answer, _)| answer),
            }
        }
    }

    /// Also returns how long the server asks us to wait.
    async fn send_once(
        &self,
        request: http::Request<Vec<u8>>,
        written: Option<&Id>,
    ) -> Result<(Answer<String>, Option<Duration>), Error> {
        let _turn = self.in_flight.acquire().await;
        // A login may take long, so the Lease is looked at after it.
        let session = self.stop.run_until_cancelled(self.link.session()).await.ok_or_else(Error::stopped)??;
        let tenure = self.tenure.as_ref().filter(|_| written.is_some());
        if let Some(tenure) = tenure {
            self.stop.run_until_cancelled(tenure.fresh(self.patience)).await.transpose()?;
        }
        if self.stop.is_cancelled() {
            return Err(Error::stopped());
        }
        let response = select! {
            biased;
            Some(lapse) = OptionFuture::from(tenure.map(Tenure::lapsed)) => Err(Error::unreachable(&lapse.diagnostic.message)),
            response = self.link.send(session, request.map(Into::into), self.patience / SILENT_TRIES) => response,
        }?;
        let warnings =
            response.headers().get_all(WARNING).iter().filter_map(|it| Some((written?.clone(), text_of(it)?)));
        self.warnings.lock().expect("nothing panics with the lock").extend(warnings);

        let (status, asked) = (response.status(), retry_after(&response));
        let body = String::from_utf8_lossy(&response.into_body().collect().await?.to_bytes()).into_owned();
        if status.is_success() {
            return Ok((Ok(body), None));
        }
        // A proxy answers in words of its own.
        let refusal = serde_json::from_str(&body).unwrap_or_else(|_| Status::failure(body.trim(), ""));
        Ok((Err(refusal.with_code(status.as_u16()).boxed()), asked))
    }
}

/// The header reads `299 - "TEXT"`.
fn text_of(warning: &http::HeaderValue) -> Option<String> {
    let warning = String::from_utf8_lossy(warning.as_bytes());
    serde_json::from_str(&warning[warning.find('"')?..]).ok()
}

/// The parser's error is left out, since it may quote a Secret.
pub(super) fn parse<T: DeserializeOwned>(body: &str) -> Result<T, Error> {
    serde_json::from_str(body).map_err(|_| Error::unreachable("the answer is not from a Kubernetes API server"))
}
