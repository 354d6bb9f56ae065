//! `render --layout flux`

mod order;
mod outside;
mod removal;
mod settings;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;
use tempfile::{TempDir, tempdir};

use super::contents;
use crate::support::{Run, binary, documents, run};

/// A tree in `out`, as Flux would find it: by following the root's kustomization.
struct Tree {
    home: TempDir,
    files: BTreeMap<String, String>,
    /// By their folders.
    kustomizations: BTreeMap<String, Json>,
}

fn write(home: &TempDir, input: &str, flags: &[&str]) -> Run {
    run(binary().current_dir(home).args(["render", "-", "--layout", "flux"]).args(flags), input)
}

impl Tree {
    fn try_of(input: &str, flags: &[&str]) -> Result<Tree, Run> {
        Tree::over(tempdir().unwrap(), input, flags)
    }

    /// `home` may have an earlier tree.
    fn over(home: TempDir, input: &str, flags: &[&str]) -> Result<Tree, Run> {
        let run = write(&home, input, &[&["--output-dir", "out"], flags].concat());
        if run.status != Some(0) {
            return Err(run);
        }
        let mut tree = Tree { files: contents(&home.path().join("out")), home, kustomizations: BTreeMap::new() };
        for kustomization in tree.listed_in("") {
            let folder = kustomization["spec"]["path"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
            assert!(tree.kustomizations.insert(folder, kustomization).is_none());
        }
        Ok(tree)
    }

    #[track_caller]
    fn of(input: &str, flags: &[&str]) -> Tree {
        Tree::try_of(input, flags).unwrap()
    }

    /// `prefix` is empty, or a folder and `/`.
    fn listed_in(&self, prefix: &str) -> Vec<Json> {
        let listing = documents(&self.files[&format!("{prefix}kustomization.yaml")]).remove(0);
        let paths =
            listing["resources"].as_array().unwrap().iter().map(|it| format!("{prefix}{}", it.as_str().unwrap()));
        let objects =
            |path: String| self.files.get(&path).map_or_else(|| self.listed_in(&(path + "/")), |it| documents(it));
        paths.flat_map(objects).collect()
    }

    /// Each with its folder.
    fn objects(&self) -> Vec<(&str, Json)> {
        let folders = self.kustomizations.keys();
        folders
            .flat_map(|it| self.listed_in(&format!("{it}/")).into_iter().map(|object| (it.as_str(), object)))
            .collect()
    }

    /// The folders in `dependsOn`.
    fn after(&self, folder: &str) -> Vec<&str> {
        let folder_of = |reference: &Json| {
            let found = self.kustomizations.iter().find(|(_, it)| it["metadata"]["name"] == reference["name"]);
            found.expect("a dependency is in the tree").0.as_str()
        };
        self.kustomizations[folder]["spec"]["dependsOn"].as_array().into_iter().flatten().map(folder_of).collect()
    }

    /// Every folder that must be ready first.
    fn waits_for(&self, folder: &str) -> BTreeSet<&str> {
        let (mut found, mut next) = (BTreeSet::new(), self.after(folder));
        while let Some(one) = next.pop() {
            if found.insert(one) {
                next.extend(self.after(one));
            }
        }
        found
    }
}
