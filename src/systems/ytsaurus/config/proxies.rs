//! Builds the configs of the four kinds of proxy, and how they authenticate users.

use serde::Serialize;

use super::amounts::Share;
use super::common::Common;
use super::connection::Driver;
use super::tls::{Bus, Pem};
use super::{Empty, unless_empty};
use crate::formats::yson::Yson;
use crate::k8s::list;
use crate::systems::ytsaurus::names::{DEFAULT_GROUP, INTERNAL_RPC_PORT, KAFKA_PORT};
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::{HttpProxiesSpec, KafkaProxiesSpec, OauthService, RpcProxiesSpec, TcpProxiesSpec};

#[derive(Clone, Serialize)]
pub(super) struct Auth<'c> {
    require_authentication: Option<bool>,
    cypress_cookie_manager: Option<Empty>,
    cypress_user_manager: Empty,
    cypress_token_authenticator: Tokens,
    oauth_service: Option<Oauth<'c>>,
    oauth_cookie_authenticator: Option<OauthUsers>,
    oauth_token_authenticator: Option<OauthUsers>,
}

#[derive(Clone, Serialize)]
struct Tokens {
    secure: bool,
}

#[derive(Clone, Serialize)]
struct Oauth<'c> {
    host: &'c str,
    port: i32,
    secure: bool,
    user_info_endpoint: &'c str,
    user_info_login_field: &'c str,
    user_info_error_field: Option<&'c str>,
    login_transformations: Option<Vec<Transformation<'c>>>,
}

#[derive(Clone, Serialize)]
struct Transformation<'c> {
    match_pattern: Option<&'c str>,
    replacement: Option<&'c str>,
}

#[derive(Clone, Copy, Serialize)]
struct OauthUsers {
    create_user_if_not_exists: Option<bool>,
}

impl<'c> Auth<'c> {
    pub fn new(oauth: Option<&'c OauthService>) -> Auth<'c> {
        let users = oauth.map(|it| OauthUsers { create_user_if_not_exists: it.disable_user_creation.map(|off| !off) });
        Auth {
            require_authentication: Some(true),
            cypress_cookie_manager: Some(Empty {}),
            cypress_user_manager: Empty {},
            cypress_token_authenticator: Tokens { secure: true },
            oauth_service: oauth.map(Oauth::of),
            oauth_cookie_authenticator: users,
            oauth_token_authenticator: users,
        }
    }
}

impl Oauth<'_> {
    fn of(service: &OauthService) -> Oauth<'_> {
        let handler = &service.user_info_handler;
        Oauth {
            host: &service.host,
            port: service.port,
            secure: service.secure,
            user_info_endpoint: &handler.endpoint,
            user_info_login_field: &handler.login_field,
            user_info_error_field: handler.error_field.as_deref(),
            login_transformations: list(handler.login_transformations.iter().map(|it| Transformation {
                match_pattern: unless_empty(&*it.match_pattern),
                replacement: unless_empty(&*it.replacement),
            })),
        }
    }
}

fn oauth<'s>(cluster: &Cluster<'_, 's>) -> Option<&'s OauthService> {
    cluster.spec?.oauth_service.as_ref()
}

#[derive(Serialize)]
struct Memory {
    total: i64,
}

impl Memory {
    fn of(server: &Server<'_, '_>) -> Option<Memory> {
        unless_empty(Share::given(&server.instance.resources, "memory").whole()).map(|total| Memory { total })
    }
}

#[derive(Serialize)]
struct HttpProxy<'c> {
    role: &'c str,
    port: i32,
    https_server: Option<Listener>,
    chyt_http_server: Option<Listener>,
    chyt_https_server: Option<Listener>,
    auth: Auth<'c>,
    coordinator: Coordinator,
    driver: Driver,
    memory_limits: Option<Memory>,
}

#[derive(Serialize)]
struct Listener {
    port: i32,
    credentials: Option<Credentials>,
}

#[derive(Serialize)]
struct Credentials {
    cert_chain: Pem,
    private_key: Pem,
    update_period: i32,
}

#[derive(Serialize)]
struct Coordinator {
    enable: bool,
    default_role_filter: &'static str,
    show_ports: Option<bool>,
}

pub(super) fn http(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &HttpProxiesSpec) -> Yson {
    let https = |port| {
        let (cert_chain, private_key) = (Pem::certificate(paths::HTTPS_SECRET), Pem::key(paths::HTTPS_SECRET));
        let credentials = Some(Credentials { cert_chain, private_key, update_period: 60_000 });
        spec.transport.https_secret.as_ref().map(|_| Listener { port, credentials })
    };
    let has_chyt = cluster.common.features.http_proxy_have_chyt_address;
    Common::new(cluster, server).and(HttpProxy {
        role: &spec.role,
        port: spec.http_port,
        https_server: https(spec.https_port),
        chyt_http_server: has_chyt.then(|| Listener { port: spec.chyt_http_port(), credentials: None }),
        // The operator takes this port from `httpPort` (`fillChytServer`), so that two servers claim one port.
        chyt_https_server: https(spec.chyt_https_port()).filter(|_| has_chyt),
        auth: Auth::new(oauth(cluster)),
        coordinator: Coordinator {
            enable: true,
            default_role_filter: DEFAULT_GROUP,
            show_ports: unless_empty((spec.http_port, spec.https_port) != (80, 443)),
        },
        driver: Driver::of(cluster.common),
        memory_limits: Memory::of(server),
    })
}

#[derive(Serialize)]
struct RpcProxy<'c> {
    role: &'c str,
    #[serde(flatten)]
    auth: Auth<'c>,
    memory_limits: Option<Memory>,
    public_rpc_port: Option<i32>,
    public_bus_server: Option<Bus<'c>>,
}

pub(super) fn rpc(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &RpcProxiesSpec) -> Yson {
    let mut common = Common::new(cluster, server);
    let auth = Auth {
        require_authentication: oauth(cluster).map(|_| true),
        cypress_cookie_manager: None,
        oauth_cookie_authenticator: None,
        ..Auth::new(oauth(cluster))
    };
    let memory_limits = Memory::of(server);
    let mut own = RpcProxy { role: &spec.role, auth, memory_limits, public_rpc_port: None, public_bus_server: None };
    // Users keep the usual port, whether or not the cluster's own traffic has another.
    if cluster.common.features.rpc_proxy_have_public_address {
        own.public_rpc_port = Some(std::mem::replace(&mut common.rpc_port, INTERNAL_RPC_PORT));
        own.public_bus_server = Some(Bus::public(&spec.transport).unwrap_or_default());
    } else {
        common.bus_server = Bus::public(&spec.transport);
    }
    common.and(own)
}

#[derive(Serialize)]
struct TcpProxy<'c> {
    role: &'c str,
}

pub(super) fn tcp(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &TcpProxiesSpec) -> Yson {
    Common::new(cluster, server).without_bus_server().and(TcpProxy { role: &spec.role })
}

#[derive(Serialize)]
struct KafkaProxy<'c> {
    role: &'c str,
    port: i32,
    auth: Auth<'c>,
}

pub(super) fn kafka(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &KafkaProxiesSpec) -> Yson {
    let own = KafkaProxy { role: &spec.role, port: KAFKA_PORT, auth: Auth::new(None) };
    Common::new(cluster, server).without_bus_server().and(own)
}
