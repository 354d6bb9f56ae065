//! Keeps a client that works. It logs in anew when the credentials are refused or expire, and leaves connections that
//! have gone silent behind.

use std::error::Error as _;
use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use http::header::{AUTHORIZATION, RETRY_AFTER};
use http::{HeaderValue, Request, Response, StatusCode};
use http_body_util::BodyExt as _;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::body::Bytes;
use k8s_openapi::jiff::Timestamp;
use kube::client::{AuthError, Body};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};
use tower_http::timeout::{TimeoutBody, TimeoutError};

use super::{Class, Error};
use crate::diagnostic::{codes, quoted, visible};

/// The server is asked to end each watch after this time, so a longer silence means that the connection is dead.
pub(crate) const WATCH_SECONDS: u32 = 30;
/// kube gives a watch up 5 seconds late, and tells nobody. This comes first.
pub(super) const LONGEST_SILENCE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 3);

pub(super) struct Link {
    config: kube::Config,
    /// We read it for each request, since kube would send its last newline too.
    token_file: Option<String>,
    current: Mutex<Arc<Session>>,
}

/// One login, with its pool of connections.
pub(super) struct Session {
    client: kube::Client,
    is_spent: AtomicBool,
}

/// Spends the session of a request that is given up before it is answered.
struct Unanswered<'a>(Option<&'a Session>);

impl Drop for Unanswered<'_> {
    fn drop(&mut self) {
        self.0.inspect(|session| session.spend());
    }
}

impl Link {
    pub async fn new(mut config: kube::Config) -> Result<Link, Error> {
        // kube's own tries would go on after a stop.
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(10));
        let token_file = config.auth_info.token_file.take().filter(|_| config.auth_info.token.is_none());
        Ok(Link { current: Mutex::new(Session::open(&config).await?), config, token_file })
    }

    /// For kube's watches. They try again by themselves, so a refusal is held back for as long as it asks.
    pub fn client(self: Arc<Link>) -> kube::Client {
        let send = move |request| {
            let link = self.clone();
            async move {
                let response = link.send(link.session().await?, request, LONGEST_SILENCE).await?;
                sleep(retry_after(&response).unwrap_or_default().min(LONGEST_SILENCE)).await;
                Ok::<_, Error>(response)
            }
        };
        kube::Client::new(tower::service_fn(send), "default")
    }

    /// It fails if the answer, or its next part, takes longer than `silence`.
    pub async fn send(
        &self,
        session: Arc<Session>,
        mut request: Request<Body>,
        silence: Duration,
    ) -> Result<Response<UnsyncBoxBody<Bytes, Error>>, Error> {
        if let Some(path) = &self.token_file {
            request.headers_mut().insert(AUTHORIZATION, bearer(path)?);
        }
        let silent = move || Error::unreachable(&format!("no answer in {} seconds", silence.as_secs()));
        let mut unanswered = Unanswered(Some(&session));
        let outcome = timeout(silence, session.client.send(request)).await.map_err(|_| silent())?;
        unanswered.0 = None;
        drop(unanswered);
        let response = outcome.map_err(|error| failure(&error, &self.config))?;
        if response.status() == StatusCode::UNAUTHORIZED {
            session.spend();
        }
        let cut_off = move |error: tower::BoxError| {
            if !error.is::<TimeoutError>() {
                return Error::unreachable("the answer was cut off");
            }
            session.spend();
            silent()
        };
        Ok(response.map(|body| TimeoutBody::new(silence, body).map_err(cut_off).boxed_unsync()))
    }

    /// Logs in again if it must.
    pub async fn session(&self) -> Result<Arc<Session>, Error> {
        let session = async {
            let mut current = self.current.lock().await;
            let has_expired = current.client.valid_until().is_some_and(|until| until <= Timestamp::now());
            if has_expired || current.is_spent.load(Ordering::Relaxed) {
                *current = Session::open(&self.config).await?;
            }
            Ok(current.clone())
        };
        timeout(LONGEST_SILENCE, session).await.map_err(|_| Error::unreachable("the login has not finished"))?
    }
}

impl Session {
    /// This runs the login plugin, which may wait for a person.
    async fn open(config: &kube::Config) -> Result<Arc<Session>, Error> {
        let config = config.clone();
        let open = move || kube::Client::try_from(config.clone()).map_err(|error| unusable(&error, &config));
        let client = tokio::task::spawn_blocking(open).await.map_err(|_| Error::stopped())??;
        Ok(Arc::new(Session { client, is_spent: AtomicBool::new(false) }))
    }

    fn spend(&self) {
        self.is_spent.store(true, Ordering::Relaxed);
    }
}

/// How long a server that is under load asks us to wait.
pub(super) fn retry_after<B>(response: &Response<B>) -> Option<Duration> {
    let seconds: u32 = response.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds.into())).filter(|_| matches!(response.status().as_u16(), 429 | 500..))
}

fn bearer(path: &str) -> Result<HeaderValue, Error> {
    let unusable = |why: String| {
        let message = format!("cannot use the token file {}: {why}", quoted(path));
        Error::new(Class::Retry, codes::KUBECONFIG, message, "check that kubectl works with it")
    };
    let token = std::fs::read_to_string(path).map_err(|error| unusable(error.to_string()))?;
    let mut value = HeaderValue::try_from(format!("Bearer {}", token.trim())).map_err(|it| unusable(it.to_string()))?;
    value.set_sensitive(true);
    Ok(value)
}

fn causes(error: &kube::Error) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    std::iter::successors(error.source(), |&cause| cause.source())
}

fn innermost(error: &kube::Error) -> String {
    visible(&causes(error).last().map_or_else(|| error.to_string(), ToString::to_string))
}

fn failure(error: &kube::Error, config: &kube::Config) -> Error {
    match causes(error).any(|cause| cause.is::<AuthError>()) {
        true => unusable(error, config),
        false => Error::unreachable(&innermost(error)),
    }
}

/// The cause of a failed login is left out, as it holds what the login's program printed.
fn unusable(error: &kube::Error, config: &kube::Config) -> Error {
    let (plugin, mut hint) = (config.auth_info.exec.as_ref(), "check that kubectl works with it".to_owned());
    let command = plugin.and_then(|plugin| plugin.command.as_deref()).map(quoted);
    let (class, why) = match (causes(error).find_map(|cause| cause.downcast_ref::<AuthError>()), command) {
        (Some(AuthError::AuthExecStart(cause)), Some(command)) if cause.kind() == ErrorKind::NotFound => {
            let given = plugin.and_then(|plugin| plugin.install_hint.as_deref());
            hint = visible(&Vec::from_iter(given.unwrap_or("install it").split_whitespace()).join(" "));
            (Class::Refused, format!("its login plugin {command} is not installed"))
        }
        (Some(_), Some(command)) => (Class::Retry, format!("its login plugin {command} has failed")),
        (Some(_), None) => (Class::Retry, "the user's credentials could not be obtained".to_owned()),
        // kube's message has the address, with any password in it.
        (None, _) if matches!(error, kube::Error::ProxyProtocolUnsupported { .. }) => {
            (Class::Refused, "its proxy is not one of `http`, `https` and `socks5`".to_owned())
        }
        (None, _) => (Class::Refused, innermost(error)),
    };
    Error::new(class, codes::KUBECONFIG, format!("cannot use the kubeconfig: {why}"), hint)
}
