//! Defines the proxies that clients connect to, and how they authenticate users.

use std::ops::RangeInclusive;

use k8s_openapi::api::core::v1::LocalObjectReference;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{InstanceSpec, RpcTransport, default_name, node_port, number};

/// A group of HTTP proxies.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HttpProxiesSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    /// The type of the `-lb` Service.
    #[serde(default = "node_port")]
    pub service_type: String,
    /// The port for HTTP.
    #[serde(default = "number::<80>")]
    pub http_port: i32,
    /// The port for HTTPS.
    #[serde(default = "number::<443>")]
    pub https_port: i32,
    /// The node port for HTTP.
    pub http_node_port: Option<i32>,
    /// The node port for HTTPS.
    pub https_node_port: Option<i32>,
    /// The ports for ClickHouse's protocol, under `httpProxyHaveChytAddress`.
    pub chyt_proxy: Option<ChytProxy>,
    /// The group's role, which is part of its objects' names.
    #[serde(default = "default_name")]
    pub role: String,
    /// HTTPS, and whether plain HTTP stays.
    #[serde(default)]
    pub transport: HttpTransport,
}

/// Which protocols an HTTP proxy serves.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct HttpTransport {
    /// A TLS Secret with the certificate for HTTPS.
    pub https_secret: Option<LocalObjectReference>,
    /// Serve HTTPS alone.
    pub disable_http: bool,
}

/// The ports for ClickHouse's HTTP protocol.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChytProxy {
    /// The port without TLS.
    #[serde(default = "number::<8123>")]
    pub http_port: i32,
    /// Its node port.
    pub http_node_port: Option<i32>,
    /// The port with TLS.
    #[serde(default = "number::<8443>")]
    pub https_port: i32,
    /// Its node port.
    pub https_node_port: Option<i32>,
}

impl HttpProxiesSpec {
    pub fn chyt_http_port(&self) -> i32 {
        self.chyt_proxy.as_ref().map_or(8123, |chyt| chyt.http_port)
    }

    pub fn chyt_https_port(&self) -> i32 {
        self.chyt_proxy.as_ref().map_or(8443, |chyt| chyt.https_port)
    }
}

/// A group of RPC proxies.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RpcProxiesSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    /// The type of the `-lb` Service. Without it there is none.
    pub service_type: Option<String>,
    /// That Service's node port.
    pub node_port: Option<i32>,
    /// The group's role, which is part of its objects' names.
    #[serde(default = "default_name")]
    pub role: String,
    /// TLS for clients. Only `tlsSecret` and `tlsRequired` count here.
    #[serde(default)]
    pub transport: RpcTransport,
}

/// A group of proxies that forward TCP connections to jobs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TcpProxiesSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    /// The type of the `-lb` Service. Without it there is none.
    pub service_type: Option<String>,
    /// The first port of that Service.
    #[serde(default = "number::<32000>")]
    pub min_port: i32,
    /// How many ports it has.
    #[serde(default = "number::<20>")]
    pub port_count: i32,
    /// The group's role, which is part of its objects' names.
    #[serde(default = "default_name")]
    pub role: String,
}

impl TcpProxiesSpec {
    /// `None` if the two fields give no range of ports.
    pub fn ports(&self) -> Option<RangeInclusive<i32>> {
        let last = self.min_port.checked_add(self.port_count.checked_sub(1)?)?;
        (1 <= self.min_port && self.min_port <= last && last <= 65535).then_some(self.min_port..=last)
    }
}

/// A group of proxies for the Kafka protocol.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct KafkaProxiesSpec {
    #[serde(rename = "...instance")]
    #[schemars(flatten)]
    pub instance: Box<InstanceSpec>,
    /// Any value adds a `-lb` Service, which is always a ClusterIP.
    pub service_type: Option<String>,
    /// The group's role, which is part of its objects' names.
    #[serde(default = "default_name")]
    pub role: String,
}

/// A service that tells whose an OAuth token is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct OauthService {
    /// Its host name.
    #[serde(default)]
    pub host: String,
    /// Its port.
    #[serde(default = "number::<80>")]
    pub port: i32,
    /// Reach it over HTTPS.
    #[serde(default)]
    pub secure: bool,
    /// Where to ask, and how to read the answer. Write at least `{}`, or its defaults do not apply.
    #[serde(default)]
    pub user_info_handler: UserInfoHandler,
    /// Refuse a login that YTsaurus has no user for, where it would create one.
    pub disable_user_creation: Option<bool>,
}

/// How to ask for a user's login. `Default` gives empty strings, as the operator has with no handler written.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(description = "How to ask for a user's login.")]
pub(crate) struct UserInfoHandler {
    /// The path to ask.
    #[serde(default = "user_info")]
    pub endpoint: String,
    /// The field of the answer that holds the login.
    #[serde(default = "nickname")]
    pub login_field: String,
    /// The field of the answer that holds an error.
    pub error_field: Option<String>,
    /// Replacements that turn that login into a user's name, in order.
    #[serde(default)]
    pub login_transformations: Vec<LoginTransformation>,
}

fn user_info() -> String {
    "user/info".to_owned()
}

fn nickname() -> String {
    "nickname".to_owned()
}

/// One replacement in a login.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct LoginTransformation {
    /// A regular expression, in RE2's syntax.
    pub match_pattern: String,
    /// What takes the place of each match.
    pub replacement: String,
}
