//! Defines what every group of servers has, and the part of it that the UI and strawberry have too.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Affinity, PodDNSConfig, ResourceRequirements, Toleration, VolumeMount};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ClaimTemplate, Location, LocationType, RpcTransport, StructuredLogger, TextLogger, VolumeSpec, yes};
use crate::k8s::Strings;

/// Settings of a pod. A component's own win over the cluster's.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PodSettings {
    /// Labels to add to the pods.
    pub pod_labels: Option<Strings>,
    /// Annotations to add to the pods.
    pub pod_annotations: Option<Strings>,
    /// The labels that a node must have, for the pods and their Jobs.
    pub node_selector: Option<Strings>,
    /// The taints that the pods and their Jobs tolerate.
    pub tolerations: Option<Vec<Toleration>>,
    /// The pods' RuntimeClass.
    pub runtime_class_name: Option<String>,
    /// How long a pod has to stop before it is killed.
    pub termination_grace_period_seconds: Option<i64>,
    /// Run in the node's network. It changes the servers' addresses.
    pub host_network: Option<bool>,
    /// Whether a pod's host name is its full DNS name, which must then fit 64 characters. Set it on each component.
    #[serde(default = "yes")]
    pub set_hostname_as_fqdn: bool,
    /// The pods' DNS policy. Under `hostNetwork` it is `ClusterFirstWithHostNet` by default.
    pub dns_policy: Option<String>,
    /// Name servers, search domains and resolver options.
    pub dns_config: Option<PodDNSConfig>,
}

impl PodSettings {
    /// An empty selector counts as none.
    pub fn node_selector_or(&self, fallback: Option<&PodSettings>) -> Option<Strings> {
        [self].into_iter().chain(fallback).find_map(|it| it.node_selector.clone().filter(|all| !all.is_empty()))
    }

    pub fn tolerations_or(&self, fallback: Option<&PodSettings>) -> Option<Vec<Toleration>> {
        [self].into_iter().chain(fallback).find_map(|it| it.tolerations.clone().filter(|all| !all.is_empty()))
    }
}

/// A group of like servers, which becomes one StatefulSet.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct InstanceSpec {
    #[serde(rename = "...pod")]
    #[schemars(flatten)]
    pub pod: PodSettings,
    /// The servers' image, in place of `coreImage`.
    pub image: Option<String>,
    /// Words to put before the server's command.
    #[serde(default)]
    pub entrypoint_wrapper: Vec<String>,
    /// The pods' volumes.
    #[serde(default)]
    pub volumes: Vec<VolumeSpec>,
    /// Where `volumes` and `volumeClaimTemplates` are mounted.
    #[serde(default)]
    pub volume_mounts: Vec<VolumeMount>,
    /// The timing of the readiness probe.
    #[serde(default)]
    pub readiness_probe_params: ProbeParams,
    /// The server's requests and limits. A node offers its requests, or its limits where it has none.
    #[serde(default)]
    pub resources: ResourceRequirements,
    /// The number of pods.
    #[serde(default)]
    pub instance_count: i32,
    /// How many pods a running operator waits for. offprint waits for all of them.
    pub min_ready_instance_count: Option<i32>,
    /// The folders that the server keeps things in. Each must lie in a mount.
    #[serde(default)]
    pub locations: Vec<Location>,
    /// A claim for each pod. Kubernetes does not let these change.
    #[serde(default)]
    pub volume_claim_templates: Vec<ClaimTemplate>,
    /// Refused, as by the operator. Use `affinity.podAntiAffinity`.
    pub enable_anti_affinity: Option<bool>,
    /// The port for metrics and the readiness probe.
    pub monitoring_port: Option<i32>,
    /// How metrics are grouped and labelled.
    pub metric_exporter: Option<MetricExporter>,
    /// The text logs. With none, a server logs `info` to a file and errors to stderr.
    #[serde(default)]
    pub loggers: Vec<TextLogger>,
    /// The logs of structured events, such as the access log.
    #[serde(default)]
    pub structured_loggers: Vec<StructuredLogger>,
    /// Which nodes the pods go to, and which pods they keep near or away from.
    pub affinity: Option<Affinity>,
    /// TLS between servers, in place of the cluster's `nativeTransport`.
    pub native_transport: Option<RpcTransport>,
}

impl InstanceSpec {
    pub fn locations_of(&self, kind: LocationType) -> impl Iterator<Item = &Location> {
        self.locations.iter().filter(move |location| location.kind == kind)
    }

    pub fn first_location(&self, kind: LocationType) -> Option<&Location> {
        self.locations_of(kind).next()
    }
}

/// The timing of a probe. 0 leaves Kubernetes' default.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ProbeParams {
    /// The wait before the first try.
    pub initial_delay_seconds: i32,
    /// How long one try may take.
    pub timeout_seconds: i32,
    /// The time between tries.
    pub period_seconds: i32,
    /// How many tries in a row must pass.
    pub success_threshold: i32,
    /// How many tries in a row must fail.
    pub failure_threshold: i32,
}

/// How a server exposes its metrics.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct MetricExporter {
    /// The value of the `host` label.
    pub host: Option<String>,
    /// Labels for every metric.
    pub instance_tags: Strings,
    /// Subsets of the metrics, each served under its name.
    pub shards: BTreeMap<String, MetricShard>,
    /// The sampling interval, in milliseconds.
    pub grid_step: i32,
}

/// A subset of the metrics.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct MetricShard {
    /// Prefixes of the metrics' names.
    pub filter: Vec<String>,
    /// The subset's own sampling interval, in milliseconds.
    pub grid_step: i32,
}
