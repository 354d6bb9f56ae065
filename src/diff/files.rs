//! Compares two versions of a ConfigMap or Secret. A config file is compared by key if its format is known, and
//! otherwise by line.

use std::collections::BTreeMap;

use super::comparison::{Change, Fate};
use super::fields::{self, between, fate};
use super::lines;
use super::masking::{self, Mask};
use super::side::Object;
use crate::diagnostic::visible;
use crate::input::{Data, parse_config};

/// The bytes under each key, whichever field holds them.
fn contents(holder: Option<&Object>) -> BTreeMap<&str, Vec<u8>> {
    let Some(holder) = holder else { return BTreeMap::new() };
    let values = Data::values_in(&holder.tree, &holder.id.group, &holder.id.kind);
    values.into_iter().map(|(key, bytes)| (key, bytes.into_owned())).collect()
}

/// The changes under the keys that are `wanted`.
pub(super) fn of_holder(
    old: Option<&Object>,
    new: Option<&Object>,
    wanted: impl Fn(&str) -> bool,
    mask: &Mask,
) -> Vec<Change> {
    let is_secret = old.into_iter().chain(new).any(masking::is_secret);
    let (before, after) = (contents(old), contents(new));
    let keys = after.keys().chain(before.keys().filter(|key| !after.contains_key(*key)));
    let mut changes = Vec::new();
    for &key in keys.filter(|key| before.get(*key) != after.get(*key) && wanted(key)) {
        let (old, new) = (before.get(key), after.get(key));
        let unshown = || Change::hidden(format!("data.{}", visible(key)), fate(old.is_some(), new.is_some()));
        let texts = [old, new].map(|bytes| bytes.map(|bytes| std::str::from_utf8(bytes)).transpose());
        match texts {
            [Ok(old), Ok(new)] if !is_secret => {
                changes.extend(of_text(key, old, new, mask).unwrap_or_else(|| vec![unshown()]))
            }
            _ => changes.push(unshown()),
        }
    }
    changes
}

/// `None` for what is better just named: a whole file that comes or goes, or a credential.
fn of_text(key: &str, old: Option<&str>, new: Option<&str>, mask: &Mask) -> Option<Vec<Change>> {
    let is_one_line = old.iter().chain(&new).all(|text| !text.trim_end().contains('\n'));
    let as_value = || {
        let is_shown = old.iter().chain(&new).all(|text| mask.shows(key, text.trim_end(), false));
        is_shown.then(|| vec![between(&format!("data.{}", visible(key)), old, new)])
    };
    if mask.suspects(key) {
        return as_value();
    }
    let trees = old.zip(new).and_then(|(old, new)| parse_config(key, old).zip(parse_config(key, new)));
    let mut changes = match (trees, old.zip(new)) {
        (Some((old, new)), _) => {
            let all = fields::of_values(&old, &new, mask);
            let rest = lines::rest(all.len());
            all.into_iter().take(lines::MOST_LISTED).chain(rest).collect()
        }
        _ if is_one_line => return as_value(),
        (None, both) => both.map(|(old, new)| lines::compare("", old, new, mask))?,
    };
    if changes.is_empty() {
        // The bytes differ, so whoever reads the file restarts all the same.
        changes.push(Change::hidden("only comments, order or layout".to_owned(), Fate::Changed));
    }
    changes.iter_mut().for_each(|change| change.file = Some(visible(key)));
    Some(changes)
}
