//! Finds TLS settings that lack a certificate, or fall short of `secureClusterTransports`.

use super::servers::severity;
use crate::diagnostic::Code;
use crate::input::Place;
use crate::model::Context;
use crate::systems::ytsaurus::codes;
use crate::systems::ytsaurus::names::DEFAULT_GROUP;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Role;
use crate::systems::ytsaurus::spec::{Features, HttpProxiesSpec, RpcTransport};

pub(super) fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>) {
    let (features, at) = (cluster.common.features, cluster.at);
    let Some(spec) = cluster.spec else {
        // In a remote group, the common field and the group's own are one.
        native(cx, cluster.common.native_transport.as_ref(), features, at, codes::UNSOUND);
        return;
    };
    native(cx, cluster.common.native_transport.as_ref(), features, at, codes::REFUSED);
    let switches = [
        ("rpcProxyHavePublicAddress", features.rpc_proxy_have_public_address),
        ("httpProxyHaveHttpsAddress", features.http_proxy_have_https_address),
    ];
    for (key, _) in switches.into_iter().filter(|(_, is_on)| features.secure_cluster_transports && !is_on) {
        demand(cx, codes::REFUSED, at.key("clusterFeatures"), key, true);
    }
    for server in &cluster.servers {
        if let Some(own) = &server.instance.native_transport {
            native(cx, Some(own), features, server.at, severity(cluster, server));
        }
        let at = server.at.key("transport");
        match server.role {
            Role::HttpProxy(proxies) => http(cx, proxies, features, spec.ui.as_ref().is_some_and(|ui| ui.secure), at),
            Role::RpcProxy(proxies) => {
                let transport = &proxies.transport;
                if transport.tls_secret.is_none() && (transport.tls_required || features.secure_cluster_transports) {
                    need_secret(cx, codes::REFUSED, at, "tlsSecret", "a proxy that requires TLS");
                }
                strict(cx, transport, features, at, codes::REFUSED);
            }
            _ => {}
        }
    }
}

fn native(
    cx: &mut Context<'_, '_>,
    transport: Option<&RpcTransport>,
    features: Features,
    parent: Place<'_>,
    code: Code,
) {
    let (at, is_secure) = (parent.key("nativeTransport"), features.secure_cluster_transports);
    let Some(transport) = transport else {
        if is_secure {
            let at = parent.key("clusterFeatures").key("secureClusterTransports");
            let hint = "add it, with `tlsRequired: true`, `tlsSecret` and `tlsClientSecret`";
            cx.flag(code, at, "`secureClusterTransports` needs `nativeTransport`", hint);
        }
        return;
    };
    if transport.tls_secret.is_none() && (is_secure || transport.tls_required || !transport.tls_insecure) {
        need_secret(cx, code, at, "tlsSecret", "TLS between servers");
    }
    if transport.tls_client_secret.is_none() && (is_secure || (transport.tls_required && !transport.tls_insecure)) {
        need_secret(cx, code, at, "tlsClientSecret", "TLS that is required and verified");
    }
    strict(cx, transport, features, at, code);
}

fn http(cx: &mut Context<'_, '_>, spec: &HttpProxiesSpec, features: Features, is_ui_secure: bool, at: Place<'_>) {
    if spec.transport.https_secret.is_none() {
        if features.http_proxy_have_https_address {
            need_secret(
                cx,
                codes::REFUSED,
                at,
                "transport.httpsSecret",
                "under `httpProxyHaveHttpsAddress`, each proxy",
            );
        } else if is_ui_secure && spec.role == DEFAULT_GROUP {
            need_secret(cx, codes::REFUSED, at, "transport.httpsSecret", "under `ui.secure`, the default proxy");
        }
    }
    if features.secure_cluster_transports && !spec.transport.disable_http {
        demand(cx, codes::REFUSED, at, "disableHttp", true);
    }
}

fn strict(cx: &mut Context<'_, '_>, transport: &RpcTransport, features: Features, at: Place<'_>, code: Code) {
    if features.secure_cluster_transports && !transport.tls_required {
        demand(cx, code, at, "tlsRequired", true);
    }
    if features.secure_cluster_transports && transport.tls_insecure {
        demand(cx, code, at, "tlsInsecure", false);
    }
}

fn need_secret(cx: &mut Context<'_, '_>, code: Code, at: Place<'_>, key: &str, user: &str) {
    cx.flag(code, at, format!("{user} needs `{key}`"), "add it, with the `name` of a `kubernetes.io/tls` Secret");
}

fn demand(cx: &mut Context<'_, '_>, code: Code, parent: Place<'_>, key: &str, value: bool) {
    let message = format!("`secureClusterTransports` needs `{key}: {value}`");
    cx.flag(code, parent.key(key), message, "set it, or turn that feature off");
}
