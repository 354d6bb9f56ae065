//! What users' clusters and repositories depend on, held in `snapshots/pins/`: every path that `--output-dir` writes, which
//! has each Job's name in it, and a digest of each pod template, which has the restart hashes in it. A procedure's
//! objects are left out, since they may run again or move at any time.
//!
//! Unlike a snapshot, a pin is never rewritten. `OFFPRINT_TEST_PIN=1` writes those that are missing.

use std::fmt::Write as _;
use std::fs;

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::{Case, template};
use crate::support::{documents, flags_of, offprint, put, root};

fn digest(template: &Json) -> String {
    let mut sorted = template.clone();
    sorted.sort_all_objects();
    Sha256::digest(sorted.to_string())[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The step that a file of a Flux tree holds together.
fn step_of(path: &str) -> Option<&str> {
    let own = || path.strip_suffix(".yaml").filter(|step| !step.contains('/') && *step != "kustomization");
    path.strip_suffix("/kustomization.yaml").or_else(own)
}

fn pin(case: &Case) -> String {
    let scratch = tempfile::tempdir().unwrap();
    put(scratch.path(), "key", "a key for the pins");
    let key = scratch.path().join("key");
    let flux =
        ["--layout", "flux", "--flux-name", "set", "--flux-path", "tree", "--hash-key-file", key.to_str().unwrap()];
    let mut pin = String::new();
    for (name, heading, flags) in
        [("flat", "--layout flat", &[][..]), ("flux", "--layout flux, with a hash key", &flux)]
    {
        let folder = scratch.path().join(name);
        let arguments = ["render", "-", "--output-dir", folder.to_str().unwrap()];
        offprint(&[&arguments, flags, &flags_of(&case.text)].concat(), &case.text).success();
        let read = |path: &str| fs::read_to_string(folder.join(path)).unwrap();
        let list: Json = serde_json::from_str(&read(".offprint-files")).unwrap();
        writeln!(pin, "# {heading}").unwrap();
        let paths = Vec::from_iter(list["files"].as_array().unwrap().iter().map(|path| path.as_str().unwrap()));
        let is_procedures = |path: &str| read(path).contains("\n    offprint.dev/procedure: ");
        let is_pinned = |path: &str| match step_of(path).filter(|_| name == "flux") {
            Some(step) => paths
                .iter()
                .any(|it| it.starts_with(&format!("{step}/")) && step_of(it).is_none() && !is_procedures(it)),
            None => !is_procedures(path),
        };
        for path in paths.iter().filter(|path| is_pinned(path)) {
            let pods = documents(&read(path)).first().and_then(template).map(|it| format!(" pods={}", digest(it)));
            writeln!(pin, "{path}{}", pods.unwrap_or_default()).unwrap();
        }
    }
    pin
}

#[test]
fn pod_templates_job_names_and_paths_are_as_released() {
    let mut faults = String::new();
    for case in Case::all() {
        let (file, now) = (format!("snapshots/pins/{}.txt", case.name), pin(&case));
        match fs::read_to_string(root().join(&file)) {
            Ok(pinned) if pinned == now => {}
            Ok(pinned) => {
                for (sign, one, other) in [('-', &pinned, &now), ('+', &now, &pinned)] {
                    let differing = one.lines().filter(|line| !other.lines().any(|it| it == *line));
                    differing.for_each(|line| writeln!(faults, "{file}: {sign}{line}").unwrap());
                }
                writeln!(faults, "{file} differs").unwrap();
            }
            Err(_) if std::env::var_os("OFFPRINT_TEST_PIN").is_some() => put(root(), &file, &now),
            Err(_) => writeln!(faults, "{file} is missing").unwrap(),
        }
    }
    assert!(
        faults.is_empty(),
        "{faults}\nA changed pod template restarts users' pods, a renamed Job runs again, and a moved file may be pruned.\n\
         If that is meant, or the fixture itself changed, delete its pin and run `OFFPRINT_TEST_PIN=1 cargo test pins`."
    );
}
