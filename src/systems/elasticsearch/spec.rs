//! Defines the custom resources, in the operator's field names. The comments are the schema's descriptions.

use k8s_openapi::api::core::v1::{ResourceRequirements, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::k8s::Strings;

/// An Elasticsearch 6 cluster, as OpenShift runs it for logs and traces.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchSpec")]
pub(super) struct ClusterSpec {
    /// Must be `Managed`: offprint cannot leave objects alone and print them too.
    pub management_state: ManagementState,
    /// How many copies of each shard to keep beside the primary.
    pub redundancy_policy: Redundancy,
    /// The nodes, in groups that are alike. Together they need one to three masters and a data node.
    pub nodes: Option<Vec<NodeGroup>>,
    /// What every group starts from.
    #[serde(rename = "nodeSpec")]
    pub common: Option<CommonNodeSpec>,
    /// Which indices to create, and when to roll them over and delete them.
    pub index_management: Option<IndexManagement>,
}

/// Whether the operator may change the objects.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[schemars(rename = "ElasticsearchManagementState")]
pub(super) enum ManagementState {
    Managed,
    Unmanaged,
}

/// The number of replicas of each shard, for n data nodes.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[schemars(rename = "ElasticsearchRedundancy")]
pub(super) enum Redundancy {
    /// None: losing a node loses its shards.
    #[serde(rename = "ZeroRedundancy")]
    Zero,
    /// One.
    #[serde(rename = "SingleRedundancy")]
    Single,
    /// (n - 1) / 2, rounded down.
    #[serde(rename = "MultipleRedundancy")]
    Multiple,
    /// n - 1: every data node holds everything.
    #[serde(rename = "FullRedundancy")]
    Full,
}

/// Nodes with the same roles and settings. A data node is a Deployment; any other group is one StatefulSet.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchNodeGroup")]
pub(super) struct NodeGroup {
    /// What the nodes do. The roles are part of their names, so changing them makes new nodes.
    pub roles: Option<Vec<Role>>,
    /// How many nodes. The default is 0.
    pub node_count: Option<i32>,
    /// The part of the nodes' and claims' names that tells this group from others. For a running cluster, use its live value.
    #[serde(rename = "genUUID")]
    pub uuid: Option<String>,
    /// Each node's disk. Without a size it is an emptyDir, which a restart wipes.
    pub storage: Option<Storage>,
    #[serde(rename = "...settings")]
    #[schemars(flatten)]
    pub settings: NodeSettings,
}

/// What a node does.
#[derive(Clone, Copy, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ElasticsearchRole")]
pub(super) enum Role {
    /// Takes requests from the cluster's Service.
    Client,
    /// Holds shards.
    Data,
    /// May be elected to keep the cluster's state.
    Master,
}

/// A node's disk.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchStorage")]
pub(super) struct Storage {
    /// The size of each claim.
    pub size: Option<Quantity>,
    /// The claims' class. Left out, it is the cluster's default; empty, it is none.
    pub storage_class_name: Option<String>,
}

/// What every group starts from.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ElasticsearchNodeSpec")]
pub(super) struct CommonNodeSpec {
    /// Has no effect. Use `--image elasticsearch=REF`.
    #[serde(rename = "image")]
    _image: Option<String>,
    #[serde(rename = "...settings")]
    #[schemars(flatten)]
    pub settings: NodeSettings,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchNodeSettings")]
pub(super) struct NodeSettings {
    /// CPU and memory for Elasticsearch, whose heap is half the memory limit. A group's numbers override those of `nodeSpec` one by one.
    pub resources: Option<ResourceRequirements>,
    /// CPU and memory for the proxy that authenticates each request, merged in the same way.
    pub proxy_resources: Option<ResourceRequirements>,
    /// Labels that a machine must have. A group's override those of `nodeSpec` key by key.
    pub node_selector: Option<Strings>,
    /// Taints that the pods put up with. A group's are added to those of `nodeSpec`.
    pub tolerations: Option<Vec<Toleration>>,
}

/// Series of indices, and the policies that keep them small.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ElasticsearchIndexManagement")]
pub(super) struct IndexManagement {
    /// Rules that mappings refer to by name.
    pub policies: Option<Vec<Policy>>,
    /// The series. Each gets an index template, a first index and a write alias.
    pub mappings: Option<Vec<Mapping>>,
}

/// When to start a new index, and when to delete old ones. A time is a whole number and `s`, `m`, `h`, `d` or `w`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchPolicy")]
pub(super) struct Policy {
    /// What a mapping's `policyRef` calls it.
    pub name: String,
    /// How often to roll over and delete: minutes such as `15m`, hours up to `24h`, or `1d`.
    pub poll_interval: String,
    /// What to do. With no phase, nothing runs.
    pub phases: Phases,
}

/// The stages of an index's life.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ElasticsearchPhases")]
pub(super) struct Phases {
    /// While it is written to.
    pub hot: Option<HotPhase>,
    /// When it goes.
    pub delete: Option<DeletePhase>,
}

/// While an index is written to.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ElasticsearchHotPhase")]
pub(super) struct HotPhase {
    /// What to do with the write index.
    pub actions: Option<HotActions>,
}

/// What to do with the write index.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "ElasticsearchHotActions")]
pub(super) struct HotActions {
    /// Starts the next index of the series. A `hot` phase must have it.
    pub rollover: Option<Rollover>,
}

/// When to start the next index. It also happens at 40 GB or 40,960,000 documents for each data node.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchRollover")]
pub(super) struct Rollover {
    /// The age at which an index that is not empty stops being written to.
    pub max_age: String,
}

/// When logs are deleted. The write index never is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchDeletePhase")]
pub(super) struct DeletePhase {
    /// The age at which an index is deleted, counted from its creation.
    pub min_age: String,
    /// Also deletes the oldest indices beyond this share of all disks, from 0 to 100. The default, 0, is off.
    pub disk_threshold_percent: Option<i64>,
    /// How often to apply `namespaceSpec`, written like `pollInterval`.
    pub prune_namespaces_interval: Option<String>,
    /// Namespaces whose documents are deleted sooner than their index.
    #[serde(rename = "namespaceSpec")]
    pub namespaces: Option<Vec<PrunedNamespace>>,
}

/// Namespaces whose documents have a life of their own.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchPrunedNamespace")]
pub(super) struct PrunedNamespace {
    /// The start of their names: `ci` takes in `ci-1` and `city`.
    pub namespace: String,
    /// The age at which their documents are deleted. The default is `7d`.
    pub min_age: Option<String>,
}

/// A series of indices: `NAME-000001` and on, written through the alias `NAME-write`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ElasticsearchMapping")]
pub(super) struct Mapping {
    /// The series' name, which is also an alias of all its indices.
    pub name: String,
    /// The policy that applies to it.
    pub policy_ref: String,
    /// More aliases for each new index.
    pub aliases: Option<Vec<String>>,
}

/// Kibana for the Elasticsearch of its namespace, behind OpenShift's login.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct KibanaSpec {
    /// Must be `Managed`: offprint cannot leave objects alone and print them too.
    pub management_state: ManagementState,
    /// How many pods. The default is 0.
    pub replicas: Option<i32>,
    /// What Kibana's container gets. The default is 736Mi and a tenth of a CPU.
    pub resources: Option<ResourceRequirements>,
    /// Labels that a machine must have.
    pub node_selector: Option<Strings>,
    /// Taints that the pods put up with.
    pub tolerations: Option<Vec<Toleration>>,
    /// The container that logs users in.
    pub proxy: Option<KibanaProxy>,
}

/// The container that logs users in.
#[derive(Deserialize, JsonSchema)]
pub(super) struct KibanaProxy {
    /// What it gets. The default is 256Mi and a tenth of a CPU.
    pub resources: Option<ResourceRequirements>,
}
