//! Compares two sets of objects, and says what changes, what restarts and what is dangerous.
//!
//! It sees only finished objects and the facts printed on them. So it knows no system, and a spec
//! compares with rendered files just as it does with another spec.

mod arguments;
mod causes;
mod clusters;
mod comparison;
mod dangers;
mod defaults;
mod fields;
mod files;
mod lines;
mod masking;
mod observed;
mod places;
pub(crate) mod print;
mod procedures;
mod readings;
mod requests;
mod rollout;
mod side;
mod stale;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

pub(crate) use comparison::{Comparison, Verdict};
#[cfg(feature = "cluster")]
pub(crate) use dangers::is_recreated;
#[cfg(feature = "cluster")]
pub(crate) use observed::Install;
pub(crate) use observed::Observed;

use crate::input::Node;
use crate::k8s::Id;
use crate::model::{Procedure, Rule};
use clusters::{ClusterId, Clusters};
use comparison::{Change, Cluster, Fate, ObjectChange, Restart};
use dangers::Judgement;
use masking::Mask;
use rollout::Rollout;
use side::{Object, Side};

/// Both sides, and what is needed to speak of them.
struct Sides<'a> {
    old: &'a Side,
    new: &'a Side,
    mask: Mask,
    observed: &'a Observed,
    installs: HashMap<ClusterId, &'a observed::Install>,
}

impl Sides<'_> {
    /// Whether a generated workload of the old side may have data, or work in progress.
    fn has_run(&self, old: &Object) -> bool {
        old.facts.is_some() && !self.observed.never_ran.contains(&old.id)
    }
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

    /// Whether this change suspends it.
    fn is_suspended(&self) -> bool {
        self.both().is_some_and(|(old, new)| old.suspended_pods().is_none() && new.suspended_pods().is_some())
    }

    fn added(&self) -> Option<&'a Object> {
        self.new.filter(|_| self.old.is_none())
    }
}

/// Each side is a list of objects in the order to apply them in.
pub(crate) fn compare(old: Vec<Node>, new: Vec<Node>) -> Comparison {
    compare_observed(&Observed::default(), old, new)
}

/// The old side is a cluster's.
pub(crate) fn compare_observed(observed: &Observed, old: Vec<Node>, new: Vec<Node>) -> Comparison {
    let (mut old, mut new) = (Side::new(old), Side::new(new));
    readings::complete(&mut old, &mut new);
    let (old, new) = (&old, &new);
    let differing = differing(old, new);
    let installs = observed.installs.iter().map(|install| (ClusterId::of_install(install), install)).collect();
    let sides = Sides { old, new, mask: Mask::new(old, new), observed, installs };
    let clusters = Clusters::new(old, new);
    let kept = kept(new);

    let mut renumbered = 0;
    let mut pairs = Vec::new();
    for (before, after, latest) in differing {
        let both = before.zip(after);
        let changes = both.map(|(before, after)| fields::of_object(before, after, &sides.mask)).unwrap_or_default();
        renumbered += usize::from(both.is_some_and(|(before, after)| before.wave() != after.wave()));
        if both.is_none_or(|(before, after)| {
            !changes.is_empty() || before.id != after.id || differs_indirectly(before, after, old, new)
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

    // A procedure's objects change along with what they guard, which is what a reader wants to see.
    let is_of_procedure = |pair: &Pair<'_>| Procedure::of(&pair.latest.tree).is_some();
    let changed =
        HashSet::<ClusterId>::from_iter(pairs.iter().filter(|it| !is_of_procedure(it)).map(|it| it.cluster.clone()));
    pairs.retain(|pair| !is_of_procedure(pair) || !changed.contains(&pair.cluster));

    let mut summaries: BTreeMap<ClusterId, Cluster> = BTreeMap::new();
    let were_there: HashSet<ClusterId> = old.objects().iter().map(ClusterId::stated_by).collect();
    for pair in &pairs {
        let summary = summaries.entry(pair.cluster.clone()).or_insert_with(|| pair.cluster.summary());
        summarise(pair, &sides, summary);
        procedures::of(pair, &sides, were_there.contains(&pair.cluster)).for_each(|it| summary.add_procedure(it));
    }
    for (workload, restart) in stale::find(&sides) {
        let id = clusters.of(workload);
        summaries.entry(id.clone()).or_insert_with(|| id.summary()).stale.push(restart);
    }
    let Judgement { dangers, procedures, idle_allows } = dangers::find(&pairs, &sides);
    for (id, procedure) in procedures {
        summaries.entry(id.clone()).or_insert_with(|| id.summary()).add_procedure(procedure);
    }
    for (id, danger) in dangers {
        summaries.entry(id.clone()).or_insert_with(|| id.summary()).dangers.push(danger);
    }
    summaries.values_mut().for_each(Cluster::drop_dangerous_procedures);
    summaries.values_mut().for_each(Cluster::drop_repeated_scripts);
    requests::total(&sides, &clusters, &mut summaries);
    let clusters = summaries.into_values().filter(|cluster| !cluster.is_empty()).collect();
    Comparison { clusters, renumbered, idle_allows }
}

/// The facts of one generated workload, with the values that can be read from it alone.
#[cfg(feature = "cluster")]
pub(crate) fn facts_of(workload: &Node) -> Vec<crate::model::Fact<String>> {
    let side = Side::new(vec![workload.clone()]);
    side.objects().iter().filter_map(|it| readings::read(it, &side, &[])).flat_map(|(facts, _)| facts).collect()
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
        if before.is_none_or(|before| before.tree != after.tree || differs_indirectly(before, after, old, new)) {
            found.push((before, Some(after), after));
        }
    }
    found.extend(gone().filter(|object| !replaced.contains(&object.id)).map(|object| (Some(object), None, object)));
    found
}

/// Whether another object changes something for it: an autoscaler, a config file, a Secret or a Service.
fn differs_indirectly(before: &Object, after: &Object, old: &Side, new: &Side) -> bool {
    old.pods(before) != new.pods(after) || before.found != after.found || before.rules().ne(after.rules())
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
        // Only another object changes something for it.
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
        script: None,
    };
    if old.id != new.id {
        cluster.jobs.push(restart(None, None));
    }
    if let Some(rollout) = &pair.rollout {
        cluster.restarts.extend(rollout.replaced.map(|pods| restart(Some(pods), None)));
        if let Some((pods, why)) = rollout.waiting.clone() {
            cluster.waiting.push(Restart { script: dangers::restart_script(new), ..restart(Some(pods), Some(why)) });
        }
    }
}
