//! Holds the Kubernetes objects that were given, and finds one among them.

use std::sync::OnceLock;

use compact_str::CompactString;

use super::secrecy::Secrecy;
use super::source::File;
use super::{Entry, Node, Place};
use crate::diagnostic::{Span, quoted};
use crate::k8s::{group_and_version, group_of};

/// One object of the input, still untyped.
#[derive(Debug)]
pub(crate) struct Document {
    pub root: Node,
    /// Annotations of kustomize and Helm, taken off `root`. An object that is passed through gets them back.
    pub bookkeeping: Vec<Entry>,
    pub api_version: CompactString,
    pub kind: CompactString,
    /// The `generateName` of an object that has no name.
    pub name: CompactString,
    /// The default one if the document names none, and empty for a cluster-wide kind.
    pub namespace: CompactString,
}

impl Document {
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    pub fn version(&self) -> &str {
        group_and_version(&self.api_version).1
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group() == group
    }

    /// Whether it keeps pods running, and replaces them when its template changes.
    pub fn runs_pods(&self) -> bool {
        ["DaemonSet", "Deployment", "StatefulSet"].iter().any(|kind| self.is("apps", kind))
    }

    /// ``ConfigMap `name` ``, for messages.
    pub fn title(&self) -> String {
        format!("{:.63} {}", self.kind, quoted(&self.name))
    }

    /// `KIND/NAME`, which is how an object names the custom resource that it came from.
    pub fn kind_and_name(&self) -> String {
        format!("{}/{}", self.kind, self.name)
    }

    pub fn place(&self) -> Place<'_> {
        self.root.place()
    }

    pub fn name_span(&self) -> Span {
        self.place().key("metadata").key("name").span
    }

    pub fn annotations(&self) -> &[Entry] {
        self.root.entries_at(&["metadata", "annotations"])
    }

    pub fn annotation(&self, key: &str) -> Option<&Node> {
        self.root.at(&["metadata", "annotations", key])
    }

    /// Whether SOPS has encrypted its values.
    pub fn is_encrypted(&self) -> bool {
        self.root.get("sops").is_some_and(Node::is_map)
    }

    pub(super) fn identity(&self) -> (&str, &str, &str, &str) {
        (&self.kind, self.group(), &self.namespace, &self.name)
    }
}

/// All that was given.
#[derive(Default)]
pub(crate) struct Input {
    pub(super) files: Vec<File>,
    /// Sorted by identity, so that nothing depends on the order of files and documents.
    pub(super) documents: Vec<Document>,
    /// The list itself, if the documents came in one from kustomize.
    pub resource_list: Option<Node>,
    /// The project file's `defaults`, and then the environment's own settings.
    pub settings: Vec<Node>,
    /// Every object as it was written, those that are not valid too.
    pub(super) roots: Vec<Node>,
    /// Looked for only when there is something to report.
    secrecy: OnceLock<Secrecy>,
    /// Some of the input could not be read, so an object that seems absent may be there.
    pub is_partial: bool,
}

impl Input {
    pub(super) fn secrecy(&self) -> &Secrecy {
        self.secrecy.get_or_init(|| {
            let mut secrecy = Secrecy::default();
            self.roots.iter().for_each(|root| secrecy.find_in(root));
            secrecy
        })
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub fn find(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<&Document> {
        let index =
            self.documents.binary_search_by(|document| document.identity().cmp(&(kind, group, namespace, name)));
        index.ok().map(|index| &self.documents[index])
    }

    pub fn of_kind(&self, group: &str, kind: &str) -> &[Document] {
        let start =
            self.documents.partition_point(|document| (document.kind.as_str(), document.group()) < (kind, group));
        let rest = &self.documents[start..];
        &rest[..rest.partition_point(|document| document.is(group, kind))]
    }

    /// Those of one kind in one namespace, by name.
    pub fn in_namespace(&self, group: &str, kind: &str, namespace: &str) -> &[Document] {
        let all = self.of_kind(group, kind);
        let rest = &all[all.partition_point(|document| document.namespace.as_str() < namespace)..];
        &rest[..rest.partition_point(|document| document.namespace == namespace)]
    }
}
