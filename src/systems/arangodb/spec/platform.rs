//! Defines the fields for the operator's gateway and its sidecars, which shape no object either.

use k8s_openapi::api::core::v1::{
    ContainerPort, EnvFromSource, EnvVar, Lifecycle, Probe, ResourceRequirements, SecurityContext, VolumeMount,
};
use schemars::JsonSchema;
use serde::Deserialize;

/// The sidecar that serves the gateway.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoPlatformSidecar")]
pub(crate) struct PlatformSidecar {
    /// Whether it runs.
    pub enabled: bool,
    /// Its resources.
    pub resources: ResourceRequirements,
}

/// What the operator adds to other pods.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoIntegration")]
pub(crate) struct Integration {
    /// The container.
    pub sidecar: Option<Box<IntegrationSidecar>>,
}

/// The container that the operator adds to other pods.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoIntegrationSidecar")]
pub(crate) struct IntegrationSidecar {
    /// Its image.
    pub image: Option<String>,
    /// When to pull it.
    pub image_pull_policy: Option<String>,
    /// Its program.
    pub command: Vec<String>,
    /// Its options.
    pub args: Vec<String>,
    /// Where it starts.
    pub working_dir: Option<String>,
    /// Its variables.
    pub env: Vec<EnvVar>,
    /// More of them.
    pub env_from: Vec<EnvFromSource>,
    /// Its resources.
    pub resources: ResourceRequirements,
    /// Its security settings.
    pub security_context: SecurityContext,
    /// Its mounts.
    pub volume_mounts: Vec<VolumeMount>,
    /// Its ports.
    pub ports: Vec<ContainerPort>,
    /// Its port for gRPC.
    pub listen_port: Option<u16>,
    /// Its port for HTTP.
    pub http_listen_port: Option<u16>,
    /// Its port for health and shutdown.
    pub controller_listen_port: Option<u16>,
    /// Its hooks.
    pub lifecycle: Lifecycle,
    /// Its startup probe.
    pub startup_probe: Probe,
    /// Its liveness probe.
    pub liveness_probe: Probe,
    /// Its readiness probe.
    pub readiness_probe: Probe,
    /// How these settings are merged with the operator's.
    pub method: Option<String>,
}

/// The Envoy in front of the database.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoGateway")]
pub(crate) struct Gateway {
    /// Whether it runs.
    pub enabled: bool,
    /// Its image.
    pub image: Option<String>,
    /// Whether it takes a new configuration without a restart.
    pub dynamic: bool,
    /// How long it waits for the database.
    pub timeout: Option<String>,
    /// Whether a cookie can hold the login.
    pub cookies_support: bool,
    /// Whether it creates a user at the first login.
    pub create_users: bool,
    /// Whether it checks logins for the database itself.
    pub default_target_authentication: bool,
    /// Its identity provider.
    pub authentication: GatewayLogin,
}

/// The gateway's identity provider.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoGatewayLogin")]
pub(crate) struct GatewayLogin {
    /// Its protocol.
    #[serde(rename = "type")]
    pub type_: Option<String>,
    /// The Secret with its settings.
    pub secret: GatewaySecret,
}

/// A Secret that the gateway reads.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "ArangoGatewaySecret")]
pub(crate) struct GatewaySecret {
    /// Its name.
    pub name: Option<String>,
    /// Its namespace.
    pub namespace: Option<String>,
    /// Its UID.
    pub uid: Option<String>,
    /// A digest of it.
    pub checksum: Option<String>,
}
