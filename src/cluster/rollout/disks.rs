//! Grows a StatefulSet's disks. Kubernetes lets its claims grow and not its claim templates, so it is deleted from around
//! its pods and made again. Each step can be repeated.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde_json::json;
use tokio::time::Instant;

use super::{Action, Event, Observer};
use crate::cluster::client::refusal::message;
use crate::cluster::client::{ApiObject, ApplyOptions, Class, Connection, Error};
use crate::cluster::set::DesiredObject;
use crate::diagnostic::codes;
use crate::input::Node;
use crate::k8s::Id;
use crate::k8s::quantity::nanos;
use crate::model::{Procedure, Rule};

const SIZE: [&str; 4] = ["spec", "resources", "requests", "storage"];
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub(crate) struct Disk {
    /// A StatefulSet, or a claim that its tool will grow.
    pub holder: Id,
    /// It is empty for a claim.
    pub template: String,
    pub size: Quantity,
}

impl Disk {
    fn is_larger_than(&self, claim: &Node) -> bool {
        size_of(claim).is_some_and(|size| nanos(&size) < nanos(&self.size))
    }

    fn outgrows(&self, template: &Node) -> bool {
        template["metadata"]["name"].text() == Some(&self.template) && self.is_larger_than(template)
    }

    /// Those of pods that were scaled away count too, since the pods may come back. Only a bound claim can grow.
    async fn small_claims(&self, connection: &Connection) -> Result<Vec<ApiObject>, Error> {
        let is_its = |claim: &Id| match self.template.as_str() {
            "" => *claim == self.holder,
            template => (claim.name.strip_prefix(&format!("{template}-{}-", self.holder.name)))
                .is_some_and(|ordinal| ordinal.parse::<u32>().is_ok()),
        };
        let namespace = &self.holder.namespace;
        let claims = connection.select("", "PersistentVolumeClaim", namespace, Default::default(), &is_its).await?;
        Ok(claims.into_iter().filter(|it| it.status.phase == "Bound" && self.is_larger_than(&it.tree)).collect())
    }

    async fn resize(&self, connection: &Connection, claim: &Id) -> Result<(), Error> {
        connection.merge(claim, None, &json!({"spec": {"resources": {"requests": {"storage": self.size}}}})).await
    }
}

fn size_of(claim: &Node) -> Option<Quantity> {
    serde::Deserialize::deserialize(claim.at(&SIZE)?).ok()
}

fn templates(set: &ApiObject) -> &[Node] {
    set.tree.items_at(&["spec", "volumeClaimTemplates"])
}

/// The claim templates of a generated StatefulSet that ask for more than those of `live`.
pub(crate) fn growing(wanted: &DesiredObject, live: &ApiObject) -> Vec<Disk> {
    let skips = |rule: &Rule<String>| matches!(rule, Rule::Skips { procedures } if procedures.iter().any(|it| it == Procedure::GrowDisks.name()));
    let is_ours = wanted.facts.is_some() && !wanted.each_fact().any(|fact| skips(&fact.rule));
    let disks = templates(wanted).iter().filter(|_| is_ours).filter_map(|it| {
        let template = it["metadata"]["name"].text()?.to_owned();
        Some(Disk { holder: wanted.id.clone(), template, size: size_of(it)? })
    });
    disks.filter(|disk| templates(live).iter().any(|it| disk.outgrows(it))).collect()
}

/// Asks the server whether each claim can grow, and changes nothing.
pub(crate) async fn check(connection: &Connection, disks: &[Disk]) -> Result<(), Error> {
    for disk in disks {
        for claim in disk.small_claims(connection).await? {
            disk.resize(&connection.dry_run(), &claim.id).await.map_err(|error| match error.class {
                Class::Refused => {
                    let hint =
                        "set `allowVolumeExpansion: true` on its StorageClass if supported, or keep the old size";
                    Error::refused(codes::CANNOT_GROW, error.diagnostic.message, hint)
                }
                _ => error,
            })?;
        }
    }
    Ok(())
}

pub(crate) async fn grow(
    connection: &Connection,
    disks: &[Disk],
    timeout: Duration,
    observer: &dyn Observer,
) -> Result<(), Error> {
    for of_set in disks.chunk_by(|one, other| one.holder == other.holder).filter(|it| !it[0].template.is_empty()) {
        for disk in of_set {
            for claim in disk.small_claims(connection).await? {
                disk.resize(connection, &claim.id).await?;
                observer.event(Event::Done(&claim.id, Action::Grown));
            }
        }
        let is_small = |set: &ApiObject| templates(set).iter().any(|it| of_set.iter().any(|disk| disk.outgrows(it)));
        if let Some(set) = connection.get(&of_set[0].holder).await?.filter(is_small) {
            recreate(connection, &set, of_set, timeout).await?;
            observer.event(Event::Done(&set.id, Action::Grown));
        }
    }
    Ok(())
}

/// Nothing but the sizes changes, so no pod restarts, and none is left without a controller until its step comes.
async fn recreate(connection: &Connection, set: &ApiObject, disks: &[Disk], timeout: Duration) -> Result<(), Error> {
    let mut tree = set.tree.clone();
    tree.remove(&[], &["status"]);
    let servers = ["uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "finalizers"];
    tree.remove(&["metadata"], &servers);
    tree.remove(&["metadata"], &["deletionTimestamp", "deletionGracePeriodSeconds"]);
    for template in tree.reach(&["spec", "volumeClaimTemplates"]).items_mut() {
        if let Some(disk) = disks.iter().find(|disk| disk.outgrows(template)) {
            *template.reach(&SIZE) = disk.size.0.as_str().into();
        }
    }
    connection.delete(&set.id, &set.metadata.uid, true).await?;
    until(connection, &set.id, timeout, |live| live.is_none()).await?;
    let answer = connection.apply(&set.id, &tree, ApplyOptions::PLAIN).await?;
    answer.map_err(|status| Error::answered(&format!("create {}", set.id), &status, &message(&status)))?;
    // Its tool must own its fields as before, or could never remove one.
    let managers = json!({"metadata": {"managedFields": set.tree["metadata"]["managedFields"]}});
    connection.merge(&set.id, None, &managers).await?;
    // Until then it has no revision for pods that a partition holds back.
    until(connection, &set.id, timeout, |live| live.is_some_and(ApiObject::is_observed)).await
}

pub(crate) async fn until(
    connection: &Connection,
    id: &Id,
    timeout: Duration,
    holds: impl Fn(Option<&ApiObject>) -> bool,
) -> Result<(), Error> {
    let start = Instant::now();
    while !holds(connection.get(id).await?.as_ref()) {
        if start.elapsed() > timeout {
            return Err(Error::raced(format!("Kubernetes has not acted on the change to {id} after {timeout:?}")));
        }
        connection.pause(PAUSE).await?;
    }
    Ok(())
}
