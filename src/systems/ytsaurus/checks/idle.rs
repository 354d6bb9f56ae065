//! Warns of the fields that the operator ignores, or that only a running one can act on.

use super::is_written;
use crate::diagnostic::{choices, codes as shared, instead_of, quoted};
use crate::input::{Place, Value};
use crate::model::Context;
use crate::systems::ytsaurus::codes;
use crate::systems::ytsaurus::names::Component;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Cri, Role, Server};
use crate::systems::ytsaurus::spec::{
    CriService, ExecNodesSpec, HttpProxiesSpec, JobProxyLogMode, Location, LocationType, PodSettings, RpcTransport,
    TextLogger, YtsaurusSpec,
};

/// The pod settings that no Deployment gets.
const SERVERS_ONLY: [&str; 7] = [
    "podLabels",
    "podAnnotations",
    "runtimeClassName",
    "terminationGracePeriodSeconds",
    "hostNetwork",
    "dnsPolicy",
    "dnsConfig",
];

/// An export of a live resource spells out its defaults, and most of those are `false`.
fn is_set(at: Place<'_>) -> bool {
    at.node.is_some_and(|node| !node.is_blank() && !matches!(node.value, Value::Bool(false)))
}

fn idle(cx: &mut Context<'_, '_>, parent: Place<'_>, keys: &[&str], because: &str, hint: &str) {
    for key in keys.iter().filter(|key| is_set(parent.key(key))) {
        cx.no_effect(parent, key, because, hint);
    }
}

pub(super) fn of_cluster(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, spec: &YtsaurusSpec) {
    let at = cluster.at;
    if !spec.is_managed {
        let message = "`isManaged: false` only pauses an operator, so offprint still renders the cluster";
        cx.flag(
            codes::OPERATOR_ONLY,
            at.key("isManaged"),
            message,
            "to hold changes back, pause the tool that applies them",
        );
    }
    if !spec.pod.set_hostname_as_fqdn && cluster.servers.iter().any(|it| !is_written(it.at.key("setHostnameAsFqdn"))) {
        let because = "on servers, because each component defaults to `true`";
        cx.no_effect(at, "setHostnameAsFqdn", because, "set it on each component");
    }
    if spec.tablet_nodes.is_empty() {
        cx.no_effect(at, "bootstrap", "without `tabletNodes`", "add them, or remove this");
    }
    if let Some(transport) = &spec.common.native_transport {
        peer_name(cx, transport, at);
    }
    let ui = spec.ui.as_ref().map(|ui| ("ui", &ui.pod));
    for (key, own) in ui.into_iter().chain(spec.strawberry.as_ref().map(|it| ("strawberry", &it.pod))) {
        deployment(cx, at, key, own);
    }
    cluster.servers.iter().for_each(|server| of_server(cx, cluster, server));
}

fn deployment(cx: &mut Context<'_, '_>, cluster_at: Place<'_>, key: &str, own: &PodSettings) {
    let (at, because) = (cluster_at.key(key), format!("on the Deployment of `{key}`"));
    let hint = "the operator leaves it out too; set it with `offprint.dev/patches`";
    idle(cx, at, &["resources"], &because, hint);
    idle(cx, at, &SERVERS_ONLY, &because, hint);
    if !own.set_hostname_as_fqdn {
        cx.no_effect(at, "setHostnameAsFqdn", &because, "remove it");
    }
    let settings = SERVERS_ONLY.into_iter().chain(["nodeSelector", "tolerations"]);
    let lost: Vec<&str> = settings.filter(|it| is_set(cluster_at.key(it)) && !is_set(at.key(it))).collect();
    if !lost.is_empty() {
        let message = format!("the Deployment of `{key}` does not get the cluster's {}", choices(lost));
        let hint =
            format!("repeat `nodeSelector` and `tolerations` under `{key}`; set the rest with `offprint.dev/patches`");
        cx.flag(shared::NO_EFFECT, at, message, hint);
    }
}

pub(super) fn of_remote_group(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>) {
    let (at, because) = (cluster.at, "on this kind of remote group");
    let features =
        ["rpcProxyHavePublicAddress", "httpProxyHaveChytAddress", "httpProxyHaveHttpsAddress", "enableImageHeater"];
    idle(cx, at.key("clusterFeatures"), &features, because, "remove it");
    for server in &cluster.servers {
        if server.names.component != Component::ExecNode {
            idle(cx, at, &["jobImage", "usePorto"], because, "remove it");
        }
        if !matches!(server.role, Role::ExecNode(_) | Role::DataNode(_)) {
            idle(cx, at, &["ephemeralCluster"], because, "remove it");
        }
        of_server(cx, cluster, server);
    }
}

fn of_server(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) {
    let (at, instance) = (server.at, server.instance);
    if instance.min_ready_instance_count.is_some() {
        let message = "only a running operator can act on `minReadyInstanceCount`";
        let hint = "remove it: each step waits for all of its pods";
        cx.flag(codes::OPERATOR_ONLY, at.key("minReadyInstanceCount"), message, hint);
    }
    for (index, it) in instance.locations.iter().enumerate() {
        location(cx, server, it, at.key("locations").index(index));
    }
    for index in 0..instance.volume_claim_templates.len() {
        let at = at.key("volumeClaimTemplates").index(index);
        for (key, only) in [("apiVersion", "v1"), ("kind", "PersistentVolumeClaim")] {
            if at.key(key).node.and_then(|node| node.text()) != Some(only) {
                cx.no_effect(at, key, &format!("in a claim template, where it is always `{only}`"), "remove it");
            }
        }
    }
    text_logs(cx, &instance.loggers, at.key("loggers"));
    for index in 0..instance.structured_loggers.len() {
        let at = at.key("structuredLoggers").index(index);
        idle(cx, at, &["enableAnchorProfiling"], "on a structured log", "set it on one of `loggers`");
    }
    if let Some(transport) = &instance.native_transport {
        peer_name(cx, transport, at);
    }
    match server.role {
        Role::Master(spec) if spec.connection.host_addresses.is_empty() => {
            cx.no_effect(at, "hostAddressLabel", "without `hostAddresses`", "remove it");
        }
        Role::MasterCache(spec) => {
            cx.no_effect(at, "cellTagMasterCaches", "any more", "remove it");
            let key = if spec.host_addresses.is_empty() { "hostAddressesLabel" } else { "hostAddressesMasterCaches" };
            let because =
                if spec.host_addresses.is_empty() { "without `hostAddresses`" } else { "beside `hostAddresses`" };
            cx.no_effect(at, key, because, "remove it");
        }
        Role::HttpProxy(spec) => http_proxy(cx, cluster, spec, at),
        Role::RpcProxy(spec) => {
            let keys = ["tlsClientSecret", "tlsInsecure", "tlsPeerAlternativeHostName"];
            idle(cx, at.key("transport"), &keys, "on an RPC proxy's `transport`", "it belongs in `nativeTransport`");
            if spec.service_type.is_none() {
                cx.no_effect(at, "nodePort", "without `serviceType`", "set `serviceType: NodePort`");
            }
        }
        Role::TcpProxy(spec) if spec.service_type.is_none() && spec.ports() != Some(32000..=32019) => {
            idle(cx, at, &["minPort", "portCount"], "without `serviceType`", "set `serviceType`");
        }
        Role::KafkaProxy(spec) if spec.service_type.as_ref().is_some_and(|kind| kind != "ClusterIP") => {
            let hint = "change the Service's type with `offprint.dev/patches`";
            cx.no_effect(at, "serviceType", "on a Kafka proxy, whose Service is always a ClusterIP", hint);
        }
        Role::ExecNode(spec) => exec_node(cx, spec, at),
        _ => {}
    }
}

fn text_logs(cx: &mut Context<'_, '_>, loggers: &[TextLogger], at: Place<'_>) {
    for (index, logger) in loggers.iter().enumerate() {
        let at = at.index(index).key("categoriesFilter");
        let Some(filter) = &logger.categories_filter else { continue };
        match (filter.kind, filter.values.first()) {
            (None, Some(category)) => {
                let message = format!("the filter on {} has no effect without `type`", quoted(category));
                cx.flag(shared::NO_EFFECT, at, message, "add `type: include` or `type: exclude`");
            }
            (Some(_), None) => cx.no_effect(at, "type", "without `values`", "add `values`"),
            _ => {}
        }
    }
}

fn peer_name(cx: &mut Context<'_, '_>, transport: &RpcTransport, parent: Place<'_>) {
    if transport.tls_secret.is_none() || (transport.tls_insecure && !transport.tls_required) {
        let because = "where no certificate is verified";
        cx.no_effect(parent.key("nativeTransport"), "tlsPeerAlternativeHostName", because, "remove it");
    }
}

fn location(cx: &mut Context<'_, '_>, server: &Server<'_, '_>, location: &Location, at: Place<'_>) {
    use LocationType::{ChunkCache, ChunkStore, ImageCache, Slots, Unknown};
    if location.kind == Unknown {
        let written = at.key("locationType").node.and_then(|node| node.text()).unwrap_or_default();
        let hint = instead_of(written, LocationType::NAMED.map(|(name, _)| name));
        let message =
            format!("{} is not a known `locationType`, so the folder is created but not used", quoted(written));
        cx.flag(shared::NO_EFFECT, at.key("locationType"), message, hint);
    }
    let unread: &[&str] = match (server.names.component, location.kind) {
        (Component::DataNode, ChunkStore) => &[],
        (Component::ExecNode, ChunkCache | Slots) => &["maxTrashMilliseconds"],
        (Component::ExecNode, ImageCache) => &["medium", "lowWatermark", "maxTrashMilliseconds"],
        _ => &["medium", "quota", "lowWatermark", "maxTrashMilliseconds"],
    };
    for key in unread.iter().filter(|key| **key != "medium" || location.medium != "default") {
        cx.no_effect(at, key, "on this type of location for this server", "remove it");
    }
}

fn http_proxy(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, spec: &HttpProxiesSpec, at: Place<'_>) {
    if spec.transport.disable_http {
        cx.no_effect(at, "httpNodePort", "under `disableHttp`", "remove it");
    }
    if spec.transport.https_secret.is_none() {
        for parent in [at, at.key("chytProxy")] {
            cx.no_effect(parent, "httpsNodePort", "without `transport.httpsSecret`", "add that, or remove this");
        }
    }
    if !cluster.common.features.http_proxy_have_chyt_address {
        cx.no_effect(at, "chytProxy", "without `httpProxyHaveChytAddress`", "turn that on in `clusterFeatures`");
    }
}

fn exec_node(cx: &mut Context<'_, '_>, spec: &ExecNodesSpec, at: Place<'_>) {
    text_logs(cx, &spec.job_proxy_loggers, at.key("jobProxyLoggers"));
    for index in 0..spec.job_proxy_loggers.len() {
        let at = at.key("jobProxyLoggers").index(index);
        idle(cx, at, &["enableAnchorProfiling"], "on a job proxy's log", "set it on one of `loggers`");
    }
    if spec.job_proxy_log_manager.as_ref().is_some_and(|manager| manager.mode == JobProxyLogMode::Simple) {
        let hint = "set `mode: per_job_directory`";
        cx.no_effect(at.key("jobProxyLogManager"), "jobProxyLogSymlinksPath", "while jobs share their log files", hint);
    }
    let environment = at.key("jobEnvironment");
    let (cri_at, runtime_at) = (environment.key("cri"), environment.key("runtime"));
    let Some(cri) = Cri::of(spec) else {
        return idle(cx, environment, &["isolated"], "without `cri`", "add `cri: {}`, or remove this");
    };
    if !cri.is_isolated {
        let hint = "start the runtime from the node's own `entrypointWrapper`";
        cx.no_effect(cri_at, "entrypointWrapper", "with `isolated: false`, which leaves out the `jobs` sidecar", hint);
    }
    match cri.service {
        CriService::Containerd => {
            let hint = "containerd does not read it; set `criService: crio`, or give the credentials in an override";
            cx.no_effect(cri_at, "imagePullSecret", "under containerd", hint);
        }
        CriService::Crio => {
            cx.no_effect(cri_at, "registryConfigPath", "under CRI-O", "mount a `registries.conf` instead");
            // It is `{}`, which counts as unset for other fields.
            if is_written(runtime_at.key("metax")) {
                let message = "`metax` has no effect under CRI-O";
                cx.flag(shared::NO_EFFECT, runtime_at.key("metax"), message, "use containerd, or remove it");
            }
        }
        CriService::None => {
            let keys = ["entrypointWrapper", "sandboxImage", "registryConfigPath", "imagePullSecret"];
            idle(cx, cri_at, &keys, "with `criService: none`", "remove it");
        }
    }
}
