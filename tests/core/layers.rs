//! Data flows one way: a folder imports only the folders before it, and no system imports another.

use std::path::{Path, PathBuf};

use crate::support::root;

fn files_under(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_import_goes_against_the_flow() {
    let source = root().join("src");
    let library = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers: Vec<&str> = library.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(
        layers[1..].starts_with(&["diagnostic", "k8s", "formats", "input", "model", "systems", "render", "output"]),
        "{layers:?}"
    );
    for file in files_under(&source) {
        let name = file.strip_prefix(&source).unwrap().with_extension("");
        let Some(own) = layers.iter().position(|layer| name.starts_with(layer)) else { continue };
        let is_in_a_system = name.starts_with("systems") && name.components().count() > 2;
        let text = std::fs::read_to_string(&file).unwrap();
        for (rank, layer) in layers.iter().enumerate().filter(|(_, layer)| text.contains(&format!("crate::{layer}"))) {
            let names_only_itself =
                || text.matches("crate::systems").count() == text.matches(&own_system(&name)).count();
            assert!(
                rank < own || (rank == own && (!is_in_a_system || names_only_itself())),
                "{} imports {layer}",
                file.display()
            );
        }
    }
}

/// `crate::systems::NAME`
fn own_system(file: &Path) -> String {
    format!("crate::systems::{}", file.iter().nth(1).unwrap().display())
}
