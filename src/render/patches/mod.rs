//! Applies `offprint.dev/patches` to the objects of one custom resource. `policy` applies those of the project file.

mod merge;
mod operations;
mod policy;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

pub(super) use policy::PolicyPatches;

use crate::diagnostic::{Problem, Span, choices, codes, quoted, suggestion};
use crate::formats::yaml::encode;
use crate::input::{Document, Input, Node, Path, Value, decode, parse_embedded};
use crate::k8s::Resource;
use crate::k8s::resource::Maker;
use crate::model::Allowance;
use crate::model::Generated;
use crate::model::Procedure;
use crate::model::Report;
use crate::model::annotations::PATCHES;

// It is here to be checked. The patch itself is taken from the tree, which knows its lines.
/// A patch changes generated objects.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Patch")]
pub(crate) struct Written {
    /// The objects to change, as `KIND/NAME`. In the name, `*` matches any text. The kind `*` matches every kind.
    #[serde(rename = "target")]
    _target: String,
    /// The change. A list is a JSON Patch. A map is a strategic merge patch, where a container's name may contain `*`.
    #[serde(rename = "patch")]
    #[schemars(with = "serde_json::Value")]
    _patch: IgnoredAny,
}

const ANY_KIND: &str = "*";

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
        patch.apply(&mut objects, |_| true, allowance, report);
    }
    objects
}

fn read(annotation: &Node, document: &Document, input: &Input, report: &mut Report) -> Vec<Patch> {
    let mut problems = Vec::new();
    let list = parse_embedded(annotation, input).map_err(|found| problems = found).ok().filter(|list| !list.is_null());
    let decoded = |list: &Node| decode::<Vec<Written>>(list, &Path::ROOT.key(PATCHES));
    let list = list.filter(|list| report.sound(document, decoded(list)).is_some());
    let patches = list.map(|list| of_list(&list, input, &mut problems)).unwrap_or_default();
    problems.into_iter().for_each(|problem| report.add(document, problem));
    patches
}

/// `list` has been decoded as [`Written`].
fn of_list(list: &Node, input: &Input, problems: &mut Vec<Problem>) -> Vec<Patch> {
    let mut patches = Vec::new();
    for item in list.items() {
        let (target_span, at) = (item.place().key("target").span, item.place().key("patch"));
        // kustomize takes a patch as a string, so people will write one.
        let body = at.node.and_then(|body| match body.text() {
            Some(_) => parse_embedded(body, input).map_err(|found| problems.extend(found)).ok(),
            None => Some(body.clone()),
        });
        let Some(body) = body else { continue };
        let mut refuse =
            |span, message: &str, hint: &str| problems.push(Problem::new(codes::INVALID_PATCH, span, message, hint));
        match item["target"].text().and_then(|target| target.split_once('/')) {
            None => refuse(
                target_span,
                "a target must be `KIND/NAME`",
                "write it like `StatefulSet/main-fe`, `Service/*` or `\"*/*\"`",
            ),
            Some(_) if !body.is_collection() => {
                refuse(at.span, "a patch must be a map or a list", "a map is merged, and a list is a JSON Patch")
            }
            Some((ANY_KIND, _)) if !body.is_map() => {
                refuse(target_span, "a JSON Patch needs a kind", "name one, or write the patch as a map")
            }
            Some((kind, name)) => {
                patches.push(Patch { kind: kind.to_owned(), name: name.to_owned(), target_span, body })
            }
        }
    }
    patches
}

impl Patch {
    /// Changes those of `objects` that match and that `is_due`. Returns whether there were any.
    fn apply(
        &self,
        objects: &mut Vec<Generated<'_>>,
        is_due: impl Fn(&Generated<'_>) -> bool,
        allowance: &Allowance,
        report: &mut Report,
    ) -> bool {
        let mut has_matched = false;
        objects.retain_mut(|one| {
            let is_matched = is_due(one) && self.matches(one);
            has_matched |= is_matched;
            if !is_matched || !allowance.spend_on_spec(&self.body) {
                return true;
            }
            let is_wanted = self.change(one, report).unwrap_or_else(|problem| {
                report.add(one.document, *problem);
                true
            });
            // A copy adds more than the patch holds.
            if self.body.items().iter().any(|operation| operation["op"].text() == Some("copy")) {
                allowance.spend_on_object(&one.object.resource);
            }
            is_wanted
        });
        has_matched
    }

    fn matches(&self, one: &Generated<'_>) -> bool {
        let resource = &one.object.resource;
        // A Job gets its hash after the patches. `NAME` and `NAME-*` both name it.
        let fits_job = || resource.kind() == "Job" && fits(&self.name, &format!("{}-", resource.name()));
        // `Job/*` is meant for the system's own Jobs, whose containers have other names.
        let is_meant = |procedure: Procedure| !self.name.contains('*') || self.name.contains(procedure.name());
        let is_of_kind = match self.kind.as_str() {
            ANY_KIND => self.template().is_none() || resource.pod().is_some(),
            kind => resource.kind() == kind && one.object.procedure().is_none_or(is_meant),
        };
        is_of_kind && (fits(&self.name, resource.name()) || fits_job())
    }

    /// What a patch for any kind does to pods.
    fn template(&self) -> Option<&Node> {
        self.body.at(&["spec", "template"]).filter(|_| self.kind == ANY_KIND)
    }

    /// A CronJob and a Pod have their template in another place.
    fn body_for(&self, resource: &Resource) -> Node {
        let mut body = self.body.clone();
        match (self.template(), resource) {
            (Some(template), Resource::CronJob(_)) => {
                body.remove(&["spec"], &["template"]);
                *body.reach(&["spec", "jobTemplate", "spec", "template"]) = template.clone();
                body
            }
            (Some(template), Resource::Pod(_)) => template.clone(),
            _ => body,
        }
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
            _ => merge::apply(before.clone(), &self.body_for(&one.object.resource))?,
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
