//! Prints the objects as a stream of YAML documents.

use rayon::prelude::*;

use crate::formats::yaml::document;
use crate::input::{Node, Value};
use crate::model::FEWEST_FOR_A_CORE;
use crate::render::Item;

pub(crate) fn stream(items: &[Item]) -> String {
    items.par_iter().with_min_len(FEWEST_FOR_A_CORE).map(Item::yaml).collect::<Vec<_>>().concat()
}

/// What kustomize expects of a function.
pub(crate) fn resource_list(items: &[Item]) -> String {
    let mut list = Node::from(Value::Null);
    *list.reach(&["apiVersion"]) = "config.kubernetes.io/v1".into();
    *list.reach(&["kind"]) = "ResourceList".into();
    *list.reach(&["items"]) = Value::list(items.iter().map(|item| item.tree.clone()).collect()).into();
    document(&list).split_off("---\n".len())
}
