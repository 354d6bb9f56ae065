//! Prints the objects as one JSON `List`, which kubectl and Argo CD read like a YAML stream.

use serde::{Serialize, Serializer};

use crate::render::Item;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    api_version: &'static str,
    kind: &'static str,
    #[serde(serialize_with = "trees")]
    items: &'a [Item],
}

fn trees<S: Serializer>(items: &[Item], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(items.iter().map(|item| item.tree.clone()))
}

pub(crate) fn list(items: &[Item]) -> String {
    pretty(&List { api_version: "v1", kind: "List", items })
}

/// # Panics
/// If `value` has a key that is no string. Nothing that we print does.
pub(crate) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("keys are strings") + "\n"
}
