//! `fixtures/SYSTEM/CASE.yaml` to `snapshots/SYSTEM/CASE.snap`: all that a user sees of a render.
//! A fixture under `invalid/` must be refused.

use std::path::Path;

use crate::support::{flags_of, offprint, root};

/// The procedures' scripts are the files in `templates/`, which have their own tests. Only their names are recorded.
fn briefly(document: &str) -> String {
    let is_scripts = document.contains("\nkind: ConfigMap\n") && document.contains("\n    offprint.dev/procedure: ");
    match document.split_once("\ndata:\n").filter(|_| is_scripts) {
        Some((head, data)) => {
            let keys = data.split_inclusive('\n').filter(|line| !line.starts_with("    ") && *line != "\n");
            format!("{head}\ndata:\n{}", String::from_iter(keys))
        }
        None => document.to_owned(),
    }
}

fn snapshot(path: &Path, expected_status: i32) {
    let file = path.strip_prefix(root().canonicalize().unwrap()).unwrap();
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let run = offprint(&[&["render", file.to_str().unwrap()], &*flags_of(&text)].concat(), "");
    assert_eq!(run.status, Some(expected_status), "{}: {}", file.display(), run.stderr);

    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(root().join("snapshots").join(file.parent().unwrap().strip_prefix("fixtures").unwrap()));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.remove_snapshot_suffix();
    settings.remove_input_file();
    let stdout = String::from_iter(run.stdout.split_inclusive("\n---\n").map(briefly));
    let seen = format!("status: {expected_status}\n----- stderr -----\n{}----- stdout -----\n{stdout}", run.stderr);
    settings.bind(|| insta::assert_snapshot!(file.file_stem().unwrap().to_str().unwrap(), seen));
}

#[test]
fn good_input_renders_as_recorded() {
    insta::glob!("../fixtures", "*/*.yaml", |path| snapshot(path, 0));
}

#[test]
fn bad_input_is_refused_as_recorded() {
    insta::glob!("../fixtures", "*/invalid/*.yaml", |path| snapshot(path, 1));
}
