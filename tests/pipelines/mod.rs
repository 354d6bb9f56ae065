//! offprint inside Argo CD, Flux, kustomize and Helm, and as a package.

mod annotations;
mod argocd;
mod faults;
mod flux;
mod forgotten;
mod guard;
mod helm;
mod kustomize;
mod packaging;
mod tree;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value as Json;

use crate::support::{Run, binary, documents, flags_of, good_fixtures, root, run, starter, systems};

/// An input that renders, with the flags that it asks for.
struct Case {
    name: String,
    text: String,
}

impl Case {
    fn flags(&self) -> Vec<&str> {
        flags_of(&self.text)
    }

    /// `offprint ARGUMENTS FLAGS`, with the case on stdin.
    fn run(&self, arguments: &[&str]) -> Run {
        self.run_in(root(), arguments)
    }

    fn run_in(&self, folder: &Path, arguments: &[&str]) -> Run {
        run(binary().current_dir(folder).args(arguments).args(self.flags()), &self.text)
    }
}

/// Each system's starter.
fn starters() -> Vec<Case> {
    systems().into_iter().map(|name| Case { text: starter(&name), name }).collect()
}

/// The starters, and every good fixture.
fn cases() -> Vec<Case> {
    let fixtures = good_fixtures().into_iter();
    let fixtures =
        fixtures.map(|path| Case { name: path.display().to_string(), text: fs::read_to_string(path).unwrap() });
    starters().into_iter().chain(fixtures).collect()
}

/// In an order that depends on nothing but the objects, for comparing with a tool that has its own.
fn sorted(mut objects: Vec<Json>) -> Vec<Json> {
    let identity = |it: &Json| format!("{} {} {}", it["kind"], it["metadata"]["namespace"], it["metadata"]["name"]);
    objects.sort_by_cached_key(identity);
    objects
}

/// The one document of a file in the repository.
fn shipped(path: &str) -> Json {
    documents(&fs::read_to_string(root().join(path)).unwrap()).remove(0)
}

/// Everything under `folder`, hidden files too, by relative path. An empty folder has no text.
fn contents(folder: &Path) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if !entry.file_type().unwrap().is_dir() {
            all.insert(name, fs::read_to_string(entry.path()).unwrap_or_default());
            continue;
        }
        let inner = contents(&entry.path());
        if inner.is_empty() {
            all.insert(format!("{name}/"), String::new());
        }
        all.extend(inner.into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
    }
    all
}

fn config_map(name: &str, value: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{key: \"{value}\"}}}}\n")
}
