//! Frees the objects from their operator, and deletes the custom resources from above them.
//!
//! The order is what keeps the garbage collector away, wherever a run is cut off. Objects lose their owners
//! first. An owner is then deleted with `orphan`, for any dependent that we did not list, and only then
//! does it lose the operator's finalizers. Each patch is made from a fresh reading.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::{Goal, managers};
use crate::cluster::apply::survey::{Survey, runs};
use crate::cluster::client::{ApiObject, Class, Connection, Error};
use crate::cluster::rollout::{Action, Deadline, Event, Run};
use crate::diagnostic::codes;
use crate::k8s::Id;

/// How often a write is made anew when the object has changed under it, as a workload's status does.
const ATTEMPTS: usize = 8;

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
        let installations = &survey.installations;
        let middle: BTreeSet<&Id> = installations.iter().flat_map(|installation| &installation.middle).collect();
        let owners = middle.into_iter().chain(installations.iter().map(|installation| &installation.id)).collect();
        let makers =
            installations.iter().flat_map(|installation| survey.objects_of(installation)).flat_map(managers::maker);
        let reporters = installations
            .iter()
            .filter_map(|installation| survey.found.get(&installation.id))
            .flat_map(managers::reporter);
        Release {
            survey,
            owners,
            managers: makers.chain(reporters).map(str::to_owned).collect(),
            hands_over: goal == Goal::Adopted,
        }
    }

    /// The objects that need `edit`. Workloads come last: they tell a later run who the operator was.
    pub fn needing(&self, edit: Edit) -> Vec<&'a ApiObject> {
        let is_ours =
            |id| self.survey.is_wanted(id) || self.survey.installations.iter().any(|it| it.objects.contains(id));
        let objects = self.survey.found.values().filter(|it| is_ours(&it.id) && self.patch(edit, it).is_some());
        let mut objects: Vec<&ApiObject> = objects.collect();
        objects.sort_by_key(|it| runs(it));
        objects
    }

    fn live_owners(&self) -> impl Iterator<Item = &'a ApiObject> {
        self.owners.iter().filter_map(|id| self.survey.found.get(id))
    }

    pub fn actions(&self) -> impl Iterator<Item = (Id, Action)> {
        let freed = self.needing(Edit::Free).into_iter().map(|found| (found.id.clone(), Action::Freed));
        freed.chain(self.live_owners().map(|owner| (owner.id.clone(), Action::Deleted)))
    }

    /// Has the API server judge every write and make none. A webhook that has lost its operator shows here.
    pub async fn dry_run(&self, connection: &Connection) -> Result<(), Error> {
        let connection = connection.dry_run();
        for edit in [Edit::OnDelete, Edit::Free] {
            for found in self.needing(edit) {
                self.edit(&connection, edit, found).await?;
            }
        }
        for owner in self.live_owners() {
            connection.delete(&owner.id, &owner.metadata.uid, true).await.map_err(with_webhook_hint)?;
            self.edit(&connection, Edit::Finalize, owner).await?;
        }
        Ok(())
    }

    pub async fn carry_out(&self, run: Run<'_>) -> Result<(), Error> {
        let connection = run.connection;
        let switched = self.needing(Edit::OnDelete);
        for found in &switched {
            self.edit(connection, Edit::OnDelete, found).await?;
        }
        let mut freed = self.needing(Edit::Free);
        // That patch has left an entry in `managedFields`, which may be all that there is to hand over.
        freed.extend(switched.into_iter().filter(|found| self.patch(Edit::Free, found).is_none()));
        for found in freed {
            self.edit(connection, Edit::Free, found).await?;
            run.journal.event(Event::Done(&found.id, Action::Freed));
        }
        for owner in self.live_owners() {
            connection.delete(&owner.id, &owner.metadata.uid, true).await?;
            self.edit(connection, Edit::Finalize, owner).await?;
        }
        for owner in self.live_owners() {
            gone(run, owner).await?;
        }
        Ok(())
    }

    async fn edit(&self, connection: &Connection, edit: Edit, surveyed: &ApiObject) -> Result<(), Error> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let live = connection.get(&surveyed.id).await?.filter(|live| live.metadata.uid == surveyed.metadata.uid);
            let Some(found) = live else { return Ok(()) };
            let Some(mut patch) = self.patch(edit, &found) else { return Ok(()) };
            // A merge patch replaces a list whole, so it must be of the very version that was read.
            patch["metadata"]["resourceVersion"] = json!(found.metadata.resource_version);
            match connection.merge(&found.id, None, &patch).await {
                Err(error) if error.class == Class::Retry && !is_webhook(&error) && attempts.next().is_some() => {}
                outcome => return outcome.map_err(with_webhook_hint),
            }
        }
    }

    pub fn patch(&self, edit: Edit, found: &ApiObject) -> Option<Json> {
        let wanted = self.survey.desired.get(&found.id);
        if edit == Edit::OnDelete {
            let is_needed = wanted?.is_on_delete() && !found.is_on_delete();
            return is_needed.then(|| json!({"spec": {"updateStrategy": {"type": "OnDelete", "rollingUpdate": null}}}));
        }
        let mut changes = serde_json::Map::new();
        let marks =
            self.survey.installations.iter().filter_map(|installation| installation.declared.takeover.finalizers);
        let finalizers = found.metadata.finalizers.iter().map(|it| (it, marks.clone().any(|mark| it.contains(mark))));
        changes.extend(without(finalizers).map(|kept| ("finalizers".to_owned(), json!(kept))));
        if edit == Edit::Free {
            let owners =
                found.metadata.owner_references.iter().zip(found.owners().map(|it| self.owners.contains(&&it)));
            changes.extend(without(owners).map(|kept| ("ownerReferences".to_owned(), json!(kept))));
            // What the operator put in a claim or a Secret stays there, whatever the input says.
            let handed = wanted.filter(|it| {
                self.hands_over
                    && !it.is_shared()
                    && !found.id.is("", "PersistentVolumeClaim")
                    && !found.id.is("", "Secret")
            });
            let entries = handed.and_then(|wanted| managers::handed_over(found, wanted, &self.managers));
            changes.extend(entries.map(|entries| ("managedFields".to_owned(), json!(entries))));
        }
        (!changes.is_empty()).then(|| json!({"metadata": changes}))
    }
}

/// Returns the items that are not marked to go, unless that is all of them.
fn without<T>(items: impl Iterator<Item = (T, bool)>) -> Option<Vec<T>> {
    let (going, kept): (Vec<_>, Vec<_>) = items.partition(|(_, goes)| *goes);
    (!going.is_empty()).then(|| kept.into_iter().map(|(item, _)| item).collect())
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

/// Waits until what has been deleted is no longer there, and reports that.
pub(super) async fn gone(run: Run<'_>, deleted: &ApiObject) -> Result<(), Error> {
    let id = &deleted.id;
    if let Some(live) = Deadline::new(run).until_gone(deleted).await? {
        let held = Some(live.metadata.finalizers)
            .filter(|all| !all.is_empty())
            .map(|all| format!(", held by {}", all.join(", ")));
        let message = format!("{id} was deleted but still exists{}", held.unwrap_or_default());
        let hint = "check its finalizers, but do not remove `orphan`; then run `adopt` again";
        return Err(Error::new(Class::NotReady, codes::NOT_READY, message, hint));
    }
    run.journal.event(Event::Done(id, Action::Deleted));
    Ok(())
}
