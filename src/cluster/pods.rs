//! Finds a workload's pods, and reads their state.

use k8s_openapi::api::core::v1::{self as core, PodCondition, PodSpec, PodStatus};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use k8s_openapi::jiff::Timestamp;

use super::live::LiveObject;
use super::readiness::{Readiness, Workload};
use super::{Connection, Error, Id};

pub(super) struct Pod {
    pub name: String,
    pub uid: String,
    metadata: ObjectMeta,
    pub spec: PodSpec,
    pub status: PodStatus,
}

impl Pod {
    pub fn of(live: &LiveObject) -> Pod {
        let core::Pod { metadata, spec, status } = live.typed().unwrap_or_default();
        let (spec, status) = (spec.unwrap_or_default(), status.unwrap_or_default());
        Pod { name: live.id.name.to_string(), uid: live.uid.clone(), metadata, spec, status }
    }

    pub fn phase(&self) -> &str {
        self.status.phase.as_deref().unwrap_or("Pending")
    }

    pub fn condition(&self, name: &str) -> Option<&PodCondition> {
        self.status.conditions.iter().flatten().find(|it| it.type_ == name)
    }

    pub fn created(&self) -> Option<Timestamp> {
        self.metadata.creation_timestamp.as_ref().map(|it| it.0)
    }

    pub fn is_leaving(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn is_ready(&self) -> bool {
        !self.is_leaving() && self.condition("Ready").is_some_and(|it| it.status == "True")
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase(), "Succeeded" | "Failed")
    }

    /// Of a StatefulSet's pod.
    pub fn revision(&self) -> &str {
        self.label("controller-revision-hash").unwrap_or_default()
    }

    /// Of a Deployment's pod.
    pub fn template_hash(&self) -> Option<&str> {
        self.label("pod-template-hash")
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.as_ref()?.get(key).map(String::as_str)
    }

    pub fn ordinal_in(&self, stateful_set: &Id) -> Option<i64> {
        self.name.strip_prefix(stateful_set.name.as_str())?.strip_prefix('-')?.parse::<u32>().ok().map(i64::from)
    }

    pub fn readiness(&self) -> Readiness {
        match self.phase() {
            "Succeeded" => Readiness::Ready,
            "Failed" => Readiness::Failed("it will not be restarted".to_owned()),
            _ if self.is_ready() => Readiness::Ready,
            _ => Readiness::Waiting("it is not Ready".to_owned()),
        }
    }
}

/// A StatefulSet's are known by name, since selectors may overlap and an orphan has no owner yet.
pub(super) async fn pods_of(connection: &Connection, id: &Id, workload: &Workload) -> Result<Vec<Pod>, Error> {
    let labels: Vec<String> =
        workload.spec.selector.match_labels.iter().map(|(key, it)| format!("{key}={it}")).collect();
    let pods = connection.list("", "Pod", &id.namespace, &labels.join(",")).await?;
    let is_it = |owner: &OwnerReference| match id.kind.as_str() {
        "Deployment" => owner.kind == "ReplicaSet" && is_replica_set_of(&owner.name, id),
        kind => owner.kind == kind && owner.name == id.name.as_str(),
    };
    let is_its = |pod: &Pod| match id.kind.as_str() {
        "StatefulSet" => pod.ordinal_in(id).is_some(),
        _ => pod.metadata.owner_references.iter().flatten().any(is_it),
    };
    Ok(pods.iter().map(Pod::of).filter(is_its).collect())
}

/// A ReplicaSet is named for its Deployment and the hash of its template.
pub(super) fn is_replica_set_of(name: &str, deployment: &Id) -> bool {
    name.rsplit_once('-').is_some_and(|(owner, _)| owner == deployment.name.as_str())
}

/// Whether it has pods, and they all have the latest template and run, be they ready or not.
pub(crate) async fn runs_unready(connection: &Connection, live: &LiveObject) -> Result<bool, Error> {
    let workload = Workload::of(live);
    let pods = pods_of(connection, &live.id, &workload).await?;
    let runs = |pod: &Pod| {
        let mut states = pod.status.container_statuses.iter().flatten().filter_map(|it| it.state.as_ref());
        let has_stopped = states.any(|it| it.waiting.is_some() || it.terminated.is_some());
        !pod.is_leaving() && pod.phase() == "Running" && !has_stopped
    };
    let counts = [workload.status.replicas, workload.status.updated_replicas, pods.len() as i64];
    Ok(workload.is_observed() && !pods.is_empty() && counts == [workload.spec.replicas; 3] && pods.iter().all(runs))
}
