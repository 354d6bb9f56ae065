//! Finds the workloads that one shares its data or its quorum with. While one of them is down, it gives up no pod
//! that is ready.

use super::pods::pods_of;
use super::readiness::readiness_for;
use super::{Run, partition};
use crate::cluster::client::{ApiObject, Error};
use crate::cluster::set::DesiredObject;
use crate::model::Step;

/// The group of a workload that is a member of one.
pub(super) fn group(wanted: &DesiredObject) -> Option<&str> {
    wanted.placement.group().filter(|_| wanted.id.is_workload())
}

/// An owner's peers are the members of one group, or the StatefulSets of one step that need an ordered rollout.
fn are_peers(one: &DesiredObject, other: &DesiredObject) -> bool {
    let (ours, theirs) = (&one.placement, &other.placement);
    one.id != other.id
        && ours.owner.is_some()
        && (&one.id.namespace, &ours.owner) == (&other.id.namespace, &theirs.owner)
        && if ours.step.as_ref().map(Step::name) == theirs.step.as_ref().map(Step::name) {
            partition::needs_ordered_rollout(other)
        } else {
            group(one).is_some() && group(one) == group(other)
        }
}

pub(super) async fn down_beside(run: Run<'_>, wanted: &DesiredObject) -> Result<Vec<ApiObject>, Error> {
    let peers = run.desired.objects.iter().filter(|other| are_peers(wanted, other));
    down_among(run, &Vec::from_iter(peers)).await
}

pub(super) async fn down_among(run: Run<'_>, workloads: &[&DesiredObject]) -> Result<Vec<ApiObject>, Error> {
    let mut down = Vec::new();
    for live in run.connection.find(workloads.iter().map(|it| &it.id)).await?.into_values() {
        // A StatefulSet counts a pod as available for as long as it is Ready, even while it terminates.
        let is_down = run.desired.get(&live.id).is_some_and(|wanted| readiness_for(wanted, &live).is_down())
            || (live.id.is("apps", "StatefulSet")
                && pods_of(run.connection, &live).await?.iter().any(|pod| pod.is_being_deleted()));
        down.extend(is_down.then_some(live));
    }
    Ok(down)
}
