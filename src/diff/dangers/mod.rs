//! Finds what is dangerous about the changed objects. A danger arises from a change: a risk that was there before, and
//! that this change does not touch, is none.

mod across;
mod facts;
mod immutable;
mod kubernetes;

#[cfg(feature = "cluster")]
pub(crate) use immutable::is_recreated;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::clusters::ClusterId;
use super::comparison::Danger;
use super::side::{Object, Side};
use super::{Pair, Sides};
use crate::diagnostic::quoted;

/// The user's text as part of a message. With no backtick of its own, it is safe as Markdown too.
pub(super) fn spanned(text: &str) -> String {
    quoted(&if text.is_empty() { "\"\"".to_owned() } else { text.replace('`', "'") })
}

/// The codes that each custom resource of a side accepts.
fn accepted_by(side: &Side) -> HashMap<ClusterId, BTreeSet<&str>> {
    let mut accepted: HashMap<ClusterId, BTreeSet<&str>> = HashMap::new();
    for workload in side.objects().iter().filter(|object| object.facts.is_some()) {
        accepted.entry(ClusterId::stated_by(workload)).or_default().extend(workload.allowed());
    }
    accepted
}

/// Collects dangers. The same one in several objects of a cluster is reported once, for them all.
struct Findings<'a> {
    sides: &'a Sides<'a>,
    /// The resources that anyone could log in to before, and whether from outside.
    open: HashMap<ClusterId, bool>,
    before: HashMap<ClusterId, BTreeSet<&'a str>>,
    after: HashMap<ClusterId, BTreeSet<&'a str>>,
    positions: BTreeMap<(ClusterId, String, String, bool), usize>,
    found: Vec<(ClusterId, Danger)>,
}

impl Findings<'_> {
    /// Whether `new` may be `old` under another name or in another namespace.
    fn may_succeed(&self, old: &ClusterId, new: &ClusterId) -> bool {
        let is_new =
            !self.before.contains_key(new) || self.sides.installs.get(new).is_some_and(|it| old.is_replaced_by(it));
        old == new || (old.kind() == new.kind() && !self.after.contains_key(old) && is_new)
    }

    /// The new version of a resource decides. For one that is gone, its last version or a successor does.
    fn accepts(&self, cluster: &ClusterId, code: &str) -> bool {
        match self.after.get(cluster) {
            Some(codes) => codes.contains(code),
            None => {
                let of_successors =
                    self.after.iter().filter(|(other, codes)| codes.contains(code) && self.may_succeed(cluster, other));
                self.before.get(cluster).is_some_and(|codes| codes.contains(code)) || of_successors.count() > 0
            }
        }
    }

    fn add_for(&mut self, cluster: &ClusterId, object: &Object, code: &str, message: String) -> &mut Danger {
        let accepted =
            self.accepts(cluster, code) || (object.facts.is_none() && object.allowed().any(|word| word == code));
        let position =
            *self.positions.entry((cluster.clone(), code.to_owned(), message.clone(), accepted)).or_insert_with(|| {
                self.found.push((
                    cluster.clone(),
                    Danger { code: code.to_owned(), objects: Vec::new(), message, commands: Vec::new(), accepted },
                ));
                self.found.len() - 1
            });
        let danger = &mut self.found[position].1;
        if !danger.objects.contains(&object.id.title()) {
            danger.objects.push(object.id.title());
        }
        danger
    }

    fn add(&mut self, pair: &Pair<'_>, code: &str, message: impl Into<String>) -> &mut Danger {
        self.add_for(&pair.cluster, pair.latest, code, message.into())
    }
}

pub(super) fn find(pairs: &[Pair<'_>], sides: &Sides<'_>) -> Vec<(ClusterId, Danger)> {
    let (before, after) = (accepted_by(sides.old), accepted_by(sides.new));
    let mut findings = Findings {
        sides,
        open: facts::open_in(sides.old),
        before,
        after,
        positions: BTreeMap::new(),
        found: Vec::new(),
    };
    for pair in pairs {
        immutable::check(pair, sides, &mut findings);
        kubernetes::check(pair, sides, &mut findings);
        facts::check(pair, sides, &mut findings);
    }
    across::check(pairs, sides, &mut findings);
    findings.found
}

/// Whether it was made for an autoscaler, and its install ended before that was made too.
fn awaits_autoscaler(pair: &Pair<'_>, sides: &Sides<'_>) -> bool {
    let has_no_count = |old: &Object| old.number(&["spec", "replicas"]).is_none() && !sides.old.is_autoscaled(old);
    sides.installs.contains_key(&pair.cluster)
        && pair.both().is_some_and(|(old, new)| has_no_count(old) && sides.new.is_autoscaled(new))
}

/// "from 3 to 2", if the workload may have fewer pods afterwards.
fn shrinks(pair: &Pair<'_>, sides: &Sides<'_>) -> Option<String> {
    let (old, new) = pair.both().filter(|(_, new)| new.runs_pods() && !awaits_autoscaler(pair, sides))?;
    let (before, after) = (sides.old.pods(old), sides.new.pods(new));
    let counts = [before.least.zip(after.least), before.most.zip(after.most)];
    counts
        .into_iter()
        .flatten()
        .find(|(before, after)| after < before)
        .map(|(before, after)| format!("from {before} to {after}"))
}
