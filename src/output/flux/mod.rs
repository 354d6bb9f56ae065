//! Lays the objects out for Flux, which has no waves. Each step gets a folder and a Kustomization.
//!
//! ```text
//! kustomization.yaml      lists the Kustomizations alone, so that whatever applies this folder stops there
//! STEP.yaml              Flux's Kustomization for STEP/
//! STEP/kustomization.yaml
//! STEP/OBJECT.yaml
//! ```

mod folders;
mod removal;

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{LocalObjectReference, Namespace};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Serialize;

use super::tree::{self, File, Syntax, Tree};
use crate::formats::yaml::{document, encode};
use crate::k8s::names::shortened;
use crate::k8s::strings;
use crate::model::annotations::{FACTS, FLUX_PRUNE, FLUX_SSA, OWNER};
use crate::model::{Stated, Step};
use crate::render::{Item, guard};
use folders::{Folder, folders};
pub(crate) use removal::{Drained, Earlier};

/// The first line of each file that holds no object of the input. Reading a folder skips those.
const MARK: &str = "# Written by offprint. The next render undoes any edit.\n";
const LISTING: &str = "kustomization.yaml";
/// Flux puts a Kustomization's name in a label.
const LONGEST_NAME: usize = 63;

pub(crate) struct Flux {
    /// What the name of each Kustomization starts with.
    pub name: String,
    pub namespace: String,
    pub source: SourceRef,
    /// Where the tree is in the source.
    pub path: String,
    pub decryption_secret: Option<String>,
}

#[derive(Clone, Serialize)]
pub(crate) struct SourceRef {
    pub kind: &'static str,
    pub name: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Kustomization<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: ObjectMeta,
    spec: Spec<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Spec<'a> {
    source_ref: &'a SourceRef,
    path: String,
    depends_on: Vec<LocalObjectReference>,
    decryption: Option<Decryption>,
    deletion_policy: Option<&'static str>,
    interval: &'static str,
    retry_interval: &'static str,
    timeout: &'static str,
    prune: bool,
    suspend: Option<bool>,
    wait: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Decryption {
    provider: &'static str,
    secret_ref: Option<LocalObjectReference>,
}

/// kustomize's own file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    api_version: &'static str,
    kind: &'static str,
    namespace: Option<&'a str>,
    resources: Vec<String>,
}

impl Flux {
    /// Also returns the count of removals, for the next render.
    pub fn tree(&self, items: &[Item], earlier: &Earlier, syntax: Syntax) -> (Tree, u32) {
        let mut root = Tree::new();
        let mut listed = Vec::new();
        let mut folders = folders(items);
        let removals = removal::keep_emptied(&mut folders, earlier);
        let is_guarded = folders.iter().any(|folder| folder.name == guard::NAME);
        for folder in folders {
            listed.push(format!("{}.yaml", folder.name));
            root.insert(format!("{}.yaml", folder.name), scaffold(&self.kustomization(&folder, is_guarded)));
            let counted = Vec::from_iter(folder.items.iter().map(|item| removal::counted(item, removals)));
            let own =
                counted.iter().zip(&folder.items).map(|(counted, item)| counted.as_ref().unwrap_or(item)).collect();
            root.extend(inside(&folder.path(), files_of(&Folder { items: own, ..folder }, items, syntax)));
        }
        (with_listing(root, listed, None), removals)
    }

    fn name_of(&self, folder: &str) -> String {
        shortened(&format!("{}-{folder}", self.name), LONGEST_NAME)
    }

    fn kustomization(&self, folder: &Folder<'_>, is_guarded: bool) -> Kustomization<'_> {
        // The claims that outlive the tree need the Namespaces and Secrets of `config`. And Flux prunes a step that has
        // gone at once, before the guard or a drain can run.
        let stays = folder.name == Step::Config.name()
            || folder.drained_by.is_some()
            || (is_guarded && folder.items.iter().any(|it| holds_data(it)));
        let is_encrypted = folder.items.iter().any(|item| item.is_encrypted());
        let secret_ref = self.decryption_secret.clone().map(|name| LocalObjectReference { name });
        Kustomization {
            api_version: "kustomize.toolkit.fluxcd.io/v1",
            kind: "Kustomization",
            metadata: ObjectMeta {
                name: Some(self.name_of(&folder.name)),
                namespace: Some(self.namespace.clone()),
                annotations: folder.drained_by.as_ref().map(|owner| strings([(OWNER, owner)])),
                ..ObjectMeta::default()
            },
            spec: Spec {
                source_ref: &self.source,
                path: format!("{}/{}", self.path, folder.path()),
                depends_on: folder.after.iter().map(|it| LocalObjectReference { name: self.name_of(it) }).collect(),
                decryption: is_encrypted.then_some(Decryption { provider: "sops", secret_ref }),
                deletion_policy: stays.then_some("Orphan"),
                interval: "10m",
                retry_interval: "1m",
                timeout: "15m",
                prune: true,
                suspend: folder.is_suspended.then_some(true),
                wait: true,
            },
        }
    }
}

fn holds_data(item: &Item) -> bool {
    let mut facts = item.annotation(FACTS).and_then(Stated::read).into_iter().flat_map(|stated| stated.facts);
    facts.any(|fact| fact.rule.holds_data())
}

/// SOPS lets us add nothing to its documents, so one that names no namespace gets it from a
/// kustomization of its own, in a folder named after that namespace.
fn files_of(folder: &Folder<'_>, all: &[Item], syntax: Syntax) -> Tree {
    let lacks_namespace = |item: &Item| {
        item.is_encrypted() && !item.id.namespace.is_empty() && item.tree.at(&["metadata", "namespace"]).is_none()
    };
    let mut files = tree::flat(folder.items.iter().copied().filter(|item| !lacks_namespace(item)), syntax);
    files.extend(namespaces_of_guards(folder, all));
    let mut listed: Vec<String> = files.keys().cloned().collect();
    let mut by_namespace: BTreeMap<&str, Vec<&Item>> = BTreeMap::new();
    for item in folder.items.iter().filter(|item| lacks_namespace(item)) {
        by_namespace.entry(&item.id.namespace).or_default().push(item);
    }
    for (namespace, items) in by_namespace {
        let inner = tree::flat(items, syntax);
        let names = inner.keys().cloned().collect();
        files.extend(inside(namespace, with_listing(inner, names, Some(namespace))));
        listed.push(namespace.to_owned());
    }
    with_listing(files, listed, None)
}

/// A guard comes before `config`, which makes its namespace. So its folder makes that too, but only if it is missing.
fn namespaces_of_guards(folder: &Folder<'_>, all: &[Item]) -> Tree {
    let is_needed = |item: &&Item| {
        item.id.is("", "Namespace") && folder.items.iter().any(|guard| guard.id.namespace == item.id.name)
    };
    let stand_in = |item: &Item| {
        let annotations = Some(strings([(FLUX_PRUNE, "disabled"), (FLUX_SSA, "IfNotPresent")]));
        let metadata = ObjectMeta { name: Some(item.id.name.to_string()), annotations, ..ObjectMeta::default() };
        (format!("_namespace_{}.yaml", item.id.name), scaffold(&Namespace { metadata, ..Namespace::default() }))
    };
    all.iter().filter(|_| folder.name == guard::NAME).filter(is_needed).map(stand_in).collect()
}

fn inside(name: &str, files: Tree) -> impl Iterator<Item = (String, File)> {
    files.into_iter().map(move |(path, file)| (format!("{name}/{path}"), file))
}

fn with_listing(mut files: Tree, resources: Vec<String>, namespace: Option<&str>) -> Tree {
    let listing =
        Listing { api_version: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", namespace, resources };
    let mut file = scaffold(&listing);
    // kustomize refuses a file that says nothing at all.
    if listing.resources.is_empty() {
        file.text += "resources: []\n";
    }
    files.insert(LISTING.to_owned(), file);
    files
}

fn scaffold(value: &impl Serialize) -> File {
    File { text: format!("{MARK}{}", document(&encode(value))), is_private: false }
}

/// Whether a file is one of those that hold a tree together. A `kustomization.yaml` that has been
/// given patches or the like is not: skipping it would drop them in silence.
pub(crate) fn is_scaffold(bytes: &[u8]) -> bool {
    let Some(rest) = bytes.strip_prefix(MARK.trim_end().as_bytes()) else { return false };
    let text = String::from_utf8_lossy(rest);
    let is_ours = |line: &str| match line.strip_prefix("- ") {
        Some(resource) => !resource.contains('/') && resource != "..",
        None => ["", "---", "apiVersion", "kind", "namespace", "resources"]
            .contains(&line.split(':').next().unwrap_or(line)),
    };
    text.lines().any(|line| matches!(line, "apiVersion: kustomize.toolkit.fluxcd.io/v1" | "kind: Namespace"))
        || text.lines().all(is_ours)
}
