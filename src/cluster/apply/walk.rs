//! Walks the step graph. A stage begins once those that it waits for are ready, so clusters go side by side.

use futures::future::{FutureExt as _, LocalBoxFuture, Shared, join_all};

use super::minting::{self, MissingByNamespace};
use crate::cluster::client::Error;
use crate::cluster::rollout::{Event, Run, Writes, begin, settle_all, wait_for_members};
use crate::render::graph::Stage;

/// How one stage ends. One that never begins fails with no error of its own.
type Walk<'a> = Shared<LocalBoxFuture<'a, Result<(), Vec<Error>>>>;

pub(super) async fn all(run: Run<'_>, writes: &Writes<'_>, missing: &MissingByNamespace) -> Result<(), Vec<Error>> {
    let mut walks: Vec<Walk<'_>> = Vec::new();
    for stage in &run.desired.stages {
        let earlier: Vec<_> = stage.after.iter().map(|&index| walks[index].clone()).collect();
        let walk = async move {
            for earlier in earlier.into_iter().rev() {
                earlier.await.map_err(|_| Vec::new())?;
            }
            let outcome = Box::pin(one(run, writes, stage, missing)).await;
            outcome.inspect_err(|errors| errors.iter().for_each(|error| run.journal.event(Event::Failed(error))))
        };
        walks.push(walk.boxed_local().shared());
    }
    Error::unless_none(join_all(walks).await.into_iter().filter_map(Result::err).flatten())
}

async fn one(run: Run<'_>, writes: &Writes<'_>, stage: &Stage, missing: &MissingByNamespace) -> Result<(), Vec<Error>> {
    wait_for_members(run, writes, stage).await?;
    let (workloads, others): (Vec<_>, Vec<_>) = run.desired.objects_of(stage).partition(|it| it.id.is_workload());
    for wanted in others {
        begin(run, writes, wanted).await?;
    }
    if let Some(secrets) = missing.get(&stage.namespace).filter(|_| stage.is_config()) {
        minting::create(run, secrets, &stage.namespace).await?;
    }
    for wanted in &workloads {
        begin(run, writes, wanted).await?;
    }
    settle_all(run, writes, &workloads, stage).await?;
    workloads.iter().for_each(|wanted| run.journal.event(Event::Settled(&wanted.id)));
    Ok(())
}
