//! Replaces a StatefulSet's pods one at a time, by lowering its partition.
//!
//! Everything is read from the cluster at each turn. So a run that dies leaves the rollout at rest, and the next
//! goes on with it.

use super::moves::{Age, Move, Position, Slot};
use super::partition::{self, Mark};
use super::pods::{Pod, pods_of};
use super::readiness::{Readiness, readiness};
use super::{Event, Run, Writes, being_deleted, gate, peers};
use crate::cluster::client::{ApiObject, Connection, Error};
use crate::cluster::set::DesiredObject;
use crate::cluster::set::drift::rolling_mark;

pub(super) enum Turn {
    /// Something was written, so look again.
    Taken,
    Held(String),
    /// It waits for these other workloads, which are down.
    HeldByPeers(String, Vec<ApiObject>),
    /// There is nothing to do but wait for Kubernetes.
    None,
}

/// Takes the next turn, if one is due. Without our partition, that can only be to free a stuck pod.
pub(super) async fn next(
    run: Run<'_>,
    writes: &Writes<'_>,
    wanted: &DesiredObject,
    live: &ApiObject,
) -> Result<Turn, Error> {
    let turn = take(run, writes, wanted, live).await?;
    let Turn::HeldByPeers(_, down) = &turn else { return Ok(turn) };
    // The change may be what mends those that are down, so they take their turns out of order.
    let mut is_any_taken = false;
    for live in down {
        if let Some(peer) =
            run.desired.get(&live.id).filter(|it| writes.has_begun(&it.id) && partition::is_used_for(it))
        {
            is_any_taken |= matches!(take(run, writes, peer, live).await?, Turn::Taken);
        }
    }
    Ok(if is_any_taken { Turn::Taken } else { turn })
}

async fn take(run: Run<'_>, writes: &Writes<'_>, wanted: &DesiredObject, live: &ApiObject) -> Result<Turn, Error> {
    let id = &wanted.id;
    // What a gate has found holds only for the very next turn.
    let has_passed_gate = writes.gated.borrow_mut().remove(id);
    if !wanted.is_applied_to(live) {
        return Err(Error::raced(format!("another run has applied {id} in the meantime")));
    }
    let ours = writes.get(id).zip(Mark::on(live));
    let is_at_rest = ours.is_none() && !matches!(readiness(live), Readiness::Waiting(_));
    if is_at_rest || !live.is_observed() || live.is_on_delete() {
        return Ok(Turn::None);
    }
    partition::check_not_stopped_by_hand(run, wanted, live)?;
    let (current, until) = (live.partition().unwrap_or(0), partition::set_by_hand(wanted, live));
    let floor = if ours.is_some() { wanted.partition().unwrap_or(until) } else { current };
    // No pod can be stuck on another template. Listing pods is dear: the server may read all of the namespace's.
    if ours.is_none() && live.status.updated_replicas >= live.status.replicas {
        return Ok(Turn::None);
    }
    let pods = pods_of(run.connection, live).await?;
    let name = |index: i64| format!("{}-{}", id.name, live.spec.ordinals.start + index);
    let is_up = |index: i64| pods.iter().any(|pod| pod.id.name == name(index) && pod.is_ready());
    let down = ours.as_ref().map_or(&[][..], |(_, mark)| &mark.down);
    // If one that has recovered goes down again, the new template may be the cause.
    let has_recovered = |index: &i64| *index < current && is_up(*index);
    if let Some((write, _)) = ours.as_ref().filter(|_| down.iter().any(has_recovered)) {
        let mark = Mark { until, down: down.iter().copied().filter(|index| !has_recovered(index)).collect() };
        return partition::set(run, write, current, &mark).await.map(|()| Turn::Taken);
    }
    match (position(live, &pods, floor, down).next(), ours) {
        (Move::Delete(index), _) => {
            let Some(pod) = pods.iter().find(|pod| pod.id.name == name(index)) else { return Ok(Turn::None) };
            check_claims_not_deleted(run, wanted, &pod.id.name).await?;
            run.connection.delete(&pod.id, &pod.metadata.uid, false).await?;
            // One that we have just let go was announced then.
            if index != current || rolling_mark(live).is_none() {
                run.journal.event(Event::Restarting { workload: id, pod: &pod.id.name });
            }
        }
        (_, None) => return Ok(Turn::None),
        (Move::Skip(to), Some((write, mark))) => partition::set(run, write, to, &Mark { until, ..mark }).await?,
        (Move::Release(index), Some((write, mark))) => {
            // Replacing a pod that is down takes nothing away.
            let peers_down = if is_up(index) { peers::down_beside(run, wanted).await? } else { Vec::new() };
            if let Some(peer) = peers_down.first() {
                let why = format!("pod `{}` restarts only while {} is ready", name(index), peer.id.title());
                return Ok(Turn::HeldByPeers(why, peers_down));
            }
            check_claims_not_deleted(run, wanted, &name(index)).await?;
            if is_up(index) && !has_passed_gate && run.desired.gate_before(id).is_some() {
                gate::pass(run, wanted).await?;
                writes.gated.borrow_mut().insert(id.clone());
                return Ok(Turn::Taken);
            }
            partition::set(run, write, index, &Mark { until, ..mark }).await?;
            run.journal.event(Event::Restarting { workload: id, pod: &name(index) });
        }
        (Move::Finish, Some((write, _))) => partition::let_go(run, write, until).await?,
        (Move::Await(index), _) => return Ok(Turn::Held(format!("pod `{}` is to be replaced", name(index)))),
        (Move::Hold(index), _) => {
            return Ok(Turn::Held(format!("pod `{}` restarts only while all others are ready", name(index))));
        }
    }
    Ok(Turn::Taken)
}

/// The pod of a StatefulSet that is down on a template which has been taken back, if Kubernetes waits for one.
pub(crate) async fn stuck_pod(connection: &Connection, live: &ApiObject) -> Result<Option<Pod>, Error> {
    let pods = pods_of(connection, live).await?;
    let Move::Delete(index) = position(live, &pods, live.partition().unwrap_or(0), &[]).next() else { return Ok(None) };
    Ok(pods.into_iter().find(|pod| pod.ordinal_in(&live.id) == Some(live.spec.ordinals.start + index)))
}

/// A claim that is being deleted lasts only as long as its pod.
async fn check_claims_not_deleted(run: Run<'_>, wanted: &DesiredObject, pod: &str) -> Result<(), Error> {
    for template in &wanted.spec.volume_claim_templates {
        let claim = wanted.id.beside("", "PersistentVolumeClaim", &format!("{}-{pod}", template.metadata.name));
        run.connection.get(&claim).await?.as_ref().and_then(being_deleted).map_or(Ok(()), Err)?;
    }
    Ok(())
}

fn position(workload: &ApiObject, pods: &[Pod], floor: i64, down: &[i64]) -> Position {
    let (status, first, count) = (&workload.status, workload.spec.ordinals.start, workload.replicas());
    let mut slots: Vec<Slot> =
        (0..count).map(|index| Slot { was_down: down.contains(&index), ..Slot::EMPTY }).collect();
    let mut has_surplus = false;
    for pod in pods {
        let index = pod.ordinal_in(&workload.id).and_then(|ordinal| usize::try_from(ordinal - first).ok());
        let Some(slot) = index.and_then(|index| slots.get_mut(index)) else {
            has_surplus = true;
            continue;
        };
        slot.age = Some(match pod.revision() {
            revision if revision == status.update_revision => Age::New,
            revision if revision == status.current_revision => Age::Old,
            _ => Age::Abandoned,
        });
        (slot.is_ready, slot.is_leaving) = (pod.is_ready(), pod.is_being_deleted());
    }
    // Only Kubernetes' own count knows of `minReadySeconds`, and it may be older than the list of pods.
    let count_of = |test: fn(&Slot) -> bool| slots.iter().filter(|slot| test(slot)).count() as i64;
    let is_steady = !has_surplus
        && status.updated_replicas >= count_of(|slot| slot.age == Some(Age::New) && !slot.is_leaving)
        && status.available_replicas >= count_of(|slot| slot.is_ready);
    Position {
        slots,
        partition: workload.partition().unwrap_or(0),
        floor,
        is_steady,
        has_one_revision: workload.is_rolled_out(),
    }
}
