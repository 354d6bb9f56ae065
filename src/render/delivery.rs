//! Annotations without which Argo CD could not apply an object, or Flux would alter it.

use serde::Serialize;

use super::Item;
use super::item::Body;
use crate::model::annotations::{ARGO_SYNC_OPTIONS, FLUX_SUBSTITUTE};

/// Client-side apply copies an object into an annotation, and an object's annotations may hold
/// 262,144 bytes. The rest is room for what is added later: warnings, and Argo CD's tracking.
const MOST_FOR_CLIENT_SIDE: usize = 240_000;

/// A choice that the user has made stands.
pub(super) fn annotate(item: &mut Item) {
    let json = match &item.body {
        Body::Generated(resource, _) => to_json(resource),
        Body::Passed(root) => to_json(root),
        Body::Encrypted(_) => return,
    };

    // Variables in an object that is passed through may be meant for Flux.
    if matches!(item.body, Body::Generated(..)) && json.contains("${") && item.annotation(FLUX_SUBSTITUTE).is_none() {
        item.annotate(FLUX_SUBSTITUTE, "disabled");
    }

    if is_too_large(item, &json) {
        let given = item.annotation(ARGO_SYNC_OPTIONS).unwrap_or_default().trim_matches([' ', ',']);
        if !given.contains("ServerSideApply=") && !given.contains("Replace=true") {
            let options = format!("{given},ServerSideApply=true");
            item.annotate(ARGO_SYNC_OPTIONS, options.trim_start_matches(','));
        }
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn is_too_large(item: &Item, json: &str) -> bool {
    // Go writes each of these as an escape of six bytes.
    let escapes = || json.bytes().filter(|byte| matches!(byte, b'<' | b'>' | b'&')).count();
    let annotations = || to_json(&item.tree().at(&["metadata", "annotations"])).len();
    json.len() > MOST_FOR_CLIENT_SIDE / 7 && json.len() + 5 * escapes() + annotations() > MOST_FOR_CLIENT_SIDE
}
