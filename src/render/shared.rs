//! Merges the copies of an object that several custom resources need.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::formats::yaml::encode;
use crate::k8s::Resource;
use crate::model::Generated;

/// A patched copy stands for the others. Copies that are patched differently both stay, for the
/// checks to report.
pub(super) fn print_once(all: Vec<Generated<'_>>) -> Vec<Generated<'_>> {
    let mut kept: Vec<Generated> = Vec::with_capacity(all.len());
    let mut positions = HashMap::new();
    for mut one in all {
        let resource = &one.object.resource;
        if one.object.shared {
            match positions.entry((resource.kind(), resource.namespace().to_owned(), resource.name().to_owned())) {
                Entry::Vacant(free) => drop(free.insert(kept.len())),
                Entry::Occupied(taken) => {
                    let first = &mut kept[*taken.get()];
                    if first.patches.is_empty() || one.patches.is_empty() || are_alike(first, &one) {
                        if first.patches.is_empty() && !one.patches.is_empty() {
                            std::mem::swap(first, &mut one);
                        }
                        add_subjects(&mut first.object.resource, one.object.resource);
                        continue;
                    }
                }
            }
        }
        kept.push(one);
    }
    kept
}

/// But for whom they bind.
fn are_alike(one: &Generated<'_>, other: &Generated<'_>) -> bool {
    let [one, other] = [one, other].map(|it| {
        let mut tree = encode(&it.object.resource);
        tree.entries_mut().retain(|entry| entry.key != "subjects");
        tree
    });
    one == other
}

fn add_subjects(kept: &mut Resource, copy: Resource) {
    let (Resource::RoleBinding(kept), Resource::RoleBinding(copy)) = (kept, copy) else { return };
    let subjects = kept.subjects.get_or_insert_default();
    for subject in copy.subjects.into_iter().flatten() {
        if !subjects.contains(&subject) {
            subjects.push(subject);
        }
    }
}
