//! Defines the settings of one group of members.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    ConfigMapVolumeSource, Container, EmptyDirVolumeSource, HostPathVolumeSource, NodeAffinity, PersistentVolumeClaim,
    PersistentVolumeClaimVolumeSource, PodAffinity, PodAntiAffinity, ResourceRequirements, SELinuxOptions,
    SeccompProfile, SecretVolumeSource, Toleration, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Marks;
use super::idle::{IdleGroup, InitMode};
use crate::k8s::Strings;

/// Members that are alike.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoGroupSpec")]
pub(crate) struct GroupSpec {
    /// How many. By default 3, or 1 in the mode `Single` and 2 servers in `ActiveFailover`.
    pub count: Option<i32>,
    /// A lower `count` is an error.
    pub min_count: Option<i32>,
    /// A higher `count` is an error.
    pub max_count: Option<i32>,
    /// Options for arangod, after the built-in ones.
    pub args: Vec<String>,
    /// The program to run. `/usr/sbin/arangod` by default.
    pub entrypoint: Option<String>,
    /// Run it under numactl.
    pub numactl: Numactl,
    /// More environment variables.
    pub envs: Vec<Variable>,
    /// The port that the server listens on. Services keep 8529.
    pub port: Option<u16>,
    /// False leaves that port to a sidecar, and the server only `internalPort`.
    pub external_port_enabled: Option<bool>,
    /// A second port, on 127.0.0.1.
    pub internal_port: Option<u16>,
    /// What that port speaks. `http` by default.
    pub internal_port_protocol: Option<Protocol>,
    /// The exporter's port, in place of `metrics.port`.
    pub exporter_port: Option<u16>,
    /// The server's cpu, memory and ephemeral-storage, and the claim's `storage` and `iops`.
    pub resources: ResourceRequirements,
    /// Tell the server its memory limit. True by default.
    pub override_detected_total_memory: Option<bool>,
    /// The percentage of that limit to keep from it, up to 50.
    pub memory_reservation: Option<i64>,
    /// Tell the server its CPU limit, rounded up. True by default.
    pub override_detected_number_of_cores: Option<bool>,
    /// The claim's class. It counts only beside `resources.requests.storage`.
    pub storage_class_name: Option<String>,
    /// The whole claim, in place of the default one of 8Gi.
    pub volume_claim_template: Option<PersistentVolumeClaim>,
    /// More volumes.
    pub volumes: Vec<ExtraVolume>,
    /// Where the server mounts them.
    pub volume_mounts: Vec<VolumeMount>,
    /// Which probes the server has, and their timing.
    pub probes: Probes,
    /// Containers to run before the built-in ones.
    pub init_containers: InitContainers,
    /// Containers to run beside the server.
    pub sidecars: Vec<Container>,
    /// The sidecars that get the operator's tools and the variables that name the pod.
    pub sidecar_core_names: Vec<String>,
    /// For the pod and its built-in containers.
    pub security_context: Security,
    /// The pods' ServiceAccount.
    pub service_account_name: Option<String>,
    /// The namespaces that a pod shares.
    pub pod_modes: PodModes,
    /// How long a member may take to stop. 3600 for DB-Servers and coordinators, else 60.
    pub termination_grace_period_seconds: Option<i64>,
    /// The scheduler that places the pods.
    pub scheduler_name: Option<String>,
    /// The pods' PriorityClass.
    pub priority_class_name: Option<String>,
    /// Labels that a node must have.
    pub node_selector: Strings,
    /// Nodes to seek. Each required term is joined to the architecture.
    pub node_affinity: NodeAffinity,
    /// Pods to be near.
    pub affinity: PodAffinity,
    /// Pods to avoid, beside the group's own.
    pub anti_affinity: PodAntiAffinity,
    /// More tolerations. One replaces a built-in one that differs only in its seconds.
    pub tolerations: Option<Vec<Toleration>>,
    /// For the group's pods and claims.
    #[serde(rename = "...marks")]
    #[schemars(flatten)]
    pub marks: Marks,
    /// What only a running operator can act on.
    #[serde(rename = "...idle")]
    #[schemars(flatten)]
    pub idle: IdleGroup,
}

/// numactl, which the image must have.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoNumactl")]
pub(crate) struct Numactl {
    /// Whether to use it.
    pub enabled: bool,
    /// Where it is. `/usr/bin/numactl` by default.
    pub path: Option<String>,
    /// Its options.
    pub args: Vec<String>,
}

/// An environment variable.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ArangoVariable")]
pub(crate) struct Variable {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: Option<String>,
}

/// What a port speaks.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoProtocol")]
pub(crate) enum Protocol {
    Http,
    Https,
}

/// A volume with one source. In the source's name or path, `${DEPLOYMENT_NAME}`, `${DEPLOYMENT_NAMESPACE}`,
/// `${ROLE}`, `${ROLE_ABBR}` and `${MEMBER_ID}` are filled in.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ArangoExtraVolume")]
pub(crate) struct ExtraVolume {
    /// What mounts call it.
    pub name: String,
    /// A Secret.
    pub secret: Option<SecretVolumeSource>,
    /// A ConfigMap.
    pub config_map: Option<ConfigMapVolumeSource>,
    /// A folder that goes with the pod.
    pub empty_dir: Option<EmptyDirVolumeSource>,
    /// A path on the node.
    pub host_path: Option<HostPathVolumeSource>,
    /// A claim of your own.
    pub persistent_volume_claim: Option<PersistentVolumeClaimVolumeSource>,
}

/// The server's probes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoProbes")]
pub(crate) struct Probes {
    /// True by default for agents.
    pub startup_probe_disabled: Option<bool>,
    /// The startup probe's timing.
    pub startup_probe_spec: Timing,
    /// True by default for coordinators.
    pub liveness_probe_disabled: Option<bool>,
    /// The liveness probe's timing.
    pub liveness_probe_spec: Timing,
    /// True by default for agents and DB-Servers.
    pub readiness_probe_disabled: Option<bool>,
    /// An older spelling, which wins.
    #[serde(rename = "ReadinessProbeDisabled")]
    pub old_readiness_probe_disabled: Option<bool>,
    /// The readiness probe's timing.
    pub readiness_probe_spec: Timing,
}

/// What to change in a probe's timing.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoTiming")]
pub(crate) struct Timing {
    /// The wait before the first try.
    pub initial_delay_seconds: Option<i32>,
    /// The time between tries.
    pub period_seconds: Option<i32>,
    /// How long a try may take.
    pub timeout_seconds: Option<i32>,
    /// How many must pass in a row.
    pub success_threshold: Option<i32>,
    /// How many may fail in a row.
    pub failure_threshold: Option<i32>,
}

/// Init containers of your own.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoInitContainers")]
pub(crate) struct InitContainers {
    /// The containers.
    pub containers: Vec<Container>,
    /// No effect: a change to them always restarts the member.
    pub mode: Option<InitMode>,
}

/// Security settings.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoSecurity")]
pub(crate) struct Security {
    /// True by default.
    pub drop_all_capabilities: Option<bool>,
    /// Capabilities to add.
    pub add_capabilities: Vec<String>,
    /// Whether a process may gain privileges.
    pub allow_privilege_escalation: Option<bool>,
    /// Whether the containers are privileged.
    pub privileged: Option<bool>,
    /// Whether their images are mounted read-only.
    pub read_only_root_filesystem: Option<bool>,
    /// Refuse to run as root.
    pub run_as_non_root: Option<bool>,
    /// The user to run as.
    pub run_as_user: Option<i64>,
    /// The group to run as.
    pub run_as_group: Option<i64>,
    /// More groups, for the whole pod.
    pub supplemental_groups: Vec<i64>,
    /// The group that owns the volumes.
    pub fs_group: Option<i64>,
    /// Kernel settings for the pod.
    pub sysctls: BTreeMap<String, IntOrString>,
    /// For the pod and the containers.
    pub seccomp_profile: Option<SeccompProfile>,
    /// For the pod and the containers.
    pub se_linux_options: Option<SELinuxOptions>,
}

/// The namespaces that a pod shares.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoPodModes")]
pub(crate) struct PodModes {
    /// Whose network it uses.
    pub network: Option<Network>,
    /// Whose processes a container sees.
    pub pid: Option<Processes>,
}

/// Whose network a pod uses.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoNetwork")]
pub(crate) enum Network {
    Pod,
    Host,
}

/// Whose processes a container sees.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoProcesses")]
pub(crate) enum Processes {
    Isolated,
    Pod,
    Host,
}
