//! Decides whether a procedure makes a change safe that would otherwise be a danger.

use std::collections::{BTreeSet, HashMap};

use crate::diff::clusters::ClusterId;
use crate::diff::side::Object;
use crate::diff::{Pair, Sides};
use crate::model::{Cover, Fact, Procedure, Rule};
use crate::render::procedures::pods_in;

/// With more pods than this, only the first and the last are named.
const MOST_NAMED: i64 = 3;

pub(super) struct Covers<'a> {
    sides: &'a Sides<'a>,
    /// The procedures that the old side has. A tool may prune or scale before it has seen one that is new.
    live: BTreeSet<(ClusterId, &'a str)>,
    /// The codes that are covered on a workload which keeps pods, to take over from those that go.
    staying: BTreeSet<(ClusterId, &'a str)>,
    /// The Jobs of the new side.
    jobs: HashMap<(ClusterId, &'a str), Vec<&'a Object>>,
}

fn covered(workload: &Object) -> impl Iterator<Item = (&Fact<String>, &Cover)> {
    workload.each_fact().filter_map(|fact| Some((fact, fact.cover.as_ref()?)))
}

impl<'a> Covers<'a> {
    pub fn new(sides: &'a Sides<'a>) -> Covers<'a> {
        let mut covers = Covers { sides, live: BTreeSet::new(), staying: BTreeSet::new(), jobs: HashMap::new() };
        for old in sides.old.objects() {
            covers.live.extend(covered(old).map(|(_, cover)| (ClusterId::stated_by(old), cover.procedure.as_str())));
        }
        for new in sides.new.objects() {
            let codes = covered(new).filter(|_| sides.new.pods(new).least > Some(0));
            covers.staying.extend(codes.map(|(fact, _)| (ClusterId::stated_by(new), fact.code.as_str())));
            if let Some(procedure) = Procedure::of(&new.tree).filter(|_| new.id.is("batch", "Job")) {
                covers.jobs.entry((ClusterId::stated_by(new), procedure.name())).or_default().push(new);
            }
        }
        covers
    }

    pub fn jobs_of(&self, pair: &Pair<'_>, procedure: &'a str) -> impl Iterator<Item = &'a Object> {
        self.jobs.get(&(pair.cluster.clone(), procedure)).into_iter().flatten().copied()
    }

    /// The cover of `fact`, if the change that breaks it is one of members, and the procedure will see to that.
    pub fn of_members(&self, pair: &Pair<'a>, fact: &'a Fact<String>) -> Option<&'a Cover> {
        let fact = match fact.rule {
            Rule::RunsTasks | Rule::EphemeralData { .. } if pair.rollout.is_some() => return None,
            // What has been moved away does not go with the pod.
            Rule::EphemeralData { .. } => {
                covered(pair.old?).find(|(_, cover)| cover.procedure == Procedure::Drain.name())?.0
            }
            Rule::NoScaleDown
            | Rule::HoldsData
            | Rule::Redundant { .. }
            | Rule::NotLower { .. }
            | Rule::RunsTasks
            | Rule::NeedsUnusedName { .. } => fact,
            _ => return None,
        };
        let cover = fact.cover.as_ref()?;
        // A later kustomize pass may have changed the count, and not the Job.
        let count = pair.new.map(|new| self.sides.new.pods(new).least.unwrap_or(0).to_string());
        let knows_count = |job: &Object| {
            pods_in(&job.tree).find(|(name, _)| *name == pair.latest.id.name).map(|(_, it)| it) == count.as_deref()
        };
        let holds = self.live.contains(&(pair.cluster.clone(), &cover.procedure))
            && self.staying.contains(&(pair.cluster.clone(), &fact.code))
            && self.jobs_of(pair, &cover.procedure).any(knows_count);
        holds.then_some(cover)
    }

    /// The pods that leave a StatefulSet, or else the workload itself.
    pub fn members(&self, pair: &Pair<'_>) -> String {
        let name = &pair.latest.id.name;
        let Some((old, new)) = pair.both().filter(|(old, _)| old.id.is("apps", "StatefulSet")) else {
            return name.to_string();
        };
        let first = old.number(&["spec", "ordinals", "start"]).unwrap_or(0);
        let [from, to] =
            [self.sides.new.pods(new), self.sides.old.pods(old)].map(|it| first.saturating_add(it.least.unwrap_or(0)));
        match to - from {
            ..=0 => name.to_string(),
            1..=MOST_NAMED => Vec::from_iter((from..to).map(|ordinal| format!("{name}-{ordinal}"))).join(", "),
            _ => format!("{name}-{from} to {name}-{}", to - 1),
        }
    }
}
