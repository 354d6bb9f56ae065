//! Works out each object's labels and annotations from `labels`, `annotations` and their modes.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use regex_lite::Regex;

use super::names::{ACTIVE_LABEL, APP_LABEL, DEPLOYMENT_LABEL, EXPORTER_LABEL, MEMBER_LABEL, ROLE_LABEL};
use super::resolve::{Cluster, Group};
use super::spec::{MarkMode, Marks};
use crate::diagnostic::{codes, quoted};
use crate::input::Place;
use crate::k8s::Strings;
use crate::model::Context;

/// The operator takes each for a pattern, so it also guards every key that has one inside.
const RESERVED: [&str; 5] = [APP_LABEL, ROLE_LABEL, DEPLOYMENT_LABEL, EXPORTER_LABEL, "arango_local_storage"];

pub(super) fn check(cx: &mut Context<'_, '_>, marks: &Marks, at: Place<'_>) {
    for key in marks.labels.keys() {
        if [APP_LABEL, ROLE_LABEL, MEMBER_LABEL, ACTIVE_LABEL].contains(&key.as_str()) || key.starts_with("arango_") {
            let message = format!("the label {} is reserved: Services use it to select the members", quoted(key));
            cx.flag(codes::INVALID_NAME, at.key("labels").key(key), message, "use another key");
        }
    }
}

fn looks_reserved(key: &str) -> bool {
    RESERVED.iter().any(|word| key.contains(word))
}

fn is_on(mode: Option<MarkMode>) -> bool {
    mode != Some(MarkMode::Disabled)
}

fn add(to: &mut Option<Strings>, layers: &[&Strings]) {
    for layer in layers.iter().filter(|layer| !layer.is_empty()) {
        to.get_or_insert_default().extend(Strings::clone(layer));
    }
}

/// For what belongs to the whole deployment.
pub(super) fn shared(cluster: &Cluster<'_>, mut metadata: ObjectMeta) -> ObjectMeta {
    let marks = &cluster.spec.marks;
    if is_on(marks.labels_mode) {
        add(&mut metadata.labels, &[&marks.labels]);
    }
    if is_on(marks.annotations_mode) {
        add(&mut metadata.annotations, &[&marks.annotations]);
    }
    metadata
}

/// For a group's claims.
pub(super) fn of_group(cluster: &Cluster<'_>, group: &Group<'_>, mut metadata: ObjectMeta) -> ObjectMeta {
    let (all, own) = (&cluster.spec.marks, &group.spec.marks);
    if is_on(own.labels_mode.or(all.labels_mode)) {
        add(&mut metadata.labels, &[&all.labels, &own.labels]);
    }
    if is_on(own.annotations_mode.or(all.annotations_mode)) {
        add(&mut metadata.annotations, &[&all.annotations, &own.annotations]);
    }
    metadata
}

/// A pod is made with all but the labels that look reserved, and then gets what a claim gets.
pub(super) fn of_pod(
    cx: &mut Context<'_, '_>,
    cluster: &Cluster<'_>,
    group: &Group<'_>,
    built_in: ObjectMeta,
) -> ObjectMeta {
    let (all, own) = (&cluster.spec.marks, &group.spec.marks);
    let mut metadata = of_group(cluster, group, built_in);
    for (marks, at) in [(own, group.at), (all, cluster.at)] {
        for (key, value) in &marks.annotations {
            metadata.annotations.get_or_insert_default().entry(key.clone()).or_insert_with(|| value.clone());
        }
        for (key, value) in marks.labels.iter().filter(|_| !is_on(own.labels_mode.or(all.labels_mode))) {
            if looks_reserved(key) {
                let message = format!("under `labelsMode: disabled`, {} reaches no pod", quoted(key));
                let hint = "use `labelsMode: append`; this mode drops any key that contains `app` or `role`";
                cx.flag(codes::NO_EFFECT, at.key("labels").key(key), message, hint);
            } else {
                metadata.labels.get_or_insert_default().entry(key.clone()).or_insert_with(|| value.clone());
            }
        }
    }
    metadata
}

/// Whether `labelsMode: replace` takes a label off an object that was made with it, as `LabelsPatch` does.
pub(super) fn removed_by(marks: &Marks) -> impl Fn(&str) -> bool {
    let replaces = marks.labels_mode.map_or(!marks.labels.is_empty(), |mode| mode == MarkMode::Replace);
    let ignored: Vec<Regex> =
        marks.labels_ignore_list.iter().filter(|_| replaces).filter_map(|it| Regex::new(it).ok()).collect();
    move |key| {
        replaces
            && !marks.labels.contains_key(key)
            && !looks_reserved(key)
            && !["kubernetes.io/", "arangodb.com/"].iter().any(|domain| key.contains(domain))
            && !ignored.iter().any(|pattern| pattern.is_match(key))
    }
}
