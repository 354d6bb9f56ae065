//! Defines OpenShift's kinds.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// On a Service: OpenShift makes the Secret of this name, with a certificate for the Service.
pub(crate) const SERVING_CERT: &str = "service.beta.openshift.io/serving-cert-secret-name";

custom_kind! {
    #[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
    Route in "route.openshift.io" / "v1" / "routes", NamespaceResourceScope { spec: RouteSpec }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RouteSpec {
    pub host: Option<String>,
    pub path: Option<String>,
    pub port: Option<RoutePort>,
    pub subdomain: Option<String>,
    pub tls: Option<RouteTls>,
    pub to: RouteTarget,
    pub wildcard_policy: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RoutePort {
    pub target_port: IntOrString,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RouteTarget {
    pub kind: String,
    pub name: String,
    pub weight: Option<i32>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RouteTls {
    pub ca_certificate: Option<String>,
    pub certificate: Option<String>,
    #[serde(rename = "destinationCACertificate")]
    pub destination_ca_certificate: Option<String>,
    pub external_certificate: Option<k8s_openapi::api::core::v1::LocalObjectReference>,
    pub insecure_edge_termination_policy: Option<String>,
    pub key: Option<String>,
    pub termination: String,
}

custom_kind! {
    #[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
    ConsoleLink in "console.openshift.io" / "v1" / "consolelinks", ClusterResourceScope { spec: ConsoleLinkSpec }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ConsoleLinkSpec {
    pub application_menu: Option<ApplicationMenu>,
    pub href: String,
    pub location: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ApplicationMenu {
    #[serde(rename = "imageURL")]
    pub image_url: Option<String>,
    pub section: String,
}

custom_kind! {
    #[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
    ConsoleExternalLogLink in "console.openshift.io" / "v1" / "consoleexternalloglinks", ClusterResourceScope {
        spec: LogLinkSpec,
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LogLinkSpec {
    pub href_template: String,
    pub namespace_filter: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Strategy {
    pub r#type: String,
}

custom_kind! {
    #[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
    SecurityContextConstraints in "security.openshift.io" / "v1" / "securitycontextconstraints", ClusterResourceScope {
        allow_host_dir_volume_plugin: bool,
        #[serde(rename = "allowHostIPC")]
        allow_host_ipc: bool,
        allow_host_network: bool,
        #[serde(rename = "allowHostPID")]
        allow_host_pid: bool,
        allow_host_ports: bool,
        allow_privilege_escalation: Option<bool>,
        allow_privileged_container: bool,
        allowed_capabilities: Option<Vec<String>>,
        default_allow_privilege_escalation: Option<bool>,
        forbidden_sysctls: Option<Vec<String>>,
        fs_group: Option<Strategy>,
        priority: Option<i32>,
        read_only_root_filesystem: bool,
        required_drop_capabilities: Option<Vec<String>>,
        run_as_user: Strategy,
        se_linux_context: Strategy,
        seccomp_profiles: Option<Vec<String>>,
        supplemental_groups: Option<Strategy>,
        volumes: Option<Vec<String>>,
    }
}
