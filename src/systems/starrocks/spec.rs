//! Defines the custom resources, in the operator's field names. The comments are the schema's descriptions.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{StatefulSetPersistentVolumeClaimRetentionPolicy, StatefulSetUpdateStrategy};
use k8s_openapi::api::autoscaling::v2::{HorizontalPodAutoscalerBehavior, MetricSpec};
use k8s_openapi::api::core::v1::{
    Affinity, CSIVolumeSource, Capabilities, Container, EnvVar, HostAlias, HostPathVolumeSource, Lifecycle,
    LocalObjectReference, ResourceClaim, Sysctl, Toleration, TopologySpreadConstraint,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::k8s::Strings;

/// A StarRocks cluster: frontends, and the backends or compute nodes that join them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "StarRocksClusterSpec")]
pub(super) struct ClusterSpec {
    /// The frontends (FE), which hold the catalog and plan queries.
    #[serde(rename = "starRocksFeSpec")]
    pub fe: FeSpec,
    /// The backends (BE), which store tables and run queries in a shared-nothing cluster.
    #[serde(rename = "starRocksBeSpec")]
    pub be: Option<BeSpec>,
    /// The compute nodes (CN), which run queries and keep only a cache.
    #[serde(rename = "starRocksCnSpec")]
    pub cn: Option<CnSpec>,
    /// An nginx before the frontends that follows their redirects, for loading data from outside the cluster.
    #[serde(rename = "starRocksFeProxySpec")]
    pub proxy: Option<ProxySpec>,
    /// Has no effect. Set `serviceAccount` in each component.
    #[serde(rename = "serviceAccount")]
    _service_account: Option<String>,
    /// Rebuilds a shared-data cluster's catalog from a snapshot.
    pub disaster_recovery: Option<DisasterRecovery>,
    /// Whether BE and CN wait for every frontend to be updated. With offprint they always do.
    #[serde(rename = "waitForFullRollout")]
    _wait_for_full_rollout: Option<bool>,
}

/// A group of compute nodes with a name of its own, in a shared-data cluster of the enterprise edition.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "StarRocksWarehouseSpec")]
pub(super) struct WarehouseSpec {
    /// The StarRocksCluster to join. It must be in the input, in the same namespace.
    #[serde(rename = "starRocksCluster")]
    pub cluster: String,
    /// The warehouse's compute nodes.
    pub template: WarehouseTemplate,
}

/// The frontends.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FeSpec {
    #[serde(rename = "...server")]
    #[schemars(flatten)]
    pub server: ServerSpec,
    /// Variables for the FE container. One with the name of a built-in variable replaces it.
    #[serde(rename = "feEnvVars")]
    pub env: Option<Vec<EnvVar>>,
}

/// The backends.
#[derive(Deserialize, JsonSchema)]
pub(super) struct BeSpec {
    #[serde(rename = "...server")]
    #[schemars(flatten)]
    pub server: ServerSpec,
    /// Variables for the BE container. One with the name of a built-in variable replaces it.
    #[serde(rename = "beEnvVars")]
    pub env: Option<Vec<EnvVar>>,
}

/// The compute nodes.
#[derive(Deserialize, JsonSchema)]
pub(super) struct CnSpec {
    #[serde(rename = "...server")]
    #[schemars(flatten)]
    pub server: ServerSpec,
    /// Variables for the CN container. One with the name of a built-in variable replaces it.
    #[serde(rename = "cnEnvVars")]
    pub env: Option<Vec<EnvVar>>,
    /// Lets an autoscaler set the number of pods, in place of `replicas`.
    #[serde(rename = "autoScalingPolicy")]
    pub autoscaling: Option<Autoscaling>,
}

/// The compute nodes of a warehouse.
#[derive(Deserialize, JsonSchema)]
pub(super) struct WarehouseTemplate {
    #[serde(rename = "...server")]
    #[schemars(flatten)]
    pub server: ServerSpec,
    /// Variables for the CN container. One with the name of a built-in variable replaces it.
    #[serde(rename = "envVars")]
    pub env: Option<Vec<EnvVar>>,
    /// Lets an autoscaler set the number of pods, in place of `replicas`.
    #[serde(rename = "autoScalingPolicy")]
    pub autoscaling: Option<Autoscaling>,
}

/// The proxy before the frontends.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ProxySpec {
    #[serde(rename = "...workload")]
    #[schemars(flatten)]
    pub workload: WorkloadSpec,
    /// The DNS servers that nginx asks, separated by spaces. By default the cluster's `kube-dns` Service.
    pub resolver: Option<String>,
}

/// What the servers and the proxy all have.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorkloadSpec {
    /// The container's image. The proxy's is `nginx:1.24.0` by default; the others need one.
    pub image: Option<String>,
    /// When a node pulls the image: `IfNotPresent` (the default), `Always` or `Never`.
    pub image_pull_policy: Option<String>,
    /// Secrets with credentials for the registry.
    pub image_pull_secrets: Option<Vec<LocalObjectReference>>,
    /// How many pods to run. 1 by default.
    #[schemars(range(min = 0))]
    pub replicas: Option<i32>,
    /// The CPU, memory and other resources reserved for the container.
    pub requests: Option<BTreeMap<String, Quantity>>,
    /// The most of each resource that the container may use.
    pub limits: Option<BTreeMap<String, Quantity>>,
    /// Devices from the pod's `resourceClaims`, which only a patch can declare.
    pub claims: Option<Vec<ResourceClaim>>,
    /// Annotations for the pods.
    pub annotations: Option<Strings>,
    /// More labels for the pods. They cannot change the two that select them.
    pub pod_labels: Option<Strings>,
    /// The ServiceAccount that the pods run as. Its token is not mounted.
    pub service_account: Option<String>,
    /// The scheduler that places the pods, if not the default one.
    pub scheduler_name: Option<String>,
    /// Labels that a node must have to get one of the pods.
    pub node_selector: Option<Strings>,
    /// Which nodes and other pods these pods seek or avoid.
    pub affinity: Option<Affinity>,
    /// Taints that do not keep the pods off a node.
    pub tolerations: Option<Vec<Toleration>>,
    /// How evenly the pods spread over zones or nodes.
    pub topology_spread_constraints: Option<Vec<TopologySpreadConstraint>>,
    /// The Service that clients connect to.
    pub service: Option<ServiceSpec>,
    /// Volumes for data and logs. A server gets an emptyDir for each of its folders that has none.
    pub storage_volumes: Option<Vec<StorageVolume>>,
    /// The ConfigMap with the server's conf file. Ports are read from it, and editing it restarts the pods.
    pub config_map_info: Option<ConfigMapInfo>,
    /// How long the server may take to start. 300 by default; 0 removes the probe.
    #[schemars(range(min = 0))]
    pub startup_probe_failure_seconds: Option<i32>,
    /// How long the health check may fail before the container is restarted. 15 by default; 0 removes the probe.
    #[schemars(range(min = 0))]
    pub liveness_probe_failure_seconds: Option<i32>,
    /// How long the health check may fail before the pod gets no traffic. 15 by default; 0 removes the probe.
    #[schemars(range(min = 0))]
    pub readiness_probe_failure_seconds: Option<i32>,
    /// Hooks for the container. A `preStop` takes the place of the server's own stop script.
    pub lifecycle: Option<Lifecycle>,
    /// Lets the containers of a pod see each other's processes.
    pub share_process_namespace: Option<bool>,
}

/// What FE, BE and CN all have.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ServerSpec {
    #[serde(rename = "...workload")]
    #[schemars(flatten)]
    pub workload: WorkloadSpec,
    /// Takes the place of the image's entrypoint script.
    pub command: Option<Vec<String>>,
    /// Takes the place of the one argument, which is the name of FE's Service.
    pub args: Option<Vec<String>>,
    /// ConfigMaps to mount. One that lands on the server's conf file is read for ports.
    pub config_maps: Option<Vec<Mount>>,
    /// Secrets to mount.
    pub secrets: Option<Vec<Mount>>,
    /// More containers, after the server's.
    pub sidecars: Option<Vec<Container>>,
    /// Containers that run before the server starts.
    pub init_containers: Option<Vec<Container>>,
    /// Lines for the pods' `/etc/hosts`.
    pub host_aliases: Option<Vec<HostAlias>>,
    /// Runs the server as user and group 1000. Files that root wrote before may then be closed to it.
    pub run_as_non_root: Option<bool>,
    /// Linux capabilities to give the server's container, or to take from it.
    pub capabilities: Option<Capabilities>,
    /// Lets the server write only to its volumes. Off by default.
    pub read_only_root_filesystem: Option<bool>,
    /// Kernel settings for the pods.
    pub sysctls: Option<Vec<Sysctl>>,
    /// How long a pod gets to stop before it is killed. 120 by default.
    pub termination_grace_period_seconds: Option<i64>,
    /// How long a new pod must stay ready before the rollout goes on.
    pub min_ready_seconds: Option<i32>,
    /// How pods are replaced after a change. By default one at a time.
    pub update_strategy: Option<StatefulSetUpdateStrategy>,
    /// Whether pods start together (`Parallel`, the default) or in turn (`OrderedReady`). It cannot change later.
    pub pod_management_policy: Option<String>,
    /// Whether claims are deleted with the StatefulSet. `whenScaled` counts for compute nodes only.
    pub persistent_volume_claim_retention_policy: Option<StatefulSetPersistentVolumeClaimRetentionPolicy>,
}

/// The Service that clients connect to.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename = "StarRocksService", rename_all = "camelCase")]
pub(super) struct ServiceSpec {
    /// `ClusterIP` (the default), `NodePort` or `LoadBalancer`.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// Annotations for the Service.
    pub annotations: Option<Strings>,
    /// More labels for the Service.
    pub labels: Option<Strings>,
    /// The address to ask of the load balancer.
    #[serde(rename = "loadBalancerIP")]
    pub load_balancer_ip: Option<String>,
    /// The address ranges that the load balancer lets in.
    pub load_balancer_source_ranges: Option<Vec<String>>,
    /// Changes to the Service's ports. No port can be added here.
    pub ports: Option<Vec<PortOverride>>,
}

/// A change to one port of the Service, which is found by `containerPort`, or else by `name`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct PortOverride {
    /// The port's name in the Service, such as `query` or `http`.
    pub name: Option<String>,
    /// The port that the server listens on. To change that, edit its conf file.
    pub container_port: Option<i32>,
    /// The port that the Service offers, if not the server's own.
    pub port: Option<i32>,
    /// The port on every node, if Kubernetes is not to choose it.
    pub node_port: Option<i32>,
}

/// A claim for each pod, an emptyDir, a folder of the node, or an inline CSI volume.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct StorageVolume {
    /// The volume's name, which starts the name of each claim. A new name means new, empty disks.
    pub name: String,
    /// Where the container sees the volume.
    pub mount_path: String,
    /// A folder in the volume to mount, in place of the whole.
    pub sub_path: Option<String>,
    /// A StorageClass, or the word `emptyDir`, `hostPath` or `csi`. By default the cluster's default class.
    pub storage_class_name: Option<String>,
    /// The size of each claim, in `Mi`, `Gi`, `Ti`, `Pi` or `Ei`. A size that starts with `0` leaves the volume out.
    pub storage_size: Option<String>,
    /// The folder of the node to mount.
    pub host_path: Option<HostPathVolumeSource>,
    /// A volume that a CSI driver gives each pod, with no claim, such as a socket or keys from a vault.
    pub csi: Option<CSIVolumeSource>,
    /// Mounts the volume read-only.
    pub read_only: Option<bool>,
    /// Gives each new pod a new claim, which is deleted with the pod. It suits a cache, and never data.
    pub ephemeral: Option<bool>,
}

/// Where a server's conf file is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ConfigMapInfo {
    /// The ConfigMap. Each of its keys becomes a file in the server's `conf` folder.
    pub config_map_name: Option<String>,
    /// The key to read ports from: `fe.conf`, `be.conf` or `cn.conf`.
    pub resolve_key: Option<String>,
}

/// A ConfigMap or Secret to mount.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Mount {
    /// Its name, with no dot in it.
    pub name: String,
    /// Where the container sees it.
    pub mount_path: String,
    /// One key to mount as a file, in place of the whole as a folder.
    pub sub_path: Option<String>,
}

/// The bounds and goals of an autoscaler.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Autoscaling {
    /// The fewest pods. 1 by default.
    pub min_replicas: Option<i32>,
    /// The most pods.
    pub max_replicas: i32,
    /// The API that the operator would use. offprint always prints `autoscaling/v2`; `v1` leaves out `hpaPolicy`.
    pub version: Option<AutoscalerVersion>,
    /// What to measure, and how fast to react. By default, CPU at 80% of its request.
    pub hpa_policy: Option<AutoscalerPolicy>,
}

/// A version of Kubernetes' autoscaling API.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum AutoscalerVersion {
    V2,
    V2beta2,
    V1,
    #[serde(rename = "")]
    Unset,
}

/// What an autoscaler measures, and how fast it reacts.
#[derive(Deserialize, JsonSchema)]
pub(super) struct AutoscalerPolicy {
    /// The measurements and their goals. The one that asks for the most pods wins.
    pub metrics: Option<Vec<MetricSpec>>,
    /// Limits on how fast pods are added and removed.
    pub behavior: Option<HorizontalPodAutoscalerBehavior>,
}

/// A restore of the catalog from a cluster snapshot.
#[derive(Deserialize, JsonSchema)]
pub(super) struct DisasterRecovery {
    /// Runs one frontend that restores, and leaves out BE and CN. Set it back to `false` once that frontend is ready.
    pub enabled: Option<bool>,
    /// Raise it for each new restore. Each generation is restored once.
    pub generation: Option<i64>,
}
