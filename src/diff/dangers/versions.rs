//! Judges the order in which the workloads of a cluster change their versions.

use super::across::stated;
use super::{Findings, spanned};
use crate::diff::Sides;
use crate::diff::clusters::ClusterId;
use crate::diff::side::Object;
use crate::k8s::{Id, image};
use crate::model::Rule;

/// A workload before and after the change. It has no old side if it has never run.
type Versions<'a> = (Option<&'a Object>, &'a Object);

pub(super) fn check(sides: &Sides<'_>, findings: &mut Findings<'_>) {
    let both = |id: &Id| Some((sides.old.get(id).filter(|old| sides.has_run(old)), sides.new.get(id)?));
    for (workload, code, rule) in stated(sides.new) {
        let (others, judge): (_, fn(Versions<'_>, Versions<'_>) -> Option<String>) = match rule {
            Rule::Version { after, .. } => (after, out_of_turn),
            Rule::NotNewer { than } => (than, newer),
            _ => continue,
        };
        for other in others.iter().map(|name| Id { name: name.into(), ..workload.id.clone() }) {
            if let Some(message) = both(&workload.id).zip(both(&other)).and_then(|(own, other)| judge(own, other)) {
                findings.add_for(&ClusterId::stated_by(workload), workload, code, message);
            }
        }
    }
}

/// A workload that is to rise last must not pass the others. One sync changes it before them.
fn out_of_turn((old, new): Versions<'_>, (other_old, other): Versions<'_>) -> Option<String> {
    let [was, is, other_was, other_is] = [old?, new, other_old?, other].map(Object::minor_version);
    let (was, is, other_was, other_is, name) = (was?, is?, other_was?, other_is?, spanned(&other.id.name));
    if is > was && is > other_was {
        return Some(format!("it is upgraded to {}.{}, but {name} must be upgraded first", is.0, is.1));
    }
    (other_is < other_was && other_is < is)
        .then(|| format!("it must be downgraded to {}.{} before {name} is", other_is.0, other_is.1))
}

/// The other may wait for a person to restart it, so its old image counts too.
fn newer((old, new): Versions<'_>, (other_old, other): Versions<'_>) -> Option<String> {
    let is_same = |one: &Object, other: &Object| image::is_same(&one.found.image, &other.found.image);
    let (own_stays, name) = (old.is_some_and(|old| is_same(old, new)), spanned(&other.id.name));
    if own_stays && other_old.is_some_and(|it| is_same(it, other)) {
        return None;
    }
    other_old.filter(|_| !own_stays).into_iter().chain([other]).filter(|it| !is_same(new, it)).find_map(|it| match new
        .minor_version()
        .zip(it.minor_version())
    {
        Some((is, theirs)) => {
            let was_so = old.and_then(Object::minor_version) == Some(is)
                && other_old.and_then(Object::minor_version) == Some(theirs);
            (is > theirs && !was_so)
                .then(|| format!("it runs {}.{} while {name} runs {}.{}", is.0, is.1, theirs.0, theirs.1))
        }
        None => (old.is_some() && !own_stays)
            .then(|| format!("its image changes, and the tags do not show whether it is newer than {name}")),
    })
}
