//! Gives the state of one object, and the reason for it.

use serde::Serialize;

use crate::cluster::client::ApiObject;
use crate::cluster::rollout::readiness::{Readiness, readiness_for, scaled_down};
use crate::cluster::set::drift::{SyncState, as_input, sync_state};
use crate::cluster::set::{DesiredObject, PART_OF, Set};
use crate::input::{Entry, Node, Value};

/// A detail names this many fields.
const MOST_FIELDS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&'static str")]
pub(super) enum State {
    Ready,
    Updating,
    /// Its pods have the right template, and not all of them are up.
    Unready,
    Failed,
    Blocked,
    ManualRestart,
    Drifted,
    Missing,
}

impl From<State> for &'static str {
    fn from(state: State) -> &'static str {
        match state {
            State::Ready => "ready",
            State::Updating => "updating",
            State::Unready => "unready",
            State::Failed => "failed",
            State::Blocked => "blocked",
            State::ManualRestart => "manual-restart",
            State::Drifted => "drifted",
            State::Missing => "missing",
        }
    }
}

impl State {
    /// Whether later steps wait for it.
    pub fn is_awaited(self) -> bool {
        matches!(self, State::Updating | State::Unready | State::Failed)
    }
}

/// The last is whether the input has a change for it, which an earlier step may be holding up.
pub(super) fn of(wanted: &DesiredObject, live: Option<&ApiObject>, set: &Set) -> (State, String, bool) {
    let Some(live) = live else { return (State::Missing, String::new(), true) };
    if live.is_being_deleted() {
        return (State::Drifted, "it is being deleted".to_owned(), false);
    }
    if !wanted.is_shared() && live.metadata.labels.contains_key(PART_OF) && !set.has(live) {
        return (State::Drifted, "it belongs to another set, so check `--name` and `-n`".to_owned(), false);
    }
    let (state, detail) = match (sync_state(wanted, live, set), readiness_for(wanted, live)) {
        (SyncState::Changed, _) if !wanted.is_shared() && !set.has(live) => {
            (State::Drifted, "this set has never applied it".to_owned())
        }
        (SyncState::Changed, _) => return (State::Drifted, differences("the input has changed", wanted, live), true),
        (SyncState::Drifted, _) => (State::Drifted, differences("it was changed in the cluster", wanted, live)),
        (_, Readiness::Failed(why)) => (State::Failed, why),
        (SyncState::Rolling, Readiness::Waiting(why)) => (State::Updating, why),
        (SyncState::Rolling, _) => {
            (State::Updating, "`apply` restarts its pods one at a time, and has not finished".to_owned())
        }
        (_, Readiness::Waiting(why))
            if (live.is_rolled_out() && live.is_observed()) || scaled_down(wanted, live).is_some() =>
        {
            (State::Unready, why)
        }
        (_, Readiness::Waiting(why)) => (State::Updating, why),
        (_, Readiness::ByHand(why)) => (State::ManualRestart, why),
        (_, Readiness::Ready) if live.is_suspended() => (State::Ready, "it is suspended, and has no pods".to_owned()),
        (_, Readiness::Ready) => (State::Ready, String::new()),
    };
    (state, detail, false)
}

/// `what`, and where. No value is shown, so none needs to be hidden.
fn differences(what: &str, wanted: &DesiredObject, live: &ApiObject) -> String {
    let mut paths = Vec::new();
    differing(&wanted.tree, &as_input(live, &wanted.tree), "", &mut paths);
    // A changed fact or hash comes with the change that caused it.
    paths.sort_by_key(|path| path.contains(".annotations."));
    let more = paths.len().saturating_sub(MOST_FIELDS);
    paths.truncate(MOST_FIELDS);
    paths.extend((more > 0).then(|| format!("and {more} more")));
    if paths.is_empty() { what.to_owned() } else { format!("{what}: {}", paths.join(", ")) }
}

fn differing(wanted: &Node, live: &Node, path: &str, found: &mut Vec<String>) {
    match (&wanted.value, &live.value) {
        // What only the live object has may be a default.
        (Value::Map(fields), Value::Map(_)) => {
            for Entry { key, node, .. } in fields.iter() {
                let dot = if path.is_empty() { "" } else { "." };
                differing(node, &live[key], &format!("{path}{dot}{key}"), found);
            }
        }
        (Value::List(items), Value::List(others)) if items.len() == others.len() => {
            for (index, (item, other)) in items.iter().zip(others.iter()).enumerate() {
                differing(item, other, &format!("{path}[{index}]"), found);
            }
        }
        _ => found.extend((wanted != live).then(|| path.to_owned())),
    }
}
