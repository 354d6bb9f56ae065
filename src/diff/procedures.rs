//! Says what is done to the members and the data in a change that needs no person: members join, a version rises,
//! or the pods stop for a while.

use super::comparison::Procedure;
use super::dangers::spanned;
use super::{Pair, Sides};
use crate::model::Rule;

/// `was_there` says whether the workload's resource is on the old side.
pub(super) fn of(pair: &Pair<'_>, sides: &Sides<'_>, was_there: bool) -> impl Iterator<Item = Procedure> {
    let procedure = |(name, message): (&str, _)| Procedure {
        name: name.to_owned(),
        objects: vec![pair.latest.id.title()],
        message,
    };
    let is_ours = pair.latest.facts.is_some() && pair.latest.runs_pods() && was_there;
    let found = is_ours.then(|| [joining(pair, sides), upgrade(pair), suspension(pair)]);
    found.into_iter().flatten().flatten().map(procedure)
}

fn joining(pair: &Pair<'_>, sides: &Sides<'_>) -> Option<(&'static str, String)> {
    let new = pair.new.filter(|new| new.holds_data() || new.found.places.is_some())?;
    let (before, after) = (pair.old.map_or(Some(0), |old| sides.old.pods(old).least)?, sides.new.pods(new).least?);
    (after > before)
        .then(|| ("join", format!("its pods go from {before} to {after}, and the new ones join the cluster")))
}

fn upgrade(pair: &Pair<'_>) -> Option<(&'static str, String)> {
    let (old, new) = pair.both()?;
    let (was, is) = old.minor_version().zip(new.minor_version()).filter(|(was, is)| was != is)?;
    let code = new.rules().find(|(_, rule)| matches!(rule, Rule::Version { .. } | Rule::NotNewer { .. }));
    let see =
        code.map(|(code, _)| format!("; see {}", spanned(&format!("offprint explain {code}")))).unwrap_or_default();
    let message = format!("its pods go from {}.{} to {}.{} as they restart{see}", was.0, was.1, is.0, is.1);
    Some((if is > was { "upgrade" } else { "downgrade" }, message))
}

fn suspension(pair: &Pair<'_>) -> Option<(&'static str, String)> {
    match pair.both().map(|(old, new)| [old, new].map(|it| it.suspended_pods().is_some()))? {
        [false, true] => Some(("suspend", "the pods stop, and the claims stay".to_owned())),
        [true, false] => Some(("resume", "the pods start again".to_owned())),
        _ => None,
    }
}
