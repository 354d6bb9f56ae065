//! A workload to its pods, and to the one that holds it up.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::live::{LiveObject, Metadata};
use super::readiness::{Condition, Readiness, Workload};
use super::{Connection, Error, Id};
use crate::diagnostic::{quoted, visible};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Pod {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub uid: String,
    metadata: Metadata,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    reason: String,
    conditions: Vec<Condition>,
    init_container_statuses: Vec<Container>,
    container_statuses: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    name: String,
    ready: bool,
    state: State,
    last_state: State,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    waiting: Option<Condition>,
    terminated: Option<Ended>,
}

/// Its `message` is left out: that is the program's own output, which may hold anything.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Ended {
    reason: String,
    exit_code: i32,
}

impl Pod {
    pub fn of(live: &LiveObject) -> Pod {
        Pod { name: live.id.name.to_string(), uid: live.uid.clone(), ..live.typed().unwrap_or_default() }
    }

    pub fn is_leaving(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    pub fn is_ready(&self) -> bool {
        !self.is_leaving() && self.status.conditions.iter().any(|it| it.r#type == "Ready" && it.status == "True")
    }

    /// Of a StatefulSet's pod.
    pub fn revision(&self) -> &str {
        self.metadata.labels.get("controller-revision-hash").map_or("", String::as_str)
    }

    pub fn ordinal_in(&self, stateful_set: &Id) -> Option<i64> {
        self.name.strip_prefix(stateful_set.name.as_str())?.strip_prefix('-')?.parse::<u32>().ok().map(i64::from)
    }

    pub fn readiness(&self) -> Readiness {
        match self.trouble() {
            None => Readiness::Ready,
            Some(trouble) if self.status.phase == "Failed" => Readiness::Failed(trouble),
            Some(trouble) => Readiness::Waiting(trouble),
        }
    }

    /// `None` if it is ready, or has finished.
    fn trouble(&self) -> Option<String> {
        let (status, name) = (&self.status, quoted(&self.name));
        if self.is_ready() || status.phase == "Succeeded" {
            return None;
        }
        if self.is_leaving() {
            return Some(format!("pod {name} is still terminating"));
        }
        let unscheduled = status.conditions.iter().find(|it| it.r#type == "PodScheduled" && it.status == "False");
        let mut containers = status.init_container_statuses.iter().chain(&status.container_statuses);
        let why = unscheduled.map(Condition::told).or_else(|| containers.find_map(Container::trouble));
        let why = why.or_else(|| Some(visible(&status.reason)).filter(|reason| !reason.is_empty()));
        let why = why.unwrap_or_else(|| match status.container_statuses[..] {
            [] => "no container has started".to_owned(),
            _ => "it is not Ready".to_owned(),
        });
        Some(format!("pod {name} is {}: {why}", visible(&status.phase)))
    }
}

impl Container {
    fn trouble(&self) -> Option<String> {
        let ended = |it: &Ended| format!("exited with {} ({})", it.exit_code, visible(&it.reason));
        let what = match (&self.state.waiting, &self.state.terminated) {
            _ if self.ready => return None,
            (Some(waiting), _) => match &self.last_state.terminated {
                Some(last) => format!("is in {}, and last {}", visible(&waiting.reason), ended(last)),
                None => format!("is in {}", waiting.told()),
            },
            (_, Some(end)) if end.exit_code == 0 => return None,
            (_, Some(end)) => ended(end),
            (None, None) => "runs, and is not ready".to_owned(),
        };
        Some(format!("container {} {what}", quoted(&self.name)))
    }
}

/// A StatefulSet's are known by name, since selectors may overlap and an orphan has no owner yet.
pub(super) async fn pods_of(connection: &Connection, id: &Id, workload: &Workload) -> Result<Vec<Pod>, Error> {
    let labels: Vec<String> =
        workload.spec.selector.match_labels.iter().map(|(key, it)| format!("{key}={it}")).collect();
    let pods = connection.list("", "Pod", &id.namespace, &labels.join(",")).await?;
    let is_its = |pod: &Pod| match id.kind.as_str() {
        "StatefulSet" => pod.ordinal_in(id).is_some(),
        _ => pod.metadata.owner_references.iter().any(|owner| owner.name.starts_with(id.name.as_str())),
    };
    Ok(pods.iter().map(Pod::of).filter(is_its).collect())
}

/// Whether its pods all have the latest template and run, be they ready or not.
pub(crate) async fn runs_unready(connection: &Connection, live: &LiveObject) -> Result<bool, Error> {
    let workload = Workload::of(live);
    let pods = pods_of(connection, &live.id, &workload).await?;
    let runs = |pod: &Pod| {
        let has_stopped = |it: &Container| it.state.waiting.is_some() || it.state.terminated.is_some();
        !pod.is_leaving() && pod.status.phase == "Running" && !pod.status.container_statuses.iter().any(has_stopped)
    };
    let counts = [workload.status.replicas, workload.status.updated_replicas, pods.len() as i64];
    Ok(workload.is_observed() && counts == [workload.spec.replicas; 3] && pods.iter().all(runs))
}

/// Which pod keeps `live` from being ready, and why.
pub(crate) async fn culprit(connection: &Connection, live: &LiveObject) -> Result<Option<String>, Error> {
    if !live.id.is_workload() || live.id.kind == "Pod" {
        return Ok(None);
    }
    let workload = Workload::of(live);
    let pods = pods_of(connection, &live.id, &workload).await?;
    if let Some(trouble) = pods.iter().rev().find_map(Pod::trouble) {
        return Ok(Some(trouble));
    }
    let missing = match live.id.kind.as_str() {
        "StatefulSet" => {
            let present: BTreeSet<i64> = pods.iter().filter_map(|pod| pod.ordinal_in(&live.id)).collect();
            let first = workload.spec.ordinals.start;
            let absent = (first..first + workload.spec.replicas).find(|ordinal| !present.contains(ordinal));
            absent.map(|ordinal| format!("pod `{}-{ordinal}` has not been created", live.id.name))
        }
        "Job" if !pods.is_empty() => {
            pods.iter().find(|it| it.is_ready()).map(|it| format!("pod `{}` still runs", it.name))
        }
        _ => pods.is_empty().then(|| "no pod has been created".to_owned()),
    };
    Ok(workload.condition("ReplicaFailure").map(Condition::told).or(missing))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn trouble(status: Value) -> String {
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db-2"}, "status": status});
        Pod::of(&LiveObject::from_json(pod)).trouble().unwrap()
    }

    #[test]
    fn the_reason_is_the_schedulers_or_the_first_containers_and_never_its_output() {
        let unscheduled =
            json!([{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no node"}]);
        assert_eq!(
            trouble(json!({"phase": "Pending", "conditions": unscheduled})),
            "pod `db-2` is Pending: Unschedulable: no node"
        );
        let done = json!([{"name": "init", "state": {"terminated": {"exitCode": 0}}}]);
        let last = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled", "message": "password=hunter2"}});
        let crashing = json!([{"name": "db", "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": last}]);
        assert_eq!(
            trouble(json!({"phase": "Running", "initContainerStatuses": done, "containerStatuses": crashing})),
            "pod `db-2` is Running: container `db` is in CrashLoopBackOff, and last exited with 137 (OOMKilled)"
        );
    }
}
