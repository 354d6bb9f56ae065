//! Defines what a cluster and a remote group of nodes both set for all their servers.

use k8s_openapi::api::core::v1::{KeyToPath, LocalObjectReference};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{TimbertruckSpec, yes};
use crate::k8s::Strings;

/// Settings for every server of one resource.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CommonSpec {
    /// The image of each server and Job that names no other.
    #[serde(default)]
    pub core_image: String,
    /// Switches that change addresses, ports and checks across the cluster.
    #[serde(default, rename = "clusterFeatures")]
    pub features: Features,
    /// Scales components to zero, and leaves their configs as they are.
    #[serde(rename = "clusterMaintenance")]
    pub maintenance: Option<Maintenance>,
    /// The image of users' jobs that name none.
    pub job_image: Option<String>,
    /// The sidecar that delivers each structured log that has `enableDelivery`.
    pub timbertruck: Option<TimbertruckSpec>,
    /// Root certificates that replace the system's own, in servers and jobs. The key is `ca-certificates.crt` by default.
    pub ca_root_bundle: Option<FileReference>,
    /// The certificates that servers trust for TLS among themselves. The key is `ca.crt` by default.
    pub ca_bundle: Option<FileReference>,
    /// TLS between servers. A component's own `nativeTransport` replaces it.
    pub native_transport: Option<RpcTransport>,
    /// Where the servers send traces.
    pub tracing: Option<Tracing>,
    /// Turns off fsync. A power cut then loses data, so it is for tests alone.
    #[serde(default)]
    pub ephemeral_cluster: bool,
    /// Resolve names to IPv6 addresses.
    #[serde(default)]
    pub use_ipv6: bool,
    /// Resolve names to IPv4 addresses. With neither set, IPv4 is used.
    #[serde(default)]
    pub use_ipv4: bool,
    /// Keep the resolver's socket open between queries.
    pub keep_socket: Option<bool>,
    /// Query DNS over TCP.
    pub force_tcp: Option<bool>,
    /// `false` adds the resource's name to the names of StatefulSets and their Services. It must not change later.
    #[serde(default = "yes")]
    pub use_short_names: bool,
    /// Run jobs in Porto containers.
    #[serde(default)]
    pub use_porto: bool,
    /// Annotations for every object, and not for pods alone. Prefer `podAnnotations`.
    #[serde(default)]
    pub extra_pod_annotations: Strings,
    /// A ConfigMap of YSON to merge into the generated files, keyed by `FILE` or `CONFIGMAP--FILE`. It must be in the input.
    #[serde(rename = "configOverrides")]
    _config_overrides: Option<LocalObjectReference>,
    /// Secrets for pulling the images of servers and Jobs.
    pub image_pull_secrets: Option<Vec<LocalObjectReference>>,
}

/// Switches for the whole cluster.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Features {
    /// RPC proxies serve clients and the cluster on separate ports, so that each can have its own CA.
    pub rpc_proxy_have_public_address: bool,
    /// HTTP proxies open ports that speak ClickHouse's HTTP protocol.
    pub http_proxy_have_chyt_address: bool,
    /// Components reach the HTTP proxies over HTTPS.
    pub http_proxy_have_https_address: bool,
    /// Refuse a spec that leaves any connection without TLS.
    pub secure_cluster_transports: bool,
    /// Pull each image to its nodes first, with DaemonSets.
    pub enable_image_heater: bool,
    /// Count messages by call site in each text log that does not say otherwise.
    pub enable_anchor_profiling_by_default: bool,
}

/// A planned stop of part of the cluster.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Maintenance {
    /// What to scale to zero. `Compute` is exec nodes and YQL agents, and `Tablets` is tablet nodes.
    pub shutdown: Shutdown,
    /// Tells a running operator to give the master cells their roles. With offprint that is done by hand.
    #[serde(default)]
    pub assign_master_cells_roles: bool,
}

/// What is stopped.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
pub(crate) enum Shutdown {
    Compute,
    Everything,
    ExceptMasters,
    Tablets,
}

/// Files from a ConfigMap or a Secret.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct FileReference {
    /// The kind of object: a ConfigMap by default.
    pub kind: Option<FileSource>,
    /// The object's name.
    #[serde(default)]
    pub name: String,
    /// The key that holds the certificates.
    #[serde(default)]
    pub key: String,
    /// Keys, and the file that each becomes.
    #[serde(default)]
    pub items: Vec<KeyToPath>,
}

/// A kind of object that holds files.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
pub(crate) enum FileSource {
    ConfigMap,
    Secret,
}

/// TLS for YTsaurus's own RPC protocol.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RpcTransport {
    /// A TLS Secret with the certificate to serve.
    pub tls_secret: Option<LocalObjectReference>,
    /// A TLS Secret with the certificate to show to other servers.
    pub tls_client_secret: Option<LocalObjectReference>,
    /// Refuse connections without TLS.
    pub tls_required: bool,
    /// Do not verify clients' certificates, nor servers' unless `tlsRequired` is set.
    pub tls_insecure: bool,
    /// The name to expect in a peer's certificate, in place of its host name.
    pub tls_peer_alternative_host_name: String,
}

/// Where traces go.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tracing {
    /// The `HOST:PORT` of a Jaeger collector's gRPC endpoint.
    pub collector_address: String,
    /// The most memory for spans that wait to be sent.
    pub max_memory: Option<Quantity>,
    /// Tags for each process's spans.
    #[serde(default)]
    pub process_tags: Strings,
}

/// A setting that has no fields: write `{}` to turn it on.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Marker {}
