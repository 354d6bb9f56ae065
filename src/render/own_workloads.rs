//! Gives the restart hashes to the workloads of the user's own that have `offprint.dev/restart`.

use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, StatefulSet};

use super::Item;
use super::hashes::Hashes;
use crate::input::{Document, Entry, Path, decode};
use crate::k8s::{Id, Resource};
use crate::model::annotations::RESTART;
use crate::model::{Generated, Object, Step};

/// Each as far as it can be read, for finding what its pods consume. It is printed as it was given.
pub(super) fn asking<'a>(passed: &[&'a Document]) -> Vec<Generated<'a>> {
    let asks = |document: &&&Document| {
        document.annotation(RESTART).and_then(|it| it.text()) == Some("true") && !document.is_encrypted()
    };
    let typed = |&document: &&'a Document| {
        let mut resource: Resource = match document.kind.as_str() {
            "DaemonSet" => decode::<DaemonSet>(&document.root, &Path::ROOT).value?.into(),
            "Deployment" => decode::<Deployment>(&document.root, &Path::ROOT).value?.into(),
            _ => decode::<StatefulSet>(&document.root, &Path::ROOT).value?.into(),
        };
        resource.metadata_mut().namespace = Some(document.namespace.to_string());
        Some(Generated::new(Object::new(resource, Step::Config, document.place().key("spec")), document))
    };
    passed.iter().filter(|document| document.runs_pods()).filter(asks).filter_map(typed).collect()
}

/// `hashes` has one entry for each of `workloads`.
pub(super) fn stamp(items: &mut [Item], workloads: &[Generated<'_>], hashes: Vec<Hashes>) {
    for (Generated { document, .. }, hashes) in workloads.iter().zip(hashes) {
        let id = Id::new("apps", &document.kind, &document.namespace, &document.name);
        let Some(item) = items.iter_mut().find(|item| item.id == id) else { continue };
        for (key, hash) in hashes.annotations() {
            let template = item.tree.reach(&["spec", "template"]);
            *template.reach(&["metadata", "annotations", key]) = hash.as_str().into();
            for path in [&["metadata", "annotations"][..], &["metadata"], &[]] {
                Entry::sort(template.reach(path).entries_mut());
            }
        }
    }
}
