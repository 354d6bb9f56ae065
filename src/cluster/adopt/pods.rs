//! Replaces the operator's bare pods with the workloads that take their place.

use futures::future::LocalBoxFuture;

use super::release::gone;
use crate::cluster::apply::survey::{Installation, Survey};
use crate::cluster::client::{Class, Error};
use crate::cluster::rollout::readiness::{Readiness, readiness_for};
use crate::cluster::rollout::{Deadline, Pod, Predecessor, Run};
use crate::cluster::set::DesiredObject;
use crate::diagnostic::codes;
use crate::k8s::Id;
use crate::model::Rule;

pub(super) struct BarePods<'a> {
    pub run: Run<'a>,
    pub survey: &'a Survey<'a>,
}

impl BarePods<'_> {
    /// Those that ran beside the new pods, which are now all ready.
    pub async fn delete_the_rest(&self) -> Result<(), Error> {
        let installations = self
            .survey
            .installations
            .iter()
            .filter(|installation| !installation.declared.takeover.pods_give_way_in_turn);
        for pod in installations.flat_map(Installation::replaced_pods) {
            self.delete(pod).await?;
        }
        Ok(())
    }

    /// The pods that must not run beside `workload`.
    fn in_the_way_of(&self, workload: &DesiredObject) -> impl Iterator<Item = (&Installation<'_>, &Id)> {
        let in_turn = self.survey.installations.iter().filter(|it| it.declared.takeover.pods_give_way_in_turn);
        in_turn.flat_map(|installation| {
            let replaced = installation.replaced.iter().filter(|(it, _)| it.id == workload.id);
            replaced.flat_map(|(_, pods)| pods).map(move |pod| (installation, pod))
        })
    }

    /// A member that is up goes only while all others are, but for those of which only the leader is ever ready.
    async fn await_others(&self, installation: &Installation<'_>, pod: &Id) -> Result<(), Error> {
        let counts = |workload: &DesiredObject| !workload.states(&Rule::Standby);
        let members = installation.replaced.iter().filter(|(workload, pods)| counts(workload) && !pods.contains(pod));
        let members: Vec<(&DesiredObject, &[Id])> = members.map(|(workload, pods)| (*workload, &pods[..])).collect();
        let mut deadline = Deadline::new(self.run);
        loop {
            let ids = members.iter().flat_map(|(workload, pods)| pods.iter().chain([&workload.id]));
            let found = self.run.connection.find(ids.chain([pod])).await?;
            // A pod that has exited is done, and is not up.
            let is_up = |pod: &Id| found.get(pod).is_some_and(|live| Pod::of(live.clone()).is_ready());
            let serves =
                |it: &DesiredObject| found.get(&it.id).is_some_and(|live| readiness_for(it, live) == Readiness::Ready);
            let down = members.iter().find(|(workload, pods)| !serves(workload) && !pods.iter().any(is_up));
            let Some((workload, pods)) = down.filter(|_| is_up(pod)) else { return Ok(()) };
            let down = pods.iter().find(|pod| found.contains_key(*pod)).unwrap_or(&workload.id);
            let why = format!("it is replaced only while {} is ready", down.title());
            if !deadline.wait(pod, &why).await? {
                let hint = "if that is a bare pod that cannot recover, delete it and run `adopt` again, which starts its member first";
                return Err(Error::new(Class::NotReady, codes::NOT_READY, format!("{pod} still runs: {why}"), hint));
            }
        }
    }

    async fn delete(&self, id: &Id) -> Result<(), Error> {
        let pod = &self.survey.found[id];
        self.run.connection.delete(id, &pod.metadata.uid, false).await?;
        gone(self.run, pod).await
    }
}

impl Predecessor for BarePods<'_> {
    fn stands_in_for(&self, workload: &DesiredObject) -> bool {
        let mut replaced = self.survey.installations.iter().flat_map(|installation| &installation.replaced);
        replaced.any(|(it, pods)| it.id == workload.id && !pods.is_empty())
    }

    fn before_write<'a>(&'a self, workload: &'a DesiredObject) -> LocalBoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            for (installation, pod) in self.in_the_way_of(workload) {
                self.await_others(installation, pod).await?;
            }
            Ok(())
        })
    }

    fn after_write<'a>(&'a self, workload: &'a DesiredObject) -> LocalBoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            for (installation, pod) in self.in_the_way_of(workload) {
                self.await_others(installation, pod).await?;
                self.delete(pod).await?;
            }
            Ok(())
        })
    }
}
