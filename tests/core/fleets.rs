//! A fleet is parsed, built, checked and printed on several threads, and one cluster on none. Both must say the same.

use std::collections::BTreeSet;
use std::path::Path;

use offprint::{Diagnostic, Options, Source};
use serde_json::Value as Json;

use crate::support::{documents, flags_of, good_fixtures, root, systems};

/// Enough for each pass to use a second thread.
const DOCUMENTS: usize = 32;

/// The documents of a fixture that needs no flag.
fn read(path: &Path) -> Option<Vec<Json>> {
    let text = std::fs::read_to_string(path).unwrap();
    flags_of(&text).is_empty().then(|| documents(&text))
}

/// Two copies of a cluster would rightly clash over one.
fn drop_node_ports(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(drop_node_ports),
        Json::Object(map) => {
            map.retain(|key, _| !key.to_lowercase().replace('_', "").ends_with("nodeport"));
            map.values_mut().for_each(drop_node_ports);
        }
        _ => {}
    }
}

/// A file with the documents, in namespaces that no other file has. They are short, as host names hold them.
fn moved(documents: &[Json], number: usize) -> Source {
    let text = documents.iter().cloned().map(|mut document| {
        drop_node_ports(&mut document);
        let namespace = &mut document["metadata"]["namespace"];
        *namespace = format!("n{number}{:.1}", namespace.as_str().unwrap_or_default()).into();
        format!("{document:#}\n")
    });
    Source::new(number.to_string(), text.collect::<String>())
}

/// The objects, and each diagnostic with its place. A hint is left out: it may point to a namesake in the fleet.
fn outcome(sources: &[Source]) -> (BTreeSet<String>, BTreeSet<String>) {
    let lines = |diagnostics: &[Diagnostic]| diagnostics.iter().map(Diagnostic::to_string).collect();
    match offprint::render(sources.to_vec(), &Options::default()) {
        Ok(rendered) => {
            let yaml = format!("\n{}---\n", rendered.to_yaml());
            (yaml.split("\n---\n").map(str::to_owned).collect(), lines(rendered.warnings()))
        }
        Err(refused) => (BTreeSet::new(), lines(refused.diagnostics())),
    }
}

fn one_by_one(sources: &[Source]) -> (BTreeSet<String>, BTreeSet<String>) {
    let (objects, diagnostics): (Vec<_>, Vec<_>) = sources.chunks(1).map(outcome).unzip();
    (objects.into_iter().flatten().collect(), diagnostics.into_iter().flatten().collect())
}

/// A fleet for each fixture: in a mixed one, what comes last comes after the steps of every system.
#[test]
fn a_fleet_has_the_objects_and_the_warnings_of_its_clusters() {
    let mut warnings = 0;
    for path in good_fixtures() {
        let Some(documents) = read(&path) else { continue };
        let fleet = Vec::from_iter((0..DOCUMENTS.div_ceil(documents.len())).map(|number| moved(&documents, number)));
        let (together, alone) = (outcome(&fleet), one_by_one(&fleet));
        assert_eq!(together.1, alone.1, "{}", path.display());
        assert!(together.0.len() > fleet.len(), "{} renders nothing: {:?}", path.display(), together.1);
        assert_eq!(together.0.symmetric_difference(&alone.0).next(), None, "{}", path.display());
        warnings += together.1.len();
    }
    assert!(warnings > 0);
}

#[test]
fn a_fleet_has_the_errors_of_its_clusters() {
    let invalid = |system: &String| std::fs::read_dir(root().join("fixtures").join(system).join("invalid")).unwrap();
    let paths: BTreeSet<_> = systems().iter().flat_map(invalid).map(|entry| entry.unwrap().path()).collect();
    let clusters: Vec<Vec<Json>> = paths.iter().filter_map(|path| read(path)).collect();
    assert!(clusters.concat().len() >= DOCUMENTS);
    let fleet: Vec<Source> = clusters.iter().enumerate().map(|(number, it)| moved(it, number)).collect();
    let (together, alone) = (outcome(&fleet).1, one_by_one(&fleet).1);
    assert!(together.len() >= fleet.len());
    assert_eq!(together, alone);
}
