//! Defines the two components that are Deployments: the web interface and strawberry.

use k8s_openapi::api::core::v1::{EnvVar, ResourceRequirements};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{PodSettings, YtsaurusSpec, node_port, yes};

/// The web interface. Of the pod settings, only `nodeSelector` and `tolerations` reach its pods.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct UiSpec {
    #[serde(rename = "...pod")]
    #[schemars(flatten)]
    pub pod: PodSettings,
    /// Its image, in place of `uiImage`.
    pub image: Option<String>,
    /// The type of its Service.
    #[serde(default = "node_port")]
    pub service_type: String,
    /// That Service's node port.
    pub http_node_port: Option<i32>,
    /// Let users log in over plain HTTP.
    #[serde(default = "yes")]
    pub use_insecure_cookies: bool,
    /// Reach the HTTP proxies over HTTPS.
    #[serde(default)]
    pub secure: bool,
    /// Has no effect. Set resources with `offprint.dev/patches`.
    #[serde(rename = "resources")]
    _resources: Option<ResourceRequirements>,
    /// The number of pods.
    #[serde(default)]
    pub instance_count: i32,
    /// The address of the HTTP proxies as a browser sees them, for uploads and downloads.
    pub external_proxy: Option<String>,
    /// The address of Odin, which checks the cluster's health.
    pub odin_base_url: Option<String>,
    /// More variables for its container.
    #[serde(default)]
    pub extra_env_variables: Vec<EnvVar>,
    /// The environment shown beside the cluster's name, such as `production`.
    #[serde(default = "testing")]
    pub environment: String,
    /// The cluster's colour.
    #[serde(default = "lavander")]
    pub theme: String,
    /// The text on the cluster's card.
    pub description: Option<String>,
    /// The heading that the cluster is listed under.
    pub group: Option<String>,
    /// The cluster's icons.
    pub urls: Option<UiIcons>,
    /// `false` sends downloads through the interface's server, and not straight to a proxy.
    pub direct_download: Option<bool>,
}

impl UiSpec {
    pub fn image_in<'s>(&'s self, cluster: &'s YtsaurusSpec) -> &'s str {
        self.image.as_deref().unwrap_or(&cluster.ui_image)
    }
}

fn testing() -> String {
    "testing".to_owned()
}

fn lavander() -> String {
    "lavander".to_owned()
}

/// The addresses of a cluster's icons.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct UiIcons {
    /// The icon.
    pub icon: String,
    /// The icon at twice the density.
    pub icon2x: String,
    /// The large icon.
    pub iconbig: Option<String>,
}

/// The controller of long operations. Of the pod settings, only `nodeSelector` and `tolerations` reach its pod.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StrawberrySpec {
    #[serde(rename = "...pod")]
    #[schemars(flatten)]
    pub pod: PodSettings,
    /// Has no effect. Set resources with `offprint.dev/patches`.
    #[serde(rename = "resources")]
    _resources: Option<ResourceRequirements>,
    /// Its image, in place of `coreImage`.
    pub image: Option<String>,
    /// The address of the HTTP proxies that its operations are given.
    pub external_proxy: Option<String>,
    /// The kinds of operation that it controls: `chyt` and `jupyt` by default.
    pub controller_families: Option<Vec<String>>,
    /// The family that gets requests whose host names no other: `chyt` by default.
    pub default_route_family: Option<String>,
    /// Log to stderr, and not to a file.
    #[serde(default)]
    pub log_to_stderr: bool,
}

impl StrawberrySpec {
    pub fn image_in<'s>(&'s self, cluster: &'s YtsaurusSpec) -> &'s str {
        self.image.as_deref().unwrap_or(&cluster.common.core_image)
    }
}
