//! Checks the ArangoProfiles of the input, and picks those that a workload gets.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::spec::{ContainerPart, ProfileSpec};
use super::stack::{MOST_NODE_TERMS, Stack};
use super::{GROUP, PROFILE};
use crate::diagnostic::{Problem, codes, quoted, suggestion};
use crate::input::{Document, Path, Place, decode};
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN, Rule};
use crate::k8s::{Strings, image, items, selects};
use crate::model::{Context, Object};

/// With this label, a workload gets the sidecar through which the operator's own services are reached.
const INTEGRATION_LABEL: &str = "profiles.arangodb.com/deployment";

/// A profile makes no object. This is the operator's `Validate`, and what would make it do nothing.
pub(super) fn check<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<ProfileSpec>() else { return Vec::new() };
    let documents = cx.input.documents();
    let is_first = documents.first().is_some_and(|first| std::ptr::eq(first, cx.document));
    if is_first && cx.input.of_kind(GROUP, PROFILE).len() == documents.len() {
        let (at, message) = (cx.document.place().key("kind"), "the input has only profiles, which generate no objects");
        cx.flag(codes::NO_EFFECT, at, message, "add the workloads to the input, or a GitOps tool will prune them");
    }
    let selector = spec.selectors.and_then(|it| it.label).unwrap_or_default();
    for (index, it) in items(&selector.match_expressions).iter().enumerate() {
        let hint = match it.operator.as_str() {
            "In" | "NotIn" if items(&it.values).is_empty() => "list at least one under `values`",
            "In" | "NotIn" | "Exists" | "DoesNotExist" => continue,
            _ => "use the operator `In`, `NotIn`, `Exists` or `DoesNotExist`",
        };
        let at = at.key("selectors").key("label").key("matchExpressions").index(index).key("operator");
        cx.flag(codes::NO_EFFECT, at, "this matches no labels, so the profile selects nothing", hint);
    }
    let Some(template) = spec.template else {
        cx.no_effect(at, "selectors", "in a profile with no `template`", "add `template`");
        return Vec::new();
    };
    let at = at.key("template");
    for (index, name) in template.pod.iter().flat_map(|pod| items(&pod.image_pull_secrets)).enumerate() {
        follow(cx, DNS_SUBDOMAIN, "name for a Secret", name, at.key("pod").key("imagePullSecrets").index(index));
    }
    let (parts, at) = (template.container.unwrap_or_default(), at.key("container"));
    for (name, part) in parts.containers.iter().flatten() {
        follow(cx, DNS_LABEL, "name for a container", name, at.key("containers").key(name));
        check_container(cx, part, at.key("containers").key(name));
    }
    parts.default.iter().for_each(|part| check_container(cx, part, at.key("default")));
    Vec::new()
}

fn check_container(cx: &mut Context<'_, '_>, part: &ContainerPart, at: Place<'_>) {
    match &part.image {
        Some(name) => follow(cx, image::REFERENCE, "image", name, at.key("image")),
        None if part.image_pull_policy.is_some() => {
            let message = "`imagePullPolicy` replaces the container's image too, and there is no `image` beside it";
            cx.flag(codes::MISSING_FIELD, at.key("imagePullPolicy"), message, "add `image`");
        }
        None => {}
    }
    cx.no_effect(at.key("resources"), "claims", "in a profile: the operator drops it", "add it with a patch");
}

fn follow(cx: &mut Context<'_, '_>, rule: Rule, what: &str, text: &str, at: Place<'_>) {
    if !(rule.accepts)(text) {
        cx.flag(codes::INVALID_NAME, at, format!("{} is not a valid {what}", quoted(text)), rule.hint);
    }
}

/// The profiles that select `labels` or are `named`, as one, and where each was written, the strongest first.
/// `None` if one of them is absent or has a mistake, which is then reported.
pub(super) fn stacked<'a>(
    cx: &mut Context<'a, '_>,
    labels: &Strings,
    named: &[String],
    at: Place<'_>,
) -> Option<(Stack, Vec<Place<'a>>)> {
    let all = cx.input.in_namespace(GROUP, PROFILE, &cx.document.namespace);
    let selecting = all.iter().filter(|it| has_template(it) && is_selecting(it, labels));
    let mut chosen: BTreeMap<&str, &Document> = selecting.map(|it| (it.name.as_str(), it)).collect();
    let mut is_whole = true;
    for (index, name) in named.iter().enumerate() {
        match find(cx, all, name, at.key("profiles").index(index)) {
            Some(profile) => drop(chosen.insert(&profile.name, profile)),
            None => is_whole = false,
        }
    }
    if let Some(name) = labels.get(INTEGRATION_LABEL).filter(|it| !chosen.contains_key(&*format!("{it}-int"))) {
        let at = cx.document.place().key("metadata").key("labels").key(INTEGRATION_LABEL);
        let message =
            format!("the pods get no sidecar from {}, which the operator makes", quoted(&format!("{name}-int")));
        cx.flag(codes::NO_EFFECT, at, message, "have them talk to ArangoDB itself");
    }

    let mut templates = Vec::new();
    for profile in chosen.into_values() {
        match cx.spec_of::<ProfileSpec>(profile).and_then(|spec| spec.template) {
            Some(template) => templates.push((template, profile.place().key("spec").key("template"))),
            None => {
                is_whole = false;
                if cx.options.pass.contains(PROFILE) {
                    let message = format!("{} has a mistake, and cannot be merged", profile.title());
                    let hint = format!("leave out `--pass {PROFILE}` to see it");
                    cx.add(Problem::new(codes::INVALID_VALUE, profile.name_span(), message, hint));
                }
            }
        }
    }
    // The sort is stable, so names still decide between equals.
    templates.sort_by_key(|(template, _)| template.priority.unwrap_or(0));
    let places = templates.iter().rev().map(|(_, at)| *at).collect();
    let mut stack = Stack::default();
    for (template, at) in templates {
        if stack.add(template).is_none() {
            let message = format!(
                "the profiles' required node affinity terms combine to more than the limit of {MOST_NODE_TERMS}"
            );
            cx.flag(codes::LIMIT, at.key("pod").key("affinity"), message, "list several values in one term");
            return None;
        }
    }
    is_whole.then_some((stack, places))
}

fn has_template(profile: &Document) -> bool {
    profile.root.at(&["spec", "template"]).is_some()
}

/// A selector with a mistake counts as a match, so that the workload is not made without its profile.
fn is_selecting(profile: &Document, labels: &Strings) -> bool {
    profile.root.at(&["spec", "selectors", "label"]).is_some_and(|node| {
        let decoded = decode::<LabelSelector>(node, &Path::ROOT);
        !decoded.problems.is_empty() || decoded.value.is_some_and(|selector| selects(&selector, labels))
    })
}

fn find<'a>(cx: &mut Context<'a, '_>, all: &'a [Document], name: &str, at: Place<'_>) -> Option<&'a Document> {
    let (fault, hint) = match cx.input.find(GROUP, PROFILE, &cx.document.namespace, name) {
        Some(profile) if has_template(profile) => return Some(profile),
        Some(_) => ("has no `template`", "give it a `template`, or remove it from `profiles`".to_owned()),
        None => {
            let elsewhere = cx.input.of_kind(GROUP, PROFILE).iter().take(1000).find(|it| it.name == name);
            let hint = if let Some(other) = elsewhere {
                format!("the profile of that name is in the namespace {}", quoted(&other.namespace))
            } else if name.ends_with("-int") || name.contains("-int-") {
                "remove it: the operator creates this profile, and its sidecar needs the operator".to_owned()
            } else {
                let similar = suggestion(name, all.iter().take(1000).map(|it| it.name.as_str()));
                similar.unwrap_or_else(|| "add it to the input".to_owned())
            };
            ("is not in the input", hint)
        }
    };
    cx.flag(codes::MISSING_REFERENCE, at, format!("the {PROFILE} {} {fault}", quoted(name)), hint);
    None
}
