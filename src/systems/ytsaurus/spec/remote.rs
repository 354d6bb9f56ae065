//! Defines the nodes that join a cluster which runs elsewhere, and the resource that says where.

use k8s_openapi::api::core::v1::LocalObjectReference;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{CellConnection, CommonSpec};

/// The masters of a cluster that runs elsewhere. It gives no object of its own.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RemoteYtsaurusSpec {
    /// The primary cell.
    pub primary_master: Option<CellConnection>,
    /// The other cells, at most 48.
    #[serde(default)]
    pub secondary_masters: Vec<CellConnection>,
    /// The caches before the masters.
    pub master_caches: Option<CachesConnection>,
    /// The old place of `primaryMaster.cellTag`.
    pub cell_tag: Option<u16>,
    /// The old place of `primaryMaster.hostAddresses`.
    #[serde(default)]
    pub host_addresses: Vec<String>,
    /// Has no effect.
    #[serde(rename = "cellTagMasterCaches")]
    _cell_tag_master_caches: Option<u16>,
    /// The old place of `masterCaches.hostAddresses`.
    #[serde(default)]
    pub host_addresses_master_caches: Vec<String>,
}

/// How to reach the master caches.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CachesConnection {
    /// The host of each cache.
    #[serde(default)]
    pub host_addresses: Vec<String>,
}

/// One group of servers that joins a cluster which runs elsewhere.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Remote{Group}")]
pub(crate) struct RemoteSpec<Group> {
    /// The RemoteYtsaurus to join. It must be in the input, in the same namespace.
    pub remote_cluster_spec: LocalObjectReference,
    #[serde(rename = "...common")]
    #[schemars(flatten)]
    pub common: CommonSpec,
    #[serde(rename = "...group")]
    #[schemars(flatten)]
    pub group: Group,
}
