//! Judges a change to one workload by that workload's facts.

use std::collections::HashMap;

use super::{Findings, awaits_autoscaler, shrinks, spanned};
use crate::diff::clusters::ClusterId;
use crate::diff::side::{Object, Side};
use crate::diff::{Pair, Sides};
use crate::input::{Node, Value};
use crate::k8s::Version;
use crate::k8s::items;
use crate::model::Rule;

type Stated = Rule<String>;

pub(super) fn check<'a>(pair: &Pair<'a>, sides: &Sides<'_>, findings: &mut Findings<'a>) {
    let has_run = pair.old.is_some_and(|old| sides.has_run(old));
    for fact in pair.old.into_iter().filter(|_| has_run).flat_map(Object::each_fact) {
        if let Some(message) = broken(&fact.code, &fact.rule, pair, sides)
            && !findings.is_covered(pair, fact)
        {
            findings.add(pair, &fact.code, message);
        }
    }
    for (code, rule) in pair.new.iter().flat_map(|new| new.rules()) {
        let is_established = findings.established.contains(&pair.cluster);
        let message = brought(rule, pair, sides).or_else(|| deletes_more(rule, pair, sides).filter(|_| is_established));
        if let Some(message) = message.or_else(|| opens(rule, pair, findings)) {
            findings.add(pair, code, message);
        }
    }
}

/// What this change does to pods that are running, as the start of a sentence.
fn interruption(pair: &Pair<'_>, sides: &Sides<'_>) -> Option<String> {
    let scaled = || shrinks(pair, sides).map(|counts| format!("it scales down {counts}"));
    let restarted = || {
        pair.rollout
            .as_ref()
            .map(|it| if it.replaced.is_some() { "its pods restart" } else { "its pods must be restarted" }.to_owned())
    };
    let is_at_work = !sides.observed.idle.contains(&pair.old?.id);
    pair.removed().map(|_| "it is removed".to_owned()).or_else(scaled).or_else(restarted).filter(|_| is_at_work)
}

/// How the change breaks a rule that held before it.
fn broken(code: &str, rule: &Stated, pair: &Pair<'_>, sides: &Sides<'_>) -> Option<String> {
    let now =
        || pair.new.into_iter().flat_map(Object::rules).filter(move |(other, _)| *other == code).map(|(_, rule)| rule);
    let restarts = pair.rollout.as_ref().is_some_and(|rollout| rollout.replaced.is_some())
        && !sides.observed.idle.contains(&pair.latest.id);
    let says_more = |(other, rule): (&str, &Stated)| other == code && matches!(rule, Rule::EphemeralData { .. });
    match rule {
        Rule::HoldsData => pair.removed().map(|_| "it holds data, and is removed or renamed".to_owned()),
        Rule::DeletesClaims => {
            pair.removed().map(|_| "it is removed, and `whenDeleted: Delete` deletes its disks with it".to_owned())
        }
        Rule::EphemeralData { path } => (pair.is_suspended().then(|| "it is suspended".to_owned()))
            .or_else(|| interruption(pair, sides))
            .map(|what| format!("{what}, and the data in {} is lost with the pods", spanned(path))),
        Rule::OnClaim { path } if !now().any(|rule| matches!(rule, Rule::OnClaim { .. })) => {
            left_behind(path, path, pair)
        }
        Rule::NoScaleDown if pair.old?.rules().any(says_more) => None,
        Rule::NoScaleDown if pair.removed().is_some() => Some("it is removed".to_owned()),
        // A restore runs on one pod, and is a danger of its own.
        Rule::NoScaleDown if pair.new?.rules().any(|(_, rule)| matches!(rule, Rule::Keeps { .. })) => None,
        Rule::NoScaleDown => shrinks(pair, sides).map(|counts| format!("it scales down {counts}")),
        Rule::RunsTasks => {
            let handed_over = pair.both().filter(|(old, new)| {
                !sides.old.is_autoscaled(old) && sides.new.is_autoscaled(new) && !awaits_autoscaler(pair, sides)
            });
            let what =
                interruption(pair, sides).or(handed_over.map(|_| "an autoscaler may now remove its pods".to_owned()));
            what.map(|what| format!("{what}, which ends their running work"))
        }
        Rule::RestartIsOutage => restarts.then(|| "it restarts, and no other pod does its work meanwhile".to_owned()),
        Rule::Quorum if restarts => lost_majority(pair.new?, sides),
        Rule::Fixed { what, value, .. } => now().find_map(|rule| match rule {
            Rule::Fixed { what: same, value: new, to }
                if same == what && new != value && to.as_ref().is_none_or(|to| to == new) =>
            {
                Some(format!("{} changes from {} to {}", spanned(what), spanned(value), spanned(new)))
            }
            _ => None,
        }),
        Rule::NotLower { what, value } => now().find_map(|rule| match rule {
            Rule::NotLower { what: same, value: Some(new) } if same == what && value.is_none_or(|old| *new < old) => {
                Some(fall(what, *value, *new))
            }
            _ => None,
        }),
        Rule::OnlyGrows { what, values } => now().find_map(|rule| match rule {
            Rule::OnlyGrows { what: same, values: new } if same == what => {
                let lost: Vec<&str> = values.iter().filter(|value| !new.contains(value)).map(String::as_str).collect();
                (!lost.is_empty()).then(|| format!("{} loses {}", spanned(what), spanned(&lost.join(", "))))
            }
            _ => None,
        }),
        Rule::Version { value, .. } => now().find_map(|rule| match rule {
            Rule::Version { value: new, ends, .. } if !is_one_step(minor(value)?, minor(new)?, ends) => Some(format!(
                "the version goes from {} to {}, which skips a minor release",
                spanned(value),
                spanned(new)
            )),
            _ => None,
        }),
        Rule::NoDowngrade { value } => now().find_map(|rule| match rule {
            Rule::NoDowngrade { value: new } if minor(new)? < minor(value)? => {
                Some(format!("it is downgraded from {} to {}", spanned(value), spanned(new)))
            }
            _ => None,
        }),
        Rule::DataVersion { value, .. } => now().find_map(|rule| match rule {
            Rule::DataVersion { value: new, upgrades: false } if minor(new)? > minor(value)? => Some(format!(
                "the version goes from {} to {}, and nothing upgrades the data",
                spanned(value),
                spanned(new)
            )),
            _ => None,
        }),
        _ => None,
    }
}

/// How a rule that holds after the change makes it dangerous.
fn brought(rule: &Stated, pair: &Pair<'_>, sides: &Sides<'_>) -> Option<String> {
    let kind = std::mem::discriminant(rule);
    // Only facts that we printed say what did not hold.
    let is_new = pair
        .old
        .is_some_and(|old| old.facts.is_some() && !old.rules().any(|(_, it)| std::mem::discriminant(it) == kind));
    match rule {
        Rule::EphemeralData { path } => match pair.old {
            None if pair.latest.found.places.as_ref()?.is_lost_by_default => {
                Some(format!("the data in {} is on an emptyDir, and a restart loses it", spanned(path)))
            }
            Some(old)
                if is_new || old.found.places.as_ref().is_some_and(|it| it.is_known && is_more_ephemeral(pair)) =>
            {
                Some(format!("the data in {} is no longer on a volume that outlives the pod", spanned(path)))
            }
            _ => None,
        },
        // The rest is about what a workload has done.
        Rule::OnClaim { .. } | Rule::NotFrom { .. } | Rule::FaultyInitContainer { .. } if !sides.has_run(pair.old?) => {
            None
        }
        Rule::OnClaim { path } => {
            let before =
                pair.old?.rules().find_map(|(_, it)| if let Rule::OnClaim { path } = it { Some(path) } else { None });
            left_behind(before.unwrap_or(path), path, pair)
        }
        Rule::DeletesClaims if is_new => Some("from now on, deleting it deletes its disks".to_owned()),
        Rule::Keeps { objects } if is_new => Some(format!(
            "a restore begins, and {} objects are left out of the output but must not be pruned",
            objects.len()
        )),
        Rule::CannotFinish if pair.old.is_none_or(|old| old.id != pair.latest.id) => {
            Some("it would run now, and cannot finish".to_owned())
        }
        Rule::NotFrom { first, last } => {
            let (old, new) = (pair.old?.version()?, pair.new?.version()?);
            let is_affected = (Version::leading(first)?..=Version::leading(last)?).contains(&Version::in_tag(old)?);
            (is_affected && old != new)
                .then(|| format!("going from {} to {} takes more than a new image", spanned(old), spanned(new)))
        }
        Rule::FaultyInitContainer { name } => {
            let containers = pair.old?.template()?.at(&["spec", "initContainers"])?.items();
            let had_it = containers.iter().any(|container| container.text_at(&["name"]) == Some(name));
            had_it.then(|| {
                format!("it had the faulty init container {}, and removing it does not undo its effects", spanned(name))
            })
        }
        Rule::ReplacesPods => {
            let new = pair.added()?;
            let selector = new.tree.at(&["spec", "selector", "matchLabels"]);
            let bare =
                sides.old.objects().iter().filter(|it| it.id.is("", "Pod") && it.id.namespace == new.id.namespace);
            let count =
                bare.filter(|pod| crate::diff::side::selects(selector, pod.tree.at(&["metadata", "labels"]))).count();
            (count > 0).then(|| format!("it would start beside the bare pods that do its work now ({count})"))
        }
        Rule::PlainCredentials { variables } => {
            let template = pair.old?.template()?;
            let exposed = variables.iter().find(|name| is_referred(template, name));
            exposed.map(|name| format!("{} came from a reference, and is now in plain text", spanned(name)))
        }
        _ => None,
    }
}

fn is_more_ephemeral(pair: &Pair<'_>) -> bool {
    let count = |workload: Option<&Object>| workload?.found.places.as_ref().map(|places| places.ephemeral().count());
    count(pair.new) > count(pair.old)
}

/// What becomes of the data that the old pods have in `before`, if the new ones do not find it in `after`.
fn left_behind(before: &str, after: &str, pair: &Pair<'_>) -> Option<String> {
    let claim_at = |workload: &Object, path: &str| {
        let pod = workload.pod()?;
        let mut mounts = pod.containers.iter().flat_map(|container| items(&container.volume_mounts));
        let mount = mounts.find(|mount| mount.mount_path.trim_end_matches('/') == path)?;
        let volume = items(&pod.volumes).iter().find(|volume| volume.name == mount.name)?;
        Some((volume.persistent_volume_claim.as_ref()?.claim_name.clone(), mount.sub_path.clone()))
    };
    let (old, new) = pair.both().filter(|_| pair.rollout.is_some())?;
    let data = spanned(before);
    match claim_at(old, before) {
        None => Some(format!("its pods restart, and the data in {data} is on no claim, so it is left behind")),
        Some(was) if claim_at(new, after).as_ref() == Some(&was) => None,
        Some((claim, _)) => Some(format!("the data in {data} is left behind on the claim {}", spanned(&claim))),
    }
}

pub(super) fn open_in(side: &Side) -> HashMap<ClusterId, bool> {
    let mut open = HashMap::new();
    for workload in side.objects() {
        for (_, rule) in workload.rules() {
            if let Rule::Unprotected { is_public, .. } = rule {
                *open.entry(ClusterId::stated_by(workload)).or_default() |= *is_public;
            }
        }
    }
    open
}

/// A workload that joins others which are as open brings nothing new.
fn opens(rule: &Stated, pair: &Pair<'_>, findings: &Findings<'_>) -> Option<String> {
    let Rule::Unprotected { how, is_public } = rule else { return None };
    let as_open = |rule: &Stated| matches!(rule, Rule::Unprotected { is_public: was, .. } if was >= is_public);
    let others_were = findings.open.get(&pair.cluster).is_some_and(|was| was >= is_public);
    let was_so = pair.old.map_or(others_were, |old| old.rules().any(|(_, rule)| as_open(rule)));
    let who = if *is_public { "it is open to the outside, and anyone" } else { "any pod that reaches it" };
    (!was_so).then(|| format!("{who} can log in: {}", spanned(how)))
}

/// Where there was no bound, everything was kept. A workload that an install has yet to reach has the install's.
fn deletes_more(rule: &Stated, pair: &Pair<'_>, sides: &Sides<'_>) -> Option<String> {
    let Rule::Retains { what, value: Some(new) } = rule else { return None };
    let old = match pair.old.filter(|old| old.facts.is_some()) {
        Some(old) => old.rules().find_map(|(_, rule)| match rule {
            Rule::Retains { what: same, value } if same == what => *value,
            _ => None,
        }),
        None => sides.installs.get(&pair.cluster).and_then(|install| install.bound(&pair.latest.id.title(), what)),
    };
    old.is_none_or(|old| *new < old).then(|| fall(what, old, *new))
}

fn fall(what: &str, old: Option<u64>, new: u64) -> String {
    format!("{} falls from {} to {new}", spanned(what), old.map_or("unlimited".to_owned(), |old| old.to_string()))
}

fn is_referred(node: &Node, variable: &str) -> bool {
    (node.text_at(&["name"]) == Some(variable) && node.get("valueFrom").is_some())
        || node.children().any(|(_, child, _)| is_referred(child, variable))
}

/// A rollout takes one pod at a time, unless it is told otherwise.
fn lost_majority(workload: &Object, sides: &Sides<'_>) -> Option<String> {
    let members = sides.new.pods(workload).least?;
    let at_once = match &workload.tree.at(&["spec", "updateStrategy", "rollingUpdate", "maxUnavailable"])?.value {
        Value::Int(count) => *count,
        Value::Text(share) => members.saturating_mul(share.strip_suffix('%')?.parse().ok()?) / 100,
        _ => return None,
    };
    (at_once > 1 && at_once > (members - 1) / 2)
        .then(|| format!("`maxUnavailable` lets {at_once} of its {members} members restart at once"))
}

/// `3.5.7` is `(3, 5)`.
fn minor(version: &str) -> Option<(u32, u32)> {
    Version::in_tag(version).map(Version::minor)
}

/// The next `.0` follows the last minor release of a line, or any of a line that is not known to have ended.
fn is_one_step(from: (u32, u32), to: (u32, u32), ends: &[String]) -> bool {
    let (low, high) = (from.min(to), from.max(to));
    let is_last = ends.iter().filter_map(|end| minor(end)).all(|end| end.0 != low.0 || end <= low);
    (low.0 == high.0 && high.1 - low.1 <= 1) || (high.0 - low.0 == 1 && high.1 == 0 && is_last)
}
