//! Tests that take the fixtures of every system, found by their folders, and try to break what they render to.

mod hostile;
mod judge;
mod mutations;
mod mutator;
mod pins;
mod schema;

use std::collections::BTreeSet;
use std::path::PathBuf;

use offprint::{Options, Refused, Rendered, Source};
use serde_json::Value as Json;

use crate::support::{documents, flags_of, root};

/// A fixture that renders.
struct Case {
    /// `SYSTEM/CASE` or `SYSTEM/FOLDER/CASE`
    name: String,
    text: String,
}

impl Case {
    /// Every fixture that is not under `invalid/`. One in another folder need not render, and counts if it does.
    fn all() -> Vec<Case> {
        let (mut cases, mut paths) = (Vec::new(), vec![root().join("fixtures")]);
        while let Some(path) = paths.pop() {
            if path.is_dir() && !path.ends_with("invalid") {
                paths.extend(std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else if path.extension().is_some_and(|ending| ending == "yaml") {
                let name: PathBuf = path.strip_prefix(root().join("fixtures")).unwrap().with_extension("");
                cases.push(Case { name: name.display().to_string(), text: std::fs::read_to_string(path).unwrap() });
            }
        }
        cases.retain(|case| case.name.matches('/').count() == 1 || case.render(&documents(&case.text)).is_ok());
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        assert!(cases.iter().map(Case::system).collect::<BTreeSet<_>>().into_iter().eq(crate::support::systems()));
        cases
    }

    fn system(&self) -> &str {
        self.name.split('/').next().unwrap()
    }

    /// Renders `input` with this fixture's flags, in this process: starting the binary would take most of the time.
    fn render(&self, input: &[Json]) -> Result<Rendered, Refused> {
        let mut options = Options::default();
        for flag in flags_of(&self.text).chunks(2) {
            match flag {
                ["-n", namespace] => options.namespace = namespace.to_string(),
                ["--cluster-domain", domain] => options.cluster_domain = domain.to_string(),
                ["--api-versions", list] => options.api_versions.extend(list.split(',').map(str::to_owned)),
                ["--image", pair] => options.images.extend(pair.split_once('=').map(|(a, b)| (a.into(), b.into()))),
                _ => panic!("{}: teach this test the flag {flag:?}", self.name),
            }
        }
        offprint::render([Source::new(&self.name, input.iter().map(Json::to_string).collect::<String>())], &options)
    }
}

/// The objects whose YAML is wanted, each with its position. Reading them all would take longer than the render.
fn objects(rendered: &Rendered, is_wanted: impl Fn(&str) -> bool) -> Vec<(usize, Json)> {
    let yaml = rendered.to_yaml();
    let wanted = printed(&yaml).enumerate().filter(|(_, text)| is_wanted(text));
    wanted.map(|(at, text)| (at, documents(&format!("{text}\n")).remove(0))).collect()
}

fn printed(yaml: &str) -> impl Iterator<Item = &str> {
    yaml.trim_start_matches("---\n").strip_suffix('\n').unwrap_or_default().split("\n---\n")
}

/// Each string in `value`, with its JSON Pointer.
fn strings(value: &Json) -> Vec<(String, &str)> {
    let under = |key: &str, child| -> Vec<(String, &str)> {
        strings(child).into_iter().map(|(rest, text)| (step("", key) + &rest, text)).collect()
    };
    match value {
        Json::String(text) => vec![(String::new(), text)],
        Json::Array(items) => items.iter().enumerate().flat_map(|(at, item)| under(&at.to_string(), item)).collect(),
        Json::Object(entries) => entries.iter().flat_map(|(key, child)| under(key, child)).collect(),
        _ => Vec::new(),
    }
}

/// The JSON Pointer to `key` in the value at `pointer`.
fn step(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The pod template of a workload.
fn template(object: &Json) -> Option<&Json> {
    let template = object.pointer("/spec/template").or(object.pointer("/spec/jobTemplate/spec/template"));
    template.filter(|template| template["spec"]["containers"].is_array())
}
