//! Adds the annotations without which Argo CD could not apply an object, or Flux would alter it.

use super::{Item, guard};
use crate::input::Node;
use crate::model::annotations::{ARGO_SYNC_OPTIONS, FLUX_SUBSTITUTE};

/// Client-side apply copies an object into an annotation, and an object's annotations may hold
/// 262,144 bytes. The rest is room for what is added later: warnings, and Argo CD's tracking.
const MOST_FOR_CLIENT_SIDE: usize = 240_000;

/// A choice that the user has made stands.
pub(super) fn annotate(item: &mut Item) {
    // Variables in an object that is passed through may be meant for Flux.
    if (item.is_generated() || guard::is_part(&item.tree)) && has_variable(&item.tree) {
        item.annotate_if_unset(FLUX_SUBSTITUTE, "disabled");
    }
    if 2 * most_json(&item.tree) > MOST_FOR_CLIENT_SIDE && size_when_applied(&item.tree) > MOST_FOR_CLIENT_SIDE {
        let given = item.annotation(ARGO_SYNC_OPTIONS).unwrap_or_default().trim_matches([' ', ',']);
        if !given.contains("ServerSideApply=") && !given.contains("Replace=true") {
            let options = format!("{given},ServerSideApply=true");
            item.annotate(ARGO_SYNC_OPTIONS, options.trim_start_matches(','));
        }
    }
}

fn has_variable(node: &Node) -> bool {
    let has_one = |text: &str| text.as_bytes().contains(&b'$') && text.contains("${");
    node.text().is_some_and(has_one)
        || node.entries().iter().any(|entry| has_one(&entry.key) || has_variable(&entry.node))
        || node.items().iter().any(has_variable)
}

/// A bound on its length as JSON, which spares nearly all objects the writing of that.
fn most_json(node: &Node) -> usize {
    let entries = node.entries().iter().map(|entry| 6 * entry.key.len() + most_json(&entry.node));
    32 + 6 * node.text().map_or(0, str::len) + entries.chain(node.items().iter().map(most_json)).sum::<usize>()
}

fn size_when_applied(tree: &Node) -> usize {
    let to_json = |node: Option<&Node>| serde_json::to_string(&node).unwrap_or_default();
    let json = to_json(Some(tree));
    // Go writes each of these as an escape of six bytes.
    let escapes = json.bytes().filter(|byte| matches!(byte, b'<' | b'>' | b'&')).count();
    json.len() + 5 * escapes + to_json(tree.at(&["metadata", "annotations"])).len()
}
