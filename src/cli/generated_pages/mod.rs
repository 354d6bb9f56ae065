//! Generates the manual's reference pages from the source, and checks that they are current.
//! `OFFPRINT_TEST_WRITE=1 cargo test generated_pages` writes them.

mod commands;
mod project;

use std::path::Path;

use crate::diagnostic::{Class, Code, codes};
use crate::model::annotations::{Annotation, SHARED};
use crate::output::explain::{hanging, markdown};
use crate::systems;

const WIDTH: usize = 120;

#[test]
fn the_generated_pages_are_current() {
    let pages = [
        ("Annotations", "annotations", of_annotations()),
        ("Codes", "codes", of_codes()),
        ("Commands", "commands", commands::page()),
        ("The project file", "project", project::page()),
    ];
    for (title, name, body) in pages {
        let text = format!("# {title}\n\n<!-- Generated from the source. ARCHITECTURE.md says how. -->\n{body}");
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("docs/reference/{name}.md"));
        if std::env::var_os("OFFPRINT_TEST_WRITE").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        let is_current = std::fs::read_to_string(&path).is_ok_and(|old| old == text);
        assert!(is_current, "{name}.md is out of date: run `OFFPRINT_TEST_WRITE=1 cargo test generated_pages`");
    }
}

fn of_codes() -> String {
    let mut out = paragraph(
        "Every error, warning and danger has a code, such as `unknown-field`. `offprint explain CODE` prints the same \
         text as this page.",
    ) + "\n";
    out += &item("An **error** stops the command, and cannot be accepted.");
    out += &item(
        "A **warning** does not stop it. To silence one, list its code in the annotation `offprint.dev/allow` on the \
         custom resource.",
    );
    out += &item(
        "A **danger** is a change that can lose data, take a cluster down or expose it. offprint refuses the change \
         until you accept it, as docs/reference/dangers.md describes.",
    );
    for (title, class) in [("Errors", Class::Error), ("Warnings", Class::Warning), ("Dangers", Class::Danger)] {
        out += &section_of_codes(&format!("{title} of all systems"), codes::shared().filter(|it| it.class == class));
    }
    out.extend(systems::all().map(|system| section_of_codes(title_of(system.name), system.codes.iter())));
    out
}

fn section_of_codes<'a>(title: &str, codes: impl Iterator<Item = &'a Code>) -> String {
    let mut codes = Vec::from_iter(codes);
    codes.sort_by_key(|code| code.name);
    let entries = codes.into_iter().map(|code| {
        let text = markdown(*code, WIDTH, linked);
        format!("\n### {}\n\nClass: {}.\n{text}", code.name, code.class.name())
    });
    format!("\n## {title}\n{}", String::from_iter(entries))
}

fn of_annotations() -> String {
    let mut out = paragraph(
        "Settings that an operator's CRD has no field for are annotations, so your custom resource stays valid for \
         the operator. An unknown annotation under `offprint.dev/` is an error. `offprint explain offprint.dev/NAME` \
         prints the same text as this page.",
    );
    let (written, read): (Vec<_>, Vec<_>) = SHARED.iter().partition(|it| it.text.starts_with("offprint writes"));
    let entry =
        |it: &Annotation| format!("\n### {}\n{}", it.name, paragraph(&format!("Goes on {}. {}", it.on, it.text)));
    out += "\n## All systems\n";
    out.extend(read.into_iter().map(entry));
    for system in systems::all().filter(|system| !system.annotations.is_empty()) {
        out += &format!("\n## {}\n", title_of(system.name));
        out.extend(system.annotations.iter().map(entry));
    }
    out += "\n## Annotations that offprint writes\n";
    out +=
        &paragraph("Do not set these yourself. docs/reference/formats.md describes the ones that are stored formats.");
    out += "\n";
    out.extend(written.into_iter().map(|it| item(&format!("`{}`, on {}: {}", it.name, it.on, it.text))));
    out
}

/// A system's name as its makers spell it.
fn title_of(name: &str) -> &str {
    let titles = ["StarRocks", "YTsaurus", "DolphinScheduler", "Elasticsearch", "ArangoDB"];
    titles.into_iter().find(|title| title.eq_ignore_ascii_case(name)).unwrap_or(name)
}

/// It starts with an empty line.
fn paragraph(text: &str) -> String {
    format!("\n{}", hanging("", &linked(text), WIDTH))
}

fn item(text: &str) -> String {
    hanging("- ", &linked(text), WIDTH)
}

/// Makes a link of each path such as `docs/guide/flux.md`, for a page in `docs/reference/`.
fn linked(text: &str) -> String {
    let path = regex_lite::Regex::new(r"`?docs/([a-z]+/[a-z-]+\.md)(#[a-z0-9-]+)?`?").unwrap();
    path.replace_all(text, "[${1}](../${1}${2})").replace("](../reference/", "](")
}
