//! The order within a cluster whose members are workloads of their own, each with a step that is
//! named for it. Steps alone would have a new cluster's first member wait for a quorum that comes
//! later, and would restart one member while a later one is down.

use super::apply::Run;
use super::desired::Wanted;
use super::drift::as_input;
use super::live::{LiveObject, find};
use super::pods::{Pod, pods_of};
use super::readiness::{Readiness, Workload, readiness, readiness_for, scaled_down};
use super::steps::Step;
use super::wait::{Inquiry, Patience};
use super::{Error, Id};
use crate::model::{Rule, Stated};

impl Run<'_> {
    /// Returns once the step's workload may be written.
    pub(super) async fn make_way(&self, step: &Step, steps: &[Step]) -> Result<(), Vec<Error>> {
        let Some(member) = self.member_of(step) else { return Ok(()) };
        let of_cluster = steps.iter().filter(|other| other.owner == step.owner && other.namespace == step.namespace);
        let members: Vec<(&Step, &Wanted)> = of_cluster.filter_map(|it| Some((it, self.member_of(it)?))).collect();
        if members.first().is_some_and(|(_, first)| first.id == member.id) {
            self.start_those_down(&members).await?;
        }
        let write = self.plan.writes.get(&member.id).filter(|_| !self.begun.borrow().contains(&member.id));
        if write.and_then(|write| write.live).is_some_and(|live| restarts(member, live)) {
            let others: Vec<&Id> = members.iter().map(|(_, it)| &it.id).filter(|id| **id != member.id).collect();
            self.await_others(member, "restarts", &others, step).await.map_err(|error| vec![error])?;
        }
        Ok(())
    }

    fn member_of<'s>(&'s self, step: &'s Step) -> Option<&'s Wanted> {
        let mut workloads = self.objects_of(step).filter(|wanted| wanted.is_workload());
        workloads.next().filter(|only| workloads.next().is_none() && is_member(only))
    }

    /// Writing a member that is missing or down takes nothing away, and the others may need it.
    async fn start_those_down(&self, members: &[(&Step, &Wanted)]) -> Result<(), Vec<Error>> {
        let one = |error| vec![error];
        let due = members.iter().filter(|(_, member)| self.plan.writes.contains_key(&member.id));
        let found = find(self.connection, due.clone().map(|(_, member)| &member.id)).await.map_err(one)?;
        // While voters are added, the old ones still state the old number.
        let voters = members.iter().filter_map(|(_, it)| Some((&it.id, voter_count(it.facts.as_ref()?)?)));
        let (old_voters, new_voters): (Vec<_>, Vec<_>) = voters.partition(|(id, count)| {
            let live = self.live.objects.get(id);
            live.is_some_and(|live| live.facts().as_ref().and_then(voter_count) < Some(*count))
        });
        let new_voters = Vec::from_iter(new_voters.into_iter().map(|(id, _)| id));
        let (mut mended, mut joining) = (Vec::new(), Vec::new());
        for &(step, member) in due {
            match found.get(&member.id) {
                None if self.observer.is_stood_in_for(member) => continue,
                None if !old_voters.is_empty() && new_voters.contains(&&member.id) => {
                    joining.push((step, member));
                    continue;
                }
                None => {}
                Some(live) if may_go_first(member, live) => mended.push(member),
                Some(_) => continue,
            }
            self.begin_member(step, member).await.map_err(one)?;
        }
        for (step, member) in joining {
            self.await_others(member, "joins", &new_voters, step).await.map_err(one)?;
            self.begin_member(step, member).await.map_err(one)?;
        }
        self.settle_all(&mended, members[0].0).await
    }

    async fn begin_member(&self, step: &Step, member: &Wanted) -> Result<(), Error> {
        for wanted in self.objects_of(step).filter(|it| !it.is_workload()).chain([member]) {
            self.begin(wanted).await?;
        }
        Ok(())
    }

    /// A StatefulSet counts a pod as available for as long as it is Ready, even while it terminates.
    pub(super) async fn those_down(&self, workloads: Vec<&Id>) -> Result<Vec<LiveObject>, Error> {
        let mut down = Vec::new();
        for live in find(self.connection, workloads).await?.into_values() {
            let pods = async || pods_of(self.connection, &live.id, &Workload::of(&live)).await;
            let is_down = self.desired.get(&live.id).is_some_and(|wanted| is_down(wanted, &live));
            if is_down || (live.id.is("apps", "StatefulSet") && pods().await?.iter().any(Pod::is_leaving)) {
                down.push(live);
            }
        }
        Ok(down)
    }

    async fn await_others(&self, member: &Wanted, verb: &str, others: &[&Id], step: &Step) -> Result<(), Error> {
        let (mut patience, mut inquiry) = (Patience::new(self.settings.timeout), Inquiry::default());
        loop {
            let found = self.those_down(others.to_vec()).await?;
            let Some(down) = found.first() else { return Ok(()) };
            let why = format!("it {verb} only while {} is ready", down.id.title());
            if !patience.wait(self, &member.id, &inquiry.progress(self, &why, down).await).await? {
                return Err(patience.run_out(&member.id, &step.name, &inquiry.verdict(self, &why, down).await));
            }
        }
    }
}

/// Whether its step is named for it.
pub(super) fn is_member(wanted: &Wanted) -> bool {
    let prefix = wanted.facts.as_ref().and_then(|stated| wanted.id.name.strip_suffix(&stated.step));
    wanted.id.group == "apps" && prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('-'))
}

fn voter_count(stated: &Stated) -> Option<u64> {
    stated.facts.iter().find_map(|fact| if let Rule::JoinsAlone { voters } = fact.rule { Some(voters) } else { None })
}

fn is_down(wanted: &Wanted, live: &LiveObject) -> bool {
    matches!(readiness_for(wanted, live), Readiness::Waiting(_) | Readiness::Failed(_))
}

fn restarts(wanted: &Wanted, live: &LiveObject) -> bool {
    let object = wanted.json();
    // One that was paused takes the template that it has been holding back.
    as_input(live, &object)["spec"]["template"] != object["spec"]["template"] || readiness(live) != Readiness::Ready
}

/// A new image must not reach a member before those of earlier steps, unless it replaces one that never came up.
fn may_go_first(wanted: &Wanted, live: &LiveObject) -> bool {
    let images = |object: serde_json::Value| -> Vec<serde_json::Value> {
        let containers = object["spec"]["template"]["spec"]["containers"].as_array();
        containers.into_iter().flatten().map(|container| container["image"].clone()).collect()
    };
    let workload = Workload::of(live);
    let has_been_up = match live.id.kind.as_str() {
        "Deployment" => workload.condition("Progressing").is_some_and(|it| it.reason == "NewReplicaSetAvailable"),
        _ => {
            workload.status.current_revision == workload.status.update_revision
                && workload.status.available_replicas > 0
        }
    };
    // One that only waits out `minReadySeconds` is serving.
    let is_serving = [workload.status.replicas, workload.status.ready_replicas] == [workload.spec.replicas; 2]
        && scaled_down(wanted, live).is_none();
    is_down(wanted, live) && !is_serving && (!has_been_up || images(wanted.json()) == images(live.json()))
}
