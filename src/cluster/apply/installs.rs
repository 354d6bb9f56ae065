//! Finds the resources whose first apply has not ended. Such a one has some of its workloads, and so looks
//! like a running cluster to which the rest is being added. The inventory says that it is none.

use std::collections::{BTreeMap, BTreeSet};

use crate::cluster::set::{Desired, Live};
use crate::diff::{Install, facts_of};
use crate::input::Node;
use crate::model::Rule;

/// What to record before the first write: those that have no workload of ours yet, and those on record.
pub(super) fn unfinished(desired: &Desired, live: &Live) -> Vec<Install> {
    let mut running = BTreeSet::new();
    for workload in live.objects.values().filter(|it| it.id.has_pods()) {
        running.extend(workload.facts.as_ref().map(|stated| (workload.id.namespace.to_string(), stated.owner.clone())));
    }
    let key = |install: &Install| (install.namespace.clone(), install.owner.clone());
    let recorded: BTreeMap<_, _> = live.inventory.installs.iter().map(|install| (key(install), install)).collect();
    let described: Vec<Install> = described(desired).collect();
    let gone = &running - &described.iter().map(key).collect();
    let unfinished = |install: Install| match recorded.get(&key(&install)) {
        _ if !running.contains(&key(&install)) => Some(Install { replaces: gone.iter().cloned().collect(), ..install }),
        Some(begun) => Some(Install { replaces: begun.replaces.clone(), ..no_stricter_than(install, begun) }),
        None => None,
    };
    described.into_iter().filter_map(unfinished).collect()
}

/// Each resource of the input.
fn described(desired: &Desired) -> impl Iterator<Item = Install> {
    let mut all: BTreeMap<(&str, &str), Install> = BTreeMap::new();
    for (id, tree, stated) in desired.objects.iter().filter_map(|it| Some((&it.id, &it.tree, it.facts.as_ref()?))) {
        let install = all.entry((&id.namespace, &stated.owner)).or_insert_with(|| Install {
            namespace: id.namespace.to_string(),
            owner: stated.owner.clone(),
            retains: BTreeMap::new(),
            replaces: Vec::new(),
        });
        if stated.facts.iter().any(|fact| matches!(fact.rule, Rule::Retains { .. })) {
            install.retains.insert(id.title(), bounds_of(tree));
            install.retains.retain(|_, bounds| !bounds.is_empty());
        }
    }
    all.into_values()
}

/// It may have taken in data under any input since it began, so a bound on record only rises or goes.
fn no_stricter_than(mut install: Install, begun: &Install) -> Install {
    for (workload, bounds) in &mut install.retains {
        bounds.retain(|what, value| begun.bound(workload, what).map(|first| *value = first.max(*value)).is_some());
    }
    install.retains.retain(|_, bounds| !bounds.is_empty());
    install
}

/// The `retains` bounds of one generated workload, by their `what`.
fn bounds_of(workload: &Node) -> BTreeMap<String, u64> {
    let bound = |rule| if let Rule::Retains { what, value } = rule { Some((what, value?)) } else { None };
    facts_of(workload).into_iter().filter_map(|fact| bound(fact.rule)).collect()
}
