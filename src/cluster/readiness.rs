//! A live workload to whether it has done what its spec asks. Claims, load balancers and
//! autoscalers are never waited for: each may depend on a later step.

use serde::Deserialize;

use super::desired::Wanted;
use super::fields::Owned;
use super::live::LiveObject;
use super::pods::Pod;
use super::write::MANAGER;
use crate::diagnostic::visible;
use crate::model::annotations::APPLIED;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Readiness {
    Ready,
    Waiting(String),
    /// It is up, and some pods keep their old template until a person acts.
    ByHand(String),
    /// Waiting will not help.
    Failed(String),
}

/// What the kinds of workload say of their pods.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Workload {
    pub metadata: Generation,
    pub spec: Spec,
    pub status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Generation {
    generation: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Spec {
    pub replicas: i64,
    pub selector: Selector,
    pub ordinals: Ordinals,
    pub ttl_seconds_after_finished: Option<i64>,
    update_strategy: Strategy,
    paused: bool,
    suspend: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Selector {
    pub match_labels: std::collections::BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Ordinals {
    pub start: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Strategy {
    r#type: String,
    rolling_update: RollingUpdate,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RollingUpdate {
    partition: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Status {
    observed_generation: i64,
    pub replicas: i64,
    pub ready_replicas: i64,
    pub available_replicas: i64,
    pub updated_replicas: i64,
    pub current_revision: String,
    pub update_revision: String,
    pub desired_number_scheduled: i64,
    updated_number_scheduled: i64,
    number_available: i64,
    pub conditions: Vec<Condition>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
}

impl Condition {
    /// `Reason: message`
    pub fn told(&self) -> String {
        visible(format!("{}: {}", self.reason, self.message).trim_matches([':', ' ']))
    }
}

impl Workload {
    pub fn of(live: &LiveObject) -> Workload {
        live.typed().unwrap_or_default()
    }

    /// Until then, its status describes an earlier spec.
    pub fn is_observed(&self) -> bool {
        self.status.observed_generation >= self.metadata.generation
    }

    pub fn partition(&self) -> i64 {
        self.spec.update_strategy.rolling_update.partition
    }

    pub fn is_on_delete(&self) -> bool {
        self.spec.update_strategy.r#type == "OnDelete"
    }

    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.status.conditions.iter().find(|it| it.r#type == name && it.status == "True")
    }

    /// Rises as a rollout gets on.
    pub fn progress(&self) -> i64 {
        let status = &self.status;
        status.updated_replicas + status.available_replicas + status.updated_number_scheduled + status.number_available
    }
}

/// As `readiness`, but a workload that someone else has scaled down is not ready, however well its other pods are.
pub(super) fn readiness_for(wanted: &Wanted, live: &LiveObject) -> Readiness {
    scaled_down(wanted, live).map_or_else(|| readiness(live), Readiness::Waiting)
}

/// Says so if someone else has set `replicas` lower than the input allows.
pub(super) fn scaled_down(wanted: &Wanted, live: &LiveObject) -> Option<String> {
    let count = (wanted.fewest_replicas > 0).then(|| Workload::of(live).spec.replicas)?;
    let object = (count < wanted.fewest_replicas).then(|| live.json())?;
    // While a change has yet to be written, the count may be that of the input before it.
    let is_applied = object["metadata"]["annotations"][APPLIED] == *wanted.digest;
    if Owned::of(&object, MANAGER).has(&["spec", "replicas"]) || (count > 0 && !is_applied) {
        return None;
    }
    Some(match wanted.json()["spec"]["replicas"].as_i64() {
        Some(asked) => format!("it is scaled to {count}, and the input asks for {asked}"),
        None => "it is scaled to 0, and stays so until someone scales it up: the input sets no count".to_owned(),
    })
}

/// By its own spec alone.
pub(crate) fn readiness(live: &LiveObject) -> Readiness {
    if !live.id.is_workload() {
        return Readiness::Ready;
    }
    if live.id.kind == "Pod" {
        return Pod::of(live).readiness();
    }
    let workload = Workload::of(live);
    if live.id.kind == "Job" {
        return match workload.condition("Failed") {
            Some(failure) => Readiness::Failed(failure.told()),
            None if workload.condition("Complete").is_some() => Readiness::Ready,
            None if workload.spec.suspend => Readiness::ByHand("it is suspended".to_owned()),
            None => Readiness::Waiting("it has not finished".to_owned()),
        };
    }
    if !workload.is_observed() {
        return Readiness::Waiting("Kubernetes has not seen the change yet".to_owned());
    }
    let Workload { spec, status, .. } = &workload;
    let (wanted, all, updated, available) = match live.id.kind.as_str() {
        "DaemonSet" => {
            let wanted = status.desired_number_scheduled;
            (wanted, wanted, status.updated_number_scheduled, status.number_available)
        }
        _ => (spec.replicas, status.replicas, status.updated_replicas, status.available_replicas),
    };
    let (held, by) = match workload.partition() {
        _ if workload.is_on_delete() => (wanted, "`OnDelete`"),
        _ if spec.paused => (wanted, "`paused`"),
        partition => (partition, "its `partition`"),
    };
    if updated < wanted - held {
        Readiness::Waiting(format!("{updated} of {wanted} pods are updated"))
    } else if available < wanted && status.ready_replicas >= wanted {
        Readiness::Waiting("its pods have not been ready for `minReadySeconds` yet".to_owned())
    } else if available < wanted {
        Readiness::Waiting(format!("{} of {wanted} pods are ready", available.max(status.ready_replicas)))
    } else if all > wanted && !spec.paused {
        Readiness::Waiting(format!("{} of its {all} pods have yet to leave", all - wanted))
    } else if updated < wanted {
        Readiness::ByHand(format!("{by} keeps {} of {wanted} pods on an old template", wanted - updated))
    } else {
        Readiness::Ready
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn of(kind: &str, spec: Value, status: Value) -> Readiness {
        let api_version = if kind == "Job" { "batch/v1" } else { "apps/v1" };
        let metadata = json!({"generation": 2});
        let object =
            json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec, "status": status});
        readiness(&LiveObject::from_json(object))
    }

    fn counts(observed: i64, all: i64, updated: i64, available: i64) -> Value {
        json!({"observedGeneration": observed, "replicas": all, "updatedReplicas": updated, "availableReplicas": available})
    }

    #[test]
    fn a_status_counts_only_for_the_spec_that_it_describes() {
        let waits = |status| matches!(of("Deployment", json!({"replicas": 2}), status), Readiness::Waiting(_));
        assert!(!waits(counts(2, 2, 2, 2)));
        assert!(waits(counts(1, 2, 2, 2)));
        // The available ones may be the old ones.
        assert!(waits(counts(2, 3, 2, 2)));
        assert!(waits(counts(2, 2, 1, 2)));
        assert!(waits(counts(2, 2, 2, 1)));
    }

    #[test]
    fn pods_that_are_held_back_wait_for_a_person_once_all_are_up() {
        let held =
            |strategy: Value, status| of("StatefulSet", json!({"replicas": 3, "updateStrategy": strategy}), status);
        let partition = || json!({"rollingUpdate": {"partition": 2}});
        assert!(matches!(held(json!({"type": "OnDelete"}), counts(2, 3, 0, 3)), Readiness::ByHand(_)));
        assert!(matches!(held(json!({"type": "OnDelete"}), counts(2, 0, 0, 0)), Readiness::Waiting(_)));
        assert!(matches!(held(partition(), counts(2, 3, 1, 3)), Readiness::ByHand(_)));
        assert!(matches!(held(partition(), counts(2, 3, 0, 3)), Readiness::Waiting(_)));
    }

    #[test]
    fn a_job_that_failed_is_not_waited_for() {
        let failed = json!({"conditions": [{"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}]});
        assert_eq!(of("Job", json!({}), failed), Readiness::Failed("BackoffLimitExceeded".to_owned()));
    }
}
