//! Defines the Prometheus operator's kinds.

use k8s_openapi::api::core::v1::{ConfigMapKeySelector, SecretKeySelector};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::k8s::Strings;

custom_kind! {
    #[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
    ServiceMonitor in "monitoring.coreos.com" / "v1" / "servicemonitors", NamespaceResourceScope {
        spec: ServiceMonitorSpec,
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ServiceMonitorSpec {
    pub endpoints: Vec<Endpoint>,
    pub job_label: Option<String>,
    pub namespace_selector: Option<NamespaceSelector>,
    pub pod_target_labels: Option<Vec<String>>,
    pub sample_limit: Option<i64>,
    pub selector: LabelSelector,
    pub target_labels: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NamespaceSelector {
    pub any: Option<bool>,
    pub match_names: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Endpoint {
    pub bearer_token_secret: Option<SecretKeySelector>,
    pub honor_labels: Option<bool>,
    pub interval: Option<String>,
    pub metric_relabelings: Option<Vec<Relabeling>>,
    pub path: Option<String>,
    pub port: Option<String>,
    pub relabelings: Option<Vec<Relabeling>>,
    pub scheme: Option<String>,
    pub scrape_timeout: Option<String>,
    pub tls_config: Option<TlsConfig>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Relabeling {
    pub action: Option<String>,
    pub modulus: Option<i64>,
    pub regex: Option<String>,
    pub replacement: Option<String>,
    pub separator: Option<String>,
    pub source_labels: Option<Vec<String>>,
    pub target_label: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TlsConfig {
    pub ca: Option<KeySource>,
    pub cert: Option<KeySource>,
    pub insecure_skip_verify: Option<bool>,
    pub key_secret: Option<SecretKeySelector>,
    pub server_name: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct KeySource {
    pub config_map: Option<ConfigMapKeySelector>,
    pub secret: Option<SecretKeySelector>,
}

custom_kind! {
    #[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
    PrometheusRule in "monitoring.coreos.com" / "v1" / "prometheusrules", NamespaceResourceScope {
        spec: PrometheusRuleSpec,
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PrometheusRuleSpec {
    pub groups: Vec<RuleGroup>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RuleGroup {
    pub name: String,
    pub interval: Option<String>,
    pub rules: Vec<AlertRule>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AlertRule {
    pub alert: Option<String>,
    pub annotations: Option<Strings>,
    pub expr: String,
    pub r#for: Option<String>,
    pub labels: Option<Strings>,
    pub record: Option<String>,
}
