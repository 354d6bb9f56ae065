//! Parses an object of the input or of the cluster, once, into the parts that the cluster commands read.

use k8s_openapi::api::core::v1::{PodSpec, PodStatus};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{OwnerReference, Time};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Error;
use crate::diagnostic::{codes, quoted};
use crate::input::{Node, Path, decode, scale_target};
use crate::k8s::{Id, Strings, group_of};
use crate::model::annotations::FACTS;
use crate::model::{Fact, Rule, Stated};

#[derive(Clone)]
pub(crate) struct ApiObject {
    pub id: Id,
    pub metadata: Metadata,
    /// Only a workload that we generated has them.
    pub facts: Option<Stated>,
    /// These two are empty for kinds other than workloads, autoscalers and claims.
    pub spec: Box<Spec>,
    pub status: Box<Status>,
    /// The spec of a Pod, or of a workload's template.
    pub pod: Option<Box<PodSpec>>,
    pub pod_status: Option<Box<PodStatus>>,
    /// The whole object, for what treats all fields alike: writing, comparing, and telling who owns which.
    pub tree: Node,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Metadata {
    pub name: String,
    pub uid: String,
    pub resource_version: String,
    pub generation: i64,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
    pub labels: Strings,
    pub annotations: Strings,
    pub owner_references: Vec<OwnerReference>,
    pub finalizers: Vec<String>,
}

/// What we read of the specs of all kinds of workload and autoscaler. k8s-openapi has a type for each kind.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub replicas: Option<i64>,
    pub min_ready_seconds: u32,
    pub selector: Selector,
    pub ordinals: Ordinals,
    pub update_strategy: Strategy,
    pub volume_claim_templates: Vec<ClaimTemplate>,
    pub persistent_volume_claim_retention_policy: Retention,
    pub ttl_seconds_after_finished: Option<i64>,
    pub paused: bool,
    pub suspend: bool,
    pub min_replicas: Option<i64>,
    /// These two are KEDA's.
    pub min_replica_count: i64,
    pub idle_replica_count: Option<i64>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Selector {
    pub match_labels: Strings,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Ordinals {
    pub start: i64,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Strategy {
    r#type: String,
    rolling_update: RollingUpdate,
}

#[derive(Clone, Default, Deserialize)]
struct RollingUpdate {
    partition: Option<i64>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct ClaimTemplate {
    pub metadata: Metadata,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Retention {
    pub when_deleted: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Status {
    observed_generation: i64,
    pub replicas: i64,
    pub ready_replicas: i64,
    pub available_replicas: i64,
    pub updated_replicas: i64,
    pub current_revision: String,
    pub update_revision: String,
    pub desired_number_scheduled: i64,
    pub updated_number_scheduled: i64,
    pub number_available: i64,
    pub completion_time: Option<Time>,
    pub phase: String,
    conditions: Vec<Condition>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Condition {
    r#type: String,
    status: String,
    pub reason: String,
    pub message: String,
}

impl ApiObject {
    pub fn parse(tree: Node) -> Result<ApiObject, Error> {
        let text = |keys: &[&str]| tree.text_at(keys).unwrap_or_default();
        let (namespace, name) = (text(&["metadata", "namespace"]), text(&["metadata", "name"]));
        let id = Id::new(group_of(text(&["apiVersion"])), text(&["kind"]), namespace, name);
        let pod = match id.kind.as_str() {
            _ if !id.has_pods() => None,
            "Pod" => tree.get("spec"),
            "CronJob" => tree.at(&["spec", "jobTemplate", "spec", "template", "spec"]),
            _ => tree.at(&["spec", "template", "spec"]),
        };
        let has_spec = id.is_workload() || id.is_autoscaler();
        let has_status = id.is_workload() || id.is("", "PersistentVolumeClaim");
        Ok(ApiObject {
            metadata: part(&id, &tree, "metadata", true)?,
            facts: Stated::read(text(&["metadata", "annotations", FACTS])),
            spec: part(&id, &tree, "spec", has_spec)?,
            status: part(&id, &tree, "status", has_status)?,
            // The decoder goes on past a mistake, which the API server will name better than we could.
            pod: pod.and_then(|spec| decode::<PodSpec>(spec, &Path::ROOT).value).map(Box::new),
            pod_status: part(&id, &tree, "status", id.is("", "Pod"))?,
            id,
            tree,
        })
    }

    /// Reads it as a kind that only one caller needs.
    pub fn typed<T: DeserializeOwned>(&self) -> Result<T, Error> {
        typed(&self.id, &self.tree, "")
    }

    pub fn api_version(&self) -> &str {
        self.tree["apiVersion"].text().unwrap_or_default()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.metadata.annotations.get(key).map(String::as_str)
    }

    /// The label or the annotation of this name, since some tools take either.
    pub fn mark(&self, key: &str) -> Option<&str> {
        self.annotation(key).or(self.metadata.labels.get(key).map(String::as_str))
    }

    pub fn owners(&self) -> impl Iterator<Item = Id> {
        self.metadata.owner_references.iter().map(|it| self.id.beside(group_of(&it.api_version), &it.kind, &it.name))
    }

    pub fn managed_fields(&self) -> impl Iterator<Item = &Node> {
        self.tree["metadata"]["managedFields"].items().iter()
    }

    pub fn is_being_deleted(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn each_fact(&self) -> impl Iterator<Item = &Fact<String>> {
        self.facts.iter().flat_map(|stated| &stated.facts)
    }

    pub fn states(&self, rule: &Rule<String>) -> bool {
        self.each_fact().any(|fact| fact.rule == *rule)
    }

    pub fn is_suspended(&self) -> bool {
        self.spec.replicas == Some(0) && self.each_fact().any(|fact| matches!(fact.rule, Rule::Suspended { .. }))
    }

    /// The workload that it scales, if it is an autoscaler.
    pub fn scale_target(&self) -> Option<Id> {
        scale_target(&self.id, &self.tree)
    }

    /// The count in its spec, which the server fills in for every kind that has one.
    pub fn replicas(&self) -> i64 {
        self.spec.replicas.unwrap_or(0)
    }

    pub fn partition(&self) -> Option<i64> {
        self.spec.update_strategy.rolling_update.partition
    }

    pub fn is_on_delete(&self) -> bool {
        self.spec.update_strategy.r#type == "OnDelete"
    }

    /// Until then, its status describes an earlier spec.
    pub fn is_observed(&self) -> bool {
        self.status.observed_generation >= self.metadata.generation
    }

    /// The condition of this type, if it is true.
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|it| it.r#type == name && it.status == "True")
    }

    /// Whether all its pods have had its latest template.
    pub fn is_rolled_out(&self) -> bool {
        match self.id.kind.as_str() {
            "StatefulSet" => self.status.current_revision == self.status.update_revision,
            _ => self.condition("Progressing").is_some_and(|it| it.reason == "NewReplicaSetAvailable"),
        }
    }

    /// Whether it is a pod that has ended.
    pub fn has_ended(&self) -> bool {
        matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }
}

fn part<T: DeserializeOwned + Default>(id: &Id, tree: &Node, key: &str, is_read: bool) -> Result<T, Error> {
    tree.get(key).filter(|_| is_read).map_or_else(|| Ok(T::default()), |node| typed(id, node, key))
}

/// The error names the field alone, since serde's own would quote the value.
fn typed<T: DeserializeOwned>(id: &Id, node: &Node, key: &str) -> Result<T, Error> {
    serde_path_to_error::deserialize(node).map_err(|error| {
        let path = format!("{key}.{}", error.path());
        let message = format!("{} of {id} does not match the Kubernetes schema", quoted(path.trim_matches('.')));
        Error::refused(codes::WRONG_TYPE, message, "check its type and its required fields with `kubectl explain`")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::parse_text;

    #[test]
    fn a_field_of_the_wrong_type_is_named_and_not_quoted() {
        let set = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, spec: {replicas: hunter2}}";
        let message = ApiObject::parse(parse_text(set).unwrap()).err().unwrap().diagnostic.message;
        assert_eq!(message, "`spec.replicas` of StatefulSet/a does not match the Kubernetes schema");
    }
}
