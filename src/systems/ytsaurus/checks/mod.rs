//! Finds what the CRDs and the operator's webhook refuse, what they let through and cannot run, and the fields that
//! would do nothing.

mod idle;
mod masters;
mod plan;
mod servers;
mod transport;
mod version;

use std::collections::HashMap;
use std::hash::Hash;

use super::codes;
use super::names::DEFAULT_GROUP;
use super::resolve::Cluster;
use super::spec::{CommonSpec, YtsaurusSpec};
use crate::diagnostic::{Problem, Span, codes as shared};
use crate::input::Place;
use crate::model::Context;

pub(super) use masters::remote_cluster;

/// Whether this is the first Ytsaurus of its namespace. Each later one is reported.
pub(super) fn is_alone(cx: &mut Context<'_, '_>) -> bool {
    let hint = "give each cluster a namespace of its own: their ConfigMaps, Secrets and Jobs have the same names";
    cx.is_alone(codes::REFUSED, hint)
}

pub(super) fn cluster(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, spec: &YtsaurusSpec) {
    let at = cluster.at;
    common(cx, cluster.common, at);
    version::check(cx, &spec.requires_operator_version, at.key("requiresOperatorVersion"));
    servers::check(cx, cluster);
    masters::check(cx, cluster);
    transport::check(cx, cluster);
    plan::check(cx, cluster, spec);
    idle::of_cluster(cx, cluster, spec);
    dependencies(cx, spec, at);

    if !spec.http_proxies.iter().any(|proxies| proxies.role == DEFAULT_GROUP) {
        let message = "no group of `httpProxies` has the role `default`";
        cx.flag(codes::REFUSED, at.key("httpProxies"), message, "add one with no `role`: other components use it");
    }
    if spec.data_nodes.is_empty() && is_written(at.key("dataNodes")) {
        cx.flag(codes::REFUSED, at.key("dataNodes"), "`dataNodes` is empty", "add a group, or remove the list");
    }
    if is_written(at.key("spyt")) {
        cx.flag(codes::REFUSED, at.key("spyt"), "`spyt` is no longer read here", "use a `Spyt` resource");
    }
    if let Some(ui) = &spec.ui {
        at_least(cx, at.key("ui"), "instanceCount", Some(ui.instance_count.into()), 0);
        if ui.image_in(spec).is_empty() {
            cx.flag(shared::MISSING_FIELD, at.key("ui"), "the UI has no image", "set `uiImage`, or `ui.image`");
        }
    }
    not_empty(cx, at.key("oauthService"), "host");
}

/// A group of nodes that joins a remote cluster.
pub(super) fn remote_group(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>) {
    let at = cluster.at;
    common(cx, cluster.common, at);
    servers::check(cx, cluster);
    transport::check(cx, cluster);
    idle::of_remote_group(cx, cluster);
    let loggers = at.key("structuredLoggers");
    let count = cluster.servers.iter().map(|server| server.instance.structured_loggers.len()).sum();
    let switches = (0..count).map(|index| loggers.index(index).key("enableDelivery"));
    for at in switches.chain([at.key("timbertruck")]).filter(|at| is_written(*at)) {
        cx.flag(codes::REFUSED, at, "a remote group cannot deliver its logs", "remove this field");
    }
}

fn common(cx: &mut Context<'_, '_>, common: &CommonSpec, at: Place<'_>) {
    not_empty(cx, at.key("tracing"), "collectorAddress");
    if common.maintenance.as_ref().is_some_and(|maintenance| maintenance.assign_master_cells_roles) {
        let at = at.key("clusterMaintenance").key("assignMasterCellsRoles");
        let message = "only a running operator can assign roles to the cells of a running cluster";
        cx.flag(codes::OPERATOR_ONLY, at, message, "do it by hand: see `offprint explain ytsaurus-master-cells`");
    }
}

fn dependencies(cx: &mut Context<'_, '_>, spec: &YtsaurusSpec, at: Place<'_>) {
    let schedulers = ("schedulers", spec.schedulers.is_some());
    let agents = ("controllerAgents", spec.controller_agents.is_some());
    let tablets = ("tabletNodes", !spec.tablet_nodes.is_empty());
    let trackers = ("queryTrackers", spec.query_trackers.is_some());
    for ((key, is_set), (needed, is_there)) in [
        (("execNodes", !spec.exec_nodes.is_empty()), schedulers),
        (schedulers, agents),
        (agents, schedulers),
        (("strawberry", spec.strawberry.is_some()), schedulers),
        (trackers, tablets),
        (trackers, schedulers),
        (("queueAgents", spec.queue_agents.is_some()), tablets),
        (("yqlAgents", spec.yql_agents.is_some()), trackers),
    ] {
        if is_set && !is_there {
            let message = format!("`{key}` cannot work without `{needed}`");
            cx.flag(codes::REFUSED, at.key(key), message, format!("add `{needed}`, or remove `{key}`"));
        }
    }
}

fn is_written(at: Place<'_>) -> bool {
    at.node.is_some_and(|node| !node.is_null())
}

/// For a string that the CRD lets be absent, and not be empty.
fn not_empty(cx: &mut Context<'_, '_>, parent: Place<'_>, key: &str) {
    if parent.key(key).node.and_then(|node| node.text()) == Some("") {
        cx.flag(shared::INVALID_VALUE, parent.key(key), format!("`{key}` cannot be empty"), "fill it in");
    }
}

fn at_least(cx: &mut Context<'_, '_>, parent: Place<'_>, key: &str, number: Option<i64>, least: i64) {
    if number.is_some_and(|number| number < least) {
        let (message, hint) = (format!("`{key}` cannot be below {least}"), format!("use {least} or more"));
        cx.flag(shared::INVALID_VALUE, parent.key(key), message, hint);
    }
}

/// Values of which no two may be equal.
struct Unique<T>(HashMap<T, Span>);

impl<T: Eq + Hash> Unique<T> {
    fn new() -> Unique<T> {
        Unique(HashMap::new())
    }

    /// `what` names the value in a message.
    fn add(&mut self, cx: &mut Context<'_, '_>, value: T, at: Place<'_>, what: impl FnOnce() -> String, hint: &str) {
        if let Some(first) = self.0.insert(value, at.span) {
            let problem = Problem::new(shared::DUPLICATE, at.span, format!("{} is used twice", what()), hint);
            cx.add(problem.also(first, "first here"));
        }
    }
}
