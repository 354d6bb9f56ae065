//! Holds what Kubernetes itself defines, for every system to share: the kinds that we generate, constructors for
//! recurring shapes, and the rules for names, images and quantities.

pub(crate) mod autoscaler;
pub(crate) mod custom;
mod id;
pub(crate) mod image;
mod job;
pub(crate) mod names;
pub(crate) mod path;
pub(crate) mod pod;
pub(crate) mod pod_security;
pub(crate) mod quantity;
pub(crate) mod rbac;
pub(crate) mod resource;
pub(crate) mod scope;
pub(crate) mod service;
pub(crate) mod storage;
mod version;

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement, ObjectMeta};

pub(crate) use id::Id;
pub(crate) use job::ScriptJob;
pub(crate) use resource::Resource;
pub(crate) use version::Version;

/// Labels, annotations and other maps of text.
pub(crate) type Strings = BTreeMap<String, String>;

/// A list as Kubernetes structs hold it: absent when empty.
pub(crate) fn list<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|all| !all.is_empty())
}

/// A command, its arguments, or any other list of strings.
pub(crate) fn words<'a>(words: impl IntoIterator<Item = &'a str>) -> Option<Vec<String>> {
    list(words.into_iter().map(str::to_owned))
}

/// The items of a list that may be absent.
pub(crate) fn items<T>(list: &Option<Vec<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

/// A string as Go reads it, where empty and unset are the same.
pub(crate) fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

/// A string as Kubernetes structs hold it: absent when empty.
pub(crate) fn text(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

pub(crate) fn strings<const N: usize>(pairs: [(&str, &str); N]) -> Strings {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// `base`, with each entry of `over` added or in place of its own.
pub(crate) fn overlaid(mut base: Strings, over: &Option<Strings>) -> Strings {
    base.extend(over.clone().unwrap_or_default());
    base
}

pub(crate) fn metadata(name: &str, namespace: &str, labels: Strings) -> ObjectMeta {
    ObjectMeta {
        name: Some(name.to_owned()),
        namespace: Some(namespace.to_owned()),
        labels: Some(labels),
        ..ObjectMeta::default()
    }
}

pub(crate) fn config_map(metadata: ObjectMeta, data: Strings) -> ConfigMap {
    ConfigMap { metadata, data: Some(data), ..ConfigMap::default() }
}

/// The core API's group is empty.
pub(crate) fn group_and_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

pub(crate) fn group_of(api_version: &str) -> &str {
    group_and_version(api_version).0
}

pub(crate) fn selector(labels: Strings) -> LabelSelector {
    LabelSelector { match_labels: Some(labels), match_expressions: None }
}

/// Takes the labels whose `key` has one of `values`, or any value if there are none.
pub(crate) fn selector_of_any(key: &str, values: &[&str]) -> LabelSelector {
    let operator = if values.is_empty() { "Exists" } else { "In" }.to_owned();
    let requirement = LabelSelectorRequirement { key: key.to_owned(), operator, values: words(values.iter().copied()) };
    LabelSelector { match_labels: None, match_expressions: list([requirement]) }
}

/// An empty selector takes any labels. An expression that is not valid takes none.
pub(crate) fn selects(selector: &LabelSelector, labels: &Strings) -> bool {
    selector.match_labels.iter().flatten().all(|(key, value)| labels.get(key) == Some(value))
        && items(&selector.match_expressions).iter().all(|it| {
            let (value, listed) = (labels.get(&it.key), items(&it.values));
            match it.operator.as_str() {
                "In" => value.is_some_and(|value| listed.contains(value)),
                "NotIn" => !listed.is_empty() && value.is_none_or(|value| !listed.contains(value)),
                "Exists" => value.is_some(),
                "DoesNotExist" => value.is_none(),
                _ => false,
            }
        })
}
