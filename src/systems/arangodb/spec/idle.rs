//! Defines the fields that shape no object. They are decoded so that a typo is found. `inert.rs` warns of those that
//! are set to act, and `validate.rs` refuses those that the database cannot do without.

use k8s_openapi::api::core::v1::{NodeAffinity, PodAffinity, PodAntiAffinity, ResourceRequirements, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::Deserialize;

use super::platform::{Gateway, Integration, PlatformSidecar};
use super::{ExternalAccess, GroupSpec, Security, Tls};
use crate::k8s::Strings;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoIdleSpec")]
pub(crate) struct IdleSpec {
    /// No effect: the image is used as written.
    pub image_discovery_mode: Option<Discovery>,
    /// No effect: the pod in which the operator asks an image for its version.
    pub id: Option<Box<Scout>>,
    /// No effect: lets the operator take the database down.
    pub downtime_allowed: bool,
    /// No effect: lets the operator restart a member whose shards are not in sync.
    pub allow_unsafe_upgrade: bool,
    /// No effect: tells the operator that a member can move with its disk.
    pub network_attached_volumes: bool,
    /// No effect: a change always restarts the members that it touches.
    pub member_propagation_mode: Option<Propagation>,
    /// No effect: the order of the operator's restarts.
    pub rotate: Rotate,
    /// No effect: how long the operator waits for its actions.
    pub timeouts: Timeouts,
    /// No effect, as under an operator with its default features.
    pub timezone: Option<String>,
    /// No effect: the operator's calls to the database.
    pub database: Database,
    /// No effect: the operator's repairs.
    pub recovery: Recovery,
    /// No effect: the operator's killing of pods, as a test.
    pub chaos: Chaos,
    /// No effect: the operator's moving of shards.
    pub rebalancer: Rebalancer,
    /// No effect: the sidecar that serves the gateway.
    pub sidecar: PlatformSidecar,
    /// No effect: the sidecar that the operator adds to other pods.
    pub integration: Integration,
    /// Not supported: the ArangoBackup that the operator is to restore.
    pub restore_from: Option<String>,
    /// No effect: the key of that backup.
    pub restore_encryption_secret: Option<String>,
    /// Not supported: the operator's placing of members in zones.
    pub topology: Topology,
    /// Not supported: the operator configures the gateway while it runs.
    pub gateway: Gateway,
    /// No effect: the gateway's pods.
    pub gateways: Option<Box<GroupSpec>>,
    /// Not supported: the operator has dropped replication between data centres.
    pub sync: Option<Box<Replication>>,
    /// No effect: the pods that led that replication.
    pub syncmasters: Option<Box<GroupSpec>>,
    /// No effect: the pods that did that replication.
    pub syncworkers: Option<Box<GroupSpec>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoIdleGroup")]
pub(crate) struct IdleGroup {
    /// No effect: a new member always gets the lowest free number.
    pub index_method: Option<Indexing>,
    /// No effect: a member is always upgraded in place.
    pub upgrade_mode: Option<UpgradeMode>,
    /// No effect: what counts if `upgradeMode` is `manual`.
    pub manual_upgrade_mode: Option<UpgradeMode>,
    /// No effect: lets the operator replace a failed member.
    pub allow_member_recreation: bool,
    /// No effect: makes the operator wait longer after a restart.
    pub extended_rotation_check: bool,
    /// No effect: a Deployment's pods always restart.
    pub restart_policy: Option<RestartPolicy>,
    /// No effect: a member is stopped by a signal.
    pub shutdown_method: Option<Shutdown>,
    /// No effect: the operator's wait before it lets a pod go.
    pub shutdown_delay: Option<i32>,
    /// No effect: a claim grows while its member runs.
    pub pvc_resize_mode: Option<Resize>,
    /// No effect: lets the operator replace a member to get a smaller disk.
    pub volume_allow_shrink: bool,
    /// No effect, as under an operator with its default features.
    pub ephemeral_volumes: Scratch,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoIdleLicense")]
pub(crate) struct IdleLicense {
    /// No effect: whether the operator sends usage figures.
    pub telemetry: bool,
    /// No effect: whether the operator sends a list of what runs.
    pub inventory: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoIdleMetrics")]
pub(crate) struct IdleMetrics {
    /// No effect: the exporter runs in the server's image.
    pub image: Option<String>,
}

/// How the operator learns an image's digest.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoDiscovery")]
pub(crate) enum Discovery {
    Kubelet,
    Direct,
}

/// When the operator passes a change on to a member.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoPropagation")]
pub(crate) enum Propagation {
    Always,
    OnRestart,
}

/// Whether DB-Servers or coordinators go first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ArangoOrder")]
pub(crate) enum Order {
    Standard,
    CoordinatorFirst,
}

/// Whether the operator restarts a member for a new certificate.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoRotation")]
pub(crate) enum Rotation {
    Inplace,
    Recreate,
}

/// Whether the operator restarts a member for a changed init container.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoInitMode")]
pub(crate) enum InitMode {
    Update,
    Ignore,
}

/// How the operator makes up an ID.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoIndexing")]
pub(crate) enum Indexing {
    Ordered,
    Random,
}

/// When the kubelet restarts a container.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[schemars(rename = "ArangoRestartPolicy")]
pub(crate) enum RestartPolicy {
    #[default]
    Always,
    OnFailure,
    Never,
}

/// How the operator stops a member.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoShutdown")]
pub(crate) enum Shutdown {
    Delete,
    Api,
}

/// Whether the operator restarts a member to grow its disk.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoResize")]
pub(crate) enum Resize {
    Runtime,
    Rotate,
}

/// The pod that asks an image for its version.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoScout")]
pub(crate) struct Scout {
    /// Its program.
    pub entrypoint: Option<String>,
    /// Its options.
    pub args: Vec<String>,
    /// Its resources.
    pub resources: ResourceRequirements,
    /// Its security settings.
    pub security_context: Security,
    /// Its ServiceAccount.
    pub service_account_name: Option<String>,
    /// Its PriorityClass.
    pub priority_class_name: Option<String>,
    /// Labels that its node must have.
    pub node_selector: Strings,
    /// Nodes to seek.
    pub node_affinity: NodeAffinity,
    /// Pods to be near.
    pub affinity: PodAffinity,
    /// Pods to avoid.
    pub anti_affinity: PodAntiAffinity,
    /// Its tolerations.
    pub tolerations: Vec<Toleration>,
}

/// The operator's restarts.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoRotate")]
pub(crate) struct Rotate {
    /// Which group goes first.
    pub order: Option<Order>,
}

/// The operator's patience.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoTimeouts")]
pub(crate) struct Timeouts {
    /// A duration for each action.
    pub actions: Strings,
    /// How often it renews the maintenance mode.
    pub maintenance_grace_period: Option<String>,
}

/// The operator's calls to the database.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoDatabase")]
pub(crate) struct Database {
    /// Hold the cluster's supervision still.
    pub maintenance: bool,
}

/// The operator's repairs.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoRecovery")]
pub(crate) struct Recovery {
    /// Rebuild a member that cannot start.
    pub auto_recover: bool,
}

/// The operator's killing of pods.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoChaos")]
pub(crate) struct Chaos {
    /// Whether it does.
    pub enabled: bool,
    /// The nanoseconds between chances.
    pub interval: Option<u64>,
    /// The chance, in percent.
    #[serde(rename = "kill-pod-probability")]
    pub kill_pod_probability: Option<u8>,
}

/// The operator's moving of shards.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoRebalancer")]
pub(crate) struct Rebalancer {
    /// Whether it does. True once this block is there.
    pub enabled: Option<bool>,
    /// How many at once.
    pub parallel_moves: Option<i32>,
    /// What it measures.
    pub readers: Readers,
    /// What it evens out.
    pub optimizers: Optimizers,
}

/// What the rebalancer measures.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoReaders")]
pub(crate) struct Readers {
    /// The number of documents.
    pub count: bool,
}

/// What the rebalancer evens out.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoOptimizers")]
pub(crate) struct Optimizers {
    /// The leaders of shards.
    pub leader: bool,
}

/// Members by zone.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoTopology")]
pub(crate) struct Topology {
    /// Whether the operator places them.
    pub enabled: bool,
    /// Over how many zones.
    pub zones: i32,
    /// The label that names a node's zone.
    pub label: Option<String>,
}

impl Topology {
    pub fn is_on(&self) -> bool {
        self.enabled && self.zones > 0
    }
}

/// Replication between data centres.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoReplication")]
pub(crate) struct Replication {
    /// Whether it runs.
    pub enabled: bool,
    /// Its image.
    pub image: Option<String>,
    /// Its logins.
    pub auth: ReplicationAuth,
    /// Its certificates.
    pub tls: Tls,
    /// The login for its metrics.
    pub monitoring: ReplicationMonitoring,
    /// How the other side reaches it.
    pub external_access: ReplicationAccess,
}

/// The logins of replication.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoReplicationAuth")]
pub(crate) struct ReplicationAuth {
    /// The Secret by which its pods trust each other.
    pub jwt_secret_name: Option<String>,
    /// The CA of its clients.
    #[serde(rename = "clientCASecretName")]
    pub client_ca_secret_name: Option<String>,
}

/// The login for the metrics of replication.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoReplicationMonitoring")]
pub(crate) struct ReplicationMonitoring {
    /// The Secret with the token.
    pub token_secret_name: Option<String>,
}

/// How another data centre reaches this one.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoReplicationAccess")]
pub(crate) struct ReplicationAccess {
    /// The Service.
    #[serde(rename = "...service")]
    #[schemars(flatten)]
    pub service: ExternalAccess,
    /// The addresses to tell it.
    pub master_endpoint: Vec<String>,
    /// The Secrets to make for it.
    pub access_package_secret_names: Vec<String>,
}

/// Volumes for what the server writes outside its data.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoScratch")]
pub(crate) struct Scratch {
    /// For Foxx services.
    pub apps: ScratchVolume,
    /// For temporary files.
    pub temp: ScratchVolume,
}

/// One such volume.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoScratchVolume")]
pub(crate) struct ScratchVolume {
    /// The most that it holds.
    pub size: Option<Quantity>,
}

/// How the operator takes a member to a new version.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoUpgradeMode")]
pub(crate) enum UpgradeMode {
    Inplace,
    Replace,
    OptionalReplace,
    Manual,
}
