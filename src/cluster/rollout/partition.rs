//! Holds a StatefulSet's pods on their old template by a partition of ours.
//!
//! The new template and a partition that holds every pod go out in one write, so Kubernetes never has the one
//! without the other.

use serde::{Deserialize, Serialize};

use super::pods::{Pod, has_pods, pods_of};
use super::{Run, Write};
use crate::cluster::client::{ApiObject, ApplyOptions, Error, MANAGER};
use crate::cluster::set::drift::{SyncState, rolling_mark, sync_state};
use crate::cluster::set::{DesiredObject, Owned};
use crate::diagnostic::codes;
use crate::input::Value;
use crate::model::Rule;
use crate::model::annotations::ROLLING;

const PARTITION: [&str; 4] = ["spec", "updateStrategy", "rollingUpdate", "partition"];
/// As a conflict names them.
const TAKEN: [&str; 2] = [".spec.updateStrategy.rollingUpdate.partition", ".spec.replicas"];
/// Holds a partition that someone set on the live object, once we have given it back.
const PARTITION_MANAGER: &str = "offprint-partition";

/// The annotation that marks a partition as ours. It is a stored format.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Mark {
    /// The partition that somebody had set on the live object, where the rollout ends unless the input has one.
    pub until: i64,
    /// The pods that have been down since before it began, counted from 0.
    pub down: Vec<i64>,
}

impl Mark {
    pub fn on(live: &ApiObject) -> Option<Mark> {
        rolling_mark(live).map(|text| serde_json::from_str(text).unwrap_or_default())
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a mark holds only numbers")
    }
}

pub(super) fn is_used_for(wanted: &DesiredObject) -> bool {
    needs_ordered_rollout(wanted) && !wanted.is_on_delete()
}

/// Whether it is a StatefulSet that is a quorum or holds data. We assume that the claims of the user's own hold data.
pub(super) fn needs_ordered_rollout(wanted: &DesiredObject) -> bool {
    match wanted.facts {
        _ if !wanted.id.is("apps", "StatefulSet") => false,
        Some(_) => wanted.each_fact().any(|fact| {
            matches!(
                fact.rule,
                Rule::Quorum
                    | Rule::HoldsData
                    | Rule::Data { .. }
                    | Rule::EphemeralData { .. }
                    | Rule::Redundant { .. }
            )
        }),
        None => !wanted.spec.volume_claim_templates.is_empty(),
    }
}

/// The partition that somebody has set on the live object, if the input has none.
pub(super) fn set_by_hand(wanted: &ApiObject, live: &ApiObject) -> i64 {
    let is_ours = Owned::of(live, MANAGER).has(&PARTITION);
    let given = if is_ours { Mark::on(live).map(|mark| mark.until) } else { live.partition() };
    given.filter(|_| wanted.partition().is_none()).unwrap_or(0)
}

/// Applies it so that no pod restarts yet.
pub(super) async fn hold(run: Run<'_>, write: &Write<'_>, live: Option<&ApiObject>) -> Result<(), Error> {
    let wanted = write.wanted;
    if let Some(live) = live {
        check_not_stopped_by_hand(run, wanted, live)?;
        if sync_state(wanted, live, run.set) == SyncState::Rolling {
            return Ok(());
        }
    }
    // One that is missing may have been deleted from around its pods, to grow their disks.
    if live.is_none() && !has_pods(run.connection, wanted).await? {
        return write.send(run, None).await;
    }
    let workload = live.unwrap_or(wanted);
    let pods = pods_of(run.connection, workload).await?;
    let index = |pod: &Pod| Some(pod.ordinal_in(&wanted.id)? - workload.spec.ordinals.start);
    let count = live.map_or_else(|| pods.iter().filter_map(index).max().unwrap_or(0) + 1, ApiObject::replicas);
    // Pods that this change adds start on the new template.
    let count = wanted.spec.replicas.map_or(count, |replicas| replicas.min(count));
    let is_up = |at: &i64| pods.iter().any(|pod| index(pod) == Some(*at) && pod.is_ready());
    let until = live.map_or(0, |live| set_by_hand(wanted, live));
    let mark = Mark { until, down: (0..count).filter(|at| !is_up(at)).collect() };
    set(run, write, count.max(wanted.partition().unwrap_or(until)), &mark).await
}

/// Whoever raises the partition during a rollout means to stop it. That is no drift to repair.
pub(super) fn check_not_stopped_by_hand(run: Run<'_>, wanted: &ApiObject, live: &ApiObject) -> Result<(), Error> {
    let partition = live.partition().unwrap_or(0);
    let is_raised = rolling_mark(live).is_some()
        && !Owned::of(live, MANAGER).has(&PARTITION)
        && wanted.partition().is_some_and(|given| given < partition);
    if !is_raised || run.settings.force_conflicts {
        return Ok(());
    }
    let message = format!("someone has set the partition of {} to {partition}", wanted.id);
    let hint = match run.settings.repairs {
        true => format!("put that partition in the input, or remove the annotation `{ROLLING}` to go on"),
        false => "put that partition in the input, or add `--force-conflicts` to go on".to_owned(),
    };
    Err(Error::refused(codes::CONFLICT, message, hint))
}

pub(super) async fn set(run: Run<'_>, write: &Write<'_>, partition: i64, mark: &Mark) -> Result<(), Error> {
    let mut object = write.object(run, None);
    *object.reach(&PARTITION) = Value::Int(partition).into();
    *object.reach(&["metadata", "annotations", ROLLING]) = mark.to_json().as_str().into();
    let takes = if write.takes_replicas { &TAKEN[..] } else { &TAKEN[..1] };
    write.send_as(run, &object, ApplyOptions { takes, ..write.options(run) }).await
}

/// Leaves the object as the input has it, with the partition `until` that it had from someone else.
pub(super) async fn let_go(run: Run<'_>, write: &Write<'_>, until: i64) -> Result<(), Error> {
    if until > 0 {
        let options = ApplyOptions { manager: PARTITION_MANAGER, force: true, ..ApplyOptions::PLAIN };
        write.send_field(run, &PARTITION, until, options).await?;
    }
    write.send(run, None).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_of_the_mark_is_pinned() {
        assert_eq!(Mark { until: 1, down: vec![2] }.to_json(), r#"{"until":1,"down":[2]}"#);
    }
}
