//! Generates the manual's pages of codes and annotations from the source, and checks that they are current.
//! `OFFPRINT_TEST_WRITE=1 cargo test generated_pages` writes them.

use std::path::Path;

use crate::diagnostic::{Code, codes};
use crate::model::annotations::{Annotation, SHARED};
use crate::systems;

/// A page with a table for all systems, and one for each system that has rows.
fn page(
    title: &str,
    lead: &str,
    heads: &str,
    sections: impl Iterator<Item = (&'static str, Vec<[&'static str; 3]>)>,
) -> String {
    let mut out = format!("# {title}\n\n<!-- Generated from the source. ARCHITECTURE.md says how. -->\n\n{lead}\n");
    for (name, rows) in sections.filter(|(_, rows)| !rows.is_empty()) {
        out += &format!("\n## {name}\n\n{heads}\n|---|---|---|\n");
        for [name, kind, text] in rows {
            let text = text.replace('|', "\\|");
            out += &format!("| `{name}` | {kind} | {text} |\n");
        }
    }
    out
}

fn of_codes() -> String {
    let lead = "An error stops the command. [`offprint.dev/allow`](diagnostics.md#accepting-a-warning) accepts a warning or a danger.\n\
                `offprint explain CODE` prints the same text.";
    let row = |code: &Code| [code.name, code.class.name(), code.text];
    let sections = [("All systems", codes::ALL)].into_iter().chain(systems::all().map(|it| (it.name, it.codes)));
    page("Codes", lead, "| Code | Class | Meaning |", sections.map(|(name, all)| (name, all.iter().map(row).collect())))
}

fn of_annotations() -> String {
    let lead = "A setting that a CRD has no field for is an annotation, so the file stays valid for the operator.\n\
                Any other annotation under `offprint.dev/` is an error.";
    let row = |it: &Annotation| [it.name, it.on, it.text];
    let sections = [("All systems", SHARED)].into_iter().chain(systems::all().map(|it| (it.name, it.annotations)));
    page(
        "Annotations",
        lead,
        "| Annotation | On | Meaning |",
        sections.map(|(name, all)| (name, all.iter().map(row).collect())),
    )
}

#[test]
fn the_generated_pages_are_current() {
    for (file, text) in [("docs/codes.md", of_codes()), ("docs/annotations.md", of_annotations())] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
        if std::env::var_os("OFFPRINT_TEST_WRITE").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        let is_current = std::fs::read_to_string(path).unwrap() == text;
        assert!(is_current, "{file} is out of date: run `OFFPRINT_TEST_WRITE=1 cargo test generated_pages`");
    }
}
