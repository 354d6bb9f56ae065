//! Checks a document's `offprint.dev/` annotations: one that is misspelt or misplaced would
//! otherwise do nothing, in silence.

use crate::diagnostic::{Class, Problem, choices, closest, codes, instead_of, quoted, suggestion};
use crate::input::{Data, Document, Input, Node};
use crate::k8s::names::DNS_SUBDOMAIN;
use crate::model::annotations::{
    ALLOW, APPLIED, FACTS, IGNORE_KEYS, IMAGES, MINT_ID, OF_RESOURCES, OF_STEP_GRAPH, PREFIX, RECOUNT, RESTART,
    ROLLING, SKIP, SKIP_HARDENING, STEP, SUSPEND, WARNINGS, code_of, words,
};
use crate::model::{Hardening, Kind, Procedure, Report};
use crate::systems;

/// Takes in `offprint.io/...` and `Offprint.dev/...` too.
pub(crate) fn is_meant_for_us(key: &str) -> bool {
    key.split_once('/').is_some_and(|(domain, _)| {
        let is_close = || strsim::osa_distance(&domain.to_lowercase(), "offprint.dev") <= 2;
        domain.starts_with("offprint.") || (domain.chars().count().abs_diff("offprint.dev".len()) <= 2 && is_close())
    })
}

pub(crate) fn check(document: &Document, rendered_as: Option<&Kind>, input: &Input, report: &mut Report) {
    let known = match rendered_as {
        Some(kind) => [&OF_RESOURCES, kind.annotations].concat(),
        None if !Data::fields(document).is_empty() => vec![ALLOW, IGNORE_KEYS, MINT_ID],
        None if document.runs_pods() => vec![ALLOW, FACTS, RESTART],
        None => vec![ALLOW, FACTS],
    };
    // Our own output may have these, and so may the copy that Argo CD or `apply` made of any object.
    let is_printed =
        |key: &str| [WARNINGS, APPLIED, ROLLING, RECOUNT, IMAGES].contains(&key) || OF_STEP_GRAPH.contains(&key);
    let is_known = |key: &str| known.contains(&key) || (rendered_as.is_none() && is_printed(key));
    for entry in document.annotations().iter().filter(|entry| is_meant_for_us(&entry.key) && !is_known(&entry.key)) {
        let name = entry.key.split_once('/').map_or("", |(_, name)| name);
        let hint = match (entry.key.as_str(), closest(name, known.iter().map(|key| &key[PREFIX.len()..]))) {
            (RESTART, _) => "it belongs on a Deployment, StatefulSet or DaemonSet of your own".to_owned(),
            (key, _) if OF_RESOURCES.contains(&key) => {
                "it belongs on a custom resource that offprint renders".to_owned()
            }
            (IGNORE_KEYS, _) => "it belongs on a ConfigMap or a Secret".to_owned(),
            (_, Some(name)) => format!("did you mean `{PREFIX}{name}`?"),
            (_, None) => format!("use {}", choices(known.iter().copied())),
        };
        let message = format!("unknown annotation {} on {}", quoted(&entry.key), document.title());
        report.add(document, Problem::new(codes::UNKNOWN_ANNOTATION, entry.key_span, message, hint));
    }
    let labels = document.root.entries_at(&["metadata", "labels"]);
    let is_annotation = |key: &str| OF_RESOURCES.contains(&key) || [IGNORE_KEYS, RESTART].contains(&key);
    for entry in labels.iter().filter(|entry| is_annotation(&entry.key)) {
        let message = format!("`{}` is an annotation, not a label", entry.key);
        report.add(
            document,
            Problem::new(codes::UNKNOWN_ANNOTATION, entry.key_span, message, "move it to `metadata.annotations`"),
        );
    }
    // A step's name becomes that of a folder.
    if let Some(step) = document.annotation(STEP).filter(|it| !it.text().is_none_or(DNS_SUBDOMAIN.accepts)) {
        let message = format!("`{STEP}` of {} is not the name of a step", document.title());
        report.add(document, Problem::new(codes::INVALID_NAME, step.span, message, DNS_SUBDOMAIN.hint));
    }
    if let Some(list) = document.annotation(ALLOW) {
        check_allowed(document, list, input, report);
    }
    if let Some(list) = document.annotation(SKIP) {
        for (word, range) in words(list.text().unwrap_or_default()) {
            if let Some((message, hint)) = unknown_procedure(word) {
                report.add(document, Problem::new(codes::INVALID_VALUE, input.inside(list).span(range), message, hint));
            }
        }
    }
    if let Some(list) = document.annotation(SKIP_HARDENING) {
        let names = Hardening::ALL.map(Hardening::name);
        for (word, range) in words(list.text().unwrap_or_default()).filter(|(word, _)| !names.contains(word)) {
            let (span, message) = (input.inside(list).span(range), format!("`harden` has no part {}", quoted(word)));
            report.add(document, Problem::new(codes::INVALID_VALUE, span, message, instead_of(word, names)));
        }
    }
    let is_switch = |text| matches!(text, "true" | "false");
    for key in [SUSPEND, RESTART] {
        if let Some(value) = document.annotation(key).filter(|it| !it.text().is_none_or(is_switch)) {
            let (message, hint) = (format!("`{key}` is neither `true` nor `false`"), "write `\"true\"`, or remove it");
            report.add(document, Problem::new(codes::INVALID_VALUE, value.span, message, hint));
        }
    }
}

/// Returns a message and a hint, unless the word names a procedure or is `all`.
pub(crate) fn unknown_procedure(word: &str) -> Option<(String, String)> {
    let names = || Procedure::ALL.into_iter().map(Procedure::name).chain(["all"]);
    let hint = || suggestion(word, names()).unwrap_or_else(|| format!("use {}", choices(names())));
    Procedure::named(word).next().is_none().then(|| (format!("no procedure is named {}", quoted(word)), hint()))
}

fn check_allowed(document: &Document, list: &Node, input: &Input, report: &mut Report) {
    let allowable = || systems::all_codes().filter(|code| code.class != Class::Error).map(|code| code.name);
    let inside = input.inside(list);
    let listed = words(list.text().unwrap_or_default()).map(|(word, range)| (code_of(word), range));
    for (word, range) in listed.filter(|(word, _)| !allowable().any(|name| name == *word)) {
        let (message, hint) = if systems::all_codes().any(|code| code.name == word) {
            (
                format!("`{word}` is an error, and cannot be allowed"),
                "fix the error: only warnings and dangers can be allowed".to_owned(),
            )
        } else {
            let otherwise = || "use the word in brackets after `warning` or `danger`".to_owned();
            let hint = suggestion(word, allowable()).unwrap_or_else(otherwise);
            (format!("no warning or danger has the code {}", quoted(word)), hint)
        };
        report.add(document, Problem::new(codes::UNKNOWN_CODE, inside.span(range), message, hint));
    }
}
