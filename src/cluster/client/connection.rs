//! Reads and writes objects of any kind.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use futures::future::try_join_all;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use kube::api::{DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions};
use kube::core::response::StatusCause;
use kube::core::{Request, request};
use serde::Deserialize;
use serde_json::Value as Json;
use tokio_util::sync::CancellationToken;

use super::discovery::{Discovery, escaped};
use super::link::Link;
use super::refusal::{conflicts, message_for};
use super::transport::{Answer, Transport, parse};
use super::{ApiObject, Error, Held, Lease, Served};
use crate::diagnostic::visible;
use crate::formats::yaml::{Node, document, encode};
use crate::k8s::Id;

/// Our field manager.
pub(crate) const MANAGER: &str = "offprint";
const PAGE: u32 = 50;
/// More objects of one kind and namespace than this are listed, and not read one by one.
const FEW: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct ApplyOptions {
    pub manager: &'static str,
    pub dry_run: bool,
    pub force: bool,
    /// The fields to take from another manager even without `force`, as a conflict names them.
    pub takes: &'static [&'static str],
}

impl ApplyOptions {
    pub const PLAIN: ApplyOptions = ApplyOptions { manager: MANAGER, dry_run: false, force: false, takes: &[] };

    /// To the server, what a manager has created, such as a minted Secret, is not what the same one applies.
    fn may_take(self, conflict: &StatusCause) -> bool {
        self.takes.contains(&conflict.field.as_str())
            || conflict.message.starts_with(&format!("conflict with \"{}\" ", self.manager))
    }
}

#[derive(Clone)]
pub(crate) struct Connection {
    transport: Transport,
    discovery: Rc<Discovery>,
    /// The server only checks its merge patches and deletions.
    is_dry_run: bool,
    /// A workload that it deletes stays until its pods have gone.
    deletes_in_foreground: bool,
}

impl Connection {
    /// It logs in, and makes no request yet.
    pub async fn new(config: kube::Config) -> Result<Connection, Error> {
        let transport = Transport::new(Arc::new(Link::new(config).await?));
        Ok(Connection { transport, discovery: Rc::default(), is_dry_run: false, deletes_in_foreground: false })
    }

    /// For watches, which keep their own time.
    pub fn client(&self) -> kube::Client {
        self.transport.link.clone().client()
    }

    /// Returns the same connection, on which a request that gets no answer fails after about `time`.
    pub fn within(&self, time: Duration) -> Connection {
        Connection { transport: self.transport.clone().within(time), ..self.clone() }
    }

    /// `identity` is what the Lease calls this process.
    pub fn lease(&self, id: Id, identity: &str, duration: Duration) -> Lease {
        Lease::new(self.transport.clone(), id, identity, duration)
    }

    /// Returns the same connection, which writes only while the Lease is ours.
    pub fn holding(&self, held: &Held) -> Connection {
        let mut connection = self.clone();
        connection.transport.tenure = Some(held.tenure.clone());
        connection
    }

    pub fn holds_lease(&self) -> bool {
        self.transport.tenure.is_some()
    }

    /// What the server has warned of since the last call, each with the object that was written.
    pub fn take_warnings(&self) -> Vec<(Id, String)> {
        std::mem::take(&mut self.transport.warnings.lock().expect("nothing panics with the lock"))
    }

    /// Returns the same connection, whose requests and pauses end at `stop`. A request in flight finishes.
    pub fn until(&self, stop: CancellationToken) -> Connection {
        let mut connection = self.clone();
        connection.transport.stop = stop;
        connection
    }

    pub fn dry_run(&self) -> Connection {
        Connection { is_dry_run: true, ..self.clone() }
    }

    pub fn deleting_in_foreground(&self) -> Connection {
        Connection { deletes_in_foreground: true, ..self.clone() }
    }

    pub async fn pause(&self, length: Duration) -> Result<(), Error> {
        self.transport.pause(length).await
    }

    pub async fn api_versions(&self) -> Result<Vec<String>, Error> {
        self.discovery.api_versions(&self.transport).await
    }

    pub async fn served(&self, group: &str, kind: &str) -> Result<Option<Served>, Error> {
        self.discovery.in_any_version(&self.transport, group, kind).await
    }

    pub async fn served_in(&self, api_version: &str, kind: &str) -> Result<Option<Served>, Error> {
        self.discovery.in_version(&self.transport, api_version, kind).await
    }

    pub async fn get(&self, id: &Id) -> Result<Option<ApiObject>, Error> {
        let Some(served) = self.served(&id.group, &id.kind).await? else { return Ok(None) };
        let request = served.requests(&id.namespace).get(&escaped(&id.name), &GetParams::default());
        let found: Option<Json> = self.transport.read(request, &format!("read {id}")).await?;
        found.map(|json| ApiObject::parse(encode(&json))).transpose()
    }

    /// Returns those of `ids` that exist.
    pub async fn find(&self, ids: impl IntoIterator<Item = &Id>) -> Result<BTreeMap<Id, ApiObject>, Error> {
        let mut groups: BTreeMap<(&str, &str, &str), BTreeSet<&Id>> = BTreeMap::new();
        for id in ids {
            groups.entry((&id.group, &id.kind, &id.namespace)).or_default().insert(id);
        }
        let lookups = groups.iter().map(async |(&(group, kind, namespace), ids)| {
            if ids.len() > FEW && self.served(group, kind).await?.is_some_and(|served| served.is_namespaced) {
                return self.select(group, kind, namespace, ListParams::default(), &|id| ids.contains(id)).await;
            }
            let mut found = Vec::new();
            for &id in ids {
                found.extend(self.get(id).await?.map(|object| ApiObject { id: id.clone(), ..object }));
            }
            Ok(found)
        });
        Ok(try_join_all(lookups).await?.into_iter().flatten().map(|object| (object.id.clone(), object)).collect())
    }

    /// Lists every namespace if `namespace` is empty. A kind that is not served has no objects.
    pub async fn list(&self, group: &str, kind: &str, namespace: &str, labels: &str) -> Result<Vec<ApiObject>, Error> {
        self.select(group, kind, namespace, ListParams::default().labels(labels), &|_| true).await
    }

    pub async fn select(
        &self,
        group: &str,
        kind: &str,
        namespace: &str,
        params: ListParams,
        is_wanted: &dyn Fn(&Id) -> bool,
    ) -> Result<Vec<ApiObject>, Error> {
        #[derive(Deserialize)]
        struct Page {
            metadata: ListMeta,
            items: Option<Vec<Json>>,
        }
        let Some(served) = self.served(group, kind).await? else { return Ok(Vec::new()) };
        let place = if namespace.is_empty() { String::new() } else { format!(" in {}", visible(namespace)) };
        let attempt = format!("list {}{place}", served.resource.plural);
        let (mut found, mut params) = (Vec::new(), params.limit(PAGE));
        while let Some(page) = self.transport.read::<Page>(served.requests(namespace).list(&params), &attempt).await? {
            for item in page.items.iter().flatten() {
                let text = |key| item["metadata"][key].as_str().unwrap_or_default();
                if !is_wanted(&Id::new(group, kind, text("namespace"), text("name"))) {
                    continue;
                }
                let mut tree = encode(item);
                // The items of a list do not say what they are.
                *tree.reach(&["apiVersion"]) = served.resource.api_version.as_str().into();
                *tree.reach(&["kind"]) = kind.into();
                found.push(ApiObject::parse(tree)?);
            }
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                break;
            }
        }
        Ok(found)
    }

    /// Applies on the server's side, and returns the object as the server now has it.
    pub async fn apply(&self, id: &Id, object: &Node, options: ApplyOptions) -> Result<Answer<ApiObject>, Error> {
        let requests = self.requests_for(id, object).await?;
        let request = |force| {
            let params = PatchParams { dry_run: options.dry_run, force, ..PatchParams::apply(options.manager) };
            let request = requests.patch(&escaped(&id.name), &params.validation_strict(), &Patch::Apply(()))?;
            // The server reads YAML, which refuses some characters that kube's JSON would leave bare.
            Ok(request.map(|_| document(object).into_bytes()))
        };
        let mut answer = self.transport.send(request(options.force), Some(id)).await?;
        let disputed = answer.as_ref().err().map(|status| conflicts(status)).unwrap_or_default();
        if !disputed.is_empty() && disputed.iter().all(|conflict| options.may_take(conflict)) {
            answer = self.transport.send(request(true), Some(id)).await?;
        }
        match answer {
            Ok(body) => ApiObject::parse(encode(&parse::<Json>(&body)?)).map(Ok),
            Err(status) => Ok(Err(status)),
        }
    }

    /// Unlike an apply, it never changes what exists.
    pub async fn create(&self, id: &Id, object: &Node, dry_run: bool) -> Result<Answer<()>, Error> {
        let requests = self.requests_for(id, object).await?;
        let request = || {
            let params = PostParams { dry_run, field_manager: Some(MANAGER.to_owned()) };
            let mut request =
                requests.create(&params, serde_json::to_vec(object).map_err(request::Error::SerializeBody)?)?;
            // `PostParams` has no field for it.
            let strict = http::Uri::try_from(format!("{}&fieldValidation=Strict", request.uri()));
            *request.uri_mut() = strict.map_err(|error| request::Error::BuildRequest(error.into()))?;
            Ok(request)
        };
        Ok(self.transport.send(request(), Some(id)).await?.map(drop))
    }

    /// Sends a JSON merge patch. A `resourceVersion` or `uid` in it is a precondition.
    pub async fn merge(&self, id: &Id, subresource: Option<&str>, patch: &Json) -> Result<(), Error> {
        let (requests, name, patch) = (self.requests(id).await?, escaped(&id.name), Patch::Merge(patch));
        let params = PatchParams { dry_run: self.is_dry_run, ..PatchParams::apply(MANAGER) };
        let request = match subresource {
            Some(subresource) => requests.patch_subresource(subresource, &name, &params, &patch),
            None => requests.patch(&name, &params, &patch),
        };
        let answer = self.transport.send(request, Some(id)).await?;
        answer.map(drop).map_err(|status| Error::answered(&format!("change {id}"), &status, &message_for(id, &status)))
    }

    /// Deletes this very object, and no successor of it. What it owns goes too, unless `orphan`.
    pub async fn delete(&self, id: &Id, uid: &str, orphan: bool) -> Result<(), Error> {
        let params = DeleteParams {
            dry_run: self.is_dry_run,
            preconditions: Some(Preconditions { uid: Some(uid.to_owned()), resource_version: None }),
            ..match (orphan, self.deletes_in_foreground && id.has_pods()) {
                (true, _) => DeleteParams::orphan(),
                (false, true) => DeleteParams::foreground(),
                (false, false) => DeleteParams::background(),
            }
        };
        match self.transport.send(self.requests(id).await?.delete(&escaped(&id.name), &params), Some(id)).await? {
            Err(status) if !matches!(status.code, 404 | 409) => {
                Err(Error::answered(&format!("delete {id}"), &status, &message_for(id, &status)))
            }
            _ => Ok(()),
        }
    }

    async fn requests(&self, id: &Id) -> Result<Request, Error> {
        let served = self.served(&id.group, &id.kind).await?;
        Ok(served.ok_or_else(|| Error::unserved(&id.group, &id.kind))?.requests(&id.namespace))
    }

    /// They are in the version that `object` is written in.
    async fn requests_for(&self, id: &Id, object: &Node) -> Result<Request, Error> {
        let api_version = object["apiVersion"].text().unwrap_or_default();
        let served = self.served_in(api_version, &id.kind).await?;
        Ok(served.ok_or_else(|| Error::unserved(api_version, &id.kind))?.requests(&id.namespace))
    }
}
