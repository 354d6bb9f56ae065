//! Finds the other resources of a namespace, which together are one cluster.

use super::codes;
use super::names::{ACCOUNT, GROUP, HEADLESS_SERVICE, Role};
use crate::diagnostic::{Problem, quoted};
use crate::input::Document;
use crate::model::{Context, Object, following};

/// The resource of this role in the namespace of the one being rendered.
pub(super) fn find<'a>(cx: &Context<'a, '_>, role: Role) -> Option<&'a Document> {
    cx.input.in_namespace(GROUP, role.kind(), &cx.document.namespace).first()
}

/// The objects, unless another resource of the kind has their names already.
pub(super) fn admit<'a>(cx: &mut Context<'a, '_>, role: Role, objects: Vec<Object<'a>>) -> Vec<Object<'a>> {
    let (document, namespace) = (cx.document, quoted(&cx.document.namespace));
    if find(cx, Role::Master).is_none() && !cx.input.is_partial {
        let message = format!("the namespace {namespace} has no DSMaster in the input");
        let hint = format!(
            "add it to the input, or apply it first: the pods need its ServiceAccount `{ACCOUNT}` and its Service `{HEADLESS_SERVICE}`"
        );
        cx.add(Problem::new(codes::NO_MASTER, document.name_span(), message, hint));
    }
    let Some(other) = find(cx, role).filter(|other| other.name != document.name) else {
        // The schema Job is the DSMaster's.
        return following(find(cx, Role::Master).filter(|_| role != Role::Master), objects);
    };
    let mut both = [other, document];
    both.sort_by_key(|it| it.name_span());
    let [first, second] = both;
    let message = format!("{} and {} are both in the namespace {namespace}", first.title(), second.title());
    let hint = "remove one, or move it to another namespace: their objects would have the same names";
    cx.add(
        Problem::new(codes::SECOND_OF_KIND, second.name_span(), message, hint)
            .also(first.name_span(), "the other is here"),
    );
    Vec::new()
}
