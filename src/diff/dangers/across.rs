//! Judges the facts that tie several workloads together.

use std::collections::{BTreeMap, BTreeSet};

use super::{Findings, spanned};
use crate::diff::clusters::ClusterId;
use crate::diff::side::{Object, Side};
use crate::diff::{Pair, Sides};
use crate::input::Node;
use crate::k8s::Id;
use crate::model::Rule;

pub(super) fn check<'a>(pairs: &[Pair<'a>], sides: &Sides<'_>, findings: &mut Findings<'a>) {
    renamed(pairs, sides, findings);
    reused_names(pairs, sides, findings);
    too_many_removed(pairs, sides, findings);
    disagreements(sides, findings);
    crowded_claims(sides, findings);
}

pub(super) fn stated(side: &Side) -> impl Iterator<Item = (&Object, &str, &Rule<String>)> {
    side.objects().iter().flat_map(|object| object.rules().map(move |(code, rule)| (object, code, rule)))
}

fn renamed(pairs: &[Pair<'_>], sides: &Sides<'_>, findings: &mut Findings<'_>) {
    fn sets(object: Option<&Object>) -> impl Iterator<Item = (&str, &str)> {
        let rules = object.into_iter().flat_map(Object::rules);
        rules.filter_map(
            |(code, rule)| if let Rule::KeepsName { set } = rule { Some((code, set.as_str())) } else { None },
        )
    }
    let mut added: BTreeMap<(&str, &str), Vec<&Pair<'_>>> = BTreeMap::new();
    for pair in pairs {
        sets(pair.added()).for_each(|set| added.entry(set).or_default().push(pair));
    }
    for pair in pairs {
        for set in sets(pair.removed().filter(|old| sides.has_run(old))) {
            let mut others = added.get(&set).into_iter().flatten();
            if let Some(other) = others.find(|other| findings.may_succeed(&pair.cluster, &other.cluster)) {
                let Id { namespace, name, .. } = &other.latest.id;
                findings.add(
                    pair,
                    set.0,
                    format!(
                        "{} takes its place, under another name and with none of its data",
                        spanned(&format!("{namespace}/{name}"))
                    ),
                );
            }
        }
    }
}

/// Neither side records who has left a set, so only in a set that is still being made is a name sure to be unused.
fn reused_names<'a>(pairs: &[Pair<'a>], sides: &Sides<'_>, findings: &mut Findings<'a>) {
    let running: BTreeSet<(ClusterId, &str)> = stated(sides.old)
        .filter(|(workload, ..)| sides.has_run(workload))
        .filter_map(|(workload, _, rule)| match rule {
            Rule::KeepsName { set } => Some((ClusterId::stated_by(workload), set.as_str())),
            _ => None,
        })
        .collect();
    for pair in pairs.iter().filter(|pair| !sides.installs.contains_key(&pair.cluster)) {
        // A member that leaves takes its Service along. If that is still there, the workload was only deleted by hand.
        let has_service = |new: &&Object| sides.old.get(&new.id.beside("", "Service", &new.id.name)).is_some();
        for fact in pair.added().filter(|new| !has_service(new)).into_iter().flat_map(Object::each_fact) {
            if matches!(&fact.rule, Rule::NeedsUnusedName { set } if running.contains(&(pair.cluster.clone(), set)))
                && !findings.is_covered(pair, fact)
            {
                findings.add(
                    pair,
                    &fact.code,
                    "it joins a running cluster, and a member that was removed may have had its name",
                );
            }
        }
    }
}

/// The side that can spare fewer counts: the change may take copies away too.
fn too_many_removed<'a>(pairs: &[Pair<'a>], sides: &Sides<'_>, findings: &mut Findings<'a>) {
    let mut sets: BTreeMap<(&ClusterId, &str, &str), (u64, Vec<&Pair<'_>>)> = BTreeMap::new();
    for pair in pairs {
        for fact in pair.old.into_iter().chain(pair.new).flat_map(Object::each_fact) {
            if let Rule::Redundant { set, spare } = &fact.rule {
                let (least, removed) = sets.entry((&pair.cluster, &fact.code, set)).or_insert((*spare, Vec::new()));
                *least = (*least).min(*spare);
                if pair.removed().is_some_and(|old| sides.has_run(old)) && !findings.is_covered(pair, fact) {
                    removed.push(pair);
                }
            }
        }
    }
    for ((_, code, _), (spare, removed)) in sets {
        let message = match spare {
            _ if removed.len() as u64 <= spare => continue,
            0 => "it is removed, and nothing moves its data away first".to_owned(),
            _ => format!(
                "this removes {} of the members that hold the data, and at most {spare} can go at once",
                removed.len()
            ),
        };
        for pair in removed {
            findings.add(pair, code, message.clone());
        }
    }
}

type Opinions<'a> = BTreeMap<(&'a str, &'a str, &'a str), Vec<(&'a Object, &'a str)>>;

fn disagreements(sides: &Sides<'_>, findings: &mut Findings<'_>) {
    fn opinions(side: &Side) -> Opinions<'_> {
        let mut all = Opinions::new();
        for (workload, code, rule) in stated(side) {
            if let Rule::Agrees { what, value } = rule {
                all.entry((&workload.id.namespace, code, what)).or_default().push((workload, value));
            }
        }
        all
    }
    let before = opinions(sides.old);
    for (key @ (_, code, what), holders) in opinions(sides.new) {
        let values: BTreeSet<&str> = holders.iter().map(|(_, value)| *value).collect();
        let was = |workload: &Object, value: &str| {
            before.get(&key).into_iter().flatten().any(|(old, it)| old.id == workload.id && *it == value)
        };
        let listed: Vec<String> = values.iter().map(|value| spanned(value)).collect();
        for (workload, _) in holders.iter().filter(|(workload, value)| values.len() > 1 && !was(workload, value)) {
            let message = format!("the namespace's servers now differ in {}: {}", spanned(what), listed.join(", "));
            findings.add_for(&ClusterId::stated_by(workload), workload, code, message);
        }
    }
}

/// For each claim that lacks the modes for it: who mounts it, under which code, and with how many pods in all.
type Users<'a> = BTreeMap<Id, (Vec<(&'a Object, &'a str)>, i64)>;

fn crowded_claims(sides: &Sides<'_>, findings: &mut Findings<'_>) {
    fn users(side: &Side) -> Users<'_> {
        let mut users = Users::new();
        for (workload, code, rule) in stated(side) {
            let Rule::SharesClaim { claim, modes } = rule else { continue };
            let id = workload.id.beside("", "PersistentVolumeClaim", claim);
            let Some(given) = side.get(&id).and_then(|claim| claim.tree.at(&["spec", "accessModes"])) else { continue };
            if !given.items().iter().filter_map(Node::text).any(|mode| modes.iter().any(|wanted| wanted == mode)) {
                let (workloads, pods) = users.entry(id).or_default();
                workloads.push((workload, code));
                *pods = pods.saturating_add(side.pods(workload).most.unwrap_or(2));
            }
        }
        users
    }
    let before = users(sides.old);
    for (claim, (workloads, pods)) in users(sides.new) {
        for (workload, code) in
            workloads.into_iter().filter(|_| pods > before.get(&claim).map_or(1, |(_, pods)| *pods).max(1))
        {
            let message = format!("{pods} pods will mount {}, which only one node can use", spanned(&claim.name));
            findings.add_for(&ClusterId::stated_by(workload), workload, code, message);
        }
    }
}
