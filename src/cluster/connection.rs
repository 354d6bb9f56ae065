//! Requests to one API server: a few at a time, tried again through a short outage, and never after a stop.

use std::cell::RefCell;
use std::error::Error as _;
use std::fmt::Write as _;
use std::rc::Rc;
use std::time::Duration;

use http::Method;
use kube::core::Status;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::discovery::{Discovered, Served};
use super::error::{Class, Error, is_passing, said, said_of};
use super::live::LiveObject;
use super::{Id, Stop};
use crate::diagnostic::{codes, visible};

const MOST_IN_FLIGHT: usize = 8;
/// The pauses between the tries of one request.
const PAUSES: [Duration; 3] = [Duration::from_millis(200), Duration::from_millis(800), Duration::from_secs(2)];
const LONGEST_RETRY_AFTER: u32 = 10;
const LONGEST_REQUEST: Duration = Duration::from_secs(60);
/// Only one page of a list is held as a tree.
const PAGE: usize = 50;

/// The body, or the server's refusal.
pub(super) type Answer = Result<String, Box<Status>>;

pub(super) struct Request {
    pub method: Method,
    pub path: String,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

impl Request {
    pub fn get(path: String) -> Request {
        Request { method: Method::GET, path, content_type: "application/json", body: Vec::new() }
    }

    pub fn with(method: Method, path: String, body: &Value) -> Request {
        Request { method, body: body.to_string().into_bytes(), ..Request::get(path) }
    }
}

#[derive(Clone)]
pub(crate) struct Connection {
    client: kube::Client,
    pub(super) discovered: Rc<RefCell<Discovered>>,
    in_flight: Rc<Semaphore>,
    stop: Stop,
    /// Its merge patches and deletions are dry runs.
    rehearses: bool,
}

impl Connection {
    /// It makes no request yet.
    pub fn new(mut config: kube::Config) -> Result<Connection, Error> {
        // kube's own tries would go on after a stop.
        config.default_retry = false;
        config.connect_timeout = Some(Duration::from_secs(10));
        let client = kube::Client::try_from(config).map_err(|error| {
            let message = format!("cannot use the kubeconfig: {}", described(&error));
            Error::refused(codes::KUBECONFIG, message, "check that kubectl works with it")
        })?;
        let in_flight = Rc::new(Semaphore::new(MOST_IN_FLIGHT));
        Ok(Connection { client, discovered: Rc::default(), in_flight, stop: Stop::default(), rehearses: false })
    }

    /// For watches and Leases, which keep their own time.
    pub(super) fn client(&self) -> kube::Client {
        self.client.clone()
    }

    /// The same connection, whose requests and pauses end at `stop`. A request in flight finishes.
    pub fn until(&self, stop: Stop) -> Connection {
        Connection { stop, ..self.clone() }
    }

    /// The same connection, whose merge patches and deletions the server only checks.
    pub(super) fn rehearsing(&self) -> Connection {
        Connection { rehearses: true, ..self.clone() }
    }

    pub async fn pause(&self, length: Duration) -> Result<(), Error> {
        tokio::time::timeout(length, self.stop.raised()).await.map_or(Ok(()), |()| Err(Error::stopped()))
    }

    pub(super) async fn send(&self, request: &Request) -> Result<Answer, Error> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let outcome = self.send_once(request).await;
            let asked = match &outcome {
                Ok(Err(status)) if is_passing(status) => status.details.as_ref().map_or(0, |it| it.retry_after_seconds),
                Err(error) if error.class == Class::Retry => 0,
                _ => return outcome,
            };
            let Some(pause) = pauses.next() else { return outcome };
            self.pause(pause.max(Duration::from_secs(asked.min(LONGEST_RETRY_AFTER).into()))).await?;
        }
    }

    async fn send_once(&self, request: &Request) -> Result<Answer, Error> {
        let _turn = self.in_flight.acquire().await;
        if self.stop.is_raised() {
            return Err(Error::stopped());
        }
        let built = http::Request::builder().method(&request.method).uri(&request.path);
        let built = built.header(http::header::CONTENT_TYPE, request.content_type).body(request.body.clone());
        let built = built.map_err(|error| {
            Error::refused(codes::INVALID_NAME, format!("cannot make a request: {error}"), "use shorter names")
        })?;
        match tokio::time::timeout(LONGEST_REQUEST, self.client.request_text(built)).await {
            Ok(Ok(body)) => Ok(Ok(body)),
            Ok(Err(kube::Error::Api(status))) => Ok(Err(status)),
            Ok(Err(error)) => Err(unreachable(&described(&error))),
            Err(_) => Err(unreachable(&format!("no answer in {} seconds", LONGEST_REQUEST.as_secs()))),
        }
    }

    /// `None` for what is not there. `attempt` reads like "list Secrets".
    pub(super) async fn read<T: for<'de> Deserialize<'de>>(
        &self,
        path: String,
        attempt: &str,
    ) -> Result<Option<T>, Error> {
        match self.send(&Request::get(path)).await? {
            Ok(body) => serde_json::from_str(&body).map(Some).map_err(|_| not_kubernetes()),
            Err(status) if status.code == 404 => Ok(None),
            Err(status) => Err(Error::answered(attempt, &status, &said(&status))),
        }
    }

    pub async fn get(&self, id: &Id) -> Result<Option<LiveObject>, Error> {
        let Some(served) = self.resource(&id.group, &id.kind).await? else { return Ok(None) };
        let found = self.read(served.path_of(id), &format!("read {id}")).await?;
        Ok(found.map(|object| LiveObject::new(&served, object)))
    }

    /// Of every namespace if `namespace` is empty. A kind that is not served has no objects.
    pub async fn list(&self, group: &str, kind: &str, namespace: &str, labels: &str) -> Result<Vec<LiveObject>, Error> {
        let Some(served) = self.resource(group, kind).await? else { return Ok(Vec::new()) };
        self.list_some(&served, namespace, labels, |_| true).await
    }

    /// Of a kind in the core group. `fields` is a field selector.
    pub(super) async fn list_by_fields(
        &self,
        kind: &str,
        namespace: &str,
        fields: &str,
    ) -> Result<Vec<LiveObject>, Error> {
        let Some(served) = self.resource("", kind).await? else { return Ok(Vec::new()) };
        self.pages(&served, namespace, &format!("fieldSelector={}", escaped(fields)), |_| true).await
    }

    pub(super) async fn list_some(
        &self,
        served: &Served,
        namespace: &str,
        labels: &str,
        is_wanted: impl Fn(&Id) -> bool,
    ) -> Result<Vec<LiveObject>, Error> {
        self.pages(served, namespace, &format!("labelSelector={}", escaped(labels)), is_wanted).await
    }

    async fn pages(
        &self,
        served: &Served,
        namespace: &str,
        query: &str,
        is_wanted: impl Fn(&Id) -> bool,
    ) -> Result<Vec<LiveObject>, Error> {
        #[derive(Deserialize)]
        struct Page {
            metadata: k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta,
            items: Option<Vec<Value>>,
        }
        let place = if namespace.is_empty() { String::new() } else { format!(" in {}", visible(namespace)) };
        let attempt = format!("list {}{place}", served.resource.plural);
        let first = format!("{}?limit={PAGE}&{query}", served.path(namespace));
        let (mut found, mut next) = (Vec::new(), Some(first.clone()));
        while let Some(path) = next {
            let Some(page) = self.read::<Page>(path, &attempt).await? else { break };
            let objects = page.items.into_iter().flatten().map(|object| LiveObject::new(served, object));
            found.extend(objects.filter(|object| is_wanted(&object.id)));
            let token = page.metadata.continue_.filter(|token| !token.is_empty());
            next = token.map(|token| format!("{first}&continue={}", escaped(&token)));
        }
        Ok(found)
    }

    /// A JSON merge patch. A `resourceVersion` or `uid` in it is a precondition.
    pub async fn merge(&self, id: &Id, patch: &Value) -> Result<(), Error> {
        self.merge_into(id, "", patch).await
    }

    pub(super) async fn merge_into(&self, id: &Id, subresource: &str, patch: &Value) -> Result<(), Error> {
        let dry_run = if self.rehearses { "&dryRun=All" } else { "" };
        let path = format!("{}{subresource}?fieldManager={}{dry_run}", self.path_of(id).await?, super::write::MANAGER);
        let request =
            Request { content_type: "application/merge-patch+json", ..Request::with(Method::PATCH, path, patch) };
        let answer = self.send(&request).await?;
        answer.map(drop).map_err(|status| Error::answered(&format!("change {id}"), &status, &said_of(id, &status)))
    }

    /// Deletes the object with this `uid`, and no successor of it. What it owns goes too, unless `orphan`.
    pub async fn delete(&self, id: &Id, uid: &str, orphan: bool) -> Result<(), Error> {
        let policy = if orphan { "Orphan" } else { "Background" };
        let mut options = json!({"preconditions": {"uid": uid}, "propagationPolicy": policy});
        if self.rehearses {
            options["dryRun"] = json!(["All"]);
        }
        match self.send(&Request::with(Method::DELETE, self.path_of(id).await?, &options)).await? {
            Err(status) if !matches!(status.code, 404 | 409) => {
                Err(Error::answered(&format!("delete {id}"), &status, &said_of(id, &status)))
            }
            _ => Ok(()),
        }
    }

    async fn path_of(&self, id: &Id) -> Result<String, Error> {
        let served = self.resource(&id.group, &id.kind).await?;
        Ok(served.ok_or_else(|| Error::unserved(&id.group, &id.kind))?.path_of(id))
    }
}

/// As one segment of a path, or one value of a query.
pub(super) fn escaped(text: &str) -> String {
    text.bytes().fold(String::new(), |mut out, byte| {
        match byte {
            b'-' | b'.' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => out.push(byte.into()),
            _ => drop(write!(out, "%{byte:02X}")),
        }
        out
    })
}

/// The innermost cause. That of a failed login is left out, as it holds what the login's program printed.
fn described(error: &kube::Error) -> String {
    let causes = || std::iter::successors(error.source(), |&cause| cause.source());
    if causes().any(|cause| cause.is::<kube::client::AuthError>()) {
        return "the user's credentials could not be obtained".to_owned();
    }
    visible(&causes().last().map_or_else(|| error.to_string(), ToString::to_string))
}

fn unreachable(why: &str) -> Error {
    let message = format!("cannot reach the API server: {why}");
    Error::new(Class::Retry, codes::UNREACHABLE, message, "check `--kubeconfig` and `--context`, and run it again")
}

pub(super) fn not_kubernetes() -> Error {
    unreachable("the answer is not one of Kubernetes'")
}
