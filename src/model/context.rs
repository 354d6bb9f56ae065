//! Gives a system what it needs while it renders one custom resource.

use serde::de::DeserializeOwned;

use super::unknown_fields::{decode_ignoring, tell_ways_out};
use super::{Allowance, CustomResource, NeededSecret, Object, Options, Report};
use crate::diagnostic::{Code, Problem, codes, quoted, suggestion};
use crate::input::{Document, Input, Place};

pub(crate) struct Context<'a, 'r> {
    /// The custom resource.
    pub document: &'a Document,
    /// Every document given, for following references.
    pub input: &'a Input,
    pub options: &'a Options,
    /// The operator that the resource's system follows.
    pub operator: &'static str,
    pub report: &'r mut Report,
    pub allowance: &'r Allowance,
    /// The Secrets that the operator would generate for this resource. A system adds each, given or not.
    pub secrets: &'r mut Vec<NeededSecret>,
}

impl<'a> Context<'a, '_> {
    /// The resource's spec, and its place. Mistakes in it are reported, and blanks stand in for them.
    pub fn spec<S: DeserializeOwned>(&mut self) -> Option<(S, Place<'a>)> {
        let (mut decoded, idle) = decode_ignoring::<CustomResource<S>>(self.document, self.input);
        tell_ways_out(&mut decoded, self.operator);
        idle.into_iter().for_each(|warning| self.add(warning));
        let resource = self.report.decoded(self.document, decoded)?;
        Some((resource.spec, self.document.place().key("spec")))
    }

    /// The spec of another resource, if it has no mistake. Its own turn reports those.
    pub fn spec_of<S: DeserializeOwned>(&self, other: &Document) -> Option<S> {
        let (decoded, _) = decode_ignoring::<CustomResource<S>>(other, self.input);
        decoded.value.filter(|_| decoded.problems.is_empty()).map(|resource| resource.spec)
    }

    /// The document of this namespace that `at` names. If it is not given, that is reported, with `why` it is needed.
    pub fn referred(&mut self, [group, kind]: [&str; 2], name: &str, at: Place<'_>, why: &str) -> Option<&'a Document> {
        let (input, namespace) = (self.input, &self.document.namespace);
        let found = input.find(group, kind, namespace, name);
        if found.is_none() {
            let others = input.in_namespace(group, kind, namespace).iter().map(|other| other.name.as_str());
            let hint = suggestion(name, others)
                .unwrap_or_else(|| format!("give it too, in the namespace {}: {why}", quoted(namespace)));
            self.flag(codes::MISSING_REFERENCE, at, format!("the {kind} {} is not in the input", quoted(name)), hint);
        }
        found
    }

    /// Whether this is the first resource of its kind in its namespace. Each later one is reported.
    pub fn is_alone(&mut self, code: Code, hint: &str) -> bool {
        let document = self.document;
        let first = self.input.in_namespace(document.group(), &document.kind, &document.namespace).first();
        let Some(first) = first.filter(|first| first.name != document.name) else { return true };
        let message = format!("the namespace {} has a {} already", quoted(&document.namespace), document.kind);
        self.add(Problem::new(code, document.name_span(), message, hint).also(first.name_span(), "the other one"));
        false
    }

    /// Counts objects against the limit of the output, and returns whether there is room for more. A loop that makes
    /// objects calls it as it goes. The rest are counted when the system returns.
    pub fn has_room_after(&self, objects: &mut [Object<'_>]) -> bool {
        for object in objects.iter_mut().rev().take_while(|object| !object.is_counted) {
            object.is_counted = true;
            self.allowance.spend_on_object(&object.resource);
        }
        !self.allowance.is_used_up()
    }

    pub fn add(&mut self, problem: Problem) {
        self.report.add(self.document, problem);
    }

    /// An error or a warning, as the code says.
    pub fn flag(&mut self, code: Code, at: Place<'_>, message: impl Into<String>, hint: impl Into<String>) {
        self.add(Problem::new(code, at.span, message, hint));
    }

    /// Warns that the field `key` of `parent` does nothing, if it is set to anything.
    pub fn no_effect(&mut self, parent: Place<'_>, key: &str, because: &str, hint: &str) {
        let at = parent.key(key);
        if at.node.is_some_and(|node| !node.is_blank()) {
            self.flag(codes::NO_EFFECT, at, format!("`{key}` has no effect {because}"), hint);
        }
    }

    /// The image that `--image` gives for `name`, or `default`.
    pub fn image(&self, name: &str, default: &'a str) -> &'a str {
        self.options.images.get(name).map_or(default, String::as_str)
    }
}
