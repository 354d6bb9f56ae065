//! A changed StatefulSet to its pods replaced one at a time, by lowering its partition.
//!
//! The new template and a partition that holds every pod go out in one write, so Kubernetes never
//! has the one without the other. All else is read from the cluster at each turn, so a run that
//! dies leaves the rollout at rest, and the next goes on with it.

mod moves;
mod peers;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::apply::Run;
use super::desired::{Wanted, put};
use super::drift::{Standing, rolling_mark, standing};
use super::fields::Owned;
use super::live::LiveObject;
use super::plan::Write;
use super::pods::{Pod, pods_of};
use super::readiness::{Readiness, Workload, readiness};
use super::refusals::being_deleted;
use super::write::{MANAGER, Manner, only};
use super::{Error, Event, Id};
use crate::diagnostic::codes;
use crate::model::Rule;
use crate::model::annotations::{APPLIED, ROLLING};
use moves::{Age, Move, Position, Slot};

const PARTITION: [&str; 4] = ["spec", "updateStrategy", "rollingUpdate", "partition"];
/// As a conflict names them.
const TAKEN: [&str; 2] = [".spec.updateStrategy.rollingUpdate.partition", ".spec.replicas"];
/// Holds a partition that someone set on the live object, once we have given it back.
const PARTITION_MANAGER: &str = "offprint-partition";

/// The annotation that marks a partition as ours. It is a stored format.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Mark {
    /// The partition that somebody had set on the live object, where the rollout ends unless the input has one.
    until: i64,
    /// The pods that have been down since before it began, counted from 0.
    down: Vec<i64>,
}

pub(super) enum Turn {
    /// Something was written, so look again.
    Taken,
    Held(String),
    /// It waits for this other workload.
    HeldBy(String, LiveObject),
    /// There is nothing to do but wait for Kubernetes.
    None,
}

pub(super) fn goes_by_partition(wanted: &Wanted) -> bool {
    is_delicate(wanted) && wanted.json()["spec"]["updateStrategy"]["type"] != "OnDelete"
}

/// A StatefulSet that is a quorum or holds data. Of a stranger with claims, we assume that they hold data.
fn is_delicate(wanted: &Wanted) -> bool {
    match wanted.facts {
        _ if !wanted.id.is("apps", "StatefulSet") => false,
        Some(_) => wanted.has(|rule| {
            matches!(rule, Rule::Quorum | Rule::HoldsData | Rule::EphemeralData { .. } | Rule::Redundant { .. })
        }),
        None => wanted.json()["spec"]["volumeClaimTemplates"][0].is_object(),
    }
}

impl Mark {
    fn on(live: &Value) -> Option<Mark> {
        rolling_mark(live).map(|text| serde_json::from_str(text).unwrap_or_default())
    }
}

fn partition_in(object: &Value) -> Option<i64> {
    PARTITION.iter().fold(object, |holder, key| &holder[key]).as_i64()
}

/// The partition that somebody has set on the live object, if the input has none.
fn set_by_hand(wanted: &Value, live: &Value) -> i64 {
    let is_ours = Owned::of(live, MANAGER).has(&PARTITION);
    let given = if is_ours { Mark::on(live).map(|mark| mark.until) } else { partition_in(live) };
    given.filter(|_| partition_in(wanted).is_none()).unwrap_or(0)
}

/// The user's own partition, where the rollout ends.
fn floor(wanted: &Value, live: &Value) -> i64 {
    partition_in(wanted).unwrap_or_else(|| set_by_hand(wanted, live))
}

impl Run<'_> {
    /// Applies it so that no pod restarts yet.
    pub(super) async fn hold(&self, write: &Write<'_>, live: Option<&LiveObject>) -> Result<(), Error> {
        let (wanted, before) = (write.wanted, live.map(LiveObject::json).unwrap_or_default());
        self.unless_stopped_by_hand(wanted, &before)?;
        if live.is_some_and(|live| standing(wanted, live, self.set) == Standing::Rolling) {
            return Ok(());
        }
        // One that is missing may have been deleted from around its pods, to grow their disks.
        let object = wanted.json();
        let workload = live.map_or_else(|| serde_json::from_str(&wanted.text).unwrap_or_default(), Workload::of);
        let pods = pods_of(self.connection, &wanted.id, &workload).await?;
        if live.is_none() && pods.is_empty() {
            return self.send(write, &write.object(self.set, None), write.manner(self.settings)).await;
        }
        let index = |pod: &Pod| Some(pod.ordinal_in(&wanted.id)? - workload.spec.ordinals.start);
        let count =
            if live.is_some() { workload.spec.replicas } else { pods.iter().filter_map(index).max().unwrap_or(0) + 1 };
        // Pods that this change adds start on the new template.
        let count = object["spec"]["replicas"].as_i64().map_or(count, |replicas| replicas.min(count));
        let is_up = |at: &i64| pods.iter().any(|pod| index(pod) == Some(*at) && pod.is_ready());
        let mark = Mark { until: set_by_hand(&object, &before), down: (0..count).filter(|at| !is_up(at)).collect() };
        self.partition(write, count.max(floor(&object, &before)), &mark).await
    }

    /// To raise the partition during a rollout is to stop it, and no drift to repair.
    fn unless_stopped_by_hand(&self, wanted: &Wanted, live: &Value) -> Result<(), Error> {
        let partition = partition_in(live).unwrap_or(0);
        let is_raised = rolling_mark(live).is_some()
            && !Owned::of(live, MANAGER).has(&PARTITION)
            && partition_in(&wanted.json()).is_some_and(|given| given < partition);
        if !is_raised || self.settings.force_conflicts {
            return Ok(());
        }
        let message = format!("someone has set the partition of {} to {partition}", wanted.id);
        let hint = match self.settings.repairs {
            true => format!("put that partition in the input, or remove the annotation `{ROLLING}` to go on"),
            false => "put that partition in the input, or add `--force-conflicts` to go on".to_owned(),
        };
        Err(Error::refused(codes::CONFLICT, message, hint))
    }

    async fn partition(&self, write: &Write<'_>, partition: i64, mark: &Mark) -> Result<(), Error> {
        let mut object = write.object(self.set, None);
        put(&mut object, &PARTITION, partition.into());
        put(&mut object, &["metadata", "annotations", ROLLING], json!(mark).to_string().into());
        let takes = if write.takes_replicas { &TAKEN[..] } else { &TAKEN[..1] };
        self.send(write, &object, Manner { takes, ..write.manner(self.settings) }).await
    }

    /// Takes the next turn, if one is due. Without our partition, that can only be to free a stuck pod.
    pub(super) async fn roll(&self, wanted: &Wanted, live: &LiveObject) -> Result<Turn, Error> {
        let mut down = Vec::new();
        let turn = self.take_turn(wanted, live, &mut down).await?;
        self.mend_peers(turn, &down).await
    }

    /// If other workloads hold up the turn, `peers_down` gets them.
    async fn take_turn(
        &self,
        wanted: &Wanted,
        live: &LiveObject,
        peers_down: &mut Vec<LiveObject>,
    ) -> Result<Turn, Error> {
        let (id, workload, object) = (&wanted.id, Workload::of(live), live.json());
        if object["metadata"]["annotations"][APPLIED] != *wanted.digest {
            return Err(Error::raced(format!("another run has applied {id} in the meantime")));
        }
        let ours = self.plan.writes.get(id).zip(Mark::on(&object));
        let is_at_rest = ours.is_none() && !matches!(readiness(live), Readiness::Waiting(_));
        if is_at_rest || !workload.is_observed() || workload.is_on_delete() {
            return Ok(Turn::None);
        }
        self.unless_stopped_by_hand(wanted, &object)?;
        let input = wanted.json();
        let end = if ours.is_some() { floor(&input, &object) } else { workload.partition() };
        let until = set_by_hand(&input, &object);
        let pods = pods_of(self.connection, id, &workload).await?;
        let name = |index: i64| format!("{}-{}", id.name, workload.spec.ordinals.start + index);
        let is_up = |index: i64| pods.iter().any(|pod| pod.name == name(index) && pod.is_ready());
        let down = ours.as_ref().map_or(&[][..], |(_, mark)| &mark.down);
        // If one that has recovered goes down again, the new template may be the cause.
        let has_recovered = |index: &i64| *index < workload.partition() && is_up(*index);
        if let Some((write, _)) = ours.as_ref().filter(|_| down.iter().any(has_recovered)) {
            let mark = Mark { until, down: down.iter().copied().filter(|index| !has_recovered(index)).collect() };
            self.partition(write, workload.partition(), &mark).await?;
            return Ok(Turn::Taken);
        }
        match (position(id, &workload, &pods, end, down).next(), ours) {
            (Move::Delete(index), _) => {
                let Some(pod) = pods.iter().find(|pod| pod.name == name(index)) else { return Ok(Turn::None) };
                self.unless_it_loses_a_claim(wanted, &pod.name).await?;
                self.connection.delete(&id.beside("", "Pod", &pod.name), &pod.uid, false).await?;
                // One that we have just let go was announced then.
                if index != workload.partition() || rolling_mark(&object).is_none() {
                    self.observer.event(Event::Restarting { workload: id, pod: &pod.name });
                }
            }
            (_, None) => return Ok(Turn::None),
            (Move::Skip(partition), Some((write, mark))) => {
                self.partition(write, partition, &Mark { until, ..mark }).await?
            }
            (Move::Release(index), Some((write, mark))) => {
                // Replacing a pod that is down takes nothing away.
                if is_up(index) {
                    *peers_down = self.peers_down(wanted).await?;
                }
                if let Some(peer) = peers_down.first() {
                    let why = format!("pod `{}` restarts only while {} is ready", name(index), peer.id.title());
                    return Ok(Turn::HeldBy(why, peer.clone()));
                }
                self.unless_it_loses_a_claim(wanted, &name(index)).await?;
                self.partition(write, index, &Mark { until, ..mark }).await?;
                self.observer.event(Event::Restarting { workload: id, pod: &name(index) });
            }
            (Move::Finish, Some((write, _))) => self.let_go(write, until).await?,
            (Move::Await(index), _) => return Ok(Turn::Held(format!("pod `{}` is to be replaced", name(index)))),
            (Move::Hold(index), _) => {
                return Ok(Turn::Held(format!("pod `{}` restarts only while all others are ready", name(index))));
            }
        }
        Ok(Turn::Taken)
    }

    /// A claim that is being deleted lasts only as long as its pod.
    async fn unless_it_loses_a_claim(&self, wanted: &Wanted, pod: &str) -> Result<(), Error> {
        let object = wanted.json();
        for template in object["spec"]["volumeClaimTemplates"].as_array().into_iter().flatten() {
            let name = format!("{}-{pod}", template["metadata"]["name"].as_str().unwrap_or_default());
            let claim = self.connection.get(&wanted.id.beside("", "PersistentVolumeClaim", &name)).await?;
            claim.as_ref().and_then(being_deleted).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Leaves the object as the input has it, with the partition that it had from someone else.
    async fn let_go(&self, write: &Write<'_>, until: i64) -> Result<(), Error> {
        let object = write.object(self.set, None);
        if until > 0 {
            let manner = Manner { manager: PARTITION_MANAGER, force: true, ..Manner::PLAIN };
            self.send(write, &only(write.wanted, &PARTITION, until.into()), manner).await?;
        }
        self.send(write, &object, write.manner(self.settings)).await
    }
}

fn position(id: &Id, workload: &Workload, pods: &[Pod], floor: i64, down: &[i64]) -> Position {
    let (status, first, count) = (&workload.status, workload.spec.ordinals.start, workload.spec.replicas);
    let mut slots: Vec<Slot> =
        (0..count).map(|index| Slot { was_down: down.contains(&index), ..Slot::EMPTY }).collect();
    let mut has_surplus = false;
    for pod in pods {
        let index = pod.ordinal_in(id).and_then(|ordinal| usize::try_from(ordinal - first).ok());
        let Some(slot) = index.and_then(|index| slots.get_mut(index)) else {
            has_surplus = true;
            continue;
        };
        slot.age = Some(match pod.revision() {
            revision if revision == status.update_revision => Age::New,
            revision if revision == status.current_revision => Age::Old,
            _ => Age::Abandoned,
        });
        (slot.is_ready, slot.is_leaving) = (pod.is_ready(), pod.is_leaving());
    }
    // Only Kubernetes' own count knows of `minReadySeconds`, and it may be older than the list of pods.
    let count_of = |test: fn(&Slot) -> bool| slots.iter().filter(|slot| test(slot)).count() as i64;
    let is_steady = !has_surplus
        && status.updated_replicas >= count_of(|slot| slot.age == Some(Age::New) && !slot.is_leaving)
        && status.available_replicas >= count_of(|slot| slot.is_ready);
    let has_one_revision = status.current_revision == status.update_revision;
    Position { slots, partition: workload.partition(), floor, is_steady, has_one_revision }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_of_the_mark_is_pinned() {
        assert_eq!(json!(Mark { until: 1, down: vec![2] }).to_string(), r#"{"until":1,"down":[2]}"#);
    }
}
