//! The operator's bare pods give way to the workloads that replace them.

use std::cell::RefCell;

use futures::future::{FutureExt as _, LocalBoxFuture};

use super::release::gone;
use super::survey::{Estate, Survey};
use crate::cluster::desired::Wanted;
use crate::cluster::error::Class;
use crate::cluster::live::find;
use crate::cluster::pods::Pod;
use crate::cluster::readiness::{Readiness, readiness_for};
use crate::cluster::wait::Patience;
use crate::cluster::{Action, Connection, Error, Event, Id, Observer, Settings};
use crate::diagnostic::codes;
use crate::model::Rule;

/// Follows the apply, and notes all that is done.
pub(super) struct GivingWay<'a> {
    connection: &'a Connection,
    survey: &'a Survey<'a>,
    settings: &'a Settings,
    pub inner: &'a dyn Observer,
    pub done: RefCell<Vec<(Id, Action)>>,
}

impl<'a> GivingWay<'a> {
    pub fn new(
        connection: &'a Connection,
        survey: &'a Survey<'a>,
        settings: &'a Settings,
        inner: &'a dyn Observer,
    ) -> GivingWay<'a> {
        GivingWay { connection, survey, settings, inner, done: RefCell::default() }
    }

    pub fn foretell(&self) -> impl Iterator<Item = (Id, Action)> {
        self.survey.estates.iter().flat_map(Estate::replaced_pods).map(|pod| (pod.clone(), Action::Deleted))
    }

    /// Those that ran beside the new pods, which are now all ready.
    pub async fn delete_the_rest(&self) -> Result<(), Error> {
        let estates = self.survey.estates.iter().filter(|estate| !estate.declared.takeover.pods_give_way_in_turn);
        for pod in estates.flat_map(Estate::replaced_pods) {
            self.delete(pod).await?;
        }
        Ok(())
    }

    /// The pods that must not run beside `workload`.
    fn in_the_way_of(&self, workload: &Wanted) -> Vec<(&Estate<'_>, &Id)> {
        let mut found = Vec::new();
        for estate in self.survey.estates.iter().filter(|estate| estate.declared.takeover.pods_give_way_in_turn) {
            let replaced = estate.replaced.iter().filter(|(it, _)| it.id == workload.id);
            found.extend(replaced.flat_map(|(_, pods)| pods).map(|pod| (estate, pod)));
        }
        found
    }

    async fn await_turn_of(&self, workload: &Wanted) -> Result<(), Error> {
        for (estate, pod) in self.in_the_way_of(workload) {
            self.await_others(estate, pod).await?;
        }
        Ok(())
    }

    async fn give_way_to(&self, workload: &Wanted) -> Result<(), Error> {
        for (estate, pod) in self.in_the_way_of(workload) {
            self.await_others(estate, pod).await?;
            self.delete(pod).await?;
        }
        Ok(())
    }

    /// A member that is up goes only while all others are, but for those of which only the leader is ever ready.
    async fn await_others(&self, estate: &Estate<'_>, pod: &Id) -> Result<(), Error> {
        let counts = |workload: &Wanted| !workload.has(|rule| *rule == Rule::Standby);
        let members = estate.replaced.iter().filter(|(workload, pods)| counts(workload) && !pods.contains(pod));
        let members: Vec<(&Wanted, &[Id])> = members.map(|(workload, pods)| (*workload, &pods[..])).collect();
        let (mut patience, mut told) = (Patience::new(self.settings.timeout), None);
        loop {
            let ids = members.iter().flat_map(|(workload, pods)| pods.iter().chain([&workload.id]));
            let found = find(self.connection, ids.chain([pod])).await?;
            // A pod that has exited is done, and is not up.
            let is_up = |pod: &Id| found.get(pod).is_some_and(|live| Pod::of(live).is_ready());
            let serves =
                |it: &Wanted| found.get(&it.id).is_some_and(|live| readiness_for(it, live) == Readiness::Ready);
            let down = members.iter().find(|(workload, pods)| !serves(workload) && !pods.iter().any(is_up));
            let Some((workload, pods)) = down.filter(|_| is_up(pod)) else { return Ok(()) };
            let down = pods.iter().find(|pod| found.contains_key(*pod)).unwrap_or(&workload.id);
            let why = format!("it gives way only while {} is ready", down.title());
            if told.replace(down) != Some(down) {
                self.event(Event::Waiting { workload: pod, why: &why });
            }
            if !patience.pause(self.connection).await? {
                let hint = "if that is a bare pod that cannot recover, delete it and run `adopt` again, which starts its member first";
                return Err(Error::new(Class::NotReady, codes::NOT_READY, format!("{pod} still runs: {why}"), hint));
            }
        }
    }

    async fn delete(&self, id: &Id) -> Result<(), Error> {
        let pod = &self.survey.found[id];
        self.connection.delete(id, &pod.live.uid, false).await?;
        gone(self.connection, pod, self.settings.timeout, self).await?;
        self.event(Event::Done(id, Action::Deleted));
        Ok(())
    }
}

impl Observer for GivingWay<'_> {
    fn event(&self, event: Event<'_>) {
        match event {
            // The preview has shown it.
            Event::Compared(_) => return,
            Event::Done(id, action) => self.done.borrow_mut().push((id.clone(), action)),
            _ => {}
        }
        self.inner.event(event);
    }

    fn is_stood_in_for(&self, workload: &Wanted) -> bool {
        let mut replaced = self.survey.estates.iter().flat_map(|estate| &estate.replaced);
        replaced.any(|(it, pods)| it.id == workload.id && !pods.is_empty())
    }

    fn due<'a>(&'a self, workload: &'a Wanted) -> LocalBoxFuture<'a, Result<(), Error>> {
        self.await_turn_of(workload).boxed_local()
    }

    fn applied<'a>(&'a self, workload: &'a Wanted) -> LocalBoxFuture<'a, Result<(), Error>> {
        self.give_way_to(workload).boxed_local()
    }
}
