//! The desired objects and the live ones, to what is to be written and whether that is safe.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::desired::{Wanted, put, scale_target};
use super::drift::{Standing, as_input, missing_subjects, remove, standing};
use super::fields::Owned;
use super::live::{Live, LiveObject};
use super::prune::{self, Leftovers};
use super::write::Manner;
use super::{Action, Desired, Error, Id, Set, Settings};
use crate::diagnostic::{choices, codes};
use crate::diff::{self, Comparison, Install};
use crate::input::encode;
use crate::model::annotations::FLUX_FORCE;

/// Holds `replicas` from when we let go of it until an autoscaler first sets it.
pub(super) const REPLICAS_MANAGER: &str = "offprint-replicas";

pub(super) struct Plan<'a> {
    pub writes: BTreeMap<&'a Id, Write<'a>>,
    pub leftovers: Leftovers<'a>,
    /// The workloads whose `replicas` an autoscaler of the input sets.
    pub autoscaled: BTreeSet<Id>,
}

pub(super) struct Write<'a> {
    pub wanted: &'a Wanted,
    /// As it was when the plan was made.
    pub live: Option<&'a LiveObject>,
    pub action: Action,
    /// It takes `replicas` back from an autoscaler that is gone from the input.
    pub takes_replicas: bool,
    /// A Job that cannot change, and that is marked to be deleted and made anew.
    pub is_recreated: bool,
}

impl<'a> Plan<'a> {
    pub fn new(set: &'a Set, desired: &'a Desired, live: &'a Live) -> Plan<'a> {
        let leftovers = prune::sort_out(set, desired, live);
        let autoscaled = desired.objects.iter().filter_map(|it| scale_target(&it.id, || it.json())).collect();
        let unscaled: BTreeSet<Id> =
            leftovers.going.iter().filter_map(|(it, _)| scale_target(&it.id, || it.json())).collect();
        let mut writes = BTreeMap::new();
        for wanted in &desired.objects {
            let live = live.objects.get(&wanted.id);
            let action = match live.map(|live| standing(wanted, live, set)) {
                None => Action::Created,
                Some(Standing::Current) => continue,
                Some(Standing::Changed | Standing::Rolling) => Action::Changed,
                Some(Standing::Drifted) => Action::Repaired,
            };
            let is_handed_over =
                |live: &LiveObject| Owned::of(&live.json(), REPLICAS_MANAGER).has(&["spec", "replicas"]);
            let takes_replicas = wanted.is_workload()
                && (unscaled.contains(&wanted.id) || live.is_some_and(is_handed_over))
                && wanted.json()["spec"]["replicas"].is_number();
            let is_recreated = action == Action::Changed
                && wanted.id.is("batch", "Job")
                && diff::is_recreated(&encode(&wanted.json()))
                && !live.is_some_and(|live| only_gains_force(wanted, live));
            writes.insert(&wanted.id, Write { wanted, live, action, takes_replicas, is_recreated });
        }
        Plan { writes, leftovers, autoscaled }
    }

    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.leftovers.going.is_empty()
    }

    /// Only the namespaces in which something changes are compared: no danger spans two.
    pub fn compare(&self, desired: &Desired, installs: &[Install], settings: &Settings) -> Comparison {
        // That of a Namespace is the danger of deleting it, which we never do.
        let gone = self.leftovers.going.iter().rev().map(|(object, _)| *object).filter(|it| !it.id.is("", "Namespace"));
        let touched = self.writes.keys().copied().chain(gone.clone().map(|object| &object.id));
        let namespaces: BTreeSet<&str> = touched.map(|id| id.namespace.as_str()).collect();
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for wanted in desired.objects.iter().filter(|wanted| namespaces.contains(wanted.id.namespace.as_str())) {
            let (write, mut object) = (self.writes.get(&wanted.id), wanted.json());
            let live = write.and_then(|write| write.live);
            if let Some(live) = live.filter(|_| wanted.is_shared) {
                keep_subjects(&mut object, &live.json());
            }
            let tree = encode(&object);
            old.extend(if write.is_none() {
                Some(tree.clone())
            } else {
                live.map(|it| encode(&as_input(it, &object)))
            });
            new.push(tree);
        }
        old.extend(gone.map(|object| encode(&as_input(object, &Value::Null))));

        let mut comparison = diff::compare_during(installs, old, new);
        comparison.accept(&settings.allow);
        for id in &self.autoscaled {
            comparison.dismiss(codes::REPLICAS_HANDOVER.name, &id.namespace, &id.title());
        }
        comparison
    }
}

impl Write<'_> {
    /// What is sent, given the object as it now is.
    pub fn object(&self, set: &Set, live: Option<&LiveObject>) -> Value {
        let mut object = self.wanted.marked(set);
        if let Some(live) = live.filter(|_| self.wanted.is_shared && object["subjects"].is_array()) {
            keep_subjects(&mut object, &live.json());
            put(&mut object, &["metadata", "resourceVersion"], live.metadata().resource_version.into());
        }
        object
    }

    pub fn manner(&self, settings: &Settings) -> Manner<'static> {
        let takes: &[&str] = if self.takes_replicas { &[".spec.replicas"] } else { &[] };
        Manner { force: settings.force_conflicts || settings.repairs || settings.takes_over, takes, ..Manner::PLAIN }
    }
}

/// The render adds Flux's annotation to a hook. That alone is no reason to run the Job again.
fn only_gains_force(wanted: &Wanted, live: &LiveObject) -> bool {
    let mut object = wanted.json();
    remove(&mut object, "/metadata/annotations", &[FLUX_FORCE]);
    as_input(live, &object) == object
}

/// A shared binding goes on binding whom other sets have added.
fn keep_subjects(binding: &mut Value, live: &Value) {
    if let Some(bound) = live["subjects"].as_array() {
        let all = bound.iter().chain(missing_subjects(binding, live)).cloned().collect();
        put(binding, &["subjects"], all);
    }
}

pub(super) fn refuse_dangers(comparison: &Comparison) -> Result<(), Error> {
    let codes = Vec::from_iter(comparison.unaccepted());
    if codes.is_empty() {
        return Ok(());
    }
    let message = format!("the change is dangerous, and nothing accepts {}", choices(codes.iter().copied()));
    let hint = format!(
        "follow `offprint explain {}`, and then add `--allow {}` or the annotation `offprint.dev/allow`",
        codes[0],
        codes.join(",")
    );
    Err(Error::refused(codes::DANGEROUS_CHANGE, message, hint))
}
