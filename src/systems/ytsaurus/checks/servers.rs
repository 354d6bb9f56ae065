//! Checks what any group of servers has.

use super::{Unique, at_least, is_written, not_empty};
use crate::diagnostic::{Code, codes as shared, quoted};
use crate::input::Place;
use crate::k8s::given;
use crate::k8s::path;
use crate::model::Context;
use crate::systems::ytsaurus::names::{Component, MOST_MEMBERS};
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Role, Server};
use crate::systems::ytsaurus::spec::{LocationType, TextLogger, TimbertruckSpec};
use crate::systems::ytsaurus::{codes, mounts};

pub(super) fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>) {
    let mut groups = Unique::new();
    for server in &cluster.servers {
        let (at, instance, code) = (server.at, server.instance, severity(cluster, server));
        if let Some(key) = group_key(server) {
            not_empty(cx, at, key);
            let what = || format!("the `{key}` {}", quoted(server.role.group()));
            let hint = format!("give each group a `{key}` of its own; without one it is `default`");
            groups.add(cx, server.names.workload(), at.key(key), what, &hint);
        }
        counts(cx, server);
        host_name(cx, cluster, server);
        storage(cx, server, code);
        logs(cx, cluster, server);
        if instance.enable_anti_affinity.is_some() {
            let hint = "remove it, and use `affinity.podAntiAffinity`";
            let code = if code == codes::REFUSED { code } else { shared::NO_EFFECT };
            cx.flag(code, at.key("enableAntiAffinity"), "`enableAntiAffinity` is no longer read", hint);
        }
        if let Role::TcpProxy(spec) = server.role
            && spec.service_type.is_some()
            && spec.ports().is_none()
        {
            let key = if is_written(at.key("portCount")) { "portCount" } else { "minPort" };
            let message = "`minPort` and `portCount` must give ports from 1 to 65535";
            cx.flag(shared::INVALID_VALUE, at.key(key), message, "change one of them");
        }
    }
    if cluster.common.core_image.is_empty() && cluster.servers.iter().any(|server| server.instance.image.is_none()) {
        let hint = "add one, such as `coreImage: ghcr.io/ytsaurus/ytsaurus:stable-25.2.2`";
        cx.flag(shared::MISSING_FIELD, cluster.at.key("coreImage"), "missing field `coreImage` in `spec`", hint);
    }
}

/// The webhook does not look into every component. There a mistake is a warning, as a running cluster may have it.
pub(super) fn severity(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Code {
    use Component::{BundleController, CypressProxy, KafkaProxy, MasterCache, TabletBalancer};
    let is_skipped =
        matches!(server.names.component, BundleController | CypressProxy | KafkaProxy | MasterCache | TabletBalancer);
    if is_skipped || cluster.spec.is_none() { codes::UNSOUND } else { codes::REFUSED }
}

fn group_key(server: &Server<'_, '_>) -> Option<&'static str> {
    match server.role {
        Role::HttpProxy(_) | Role::RpcProxy(_) | Role::TcpProxy(_) | Role::KafkaProxy(_) => Some("role"),
        Role::DataNode(_) | Role::ExecNode(_) | Role::TabletNode(_) => Some("name"),
        _ => None,
    }
}

fn counts(cx: &mut Context<'_, '_>, server: &Server<'_, '_>) {
    use Component::{CypressProxy, Discovery, Master, MasterCache, QueryTracker, QueueAgent, YqlAgent};
    let (at, instance) = (server.at, server.instance);
    at_least(cx, at, "instanceCount", Some(instance.instance_count.into()), 0);
    at_least(cx, at, "minReadyInstanceCount", instance.min_ready_instance_count.map(i64::from), 0);
    let is_listed = matches!(
        server.names.component,
        CypressProxy | Discovery | Master | MasterCache | QueryTracker | QueueAgent | YqlAgent
    );
    if is_listed && instance.instance_count > MOST_MEMBERS {
        let message = "`instanceCount` is over the limit of 1,000 members";
        cx.flag(shared::LIMIT, at.key("instanceCount"), message, "use fewer: configs list each of these by address");
    }
}

/// The kubelet sets no host name in the node's network.
fn host_name(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) {
    let count = server.instance.instance_count;
    if count < 1 || !cluster.has_full_host_name(server) || cluster.is_on_host_network(server) {
        return;
    }
    let longest = server.names.pod_host(count - 1);
    if longest.len() > 64 {
        let message =
            format!("the host name {} has {} characters, but the limit is 64", quoted(&longest), longest.len());
        let hint = "set `setHostnameAsFqdn: false` here, or shorten the group's name or the namespace";
        let at = group_key(server).map_or(server.at, |key| server.at.key(key));
        cx.flag(codes::LONG_HOST_NAME, at, message, hint);
    }
}

fn storage(cx: &mut Context<'_, '_>, server: &Server<'_, '_>, code: Code) {
    let (instance, mounts_at, locations_at) =
        (server.instance, server.at.key("volumeMounts"), server.at.key("locations"));
    let mut trimmed = instance.volume_mounts.clone();
    for (index, mount) in instance.volume_mounts.iter().enumerate() {
        let at = mounts_at.index(index).key("mountPath");
        if mount.mount_path.ends_with('/') {
            cx.flag(code, at, "a mount's path must not end with `/`", "remove the `/`");
            trimmed[index].mount_path = mount.mount_path.trim_end_matches('/').to_owned();
        }
        // Two of one path are refused for any pod.
        let mut earlier = instance.volume_mounts[..index].iter().map(|other| &other.mount_path);
        if let Some(hidden) = earlier.find(|path| path::below(&mount.mount_path, path).is_some_and(|it| !it.is_empty()))
        {
            cx.flag(code, at, format!("this mount hides the one at {}", quoted(hidden)), "put the outer mount first");
        }
    }
    for (index, location) in instance.locations.iter().enumerate() {
        let at = locations_at.index(index);
        at_least(cx, at, "maxTrashMilliseconds", location.max_trash_milliseconds, 60_000);
        if location.path.is_empty() {
            cx.flag(shared::MISSING_FIELD, at.key("path"), "one of `locations` has no `path`", "add `path`");
        } else if location.path.ends_with('/') {
            cx.flag(code, at.key("path"), "a location's path must not end with `/`", "remove the `/`");
        } else if mounts::holder(&trimmed, &location.path).is_none() {
            let message = format!("{} in `locations` is not inside any volume mount", quoted(&location.path));
            cx.flag(code, at.key("path"), message, "mount a volume at or above it, or a restart deletes its files");
        }
    }
    let needed: &[LocationType] = match server.role {
        Role::Master(_) => &[LocationType::MasterChangelogs, LocationType::MasterSnapshots],
        Role::DataNode(_) => &[LocationType::ChunkStore],
        Role::ExecNode(_) => &[LocationType::ChunkCache, LocationType::Slots],
        _ => &[],
    };
    needed.iter().for_each(|kind| need_location(cx, server, *kind, "this server"));
}

fn need_location(cx: &mut Context<'_, '_>, server: &Server<'_, '_>, kind: LocationType, user: &str) {
    if server.instance.first_location(kind).is_none() {
        let message = format!("{user} needs a `{kind:?}` among its `locations`");
        let hint = format!("add `{{locationType: {kind:?}, path: ...}}`, with a path in one of `volumeMounts`");
        cx.flag(codes::REFUSED, server.at.key("locations"), message, hint);
    }
}

fn logs(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) {
    text_logs(cx, &server.instance.loggers, server.at.key("loggers"));
    if let Role::ExecNode(spec) = server.role {
        text_logs(cx, &spec.job_proxy_loggers, server.at.key("jobProxyLoggers"));
        let concurrency = spec.job_proxy_log_manager.as_ref().and_then(|it| it.directory_traversal_concurrency);
        if concurrency.is_some_and(|number| !(1..=8).contains(&number)) {
            let key = "directoryTraversalConcurrency";
            let at = server.at.key("jobProxyLogManager").key(key);
            cx.flag(shared::INVALID_VALUE, at, format!("`{key}` is out of range"), "use a number from 1 to 8");
        }
    }
    for (index, logger) in server.instance.structured_loggers.iter().enumerate() {
        let at = server.at.key("structuredLoggers").index(index);
        not_empty(cx, at, "name");
        not_empty(cx, at, "category");
        if logger.category.is_some() == logger.categories_filter.is_some() {
            let message = "a structured log needs exactly one of `category` and `categoriesFilter`";
            cx.flag(codes::REFUSED, at, message, "keep one, such as `category: Access`");
        }
        let message = match logger.categories_filter.as_ref().map(|filter| (filter.kind, filter.values.first())) {
            Some((None, None)) => "a structured log's filter needs `type` and `values`".to_owned(),
            Some((Some(_), None)) => "a structured log's filter needs `values`".to_owned(),
            Some((None, Some(category))) => format!("a structured log's filter on {} needs `type`", quoted(category)),
            _ => continue,
        };
        cx.flag(
            codes::REFUSED,
            at.key("categoriesFilter"),
            message,
            "complete the filter, or the log gets every category",
        );
    }
    if cluster.spec.is_some() {
        delivery(cx, cluster, server);
    }
}

fn text_logs(cx: &mut Context<'_, '_>, loggers: &[TextLogger], at: Place<'_>) {
    for (index, logger) in loggers.iter().enumerate() {
        not_empty(cx, at.index(index), "name");
        let values = at.index(index).key("categoriesFilter").key("values");
        if is_written(values) && logger.categories_filter.as_ref().is_some_and(|filter| filter.values.is_empty()) {
            cx.flag(shared::INVALID_VALUE, values, "`values` cannot be empty", "name a category, or remove the filter");
        }
    }
}

fn delivery(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) {
    let own = if let Role::Master(spec) = server.role { spec.timbertruck.as_ref() } else { None };
    let loggers = &server.instance.structured_loggers;
    let asked = loggers.iter().position(|logger| logger.enable_delivery == Some(true));
    let at = match asked {
        Some(index) => server.at.key("structuredLoggers").index(index).key("enableDelivery"),
        None if own.is_some() => server.at.key("timbertruck"),
        None => return,
    };
    let has_image = |settings: &TimbertruckSpec| given(&settings.image).is_some();
    if !own.into_iter().chain(&cluster.common.timbertruck).any(has_image) {
        cx.flag(codes::REFUSED, at, "log delivery needs an image for its sidecar", "set `spec.timbertruck.image`");
    }
    if loggers.is_empty() {
        cx.flag(codes::REFUSED, at, "`timbertruck` has no log to deliver", "add `structuredLoggers`, or remove it");
    }
    need_location(cx, server, LocationType::Logs, "a server that delivers logs");
}
