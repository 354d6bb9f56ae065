//! Applies `offprint.dev/patches` to the objects of one custom resource.

mod merge;
mod operations;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::diagnostic::{Problem, Span, choices, codes, quoted, suggestion};
use crate::formats::yaml::encode;
use crate::input::{Document, Input, Node, Path, Value, decode, parse_embedded};
use crate::k8s::resource::Maker;
use crate::model::Allowance;
use crate::model::Generated;
use crate::model::Procedure;
use crate::model::Report;
use crate::model::annotations::PATCHES;

/// Here to be checked. The patch itself is taken from the tree, which knows its lines.
#[derive(Deserialize)]
struct Written {
    target: String,
    #[serde(rename = "patch")]
    _patch: IgnoredAny,
}

struct Patch {
    kind: String,
    /// `*` stands for any text.
    name: String,
    target_span: Span,
    body: Node,
}

pub(super) fn apply<'a>(
    mut objects: Vec<Generated<'a>>,
    document: &Document,
    input: &Input,
    allowance: &Allowance,
    report: &mut Report,
) -> Vec<Generated<'a>> {
    let Some(annotation) = document.annotation(PATCHES).filter(|annotation| annotation.text().is_some()) else {
        return objects;
    };
    // A resource with a mistake may have made fewer objects than it will.
    let is_complete = !report.has_failed(document);
    for patch in read(annotation, document, input, report) {
        if is_complete && !objects.iter().any(|one| patch.matches(one) || patch.matches_left_out(one)) {
            report.add(document, patch.unmatched(&objects));
        }
        objects.retain_mut(|one| {
            if !patch.matches(one) || !allowance.spend_on_spec(&patch.body) {
                return true;
            }
            let is_wanted = patch.change(one, report).unwrap_or_else(|problem| {
                report.add(document, *problem);
                true
            });
            // A copy adds more than the patch holds.
            if patch.body.items().iter().any(|operation| operation["op"].text() == Some("copy")) {
                allowance.spend_on_object(&one.object.resource);
            }
            is_wanted
        });
    }
    objects
}

fn read(annotation: &Node, document: &Document, input: &Input, report: &mut Report) -> Vec<Patch> {
    let parse = |holder: &Node, report: &mut Report| {
        parse_embedded(holder, input)
            .map_err(|problems| problems.into_iter().for_each(|it| report.add(document, it)))
            .ok()
    };
    let Some(list) = parse(annotation, report).filter(|list| !list.is_null()) else { return Vec::new() };
    let decoded = decode::<Vec<Written>>(&list, &Path::ROOT.key(PATCHES));
    let written = report.sound(document, decoded).unwrap_or_default();

    let mut patches = Vec::new();
    for (Written { target, .. }, item) in written.into_iter().zip(list.items()) {
        let (target_span, at) = (item.place().key("target").span, item.place().key("patch"));
        // kustomize takes a patch as a string, so people will write one.
        let body =
            at.node.and_then(|body| if body.text().is_some() { parse(body, report) } else { Some(body.clone()) });
        let Some(body) = body else { continue };
        let mut refuse = |span, message: &str, hint: &str| {
            report.add(document, Problem::new(codes::INVALID_PATCH, span, message, hint))
        };
        match target.split_once('/') {
            None => refuse(
                target_span,
                "a target must be `KIND/NAME`",
                "write it like `StatefulSet/main-fe` or `Service/*`",
            ),
            Some(_) if !body.is_collection() => {
                refuse(at.span, "a patch must be a map or a list", "a map is merged, and a list is a JSON Patch")
            }
            Some((kind, name)) => {
                patches.push(Patch { kind: kind.to_owned(), name: name.to_owned(), target_span, body })
            }
        }
    }
    patches
}

impl Patch {
    fn matches(&self, one: &Generated<'_>) -> bool {
        let resource = &one.object.resource;
        // A Job gets its hash after the patches. `NAME` and `NAME-*` both name it.
        let fits_job = || self.kind == "Job" && fits(&self.name, &format!("{}-", resource.name()));
        // `Job/*` is meant for the system's own Jobs, whose containers have other names.
        let is_meant = |procedure: Procedure| !self.name.contains('*') || self.name.contains(procedure.name());
        resource.kind() == self.kind
            && one.object.procedure().is_none_or(is_meant)
            && (fits(&self.name, resource.name()) || fits_job())
    }

    /// An object that is left out for a while, as during a restore, will need its patch again.
    fn matches_left_out(&self, one: &Generated<'_>) -> bool {
        let is_named = |title: &String| {
            title.split_once('/').is_some_and(|(kind, name)| kind == self.kind && fits(&self.name, name))
        };
        one.object.left_out.iter().any(is_named)
    }

    fn unmatched(&self, objects: &[Generated<'_>]) -> Problem {
        let target = format!("{}/{}", self.kind, self.name);
        let names: Vec<String> = objects
            .iter()
            .map(|one| format!("{}/{}", one.object.resource.kind(), one.object.resource.name()))
            .collect();
        let hint = match suggestion(&target, names.iter().map(String::as_str)) {
            Some(hint) => hint,
            None if names.is_empty() => "this resource makes no objects".to_owned(),
            None => format!("this resource makes, for example, {}", choices(names.iter().take(12).map(String::as_str))),
        };
        Problem::new(
            codes::UNMATCHED_PATCH,
            self.target_span,
            format!("no generated object matches {}", quoted(&target)),
            hint,
        )
    }

    /// Returns whether the object is still wanted.
    fn change(&self, one: &mut Generated<'_>, report: &mut Report) -> Result<bool, Box<Problem>> {
        let before = encode(&one.object.resource);
        let patched = match self.body.value {
            Value::List(_) => Some(operations::apply(&before, &self.body, &one.title())?),
            _ => merge::apply(before.clone(), &self.body)?,
        };
        let Some(mut after) = patched else { return Ok(false) };
        for path in [&["apiVersion"][..], &["kind"], &["metadata", "name"], &["metadata", "namespace"]] {
            // kustomize wants these in a merge patch, and ignores them when there is a target.
            if let Some(value) = before.at(path).filter(|_| self.body.is_map()) {
                *after.reach(path) = value.clone();
            } else if before.at(path) != after.at(path) {
                let message = format!("this patch changes `{}` of {}", path.join("."), one.title());
                return Err(Problem::new(
                    codes::INVALID_PATCH,
                    self.body.span,
                    message,
                    "other objects refer to it: leave it as it is",
                )
                .into());
            }
        }
        after.move_spans(|span| if span == Span::NOWHERE { self.target_span } else { span });
        if let Some(resource) = one.object.resource.remade(Strictly { tree: &after, document: one.document, report }) {
            one.object.resource = resource;
            one.patches.push(self.body.clone());
        }
        Ok(true)
    }
}

/// Reads a patched tree back into its type, so that a typo in a patch is caught like any other.
struct Strictly<'a> {
    tree: &'a Node,
    document: &'a Document,
    report: &'a mut Report,
}

impl Maker for Strictly<'_> {
    fn make<T: DeserializeOwned>(self) -> Option<T> {
        self.report.sound(self.document, decode(self.tree, &Path::ROOT))
    }
}

/// `*` in `pattern` stands for any text.
pub(crate) fn fits(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(between) = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail)) else { return false };
    middle.split('*').try_fold(between, |left, part| left.split_once(part).map(|(_, after)| after)).is_some()
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_is_any_text_and_nothing_else_is_special() {
        for pattern in ["*", "a-fe", "*-fe", "a*", "a*-*e", "a-*fe", "**"] {
            assert!(fits(pattern, "a-fe"), "{pattern}");
        }
        for pattern in ["", "a", "a.fe", "a-f*fe", "*e*f*"] {
            assert!(!fits(pattern, "a-fe"), "{pattern}");
        }
    }
}
