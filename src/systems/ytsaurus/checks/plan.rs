//! Checks `updatePlan`, and warns of the entries that only a running operator can follow.

use super::{at_least, is_written};
use crate::diagnostic::{choices, codes as shared, instead_of, quoted};
use crate::input::Place;
use crate::model::Context;
use crate::systems::ytsaurus::codes;
use crate::systems::ytsaurus::names::Component;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::spec::{UpdateClass, UpdateSelector, YtsaurusSpec};

/// The types that the webhook lets a plan name.
const TYPES: [&str; 21] = [
    "BundleController",
    "ClusterConnection",
    "ControllerAgent",
    "DataNode",
    "Discovery",
    "ExecNode",
    "HttpProxy",
    "ImageHeater",
    "KafkaProxy",
    "Master",
    "MasterCache",
    "NativeClientConfig",
    "QueryTracker",
    "QueueAgent",
    "RpcProxy",
    "Scheduler",
    "StrawberryController",
    "TabletBalancer",
    "TabletNode",
    "TcpProxy",
    "YqlAgent",
];

const ALL_ROLLS_OUT: &str =
    "every applied change rolls out, except to masters and tablet nodes; review it with `offprint diff`";

pub(super) fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, spec: &YtsaurusSpec) {
    let at = cluster.at.key("updatePlan");
    if spec.update_plan.is_empty() && is_written(at) {
        cx.flag(
            codes::OPERATOR_ONLY,
            at,
            "an empty `updatePlan` holds nothing back without an operator",
            ALL_ROLLS_OUT,
        );
    }
    for (index, entry) in spec.update_plan.iter().enumerate() {
        at_least(cx, at.index(index), "concurrency", entry.concurrency.map(i64::from), entry.is_heater().into());
        match mistake(spec, entry) {
            Some((key, message, hint)) => cx.flag(codes::REFUSED, at.index(index).key(key), message, hint),
            None => warn(cx, cluster, spec, entry, at.index(index)),
        }
    }
}

/// The key to point at, a message and a hint.
fn mistake(spec: &YtsaurusSpec, entry: &UpdateSelector) -> Option<(&'static str, String, String)> {
    let found = |key, message: &str, hint: &str| Some((key, message.to_owned(), hint.to_owned()));
    let (kind, name) = (entry.component.kind.as_str(), &entry.component.name);
    let has_class = entry.class != UpdateClass::Unset;
    if has_class != (kind.is_empty() && name.is_empty()) {
        return found("component", "an entry of `updatePlan` needs exactly one of `class` and `component`", "keep one");
    }
    if !kind.is_empty() && !TYPES.contains(&kind) {
        let hint = instead_of(kind, TYPES);
        return found("component", &format!("`updatePlan` cannot name the type {}", quoted(kind)), &hint);
    }
    if matches!(entry.class, UpdateClass::Nothing | UpdateClass::Everything) && spec.update_plan.len() > 1 {
        return found("class", "this class must be the only entry of `updatePlan`", "remove it, or the others");
    }
    let strategy = entry.strategy.as_ref()?;
    let is_rolling = strategy.rolling_update.is_some();
    if kind.is_empty() {
        return found("strategy", "`strategy` needs a `component.type`", "name one, or remove the strategy");
    }
    if ["QueueAgent", "QueryTracker", "YqlAgent"].contains(&kind) && (is_rolling || entry.is_on_delete()) {
        return found("strategy", &format!("a {kind} takes neither `rollingUpdate` nor `onDelete`"), "remove it");
    }
    if is_rolling && kind == "DataNode" && name.is_empty() && spec.data_nodes.len() > 1 && entry.concurrency.is_none() {
        return found("strategy", "rolling several groups of data nodes needs `concurrency`", "add `concurrency: 1`");
    }
    None
}

fn warn(
    cx: &mut Context<'_, '_>,
    cluster: &Cluster<'_, '_>,
    spec: &YtsaurusSpec,
    entry: &UpdateSelector,
    at: Place<'_>,
) {
    let name = &entry.component.name;
    if entry.is_heater() {
        cx.no_effect(at, "strategy", "on an image heater", "remove it");
        let deployments = [(Component::Ui, spec.ui.is_some()), (Component::Strawberry, spec.strawberry.is_some())];
        let deployments =
            deployments.into_iter().filter(|(_, is_there)| *is_there).map(|(it, _)| cluster.names(it).workload());
        let targets: Vec<String> = cluster.servers.iter().map(|it| it.names.workload()).chain(deployments).collect();
        if !name.is_empty() && !targets.contains(name) {
            let hint = format!("use {}", choices(targets.iter().take(30).map(String::as_str)));
            let message = format!("no component has the short name {}, so it gets no heater", quoted(name));
            cx.flag(shared::NO_EFFECT, at.key("component").key("name"), message, hint);
        }
    } else if !entry.is_on_delete() {
        let message = "only a running operator can follow this entry of `updatePlan`";
        cx.flag(codes::OPERATOR_ONLY, at, message, ALL_ROLLS_OUT);
    } else if !cluster.servers.iter().any(|server| entry.selects(&server.names)) {
        let hint = "name a type and a group that the cluster has; the default group has no name";
        cx.flag(
            shared::NO_EFFECT,
            at.key("component"),
            "`onDelete` has no effect: this entry matches no StatefulSet",
            hint,
        );
    } else {
        let pacing = [(at, "concurrency"), (at.key("strategy"), "runPreChecks")];
        for (parent, key) in pacing.into_iter().filter(|(parent, key)| is_written(parent.key(key))) {
            let message = format!("only a running operator can act on `{key}`");
            cx.flag(codes::OPERATOR_ONLY, parent.key(key), message, "remove it: you choose when each pod is deleted");
        }
    }
}
