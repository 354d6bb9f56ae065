//! Reads the value that a fact's [`Lookup`] points to, from a workload and the ConfigMaps and Secrets beside it.

mod content;
mod setting;

pub(crate) use content::{Content, Holder, Origin};

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Container, PodSpec};

use crate::formats::duration::millis_of_age;
use crate::input::{Node, Store};
use crate::k8s::storage::{Disk, Mounted, mounted};
use crate::k8s::{Strings, Version, image, items};
use crate::model::Lookup;

/// A finished workload, and what it can read.
pub(crate) struct Reader<'a> {
    pub pod: &'a PodSpec,
    pub container: &'a Container,
    pub replicas: i64,
    /// The names of its claim templates.
    pub templates: Vec<&'a str>,
    /// Finds a ConfigMap or Secret of its namespace.
    pub holders: &'a dyn Fn(Store, &str) -> Option<Holder<'a>>,
}

/// What was found, each with the key that it stood under. It is empty if nothing is set.
pub(crate) type Values = Vec<(String, String)>;

/// Something that may hold the value, and that cannot be read.
#[derive(Clone, PartialEq)]
pub(crate) struct Unreadable {
    /// Its name, for a message.
    pub name: String,
    /// As much of it as can be seen. While that stays the same, so may the value.
    pub seen: Vec<u8>,
}

/// The container of this name, or else the first.
pub(crate) fn main_container<'a>(pod: &'a PodSpec, name: &str) -> Option<&'a Container> {
    pod.containers.iter().find(|container| container.name == name).or(pod.containers.first())
}

/// The folders in the values of a [`Rule::Data`](crate::model::Rule::Data), each with its key. A value may list several
/// with `;`, and give each options after a `,`.
pub(crate) fn folders(values: &Values) -> impl Iterator<Item = (&str, &str)> {
    let each = values.iter().flat_map(|(key, value)| value.split(';').map(move |folder| (key.as_str(), folder)));
    each.map(|(key, folder)| (key, folder.split(',').next().unwrap_or_default().trim())).filter(|it| !it.1.is_empty())
}

/// Whether `service` lets the outside in to pods with these `labels`, by the terms of a
/// [`Rule::NoLogin`](crate::model::Rule::NoLogin).
pub(crate) fn exposes(service: &Node, types: &[impl AsRef<str>], named: &[String], labels: &Strings) -> bool {
    let (spec, name) = (&service["spec"], service["metadata"]["name"].text());
    let is_public =
        types.iter().any(|it| spec["type"].text() == Some(it.as_ref())) || !spec["externalIPs"].items().is_empty();
    let selector = spec["selector"].entries();
    let selects = selector.iter().all(|it| labels.get(it.key.as_str()).map(String::as_str) == it.node.text());
    is_public && ((selects && !selector.is_empty()) || named.iter().any(|it| Some(it.as_str()) == name))
}

impl<'a> Reader<'a> {
    pub fn image(&self) -> &'a str {
        self.container.image.as_deref().unwrap_or_default()
    }

    pub fn mounted(&self, path: &str) -> Option<Mounted<'a>> {
        mounted(self.pod, self.container, path)
    }

    /// `None` if what is written to `path` goes with the pod.
    pub fn disk(&self, path: &str) -> Option<Disk> {
        self.mounted(path)?.disk(&self.templates)
    }

    pub fn read(&self, lookup: &Lookup) -> Result<Values, Unreadable> {
        let alone = |value: Option<String>| Ok(Vec::from_iter(value.map(|value| (String::new(), value))));
        match lookup {
            Lookup::Replicas => alone(Some(self.replicas.to_string())),
            Lookup::HostNetwork => alone(Some((self.pod.host_network == Some(true)).to_string())),
            Lookup::NonRoot => alone(Some(self.is_non_root().to_string())),
            Lookup::Image => alone(self.image().rsplit('@').next().map(str::to_owned)),
            Lookup::Constant { value } => alone(Some(value.clone())),
            Lookup::Argument { name } => alone(self.argument(name)),
            Lookup::Setting(setting) => setting::read(self, setting),
            Lookup::Tag { stated: Some(stated) } if image::is_same_release(&stated.image, self.image()) => {
                alone(Some(stated.version.clone()))
            }
            Lookup::Tag { .. } => match image::tag(self.image()).filter(|tag| Version::in_tag(tag).is_some()) {
                Some(tag) => alone(Some(tag.to_owned())),
                None => Err(Unreadable { name: self.image().to_owned(), seen: Vec::new() }),
            },
            Lookup::Ages { default, .. } => Ok(ages(&self.content(lookup).text()?.unwrap_or_default(), default)),
            Lookup::Variable { .. } | Lookup::File { .. } | Lookup::Secret { .. } => {
                alone(self.content(lookup).text()?)
            }
        }
    }

    /// As [`Reader::read`], with the default for a setting that cannot be read.
    pub fn read_or_default(&self, lookup: &Lookup) -> Values {
        self.read(lookup).unwrap_or_else(|_| match lookup {
            Lookup::Setting(setting) => setting.keys.iter().cloned().zip(setting.default.clone()).collect(),
            _ => Values::new(),
        })
    }

    /// Whether the value is known to be unset or empty.
    pub fn finds_nothing(&self, lookup: &Lookup) -> bool {
        self.read(lookup).is_ok_and(|values| values.iter().all(|(_, value)| value.is_empty()))
    }

    fn is_non_root(&self) -> bool {
        let (own, shared) = (self.container.security_context.as_ref(), self.pod.security_context.as_ref());
        let user = own.and_then(|it| it.run_as_user).or(shared.and_then(|it| it.run_as_user));
        let is_required = own.and_then(|it| it.run_as_non_root).or(shared.and_then(|it| it.run_as_non_root));
        user.map_or(is_required == Some(true), |user| user != 0)
    }

    fn argument(&self, name: &str) -> Option<String> {
        let words = Vec::from_iter(items(&self.container.command).iter().chain(items(&self.container.args)));
        let value = |index: usize| match words[index].strip_prefix(name)? {
            "" => words.get(index + 1).map(|next| next.as_str()),
            rest => rest.strip_prefix('='),
        };
        (0..words.len()).rev().find_map(value).map(str::to_owned)
    }
}

/// Returns each age in seconds.
fn ages(text: &str, default: &str) -> Values {
    let seconds = |key: &str, millis: Option<u64>| Some((key.to_owned(), (millis? / 1000).to_string()));
    match serde_json::from_str::<BTreeMap<String, String>>(text) {
        Ok(ages) => {
            let each = ages.iter().map(|(key, age)| (key, if age.is_empty() { default } else { age }));
            each.filter_map(|(key, age)| seconds(key, millis_of_age(age))).collect()
        }
        Err(_) => Vec::from_iter(seconds("", text.parse().ok())),
    }
}
