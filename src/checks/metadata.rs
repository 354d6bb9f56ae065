//! Checks names, labels, annotations and label selectors.

use std::collections::HashSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement, ObjectMeta};

use super::Checker;
use super::annotations::is_meant_for_us;
use crate::diagnostic::codes;
use crate::k8s::names::{ANNOTATION_KEY, DNS_LABEL, LABEL_KEY, LABEL_VALUE, Rule};
use crate::k8s::{Strings, given, items};
use crate::model::annotations::IGNORE_KEYS;

const MOST_ANNOTATION_BYTES: usize = 256 << 10;

pub(super) fn of_object(check: &mut Checker, metadata: &ObjectMeta, name_rule: Rule) {
    check.enter("metadata", |check| {
        check.name("name", metadata.name.as_deref().unwrap_or_default(), name_rule);
        check.optional_name("namespace", &metadata.namespace, DNS_LABEL);
        check.not_with(given(&metadata.generate_name).is_some(), "generateName", "`name`");
        for (key, is_set) in [
            ("uid", metadata.uid.is_some()),
            ("resourceVersion", metadata.resource_version.is_some()),
            ("generation", metadata.generation.is_some()),
            ("deletionTimestamp", metadata.deletion_timestamp.is_some()),
            ("deletionGracePeriodSeconds", metadata.deletion_grace_period_seconds.is_some()),
            ("managedFields", !items(&metadata.managed_fields).is_empty()),
        ] {
            check.that(!is_set, key, "is set by the API server", "remove it");
        }
        let hint = "remove it: it needs the owner's `uid`, which only the cluster knows";
        check.that(items(&metadata.owner_references).is_empty(), "ownerReferences", "cannot be set here", hint);
        // The name is in the labels too, and would be reported again.
        if metadata.name.as_deref().is_some_and(name_rule.accepts) {
            labels_and_annotations(check, metadata);
        }
    });
}

pub(super) fn labels_and_annotations(check: &mut Checker, metadata: &ObjectMeta) {
    let mut owners = HashSet::new();
    check.each("ownerReferences", &metadata.owner_references, |check, it| check.first("uid", &it.uid, &mut owners));
    let mut finalizers = HashSet::new();
    check.each("finalizers", &metadata.finalizers, |check, name| {
        let is_own = matches!(name.as_str(), "kubernetes" | "orphan" | "foregroundDeletion");
        let is_name = is_own || (name.contains('/') && (LABEL_KEY.accepts)(name));
        check.that(is_name, "", "is not the name of a finalizer", "write it like `example.com/cleanup`");
        check.first("", name.as_str(), &mut finalizers);
    });
    check.within("labels", &metadata.labels, labels);
    check.within("annotations", &metadata.annotations, |check, annotations| {
        for key in annotations.keys() {
            check.name(key, key, ANNOTATION_KEY);
            if is_meant_for_us(key) && key != IGNORE_KEYS {
                let hint = "offprint reads its annotations from the custom resource's own `metadata`";
                check.flag(codes::UNKNOWN_ANNOTATION, key, "cannot be set here", hint);
            }
        }
        let size: usize = annotations.iter().map(|(key, value)| key.len() + value.len()).sum();
        check.that(size <= MOST_ANNOTATION_BYTES, "", "are more than 256 KiB", "move the bulk into a ConfigMap");
    });
}

pub(super) fn labels(check: &mut Checker, labels: &Strings) {
    for (key, value) in labels {
        check.name(key, key, LABEL_KEY);
        check.name(key, value, LABEL_VALUE);
    }
}

pub(super) fn selector(check: &mut Checker, selector: &LabelSelector) {
    check.within("matchLabels", &selector.match_labels, labels);
    check.each("matchExpressions", &selector.match_expressions, expression);
}

pub(super) fn expression(check: &mut Checker, it: &LabelSelectorRequirement) {
    check.name("key", &it.key, LABEL_KEY);
    requirement(check, &it.operator, items(&it.values), &["In", "NotIn", "Exists", "DoesNotExist"]);
}

/// An operator, and the values that it takes.
pub(super) fn requirement(check: &mut Checker, operator: &str, values: &[String], operators: &[&str]) {
    check.one_of("operator", operator, operators);
    match operator {
        "In" | "NotIn" => check.present(!values.is_empty(), "values", "`In` and `NotIn` need at least one value"),
        "Exists" | "DoesNotExist" => {
            check.that(values.is_empty(), "values", "must be empty", "this operator takes none")
        }
        "Gt" | "Lt" => check.that(
            matches!(values, [one] if one.parse::<i64>().is_ok()),
            "values",
            "must be one whole number",
            "write it in quotes",
        ),
        _ => {}
    }
    check.each_of("values", values, |check, value| check.name("", value, LABEL_VALUE));
}
