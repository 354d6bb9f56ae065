//! Works out which pods Kubernetes replaces when a template changes, and which it leaves.

use super::Sides;
use super::comparison::{Change, Pods};
use super::side::Object;
use crate::input::Value;
use crate::model::Rule;

pub(super) struct Rollout {
    pub replaced: Option<Pods>,
    /// With the reason.
    pub waiting: Option<(Pods, String)>,
}

impl Rollout {
    /// `None` if no pod that lives through the change has to take another template.
    pub fn of(old: &Object, new: &Object, changes: &[Change], sides: &Sides<'_>) -> Option<Rollout> {
        // The kubelet restarts a container whose image changes.
        if new.id.is("", "Pod") && changes.iter().any(|change| change.is_under("spec.containers") && change.is_image())
        {
            return Some(Rollout { replaced: Some(sides.new.pods(new)), waiting: None });
        }
        let (before, after) = (sides.old.pods(old), sides.new.pods(new));
        let pods = Pods { least: before.least.min(after.least), most: before.most.min(after.most) };
        let pods = some(pods).filter(|_| new.runs_pods())?;
        let (held, why) = held_back(new);
        // The pods whose ordinals are in `from..to`.
        let among = |from: i64, to: i64| {
            let count = |all: i64| (all.min(to) - from).max(0);
            some(Pods { least: pods.least.map(count), most: pods.most.map(count) }).filter(|_| from < to)
        };
        if !changes.iter().any(|change| change.is_under("spec.template")) {
            // Pods that were held back may still have an older template, and now take this one.
            return among(held, held_back(old).0).map(|pods| Rollout { replaced: Some(pods), waiting: None });
        }
        Some(Rollout { replaced: among(held, i64::MAX), waiting: among(0, held).map(|pods| (pods, why)) })
    }
}

/// How many pods keep their template when the workload's changes, and why.
fn held_back(workload: &Object) -> (i64, String) {
    if workload.tree.text_at(&["spec", "updateStrategy", "type"]) == Some("OnDelete") {
        return (i64::MAX, format!("`OnDelete`: each pod is updated when you delete it{}", procedure(workload)));
    }
    if workload.tree.at(&["spec", "paused"]).is_some_and(|paused| paused.value == Value::Bool(true)) {
        return (i64::MAX, "the Deployment is paused".to_owned());
    }
    let partition = workload.number(&["spec", "updateStrategy", "rollingUpdate", "partition"]).unwrap_or(0).max(0);
    (partition, format!("their ordinals are below the `partition` of {partition}"))
}

fn some(pods: Pods) -> Option<Pods> {
    Some(pods).filter(|pods| pods.most != Some(0))
}

fn procedure(workload: &Object) -> String {
    let by_hand = workload.rules().find(|(_, rule)| **rule == Rule::RestartByHand);
    by_hand
        .map(|(code, _)| format!("; see {}", super::dangers::spanned(&format!("offprint explain {code}"))))
        .unwrap_or_default()
}
