//! Defines ArangoDeployment, in the operator's field names. The comments are the schema's descriptions.

mod group;
mod idle;
mod platform;

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ResourceRequirements;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::k8s::Strings;
pub(super) use group::*;
use idle::{IdleLicense, IdleMetrics, IdleSpec, Order, Rotation};

/// An ArangoDB database: one server, a pair with failover, or a cluster.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoDeploymentSpec")]
pub(crate) struct DatabaseSpec {
    /// Which servers there are. It cannot change later.
    pub mode: Mode,
    /// `Production` keeps a group's members on different nodes, and demands enough of them.
    pub environment: Environment,
    /// How the data is stored. It cannot change later.
    pub storage_engine: Engine,
    /// The image of every server. Its tag gives the version, and its name the edition.
    pub image: Option<String>,
    /// When to pull the image. `IfNotPresent` by default.
    pub image_pull_policy: Option<String>,
    /// The names of the Secrets to pull it with.
    pub image_pull_secrets: Vec<String>,
    /// The first is the processor that the nodes must have. `amd64` by default.
    pub architecture: Vec<Architecture>,
    /// Listen on IPv4 alone. It cannot change later.
    #[serde(rename = "disableIPv6")]
    pub disable_ipv6: bool,
    /// By which name the members call each other. It cannot change later.
    pub communication_method: Option<Addressing>,
    /// Appended to the names by which the members call each other. It cannot change later.
    #[serde(rename = "ClusterDomain")]
    pub cluster_domain: Option<String>,
    /// For the pods, claims, budgets, Secrets and shared Services.
    #[serde(rename = "...marks")]
    #[schemars(flatten)]
    pub marks: Marks,
    /// The Service for clients outside Kubernetes. A load balancer by default.
    pub external_access: ExternalAccess,
    /// The secret by which the members trust each other.
    pub auth: Auth,
    /// Root's password. Without it, the password is empty.
    pub bootstrap: Bootstrap,
    /// The members' certificates.
    pub tls: Tls,
    /// Encryption at rest. Tuning options belong in a group's `args`.
    pub rocksdb: RocksDb,
    /// The enterprise licence.
    pub license: License,
    /// The exporter, and what Prometheus needs to find it.
    pub metrics: Metrics,
    /// How the data follows a new version.
    pub upgrade: Upgrade,
    /// Switches for parts of the server.
    pub features: Features,
    /// The init container that copies the operator's tools into each pod.
    pub lifecycle: ToolsCopy,
    /// The servers of the modes `Single` and `ActiveFailover`.
    pub single: Box<GroupSpec>,
    /// The members that keep the cluster's configuration, by majority.
    pub agents: Box<GroupSpec>,
    /// The members that hold a cluster's data.
    pub dbservers: Box<GroupSpec>,
    /// The members that answer a cluster's clients.
    pub coordinators: Box<GroupSpec>,
    /// What only a running operator can act on.
    #[serde(rename = "...idle")]
    #[schemars(flatten)]
    pub idle: IdleSpec,
}

/// The servers that make up the database.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[schemars(rename = "ArangoMode")]
pub(crate) enum Mode {
    /// Agents, DB-Servers and coordinators.
    #[default]
    #[serde(alias = "")]
    Cluster,
    /// One server.
    Single,
    /// Agents, and servers of which one leads. Only before ArangoDB 3.12.
    ActiveFailover,
}

/// How much the database is meant to withstand.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[schemars(rename = "ArangoEnvironment")]
pub(crate) enum Environment {
    #[default]
    #[serde(alias = "")]
    Development,
    Production,
}

/// The storage engine.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[schemars(rename = "ArangoEngine")]
pub(crate) enum Engine {
    #[default]
    #[serde(rename = "RocksDB", alias = "")]
    RocksDb,
    #[serde(rename = "MMFiles")]
    MmFiles,
}

/// A node's processor.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoArchitecture")]
pub(crate) enum Architecture {
    Amd64,
    Arm64,
}

/// A member's address.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoAddressing")]
pub(crate) enum Addressing {
    /// The default: the pod's name under the headless Service `NAME-int`.
    Headless,
    /// The full name of the member's Service.
    Dns,
    /// The bare name of the member's Service.
    ShortDns,
    /// The full name of the member's Service, which is headless.
    HeadlessDns,
    /// The address of the member's Service. Not supported: it is unknown until that exists.
    Ip,
}

/// Labels and annotations to add.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoMarks")]
pub(crate) struct Marks {
    /// Labels to add.
    pub labels: Strings,
    /// How far the labels reach.
    pub labels_mode: Option<MarkMode>,
    /// Patterns for the ServiceMonitor's labels that `replace` must leave.
    pub labels_ignore_list: Vec<String>,
    /// Annotations to add.
    pub annotations: Strings,
    /// How far the annotations reach.
    pub annotations_mode: Option<MarkMode>,
    /// No effect: an apply leaves the annotations of others alone.
    pub annotations_ignore_list: Vec<String>,
}

/// How labels or annotations are put on objects.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoMarkMode")]
pub(crate) enum MarkMode {
    /// The default. Labels take the place of the ServiceMonitor's own.
    Replace,
    /// Beside an object's own.
    Append,
    /// On pods alone.
    Disabled,
}

/// The Service `NAME-ea`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoExternalAccess")]
pub(crate) struct ExternalAccess {
    /// What kind of Service it is.
    #[serde(rename = "type")]
    pub type_: Exposure,
    /// Its port on the nodes.
    pub node_port: Option<i32>,
    /// The address to ask the load balancer for. The certificates name it too.
    #[serde(rename = "loadBalancerIP")]
    pub load_balancer_ip: Option<String>,
    /// The networks that the load balancer lets in.
    pub load_balancer_source_ranges: Vec<String>,
    /// The address that the servers tell drivers to use.
    pub advertised_endpoint: Option<String>,
    /// No effect: the operator sets the selectors of these Services.
    pub managed_service_names: Vec<String>,
}

/// How clients outside Kubernetes reach the database.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq)]
#[schemars(rename = "ArangoExposure")]
pub(crate) enum Exposure {
    /// As `LoadBalancer`.
    #[default]
    Auto,
    LoadBalancer,
    NodePort,
    /// They do not.
    None,
    /// By a Service of your own.
    Managed,
}

/// Authentication.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoAuth")]
pub(crate) struct Auth {
    /// The Secret with the key `token`. `NAME-jwt` by default; `None` lets everyone in.
    pub jwt_secret_name: Option<String>,
}

/// What is set once, at the first start.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoBootstrap")]
pub(crate) struct Bootstrap {
    /// For `root`, the Secret with the key `password`. `Auto` stands for `NAME-root-password`.
    pub password_secret_names: Strings,
}

/// Encryption in transit.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoTls")]
pub(crate) struct Tls {
    /// The Secret with `ca.crt` and `ca.key`. `NAME-ca` by default; `None` turns TLS off.
    pub ca_secret_name: Option<String>,
    /// More host names, addresses or e-mail addresses for each certificate.
    pub alt_names: Vec<String>,
    /// How long a member's certificate lasts, such as `8760h`. As long as the CA by default.
    pub ttl: Option<String>,
    /// Other certificates, by the name that a client asks for. Enterprise only.
    pub sni: Sni,
    /// No effect: how the operator renews a certificate.
    pub mode: Option<Rotation>,
}

/// Certificates by server name.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoSni")]
pub(crate) struct Sni {
    /// For each Secret with the key `tls.keyfile`, the host names that it serves.
    pub mapping: BTreeMap<String, Vec<String>>,
}

/// The storage engine's settings.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoRocksDb")]
pub(crate) struct RocksDb {
    /// Encryption at rest. It cannot be turned on or off later.
    pub encryption: Encryption,
}

/// Encryption at rest.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoEncryption")]
pub(crate) struct Encryption {
    /// The Secret whose key `key` holds 32 bytes.
    pub key_secret_name: Option<String>,
}

/// The enterprise licence.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoLicense")]
pub(crate) struct License {
    /// The Secret with `license-v2` or `token-v2`, or before ArangoDB 3.9 with `token`.
    pub secret_name: Option<String>,
    /// What the Secret holds.
    pub mode: Option<LicenseMode>,
    /// No effect: how long a licence from the licence service lasts.
    pub ttl: Option<String>,
    /// No effect: how early the operator asks for the next one.
    pub expiration_grace_period: Option<String>,
    /// What the operator tells the licence service.
    #[serde(rename = "...idle")]
    #[schemars(flatten)]
    pub idle: IdleLicense,
}

/// Where the licence comes from.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoLicenseMode")]
pub(crate) enum LicenseMode {
    /// The default: by the Secret's keys.
    Discover,
    /// The Secret holds it.
    Key,
    /// Not supported: the operator gets it from the licence service.
    Api,
}

/// Metrics for Prometheus.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoMetrics")]
pub(crate) struct Metrics {
    /// Whether each pod gets an exporter.
    pub enabled: bool,
    /// What serves the metrics.
    pub mode: Option<MetricsMode>,
    /// The exporter's port. 9101 by default.
    pub port: Option<u16>,
    /// Whether the exporter speaks HTTPS if the server does. True by default.
    pub tls: Option<bool>,
    /// The exporter's resources.
    pub resources: ResourceRequirements,
    /// How the exporter logs in to the server.
    pub authentication: MetricsAuth,
    /// More metrics.
    pub extensions: MetricsExtensions,
    /// The ServiceMonitor.
    pub service_monitor: Monitor,
    /// What the operator no longer reads.
    #[serde(rename = "...idle")]
    #[schemars(flatten)]
    pub idle: IdleMetrics,
}

/// What serves the metrics.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ArangoMetricsMode")]
pub(crate) enum MetricsMode {
    /// The default: a container beside the server.
    Exporter,
    /// As `exporter`.
    Sidecar,
    /// The server itself, with no exporter and no ServiceMonitor.
    Internal,
}

/// The exporter's login.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoMetricsAuth")]
pub(crate) struct MetricsAuth {
    /// The Secret with the key `token`. `NAME-exporter-jwt-token` by default.
    pub jwt_token_secret_name: Option<String>,
}

/// Metrics beyond the usual.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoMetricsExtensions")]
pub(crate) struct MetricsExtensions {
    /// Also export each DB-Server's usage by shard.
    pub usage_metrics: bool,
}

/// The ServiceMonitor.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoMonitor")]
pub(crate) struct Monitor {
    /// Whether to print it. True by default.
    pub enabled: Option<bool>,
    /// Its labels, in place of `context: metrics` and `metrics: prometheus`.
    pub labels: Strings,
}

/// How the data follows a new version.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoUpgrade")]
pub(crate) struct Upgrade {
    /// Upgrade the data before each start. A new minor version needs it.
    pub auto_upgrade: bool,
    /// Log the upgrade in detail.
    pub debug_log: bool,
    /// No effect: DB-Servers go before coordinators, unless `offprint.dev/arangodb-upgrade-from` calls for the other order.
    pub order: Option<Order>,
}

/// Switches for parts of the server.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoFeatures")]
pub(crate) struct Features {
    /// Whether coordinators and single servers run Foxx queues. True by default.
    #[serde(rename = "foxx.queues")]
    pub foxx_queues: Option<bool>,
}

/// The init container `init-lifecycle`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoToolsCopy")]
pub(crate) struct ToolsCopy {
    /// Its resources, which are raised to the server's.
    pub resources: ResourceRequirements,
}
