//! Every link and every path of a page leads somewhere, and every page can be found.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::page::{Page, all, assert_none, files, relative};
use crate::support::root;

const NAMING_PAGES: [&str; 9] =
    ["src", "templates", "deploy", "examples", "tests", "benches", ".ci", "Cargo.toml", "Dockerfile"];

struct Link {
    line: usize,
    text: String,
    file: PathBuf,
    anchor: String,
}

/// Those that stay in the repository.
fn links(page: &Page) -> Vec<Link> {
    let mut found = Vec::new();
    for (line, prose) in &page.prose {
        let outside_code: String = prose.split('`').step_by(2).collect();
        let targets = outside_code.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.path.clone() } else { page.path.parent().unwrap().join(file) };
            found.push(Link { line: *line, text: target.to_owned(), file, anchor: anchor.to_owned() });
        }
    }
    found
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn exists(file: &Path, anchor: &str) -> bool {
    let has_anchor = || Page::read(file).prose.iter().any(|(_, it)| it.starts_with('#') && anchor_of(it) == anchor);
    file.exists() && (anchor.is_empty() || has_anchor())
}

#[test]
fn every_link_leads_somewhere() {
    assert_none(all().iter().flat_map(|page| {
        let broken = links(page).into_iter().filter(|link| !exists(&link.file, &link.anchor));
        broken.map(|link| format!("{}: broken link {}", page.place(link.line), link.text))
    }));
}

#[test]
fn every_page_that_the_source_names_exists() {
    let mut faults = Vec::new();
    for path in NAMING_PAGES.iter().flat_map(|name| files(&root().join(name))) {
        let Ok(text) = fs::read_to_string(&path) else { continue };
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| line.contains("docs/")) {
            let words = line.split(|c: char| !c.is_alphanumeric() && !"/.-_#".contains(c));
            for word in words.map(|word| word.trim_end_matches('.')).filter(|word| word.starts_with("docs/")) {
                let (file, anchor) = word.split_once('#').unwrap_or((word, ""));
                let is_placeholder = file.contains(char::is_uppercase);
                if file.ends_with(".md") && !is_placeholder && !exists(&root().join(file), anchor) {
                    faults.push(format!("{}:{number}: there is no {word}", relative(&path)));
                }
            }
        }
    }
    assert_none(faults);
}

#[test]
fn links_lead_from_the_readme_to_every_page() {
    let pages = all();
    let real = |path: &Path| path.canonicalize().ok();
    let (mut reached, mut next) = (BTreeSet::new(), vec![real(&root().join("README.md"))]);
    while let Some(path) = next.pop() {
        let page = pages.iter().find(|page| real(&page.path) == path);
        if let Some(page) = page.filter(|page| reached.insert(&page.name)) {
            next.extend(links(page).iter().map(|link| real(&link.file)));
        }
    }
    let lost = pages.iter().filter(|page| !reached.contains(&page.name));
    assert_none(lost.map(|page| format!("{}: no link leads here", page.place(1))));
}
