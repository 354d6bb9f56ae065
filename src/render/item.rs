//! A finished object, generated or passed through, and its place in the output.

use std::borrow::Cow;

use compact_str::CompactString;
use k8s_openapi::api::core::v1::Secret;

use super::Generated;
use super::tidy::tidy;
use crate::diagnostic::{Class, Span, quoted};
use crate::input::{Document, Entry, Node, encode, tree_as_yaml, yaml};
use crate::k8s::Resource;
use crate::model::annotations::{self, ARGO_SYNC_OPTIONS, ARGO_WAVE, FACTS, FLUX_PRUNE};
use crate::model::{Facts, Step};
use crate::systems;

/// Within a wave, what others refer to comes first, so that `kubectl apply` works in one go.
/// Other kinds follow by name.
const KINDS_IN_ORDER: [&str; 13] = [
    "Namespace",
    "CustomResourceDefinition",
    "PriorityClass",
    "StorageClass",
    "ServiceAccount",
    "ClusterRole",
    "ClusterRoleBinding",
    "Role",
    "RoleBinding",
    "Secret",
    "ConfigMap",
    "PersistentVolumeClaim",
    "Service",
];

pub(crate) fn rank_of_kind(kind: &str) -> usize {
    KINDS_IN_ORDER.iter().position(|known| *known == kind).unwrap_or(KINDS_IN_ORDER.len())
}

pub(crate) struct Item {
    pub group: CompactString,
    pub kind: CompactString,
    pub namespace: CompactString,
    pub name: CompactString,
    /// Other renders may make it too.
    #[cfg_attr(not(feature = "cluster"), expect(dead_code))]
    pub is_shared: bool,
    pub(super) body: Body,
    pub(super) origin: Origin,
    /// Its sync-wave annotation, parsed once. `annotate` keeps it current.
    wave: i32,
    /// The body as YAML, if a pass has needed that and nothing has changed it since.
    printed: Option<String>,
}

pub(super) enum Origin {
    /// The custom resource that it was generated from.
    Resource { system: &'static str, namespace: CompactString, span: Span },
    /// `has_wave` if it came with one, or a system has asked for one.
    Given { has_wave: bool },
}

pub(super) enum Body {
    Generated(Resource, Step),
    Passed(Node),
    /// Printed exactly as it came.
    Encrypted(Node),
}

impl Item {
    fn new([group, kind, namespace, name]: [CompactString; 4], body: Body, origin: Origin) -> Item {
        let mut item = Item { group, kind, namespace, name, is_shared: false, body, origin, wave: 0, printed: None };
        item.read_wave();
        item
    }

    pub(super) fn generated(Generated { object, document, .. }: Generated<'_>) -> Item {
        let facts = object.resource.pod().map(|_| {
            let allowed: Vec<&str> = annotations::allowed(document).collect();
            let dangers = systems::all_codes().filter(|code| code.class == Class::Danger).map(|code| code.name);
            let allow = if allowed.is_empty() { allowed } else { dangers.filter(|it| allowed.contains(it)).collect() };
            Facts {
                owner: format!("{}/{}", document.kind, document.name),
                step: object.step.name(),
                allow,
                facts: &object.facts,
            }
            .to_json()
        });
        let resource = object.resource;
        let guarded = object.guarded || resource.takes_claims_with_it();
        let origin = Origin::Resource {
            system: systems::name_for(&document.kind).unwrap_or_default(),
            namespace: document.namespace.clone(),
            span: document.root.span,
        };
        let identity = [resource.group(), resource.kind(), resource.namespace(), resource.name()].map(Into::into);
        let mut item =
            Item { is_shared: object.shared, ..Item::new(identity, Body::Generated(resource, object.step), origin) };
        if let Some(facts) = facts {
            item.annotate(FACTS, &facts);
        }
        item.guarded_if(guarded)
    }

    pub(super) fn passed(document: &Document) -> Item {
        let root = tidy(document);
        let policy = root.text_at(&["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"]);
        let guarded = document.is("apps", "StatefulSet") && policy == Some("Delete");
        let body = if document.is_encrypted() { Body::Encrypted(root) } else { Body::Passed(root) };
        let identity = [document.group(), &document.kind, &document.namespace, &document.name].map(Into::into);
        let origin = Origin::Given { has_wave: document.annotation(ARGO_WAVE).is_some() };
        Item::new(identity, body, origin).guarded_if(guarded)
    }

    /// The data knows its value, so nothing may prune it.
    pub(super) fn minted(secret: &Secret) -> Item {
        let part = |text: &Option<String>| text.as_deref().unwrap_or_default().into();
        let (namespace, name) = (part(&secret.metadata.namespace), part(&secret.metadata.name));
        let identity = ["".into(), "Secret".into(), namespace, name];
        Item::new(identity, Body::Passed(encode(secret)), Origin::Given { has_wave: false }).guarded_if(true)
    }

    pub fn tree(&self) -> Node {
        match &self.body {
            Body::Generated(resource, _) => encode(resource),
            Body::Passed(root) | Body::Encrypted(root) => root.clone(),
        }
    }

    /// A document, with its `---`.
    pub fn yaml(&self) -> Cow<'_, str> {
        match (&self.printed, &self.body) {
            (Some(printed), _) => printed.into(),
            (None, Body::Generated(resource, _)) => yaml(resource).into(),
            (None, Body::Passed(root) | Body::Encrypted(root)) => tree_as_yaml(root).into(),
        }
    }

    /// As [`Item::yaml`], and kept for the output.
    pub(super) fn print(&mut self) -> &str {
        if self.printed.is_none() {
            self.printed = Some(self.yaml().into_owned());
        }
        self.printed.as_deref().unwrap_or_default()
    }

    /// Whether its YAML has a `${`.
    pub(super) fn has_variable(&mut self) -> bool {
        let has_one = |text: &str| text.contains("${");
        // Scripts are found before they are printed, since an annotation would have them printed again.
        let Body::Generated(Resource::ConfigMap(map), _) = &self.body else { return has_one(self.print()) };
        map.data.iter().flatten().any(|(key, text)| key.ends_with(".sh") && has_one(text)) || has_one(self.print())
    }

    /// ``Job `name` ``, for messages.
    pub fn title(&self) -> String {
        format!("{:.63} {}", self.kind, quoted(&self.name))
    }

    /// The place of the custom resource that it was generated from.
    #[cfg(feature = "cluster")]
    pub fn source(&self) -> Option<Span> {
        if let Origin::Resource { span, .. } = self.origin { Some(span) } else { None }
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.body, Body::Generated(..))
    }

    /// Whether we generated it, in a kind that Kubernetes itself lacks, such as OpenShift's or Prometheus'.
    pub fn needs_an_add_on(&self) -> bool {
        self.is_generated() && self.group.contains('.') && !self.group.ends_with(".k8s.io")
    }

    /// Whether it is a workload that we generated, now or in an earlier render.
    pub fn has_facts(&self) -> bool {
        self.annotation(FACTS).is_some()
    }

    pub fn is_encrypted(&self) -> bool {
        matches!(self.body, Body::Encrypted(_))
    }

    /// Whether only Flux would decrypt it. A SopsSecret has a controller of its own for that.
    pub fn needs_decrypting(&self) -> bool {
        self.is_encrypted() && !self.is("isindir.github.com", "SopsSecret")
    }

    /// Whether `name` is a `generateName`.
    pub fn is_unnamed(&self) -> bool {
        matches!(&self.body, Body::Passed(root) if root.at(&["metadata", "name"]).is_none())
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    pub(super) fn annotation(&self, key: &str) -> Option<&str> {
        match &self.body {
            Body::Generated(resource, _) => resource.metadata().annotations.as_ref()?.get(key).map(String::as_str),
            Body::Passed(root) | Body::Encrypted(root) => root.text_at(&["metadata", "annotations", key]),
        }
    }

    pub(super) fn annotate(&mut self, key: &str, value: &str) {
        self.printed = None;
        match &mut self.body {
            Body::Generated(resource, _) => {
                resource.metadata_mut().annotations.get_or_insert_default().insert(key.to_owned(), value.to_owned());
            }
            Body::Passed(root) => {
                *root.reach(&["metadata", "annotations", key]) = value.into();
                Entry::sort(root.reach(&["metadata", "annotations"]).entries_mut());
                Entry::sort(root.reach(&["metadata"]).entries_mut());
            }
            Body::Encrypted(_) => {}
        }
        if key == ARGO_WAVE {
            self.read_wave();
        }
    }

    fn read_wave(&mut self) {
        self.wave = annotations::wave(self.annotation(ARGO_WAVE));
    }

    pub fn wave(&self) -> i32 {
        self.wave
    }

    /// Keeps Argo CD and Flux from deleting a claim, or what `guarded` says. A choice that the user
    /// has made, such as `Prune=confirm`, stands.
    fn guarded_if(mut self, guarded: bool) -> Item {
        if guarded || self.is("", "PersistentVolumeClaim") {
            let given = self.annotation(ARGO_SYNC_OPTIONS).unwrap_or_default();
            let mut options: Vec<&str> = given.split(',').map(str::trim).filter(|option| !option.is_empty()).collect();
            for (name, guard) in [("Prune=", "Prune=false"), ("Delete=", "Delete=false")] {
                if !options.iter().any(|option| option.starts_with(name)) {
                    options.push(guard);
                }
            }
            self.annotate(ARGO_SYNC_OPTIONS, &options.join(","));
            if self.annotation(FLUX_PRUNE).is_none() {
                self.annotate(FLUX_PRUNE, "disabled");
            }
        }
        self
    }

    /// What can be told from the printed object alone, so that rendering the output keeps its order.
    fn position(&self) -> impl Ord {
        let rank = rank_of_kind(&self.kind);
        // Only objects with a `generateName` can be alike in all else.
        let unnamed = self.is_unnamed().then(|| serde_json::to_string(&self.tree()).ok());
        let other_kind = (rank == KINDS_IN_ORDER.len()).then_some(self.kind.as_str());
        (self.wave(), rank, other_kind, self.namespace.as_str(), self.name.as_str(), self.group.as_str(), unnamed)
    }

    /// Into the order that they are printed in.
    pub(super) fn sorted(items: Vec<Item>) -> Vec<Item> {
        let positions: Vec<_> = items.iter().map(Item::position).collect();
        let mut order = Vec::from_iter(0..items.len());
        order.sort_by_key(|index| &positions[*index]);
        drop(positions);
        let mut items: Vec<Option<Item>> = items.into_iter().map(Some).collect();
        order.into_iter().filter_map(|index| items[index].take()).collect()
    }
}
