//! Compares two sets of objects, and says what changes, what restarts and what is dangerous.
//!
//! It sees only finished objects and the facts printed on them. So it knows no system, and a spec
//! compares with rendered files just as it does with another spec.

mod causes;
mod clusters;
mod comparison;
mod dangers;
mod defaults;
mod fields;
mod files;
mod install;
mod masking;
pub(crate) mod print;
mod requests;
mod rollout;
mod side;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(crate) use comparison::{Comparison, Verdict};
#[cfg(feature = "cluster")]
pub(crate) use dangers::is_recreated;
pub(crate) use install::Install;

use crate::input::Node;
use crate::k8s::Id;
use crate::model::Rule;
use clusters::{ClusterId, Clusters};
use comparison::{Change, Cluster, Fate, ObjectChange, Restart};
use masking::Mask;
use rollout::Rollout;
use side::{Object, Side};

/// Both sides, and what is needed to speak of them.
struct Sides<'a> {
    old: &'a Side,
    new: &'a Side,
    mask: Mask,
    installs: HashMap<ClusterId, &'a Install>,
}

/// An object that differs between the sides.
struct Pair<'a> {
    old: Option<&'a Object>,
    new: Option<&'a Object>,
    /// The new one if there is one.
    latest: &'a Object,
    cluster: ClusterId,
    /// Empty unless it is on both sides. Its wave is not among them.
    changes: Vec<Change>,
    /// Set if its pods' template changes.
    rollout: Option<Rollout>,
    /// It is left out for now, and is not to be pruned.
    is_kept: bool,
}

impl<'a> Pair<'a> {
    fn both(&self) -> Option<(&'a Object, &'a Object)> {
        self.old.zip(self.new)
    }

    fn removed(&self) -> Option<&'a Object> {
        self.old.filter(|_| self.new.is_none() && !self.is_kept)
    }

    fn added(&self) -> Option<&'a Object> {
        self.new.filter(|_| self.old.is_none())
    }
}

/// Each side is a list of objects in the order to apply them in.
pub(crate) fn compare(old: Vec<Node>, new: Vec<Node>) -> Comparison {
    compare_during(&[], old, new)
}

/// The old side has only a part of each of `installs`.
pub(crate) fn compare_during(installs: &[Install], old: Vec<Node>, new: Vec<Node>) -> Comparison {
    let (old, new) = (&Side::new(old), &Side::new(new));
    let differing = differing(old, new);
    if differing.is_empty() {
        return Comparison::default();
    }
    let installs = installs.iter().map(|install| (ClusterId::of_install(install), install)).collect();
    let sides = Sides { old, new, mask: Mask::new(old, new), installs };
    let clusters = Clusters::new(old, new);
    let kept = kept(new);

    let mut renumbered = 0;
    let mut pairs = Vec::new();
    for (before, after, latest) in differing {
        let both = before.zip(after);
        let changes = both.map(|(before, after)| fields::of_object(before, after, &sides.mask)).unwrap_or_default();
        renumbered += usize::from(both.is_some_and(|(before, after)| before.wave() != after.wave()));
        if both.is_none_or(|(before, after)| {
            !changes.is_empty() || before.id != after.id || old.pods(before) != new.pods(after)
        }) {
            let rollout = both.and_then(|(before, after)| Rollout::of(before, after, &changes, &sides));
            let is_kept = after.is_none() && kept.contains(&(latest.id.namespace.as_str(), latest.id.title().as_str()));
            pairs.push(Pair {
                old: before,
                new: after,
                latest,
                cluster: clusters.of(latest),
                changes,
                rollout,
                is_kept,
            });
        }
    }

    let mut summaries: BTreeMap<ClusterId, Cluster> = BTreeMap::new();
    for pair in &pairs {
        summarise(pair, &sides, summaries.entry(pair.cluster.clone()).or_insert_with(|| pair.cluster.summary()));
    }
    for (id, danger) in dangers::find(&pairs, &sides) {
        summaries.entry(id.clone()).or_insert_with(|| id.summary()).dangers.push(danger);
    }
    requests::total(&sides, &clusters, &mut summaries);
    Comparison { clusters: summaries.into_values().collect(), renumbered }
}

type Differing<'a> = (Option<&'a Object>, Option<&'a Object>, &'a Object);

/// What is new or changed, in the order that it is applied in, and then what is gone. A generated
/// Job that changes gets another name, and is paired with the one that it replaces.
fn differing<'a>(old: &'a Side, new: &'a Side) -> Vec<Differing<'a>> {
    let gone = || old.objects().iter().filter(|object| new.get(&object.id).is_none());
    let mut old_jobs: BTreeMap<Id, &Object> = gone().filter_map(|object| Some((object.job_stem()?, object))).collect();
    let mut replaced = BTreeSet::new();
    let mut found = Vec::new();
    for after in new.objects() {
        let before = old.get(&after.id).or_else(|| old_jobs.remove(&after.job_stem()?));
        replaced.extend(before.filter(|before| before.id != after.id).map(|before| &before.id));
        if before.is_none_or(|before| before.tree != after.tree || old.pods(before) != new.pods(after)) {
            found.push((before, Some(after), after));
        }
    }
    found.extend(gone().filter(|object| !replaced.contains(&object.id)).map(|object| (Some(object), None, object)));
    found
}

/// By namespace and `KIND/NAME`.
fn kept(side: &Side) -> BTreeSet<(&str, &str)> {
    let mut kept = BTreeSet::new();
    for object in side.objects() {
        for (_, rule) in object.rules() {
            if let Rule::Keeps { objects } = rule {
                kept.extend(objects.iter().map(|title| (object.id.namespace.as_str(), title.as_str())));
            }
        }
    }
    kept
}

fn summarise(pair: &Pair<'_>, sides: &Sides<'_>, cluster: &mut Cluster) {
    let (id, latest) = (&pair.latest.id, pair.latest);
    let mut note = |id: &Id, fate, changes: &[Change]| {
        let (kind, name) = (id.kind.to_string(), id.name.to_string());
        cluster.objects.push(ObjectChange {
            kind,
            name,
            fate,
            changes: changes.iter().map(Change::without_hash).collect(),
        });
    };
    match (pair.old, pair.new) {
        (Some(old), Some(new)) if old.id != new.id => {
            note(&new.id, Fate::Added, &[]);
            note(&old.id, Fate::Removed, &[]);
        }
        // Only the bounds that its autoscaler sets differ.
        (Some(_), Some(_)) if pair.changes.is_empty() => {}
        (Some(_), Some(_)) => note(id, Fate::Changed, &pair.changes),
        (None, _) => note(id, Fate::Added, &[]),
        (_, None) => note(id, if pair.is_kept { Fate::Kept } else { Fate::Removed }, &[]),
    }

    let Some((old, new)) = pair.both() else { return };
    let restart = |pods, why| Restart {
        workload: id.title(),
        wave: latest.wave(),
        pods,
        causes: causes::of(old, new, &pair.changes, sides),
        why,
    };
    if old.id != new.id {
        cluster.jobs.push(restart(None, None));
    }
    if let Some(rollout) = &pair.rollout {
        cluster.restarts.extend(rollout.replaced.map(|pods| restart(Some(pods), None)));
        cluster.waiting.extend(rollout.waiting.clone().map(|(pods, why)| restart(Some(pods), Some(why))));
    }
}
