//! Sorts the finished objects into the order that they are printed in.

use super::Item;

/// Within a wave, what others refer to comes first, so that `kubectl apply` works in one go.
/// Other kinds follow by name.
const KINDS_IN_ORDER: [&str; 13] = [
    "Namespace",
    "CustomResourceDefinition",
    "PriorityClass",
    "StorageClass",
    "ServiceAccount",
    "ClusterRole",
    "ClusterRoleBinding",
    "Role",
    "RoleBinding",
    "Secret",
    "ConfigMap",
    "PersistentVolumeClaim",
    "Service",
];

pub(crate) fn rank_of_kind(kind: &str) -> usize {
    KINDS_IN_ORDER.iter().position(|known| *known == kind).unwrap_or(KINDS_IN_ORDER.len())
}

/// It looks only at what is printed, so that rendering the output keeps its order.
pub(super) fn sort(items: &mut [Item]) {
    items.sort_by_cached_key(|item| {
        let id = item.id.clone();
        let rank = rank_of_kind(&id.kind);
        // Only objects with a `generateName` can be alike in all else.
        let unnamed = item.is_unnamed().then(|| serde_json::to_string(&item.tree).ok());
        (item.wave(), rank, id.kind, id.namespace, id.name, id.group, unnamed)
    });
}
