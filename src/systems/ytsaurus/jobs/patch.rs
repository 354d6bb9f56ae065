//! Builds the Job for the Cypress patch, whose script has a line for each operation.

use super::job::Jobs;
use super::script::{self, body, json, path, yson};
use super::services;
use crate::systems::ytsaurus::config::{Op, Operation};
use crate::systems::ytsaurus::names::Component;
use crate::systems::ytsaurus::steps::Phase;

const CONNECTION: &str = "//sys/@cluster_connection";

pub(super) fn add(jobs: &mut Jobs<'_, '_, '_>, operations: &[Operation]) {
    let (cluster, spec) = (jobs.cluster, jobs.spec);
    // The patch may change these entries, and ends by copying them all.
    let entries = [
        services::running_query_trackers(cluster).map(|_| "query_tracker"),
        spec.queue_agents.as_ref().map(|_| "queue_agent"),
        spec.yql_agents.as_ref().map(|_| "yql_agent"),
    ];
    // A second run would wait for ever for one that the first has taken away.
    let entries = entries.into_iter().flatten().filter(|entry| !operations.iter().any(|it| takes_away(it, entry)));
    let body = body!("cypress-patch.sh",
        entries => entries.collect::<Vec<_>>(),
        operations => operations.iter().map(command).collect::<Vec<_>>(),
    );
    let (names, script) = (cluster.names(Component::Client), script::native(&[], &body));
    jobs.add(jobs.in_place_of_operator(&names, cluster.at, "cypress-patch", Phase::Services, script));
}

/// Whether the step may leave the cluster's connection without `entry`.
fn takes_away(operation: &Operation, entry: &str) -> bool {
    let holds_it = |path: &str| {
        path.strip_prefix(CONNECTION).is_some_and(|rest| rest.is_empty() || rest.strip_prefix('/') == Some(entry))
    };
    match operation.op {
        Op::Test => false,
        Op::Remove => holds_it(&operation.path),
        Op::Move if operation.from.as_deref().is_some_and(holds_it) => true,
        Op::Add | Op::Replace | Op::Copy | Op::Move => operation.path == CONNECTION,
    }
}

fn command(operation: &Operation) -> String {
    let (target, value) = (path(&operation.path), &operation.value);
    let from = || path(operation.from.as_deref().unwrap_or_default());
    match operation.op {
        Op::Add | Op::Replace if is_gap(&operation.path) => {
            format!("insert {target} {} {}", yson(value.clone()), json(value))
        }
        Op::Add | Op::Replace => format!("replace {target} {}", yson(value.clone())),
        Op::Copy => format!("copy {target} {}", from()),
        Op::Move => format!("move {target} {}", from()),
        Op::Remove => format!("remove {target}"),
        Op::Test => format!("expect {target} {}", json(value)),
    }
}

/// Whether a path may name a place between the items of a list, where each write adds one more.
fn is_gap(path: &str) -> bool {
    let last = path.rsplit('/').next().unwrap_or_default();
    matches!(last, "begin" | "end") || last.starts_with("before:") || last.starts_with("after:")
}
