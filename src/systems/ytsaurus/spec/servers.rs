//! Defines masters, their caches, data and tablet nodes, and YQL agents.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{InstanceSpec, TimbertruckSpec, default_name};

/// A cell of masters.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct MastersSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    #[serde(rename = "...connection")]
    #[schemars(flatten)]
    pub connection: CellConnection,
    /// What the cell does, such as `chunk_host` or `cypress_node_host`. A role must never be taken away.
    pub roles: Option<Vec<String>>,
    /// The node label that `hostAddresses` are values of: `kubernetes.io/hostname` by default.
    #[serde(default)]
    pub host_address_label: String,
    /// How many snapshots each master keeps.
    pub max_snapshot_count_to_keep: Option<i64>,
    /// How many changelogs each master keeps.
    pub max_changelog_count_to_keep: Option<i64>,
    /// A sidecar that copies snapshots and changelogs into the cluster's own storage.
    pub hydra_persistence_uploader: Option<Uploader>,
    /// The cell's own log delivery. It sends every structured log, unless one of them sets `enableDelivery`.
    pub timbertruck: Option<TimbertruckSpec>,
    /// More containers for each pod, each as a string of YAML.
    #[serde(default)]
    pub sidecars: Vec<String>,
}

impl MastersSpec {
    /// Its `roles`, or those that such a cell has without any.
    pub fn roles_as(&self, is_primary: bool, is_multicell: bool) -> Vec<&str> {
        match &self.roles {
            Some(roles) => roles.iter().map(String::as_str).collect(),
            None if !is_primary => vec!["cypress_node_host", "chunk_host"],
            None if is_multicell => vec!["cypress_node_host", "transaction_coordinator"],
            None => vec!["cypress_node_host", "transaction_coordinator", "chunk_host"],
        }
    }
}

/// How to reach a cell of masters.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CellConnection {
    /// The cell's number, from 1 to 61440, unique among all clusters that talk to each other. It must never change.
    pub cell_tag: u16,
    /// The hosts that the masters run on, one for each. They are needed under `hostNetwork`.
    #[serde(default)]
    pub host_addresses: Vec<String>,
}

/// The sidecar that uploads a master's snapshots and changelogs.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Uploader {
    /// The sidecar's image.
    pub image: Option<String>,
}

/// The caches before the masters.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct MasterCachesSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    /// The hosts that the caches run on, under `hostNetwork`.
    #[serde(default)]
    pub host_addresses: Vec<String>,
    /// The node label that `hostAddresses` are values of: `kubernetes.io/hostname` by default.
    #[serde(default)]
    pub host_addresses_label: String,
    /// Has no effect.
    #[serde(rename = "cellTagMasterCaches")]
    _cell_tag: Option<u16>,
    /// The old name of `hostAddresses`.
    #[serde(default)]
    pub host_addresses_master_caches: Vec<String>,
}

/// The proxies for requests to the metadata tree.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct CypressProxiesSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    /// Keep the proxies running, and leave them out of the other servers' configs.
    #[serde(default)]
    pub disable: bool,
}

/// A group of nodes.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct NodesSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    /// The group's name, which is part of its pods' and claims' names. It must not change.
    #[serde(default = "default_name")]
    pub name: String,
    /// Tags that pool trees and bundles can select the nodes by.
    #[serde(default)]
    pub tags: Vec<String>,
    /// The rack that the nodes register in.
    #[serde(default)]
    pub rack: String,
}

/// The agents that run YQL.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct YqlAgentsSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    /// Turns on DQ, which runs small queries in a standing pool of jobs.
    pub dq_engine: Option<DqEngine>,
}

/// The pool of jobs that DQ keeps.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DqEngine {
    /// The most jobs in all.
    pub max_jobs: Option<i64>,
    /// The jobs in each operation.
    pub jobs_per_operation: Option<i64>,
    /// The tasks that one job takes at once.
    pub worker_capacity: Option<i64>,
    /// The scheduler pool of the operations.
    pub pool: String,
    /// The pool trees of the operations.
    pub pool_trees: Vec<String>,
    /// A formula over node tags that picks the nodes for the jobs.
    pub scheduling_tag_filter: String,
    /// The CPU of each job.
    pub cpu_limit: Option<Quantity>,
    /// The memory of each job.
    pub memory_limit: Option<Quantity>,
    /// The size of each job's file cache.
    pub cache_size: Option<Quantity>,
    /// Keep that cache in memory.
    pub use_tmpfs: Option<bool>,
    /// The number of copies of the files that DQ uploads.
    pub upload_replication_factor: Option<i64>,
    /// Default values of DQ's pragmas.
    pub gateway_default_settings: Vec<GatewaySetting>,
}

/// One of DQ's settings.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct GatewaySetting {
    /// The setting's name.
    pub name: String,
    /// Its value, as text.
    pub value: String,
}
