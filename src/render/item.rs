//! Holds a finished object, generated or passed through.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Secret;

use super::graph::Placement;
use super::pruning;
use super::tidy::tidy;
use crate::diagnostic::{Class, Code, Span, quoted};
use crate::formats::yaml::{self, encode};
use crate::input::{Document, Entry, Node};
use crate::k8s::{Id, Resource};
use crate::model::annotations::{self, ARGO_WAVE, FACTS, IMAGES, code_of};
use crate::model::{Facts, Generated};
use crate::systems;

#[derive(Clone)]
pub(crate) struct Item {
    pub id: Id,
    /// The object as it is printed.
    pub tree: Node,
    pub placement: Placement,
    pub(super) origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// It was generated from the custom resource at this place.
    Generated(Span),
    Given,
    /// SOPS has encrypted it, so it is printed exactly as it came.
    Encrypted,
}

impl Item {
    pub(super) fn generated(one: Generated<'_>) -> Item {
        let (resource, placement) = (&one.object.resource, Placement::declared(&one));
        let id = Id::new(resource.group(), resource.kind(), resource.namespace(), resource.name());
        let mut item =
            Item { id, tree: encode(resource), placement, origin: Origin::Generated(one.document.root.span) };
        if resource.pod().is_some() && one.object.procedure().is_none() {
            item.annotate(FACTS, &facts(&one).to_json());
        }
        if !one.object.images.is_empty() {
            item.annotate(IMAGES, &one.object.images.join(","));
        }
        item.guarded_if(one.object.guarded)
    }

    pub(super) fn passed(document: &Document) -> Item {
        let id = Id::new(document.group(), &document.kind, &document.namespace, &document.name);
        let origin = if document.is_encrypted() { Origin::Encrypted } else { Origin::Given };
        Item { id, tree: tidy(document), placement: Placement::default(), origin }.guarded_if(false)
    }

    /// The database's data depends on its value, so nothing may prune it.
    pub fn minted(secret: &Secret) -> Item {
        let [namespace, name] = [&secret.metadata.namespace, &secret.metadata.name].map(Option::as_deref);
        let id = Id::new("", "Secret", namespace.unwrap_or_default(), name.unwrap_or_default());
        Item { id, tree: encode(secret), placement: Placement::default(), origin: Origin::Given }.guarded_if(true)
    }

    /// An object that belongs to no custom resource.
    pub(super) fn unowned(resource: &Resource) -> Item {
        let id = Id::new(resource.group(), resource.kind(), resource.namespace(), resource.name());
        Item { id, tree: encode(resource), placement: Placement::default(), origin: Origin::Given }
    }

    /// A document, with its `---`.
    pub fn yaml(&self) -> String {
        yaml::document(&self.tree)
    }

    /// ``Job `name` ``, for messages.
    pub fn title(&self) -> String {
        format!("{:.63} {}", self.id.kind, quoted(&self.id.name))
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.origin, Origin::Generated(_))
    }

    /// Whether we generated it, in a kind that Kubernetes itself lacks, such as OpenShift's or Prometheus'.
    pub fn needs_an_add_on(&self) -> bool {
        self.is_generated() && self.id.group.contains('.') && !self.id.group.ends_with(".k8s.io")
    }

    /// Whether it is a workload that we generated, now or in an earlier render.
    pub fn has_facts(&self) -> bool {
        self.annotation(FACTS).is_some()
    }

    pub fn is_encrypted(&self) -> bool {
        self.origin == Origin::Encrypted
    }

    /// Whether only Flux would decrypt it. A SopsSecret has a controller of its own for that.
    pub fn needs_decrypting(&self) -> bool {
        self.is_encrypted() && !self.id.is("isindir.github.com", "SopsSecret")
    }

    /// Whether the name in its `id` is a `generateName`.
    pub fn is_unnamed(&self) -> bool {
        !self.is_encrypted() && self.tree.at(&["metadata", "name"]).is_none()
    }

    pub fn wave(&self) -> i32 {
        annotations::wave(self.annotation(ARGO_WAVE))
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.tree.text_at(&["metadata", "annotations", key])
    }

    pub(super) fn annotate(&mut self, key: &str, value: &str) {
        if self.is_encrypted() {
            return;
        }
        let metadata = self.tree.reach(&["metadata"]);
        *metadata.reach(&["annotations", key]) = value.into();
        Entry::sort(metadata.reach(&["annotations"]).entries_mut());
        Entry::sort(metadata.entries_mut());
    }

    /// A value that the user has set stands.
    pub(super) fn annotate_if_unset(&mut self, key: &str, value: &str) {
        if self.annotation(key).is_none() {
            self.annotate(key, value);
        }
    }

    fn guarded_if(mut self, guarded: bool) -> Item {
        if guarded || pruning::holds_disks(&self) {
            pruning::guard(&mut self);
        }
        self
    }
}

fn facts<'a>(Generated { object, document, container, .. }: &'a Generated<'_>) -> Facts<'a> {
    let words: Vec<&str> = annotations::allow_words(document).collect();
    let dangers = systems::all_codes().filter(|code| code.class == Class::Danger && !words.is_empty());
    let of = |code: Code| BTreeSet::from_iter(words.iter().copied().filter(|word| code_of(word) == code.name));
    Facts {
        owner: document.kind_and_name(),
        step: object.step.name(),
        container,
        allow: dangers.flat_map(of).collect(),
        facts: &object.facts,
    }
}
