//! `fixtures/SYSTEM/CASE.yaml` to `snapshots/SYSTEM/CASE.snap`: all that a user sees of a render.
//! A fixture under `invalid/` must be refused.

use std::path::Path;

use crate::support::{flags_of, offprint, root};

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
    let seen =
        format!("status: {expected_status}\n----- stderr -----\n{}----- stdout -----\n{}", run.stderr, run.stdout);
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
