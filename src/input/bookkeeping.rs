//! Sets aside the annotations by which kustomize and Helm follow a document through a pipeline. They hold file names
//! and positions, so nothing that we generate may see them.

use super::{Entry, Node};

const PREFIXES: [&str; 5] = [
    "internal.config.kubernetes.io/",
    "config.kubernetes.io/",
    "config.k8s.io/",
    "kustomize.config.k8s.io/",
    "postrenderer.helm.sh/",
];

/// Takes them off the object `root`, and leaves it as its author wrote it.
pub(super) fn take(root: &mut Node) -> Vec<Entry> {
    let is_bookkeeping =
        |entry: &Entry| PREFIXES.iter().any(|prefix| entry.key.starts_with(prefix)) && entry.node.text().is_some();
    if !root.at(&["metadata", "annotations"]).is_some_and(|all| all.entries().iter().any(is_bookkeeping)) {
        return Vec::new();
    }
    let annotations = root.reach(&["metadata", "annotations"]).entries_mut();
    let taken = annotations.extract_if(.., |entry| is_bookkeeping(entry)).collect();
    if annotations.is_empty() {
        root.reach(&["metadata"]).entries_mut().retain(|entry| entry.key != "annotations");
    }
    taken
}
