//! Works out what is to be written, and whether that is safe.

use std::collections::BTreeSet;

use super::prune::{self, Leftovers};
use crate::cluster::client::Error;
use crate::cluster::rollout::readiness::{Readiness, readiness, readiness_for};
use crate::cluster::rollout::{Action, Event, REPLICAS, REPLICAS_MANAGER, Run, Write, Writes, disks};
use crate::cluster::set::drift::{SyncState, as_input, keep_subjects, sync_state};
use crate::cluster::set::{Desired, DesiredObject, History, Inventory, Live, Owned, Set, Touched};
use crate::diagnostic::codes;
use crate::diff::{self, Comparison};
use crate::input::Node;
use crate::k8s::Id;
use crate::model::Procedure;
use crate::model::annotations::OWNER;
use crate::render::procedures::is_pruned_last;

pub(super) struct Plan<'a> {
    pub writes: Writes<'a>,
    pub leftovers: Leftovers<'a>,
}

impl<'a> Plan<'a> {
    pub fn new(set: &'a Set, desired: &'a Desired, live: &'a Live) -> Plan<'a> {
        let leftovers = prune::classify_leftovers(set, desired, live);
        let autoscaled: BTreeSet<Id> = desired.objects.iter().filter_map(|it| it.scale_target()).collect();
        let unscaled: BTreeSet<Id> = leftovers.going.iter().filter_map(|(it, _)| it.scale_target()).collect();
        let drained =
            leftovers.going.iter().filter(|(it, action)| *action == Action::Pruned && is_pruned_last(&it.tree));
        let shrinking = BTreeSet::from_iter(drained.map(|(it, _)| (&it.id.namespace, it.annotation(OWNER))));
        let writes = desired.objects.iter().filter_map(|wanted| {
            let live = live.objects.get(&wanted.id);
            // A revert may remove members that were added after the last drain had run, and so leave that Job as it is.
            let is_due = matches!(Procedure::of(&wanted.tree), Some(Procedure::Drain | Procedure::Deregister))
                && wanted.id.is("batch", "Job")
                && shrinking.contains(&(&wanted.id.namespace, wanted.placement.owner.as_deref()));
            // A procedure converges, so one that has failed may run again as it is.
            let runs_again = live.is_some_and(|live| match readiness(live) {
                Readiness::Failed(_) => Procedure::of(&live.tree).is_some(),
                Readiness::Ready => is_due,
                _ => false,
            });
            let action = match live.map(|live| sync_state(wanted, live, set)) {
                None => Action::Created,
                _ if runs_again => Action::Changed,
                Some(SyncState::Current) => return None,
                Some(SyncState::Changed | SyncState::Rolling) => Action::Changed,
                Some(SyncState::Drifted) => Action::Repaired,
            };
            let is_handed_over = live.is_some_and(|live| Owned::of(live, REPLICAS_MANAGER).has(&REPLICAS));
            let is_unscaled = unscaled.contains(&wanted.id) || wanted.is_suspended();
            let takes_replicas = wanted.spec.replicas.is_some() && (is_handed_over || is_unscaled);
            let may_be_recreated =
                action == Action::Changed && wanted.id.is("batch", "Job") && diff::is_recreated(&wanted.tree);
            Some(Write {
                wanted,
                live,
                action,
                is_autoscaled: autoscaled.contains(&wanted.id),
                takes_replicas,
                may_be_recreated,
                runs_again,
                growing: live.map(|live| disks::growing(wanted, live)).unwrap_or_default(),
            })
        });
        Plan { writes: Writes::new(live, writes), leftovers }
    }

    /// Whether carrying it out writes nothing. A StatefulSet that is down may need a pod deleted.
    pub fn is_at_rest(&self, Run { set, desired, .. }: Run<'_>) -> bool {
        let Live { objects, inventory, .. } = self.writes.live;
        let members = desired.members().chain(self.leftovers.staying.iter().map(|it| &it.id));
        let is_up =
            |wanted: &DesiredObject| objects.get(&wanted.id).is_some_and(|it| !readiness_for(wanted, it).is_down());
        self.writes.planned.is_empty()
            && self.leftovers.going.is_empty()
            && *inventory == Inventory::default().with(set, members)
            && desired.objects.iter().filter(|it| it.id.is("apps", "StatefulSet")).all(is_up)
    }

    /// Reports what would change, if anything would.
    pub async fn refuse_dangers(&self, run: Run<'_>) -> Result<(), Error> {
        if self.writes.planned.is_empty() && self.leftovers.going.is_empty() {
            return Ok(());
        }
        let mut comparison = self.compare(run).await?;
        // The server may have a default that we do not know of, and it has the last word on what it rejects.
        let code = codes::IMMUTABLE_FIELD.name;
        for (id, write) in &self.writes.planned {
            if comparison.has_danger(code, &id.namespace, &id.title()) && write.is_taken_in_place(run).await? {
                comparison.dismiss(code, &id.namespace, &id.title());
            }
        }
        run.journal.event(Event::Compared(&comparison));
        comparison.refusal(true).map_or(Ok(()), |it| Err(Error::refused(codes::DANGEROUS_CHANGE, it.message, it.hint)))
    }

    /// Only the namespaces in which something changes are compared, since no danger spans two.
    async fn compare(&self, Run { connection, desired, settings, .. }: Run<'_>) -> Result<Comparison, Error> {
        // The danger of a Namespace is that of deleting it, which we never do.
        let gone = self.leftovers.going.iter().rev().map(|(object, _)| *object).filter(|it| !it.id.is("", "Namespace"));
        let touched = self.writes.planned.keys().copied().chain(gone.clone().map(|object| &object.id));
        let namespaces: BTreeSet<&str> = touched.map(|id| id.namespace.as_str()).collect();
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for wanted in desired.objects.iter().filter(|wanted| namespaces.contains(wanted.id.namespace.as_str())) {
            let (write, mut tree) = (self.writes.get(&wanted.id), wanted.tree.clone());
            let live = write.and_then(|write| write.live);
            if let Some(live) = live.filter(|_| wanted.is_shared()) {
                keep_subjects(&mut tree, live);
            }
            old.extend(if write.is_none() { Some(tree.clone()) } else { live.map(|live| as_input(live, &tree)) });
            new.push(tree);
        }
        for gate in desired.gates.iter().filter(|gate| namespaces.contains(gate.id.namespace.as_str())) {
            [&mut old, &mut new].into_iter().for_each(|side| side.push(gate.tree.clone()));
        }
        old.extend(
            gone.clone()
                .filter(|it| desired.gates.iter().all(|gate| gate.id != it.id))
                .map(|object| as_input(object, Node::NULL)),
        );

        let written =
            self.writes.planned.values().map(|write| Touched { wanted: Some(write.wanted), live: write.live });
        let touched =
            Vec::from_iter(written.chain(gone.clone().map(|live| Touched { wanted: None, live: Some(live) })));
        let Live { objects, inventory, .. } = self.writes.live;
        let mut history = History::read(connection, &touched, objects.values(), &inventory.installs).await?;
        history.observed.growing.extend(self.writes.growing().into_iter().map(|disk| disk.holder));
        let mut comparison = history.compare(old, new, &settings.allow);
        for id in desired.objects.iter().filter_map(|it| it.scale_target()) {
            comparison.dismiss(codes::REPLICAS_HANDOVER.name, &id.namespace, &id.title());
        }
        // It stays in the cluster, and another could be minted.
        for id in gone.map(|it| &it.id).filter(|id| desired.secrets.is_renewable(&id.namespace, &id.name)) {
            comparison.dismiss(codes::SECRET_REMOVED.name, &id.namespace, &id.title());
        }
        Ok(comparison)
    }
}
