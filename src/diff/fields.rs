//! Lists the values that differ between two trees, each with a path that a person can follow.

use std::collections::{HashMap, HashSet};
use std::fmt::Write as _;

use super::comparison::{Change, Fate};
use super::masking::{self, Mask};
use super::side::Object;
use super::{arguments, defaults, files};
use crate::diagnostic::visible;
use crate::input::{Node, Value};
use crate::k8s::quantity::Amount;
use crate::k8s::scope;
use crate::model::annotations::{ARGO_WAVE, FACTS, IMAGES, OF_STEP_GRAPH};

/// A longer value is cut to the part around the first difference.
const LONGEST_VALUE: usize = 160;

/// The domains of annotations that only steer a tool.
const TOOLS: [&str; 4] = ["offprint.dev", "argocd.argoproj.io", "kustomize.toolkit.fluxcd.io", "helm.sh"];

/// The wave and the step are left out, and so are the facts unless nothing else differs: they follow from the rest.
pub(super) fn of_object(old: &Object, new: &Object, mask: &Mask) -> Vec<Change> {
    let mut walk = Walk::new(mask);
    walk.is_built_in = scope::is_built_in(&new.id.group);
    walk.hashes_spelling = matches!(new.id.kind.as_str(), "StatefulSet" | "DaemonSet");
    let [mut before, mut after] = [old.tree.clone(), new.tree.clone()];
    let mut stored = Vec::new();
    walk.hides_all_but_metadata = masking::is_secret(old) || masking::is_secret(new);
    if walk.hides_all_but_metadata || new.id.is("", "ConfigMap") {
        stored = files::of_holder(Some(old), Some(new), |_| true, mask);
        let is_data = |key: &str| new.id.group.is_empty() && matches!(key, "data" | "stringData" | "binaryData");
        for tree in [&mut before, &mut after] {
            // What SOPS adds changes with every value, and says nothing more.
            tree.entries_mut().retain(|entry| entry.key != "sops" && !is_data(&entry.key));
        }
    }
    walk.compare(Some(&before), Some(&after), "", "");

    let is_annotation = |change: &Change, key: &str| change.path.strip_prefix("metadata.annotations.") == Some(key);
    let mut changes = walk.changes;
    let is_order =
        |change: &Change| OF_STEP_GRAPH.iter().chain(&[ARGO_WAVE, IMAGES]).any(|key| is_annotation(change, key));
    changes.retain(|change| !is_order(change) && !change.path.starts_with("spec.encryptedData."));
    changes.extend(stored);
    if let Some(index) = changes.iter().position(|change| is_annotation(change, FACTS)) {
        let facts = changes.remove(index);
        changes.extend(changes.is_empty().then(|| Change::hidden(facts.path, facts.fate)));
    }
    changes
}

/// For a config file that has been read into a tree.
pub(super) fn of_values(old: &Node, new: &Node, mask: &Mask) -> Vec<Change> {
    let mut walk = Walk::new(mask);
    walk.compare(Some(old), Some(new), "", "");
    walk.changes
}

struct Walk<'a> {
    mask: &'a Mask,
    /// Kubernetes knows the object's type, so defaults and quantities mean what they say.
    is_built_in: bool,
    /// Its controller hashes the template as text, so `1Gi` and `1073741824` make two revisions.
    hashes_spelling: bool,
    hides_all_but_metadata: bool,
    /// Something that holds the value is named like a credential.
    is_in_credential: bool,
    /// The `name` of the list item that is being walked.
    item: String,
    path: String,
    changes: Vec<Change>,
}

impl<'a> Walk<'a> {
    fn new(mask: &'a Mask) -> Walk<'a> {
        let (item, path, changes) = Default::default();
        Walk {
            mask,
            is_built_in: false,
            hashes_spelling: false,
            hides_all_but_metadata: false,
            is_in_credential: false,
            item,
            path,
            changes,
        }
    }

    /// `key` is what the values stand under, and `holder` what that stands under. Lists are passed over.
    fn compare(&mut self, old: Option<&Node>, new: Option<&Node>, holder: &str, key: &str) {
        if old == new {
            return;
        }
        let all = |test: fn(&Node) -> bool| old.into_iter().chain(new).all(test);
        let has_children = old.into_iter().chain(new).any(|node| node.children().next().is_some());
        if has_children && all(Node::is_map) {
            self.maps(old, new, key);
        } else if has_children && all(|node| matches!(node.value, Value::List(_))) && !all(is_flat) {
            self.lists(old.map_or(&[], Node::items), new.map_or(&[], Node::items), holder, key);
        } else if old.is_some() && new.is_some() && !all(is_flat) {
            self.compare(old, None, holder, key);
            self.compare(None, new, holder, key);
        } else if let Some([before, after]) = self.command_lines(old, new, key) {
            self.changes.extend(arguments::compare(&self.path, &before, &after, self.mask));
        } else if !self.is_respelt(old, new, holder, key) {
            self.leaf(old, new, holder, key);
        }
    }

    /// Returns the words of both, if they are command lines that may be shown.
    fn command_lines<'n>(&self, old: Option<&'n Node>, new: Option<&'n Node>, key: &str) -> Option<[Vec<&'n str>; 2]> {
        let words = |node: Option<&'n Node>| match node.map(|node| &node.value) {
            None => Some(Vec::new()),
            Some(Value::List(items)) => items.iter().map(Node::text).collect(),
            Some(_) => None,
        };
        let is_hidden = self.is_in_credential || self.hides_all_but_metadata;
        let both = (matches!(key, "command" | "args") && !is_hidden).then(|| words(old).zip(words(new)))??;
        (both.0 != both.1).then_some(both.into())
    }

    fn descend(&mut self, step: std::fmt::Arguments<'_>, walk: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        let _ = self.path.write_fmt(step);
        walk(self);
        self.path.truncate(length);
    }

    fn maps(&mut self, old: Option<&Node>, new: Option<&Node>, holder: &str) {
        fn entries(map: Option<&Node>) -> impl Iterator<Item = (&str, &Node)> {
            map.map_or(&[][..], Node::entries).iter().map(|entry| (entry.key.as_str(), &entry.node))
        }
        let mut before: HashMap<&str, &Node> = entries(old).collect();
        let mut keys: Vec<_> = entries(new).map(|(key, node)| (key, before.remove(key), Some(node))).collect();
        keys.extend(
            entries(old).filter(|(key, _)| before.contains_key(key)).map(|(key, node)| (key, Some(node), None)),
        );
        for (key, before, after) in keys {
            let is_default = match (before.zip(old), after.zip(new)) {
                (Some((value, map)), None) | (None, Some((value, map))) => {
                    defaults::is_default(holder, key, value, map)
                }
                _ => false,
            };
            // The path already names an item that comes or goes.
            let is_said =
                key == "name" && (old.is_none() || new.is_none()) && self.path.ends_with(']') && !self.item.is_empty();
            if before != after && !(self.is_built_in && is_default) && !(is_said && entries(old.or(new)).count() > 1) {
                let dot = if self.path.is_empty() { "" } else { "." };
                let outer = self.is_in_credential;
                let holds_more = before.into_iter().chain(after).any(Node::is_collection);
                // A credential can stand where a key does: as a line by itself, or in a map of tokens.
                let may_be_value =
                    outer || before.into_iter().chain(after).all(|it| it.is_null() || it.text() == Some(""));
                let is_shown = self.is_built_in || !may_be_value || masking::is_name(key);
                let shown = if is_shown { visible(key) } else { "...".into() };
                self.is_in_credential |= !self.is_built_in && holds_more && self.mask.suspects(key);
                self.descend(format_args!("{dot}{shown}"), |walk| walk.compare(before, after, holder, key));
                self.is_in_credential = outer;
            }
        }
    }

    fn lists(&mut self, old: &[Node], new: &[Node], holder: &str, key: &str) {
        let outer = std::mem::take(&mut self.item);
        if let Some((before, after)) = names(old, key).zip(names(new, key)) {
            let (in_old, in_new): (HashMap<_, _>, HashSet<_>) =
                (before.iter().zip(old).collect(), after.iter().collect());
            let pairs = after.iter().zip(new).map(|(name, node)| (name, in_old.get(name).copied(), Some(node)));
            let gone = before
                .iter()
                .zip(old)
                .filter(|(name, _)| !in_new.contains(name))
                .map(|(name, node)| (name, Some(node), None));
            for (name, before, after) in pairs.chain(gone) {
                (*name).clone_into(&mut self.item);
                let is_shown = self.mask.shows_typed(name) && (!self.is_in_credential || masking::is_name(name));
                let shown = if is_shown { visible(name) } else { "...".into() };
                self.descend(format_args!("[{shown}]"), |walk| walk.compare(before, after, holder, key));
            }
            if !before
                .iter()
                .filter(|name| in_new.contains(name))
                .eq(after.iter().filter(|name| in_old.contains_key(name)))
            {
                self.changes.push(Change::hidden(format!("{} order", self.path), Fate::Changed));
            }
        } else {
            for index in 0..old.len().max(new.len()) {
                let named = |list: &[Node]| {
                    let item = list.get(index)?;
                    item["name"].text().or(item["key"].text().filter(|_| !self.is_built_in)).map(str::to_owned)
                };
                // Either name may be that of a credential.
                let mut names = named(old).into_iter().chain(named(new));
                let credential = names.find(|name| self.mask.suspects(name));
                self.item = credential.unwrap_or_default();
                self.descend(format_args!("[{index}]"), |walk| {
                    walk.compare(old.get(index), new.get(index), holder, key)
                });
            }
        }
        self.item = outer;
    }

    fn is_respelt(&self, old: Option<&Node>, new: Option<&Node>, holder: &str, key: &str) -> bool {
        let is_quantity = matches!(holder, "requests" | "limits" | "capacity" | "hard" | "overhead")
            || matches!(key, "sizeLimit" | "averageValue" | "divisor");
        match old.and_then(amount).zip(new.and_then(amount)).filter(|_| is_quantity) {
            Some((old, new)) if self.hashes_spelling && self.path.starts_with("spec.template.") => {
                old.to_string() == new.to_string()
            }
            Some((old, new)) => old.nanos == new.nanos,
            // To Kubernetes an empty list is none, and so is a map that only ever holds names.
            None => {
                let is_nothing = |node: &Node| match &node.value {
                    Value::List(items) => items.is_empty(),
                    Value::Map(entries) => {
                        entries.is_empty()
                            && matches!(key, "annotations" | "labels" | "resources" | "nodeSelector" | "status")
                    }
                    _ => false,
                };
                self.is_built_in && old.into_iter().chain(new).all(is_nothing)
            }
        }
    }

    /// Whether Kubernetes gives the field a meaning that is no credential's, as it does a name, an image or a limit.
    fn is_typed(&self, holder: &str, key: &str) -> bool {
        let is_of_a_tool = key.split_once('/').is_some_and(|(domain, _)| TOOLS.contains(&domain));
        let is_free = matches!(holder, "annotations" | "volumeAttributes" | "options" | "parameters" | "data")
            || matches!((holder, key), ("env" | "httpHeaders", "value") | ("httpGet", "path"))
            || matches!(key, "command" | "args" | "url" | "repository");
        self.is_built_in && (!is_free || is_of_a_tool)
    }

    fn leaf(&mut self, old: Option<&Node>, new: Option<&Node>, holder: &str, key: &str) {
        let name = if key == "value" && !self.item.is_empty() { &self.item } else { key };
        let is_hidden = self.hides_all_but_metadata && !self.path.starts_with("metadata.");
        let is_shown = |value: &Node| match self.is_typed(holder, key) {
            true => self.mask.shows_typed(&spelt(value)),
            false => self.mask.shows(name, &spelt(value), self.is_in_credential),
        };
        let is_plain =
            |node: &Node| if node.is_collection() { node.items().iter().all(is_shown) } else { is_shown(node) };
        let is_secret = !old.into_iter().chain(new).all(is_plain);
        let [before, after] = [old, new].map(|node| node.map(spelt));
        let change = match (before, after) {
            (before, after) if is_hidden || is_secret => {
                Change::hidden(self.path.clone(), fate(before.is_some(), after.is_some()))
            }
            // Only their types differ.
            (Some(before), Some(after)) if before == after => {
                between(&self.path, old.map(json).as_deref(), new.map(json).as_deref())
            }
            (before, after) => between(&self.path, before.as_deref(), after.as_deref()),
        };
        self.changes.push(change);
    }
}

pub(super) fn amount(node: &Node) -> Option<Amount> {
    Amount::parse(&spelt(node))
}

/// A scalar, or a list of them, which is shown whole.
fn is_flat(node: &Node) -> bool {
    node.entries().is_empty() && !node.items().iter().any(Node::is_collection)
}

/// What tells the items of a list apart, if something does.
fn names<'a>(items: &'a [Node], key: &str) -> Option<Vec<&'a str>> {
    let name = |item: &'a Node| match key {
        "volumeMounts" => item.text_at(&["mountPath"]),
        _ => item.text_at(&["name"]).or_else(|| item.text_at(&["metadata", "name"])),
    };
    let names: Vec<&str> = items.iter().map(name).collect::<Option<_>>()?;
    (names.iter().collect::<HashSet<_>>().len() == names.len()).then_some(names)
}

fn json(node: &Node) -> String {
    serde_json::to_string(node).unwrap_or_default()
}

fn spelt(node: &Node) -> String {
    node.text().map_or_else(|| json(node), str::to_owned)
}

pub(super) fn fate(in_old: bool, in_new: bool) -> Fate {
    match (in_old, in_new) {
        (true, true) => Fate::Changed,
        (true, false) => Fate::Removed,
        (false, _) => Fate::Added,
    }
}

/// A change with its values made fit to show: on one line, and cut to where they differ.
pub(super) fn between(path: &str, old: Option<&str>, new: Option<&str>) -> Change {
    let same = old.zip(new).map_or(0, |(old, new)| old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count());
    let is_long = old.iter().chain(&new).any(|value| value.chars().count() > LONGEST_VALUE);
    let skipped = if is_long { same.saturating_sub(LONGEST_VALUE / 4) } else { 0 };
    let shown = |value: &str| {
        let part: String = value.chars().skip(skipped).take(LONGEST_VALUE).collect();
        let (before, after) = (skipped > 0, value.chars().count() > skipped + LONGEST_VALUE);
        let dots = |is_cut| if is_cut { "..." } else { "" };
        let quote = if part.is_empty() || part.trim() != part { "\"" } else { "" };
        format!("{quote}{}{}{}{quote}", dots(before), visible(&part), dots(after))
    };
    Change {
        file: None,
        path: path.to_owned(),
        fate: fate(old.is_some(), new.is_some()),
        old: old.map(shown),
        new: new.map(shown),
    }
}
