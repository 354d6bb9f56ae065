//! DolphinScheduler, through the binary.

mod cluster;
mod facts;
mod files;
mod needs;
mod objects;
mod page;
mod passwords;

use serde_json::Value as Json;

use crate::support::{edited, fixture};

/// All four servers on 3.1.9 and PostgreSQL, with no warning.
fn cluster() -> String {
    fixture("dolphinscheduler/cluster")
}

/// `text`, with `from` replaced once in its document of this kind.
#[track_caller]
fn edited_in(text: &str, kind: &str, from: &str, to: &str) -> String {
    let (before, rest) = text.split_at(text.find(&format!("kind: {kind}\n")).unwrap());
    let (document, after) = rest.split_at(rest.find("---\n").unwrap_or(rest.len()));
    [before, &edited(document, from, to), after].concat()
}

/// `text`, with `entries` as the `envs` of this kind.
fn with_envs(text: &str, kind: &str, entries: &[&str]) -> String {
    let envs: String = entries.iter().map(|entry| format!("    {entry}\n")).collect();
    match kind {
        "DSWorker" => edited_in(text, kind, "  pod:\n", &format!("  pod:\n    envs:\n{envs}")),
        "DSMaster" => edited_in(text, kind, "spec:\n", &format!("spec:\n  pod:\n    envs:\n{envs}")),
        _ => edited_in(text, kind, "spec:\n", &format!("spec:\n  deployment:\n    envs:\n{envs}")),
    }
}

fn container(workload: &Json) -> &Json {
    &workload["spec"]["template"]["spec"]["containers"][0]
}
