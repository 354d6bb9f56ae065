//! Watches object metadata and signals drift.
//!
//! The API server records which fields each manager owns. Whoever changes or removes one of ours takes it
//! off our list and leaves the list's time alone, while an apply of ours sets the time. So metadata is enough
//! to tell drift from our own writes, from a new status, and from an autoscaler's work.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::TryStreamExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::api::{DynamicObject, GroupVersionKind, ListParams, PartialObjectMeta};
use kube::discovery::{Scope, pinned_kind};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tracing::{debug, info, warn};

use super::backoff::Backoff;
use super::health::Health;
use super::outline::hash;
use crate::cluster::client::{MANAGER, WATCH_SECONDS};
use crate::cluster::set::Desired;
use crate::k8s::{Id, group_and_version};
use crate::model::annotations::{APPLIED, ROLLING};

/// What has happened since it was last forgotten, from the least urgent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum News {
    None,
    /// Probably our own write, or a watch that began again. Another look will tell.
    Look,
    Drift,
}

/// Objects by apiVersion and kind.
type Kinds = BTreeMap<(String, String), BTreeSet<Id>>;

/// Up to this many namespaces get a connection each. Beyond it one serves all, if RBAC allows.
const FEW_NAMESPACES: usize = 3;
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);

pub(super) struct DriftWatcher {
    shared: Shared,
    kinds: BTreeMap<(String, String), (BTreeSet<Id>, JoinSet<()>)>,
}

#[derive(Clone)]
struct Shared {
    client: Client,
    news: watch::Sender<News>,
    health: Arc<Health>,
}

impl DriftWatcher {
    pub fn new(client: Client, health: Arc<Health>) -> DriftWatcher {
        DriftWatcher { shared: Shared { client, news: watch::Sender::new(News::None), health }, kinds: BTreeMap::new() }
    }

    /// Objects are picked by name and not by the set's label, which shared objects and minted Secrets lack.
    pub fn follow<'a>(&mut self, versions: impl IntoIterator<Item = &'a Desired>) {
        let mut kinds = Kinds::new();
        let mut add =
            |version: &str, id: Id| kinds.entry((version.into(), id.kind.to_string())).or_default().insert(id);
        for desired in versions {
            // A pass replaces a procedure's Job itself, to run it again.
            for wanted in desired.objects.iter().filter(|it| !it.is_procedure_job()) {
                add(wanted.api_version(), wanted.id.clone());
            }
            for (namespace, name) in desired.secrets.needed() {
                add("v1", Id::new("", "Secret", namespace, name));
            }
        }
        self.kinds.retain(|kind, (ids, _)| kinds.get(kind) == Some(ids));
        for (kind, ids) in kinds {
            self.kinds.entry(kind).or_insert_with_key(|(api_version, kind)| {
                let (group, version) = group_and_version(api_version);
                let mut task = JoinSet::new();
                task.spawn(self.shared.clone().follow_kind(GroupVersionKind::gvk(group, version, kind), ids.clone()));
                (ids, task)
            });
        }
    }

    /// Unless something more urgent than `most` has happened.
    pub fn forget(&self, most: News) {
        self.shared.news.send_modify(|news| *news = if *news > most { *news } else { News::None });
    }

    pub async fn hears(&self, least: News) {
        // The sender is our own, so the channel never closes.
        let _ = self.shared.news.subscribe().wait_for(|news| *news >= least).await;
    }
}

type Metadata = Api<PartialObjectMeta<DynamicObject>>;

impl Shared {
    fn tell(&self, news: News) {
        self.news.send_modify(|told| *told = news.max(*told));
    }

    async fn follow_kind(self, kind: GroupVersionKind, ids: BTreeSet<Id>) {
        let mut backoff = Backoff::up_to(LONGEST_BACKOFF);
        // The pass reports an API that is not served. The first list, once it is, starts the next pass.
        let (resource, served) = loop {
            match pinned_kind(&self.client, &kind).await {
                Ok(found) => break found,
                Err(error) => debug!(kind = kind.kind, %error, "cannot find the API yet"),
            }
            sleep(backoff.wait()).await;
        };
        let mut namespaces = BTreeMap::<_, Vec<Id>>::new();
        ids.iter().for_each(|id| namespaces.entry(id.namespace.clone()).or_default().push(id.clone()));
        let everywhere = Metadata::all_with(self.client.clone(), &resource);
        let is_namespaced = served.scope == Scope::Namespaced;
        let first = ListParams::default().limit(1);
        if !is_namespaced || (namespaces.len() > FEW_NAMESPACES && everywhere.list(&first).await.is_ok()) {
            return self.keep_up(everywhere, &kind.kind, Marks::new(ids, is_namespaced)).await;
        }
        let each = namespaces.into_iter().map(|(namespace, ids)| {
            let api = Metadata::namespaced_with(self.client.clone(), &namespace, &resource);
            self.keep_up(api, &kind.kind, Marks::new(ids, true))
        });
        futures::future::join_all(each).await;
    }

    /// After any error, 410 among them, it lists again, and so finds what it missed.
    async fn keep_up(&self, api: Metadata, kind: &str, mut marks: Marks) {
        let mut backoff = Backoff::up_to(LONGEST_BACKOFF);
        let mut outage = None;
        loop {
            let begun = Instant::now();
            let mut events =
                pin!(watcher(api.clone(), watcher::Config::default().timeout(WATCH_SECONDS).page_size(100)));
            let error = loop {
                match events.try_next().await {
                    Ok(event) => {
                        if matches!(event, Some(Event::InitDone)) && outage.take().is_some() {
                            info!(kind, "following the live objects again");
                        }
                        event.into_iter().flat_map(|event| marks.take(event)).for_each(|it| self.hear(it));
                    }
                    Err(error) => break error,
                }
            };
            self.health.watch_errors.inc();
            // The server forgets old versions as a matter of course.
            if !matches!(&error, watcher::Error::WatchError(status) if status.code == 410) {
                outage.get_or_insert_with(|| Outage::begin(&self.health));
            }
            warn!(kind, error = told(&error), "cannot follow the live objects");
            if begun.elapsed() > LONGEST_BACKOFF {
                backoff.reset();
            }
            sleep(backoff.wait()).await;
        }
    }

    fn hear(&self, change: Change) {
        let Change::Drift(id, how) = change else { return self.tell(News::Look) };
        info!(object = id.title(), namespace = id.namespace.as_str(), how, "drift");
        self.health.drifts.inc();
        self.tell(News::Drift);
    }
}

/// Counts one watch as down, for as long as it lives.
struct Outage<'a>(&'a Health);

impl Outage<'_> {
    fn begin(health: &Health) -> Outage<'_> {
        health.watches_down.inc();
        health.synced.set(0);
        Outage(health)
    }
}

impl Drop for Outage<'_> {
    fn drop(&mut self) {
        self.0.watches_down.dec();
    }
}

/// An answer that cannot be decoded is not quoted: a Secret's annotations may hold its values.
fn told(error: &watcher::Error) -> String {
    use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(kube::Error::Api(status))
        | WatchStartFailed(kube::Error::Api(status))
        | WatchError(status) => {
            format!("{} ({})", status.message, status.code)
        }
        InitialListFailed(kube::Error::SerdeError(_)) | WatchFailed(kube::Error::SerdeError(_)) => {
            "the answer cannot be decoded".to_owned()
        }
        other => other.to_string(),
    }
}

enum Change {
    Look,
    Drift(Id, &'static str),
}

/// Hashes of what matters in an object's metadata.
#[derive(Clone, Copy, PartialEq)]
struct Mark {
    uid: u64,
    /// What only an apply of ours changes. The time alone would not do: it counts whole seconds.
    stamp: Option<u64>,
    /// Our fields, and whether the object is being deleted.
    owned: u64,
}

impl Mark {
    fn of(metadata: &ObjectMeta) -> Mark {
        let mut entries = metadata.managed_fields.iter().flatten();
        let ours =
            entries.find(|it| it.manager.as_deref() == Some(MANAGER) && it.operation.as_deref() == Some("Apply"));
        let time = ours.and_then(|entry| entry.time.as_ref()).map(|time| time.0);
        let fields = ours.and_then(|entry| entry.fields_v1.as_ref()).map(|fields| fields.0.to_string());
        let annotation = |key: &str| metadata.annotations.as_ref()?.get(key);
        Mark {
            uid: hash(&metadata.uid),
            stamp: annotation(APPLIED).map(|digest| hash((time, digest, annotation(ROLLING)))),
            owned: hash((fields, metadata.deletion_timestamp.is_some())),
        }
    }
}

/// The objects of one kind that one watch covers.
struct Marks {
    /// By namespace and name. The mark is absent while the object is.
    objects: BTreeMap<(String, String), (Id, Option<Mark>)>,
    /// Those that the list which is being read has not shown yet.
    unlisted: BTreeSet<(String, String)>,
}

impl Marks {
    fn new(ids: impl IntoIterator<Item = Id>, is_namespaced: bool) -> Marks {
        let key = |id: &Id| (if is_namespaced { id.namespace.to_string() } else { String::new() }, id.name.to_string());
        Marks { objects: ids.into_iter().map(|id| (key(&id), (id, None))).collect(), unlisted: BTreeSet::new() }
    }

    fn take(&mut self, event: Event<PartialObjectMeta<DynamicObject>>) -> Vec<Change> {
        let key = |it: ObjectMeta| (it.namespace.unwrap_or_default(), it.name.unwrap_or_default());
        match event {
            Event::Init => {
                self.unlisted = self.objects.keys().cloned().collect();
                Vec::new()
            }
            Event::InitApply(object) | Event::Apply(object) => {
                let (mark, key) = (Mark::of(&object.metadata), key(object.metadata));
                self.unlisted.remove(&key);
                Vec::from_iter(self.set(&key, Some(mark)))
            }
            Event::Delete(object) => Vec::from_iter(self.set(&key(object.metadata), None)),
            Event::InitDone => {
                let gone = std::mem::take(&mut self.unlisted);
                gone.iter().filter_map(|key| self.set(key, None)).chain([Change::Look]).collect()
            }
        }
    }

    fn set(&mut self, key: &(String, String), now: Option<Mark>) -> Option<Change> {
        let (id, mark) = self.objects.get_mut(key)?;
        let how = match (std::mem::replace(mark, now), now) {
            (before, now) if before == now => return None,
            (Some(_), None) => "deleted",
            (Some(before), Some(now)) if before.uid != now.uid => "replaced",
            (Some(before), Some(now)) if before.stamp == now.stamp || now.stamp.is_none() => "edited",
            _ => return Some(Change::Look),
        };
        Some(Change::Drift(id.clone(), how))
    }
}
