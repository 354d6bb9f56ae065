//! Brings a cluster to a set's desired objects. Every write leaves a state that the next run can go on from, and with
//! nothing to do it writes nothing.
//!
//! It works out what to write (`plan`), vets that (`refusals`, `unadopted`, `dry_run`), takes the Lease, walks
//! the stages (`walk`), and prunes (`prune`).

mod dry_run;
mod installs;
mod minting;
mod plan;
mod pod_security;
pub(super) mod prune;
pub(super) mod refusals;
pub(super) mod survey;
pub(super) mod unadopted;
mod walk;

use super::client::refusal::message;
use super::client::{ApplyOptions, Connection, Error};
use super::rollout::{
    Action, Event, Journal, Lock, Observer, Outcome, Run, Settings, Write, Writes, begin, disks, tell_warnings,
};
use super::set::{Desired, Inventory, Live, Set};
use crate::formats::yaml::encode;
use crate::k8s::Id;
use crate::model::Turn;
use minting::MissingByNamespace;
use plan::Plan;

pub(crate) async fn apply(
    connection: &Connection,
    set: &Set,
    desired: &Desired,
    settings: &Settings,
    observer: &dyn Observer,
) -> Outcome {
    let (connection, journal) = (&connection.within(settings.timeout), &Journal::new(observer));
    journal.finish(read_and_apply(Run { connection, set, desired, settings, journal, predecessor: None }).await)
}

pub(super) async fn read_and_apply(run: Run<'_>) -> Result<(), Vec<Error>> {
    let mut lock = Lock::new(run);
    loop {
        lock.until_free().await?;
        if apply_over(run, &Live::read(run.connection, run.set, run.desired).await?, &mut lock).await?.is_some() {
            return Ok(());
        }
    }
}

/// `live` is what the plan is made from. It returns `None` if another run has made that out of date.
pub(super) async fn apply_over(run: Run<'_>, live: &Live, lock: &mut Lock<'_>) -> Result<Option<()>, Vec<Error>> {
    let Run { set, desired, settings, .. } = run;
    Error::unless_none(refusals::find(run, live))?;
    let plan = &Plan::new(set, desired, live);
    unadopted::check(run, &plan.writes).await?;
    plan.refuse_dangers(run).await?;
    let missing = &minting::missing(run, live).await?;
    dry_run::check(run, &plan.writes, missing).await?;

    if missing.is_empty() && plan.is_at_rest(run) {
        return carry_out(run, plan, missing).await.map(Some);
    }
    // The Lease and the inventory are in it. So it cannot be recorded first, and is never pruned.
    if let Some(home) = new_home(run, &plan.writes).filter(|_| !settings.dry_run) {
        begin(run, &plan.writes, home.wanted).await?;
    }
    let outcome = lock.try_with(async |run| carry_out(run, plan, missing).await).await;
    tell_warnings(run);
    outcome
}

/// The write that creates the set's own namespace.
fn new_home<'a>(run: Run<'_>, writes: &'a Writes<'a>) -> Option<&'a Write<'a>> {
    writes.get(&Id::new("", "Namespace", "", &run.set.namespace)).filter(|it| it.action == Action::Created)
}

async fn carry_out(run: Run<'_>, plan: &Plan<'_>, missing: &MissingByNamespace) -> Result<(), Vec<Error>> {
    let (Run { set, desired, settings, .. }, live) = (run, plan.writes.live);
    // Whatever a run that dies has made, the inventory already says where to look for it.
    let mut recorded = Recorded { inventory: live.inventory.clone(), version: live.inventory_version.clone() };
    let wide = Inventory { installs: installs::unfinished(desired, live), ..live.inventory.clone() };
    recorded.replace(run, &plan.writes, wide.with(set, desired.members())).await?;
    if settings.dry_run {
        let minted = missing.values().flat_map(|secrets| secrets.ids()).map(|id| (id, Action::Minted));
        let written = desired.objects.iter().filter_map(|it| Some((&it.id, plan.writes.get(&it.id)?.action)));
        let going = plan.leftovers.going.iter().map(|(object, action)| (&object.id, *action));
        minted.chain(written).chain(going).for_each(|(id, action)| run.journal.event(Event::Done(id, action)));
        return Ok(());
    }

    disks::grow(run.connection, &plan.writes.growing(), settings.timeout, &|event: Event<'_>| run.journal.event(event))
        .await?;
    walk::all(run, &plan.writes, missing, |stage| stage.turn != Turn::AfterPruning).await?;
    let staying = prune::all(run, &plan.leftovers).await?;
    // Until it was pruned, an autoscaler could set the count again.
    for write in plan.writes.planned.values().filter(|write| write.takes_replicas) {
        write.send(run, None).await?;
    }
    walk::all(run, &plan.writes, missing, |stage| stage.turn == Turn::AfterPruning).await?;
    let narrow = Inventory::default().with(set, desired.members().chain(staying));
    Ok(recorded.replace(run, &plan.writes, narrow).await?)
}

/// The inventory as it is stored. Its version keeps us from overwriting another run's.
struct Recorded {
    inventory: Inventory,
    version: Option<String>,
}

impl Recorded {
    async fn replace(&mut self, run: Run<'_>, writes: &Writes<'_>, inventory: Inventory) -> Result<(), Error> {
        let (id, dry_run) = (run.set.parent(), run.settings.dry_run);
        if inventory == self.inventory || (dry_run && new_home(run, writes).is_some()) {
            return Ok(());
        }
        let mut parent = inventory.parent(run.set);
        parent.metadata.resource_version.clone_from(&self.version);
        let options = ApplyOptions { dry_run, force: true, ..ApplyOptions::PLAIN };
        let answer = run.connection.apply(&id, &encode(&parent), options).await?;
        let stored =
            answer.map_err(|it| Error::answered(&format!("record the inventory, {id}"), &it, &message(&it)))?;
        *self = Recorded { inventory, version: Some(stored.metadata.resource_version) };
        Ok(())
    }
}
