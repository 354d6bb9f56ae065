//! Warns of fields that do nothing, because only a running operator acts on them or another setting overrides them.

use super::codes;
use super::names::Role;
use super::resolve::{Cluster, Group};
use super::spec::{Addressing, Exposure, MetricsMode, Mode};
use crate::diagnostic::codes as shared;
use crate::input::{Node, Place, Value};
use crate::model::Context;

/// A path, the word that asks for what happens anyway, and what to do instead.
type Idle = (&'static str, &'static str, &'static str);

const BY_WAVES: &str = "members restart one at a time, by wave: agents, DB-Servers, coordinators";
const NOT_BY_DEFAULT: &str = "the operator also ignores it by default; use `volumes` and `volumeMounts`";
const NO_GATEWAY: &str = "remove it: only the operator's gateway and platform use it";
const NO_SERVICE: &str = "remove it: it is for the operator's calls to the licence service";
const BY_HAND: &str = "to replace an agent, keep its ID and delete its claim and pod; a DB-Server gets a new ID in `offprint.dev/member-ids`";
const IN_PLACE: &str = "each member is upgraded in place, if `upgrade.autoUpgrade` is set";
const BY_SIGNAL: &str = "a member stops on SIGTERM, within `terminationGracePeriodSeconds`";
const OTHERS_STAY: &str = "remove it: an apply leaves alone what others have added";

const OF_THE_DEPLOYMENT: &[Idle] = &[
    ("allowUnsafeUpgrade", "", BY_WAVES),
    ("annotationsIgnoreList", "", OTHERS_STAY),
    ("chaos.enabled", "", "delete pods by hand, or with a tool for such tests"),
    ("database.maintenance", "", "call `/_admin/cluster/maintenance` yourself, and end it before any member restarts"),
    ("downtimeAllowed", "", BY_WAVES),
    ("externalAccess.managedServiceNames", "", "give those Services the selector of the Service `NAME` yourself"),
    ("id", "", "the version comes from the tag, or from `offprint.dev/arangodb-version`"),
    ("imageDiscoveryMode", "direct", "the image is used as written: put a digest in `image` to pin it"),
    ("integration", "", NO_GATEWAY),
    ("license.expirationGracePeriod", "", NO_SERVICE),
    ("license.inventory", "", NO_SERVICE),
    ("license.telemetry", "", NO_SERVICE),
    ("license.ttl", "", NO_SERVICE),
    ("memberPropagationMode", "always", "a change restarts the members that it touches"),
    ("networkAttachedVolumes", "", "on a dead node, delete the member's pod by force"),
    ("recovery.autoRecover", "", BY_HAND),
    ("restoreEncryptionSecret", "", "restore with `arangobackup` or `arangorestore`"),
    ("rotate.order", "standard", BY_WAVES),
    ("sidecar", "", NO_GATEWAY),
    ("timeouts", "", "remove it: these are timeouts for the operator's own actions"),
    ("timezone", "", NOT_BY_DEFAULT),
    ("tls.mode", "recreate", "renew a certificate with `offprint secrets --renew`, and restart its member"),
    ("upgrade.order", "standard", "to upgrade the coordinators first, set `offprint.dev/arangodb-upgrade-from`"),
];

const OF_A_GROUP: &[Idle] = &[
    ("allowMemberRecreation", "", BY_HAND),
    ("annotationsIgnoreList", "", OTHERS_STAY),
    ("ephemeralVolumes", "", NOT_BY_DEFAULT),
    ("extendedRotationCheck", "", "to wait longer between members, patch `minReadySeconds`"),
    ("indexMethod", "ordered", "a new member gets the lowest free number, or an ID from `offprint.dev/member-ids`"),
    ("initContainers.mode", "update", "a change to an init container restarts the member"),
    ("labelsIgnoreList", "", OTHERS_STAY),
    ("manualUpgradeMode", "inplace", IN_PLACE),
    ("pvcResizeMode", "runtime", "if the disk cannot grow while in use, delete the member's pod"),
    ("restartPolicy", "Always", "a Deployment's containers always restart"),
    ("shutdownDelay", "", BY_SIGNAL),
    ("shutdownMethod", "delete", BY_SIGNAL),
    ("upgradeMode", "inplace", IN_PLACE),
    ("volumeAllowShrink", "", BY_HAND),
];

pub(super) fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    without_the_operator(cx, cluster.at, OF_THE_DEPLOYMENT);
    let rebalancer = cluster.at.key("rebalancer");
    if rebalancer.node.is_some_and(|node| node.get("enabled").is_none_or(acts)) {
        let hint = "call `/_admin/cluster/rebalance` yourself, for example after adding a DB-Server";
        cx.flag(shared::NO_EFFECT, rebalancer, "`rebalancer` has no effect without the operator", hint);
    }
    unused_groups(cx, cluster);
    switched_off(cx, cluster);
    for group in &cluster.groups {
        without_the_operator(cx, group.at, OF_A_GROUP);
        switched_off_in(cx, cluster, group);
    }
}

/// Whether it holds more than blanks, `false` and 0.
fn acts(node: &Node) -> bool {
    match node.value {
        Value::Bool(is_on) => is_on,
        Value::Int(number) => number != 0,
        _ if node.is_collection() => node.children().any(|(_, child, _)| acts(child)),
        _ => !node.is_blank(),
    }
}

fn under<'a>(parent: Place<'a>, path: &str) -> Place<'a> {
    path.split('.').fold(parent, Place::key)
}

/// Warns if the field at the dotted `path` is set to act.
pub(super) fn warn(cx: &mut Context<'_, '_>, parent: Place<'_>, path: &str, because: &str, hint: &str) {
    let at = under(parent, path);
    if at.node.is_some_and(acts) {
        cx.flag(shared::NO_EFFECT, at, format!("`{path}` has no effect {because}"), hint);
    }
}

fn without_the_operator(cx: &mut Context<'_, '_>, parent: Place<'_>, fields: &[Idle]) {
    for (path, anyway, hint) in fields {
        if under(parent, path).node.and_then(Node::text) != Some(anyway) {
            warn(cx, parent, path, "without the operator", hint);
        }
    }
}

fn unused_groups(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let mode = cluster.spec.mode;
    let unused = Role::ALL.into_iter().filter(|role| !Role::of(mode).contains(role));
    for key in unused.map(Role::key) {
        let because = format!("in the mode `{}`", mode.name());
        warn(cx, cluster.at, key, &because, "remove it, or check `mode`");
    }
    for key in ["gateways", "syncmasters", "syncworkers"] {
        warn(cx, cluster.at, key, "because offprint generates no such members", "remove it");
        let running = cx.document.place().key("status").key("members").key(key);
        if running.node.is_some_and(|members| !members.items().is_empty()) {
            let message = format!("`status` lists `{key}`, and offprint generates nothing for them");
            cx.flag(shared::NO_EFFECT, running, message, "have the operator remove them before you take over");
        }
    }
}

/// Warns of each of `paths` if `is_off`.
fn unless(cx: &mut Context<'_, '_>, is_off: bool, parent: Place<'_>, paths: &[&str], because: &str) {
    for path in paths.iter().filter(|_| is_off) {
        warn(cx, parent, path, because, "remove it, or change what it depends on");
    }
}

fn switched_off(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let (spec, at) = (&cluster.spec, cluster.at);
    unless(cx, !spec.idle.gateway.enabled, at, &["gateway"], "unless it is `enabled`");
    unless(cx, !spec.idle.topology.is_on(), at, &["topology"], "unless it is `enabled` and has `zones`");
    let is_too_old = cluster.wants_arm() && !cluster.image.runs_on_arm();
    unless(cx, is_too_old, at, &["architecture"], "before ArangoDB 3.10, which gets amd64");
    unless(cx, cluster.ca.is_none(), at, &["tls.altNames", "tls.sni"], "without TLS");
    unless(cx, cluster.ca.is_some() && !cluster.has_sni(), at, &["tls.sni"], "in the community edition");
    unless(cx, !spec.upgrade.auto_upgrade, at, &["upgrade.debugLog"], "without `autoUpgrade`");
    unless(cx, spec.mode == Mode::Single, at, &["externalAccess.advertisedEndpoint"], "in the mode `Single`");
    let has_no_service = matches!(spec.external_access.type_, Exposure::None | Exposure::Managed);
    let of_the_service = ["externalAccess.nodePort", "externalAccess.loadBalancerSourceRanges"];
    unless(cx, has_no_service, at, &of_the_service, "because no external Service is generated");
    let is_short = spec.communication_method == Some(Addressing::ShortDns);
    unless(cx, is_short && cluster.ca.is_none(), at, &["ClusterDomain"], "with `short-dns` and no TLS");
    if spec.external_access.type_ == Exposure::Managed {
        let hint = "write the Service yourself, with the selector of the Service `NAME`";
        let message = "`Managed` generates no Service, and without the operator nothing sets your Service's selector";
        cx.flag(shared::NO_EFFECT, under(at, "externalAccess.type"), message, hint);
    }

    let of_the_exporter = ["metrics.port", "metrics.resources", "metrics.extensions", "metrics.serviceMonitor.labels"];
    unless(cx, !cluster.has_exporter(), at, &of_the_exporter, "without an exporter");
    warn(cx, at, "metrics.image", "because the exporter runs in the server's image", "remove it");
    match spec.metrics.mode {
        Some(MetricsMode::Sidecar) => {
            warn(cx, at, "metrics.mode", "because `sidecar` is the same as `exporter`", "remove it")
        }
        Some(MetricsMode::Internal) if spec.metrics.enabled => {
            let message = "with `internal` there is no ServiceMonitor, and nothing answers on the exporter's Service";
            let hint = "remove `mode` to get an exporter, or scrape `/_admin/metrics/v2` on each member's Service";
            cx.flag(codes::INTERNAL_METRICS, under(at, "metrics.mode"), message, hint);
        }
        _ => {}
    }
}

fn switched_off_in(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>, group: &Group<'_>) {
    let (spec, at) = (&group.spec, group.at);
    unless(cx, !spec.numactl.enabled, at, &["numactl"], "unless it is `enabled`");
    unless(cx, spec.internal_port.is_none(), at, &["internalPortProtocol"], "without `internalPort`");
    unless(cx, !cluster.spec.metrics.enabled, at, &["exporterPort"], "without an exporter");
    let tells_memory = spec.override_detected_total_memory != Some(false)
        && spec.resources.limits.as_ref().is_some_and(|limits| limits.contains_key("memory"));
    unless(cx, !tells_memory, at, &["memoryReservation"], "without a memory limit and `overrideDetectedTotalMemory`");
}
