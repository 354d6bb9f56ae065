//! Tidies a document that is passed through.

use crate::input::{Document, Entry, Node, Value};
use crate::k8s::scope;
use crate::model::annotations::LAST_APPLIED;

/// What `kubectl get` adds. Applying some of these again fails, and the rest is noise.
const SERVER_METADATA: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// The document in its namespace, with its keys in order, less what an export adds.
pub(crate) fn tidy(document: &Document) -> Node {
    let mut root = document.root.clone();
    if document.is_encrypted() {
        // SOPS authenticates every value, in the order that they stand in.
        return root;
    }
    root.entries_mut().retain(|entry| entry.key != "status" && !entry.node.is_null());
    let metadata = root.reach(&["metadata"]);
    if !document.namespace.is_empty() {
        *metadata.reach(&["namespace"]) = document.namespace.as_str().into();
    }
    for entry in &document.bookkeeping {
        *metadata.reach(&["annotations", &entry.key]) = entry.node.clone();
    }
    if metadata.at(&["annotations", LAST_APPLIED]).is_some() {
        metadata.reach(&["annotations"]).entries_mut().retain(|entry| entry.key != LAST_APPLIED);
    }
    metadata.rewrite(&mut drop_nulls);
    let is_empty_map = |entry: &Entry| entry.node.is_map() && entry.node.entries().is_empty();
    metadata.entries_mut().retain(|entry| !SERVER_METADATA.contains(&entry.key.as_str()) && !is_empty_map(entry));

    // In a custom resource a null may mean something, as in a HelmRelease's values.
    let is_built_in = scope::is_built_in(document.group());
    root.rewrite(&mut |node| {
        if is_built_in {
            drop_nulls(node);
        }
        if let Value::Map(_) = node.value {
            Entry::sort(node.entries_mut());
        }
    });
    root
}

fn drop_nulls(node: &mut Node) {
    if node.is_map() {
        node.entries_mut().retain(|entry| !entry.node.is_null());
    }
}
