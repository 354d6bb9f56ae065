//! Frees the objects from their operator, and deletes the custom resources from above them.
//!
//! The order is what keeps the garbage collector away, wherever a run is cut off. Objects lose their owners
//! first. An owner is then deleted with `orphan`, for any dependent that we did not list, and only then
//! does it lose the operator's finalizers. Each patch is made from a fresh reading.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use serde_json::{Value as Json, json};

use super::survey::{CLAIM, Found, SECRET, Survey};
use super::{Goal, managers};
use crate::cluster::error::Class;
use crate::cluster::{Action, Connection, Error, Event, Id, Observer};
use crate::diagnostic::codes;
use crate::k8s::items;

/// How often a write is made anew when the object has changed under it, as a workload's status does.
const ATTEMPTS: usize = 8;
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// The merge patches that an object may need, in the order that they are made in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edit {
    /// No apply can remove the `rollingUpdate` that the API server once filled in, and `OnDelete` forbids it.
    OnDelete,
    /// Drops the operator's owners and finalizers, and hands over its fields.
    Free,
    /// Drops the operator's finalizers from an owner that is being deleted.
    Finalize,
}

#[derive(Clone)]
pub(super) struct Release<'a> {
    survey: &'a Survey<'a>,
    /// The middle owners, and then the custom resources.
    owners: Vec<&'a Id>,
    /// The operators' field managers.
    pub managers: BTreeSet<String>,
    /// Whether their fields become ours. Argo CD and Flux take them in their own way.
    hands_over: bool,
}

impl<'a> Release<'a> {
    pub fn new(survey: &'a Survey<'a>, goal: Goal) -> Release<'a> {
        let estates = &survey.estates;
        let middle: BTreeSet<&Id> = estates.iter().flat_map(|estate| &estate.middle).collect();
        let owners = middle.into_iter().chain(estates.iter().map(|estate| &estate.id)).collect();
        let makers = estates.iter().flat_map(|estate| survey.objects_of(estate)).flat_map(managers::maker);
        let reporters = estates.iter().filter_map(|estate| survey.found.get(&estate.id)).flat_map(managers::reporter);
        Release {
            survey,
            owners,
            managers: makers.chain(reporters).map(str::to_owned).collect(),
            hands_over: goal == Goal::Adopted,
        }
    }

    pub fn handing_over(&self) -> Release<'a> {
        Release { hands_over: true, ..self.clone() }
    }

    /// The objects that need `edit`. Workloads come last: they tell a later run who the operator was.
    pub fn needing(&self, edit: Edit) -> Vec<&'a Found> {
        let is_ours = |id| self.survey.is_wanted(id) || self.survey.estates.iter().any(|it| it.objects.contains(id));
        let objects = self.survey.found.values().filter(|it| is_ours(it.id()) && self.patch(edit, it).is_some());
        let mut objects: Vec<&Found> = objects.collect();
        objects.sort_by_key(|it| it.runs());
        objects
    }

    fn live_owners(&self) -> impl Iterator<Item = &'a Found> {
        self.owners.iter().filter_map(|id| self.survey.found.get(id))
    }

    pub fn foretell(&self) -> impl Iterator<Item = (Id, Action)> {
        let freed = self.needing(Edit::Free).into_iter().map(|found| (found.id().clone(), Action::Freed));
        freed.chain(self.live_owners().map(|owner| (owner.id().clone(), Action::Deleted)))
    }

    /// Has the API server judge every write and make none. A webhook that has lost its operator shows here.
    pub async fn rehearse(&self, connection: &Connection) -> Result<(), Error> {
        let connection = connection.rehearsing();
        for edit in [Edit::OnDelete, Edit::Free] {
            for found in self.needing(edit) {
                self.edit(&connection, edit, found).await?;
            }
        }
        for owner in self.live_owners() {
            connection.delete(owner.id(), &owner.live.uid, true).await.map_err(with_webhook_hint)?;
            self.edit(&connection, Edit::Finalize, owner).await?;
        }
        Ok(())
    }

    pub async fn run(&self, connection: &Connection, timeout: Duration, observer: &dyn Observer) -> Result<(), Error> {
        let switched = self.needing(Edit::OnDelete);
        for found in &switched {
            self.edit(connection, Edit::OnDelete, found).await?;
        }
        let mut freed = self.needing(Edit::Free);
        // That patch has left an entry in `managedFields`, which may be all that there is to hand over.
        freed.extend(switched.into_iter().filter(|found| self.patch(Edit::Free, found).is_none()));
        for found in freed {
            self.edit(connection, Edit::Free, found).await?;
            observer.event(Event::Done(found.id(), Action::Freed));
        }
        for owner in self.live_owners() {
            connection.delete(owner.id(), &owner.live.uid, true).await?;
            self.edit(connection, Edit::Finalize, owner).await?;
        }
        for owner in self.live_owners() {
            gone(connection, owner, timeout, observer).await?;
            observer.event(Event::Done(owner.id(), Action::Deleted));
        }
        Ok(())
    }

    async fn edit(&self, connection: &Connection, edit: Edit, surveyed: &Found) -> Result<(), Error> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let live = connection.get(surveyed.id()).await?.filter(|live| live.uid == surveyed.live.uid);
            let Some(found) = live.map(Found::new) else { return Ok(()) };
            let Some(mut patch) = self.patch(edit, &found) else { return Ok(()) };
            // A merge patch replaces a list whole, so it must be of the very version that was read.
            patch["metadata"]["resourceVersion"] = json!(found.metadata.resource_version);
            match connection.merge(found.id(), &patch).await {
                Err(error) if error.class == Class::Retry && !is_webhook(&error) && attempts.next().is_some() => {}
                outcome => return outcome.map_err(with_webhook_hint),
            }
        }
    }

    pub fn patch(&self, edit: Edit, found: &Found) -> Option<Json> {
        let wanted = self.survey.desired.get(found.id());
        if edit == Edit::OnDelete {
            let is_on_delete = |object: Json| object["spec"]["updateStrategy"]["type"] == "OnDelete";
            let is_needed =
                found.id().group == "apps" && is_on_delete(wanted?.json()) && !is_on_delete(found.live.json());
            return is_needed.then(|| json!({"spec": {"updateStrategy": {"type": "OnDelete", "rollingUpdate": null}}}));
        }
        let mut changes = serde_json::Map::new();
        let marks = self.survey.estates.iter().filter_map(|estate| estate.declared.takeover.finalizers);
        let is_kept = |finalizer: &String| !marks.clone().any(|mark| finalizer.contains(mark));
        changes.extend(only(&found.metadata.finalizers, is_kept).map(|kept| ("finalizers".to_owned(), json!(kept))));
        if edit == Edit::Free {
            let is_kept = |reference: &OwnerReference| !self.owners.contains(&&found.owner(reference));
            let owners = only(&found.metadata.owner_references, is_kept);
            changes.extend(owners.map(|kept| ("ownerReferences".to_owned(), json!(kept))));
            // What the operator put in a claim or a Secret stays there, whatever the input says.
            let handed = wanted.filter(|it| self.hands_over && !it.is_shared && !found.is(CLAIM) && !found.is(SECRET));
            let entries = handed.and_then(|wanted| managers::handed_over(found, wanted, &self.managers));
            changes.extend(entries.map(|entries| ("managedFields".to_owned(), json!(entries))));
        }
        (!changes.is_empty()).then(|| json!({"metadata": changes}))
    }
}

/// The items to keep, unless that is all of them.
fn only<T>(list: &Option<Vec<T>>, is_kept: impl Fn(&T) -> bool) -> Option<Vec<&T>> {
    Some(Vec::from_iter(items(list).iter().filter(|item| is_kept(item)))).filter(|kept| kept.len() < items(list).len())
}

fn is_webhook(error: &Error) -> bool {
    error.diagnostic.message.contains("failed calling webhook")
}

fn with_webhook_hint(error: Error) -> Error {
    if !is_webhook(&error) {
        return error;
    }
    let hint = "if that webhook is the stopped operator's, delete its Validating- or MutatingWebhookConfiguration";
    Error::refused(codes::REJECTED, error.diagnostic.message, hint)
}

/// Waits until what has been deleted is no longer there.
pub(super) async fn gone(
    connection: &Connection,
    deleted: &Found,
    timeout: Duration,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let (id, start) = (deleted.id(), Instant::now());
    let mut is_announced = false;
    while let Some(live) = connection.get(id).await?.filter(|live| live.uid == deleted.live.uid) {
        if start.elapsed() > timeout {
            let held = Found::new(live).metadata.finalizers.map(|all| format!(", held by {}", all.join(", ")));
            let message = format!("{id} was deleted and is still there{}", held.unwrap_or_default());
            let hint = "find what holds it, but leave the finalizer `orphan` alone; then run `adopt` again";
            return Err(Error::new(Class::NotReady, codes::NOT_READY, message, hint));
        }
        if !is_announced && start.elapsed() > 4 * LOOK_EVERY {
            is_announced = true;
            observer.event(Event::Waiting { workload: id, why: "it is deleted, and has not gone yet" });
        }
        connection.pause(LOOK_EVERY).await?;
    }
    Ok(())
}
