//! Waits until workloads are ready, or finds the reason why they are not.

use futures::future::{join, join_all};

use super::fault_finder::FaultFinder;
use super::pods::runs_unready;
use super::readiness::{Readiness, readiness_for};
use super::recount::Recount;
use super::turns::{self, Turn};
use super::{Deadline, Event, Run, Writes, partition};
use crate::cluster::client::{ApiObject, Class, Connection, Error};
use crate::cluster::set::{Desired, DesiredObject};
use crate::diagnostic::codes;
use crate::formats::shell::word;
use crate::k8s::Id;
use crate::model::{Procedure, Rule};
use crate::render::graph::Stage;

pub(crate) async fn settle_all(
    run: Run<'_>,
    writes: &Writes<'_>,
    workloads: &[&DesiredObject],
    stage: &Stage,
) -> Result<(), Vec<Error>> {
    // One cluster's StatefulSets may hold copies of the same data. Their partitions hold those that wait.
    let (in_turn, together): (Vec<&DesiredObject>, Vec<&DesiredObject>) =
        workloads.iter().partition(|it| stage.owner.is_some() && partition::is_used_for(it));
    let one_by_one = async {
        for wanted in in_turn {
            settle(run, writes, wanted, stage).await?;
        }
        Ok(())
    };
    let (rolled, others) = join(one_by_one, join_all(together.iter().map(|it| settle(run, writes, it, stage)))).await;
    Error::unless_none([rolled].into_iter().chain(others).filter_map(Result::err))
}

async fn settle(run: Run<'_>, writes: &Writes<'_>, wanted: &DesiredObject, stage: &Stage) -> Result<(), Error> {
    let (id, mut deadline) = (&wanted.id, Deadline::new(run));
    // A fleet at rest takes no request beyond the lists.
    let known = writes.live.objects.get(id).filter(|_| writes.get(id).is_none());
    let settled = match known.map(|live| readiness_for(wanted, live)) {
        Some(settled) if !settled.is_down() => settled,
        _ => follow(run, writes, wanted, stage, &mut deadline).await?,
    };
    if let Some(write) = writes.get(id).filter(|_| wanted.has_ttl()) {
        write.send(run, None).await?;
    }
    match settled {
        Readiness::Failed(why) => return Err(failed(wanted, &why)),
        Readiness::ByHand(why) => run.journal.event(Event::ByHand { workload: id, why: &why }),
        _ if deadline.has_reported() => run.journal.event(Event::Ready(id)),
        _ => {}
    }
    Ok(())
}

/// Follows it for as long as it is `Waiting`.
async fn follow(
    run: Run<'_>,
    writes: &Writes<'_>,
    wanted: &DesiredObject,
    stage: &Stage,
    deadline: &mut Deadline<'_>,
) -> Result<Readiness, Error> {
    let (id, mut furthest, mut fault_finder) = (&wanted.id, 0, FaultFinder::default());
    let mut recount = Recount::default();
    loop {
        let (live, turn) = match look(run, writes, wanted, &mut recount, deadline).await {
            Ok(Some(seen)) => seen,
            Ok(None) => return Err(Error::raced(format!("{id} was deleted while offprint waited for it"))),
            // A rollout outlasts an API server's restart.
            Err(error) if error.diagnostic.code == codes::UNREACHABLE.name => {
                if deadline.wait(id, &error.diagnostic.message).await? {
                    continue;
                }
                return Err(error);
            }
            Err(error) => return Err(error),
        };
        let (why, peer) = match (turn, readiness_for(wanted, &live)) {
            (Turn::Taken, _) => {
                furthest = 0;
                deadline.renew();
                deadline.pause().await?;
                continue;
            }
            (Turn::None, Readiness::Waiting(_)) if stands_by(run.connection, run.desired, &live, stage).await? => {
                return Ok(Readiness::Ready);
            }
            (Turn::Held(why), _) | (Turn::None, Readiness::Waiting(why)) => (why, None),
            (Turn::HeldByPeers(why, peers), _) => (why, peers.into_iter().next()),
            (Turn::None, Readiness::Failed(why)) => {
                return Ok(Readiness::Failed(fault_finder.final_reason(run, &why, &live).await));
            }
            (Turn::None, settled) => return Ok(settled),
        };
        let status = &live.status;
        let progress = status.updated_replicas
            + status.available_replicas
            + status.updated_number_scheduled
            + status.number_available;
        if live.is_observed() && progress > furthest {
            furthest = progress;
            deadline.renew();
        }
        let suspect = peer.as_ref().unwrap_or(&live);
        if !deadline.wait(id, &fault_finder.progress(run, &why, suspect).await).await? {
            return Err(deadline.missed(id, &stage.name, &fault_finder.final_reason(run, &why, suspect).await));
        }
    }
}

async fn look(
    run: Run<'_>,
    writes: &Writes<'_>,
    wanted: &DesiredObject,
    recount: &mut Recount,
    deadline: &mut Deadline<'_>,
) -> Result<Option<(ApiObject, Turn)>, Error> {
    deadline.expect_in(None);
    let Some(live) = run.connection.get(&wanted.id).await? else { return Ok(None) };
    // A run that has nothing to write only waits.
    if writes.get(&wanted.id).is_some() {
        deadline.expect_in(recount.ask_if_due(run.connection, &live).await?);
    }
    let turn =
        if live.id.is("apps", "StatefulSet") { turns::next(run, writes, wanted, &live).await? } else { Turn::None };
    Ok(Some((live, turn)))
}

/// Of a pair with failover only the leader is ever ready. The other has done its part once it runs.
pub(crate) async fn stands_by(
    connection: &Connection,
    desired: &Desired,
    live: &ApiObject,
    stage: &Stage,
) -> Result<bool, Error> {
    let pair: Vec<&DesiredObject> = desired.objects_of(stage).filter(|it| it.states(&Rule::Standby)).collect();
    if pair.iter().all(|it| it.id != live.id) || !runs_unready(connection, live).await? {
        return Ok(false);
    }
    let found = connection.find(pair.iter().map(|it| &it.id)).await?;
    Ok(pair.iter().any(|it| found.get(&it.id).is_some_and(|live| readiness_for(it, live) == Readiness::Ready)))
}

pub(super) fn logs_command(id: &Id) -> String {
    format!("kubectl -n {} logs {}/{}", word(&id.namespace), id.kind.to_lowercase(), word(&id.name))
}

pub(super) fn failed(workload: &DesiredObject, why: &str) -> Error {
    let id = &workload.id;
    let again = match Procedure::of(&workload.tree) {
        Some(_) => "the next apply runs it again",
        None => "to run it again as it is, delete it and apply again",
    };
    let hint = format!("read `{}`; {again}", logs_command(id));
    Error::new(Class::NotReady, codes::NOT_READY, format!("{id} has failed: {why}"), hint)
}
