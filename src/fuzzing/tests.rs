//! Keeps the targets working without a fuzzer, and makes the seeds for one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::input::{Input, Node};
use crate::{Options, Source};

type Target = fn(&[u8]) -> bool;

const TARGETS: [(&str, Target); 5] = [
    ("decoder", super::decoder),
    ("patches", super::patches),
    ("yson", super::yson),
    ("properties", super::properties),
    ("quantities", super::quantities),
];

/// The patches in the fixtures name objects that the target's cluster does not have.
const PATCHES: [&str; 3] = [
    "- {target: StatefulSet/*, patch: {spec: {template: {spec: {containers: [{name: fe, env: [{name: A, value: b}], ports: [{containerPort: 8030, $patch: delete}]}], volumes: [{name: v, emptyDir: {}}]}}}}}",
    "- target: Service/c-fe-service\n  patch:\n  - {op: copy, from: /spec/selector, path: /metadata/labels}\n  - {op: add, path: /spec/ports/-, value: {name: a, port: 1}}\n  - {op: move, from: /spec/ports/0, path: /spec/ports/1}\n  - {op: test, path: /kind, value: Service}\n  - {op: remove, path: /spec/ports/2}",
    "- target: Service/*-search\n  patch: |\n    metadata: {labels: null}\n    spec: {ports: [{$patch: replace}, {port: 1}]}",
];

fn strings(node: &Node, found: &mut BTreeSet<String>) {
    found.extend(node.text().map(str::to_owned));
    node.children().for_each(|(_, child, _)| strings(child, found));
}

/// Each fixture, and each string in it or in what it renders to.
fn candidates(path: &Path, found: &mut BTreeSet<String>) {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.for_each(|entry| candidates(&entry.unwrap().path(), found));
    }
    let text = fs::read_to_string(path).unwrap();
    let sources = || vec![Source::new("fixture", text.as_str())];
    Input::load(sources(), "default").0.documents().iter().for_each(|document| strings(&document.root, found));
    if let Ok(rendered) = crate::render(sources(), &Options::default()) {
        rendered.items.iter().for_each(|item| strings(&item.tree, found));
    }
    found.insert(text);
}

/// Set `OFFPRINT_TEST_CORPUS` to a folder to have the seeds written there.
#[test]
fn each_target_takes_its_seeds_and_is_known_to_cargo_fuzz() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manifest: toml::Table = fs::read_to_string(root.join("fuzz/Cargo.toml")).unwrap().parse().unwrap();
    let programs = manifest["bin"].as_array().unwrap();
    assert_eq!(programs.len(), TARGETS.len());

    let mut all = BTreeSet::from(PATCHES.map(str::to_owned));
    candidates(&root.join("fixtures"), &mut all);
    for ((name, target), program) in TARGETS.into_iter().zip(programs) {
        let source = fs::read_to_string(root.join("fuzz").join(program["path"].as_str().unwrap())).unwrap();
        assert!(program["name"].as_str() == Some(name) && source.contains(&format!("fuzzing::{name}(")), "{name}");
        let is_likely = |text: &&String| name != "patches" || text.contains("target:");
        let seeds: Vec<&String> = all.iter().filter(is_likely).filter(|text| target(text.as_bytes())).collect();
        assert!(seeds.len() >= PATCHES.len() && !target(b"\xff"), "{name}");
        if let Some(corpus) = std::env::var_os("OFFPRINT_TEST_CORPUS") {
            let folder = Path::new(&corpus).join(name);
            fs::create_dir_all(&folder).unwrap();
            seeds.iter().zip(0..).for_each(|(seed, number)| fs::write(folder.join(format!("{number}")), seed).unwrap());
        }
    }
}
