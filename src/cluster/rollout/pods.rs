//! Finds a workload's pods, and reads their state.

use k8s_openapi::api::core::v1::{PodCondition, PodSpec, PodStatus};
use k8s_openapi::jiff::Timestamp;
use kube::api::ListParams;

use crate::cluster::client::{ApiObject, Connection, Error, Metadata};
use crate::k8s::Id;

const MOST_BY_NAME: i64 = 10;

pub(crate) struct Pod {
    pub id: Id,
    pub metadata: Metadata,
    pub spec: PodSpec,
    pub status: PodStatus,
}

impl Pod {
    pub fn of(ApiObject { id, metadata, pod, pod_status, .. }: ApiObject) -> Pod {
        Pod { id, metadata, spec: *pod.unwrap_or_default(), status: *pod_status.unwrap_or_default() }
    }

    pub fn is_being_deleted(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase(), "Succeeded" | "Failed")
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

    pub fn is_ready(&self) -> bool {
        !self.is_being_deleted() && self.condition("Ready").is_some_and(|it| it.status == "True")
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
        self.metadata.labels.get(key).map(String::as_str)
    }

    pub fn ordinal_in(&self, stateful_set: &Id) -> Option<i64> {
        self.id.name.strip_prefix(stateful_set.name.as_str())?.strip_prefix('-')?.parse::<u32>().ok().map(i64::from)
    }
}

/// A StatefulSet's are known by name, since selectors may overlap and an orphan has no owner yet.
pub(super) async fn pods_of(connection: &Connection, workload: &ApiObject) -> Result<Vec<Pod>, Error> {
    let id = &workload.id;
    let labels: Vec<String> =
        workload.spec.selector.match_labels.iter().map(|(key, it)| format!("{key}={it}")).collect();
    let pods = connection.list("", "Pod", &id.namespace, &labels.join(",")).await?;
    let is_its = |pod: &Pod| {
        let mut owners = pod.metadata.owner_references.iter();
        match id.kind.as_str() {
            "StatefulSet" => pod.ordinal_in(id).is_some(),
            "Deployment" => owners.any(|owner| owner.kind == "ReplicaSet" && is_replica_set_of(&owner.name, id)),
            _ => owners.any(|owner| owner.kind == id.kind && owner.name == id.name),
        }
    };
    Ok(pods.into_iter().map(Pod::of).filter(is_its).collect())
}

/// Whether any pod of this StatefulSet exists. It asks by name if it can, since for a list by label the server may read
/// every pod of the namespace. It lists even so, which spares the account the right to `get` pods.
pub(super) async fn has_pods(connection: &Connection, stateful_set: &ApiObject) -> Result<bool, Error> {
    let (id, first) = (&stateful_set.id, stateful_set.spec.ordinals.start);
    let Some(count) = stateful_set.spec.replicas.filter(|count| *count <= MOST_BY_NAME) else {
        return Ok(!pods_of(connection, stateful_set).await?.is_empty());
    };
    for ordinal in first..first + count {
        let named = ListParams::default().fields(&format!("metadata.name={}-{ordinal}", id.name));
        if !connection.select("", "Pod", &id.namespace, named, &|_| true).await?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A ReplicaSet is named for its Deployment and the hash of its template.
pub(super) fn is_replica_set_of(name: &str, deployment: &Id) -> bool {
    name.rsplit_once('-').is_some_and(|(owner, _)| owner == deployment.name.as_str())
}

/// Whether it has pods, and they all have the latest template and run, be they ready or not.
pub(super) async fn runs_unready(connection: &Connection, live: &ApiObject) -> Result<bool, Error> {
    let pods = pods_of(connection, live).await?;
    let runs = |pod: &Pod| {
        let mut states = pod.status.container_statuses.iter().flatten().filter_map(|it| it.state.as_ref());
        let has_stopped = states.any(|it| it.waiting.is_some() || it.terminated.is_some());
        !pod.is_being_deleted() && pod.phase() == "Running" && !has_stopped
    };
    let counts = [live.status.replicas, live.status.updated_replicas, pods.len() as i64];
    Ok(live.is_observed() && !pods.is_empty() && counts == [live.replicas(); 3] && pods.iter().all(runs))
}
