//! Finds what is dangerous about the changed objects. A danger arises from a change: a risk that was there before, and
//! that this change does not touch, is none.

mod acceptance;
mod across;
mod covers;
mod data;
mod facts;
mod immutable;
mod kubernetes;
mod scripts;
mod secrets;
mod versions;

#[cfg(feature = "cluster")]
pub(crate) use immutable::is_recreated;
pub(super) use scripts::restart_script;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::clusters::ClusterId;
use super::comparison::{Danger, IdleAllow, Procedure};
use super::side::Object;
use super::{Pair, Sides};
use crate::diagnostic::quoted;
use crate::model::{self, Fact};
use crate::render::procedures::pods_in;
use acceptance::Acceptances;
use covers::Covers;

/// The user's text as part of a message. With no backtick of its own, it is safe as Markdown too.
pub(super) fn spanned(text: &str) -> String {
    quoted(&if text.is_empty() { "\"\"".to_owned() } else { text.replace('`', "'") })
}

/// Collects dangers. The same one in several objects of a cluster is reported once, for them all.
struct Findings<'a> {
    sides: &'a Sides<'a>,
    /// The resources that anyone could log in to before, and whether from outside.
    open: HashMap<ClusterId, bool>,
    /// The resources that have run.
    established: HashSet<ClusterId>,
    acceptances: Acceptances<'a>,
    positions: BTreeMap<(ClusterId, String, String, bool), usize>,
    found: Vec<(ClusterId, Danger)>,
    covers: Covers<'a>,
    procedures: Vec<(ClusterId, Procedure)>,
}

pub(super) struct Judgement {
    pub dangers: Vec<(ClusterId, Danger)>,
    /// What is done in place of other dangers.
    pub procedures: Vec<(ClusterId, Procedure)>,
    /// The words of `offprint.dev/allow` that accept no danger.
    pub idle_allows: Vec<IdleAllow>,
}

impl<'a> Findings<'a> {
    fn add_procedure(&mut self, pair: &Pair<'_>, name: &str, message: String) {
        let procedure = Procedure { name: name.to_owned(), objects: vec![pair.latest.id.title()], message };
        self.procedures.push((pair.cluster.clone(), procedure));
    }

    /// Whether a procedure sees to the members that break `fact`. Then it says what that will do.
    fn is_covered(&mut self, pair: &Pair<'a>, fact: &'a Fact<String>) -> bool {
        let Some(cover) = self.covers.of_members(pair, fact) else { return false };
        let how = cover.how.replace('`', "'").replace("{}", &spanned(&self.covers.members(pair)));
        self.add_procedure(pair, &cover.procedure, how);
        true
    }

    fn tell_of_gate(&mut self, pair: &Pair<'_>) {
        let gate = model::Procedure::Gate.name();
        let guards_it = |job: &Object| pods_in(&job.tree).any(|(name, _)| name == pair.latest.id.name);
        if pair.rollout.as_ref().is_some_and(|it| it.replaced.is_some())
            && self.covers.jobs_of(pair, gate).any(guards_it)
        {
            self.add_procedure(pair, gate, "waits for the other members to be healthy and in sync first".to_owned());
        }
    }

    /// Whether `new` may be `old` under another name or in another namespace.
    fn may_succeed(&self, old: &ClusterId, new: &ClusterId) -> bool {
        let is_new = !self.acceptances.was_there(new)
            || self.sides.installs.get(new).is_some_and(|install| old.is_replaced_by(install));
        old == new || (old.kind() == new.kind() && !self.acceptances.stays(old) && is_new)
    }

    fn add_for(&mut self, cluster: &ClusterId, object: &Object, code: &str, message: String) -> &mut Danger {
        let accepted = self.acceptances.accepts(cluster, object, code);
        let position =
            *self.positions.entry((cluster.clone(), code.to_owned(), message.clone(), accepted)).or_insert_with(|| {
                let allow = (!accepted).then(|| self.acceptances.word_for(cluster, object, code));
                let (objects, commands) = Default::default();
                let danger =
                    Danger { code: code.to_owned(), objects, message, commands, script: None, accepted, allow };
                self.found.push((cluster.clone(), danger));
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

pub(super) fn find<'a>(pairs: &[Pair<'a>], sides: &'a Sides<'a>) -> Judgement {
    let mut findings = Findings {
        sides,
        open: facts::open_in(sides.old),
        established: HashSet::from_iter(
            sides.old.objects().iter().filter(|it| sides.has_run(it)).map(ClusterId::stated_by),
        ),
        acceptances: Acceptances::new(sides),
        positions: BTreeMap::new(),
        found: Vec::new(),
        covers: Covers::new(sides),
        procedures: Vec::new(),
    };
    for pair in pairs {
        findings.tell_of_gate(pair);
        immutable::check(pair, sides, &mut findings);
        kubernetes::check(pair, sides, &mut findings);
        secrets::check(pair, sides, &mut findings);
        facts::check(pair, sides, &mut findings);
        if pair.old.is_some_and(|old| sides.has_run(old)) {
            data::check(pair, &mut findings);
            secrets::check_credentials(pair, sides, &mut findings);
        }
    }
    across::check(pairs, sides, &mut findings);
    versions::check(sides, &mut findings);
    let accepted = findings.found.iter().filter(|(_, it)| it.accepted).map(|(cluster, it)| (cluster, it.code.as_str()));
    let idle_allows = findings.acceptances.idle(&accepted.collect());
    scripts::attach(&mut findings.found, sides);
    Judgement { dangers: findings.found, procedures: findings.procedures, idle_allows }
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
    // An autoscaler could always remove the pods above its minimum. That does no new harm unless they hold data.
    let running = sides.observed.counts.get(&old.id).copied().or(before.most.filter(|_| old.holds_data()));
    let ceiling = running.zip(after.most).filter(|_| after.most < before.most);
    let (before, after) = [before.least.zip(after.least), ceiling].into_iter().flatten().find(|(was, is)| is < was)?;
    Some(format!("from {before} to {after}"))
}
