//! Explains why pods restart by what the user edited: a field of the pod, or a key of a config file.

use std::collections::BTreeMap;

use super::comparison::{Change, Fate};
use super::side::Object;
use super::{Sides, files};
use crate::diagnostic::visible;
use crate::input::Store;
use crate::model::annotations::{CONFIG_HASH, IGNORE_KEYS, SECRET_HASH, ignores};
use crate::render::reads::{Keys, reads};

/// `changes` are the workload's own.
pub(super) fn of(old: &Object, new: &Object, changes: &[Change], sides: &Sides<'_>) -> Vec<String> {
    let is_cause =
        |change: &&Change| !change.is_hash() && change.is_under(if new.runs_pods() { "spec.template" } else { "spec" });
    let short = |change: &Change| {
        let path = ["spec.template.spec.", "spec.template.metadata.", "spec."]
            .iter()
            .find_map(|it| change.path.strip_prefix(it));
        Change { path: path.unwrap_or(&change.path).to_owned(), ..change.clone() }.to_string()
    };
    let own: Vec<String> = changes.iter().filter(is_cause).map(short).collect();
    let mut causes = Vec::new();
    for (store, hash) in [(Store::ConfigMap, CONFIG_HASH), (Store::Secret, SECRET_HASH)] {
        if let Some(change) = changes.iter().find(|change| change.path.ends_with(hash)) {
            let found = in_holders(store, old, new, sides);
            // A hash also moves with a mount or a variable, and that is a cause already.
            if found.is_empty() && own.is_empty() {
                let kind = store.kind();
                causes.push(match change.fate {
                    Fate::Added => format!("its pods gain a hash of the {kind}s that they read"),
                    _ => format!("the hash of a {kind} that it reads changed, for a reason outside this comparison"),
                });
            }
            causes.extend(found);
        }
    }
    causes.extend(own);
    if causes.is_empty() {
        let releases =
            changes.iter().filter(|change| change.is_under("spec.updateStrategy") || change.is_under("spec.paused"));
        causes.extend(
            releases
                .map(|change| format!("{}, which restarts any pod that still has an older template", short(change))),
        );
    }
    causes
}

/// The keys that a workload reads, by the name of what holds them. `None` stands for all.
fn read_keys(workload: &Object, store: Store) -> BTreeMap<String, Vec<Option<String>>> {
    let mut found: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for read in workload.pod().iter().flat_map(reads).filter(|read| read.store == store) {
        found.entry(read.name.to_owned()).or_default().push(match read.keys {
            Keys::All => None,
            Keys::Needed(key) | Keys::SubPath(key) | Keys::Maybe(key) => Some(key.to_owned()),
        });
    }
    found
}

/// What differs in the ConfigMaps or Secrets that both workloads read.
pub(super) fn in_holders(store: Store, old: &Object, new: &Object, sides: &Sides<'_>) -> Vec<String> {
    let (read_before, read_after) = (read_keys(old, store), read_keys(new, store));
    let mut causes = Vec::new();
    for (name, keys) in read_after.iter().filter(|(name, _)| read_before.contains_key(*name)) {
        let title = format!("{}/{}", store.kind(), visible(name));
        let (before, after) = match (sides.old.holder(&old.id, store, name), sides.new.holder(&new.id, store, name)) {
            (Some(before), Some(after)) => (before, after),
            (None, None) => continue,
            (before, _) => {
                causes.push(format!("{title} is {} in the input", if before.is_none() { "now" } else { "no longer" }));
                continue;
            }
        };
        let [ignored_before, ignored] =
            [before, after].map(|holder| holder.annotation(IGNORE_KEYS).unwrap_or_default());
        if ignored_before != ignored {
            causes.push(format!("{title}: {IGNORE_KEYS} changed"));
        }
        let counts = |key: &str| {
            keys.iter().any(|read| read.as_deref().is_none_or(|read| read == key)) && !ignores(ignored, key)
        };
        let changes = files::of_holder(Some(before), Some(after), counts, &sides.mask);
        causes.extend(
            changes
                .iter()
                .map(|change| if change.file.is_some() { change.to_string() } else { format!("{title}: {change}") }),
        );
    }
    causes
}
