//! Sends requests: a few at a time, again after a short outage, and never after a stop.

use std::error::Error as _;
use std::sync::Arc;
use std::time::Duration;

use kube::core::Status;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::refusal::{is_transient, message};
use super::{Class, Error};
use crate::diagnostic::{codes, visible};

const MOST_IN_FLIGHT: usize = 8;
/// The pauses between the tries of one request.
const PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_millis(800), Duration::from_secs(2)];
const LONGEST_RETRY_AFTER: u32 = 10;
const LONGEST_REQUEST: Duration = Duration::from_secs(60);

/// What one of kube's builders has returned.
pub(super) type Request = Result<http::Request<Vec<u8>>, kube::core::request::Error>;

/// The server's answer, or its refusal.
pub(super) type Answer<T> = Result<T, Box<Status>>;

#[derive(Clone)]
pub(super) struct Transport {
    pub client: kube::Client,
    pub stop: CancellationToken,
    in_flight: Arc<Semaphore>,
}

impl Transport {
    pub fn new(mut config: kube::Config) -> Result<Transport, Error> {
        // kube's own tries would go on after a stop.
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(10));
        let client = kube::Client::try_from(config).map_err(|error| {
            let message = format!("cannot use the kubeconfig: {}", innermost_cause(&error));
            Error::refused(codes::KUBECONFIG, message, "check that kubectl works with it")
        })?;
        Ok(Transport { client, stop: CancellationToken::new(), in_flight: Arc::new(Semaphore::new(MOST_IN_FLIGHT)) })
    }

    pub async fn pause(&self, length: Duration) -> Result<(), Error> {
        self.stop.run_until_cancelled(tokio::time::sleep(length)).await.ok_or_else(Error::stopped)
    }

    /// Returns `None` for what is not there. `attempt` reads like "list Secrets".
    pub async fn read<T: DeserializeOwned>(&self, request: Request, attempt: &str) -> Result<Option<T>, Error> {
        match self.send(request).await? {
            Ok(body) => parse(&body).map(Some),
            Err(status) if status.code == 404 => Ok(None),
            Err(status) => Err(Error::answered(attempt, &status, &message(&status))),
        }
    }

    pub async fn send(&self, request: Request) -> Result<Answer<String>, Error> {
        let request = request.map_err(|error| {
            Error::refused(codes::INVALID_NAME, format!("cannot make a request: {error}"), "use shorter names")
        })?;
        let mut pauses = PAUSES.into_iter();
        loop {
            let outcome = self.send_once(request.clone()).await;
            let asked = match &outcome {
                Ok(Err(status)) if is_transient(status) => {
                    status.details.as_ref().map_or(0, |it| it.retry_after_seconds)
                }
                Err(error) if error.class == Class::Retry => 0,
                _ => return outcome,
            };
            let Some(pause) = pauses.next() else { return outcome };
            self.pause(pause.max(Duration::from_secs(asked.min(LONGEST_RETRY_AFTER).into()))).await?;
        }
    }

    async fn send_once(&self, request: http::Request<Vec<u8>>) -> Result<Answer<String>, Error> {
        let _turn = self.in_flight.acquire().await;
        if self.stop.is_cancelled() {
            return Err(Error::stopped());
        }
        match tokio::time::timeout(LONGEST_REQUEST, self.client.request_text(request)).await {
            Ok(Ok(body)) => Ok(Ok(body)),
            Ok(Err(kube::Error::Api(status))) => Ok(Err(status)),
            Ok(Err(error)) => Err(Error::unreachable(&innermost_cause(&error))),
            Err(_) => Err(Error::unreachable(&format!("no answer in {} seconds", LONGEST_REQUEST.as_secs()))),
        }
    }
}

/// The parser's error is left out, since it may quote a Secret.
pub(super) fn parse<T: DeserializeOwned>(body: &str) -> Result<T, Error> {
    serde_json::from_str(body).map_err(|_| Error::unreachable("the answer is not one of Kubernetes'"))
}

/// That of a failed login is left out, as it holds what the login's program printed.
fn innermost_cause(error: &kube::Error) -> String {
    let causes = || std::iter::successors(error.source(), |&cause| cause.source());
    if causes().any(|cause| cause.is::<kube::client::AuthError>()) {
        return "the user's credentials could not be obtained".to_owned();
    }
    visible(&causes().last().map_or_else(|| error.to_string(), ToString::to_string))
}
