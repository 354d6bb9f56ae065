//! Defines locations, volumes and claim templates.

use k8s_openapi::api::core::v1::{
    CSIVolumeSource, ConfigMapVolumeSource, DownwardAPIVolumeSource, EmptyDirVolumeSource, EphemeralVolumeSource,
    FCVolumeSource, HostPathVolumeSource, ISCSIVolumeSource, ImageVolumeSource, NFSVolumeSource,
    PersistentVolumeClaimSpec, PersistentVolumeClaimVolumeSource, SecretVolumeSource,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::Deserialize;

use super::default_name;
use crate::k8s::Strings;

/// A folder with a purpose.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "YtsaurusLocation")]
pub(crate) struct Location {
    /// What it holds: `ChunkStore`, `ChunkCache`, `Slots`, `Logs`, `MasterChangelogs`, `MasterSnapshots`, `ImageCache`, `JobProxyLogs` or `InitJobLogs`.
    #[serde(default, rename = "locationType")]
    #[schemars(with = "String")]
    pub kind: LocationType,
    /// The folder, which is created at each start.
    #[serde(default)]
    pub path: String,
    /// The class of storage that YTsaurus counts it under.
    #[serde(default = "default_name")]
    pub medium: String,
    /// The most space to use. By default the storage limit of its volume, if that has one.
    pub quota: Option<Quantity>,
    /// With less free space than this, trash is cleared. By default a tenth of the size, up to 25Gi.
    pub low_watermark: Option<Quantity>,
    /// How long removed chunks stay in the trash: at least 60000.
    pub max_trash_milliseconds: Option<i64>,
}

/// The CRD takes any text here. A folder of a type that it does not know is created, and that is all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub(crate) enum LocationType {
    ChunkStore,
    ChunkCache,
    Slots,
    Logs,
    MasterChangelogs,
    MasterSnapshots,
    ImageCache,
    JobProxyLogs,
    InitJobLogs,
    #[default]
    Unknown,
}

impl LocationType {
    pub const NAMED: [(&str, LocationType); 9] = [
        ("ChunkStore", LocationType::ChunkStore),
        ("ChunkCache", LocationType::ChunkCache),
        ("Slots", LocationType::Slots),
        ("Logs", LocationType::Logs),
        ("MasterChangelogs", LocationType::MasterChangelogs),
        ("MasterSnapshots", LocationType::MasterSnapshots),
        ("ImageCache", LocationType::ImageCache),
        ("JobProxyLogs", LocationType::JobProxyLogs),
        ("InitJobLogs", LocationType::InitJobLogs),
    ];
}

impl From<String> for LocationType {
    fn from(text: String) -> LocationType {
        LocationType::NAMED.iter().find(|(name, _)| *name == text).map_or(LocationType::Unknown, |(_, kind)| *kind)
    }
}

/// A volume, from one of the sources that the CRD allows. With none it is an empty folder.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct VolumeSpec {
    /// The name that mounts refer to.
    pub name: String,
    /// A path on the node.
    pub host_path: Option<HostPathVolumeSource>,
    /// A folder that goes with the pod.
    pub empty_dir: Option<EmptyDirVolumeSource>,
    /// The keys of a Secret, as files.
    pub secret: Option<SecretVolumeSource>,
    /// An NFS export.
    pub nfs: Option<NFSVolumeSource>,
    /// An iSCSI disk.
    pub iscsi: Option<ISCSIVolumeSource>,
    /// A claim that exists already, which all the pods share.
    pub persistent_volume_claim: Option<PersistentVolumeClaimVolumeSource>,
    /// Fields of the pod, as files.
    #[serde(rename = "downwardAPI")]
    pub downward_api: Option<DownwardAPIVolumeSource>,
    /// A Fibre Channel disk.
    pub fc: Option<FCVolumeSource>,
    /// The keys of a ConfigMap, as files.
    pub config_map: Option<ConfigMapVolumeSource>,
    /// A volume that a CSI driver makes for the pod's lifetime.
    pub csi: Option<CSIVolumeSource>,
    /// A claim that is created and deleted with the pod.
    pub ephemeral: Option<EphemeralVolumeSource>,
    /// The files of an image, read-only.
    pub image: Option<ImageVolumeSource>,
}

/// The claim that each pod gets.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct ClaimTemplate {
    /// Not read. It is `v1`.
    #[serde(rename = "apiVersion")]
    _api_version: Option<String>,
    /// Not read. It is `PersistentVolumeClaim`.
    #[serde(rename = "kind")]
    _kind: Option<String>,
    /// The claim's name, labels and annotations.
    #[serde(default)]
    pub metadata: ClaimMetadata,
    /// Its size, class and access modes.
    #[serde(default)]
    pub spec: PersistentVolumeClaimSpec,
}

/// What a claim template may have of metadata.
#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct ClaimMetadata {
    /// The name that mounts refer to. The claim's own name adds the pod's.
    #[serde(default)]
    pub name: String,
    /// Labels for each claim.
    pub labels: Option<Strings>,
    /// Annotations for each claim.
    pub annotations: Option<Strings>,
}
