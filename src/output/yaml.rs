//! Objects to a stream of YAML documents.

use crate::input::{Node, Value, tree_as_yaml};
use crate::render::Item;

pub(crate) fn stream(items: &[Item]) -> String {
    items.iter().map(Item::yaml).collect()
}

/// What kustomize expects of a function.
pub(crate) fn resource_list(items: &[Item]) -> String {
    let mut list = Node::from(Value::Null);
    *list.reach(&["apiVersion"]) = "config.kubernetes.io/v1".into();
    *list.reach(&["kind"]) = "ResourceList".into();
    *list.reach(&["items"]) = Value::list(items.iter().map(Item::tree).collect()).into();
    tree_as_yaml(&list).split_off("---\n".len())
}
