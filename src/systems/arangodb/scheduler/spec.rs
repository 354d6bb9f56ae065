//! Defines the custom resources, in the operator's field names. The comments are the schema's descriptions.

use std::borrow::Cow;
use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Affinity, ContainerPort, EnvFromSource, EnvVar, Lifecycle, PodSecurityContext, Probe, ResourceRequirements,
    SecurityContext, Toleration, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, OwnerReference};
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::k8s::Strings;

/// The spec `S` of a plain workload, with one more field.
#[derive(Deserialize)]
pub(super) struct Scheduled<S> {
    pub profiles: Option<Vec<String>>,
    #[serde(rename = "...plain")]
    pub plain: S,
}

/// Kubernetes documents its own fields, so each is only named as Kubernetes' own.
impl<S: JsonSchema> JsonSchema for Scheduled<S> {
    fn schema_name() -> Cow<'static, str> {
        format!("Scheduler{}", short_name::<S>()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (mut plain, name) = (S::json_schema(generator), short_name::<S>());
        RecursiveTransform(|schema: &mut Schema| drop(schema.remove("description"))).transform(&mut plain);
        // A profile may bring a pod all its containers.
        let required = plain.get("required").and_then(Json::as_array).into_iter().flatten();
        let required: Vec<&Json> = required.filter(|field| *field != "containers").collect();
        let mut properties = json!({ "profiles": {
            "description": "ArangoProfiles to merge into the pods, beside those that select this resource by its labels.",
            "type": ["array", "null"],
            "items": { "type": "string" },
        }});
        for (key, field) in plain.get("properties").and_then(Json::as_object).into_iter().flatten() {
            let null = (!required.contains(&&json!(key))).then(|| json!({ "type": "null" }));
            let types: Vec<Json> = [field.clone()].into_iter().chain(null).collect();
            properties[key] = json!({ "description": format!("As in Kubernetes' own {name}."), "anyOf": types });
        }
        schemars::json_schema!({
            "description": format!("Kubernetes' own {name}, and the ArangoProfiles to merge into its pods."),
            "type": "object",
            "properties": properties,
            "required": required,
        })
    }
}

fn short_name<S: JsonSchema>() -> String {
    S::schema_name().rsplit('.').next().unwrap_or_default().to_owned()
}

/// Settings that are merged into the pods of the scheduler kinds in its namespace. By itself it makes no object.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ArangoProfileSpec")]
pub(super) struct ProfileSpec {
    /// A note for people. Nothing reads it.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// Words for people to find it by. Nothing reads them.
    #[serde(rename = "tags")]
    _tags: Option<Vec<String>>,
    /// The resources that get it without naming it in `profiles`.
    pub selectors: Option<Selectors>,
    /// What it sets.
    pub template: Option<Template>,
}

/// Which resources a profile applies to.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ArangoProfileSelectors")]
pub(super) struct Selectors {
    /// Matched against the labels of the custom resource, not those of its pods. `{}` matches all.
    pub label: Option<LabelSelector>,
}

/// What a profile sets.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ArangoProfileTemplate")]
pub(super) struct Template {
    /// Of two profiles, that with the higher priority wins, and then that with the later name. The default is 0.
    pub priority: Option<i64>,
    /// Settings for the pod as a whole.
    pub pod: Option<PodPart>,
    /// Settings for its containers. None reaches an init container.
    pub container: Option<ContainerParts>,
}

/// What a profile sets on a pod.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ArangoProfilePod")]
pub(super) struct PodPart {
    /// Added to the pod's labels.
    pub labels: Option<Strings>,
    /// Added to the pod's annotations.
    pub annotations: Option<Strings>,
    /// Added to the pod's owners.
    pub owner_references: Option<Vec<OwnerReference>>,
    /// The names of Secrets to add to those that the pod pulls images with.
    pub image_pull_secrets: Option<Vec<String>>,
    /// Replaces the workload's whole. The value `-` takes out a key that a weaker profile set.
    pub node_selector: Option<Strings>,
    /// Replaces the workload's, and adds to that of other profiles. It clears the workload's `nodeSelector`.
    pub affinity: Option<Affinity>,
    /// Added to the workload's. They clear its `nodeSelector`.
    pub tolerations: Option<Vec<Toleration>>,
    /// The scheduler that places the pod. It clears the workload's `nodeSelector`.
    pub scheduler_name: Option<String>,
    /// Uses the node's network. It clears the workload's `hostPID`, `hostIPC` and `shareProcessNamespace`.
    pub host_network: Option<bool>,
    /// Sees the node's processes. It clears the workload's `hostNetwork`, `hostIPC` and `shareProcessNamespace`.
    #[serde(rename = "hostPID")]
    pub host_pid: Option<bool>,
    /// Uses the node's shared memory. It clears the workload's `hostNetwork`, `hostPID` and `shareProcessNamespace`.
    #[serde(rename = "hostIPC")]
    pub host_ipc: Option<bool>,
    /// Lets the containers see each other's processes. It clears the workload's `hostNetwork`, `hostPID` and `hostIPC`.
    pub share_process_namespace: Option<bool>,
    /// Replaces the pod's `securityContext` whole.
    pub pod_security_context: Option<PodSecurityContext>,
    /// Added to the pod's volumes, each in place of one with its name.
    pub volumes: Option<Vec<Volume>>,
    /// The account that the pod runs as.
    pub service_account_name: Option<String>,
    /// Whether the pod gets the account's token. It clears a `serviceAccountName` that this profile does not set.
    pub automount_service_account_token: Option<bool>,
}

/// What a profile sets on containers, in the order that it is applied.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(rename = "ArangoProfileContainers")]
pub(super) struct ContainerParts {
    /// For every container, those that profiles add included.
    pub all: Option<CommonPart>,
    /// For the container of each name. One that the pod lacks is added.
    pub containers: Option<BTreeMap<String, ContainerPart>>,
    /// For the pod's first container.
    pub default: Option<ContainerPart>,
}

/// What a profile can set on all containers at once.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ArangoProfileAllContainers")]
pub(super) struct CommonPart {
    /// Added to the container's variables, each in place of one with its name.
    pub env: Option<Vec<EnvVar>>,
    /// Added after the container's own.
    pub env_from: Option<Vec<EnvFromSource>>,
    /// Added to the container's mounts, each in place of one with its name and path.
    pub volume_mounts: Option<Vec<VolumeMount>>,
    /// Replaces the container's whole.
    pub security_context: Option<SecurityContext>,
}

/// What a profile sets on one container.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ArangoProfileContainer")]
pub(super) struct ContainerPart {
    #[serde(rename = "...common")]
    #[schemars(flatten)]
    pub common: CommonPart,
    /// The program to run. `command`, `args` and `workingDir` are replaced together.
    pub command: Option<Vec<String>>,
    /// Its arguments. `command`, `args` and `workingDir` are replaced together.
    pub args: Option<Vec<String>>,
    /// The folder that it starts in. `command`, `args` and `workingDir` are replaced together.
    pub working_dir: Option<String>,
    /// Whether `args` replace those of weaker profiles or follow them. The workload's are always replaced.
    pub method: Option<Method>,
    /// The image to run. It clears an `imagePullPolicy` that this profile does not set.
    pub image: Option<String>,
    /// When to pull the image. It needs `image` beside it.
    pub image_pull_policy: Option<PullPolicy>,
    /// Each amount replaces the container's own, and 0 removes it. A limit below the request beside it is raised.
    pub resources: Option<ResourceRequirements>,
    /// When to restart the container. The workload's three probes are replaced together.
    pub liveness_probe: Option<Probe>,
    /// When the container may get traffic. The workload's three probes are replaced together.
    pub readiness_probe: Option<Probe>,
    /// When the container has started. The workload's three probes are replaced together.
    pub startup_probe: Option<Probe>,
    /// Replace the container's ports. No port of the workload may have the name of one.
    pub ports: Option<Vec<ContainerPort>>,
    /// Replaces the container's hooks.
    pub lifecycle: Option<Lifecycle>,
}

/// How a profile's `args` meet those of weaker profiles.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ArangoProfileMethod")]
pub(super) enum Method {
    Override,
    Append,
}

/// When the kubelet pulls an image.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[schemars(rename = "ArangoProfilePullPolicy")]
pub(super) enum PullPolicy {
    Always,
    IfNotPresent,
    Never,
}
