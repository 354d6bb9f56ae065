//! `render --output-dir`: what it writes, what it removes, and what it leaves alone.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use serde_json::json;
use tempfile::tempdir;

use super::{cases, config_map, contents, sorted};
use crate::support::{Run, binary, documents, fixture, put, render, run};

fn write(home: &Path, input: &str) -> Run {
    run(binary().current_dir(home).args(["render", "-", "--output-dir", "out"]), input)
}

fn names(folder: &Path) -> Vec<String> {
    contents(folder).into_keys().collect()
}

#[test]
fn each_object_gets_a_file_and_each_tree_renders_as_its_input_did() {
    for case in cases() {
        let (home, printed) = (tempdir().unwrap(), case.run(&["render", "-"]));
        for (folder, flags) in [("flat", ["-o", "yaml"]), ("json", ["-o", "json"]), ("flux", ["--layout", "flux"])] {
            let written = case.run_in(home.path(), &[&["render", "-", "--output-dir", folder], &flags[..]].concat());
            // Only a tree for Flux asks what the cluster serves.
            let told = written.stderr.split("warning[flux-apis]").next().unwrap();
            assert_eq!((written.success(), told), ("", printed.stderr.as_str()), "{}", case.name);
            let again = case.run_in(home.path(), &["render", folder]);
            assert_eq!(again.success(), printed.success(), "{}: {folder}", case.name);
        }
        let files = contents(&home.path().join("flat")).into_iter().filter(|(name, _)| name.ends_with(".yaml"));
        let objects = files.map(|(_, text)| <[_; 1]>::try_from(documents(&text)).unwrap()).map(|[only]| only);
        assert_eq!(sorted(objects.collect()), sorted(printed.objects()), "{}", case.name);
    }
}

#[test]
fn names_and_the_list_of_them_are_a_format() {
    let home = tempdir().unwrap();
    let input = config_map("a", "1")
        + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: olap}}\n"
        + "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: 'System:a', namespace: olap}}\n";
    write(home.path(), &input).success();
    let expected = r#"{
  "format": 1,
  "files": [
    "_namespace_olap.yaml",
    "default_configmap_a.yaml",
    "olap_role.rbac.authorization.k8s.io_system-a_cd9ae8f8.yaml"
  ]
}
"#;
    assert_eq!(contents(&home.path().join("out"))[".offprint-files"], expected);
}

#[test]
fn no_name_leaves_the_folder_or_meets_another() {
    let home = tempdir().unwrap();
    let long = "n".repeat(400);
    let awkward = ["../../escape", "/etc/x", "a:b", "a;b", "A", "a", "a_2", "é\n", &long, &format!("{long}x")];
    let role = |metadata| json!({"apiVersion": "example.com/v1", "kind": "Role", "metadata": metadata}).to_string();
    let named = awkward.iter().map(|name| role(json!({"name": name})));
    let input: String = named.chain((0..2).map(|_| role(json!({"generateName": "a"})))).collect();
    write(home.path(), &input).success();
    let written = names(home.path());
    assert_eq!(written.len(), awkward.len() + 3, "{written:?}");
    assert!(written.iter().all(|path| path.strip_prefix("out/").is_some_and(|name| !name.contains('/'))));
    assert!(written.iter().all(|path| *path == path.to_lowercase()));
    write(home.path(), &config_map("a", "1")).success();
    assert_eq!(names(home.path()), ["out/.offprint-files", "out/default_configmap_a.yaml"]);
}

#[test]
fn only_its_own_stale_files_go_and_an_unchanged_one_is_not_touched() {
    let (home, foreign) = (tempdir().unwrap(), ["README.md", "default_configmap_theirs.yaml", "sub/x.yaml"]);
    let out = home.path().join("out");
    foreign.iter().for_each(|name| put(&out, name, "theirs"));
    write(home.path(), &(config_map("kept", "1") + &config_map("changed", "1") + &config_map("gone", "1"))).success();
    let inode = || fs::metadata(out.join("default_configmap_kept.yaml")).unwrap().ino();
    let before = inode();

    write(home.path(), &(config_map("kept", "1") + &config_map("changed", "2"))).success();
    let after = contents(&out);
    assert!(foreign.iter().all(|name| after[*name] == "theirs"));
    assert!(after["default_configmap_changed.yaml"].contains("key: \"2\""));
    assert!(!after.contains_key("default_configmap_gone.yaml") && !after[".offprint-files"].contains("gone"));
    assert_eq!((after.len(), inode()), (6, before));
}

#[test]
fn a_file_of_someone_else_is_never_overwritten() {
    let home = tempdir().unwrap();
    put(home.path(), "out/default_configmap_b.yaml", "theirs");
    let before = contents(home.path());
    let run = write(home.path(), &(config_map("a", "1") + &config_map("b", "1")));
    assert!(run.refusal().contains("default_configmap_b.yaml` is in the way"), "{}", run.stderr);
    assert_eq!(contents(home.path()), before);
}

#[test]
fn a_lost_list_is_written_again_if_the_files_are_as_they_should_be() {
    let home = tempdir().unwrap();
    write(home.path(), &config_map("a", "1")).success();
    let before = contents(home.path());
    fs::remove_file(home.path().join("out/.offprint-files")).unwrap();
    write(home.path(), &config_map("a", "1")).success();
    assert_eq!(contents(home.path()), before);
}

#[test]
fn bad_input_changes_nothing_and_creates_nothing() {
    let home = tempdir().unwrap();
    let bad = config_map("new", "1") + &fixture("core/invalid/typos");
    write(home.path(), &bad).refusal();
    assert!(contents(home.path()).is_empty());
    let flux = |input: &str| {
        run(binary().current_dir(home.path()).args(["render", "-", "--output-dir", "out", "--layout", "flux"]), input)
    };
    flux(&fixture("starrocks/minimal")).success();
    let before = contents(home.path());
    for input in [&bad, "", "{apiVersion: batch/v1, kind: Job, metadata: {generateName: a-}}"] {
        flux(input).refusal();
        assert_eq!(contents(home.path()), before);
    }
}

#[test]
fn a_list_that_is_not_ours_removes_nothing() {
    let home = tempdir().unwrap();
    let outside = home.path().join("outside.yaml").display().to_string();
    let listing = |file: &str| json!({"format": 1, "files": [file]}).to_string();
    let lists = ["../outside.yaml", &outside, ".git/config.json", "README.md"].map(listing);
    for list in lists.into_iter().chain([r#"{"format": 2}"#.to_owned(), "<<<<<<< HEAD".to_owned()]) {
        ["outside.yaml", "out/.git/config.json", "out/README.md"].iter().for_each(|it| put(home.path(), it, "theirs"));
        put(home.path(), "out/.offprint-files", &list);
        let (before, run) = (contents(home.path()), write(home.path(), &config_map("a", "1")));
        assert_eq!((run.status, run.codes()), (Some(1), vec!["foreign-file"]), "{list}");
        assert_eq!(contents(home.path()), before);
    }
}

#[test]
fn no_link_is_followed_out_of_the_folder() {
    let flux = ["render", "-", "--output-dir", "out", "--layout", "flux"];
    for (link, target, status) in [
        ("config", "../outside", 1),
        ("config.yaml", "../outside/file.yaml", 1),
        (".offprint-files", "../outside/file.yaml", 1),
        (".offprint-staging", "../outside", 0),
        ("stale", "../outside", 0),
    ] {
        let home = tempdir().unwrap();
        put(home.path(), "outside/file.yaml", "theirs");
        put(home.path(), "out/.offprint-files", r#"{"format": 1, "files": ["config.yaml", "stale/file.yaml"]}"#);
        let link = home.path().join("out").join(link);
        drop(fs::remove_file(&link));
        symlink(target, &link).unwrap();
        let run = run(binary().current_dir(home.path()).args(flux), config_map("a", "1"));
        assert_eq!(run.status, Some(status), "{link:?}: {}", run.stderr);
        assert_eq!(Vec::from_iter(contents(&home.path().join("outside"))), [("file.yaml".into(), "theirs".into())]);
    }
}

#[test]
fn a_tree_inside_the_input_is_not_read_back_into_itself() {
    let home = tempdir().unwrap();
    put(home.path(), "cluster.yaml", &fixture("starrocks/minimal"));
    let write = |arguments: &[&str]| run(binary().current_dir(home.path()).arg("render").args(arguments), "");
    write(&[".", "--output-dir", "out"]).success();
    let first = contents(home.path());
    write(&[".", "--output-dir", "out", "--layout", "flux"]).success();
    write(&[".", "--output-dir", "./out/"]).success();
    assert_eq!(write(&["out/", "--output-dir", "./out"]).status, Some(2));
    assert_eq!(contents(home.path()), first);
}

#[test]
fn a_tree_is_left_out_of_the_input_that_it_was_made_from_and_of_no_other() {
    let home = tempdir().unwrap();
    let (spec, other) = (fixture("starrocks/minimal"), config_map("a", "1"));
    put(home.path(), "app/cluster.yaml", &spec);
    let within = |arguments: &[&str], stdin: &str| run(binary().current_dir(home.path()).args(arguments), stdin);
    for layout in ["flat", "flux"] {
        within(&["render", "app", "--output-dir", "app/rendered/prod", "--layout", layout], "").success();
        for path in ["app", ".", "app/rendered", "app/rendered/prod"] {
            assert_eq!(within(&["render", path], "").success(), render(&spec).success(), "{path}");
        }
    }
    within(&["render", "-", "--output-dir", "app/other"], &other).success();
    assert_eq!(within(&["render", "app"], "").success(), render(format!("{spec}---\n{other}")).success());
}

#[test]
fn only_its_owner_can_read_a_secret_in_the_clear() {
    let (home, secret) =
        (tempdir().unwrap(), "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: b}}");
    write(home.path(), secret).success();
    let file = home.path().join("out/default_secret_s.yaml");
    assert_eq!(fs::metadata(&file).unwrap().mode() & 0o077, 0);
    assert_eq!(fs::read_to_string(file).unwrap(), render(secret).success());
}
