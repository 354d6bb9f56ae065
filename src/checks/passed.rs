//! Checks the documents that are passed through.

use std::collections::HashSet;

use crate::diagnostic::{Problem, codes, quoted};
use crate::input::{Data, Document, Node};
use crate::k8s::names::{
    ANNOTATION_KEY, DATA_KEY, DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE, Rule, SERVICE_NAME,
};
use crate::model::Report;

/// The kinds that we look for in the input. With a slip in its name, one would seem to be absent.
const LOOKED_FOR: [&str; 5] = ["ConfigMap", "PersistentVolumeClaim", "Secret", "Service", "ServiceAccount"];

/// The metadata, which has the same rules for every kind.
pub(crate) fn check(document: &Document, report: &mut Report) {
    check_kind(document, report);
    let metadata = document.place().key("metadata");
    let mut follow = |rule: Rule, what: &str, text: &str, span| {
        if !(rule.accepts)(text) && !text.starts_with("ENC[") {
            report.add(
                document,
                Problem::new(codes::INVALID_NAME, span, format!("{} is not a valid {what}", quoted(text)), rule.hint),
            );
        }
    };
    if !document.namespace.is_empty() {
        follow(DNS_LABEL, "namespace", &document.namespace, metadata.key("namespace").span);
    }
    if !Data::fields(document).is_empty() && metadata.key("name").node.is_some() {
        follow(DNS_SUBDOMAIN, "name", &document.name, document.name_span());
    }
    if document.is("", "Service") && metadata.key("name").node.is_some() {
        follow(SERVICE_NAME, "name", &document.name, document.name_span());
    }
    let entries = |field| metadata.key(field).node.map_or(&[][..], Node::entries);
    for entry in entries("labels") {
        follow(LABEL_KEY, "label", &entry.key, entry.key_span);
        follow(LABEL_VALUE, "value for a label", entry.node.text().unwrap_or_default(), entry.span());
    }
    for entry in entries("annotations") {
        follow(ANNOTATION_KEY, "annotation", &entry.key, entry.key_span);
    }
    for field in ["labels", "annotations"] {
        check_strings(document, &["metadata", field], report);
    }
}

fn check_kind(document: &Document, report: &mut Report) {
    for (key, text, marks) in [("kind", &document.kind, "-"), ("apiVersion", &document.api_version, "-./")] {
        if !text.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it)) || text.ends_with(['-', '.', '/']) {
            let message = format!("`{key}` cannot be {}", quoted(text));
            let hint = "use only ASCII letters and digits, with no space or dot at the end";
            return report
                .add(document, Problem::new(codes::INVALID_NAME, document.place().key(key).span, message, hint));
        }
    }
    if !document.group().is_empty() {
        return;
    }
    let (typed, at) = (document.kind.as_str(), document.place());
    let is_slip_for = |kind: &str| strsim::osa_distance(&typed.to_lowercase(), &kind.to_lowercase()) <= 1;
    let is_meant = |kind: &&&str| typed == **kind || (typed.len().abs_diff(kind.len()) <= 1 && is_slip_for(kind));
    let Some(kind) = LOOKED_FOR.iter().find(is_meant) else { return };
    if document.kind != *kind {
        let message = format!("Kubernetes has no kind {}", quoted(&document.kind));
        report.add(
            document,
            Problem::new(codes::UNKNOWN_KIND, at.key("kind").span, message, format!("did you mean `{kind}`?")),
        );
    }
    if document.api_version != "v1" {
        let message = format!("{} is not an `apiVersion` of {kind}", quoted(&document.api_version));
        report.add(document, Problem::new(codes::WRONG_API_VERSION, at.key("apiVersion").span, message, "write `v1`"));
    }
}

/// A ConfigMap or Secret that generated pods read: a mistake in it would change them in silence.
pub(crate) fn check_data(document: &Document, report: &mut Report) {
    let mut size = 0;
    for &(path, is_base64) in Data::fields(document) {
        check_strings(document, path, report);
        for entry in document.root.entries_at(path) {
            if !(DATA_KEY.accepts)(&entry.key) {
                let message = format!("this is not a valid key for {}", document.title());
                report.add(document, Problem::new(codes::INVALID_NAME, entry.key_span, message, DATA_KEY.hint));
            }
            let text = entry.node.text().filter(|_| !document.is_encrypted()).unwrap_or_default();
            match if is_base64 { Data::from_base64(text).map(|bytes| bytes.len()) } else { Some(text.len()) } {
                Some(length) => size += length,
                None => {
                    let message = format!("a value under `{}` of {} is not base64", path.join("."), document.title());
                    let hint = "encode it, or give it as text under a Secret's `stringData` or a ConfigMap's `data`";
                    report.add(document, Problem::new(codes::INVALID_VALUE, entry.span(), message, hint));
                }
            }
        }
    }
    if !document.group().is_empty() {
        return;
    }
    if size > super::MOST_DATA {
        let message = format!("{} holds more than 1 MiB", document.title());
        report.add(document, Problem::new(codes::INVALID_VALUE, document.name_span(), message, "split it"));
    }
    check_keys(document, report);
    let data = || Data::fields(document).iter().map(|(path, _)| path[0]);
    let is_known = |key: &str| {
        ["apiVersion", "kind", "metadata", "immutable", "type", "sops"].contains(&key)
            || data().any(|field| field == key)
    };
    for entry in document.root.entries().iter().filter(|entry| !is_known(&entry.key)) {
        let message = format!("unknown field {} in {}", quoted(&entry.key), document.title());
        let hint = format!("its contents go under {}, indented", crate::diagnostic::choices(data()));
        report.add(document, Problem::new(codes::UNKNOWN_FIELD, entry.key_span, message, hint));
    }
}

/// The rules that take in more than one field.
fn check_keys(document: &Document, report: &mut Report) {
    let at = document.place();
    let mut refuse = |span, complaint: String, hint: &str| {
        report
            .add(document, Problem::new(codes::INVALID_VALUE, span, format!("{} {complaint}", document.title()), hint))
    };
    let secret_type = document.root.text_at(&["type"]).filter(|_| document.kind == "Secret").unwrap_or_default();
    let has = |key: &&str| Data::fields(document).iter().any(|(path, _)| at.key(path[0]).key(key).node.is_some());
    for wanted in super::data::keys_for(secret_type).iter().filter(|wanted| !wanted.iter().any(has)) {
        refuse(
            at.key("type").span,
            format!("lacks the key `{}`, which its type needs", wanted[0]),
            "add it, or use `Opaque`",
        );
    }
    let keys = |field| at.key(field).node.map_or(&[][..], Node::entries).iter().filter(|entry| !entry.node.is_null());
    let as_text: HashSet<&str> = keys("data").map(|entry| entry.key.as_str()).collect();
    for entry in keys("binaryData").filter(|entry| as_text.contains(entry.key.as_str())) {
        refuse(entry.key_span, format!("has {} in `data` too", quoted(&entry.key)), "keep one of them");
    }
}

fn check_strings(document: &Document, path: &[&str], report: &mut Report) {
    let at = path.iter().fold(document.place(), |place, key| place.key(key));
    let Some(map) = at.node else { return };
    let field = || path.join(".");
    if !map.is_map() {
        let message =
            format!("`{}` of {} must be a map, but is {}", field(), document.title(), map.value.description());
        report.add(document, Problem::new(codes::WRONG_TYPE, at.span, message, "write `key: value` lines under it"));
    }
    for entry in map.entries().iter().filter(|entry| entry.node.text().is_none() && !entry.node.is_null()) {
        let message = format!(
            "a value under `{}` of {} must be a string, but is {}",
            field(),
            document.title(),
            entry.node.value.description()
        );
        report.add(document, Problem::new(codes::WRONG_TYPE, entry.span(), message, "put it in quotes"));
    }
}
