//! `offprint diff`

mod control_plane;
mod formats;
mod revisions;
mod values;
mod verdicts;

use serde_json::Value as Json;

use crate::support::{Run, binary, edited, run};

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
