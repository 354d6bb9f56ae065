//! Reduces a live object to the fields that Argo CD or Flux has applied, with the values that they have now.

use crate::cluster::client::{ApiObject, MANAGER};
use crate::cluster::set::drift::named;
use crate::cluster::set::{Owned, is_zero};
use crate::input::{Entry, Node, Value, parse_text};
use crate::model::annotations::{LAST_APPLIED, WARNINGS};

/// The field managers of Argo CD and Flux.
const GITOPS: [&str; 2] = ["argocd-controller", "kustomize-controller"];

pub(super) fn view(live: &ApiObject, wanted: &Node) -> Node {
    let owned_by = |manager: &&str| Some(Owned::of(live, manager)).filter(|owned| owned.has(&[]));
    // A client-side apply also owns the defaults, so there its own record says which fields it set.
    let last_applied = || Some(shaped(&live.tree, &parse_text(live.annotation(LAST_APPLIED)?)?));
    let by_gitops = GITOPS.iter().find_map(owned_by).map(|owned| owned.view(&live.tree, wanted));
    let mut seen = by_gitops.or_else(last_applied).unwrap_or_else(|| {
        let owned = [MANAGER, "kubectl", "helm"].iter().find_map(owned_by).unwrap_or(Owned::of(live, MANAGER));
        owned.view(&live.tree, if wanted.is_null() && !owned.has(&[]) { &live.tree } else { wanted })
    });
    // The tools' own marks are not in the objects that they are given.
    for holder in ["annotations", "labels"] {
        let marks = seen["metadata"][holder].entries().iter().map(|entry| entry.key.to_string());
        let marks = Vec::from_iter(marks.filter(|key| is_mark(key) && wanted["metadata"][holder][key].is_null()));
        seen.remove(&["metadata", holder], &Vec::from_iter(marks.iter().map(String::as_str)));
    }
    named(seen, live, wanted)
}

fn is_mark(key: &str) -> bool {
    let marks = [
        "app.kubernetes.io/instance",
        "argocd.argoproj.io/tracking-id",
        "kustomize.toolkit.fluxcd.io/name",
        "kustomize.toolkit.fluxcd.io/namespace",
        WARNINGS,
    ];
    marks.contains(&key)
}

/// The part of `live` that `shape` has too.
fn shaped(live: &Node, shape: &Node) -> Node {
    match (&live.value, &shape.value) {
        (Value::Map(_), Value::Map(fields)) => {
            let field = |it: &Entry| match live.get(&it.key).filter(|value| !value.is_null()) {
                Some(value) => Some(Entry::new(&it.key, shaped(value, &it.node))),
                // The server stores a zero as nothing.
                None => is_zero(&it.node).then(|| it.clone()),
            };
            Value::map(fields.iter().filter_map(field).collect()).into()
        }
        (Value::List(items), Value::List(shapes)) if items.len() == shapes.len() => {
            Value::list(items.iter().zip(shapes.iter()).map(|(item, shape)| shaped(item, shape)).collect()).into()
        }
        _ => live.clone(),
    }
}
