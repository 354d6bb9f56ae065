//! Decodes a custom resource without the unknown fields that it says to ignore, and tells the ways out of the others.

use std::collections::HashSet;

use k8s_openapi::api::apps::v1::StatefulSetSpec;
use k8s_openapi::api::core::v1::{Container, PodSpec, ServiceSpec};
use serde::de::DeserializeOwned;

use super::annotations::{IGNORE_FIELDS, PATCHES, words};
use crate::diagnostic::{Problem, Span, codes, quoted};
use crate::input::{Decoded, Document, Entry, Input, Node, Path, Unknown, Value, decode};

/// Also returns a warning for each listed path that names no unknown field.
pub(super) fn decode_ignoring<T: DeserializeOwned>(document: &Document, input: &Input) -> (Decoded<T>, Vec<Problem>) {
    let decoded = decode::<T>(&document.root, &Path::ROOT);
    let Some(list) = document.annotation(IGNORE_FIELDS) else { return (decoded, Vec::new()) };
    let (mut ignored, mut idle, inside) = (HashSet::new(), Vec::new(), input.inside(list));
    for (path, range) in words(list.text().unwrap_or_default()) {
        let mut named = decoded.unknown.iter().filter(|field| names(path, &field.path)).peekable();
        if named.peek().is_none() {
            let message = format!("{} is no unknown field of this resource, so it is not ignored", quoted(path));
            let hint = "write the whole path, as the error `unknown-field` gives it, or remove it";
            idle.push(Problem::new(codes::NO_EFFECT, inside.span(range), message, hint));
        }
        ignored.extend(named.map(|field| field.key_span));
    }
    (decode(&without(&document.root, &ignored), &Path::ROOT), idle)
}

/// A path with no index stands for every item of its lists.
fn names(listed: &str, path: &str) -> bool {
    listed == path || listed.split('.').eq(path.split('.').map(|step| step.split('[').next().unwrap_or(step)))
}

fn without(root: &Node, keys: &HashSet<Span>) -> Node {
    let mut root = root.clone();
    root.rewrite(&mut |node| {
        if node.is_map() {
            node.entries_mut().retain(|entry| !keys.contains(&entry.key_span));
        }
    });
    root
}

/// Adds to the hint of each unknown field that is no slip for a known one.
pub(super) fn tell_ways_out<T>(decoded: &mut Decoded<T>, operator: &str) {
    let unknown = decoded.problems.iter_mut().filter(|problem| problem.code == codes::UNKNOWN_FIELD);
    for (problem, field) in unknown.zip(&decoded.unknown).filter(|(_, field)| !field.is_slip) {
        let patch = place_in_kubernetes(field).map(|place| {
            format!("\nKubernetes has a field of this name: set it with the annotation `{PATCHES}`, {place}")
        });
        let (patch, ignore) = (patch.unwrap_or_default(), quoted(&format!("{IGNORE_FIELDS}: {}", field.path)));
        problem.hint += &format!(
            "\noffprint follows {operator}{patch}\nto drop it as that operator would, annotate the resource with {ignore}"
        );
    }
}

fn place_in_kubernetes(field: &Unknown) -> Option<&'static str> {
    fn has<T: DeserializeOwned>(key: &str) -> bool {
        let alone = Value::map(vec![Entry::new(key, Value::Null.into())]).into();
        decode::<T>(&alone, &Path::ROOT).unknown.is_empty()
    }
    match field.key.as_str() {
        key if has::<PodSpec>(key) => Some("under a workload's `spec.template.spec`"),
        key if has::<Container>(key) => Some("on a container of a workload"),
        key if has::<StatefulSetSpec>(key) => Some("under a StatefulSet's `spec`"),
        key if has::<ServiceSpec>(key) => Some("under a Service's `spec`"),
        _ => None,
    }
}
