//! A workload whose template changes, to the pods that Kubernetes then replaces and those that it leaves.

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
    /// `None` if the template stays as it is, or if no pod lives through the change.
    pub fn of(old: &Object, new: &Object, changes: &[Change], sides: &Sides<'_>) -> Option<Rollout> {
        if !new.runs_pods() || !changes.iter().any(|change| change.is_under("spec.template")) {
            return None;
        }
        let (before, after) = (sides.old.pods(old), sides.new.pods(new));
        let pods = some(Pods { least: before.least.min(after.least), most: before.most.min(after.most) })?;
        let all_wait =
            |why: &str| Some(Rollout { replaced: None, waiting: Some((pods, why.to_owned() + &procedure(new))) });
        if new.tree.text_at(&["spec", "updateStrategy", "type"]) == Some("OnDelete") {
            return all_wait("`OnDelete`: they change when you delete them");
        }
        if new.tree.at(&["spec", "paused"]).is_some_and(|paused| paused.value == Value::Bool(true)) {
            return all_wait("the Deployment is paused");
        }
        let partition = new.number(&["spec", "updateStrategy", "rollingUpdate", "partition"]).unwrap_or(0).max(0);
        let each = |count: fn(i64, i64) -> i64| {
            some(Pods {
                least: pods.least.map(|it| count(it, partition)),
                most: pods.most.map(|it| count(it, partition)),
            })
        };
        let held = each(i64::min).filter(|_| partition > 0);
        Some(Rollout {
            replaced: each(|count, partition| (count - partition).max(0)),
            waiting: held.map(|pods| (pods, format!("their ordinals are below the `partition` of {partition}"))),
        })
    }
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
