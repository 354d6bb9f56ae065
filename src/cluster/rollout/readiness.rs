//! Tells whether a live workload has done what its spec asks. Claims, load balancers and autoscalers are never
//! waited for, since each may depend on a later step.

use super::{Pod, REPLICAS};
use crate::cluster::client::{ApiObject, MANAGER};
use crate::cluster::set::{DesiredObject, Owned};
use crate::diagnostic::visible;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Readiness {
    Ready,
    Waiting(String),
    /// It is up, and some pods keep their old template until a person acts.
    ByHand(String),
    /// Waiting will not help.
    Failed(String),
}

impl Readiness {
    pub fn is_down(&self) -> bool {
        matches!(self, Readiness::Waiting(_) | Readiness::Failed(_))
    }
}

/// As `readiness`, but a workload that someone else has scaled down is not ready, however well its other pods are.
pub(crate) fn readiness_for(wanted: &DesiredObject, live: &ApiObject) -> Readiness {
    scaled_down(wanted, live).map_or_else(|| readiness(live), Readiness::Waiting)
}

/// Says so if someone else has set `replicas` lower than the input allows.
pub(crate) fn scaled_down(wanted: &DesiredObject, live: &ApiObject) -> Option<String> {
    let count = live.replicas();
    // While a change has yet to be written, the count may be that of the input before it.
    let may_be_earlier = count > 0 && !wanted.is_applied_to(live);
    if count >= wanted.fewest_replicas || may_be_earlier || Owned::of(live, MANAGER).has(&REPLICAS) {
        return None;
    }
    Some(match wanted.spec.replicas {
        Some(asked) => format!("it is scaled to {count}, and the input asks for {asked}"),
        None => "it is scaled to 0, and stays so until someone scales it up: the input sets no count".to_owned(),
    })
}

/// By its own spec alone.
pub(crate) fn readiness(live: &ApiObject) -> Readiness {
    if !live.id.is_workload() {
        return Readiness::Ready;
    }
    if live.id.kind == "Pod" {
        return match live.status.phase.as_str() {
            "Succeeded" => Readiness::Ready,
            "Failed" => Readiness::Failed("it will not be restarted".to_owned()),
            _ if Pod::of(live.clone()).is_ready() => Readiness::Ready,
            _ => Readiness::Waiting("it is not Ready".to_owned()),
        };
    }
    if live.id.kind == "Job" {
        return match live.condition("Failed") {
            Some(failure) => {
                Readiness::Failed(visible(format!("{}: {}", failure.reason, failure.message).trim_matches([':', ' '])))
            }
            None if live.condition("Complete").is_some() => Readiness::Ready,
            None if live.spec.suspend => Readiness::ByHand("it is suspended".to_owned()),
            None => Readiness::Waiting("it has not finished".to_owned()),
        };
    }
    if !live.is_observed() {
        return Readiness::Waiting("Kubernetes has not seen the change yet".to_owned());
    }
    let ApiObject { spec, status, .. } = live;
    let (wanted, all, updated, available) = match live.id.kind.as_str() {
        "DaemonSet" => {
            let wanted = status.desired_number_scheduled;
            (wanted, wanted, status.updated_number_scheduled, status.number_available)
        }
        _ => (live.replicas(), status.replicas, status.updated_replicas, status.available_replicas),
    };
    let (held, by) = match live.partition().unwrap_or(0) {
        _ if live.is_on_delete() => (wanted, "`OnDelete`"),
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
        Readiness::Waiting(format!("{} of its {all} pods have not terminated yet", all - wanted))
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
        readiness(&ApiObject::parse(crate::formats::yaml::encode(&object)).unwrap())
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
