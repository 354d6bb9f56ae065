//! Orders the members of a group, each of which is a workload in a step of its own. Steps alone would have a new
//! cluster's first member wait for a quorum that comes later, and would restart one member while a later one is down.

use super::fault_finder::FaultFinder;
use super::readiness::{Readiness, readiness, readiness_for, scaled_down};
use super::{Deadline, Run, Writes, begin, gate, partition, peers, settle_all};
use crate::cluster::client::{ApiObject, Error};
use crate::cluster::set::drift::as_input;
use crate::cluster::set::{Desired, DesiredObject};
use crate::model::Rule;
use crate::render::graph::Stage;

#[derive(Clone, Copy)]
struct Member<'a> {
    stage: &'a Stage,
    workload: &'a DesiredObject,
}

impl<'a> Member<'a> {
    /// A patch that gives two members one wave takes them out of the order.
    fn of(desired: &'a Desired, stage: &'a Stage) -> Option<Member<'a>> {
        let mut workloads = desired.objects_of(stage).filter(|wanted| wanted.id.is_workload());
        let workload = workloads.next().filter(|only| workloads.next().is_none() && peers::group(only).is_some())?;
        Some(Member { stage, workload })
    }

    async fn begin(self, run: Run<'_>, writes: &Writes<'_>) -> Result<(), Error> {
        for wanted in run.desired.objects_of(self.stage).filter(|it| !it.id.is_workload()).chain([self.workload]) {
            begin(run, writes, wanted).await?;
        }
        Ok(())
    }

    /// `verb` says what it does once they are ready.
    async fn await_others(self, run: Run<'_>, verb: &str, others: &[&DesiredObject]) -> Result<(), Error> {
        let (id, mut deadline, mut fault_finder) = (&self.workload.id, Deadline::new(run), FaultFinder::default());
        while let Some(down) = peers::down_among(run, others).await?.first() {
            let why = format!("it {verb} only while {} is ready", down.id.title());
            if !deadline.wait(id, &fault_finder.progress(run, &why, down).await).await? {
                return Err(deadline.missed(id, &self.stage.name, &fault_finder.final_reason(run, &why, down).await));
            }
        }
        Ok(())
    }
}

/// Returns once the stage's workload may be written.
pub(crate) async fn wait_for_members(run: Run<'_>, writes: &Writes<'_>, stage: &Stage) -> Result<(), Vec<Error>> {
    let Some(member) = Member::of(run.desired, stage).filter(|it| !it.workload.is_suspended()) else { return Ok(()) };
    let (id, group) = (&member.workload.id, peers::group(member.workload));
    let of_owner = run.desired.stages.iter().filter(|it| it.owner == stage.owner && it.namespace == stage.namespace);
    let members = of_owner.filter_map(|it| Member::of(run.desired, it));
    let members: Vec<Member> = members.filter(|it| peers::group(it.workload) == group).collect();
    if members[0].workload.id == *id {
        start_those_down(run, writes, &members).await?;
    }
    let live = writes.get(id).filter(|_| !writes.has_begun(id)).and_then(|write| write.live);
    if live.is_some_and(|live| restarts(member.workload, live)) {
        let others: Vec<_> = members.iter().map(|it| it.workload).filter(|it| it.id != *id).collect();
        member.await_others(run, "restarts", &others).await?;
    }
    Ok(())
}

/// Returns once the database can spare a workload whose write restarts it. One that rolls by partition asks for each pod.
pub(crate) async fn pass_gate(run: Run<'_>, writes: &Writes<'_>, wanted: &DesiredObject) -> Result<(), Error> {
    let is_due = writes.get(&wanted.id).is_some() && !writes.has_begun(&wanted.id);
    if !is_due || partition::needs_ordered_rollout(wanted) || run.desired.gate_before(&wanted.id).is_none() {
        return Ok(());
    }
    match run.connection.get(&wanted.id).await? {
        Some(live) if live.status.ready_replicas > 0 && has_new_template(wanted, &live) => {
            gate::pass(run, wanted).await
        }
        _ => Ok(()),
    }
}

/// Writing a member that is missing or down takes nothing away, and the others may need it.
async fn start_those_down(run: Run<'_>, writes: &Writes<'_>, members: &[Member<'_>]) -> Result<(), Vec<Error>> {
    let due = || members.iter().filter(|member| writes.get(&member.workload.id).is_some());
    let found = run.connection.find(due().map(|member| &member.workload.id)).await?;
    let new_voters = new_voters(writes, members);
    let (mut mended, mut joining) = (Vec::new(), Vec::new());
    for member @ Member { workload, .. } in due() {
        match found.get(&workload.id) {
            None if run.predecessor.is_some_and(|it| it.stands_in_for(workload)) => {}
            None if new_voters.iter().any(|it| it.id == workload.id) => joining.push(member),
            None => member.begin(run, writes).await?,
            Some(live) if live.is_suspended() => member.begin(run, writes).await?,
            Some(live) if may_go_first(workload, live) => {
                mended.push(*workload);
                member.begin(run, writes).await?;
            }
            Some(_) => {}
        }
    }
    for member in joining {
        member.await_others(run, "joins", &new_voters).await?;
        member.begin(run, writes).await?;
    }
    settle_all(run, writes, &mended, members[0].stage).await
}

/// The voters that are being added to a running quorum, whose old voters still state the old number.
fn new_voters<'a>(writes: &Writes<'_>, members: &[Member<'a>]) -> Vec<&'a DesiredObject> {
    let count = |object: &ApiObject| {
        object.each_fact().find_map(|it| if let Rule::JoinsAlone { voters } = it.rule { Some(voters) } else { None })
    };
    let voters = members.iter().map(|member| member.workload).filter(|it| count(it).is_some());
    let (old, new): (Vec<_>, Vec<_>) =
        voters.partition(|it| writes.live.objects.get(&it.id).is_some_and(|live| count(live) < count(it)));
    if old.is_empty() { Vec::new() } else { new }
}

fn restarts(wanted: &DesiredObject, live: &ApiObject) -> bool {
    // One that was paused takes the template that it has been holding back.
    has_new_template(wanted, live) || readiness(live) != Readiness::Ready
}

fn has_new_template(wanted: &DesiredObject, live: &ApiObject) -> bool {
    let [seen, new] = [&as_input(live, &wanted.tree), &wanted.tree].map(|tree| {
        let mut template = tree["spec"]["template"].clone();
        // A `fieldRef` is owned as a whole, with the one version that the server fills in.
        template.rewrite(&mut |node| node.remove(&["fieldRef"], &["apiVersion"]));
        template
    });
    seen != new
}

/// A new image must not reach a member before those of earlier steps, unless it replaces one that never came up.
fn may_go_first(wanted: &DesiredObject, live: &ApiObject) -> bool {
    let images = |object: &ApiObject| {
        Vec::from_iter(object.pod.iter().flat_map(|pod| &pod.containers).map(|it| it.image.clone()))
    };
    let has_been_up = live.is_rolled_out() && (live.id.kind == "Deployment" || live.status.available_replicas > 0);
    // One that only waits out `minReadySeconds` is serving.
    let is_serving = [live.status.replicas, live.status.ready_replicas] == [live.replicas(); 2]
        && scaled_down(wanted, live).is_none();
    readiness_for(wanted, live).is_down() && !is_serving && (!has_been_up || images(wanted) == images(live))
}
