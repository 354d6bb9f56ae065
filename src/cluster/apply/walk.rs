//! Walks the step graph. A stage begins once those that it waits for are ready, so clusters go side by side.

use futures::future::{FutureExt as _, LocalBoxFuture, Shared, join_all};

use super::minting::{self, MissingByNamespace};
use crate::cluster::client::{ApiObject, Error};
use crate::cluster::rollout::{Event, Run, Writes, begin, being_deleted, pass_gate, settle_all, wait_for_members};
use crate::cluster::set::{Desired, DesiredObject};
use crate::k8s::{Id, items};
use crate::render::graph::Stage;

/// How one stage ends. One that never begins fails with no error of its own.
type Walk<'a> = Shared<LocalBoxFuture<'a, Result<(), Vec<Error>>>>;

/// The stages that are not `chosen` count as done.
pub(super) async fn all(
    run: Run<'_>,
    writes: &Writes<'_>,
    missing: &MissingByNamespace,
    chosen: fn(&Stage) -> bool,
) -> Result<(), Vec<Error>> {
    let mut walks: Vec<Walk<'_>> = Vec::new();
    let dying = Vec::from_iter(run.desired.objects.iter().filter_map(|wanted| dying_claim(writes, wanted)));
    for stage in &run.desired.stages {
        let is_stopped = dying.iter().any(|claim| depends_on(run.desired, stage, &claim.id));
        let earlier: Vec<_> = stage.after.iter().map(|&index| walks[index].clone()).collect();
        let walk = async move {
            if !chosen(stage) {
                return Ok(());
            }
            if is_stopped {
                return Err(Vec::new());
            }
            for earlier in earlier.into_iter().rev() {
                earlier.await.map_err(|_| Vec::new())?;
            }
            let outcome = Box::pin(one(run, writes, stage, missing)).await;
            outcome.inspect_err(|errors| errors.iter().for_each(|error| run.journal.event(Event::Failed(error))))
        };
        walks.push(walk.boxed_local().shared());
    }
    let of_claims = Vec::from_iter(dying.into_iter().filter_map(being_deleted));
    of_claims.iter().for_each(|error| run.journal.event(Event::Failed(error)));
    Error::unless_none(of_claims.into_iter().chain(join_all(walks).await.into_iter().filter_map(Result::err).flatten()))
}

fn dying_claim<'a>(writes: &Writes<'a>, wanted: &DesiredObject) -> Option<&'a ApiObject> {
    writes.live.objects.get(&wanted.id).filter(|it| it.id.is("", "PersistentVolumeClaim") && it.is_being_deleted())
}

/// Whether the stage, or another of its cluster, mounts the claim. A pod that restarts may be all that still holds it.
fn depends_on(desired: &Desired, stage: &Stage, claim: &Id) -> bool {
    let is_of_cluster =
        |other: &&Stage| std::ptr::eq(*other, stage) || (stage.owner.is_some() && other.owner == stage.owner);
    let stages = desired.stages.iter().filter(|other| other.namespace == claim.namespace).filter(is_of_cluster);
    let volumes =
        stages.flat_map(|it| desired.objects_of(it)).flat_map(|it| &it.pod).flat_map(|pod| items(&pod.volumes));
    let mut claims = volumes.filter_map(|volume| volume.persistent_volume_claim.as_ref());
    stage.namespace == claim.namespace && claims.any(|it| it.claim_name == claim.name)
}

async fn one(run: Run<'_>, writes: &Writes<'_>, stage: &Stage, missing: &MissingByNamespace) -> Result<(), Vec<Error>> {
    wait_for_members(run, writes, stage).await?;
    let (workloads, others): (Vec<_>, Vec<_>) = run.desired.objects_of(stage).partition(|it| it.id.is_workload());
    for wanted in others.into_iter().filter(|it| dying_claim(writes, it).is_none()) {
        begin(run, writes, wanted).await?;
    }
    if let Some(secrets) = missing.get(&stage.namespace).filter(|_| stage.is_config()) {
        minting::create(run, secrets, &stage.namespace).await?;
    }
    for wanted in &workloads {
        pass_gate(run, writes, wanted).await?;
        begin(run, writes, wanted).await?;
    }
    settle_all(run, writes, &workloads, stage).await?;
    workloads.iter().for_each(|wanted| run.journal.event(Event::Settled(&wanted.id)));
    Ok(())
}
