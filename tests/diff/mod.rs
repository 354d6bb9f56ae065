//! `offprint diff`

mod accepting;
mod control_plane;
mod finished;
mod formats;
mod masking;
mod property;
mod revisions;
mod secrets;
mod values;
mod verdicts;

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::support::{Run, binary, documents, edited, run};

pub fn diff(old: &str, new: &str, flags: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("old.yaml", old), ("new.yaml", new)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    run(binary().current_dir(folder.path()).args(["diff", "old.yaml", "new.yaml"]).args(flags), "")
}

#[track_caller]
pub fn report(old: &str, new: &str) -> Json {
    serde_json::from_str(diff(old, new, &["--format", "json"]).success()).unwrap()
}

/// The items of the list `key`, over all clusters.
pub fn all<'a>(report: &'a Json, key: &str) -> Vec<&'a Json> {
    report["clusters"].as_array().unwrap().iter().flat_map(|cluster| cluster[key].as_array().unwrap()).collect()
}

/// `text` with one patch on its first resource.
pub fn patched(text: &str, target: &str, patch: &str) -> String {
    let patch: Json = serde_yaml::from_str(patch).unwrap();
    annotated(text, "offprint.dev/patches", &json!([{"target": target, "patch": patch}]).to_string())
}

/// `text` with an annotation on its first resource.
pub fn annotated(text: &str, key: &str, value: &str) -> String {
    let mut all = documents(text);
    all[0]["metadata"]["annotations"][key] = value.into();
    stream(&all)
}

pub fn stream(objects: &[Json]) -> String {
    objects.iter().map(|object| format!("---\n{object}\n")).collect()
}

/// The codes of the dangers that nothing accepts, in order and with spaces between them.
#[track_caller]
pub fn dangers(old: &str, new: &str) -> String {
    let report = report(old, new);
    let unaccepted = all(&report, "dangers").into_iter().filter(|danger| danger["accepted"] == false);
    Vec::from_iter(BTreeSet::from_iter(unaccepted.map(|danger| danger["code"].as_str().unwrap()))).join(" ")
}

/// `edits` is `FROM => TO`, or several of those joined by ` && `. With `=>>`, every `FROM` is replaced.
#[track_caller]
pub fn with(text: &str, edits: &str) -> String {
    edits.split(" && ").filter(|edit| !edit.is_empty()).fold(text.to_owned(), |text, edit| {
        match edit.split_once(" =>> ") {
            Some((from, to)) => {
                assert!(text.contains(from), "no `{from}` to replace");
                text.replace(from, to)
            }
            None => edit.split_once(" => ").map(|(from, to)| edited(&text, from, to)).unwrap(),
        }
    })
}
