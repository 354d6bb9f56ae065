//! Keeps Argo CD, Flux and Helm from deleting data, or a key that it cannot be read without.

use std::collections::HashSet;

use super::Item;
use super::procedures::is_pruned_last;
use crate::diagnostic::{Problem, codes};
use crate::input::{Document, Node};
use crate::model::annotations::{ARGO_SYNC_OPTIONS, FLUX_PRUNE, HELM_RESOURCE_POLICY, STEP, mint_id};
use crate::model::{Generated, Report, Step};
use crate::secrets::Secrets;

/// Whether it is a claim, or would take claims with it.
pub(super) fn holds_disks(item: &Item) -> bool {
    let policy = item.tree.text_at(&["spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"]);
    item.id.is("", "PersistentVolumeClaim") || (item.id.is("apps", "StatefulSet") && policy == Some("Delete"))
}

/// A choice that the user has made, such as `Prune=confirm`, stands.
pub(super) fn guard(item: &mut Item) {
    let given = item.annotation(ARGO_SYNC_OPTIONS).unwrap_or_default();
    let mut options: Vec<&str> = given.split(',').map(str::trim).filter(|option| !option.is_empty()).collect();
    for (name, guard) in [("Prune=", "Prune=false"), ("Delete=", "Delete=false")] {
        if !options.iter().any(|option| option.starts_with(name)) {
            options.push(guard);
        }
    }
    item.annotate(ARGO_SYNC_OPTIONS, &options.join(","));
    item.annotate_if_unset(FLUX_PRUNE, "disabled");
    item.annotate_if_unset(HELM_RESOURCE_POLICY, "keep");
}

/// Whether an object asks any tool not to prune it. What a drained member needs only asks Flux, which would be too early.
pub(crate) fn is_guarded(object: &Node) -> bool {
    let mark = |key| ["annotations", "labels"].iter().find_map(|holder| object.text_at(&["metadata", holder, key]));
    let options = mark(ARGO_SYNC_OPTIONS).unwrap_or_default().split(',');
    options.map(str::trim).any(|option| matches!(option, "Prune=false" | "Prune=confirm"))
        || (mark(FLUX_PRUNE) == Some("disabled")
            && !(is_pruned_last(object) && mark(STEP) == Some(Step::Config.name())))
        || mark(HELM_RESOURCE_POLICY) == Some("keep")
}

/// Guards the given Namespaces that a cluster is in, since deleting one deletes all its claims.
pub(super) fn guard_namespaces(items: &mut [Item], generated: &[Generated<'_>]) {
    let used: HashSet<&str> = generated.iter().map(|it| it.object.resource.namespace()).collect();
    items.iter_mut().filter(|it| it.id.is("", "Namespace") && used.contains(it.id.name.as_str())).for_each(guard);
}

/// Guards the given Secrets that are minted, or are encryption keys. `items` are made of `documents`, one of each.
pub(super) fn guard_secrets(
    items: &mut [Item],
    documents: &[&Document],
    generated: &[Generated<'_>],
    secrets: &Secrets,
    report: &mut Report,
) {
    let keys = generated.iter().flat_map(|Generated { object, .. }| {
        object.facts.iter().filter_map(|fact| Some((object.resource.namespace(), fact.rule.key_secret()?)))
    });
    let lasting: HashSet<(&str, &str)> = keys.chain(secrets.involved()).collect();
    for (item, document) in items.iter_mut().zip(documents) {
        let is_secret = item.id.is("", "Secret") || item.id.is("bitnami.com", "SealedSecret");
        if !is_secret || !(mint_id(&item.tree).is_some() || lasting.contains(&(&document.namespace, &document.name))) {
            continue;
        }
        guard(item);
        if !is_guarded(&item.tree) && item.is_encrypted() {
            let message = format!("a cluster depends on {}, which is encrypted and has no prune guard", item.title());
            let hint = format!(
                "add the annotations `{FLUX_PRUNE}: disabled`, `{HELM_RESOURCE_POLICY}: keep` and \
                 `{ARGO_SYNC_OPTIONS}: Prune=false,Delete=false`"
            );
            report.add(document, Problem::new(codes::UNGUARDED_SECRET, document.name_span(), message, hint));
        }
    }
}
