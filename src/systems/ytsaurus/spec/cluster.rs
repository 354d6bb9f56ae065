//! Defines `Ytsaurus` itself, and the two resources that install engines into one.

use k8s_openapi::api::core::v1::LocalObjectReference;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    CommonSpec, CypressProxiesSpec, ExecNodesSpec, HttpProxiesSpec, InstanceSpec, KafkaProxiesSpec, Marker,
    MasterCachesSpec, MastersSpec, NodesSpec, OauthService, PodSettings, RpcProxiesSpec, StrawberrySpec,
    TcpProxiesSpec, UiSpec, YqlAgentsSpec, number, yes,
};

/// A YTsaurus cluster: its masters, nodes, proxies and the services on top of them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct YtsaurusSpec {
    #[serde(rename = "...common")]
    #[schemars(flatten)]
    pub common: CommonSpec,
    /// What a component's pods get where the component itself says nothing.
    #[serde(rename = "...pod")]
    #[schemars(flatten)]
    pub pod: PodSettings,
    /// The image of the web interface, unless `ui.image` names one.
    #[serde(default)]
    pub ui_image: String,
    /// A range of operator versions, such as `~0.36.0`. It must hold 0.36.0, which offprint stands in for.
    #[serde(default)]
    pub requires_operator_version: String,
    /// A Secret with the `login`, `password` and `token` of the first administrator.
    pub admin_credentials: Option<LocalObjectReference>,
    /// An OAuth service that the proxies ask who a token belongs to.
    pub oauth_service: Option<OauthService>,
    /// `false` pauses a running operator. offprint renders the cluster all the same.
    #[serde(default = "yes")]
    pub is_managed: bool,
    /// What a running operator may update, and how. offprint takes image heaters and update strategies from it.
    #[serde(default)]
    pub update_plan: Vec<UpdateSelector>,
    /// What to create in a new cluster.
    pub bootstrap: Option<Bootstrap>,
    /// The discovery servers, through which components find each other.
    #[serde(default)]
    pub discovery: Box<InstanceSpec>,
    /// The primary cell of masters, which holds the cluster's metadata.
    pub primary_masters: MastersSpec,
    /// Further cells of masters, at most 48.
    #[serde(default)]
    pub secondary_masters: Vec<MastersSpec>,
    /// Caches that take read load off the masters.
    pub master_caches: Option<MasterCachesSpec>,
    /// Groups of HTTP proxies. One must have the role `default`.
    #[serde(default)]
    pub http_proxies: Vec<HttpProxiesSpec>,
    /// Groups of RPC proxies.
    #[serde(default)]
    pub rpc_proxies: Vec<RpcProxiesSpec>,
    /// Groups of proxies that forward TCP connections to jobs.
    #[serde(default)]
    pub tcp_proxies: Vec<TcpProxiesSpec>,
    /// Groups of proxies that serve queues over the Kafka protocol.
    #[serde(default)]
    pub kafka_proxies: Vec<KafkaProxiesSpec>,
    /// Groups of nodes that store chunks.
    #[serde(default)]
    pub data_nodes: Vec<NodesSpec>,
    /// Groups of nodes that run jobs. They need `schedulers`.
    #[serde(default)]
    pub exec_nodes: Vec<ExecNodesSpec>,
    /// The schedulers, which share the exec nodes out among operations.
    pub schedulers: Option<Box<InstanceSpec>>,
    /// The controller agents, which plan each operation's jobs.
    pub controller_agents: Option<Box<InstanceSpec>>,
    /// Groups of nodes that serve dynamic tables.
    #[serde(default)]
    pub tablet_nodes: Vec<NodesSpec>,
    /// The controller that keeps long operations running, such as CHYT cliques.
    pub strawberry: Option<StrawberrySpec>,
    /// The query trackers, which run queries and keep their history.
    pub query_trackers: Option<Box<InstanceSpec>>,
    /// Refused, as by the operator. Use a `Spyt` resource.
    #[serde(rename = "spyt")]
    _spyt: Option<RetiredSpyt>,
    /// The agents that run YQL for the query trackers.
    pub yql_agents: Option<YqlAgentsSpec>,
    /// The agents that trim and export queues.
    pub queue_agents: Option<Box<InstanceSpec>>,
    /// Proxies for requests to the metadata tree.
    pub cypress_proxies: Option<CypressProxiesSpec>,
    /// The controller that assigns tablet nodes to bundles.
    pub bundle_controller: Option<Box<InstanceSpec>>,
    /// The servers that split tablets and move them between cells.
    pub tablet_balancers: Option<Box<InstanceSpec>>,
    /// The web interface.
    pub ui: Option<UiSpec>,
}

/// A field that the operator no longer reads.
#[derive(Deserialize, JsonSchema)]
struct RetiredSpyt {
    /// Has no effect.
    #[serde(rename = "sparkVersion")]
    _spark_version: Option<String>,
    /// Has no effect.
    #[serde(rename = "spytVersion")]
    _spyt_version: Option<String>,
}

/// One entry of the update plan: a class of components, or one type of them.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct UpdateSelector {
    /// The class to select. `Stateless` is all but masters, data nodes and tablet nodes.
    #[serde(default)]
    pub class: UpdateClass,
    /// The type, and perhaps the one group, to select.
    #[serde(default)]
    pub component: SelectedComponent,
    /// How many groups a running operator updates at once. For an image heater, how many nodes pull at once.
    pub concurrency: Option<i32>,
    /// How the selected pods are replaced.
    pub strategy: Option<UpdateStrategy>,
}

/// A class of components.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub(crate) enum UpdateClass {
    #[default]
    #[serde(rename = "")]
    Unset,
    Nothing,
    Stateless,
    Everything,
}

/// A type of component, and perhaps one group of it.
#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct SelectedComponent {
    /// The type, such as `ExecNode`, `HttpProxy` or `ImageHeater`.
    #[serde(default, rename = "type")]
    pub kind: String,
    /// A group's `name` or `role`. Without it, every group.
    #[serde(default)]
    pub name: String,
}

/// How pods are replaced.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "YtsaurusUpdateStrategy")]
pub(crate) struct UpdateStrategy {
    /// Whether a running operator checks the cluster's health first.
    #[serde(rename = "runPreChecks")]
    _run_pre_checks: Option<bool>,
    /// Replace the pods a few at a time.
    pub rolling_update: Option<Marker>,
    /// Replace a pod only when someone deletes it.
    pub on_delete: Option<Marker>,
}

/// What to create in a new cluster.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Bootstrap {
    /// The two built-in bundles of tablet cells.
    pub tablet_cell_bundles: Option<Bundles>,
}

/// The built-in bundles.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Bundles {
    /// The bundle of the system's own tables.
    pub sys: Option<Bundle>,
    /// The bundle of tables that name no other.
    pub default: Option<Bundle>,
}

/// How a bundle starts out.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Bundle {
    /// The medium for the cells' snapshots.
    pub snapshot_medium: Option<String>,
    /// The medium for the cells' changelogs.
    pub changelog_medium: Option<String>,
    /// The number of cells.
    #[serde(default = "number::<1>")]
    pub tablet_cell_count: i32,
    /// A formula over node tags that picks the nodes for the cells.
    pub node_tag_filter: Option<String>,
}

/// A release of CHYT, the ClickHouse engine, to upload into a cluster.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChytSpec {
    /// Has no effect: the Jobs pull with the cluster's `imagePullSecrets`.
    #[serde(rename = "imagePullSecrets")]
    _image_pull_secrets: Option<Vec<LocalObjectReference>>,
    /// The Ytsaurus to install into. It must be in the input, in the same namespace.
    pub ytsaurus: LocalObjectReference,
    /// The image that holds the release.
    pub image: String,
    /// Whether cliques that name no release use this one.
    #[serde(default)]
    pub make_default: bool,
    /// Whether to start the clique `ch_public`. By default, as `makeDefault`.
    pub create_public_clique: Option<bool>,
}

/// A release of SPYT, the Spark engine, to upload into a cluster.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SpytSpec {
    /// Has no effect: the Jobs pull with the cluster's `imagePullSecrets`.
    #[serde(rename = "imagePullSecrets")]
    _image_pull_secrets: Option<Vec<LocalObjectReference>>,
    /// The Ytsaurus to install into. It must be in the input, in the same namespace.
    pub ytsaurus: LocalObjectReference,
    /// The image that holds the release.
    pub image: String,
    /// The versions of Spark to upload. The query tracker uses the first.
    #[serde(default)]
    pub spark_versions: Vec<String>,
    /// Take Spark from the image, and download nothing.
    #[serde(default)]
    pub spark_distrib_offline: bool,
}
