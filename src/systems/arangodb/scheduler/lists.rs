//! Merges lists and maps as the operator does, both between two profiles and onto a workload.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use k8s_openapi::api::core::v1::{Toleration, VolumeMount};

use crate::k8s::{items, list};

/// Each of `added` takes the place of the first item that has its key, or else goes last.
pub(crate) fn upsert<T: Clone, K: Eq + Hash>(base: &mut Option<Vec<T>>, added: &Option<Vec<T>>, key: fn(&T) -> K) {
    if items(added).is_empty() {
        return;
    }
    let all = base.get_or_insert_default();
    let mut positions: HashMap<K, usize> = all.iter().map(key).enumerate().map(|(at, key)| (key, at)).rev().collect();
    for item in items(added) {
        let position = *positions.entry(key(item)).or_insert(all.len());
        match all.get_mut(position) {
            Some(old) => old.clone_from(item),
            None => all.push(item.clone()),
        }
    }
}

pub(super) fn append<T: Clone>(base: &mut Option<Vec<T>>, added: &Option<Vec<T>>) {
    *base = list(base.take().into_iter().flatten().chain(items(added).iter().cloned()));
}

pub(super) fn overlay<V: Clone>(base: &mut Option<BTreeMap<String, V>>, added: &Option<BTreeMap<String, V>>) {
    for (key, value) in added.iter().flatten() {
        base.get_or_insert_default().insert(key.clone(), value.clone());
    }
}

pub(super) fn mount_key(mount: &VolumeMount) -> (String, String) {
    (mount.name.clone(), mount.mount_path.clone())
}

/// All but its seconds.
pub(crate) fn toleration_key(it: &Toleration) -> [String; 4] {
    [&it.key, &it.effect, &it.operator, &it.value].map(|text| text.clone().unwrap_or_default())
}
