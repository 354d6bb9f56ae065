//! A set's desired objects to a cluster that has them. Every write leaves a state that the next run
//! can go on from, and with nothing to do it writes nothing.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::{Duration, SystemTime};

use super::adopt::unadopted;
use super::desired::put;
use super::error::{Class, said};
use super::inventory::Inventory;
use super::live::Live;
use super::minting::{self, Lack};
use super::plan::{Plan, refuse_dangers};
use super::prune::Pruner;
use super::refusals::refusals;
use super::write::Manner;
use super::{Action, Connection, Desired, Error, Event, Id, Observer, Set, installs, prune};

#[derive(Clone)]
pub(crate) struct Settings {
    pub dry_run: bool,
    pub force_conflicts: bool,
    /// Takes back fields as `force_conflicts` does, and takes no object from another tool.
    pub repairs: bool,
    /// The codes of the dangers that are accepted.
    pub allow: Vec<String>,
    /// For each pod or Job, and not for the whole run.
    pub timeout: Duration,
    /// The objects come from an operator: their fields are taken, and bare pods are no reason to refuse.
    pub takes_over: bool,
    pub random: fn(&mut [u8]),
    pub now: fn() -> SystemTime,
}

#[derive(Default)]
pub(crate) struct Outcome {
    pub done: Vec<(Id, Action)>,
    /// The workloads that wait for a person, and why.
    pub by_hand: Vec<(Id, String)>,
    /// Empty on success. One cluster's failure lets the others finish.
    pub errors: Vec<Error>,
}

/// One apply, once it has a plan.
pub(super) struct Run<'a> {
    pub connection: &'a Connection,
    pub set: &'a Set,
    pub desired: &'a Desired,
    pub settings: &'a Settings,
    pub observer: &'a dyn Observer,
    pub live: &'a Live,
    pub plan: Plan<'a>,
    /// The objects that have had their turn, which for some comes before their step.
    pub begun: RefCell<HashSet<Id>>,
    pub outcome: RefCell<Outcome>,
}

pub(crate) async fn apply(
    connection: &Connection,
    set: &Set,
    desired: &Desired,
    settings: &Settings,
    observer: &dyn Observer,
) -> Outcome {
    match Live::read(connection, set, desired).await {
        Ok(live) => apply_over(connection, set, desired, settings, observer, &live).await,
        Err(error) => Outcome { errors: vec![error], ..Outcome::default() },
    }
}

/// `live` is what the plan is made from.
pub(super) async fn apply_over(
    connection: &Connection,
    set: &Set,
    desired: &Desired,
    settings: &Settings,
    observer: &dyn Observer,
    live: &Live,
) -> Outcome {
    let (plan, begun, outcome) = (Plan::new(set, desired, live), RefCell::default(), RefCell::default());
    let run = Run { connection, set, desired, settings, observer, live, plan, begun, outcome };
    let mut errors = run.all().await.err().unwrap_or_default();
    // An outage or a stop ends every step in the same words.
    let mut told = HashSet::new();
    errors.retain(|error| told.insert(error.to_string()));
    errors.sort_by_key(|error| error.class == Class::Stopped);
    Outcome { errors, ..run.outcome.into_inner() }
}

impl Run<'_> {
    async fn all(&self) -> Result<(), Vec<Error>> {
        let one = |error| vec![error];
        let refused = refusals(self.set, self.desired, self.live, self.settings);
        if !refused.is_empty() {
            return Err(refused);
        }
        let created = self.plan.writes.values().filter(|write| write.action == Action::Created);
        unadopted(self.connection, self.desired, created.map(|write| write.wanted), self.settings).await?;
        if !self.plan.is_empty() {
            let comparison = self.plan.compare(self.desired, &self.live.inventory.installs, self.settings);
            self.observer.event(Event::Compared(&comparison));
            refuse_dangers(&comparison).map_err(one)?;
        }
        let lacks = minting::lacks(self.connection, self.desired, self.live, self.settings).await?;
        self.rehearse(&lacks).await?;

        // Whatever a run that dies has made, the inventory already says where to look for it.
        let mut recorded = (self.live.inventory.clone(), self.live.inventory_version.clone());
        let installs = installs::unfinished(self.desired, self.live);
        let wide = Inventory { installs, ..self.live.inventory.clone() }.with(self.set, self.desired.members());
        self.record(wide, &mut recorded).await.map_err(one)?;
        if self.settings.dry_run {
            self.foretell(&lacks);
            return Ok(());
        }
        self.walk(&lacks).await?;
        let held = self.prune().await.map_err(one)?;
        let staying = self.plan.leftovers.staying.iter().map(|object| &object.id).chain(&held);
        let narrow = Inventory::default().with(self.set, self.desired.members().chain(staying));
        self.record(narrow, &mut recorded).await.map_err(one)
    }

    /// `recorded` is the stored inventory and its version, so that no other run's record is overwritten.
    async fn record(&self, inventory: Inventory, recorded: &mut (Inventory, Option<String>)) -> Result<(), Error> {
        let (id, dry_run) = (self.set.parent(), self.settings.dry_run);
        if inventory == recorded.0 || (dry_run && self.lacks_namespace(&id)) {
            return Ok(());
        }
        // It cannot be recorded first, and is never pruned.
        if let Some(home) =
            self.desired.get(&Id::new("", "Namespace", "", &id.namespace)).filter(|_| self.lacks_namespace(&id))
        {
            self.begin(home).await?;
        }
        let mut parent = inventory.parent(self.set);
        if let Some(version) = &recorded.1 {
            put(&mut parent, &["metadata", "resourceVersion"], version.as_str().into());
        }
        let answer = self.connection.apply(&id, &parent, Manner { dry_run, force: true, ..Manner::PLAIN }).await?;
        let stored = answer.map_err(|it| Error::answered(&format!("record the inventory, {id}"), &it, &said(&it)))?;
        let stored: serde_json::Value = serde_json::from_str(&stored).unwrap_or_default();
        *recorded = (inventory, stored["metadata"]["resourceVersion"].as_str().map(str::to_owned));
        Ok(())
    }

    /// Returns what stays because a pod that waits for a person still has the old template.
    async fn prune(&self) -> Result<Vec<Id>, Error> {
        let waiting: BTreeSet<_> = self.outcome.borrow().by_hand.iter().map(|(id, _)| id.namespace.clone()).collect();
        let (mut used, mut held) = (BTreeSet::new(), Vec::new());
        for namespace in waiting.iter().filter(|_| !self.plan.leftovers.going.is_empty()) {
            for pod in self.connection.list("", "Pod", namespace, "").await? {
                used.extend(prune::used_by(&pod.id, || pod.json()));
            }
        }
        let mut pruner = Pruner::new(self.connection, self.set, self.desired);
        for going @ (object, planned) in &self.plan.leftovers.going {
            if *planned == Action::Pruned && used.contains(&object.id) {
                held.push(object.id.clone());
            } else if let Some(action) = pruner.remove(going).await? {
                self.done(&object.id, action);
            }
        }
        // Until it was pruned, an autoscaler could set the count again.
        for write in self.plan.writes.values().filter(|write| write.takes_replicas) {
            self.send(write, &write.object(self.set, None), write.manner(self.settings)).await?;
        }
        Ok(held)
    }

    fn foretell(&self, lacks: &BTreeMap<String, Lack>) {
        for lack in lacks.values() {
            match lack {
                Lack::Minted(secrets) => secrets.iter().for_each(|secret| self.done(&secret.id, Action::Minted)),
                Lack::Deferred { absent, .. } => absent.iter().for_each(|id| self.done(id, Action::Minted)),
            }
        }
        for write in self.desired.objects.iter().filter_map(|wanted| self.plan.writes.get(&wanted.id)) {
            self.done(&write.wanted.id, write.action);
        }
        self.plan.leftovers.going.iter().for_each(|(object, action)| self.done(&object.id, *action));
    }

    pub(super) fn done(&self, id: &Id, action: Action) {
        self.observer.event(Event::Done(id, action));
        self.outcome.borrow_mut().done.push((id.clone(), action));
    }
}
