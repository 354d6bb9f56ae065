//! What the README and the manual show is what the program does.

use std::fs;
use std::path::PathBuf;

use crate::support::{fixture, render, root};

pub(super) fn pages() -> Vec<(PathBuf, String)> {
    let manual = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = manual.chain(["README.md", "ARCHITECTURE.md", "CHANGELOG.md"].map(|name| root().join(name)));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

pub(super) fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).filter_map(|rest| rest.split("```").next()).collect()
}

#[test]
fn the_readme_shows_a_real_input_and_its_output() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    let [input, excerpt, ..] = blocks(&readme, "yaml")[..] else { panic!("the README has no example") };
    assert_eq!(input, fixture("starrocks/minimal"));
    assert!(blocks(&readme, "sh")[0].contains("render fixtures/starrocks/minimal.yaml"));
    let run = render(input);
    let rest =
        excerpt.split("# ...\n").try_fold(run.success(), |rest, part| rest.split_once(part).map(|(_, after)| after));
    assert!(rest.is_some(), "the excerpt is not in the output");
}

#[test]
fn the_example_of_patches_renders() {
    let page = fs::read_to_string(root().join("docs/patches.md")).unwrap();
    assert_eq!(
        render(blocks(&page, "yaml")[0]).object("Service/demo-fe-service")["spec"]["sessionAffinity"],
        "ClientIP"
    );
}

#[test]
fn every_link_leads_somewhere() {
    let slug = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    let mut broken = Vec::new();
    for (path, page) in pages() {
        for link in
            page.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || {
                fs::read_to_string(&target).unwrap().lines().any(|line| line.starts_with('#') && slug(line) == anchor)
            };
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
