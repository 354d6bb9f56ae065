//! Asks the cluster what the live workloads alone do not tell: which have ever run, and what a StatefulSet was before
//! it was deleted from around its pods.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::DesiredObject;
use super::drift::rolling_mark;
use crate::cluster::client::{ApiObject, Class, Connection, Error};
use crate::diagnostic::codes;
use crate::diff::{self, Comparison, Install, Observed};
use crate::input::{Node, Value};
use crate::k8s::{Id, items};
use crate::model::Stated;
use crate::model::annotations::FACTS;

/// A controller makes a workload's first pods within this time.
const SECONDS_TO_FIRST_PODS: i64 = 30;
/// The kubelet reports a pod's start and its first conditions within this time of each other.
const SECONDS_TO_FIRST_STATUS: i64 = 2;

/// One object that a change writes or removes.
#[derive(Clone, Copy)]
pub(crate) struct Touched<'a> {
    pub wanted: Option<&'a DesiredObject>,
    pub live: Option<&'a ApiObject>,
}

pub(crate) struct History {
    pub observed: Observed,
    /// The StatefulSets that are gone while their pods run on, as they were.
    orphaned: BTreeMap<Id, Node>,
}

impl History {
    /// `live` is all that is known to be there. `installs` are those on record as unfinished.
    pub async fn read<'a>(
        connection: &Connection,
        touched: &[Touched<'_>],
        live: impl Iterator<Item = &'a ApiObject>,
        installs: &[Install],
    ) -> Result<History, Error> {
        let is_missing =
            |it: &&Touched| it.live.is_none() && it.wanted.is_some_and(|it| it.id.is("apps", "StatefulSet"));
        let missing = Vec::from_iter(touched.iter().filter(is_missing).filter_map(|it| it.wanted));
        let near: BTreeSet<&str> = touched.iter().filter_map(|it| Some(it.id()?.namespace.as_str())).collect();
        let mut observed = Observed { installs: installs.to_vec(), ..Observed::default() };
        let mut unready = Vec::new();
        for workload in live.filter(|it| it.id.group == "apps" && near.contains(it.id.namespace.as_str())) {
            observed.counts.extend(workload.spec.replicas.map(|count| (workload.id.clone(), count)));
            unready.extend(Some(workload).filter(|it| it.facts.is_some() && it.status.ready_replicas == 0));
        }
        for (wanted, live) in touched.iter().filter_map(|it| it.wanted.zip(it.live)) {
            observed
                .resumed
                .extend((wanted.is_applied_to(live) && rolling_mark(live).is_some()).then(|| live.id.clone()));
        }

        let ids = missing.iter().map(|it| &it.id).chain(unready.iter().map(|it| &it.id));
        let namespaces = BTreeSet::from_iter(ids.map(|id| id.namespace.as_str()));
        let lists = try_join_all(namespaces.iter().map(|namespace| connection.list("", "Pod", namespace, ""))).await?;
        let pods: BTreeMap<&str, Vec<ApiObject>> = namespaces.into_iter().zip(lists).collect();
        let pods_of = |workload: &ApiObject| selected(workload, &pods[workload.id.namespace.as_str()]);

        for workload in unready {
            let pods = pods_of(workload);
            let owner = workload.facts.as_ref().map(|stated| &stated.owner);
            let is_installing =
                installs.iter().any(|it| it.namespace == workload.id.namespace && Some(&it.owner) == owner);
            // With no pod there is no evidence, unless the install is on record.
            if pods.iter().all(|pod| was_never_ready(pod)) && (is_installing || !pods.is_empty()) {
                observed.idle.insert(workload.id.clone());
                let are_first = pods.iter().all(|pod| is_among_the_first(pod, workload));
                if is_installing || (are_first && began_empty(connection, workload, &pods).await?) {
                    observed.never_ran.insert(workload.id.clone());
                }
            }
        }
        let mut orphaned = BTreeMap::new();
        for wanted in missing {
            orphaned.extend(as_it_was(connection, wanted, &pods_of(wanted)).await?.map(|it| (wanted.id.clone(), it)));
        }
        Ok(History { observed, orphaned })
    }

    /// `old` has the live objects as an input would describe them.
    pub fn compare(self, mut old: Vec<Node>, new: Vec<Node>, allow: &[String]) -> Comparison {
        let orphaned = Vec::from_iter(self.orphaned.keys().cloned());
        old.extend(self.orphaned.into_values());
        let mut comparison = diff::compare_observed(&self.observed, old, new);
        comparison.accept(allow);
        // It is created anew, so the API server rejects nothing.
        for id in orphaned {
            comparison.dismiss(codes::IMMUTABLE_FIELD.name, &id.namespace, &id.title());
        }
        comparison
    }
}

impl Touched<'_> {
    fn id(&self) -> Option<&Id> {
        self.wanted.map(|it| &it.id).or(self.live.map(|it| &it.id))
    }
}

fn selected<'a>(workload: &ApiObject, pods: &'a [ApiObject]) -> Vec<&'a ApiObject> {
    let labels = &workload.spec.selector.match_labels;
    let matches = |pod: &&ApiObject| labels.iter().all(|(key, value)| pod.metadata.labels.get(key) == Some(value));
    pods.iter().filter(matches).filter(|_| !labels.is_empty()).collect()
}

fn seconds_between(earlier: Option<&Time>, later: Option<&Time>) -> Option<i64> {
    Some(later?.0.as_second() - earlier?.0.as_second())
}

/// Its `Ready` condition is false, and has been since it started.
fn was_never_ready(pod: &ApiObject) -> bool {
    pod.pod_status.as_ref().is_none_or(|status| {
        items(&status.conditions).iter().filter(|condition| condition.type_ == "Ready").all(|ready| {
            let since_start = seconds_between(status.start_time.as_ref(), ready.last_transition_time.as_ref());
            ready.status != "True" && since_start.is_some_and(|seconds| seconds <= SECONDS_TO_FIRST_STATUS)
        })
    })
}

/// A workload that has been changed, or is older than the pod, may have had other pods.
fn is_among_the_first(pod: &ApiObject, workload: &ApiObject) -> bool {
    let age = seconds_between(workload.metadata.creation_timestamp.as_ref(), pod.metadata.creation_timestamp.as_ref());
    workload.metadata.generation == 1 && age.is_some_and(|age| (0..=SECONDS_TO_FIRST_PODS).contains(&age))
}

/// Storage that is older than the workload may have the data of an earlier one.
async fn began_empty(connection: &Connection, workload: &ApiObject, pods: &[&ApiObject]) -> Result<bool, Error> {
    for volume in pods.iter().flat_map(|pod| &pod.pod).flat_map(|pod| items(&pod.volumes)) {
        let Some(claim) = &volume.persistent_volume_claim else {
            match volume.host_path.is_some() || volume.nfs.is_some() {
                true => return Ok(false),
                false => continue,
            }
        };
        let lead = match connection.get(&workload.id.beside("", "PersistentVolumeClaim", &claim.claim_name)).await {
            Err(error) if error.class == Class::Refused => return Ok(false),
            claim => claim?.and_then(|claim| {
                seconds_between(
                    claim.metadata.creation_timestamp.as_ref(),
                    workload.metadata.creation_timestamp.as_ref(),
                )
            }),
        };
        if lead.is_some_and(|seconds| seconds > 0) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Returns `wanted` with the template, claims and count of its orphaned pods, if it has any.
async fn as_it_was(
    connection: &Connection,
    wanted: &DesiredObject,
    pods: &[&ApiObject],
) -> Result<Option<Node>, Error> {
    let ordinal = |pod: &ApiObject| pod.id.name.strip_prefix(&*wanted.id.name)?.strip_prefix('-')?.parse::<i64>().ok();
    let orphans = pods.iter().filter(|pod| !pod.is_being_deleted() && pod.metadata.owner_references.is_empty());
    let orphans: BTreeMap<i64, &ApiObject> = orphans.filter_map(|pod| Some((ordinal(pod)?, *pod))).collect();
    // The lowest is the last that a rollout reaches.
    let Some(((_, first), (highest, _))) = orphans.first_key_value().zip(orphans.last_key_value()) else {
        return Ok(None);
    };
    let revision = first.metadata.labels.get("controller-revision-hash");
    let revision = match revision.map(|name| wanted.id.beside("apps", "ControllerRevision", name)) {
        // An account without the right to read it falls back on the pod's own spec.
        Some(id) => {
            connection.get(&id).await.or_else(|it| if it.class == Class::Refused { Ok(None) } else { Err(it) })?
        }
        None => None,
    };

    let mut tree = wanted.tree.clone();
    match revision.as_ref().and_then(|it| it.tree.at(&["data", "spec", "template"])) {
        Some(template) => *tree.reach(&["spec", "template"]) = template.clone(),
        None => *tree.reach(&["spec", "template", "spec"]) = first.tree["spec"].clone(),
    }
    tree.remove(&["spec", "template"], &["$patch"]);
    if revision.is_none() {
        tree.remove(&["spec", "template", "spec"], &["nodeName", "tolerations"]);
    }
    tree.remove(&["spec", "template", "metadata"], &["creationTimestamp"]);
    if wanted.spec.replicas.is_some() {
        *tree.reach(&["spec", "replicas"]) = Value::Int(highest + 1 - wanted.spec.ordinals.start).into();
    }
    let claimed = first.pod.iter().flat_map(|pod| items(&pod.volumes)).filter(|volume| {
        let claim = volume.persistent_volume_claim.as_ref();
        claim.is_some_and(|it| it.claim_name == format!("{}-{}", volume.name, first.id.name))
    });
    let template = |name: &str| {
        let mut all = wanted.tree.items_at(&["spec", "volumeClaimTemplates"]).iter();
        let mut template = all.find(|it| it["metadata"]["name"].text() == Some(name)).unwrap_or(Node::NULL).clone();
        *template.reach(&["metadata", "name"]) = name.into();
        template
    };
    *tree.reach(&["spec", "volumeClaimTemplates"]) = Value::list(claimed.map(|it| template(&it.name)).collect()).into();
    // A revision has the annotations that its StatefulSet had.
    let facts = revision.as_ref().and_then(|it| it.annotation(FACTS)).map(str::to_owned);
    if let Some(facts) = facts.or_else(|| wanted.facts.as_ref().map(Stated::as_borrowed)) {
        *tree.reach(&["metadata", "annotations", FACTS]) = facts.as_str().into();
    }
    Ok(Some(tree))
}
