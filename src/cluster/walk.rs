//! A plan to its writes, step by step. A step begins once those that it waits for are ready, so
//! clusters go side by side.

use std::collections::BTreeMap;

use futures::future::{FutureExt as _, LocalBoxFuture, Shared, join, join_all};
use serde_json::Value;

use super::apply::Run;
use super::desired::Wanted;
use super::error::Class;
use super::fields::Owned;
use super::live::LiveObject;
use super::minting::{self, Lack};
use super::plan::{REPLICAS_MANAGER, Write};
use super::refusals::being_deleted;
use super::steps::{Step, steps};
use super::wait::Patience;
use super::write::{MANAGER, Manner, accepted, only};
use super::{Action, Error, rolling};

const REPLICAS: [&str; 2] = ["spec", "replicas"];

impl Run<'_> {
    pub(super) async fn walk(&self, lacks: &BTreeMap<String, Lack>) -> Result<(), Vec<Error>> {
        let steps = &steps(self.desired);
        // Each tells whether its step is ready.
        let mut runs: Vec<Shared<LocalBoxFuture<'_, bool>>> = Vec::new();
        for step in steps {
            let earlier: Vec<_> = step.after.iter().map(|&index| runs[index].clone()).collect();
            let run = async move {
                for one in earlier.into_iter().rev() {
                    if !one.await {
                        return false;
                    }
                }
                let errors = Box::pin(self.step(step, steps, lacks)).await.err().unwrap_or_default();
                errors.iter().for_each(|error| self.observer.failed(error));
                let is_ready = errors.is_empty();
                self.outcome.borrow_mut().errors.extend(errors);
                is_ready
            };
            runs.push(run.boxed_local().shared());
        }
        join_all(runs).await;
        let errors = std::mem::take(&mut self.outcome.borrow_mut().errors);
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    async fn step(&self, step: &Step, steps: &[Step], lacks: &BTreeMap<String, Lack>) -> Result<(), Vec<Error>> {
        let one = |error| vec![error];
        self.make_way(step, steps).await?;
        let (workloads, others): (Vec<_>, Vec<_>) = self.objects_of(step).partition(|wanted| wanted.is_workload());
        for wanted in others {
            self.begin(wanted).await.map_err(one)?;
        }
        if let Some(lack) = lacks.get(&step.namespace).filter(|_| step.wave == 0 && step.owner.is_none()) {
            self.supply(lack, &step.namespace).await?;
        }
        for wanted in &workloads {
            self.begin(wanted).await.map_err(one)?;
        }
        self.settle_all(&workloads, step).await?;
        for wanted in workloads {
            self.observer.ready(wanted).await.map_err(one)?;
        }
        Ok(())
    }

    pub(super) fn objects_of<'s>(&'s self, step: &'s Step) -> impl Iterator<Item = &'s Wanted> {
        step.objects.iter().map(|&index| &self.desired.objects[index])
    }

    pub(super) async fn settle_all(&self, workloads: &[&Wanted], step: &Step) -> Result<(), Vec<Error>> {
        // One cluster's StatefulSets may hold copies of the same data. Their partitions hold those that wait.
        let (in_turn, together): (Vec<&Wanted>, Vec<&Wanted>) =
            workloads.iter().partition(|it| step.owner.is_some() && rolling::goes_by_partition(it));
        let one_by_one = async {
            for wanted in in_turn {
                self.settle(wanted, step).await?;
            }
            Ok(())
        };
        let (rolled, others) = join(one_by_one, join_all(together.iter().map(|it| self.settle(it, step)))).await;
        let errors: Vec<Error> = [rolled].into_iter().chain(others).filter_map(Result::err).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// Writes the object if it needs that, once.
    pub(super) async fn begin(&self, wanted: &Wanted) -> Result<(), Error> {
        if let Some(error) = self.live.objects.get(&wanted.id).filter(|_| !wanted.is_shared).and_then(being_deleted) {
            return Err(error);
        }
        if !self.begun.borrow_mut().insert(wanted.id.clone()) {
            return Ok(());
        }
        if let Some(write) = self.plan.writes.get(&wanted.id) {
            if wanted.is_workload() {
                self.observer.due(wanted).await?;
            }
            let mut patience = Patience::new(self.settings.timeout);
            // A CRD of the input takes a moment to be served.
            while let Err(error) = self.write(write).await {
                if error.class != Class::Unserved || !patience.pause(self.connection).await? {
                    return Err(error);
                }
            }
            self.done(&wanted.id, write.action);
        }
        if wanted.is_workload() { self.observer.applied(wanted).await } else { Ok(()) }
    }

    async fn write(&self, write: &Write<'_>) -> Result<(), Error> {
        let wanted = write.wanted;
        // Its turn may come long after the plan was made.
        let is_read_again = wanted.is_shared || (wanted.is_workload() && write.live.is_some());
        let live = if is_read_again { self.connection.get(&wanted.id).await? } else { None };
        if let Some(live) = &live {
            if write.is_recreated {
                self.connection.delete(&live.id, &live.uid, false).await?;
                self.await_gone(live).await?;
            }
            self.hand_over_replicas(wanted, live).await?;
        }
        if rolling::goes_by_partition(wanted) {
            return self.hold(write, live.as_ref()).await;
        }
        self.send(write, &write.object(self.set, live.as_ref()), write.manner(self.settings)).await
    }

    pub(super) async fn send(&self, write: &Write<'_>, object: &Value, manner: Manner<'_>) -> Result<(), Error> {
        let answer = self.connection.apply(&write.wanted.id, object, manner).await?;
        accepted(answer, write.wanted, self.desired).map(drop)
    }

    async fn await_gone(&self, old: &LiveObject) -> Result<(), Error> {
        let (mut patience, why) = (Patience::new(self.settings.timeout), "the old one has yet to go");
        while self.connection.get(&old.id).await?.is_some_and(|live| live.uid == old.uid) {
            if !patience.wait(self, &old.id, why).await? {
                return Err(Error::raced(format!("{} is still being deleted", old.id)));
            }
        }
        Ok(())
    }

    /// A field that its only owner lets go of falls to its default, which for `replicas` is 1.
    async fn hand_over_replicas(&self, wanted: &Wanted, live: &LiveObject) -> Result<(), Error> {
        let live = live.json();
        if !self.plan.autoscaled.contains(&wanted.id)
            || !wanted.json()["spec"]["replicas"].is_null()
            || !Owned::of(&live, MANAGER).has(&REPLICAS)
        {
            return Ok(());
        }
        let object = only(wanted, &REPLICAS, live["spec"]["replicas"].clone());
        let answer = self.connection.apply(&wanted.id, &object, Manner { manager: REPLICAS_MANAGER, ..Manner::PLAIN });
        accepted(answer.await?, wanted, self.desired).map(drop)
    }

    /// Creates the Secrets that a namespace lacks.
    async fn supply(&self, mut lack: &Lack, namespace: &str) -> Result<(), Vec<Error>> {
        let one = |error| vec![error];
        let (mut patience, mut latest) = (Patience::new(self.settings.timeout), None);
        let secrets = loop {
            let source = match lack {
                Lack::Minted(secrets) => break secrets,
                Lack::Deferred { source, .. } => source.clone(),
            };
            let why = "a controller has yet to make it, and other Secrets are made from it";
            if !patience.wait(self, &source, why).await.map_err(one)? {
                return Err(one(patience.run_out(&source, "config", why)));
            }
            lack = latest.insert(minting::mint(self.connection, self.desired, namespace, self.settings).await?);
        };
        for secret in secrets {
            // If another run got there first, what we made from our own value must not follow.
            let answer = self.connection.create(&secret.id, &secret.json(), Manner::PLAIN).await.map_err(one)?;
            accepted(answer, secret, self.desired).map_err(one)?;
            self.done(&secret.id, Action::Minted);
        }
        Ok(())
    }
}
