//! Which files of a folder are read. A typo must never shrink the output.

use std::fs;

use tempfile::TempDir;

use super::{cluster, object};
use crate::support::{Run, binary, put, render, run};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        put(folder.path(), name, text);
    }
    folder
}

fn render_in(folder: &TempDir, paths: &[&str]) -> Run {
    run(binary().current_dir(folder.path()).arg("render").args(paths), "")
}

#[test]
fn manifests_are_found_at_any_depth_and_other_files_are_skipped() {
    let (spec, map) = (cluster(""), object("ConfigMap", "a", ""));
    let folder = folder(&[
        ("a/b/cluster.YML", &spec),
        ("map.json", r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#),
        ("Chart.yaml", "apiVersion: v2\nname: chart"),
        ("values.yaml", "kind: x\nrule: !reference [a]\nrule: 2"),
        ("README.md", "{ not yaml"),
        ("cluster.yaml.bak", &spec),
        (".hidden.yaml", &spec),
        (".git/cluster.yaml", &spec),
    ]);
    assert_eq!(render_in(&folder, &["."]), render(spec + &map));
}

#[test]
fn a_file_that_is_reached_twice_is_read_once() {
    let folder = folder(&[("a/cluster.yaml", &cluster(""))]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path().join("a/loop")).unwrap();
    assert_eq!(render_in(&folder, &[".", "a", "./a/cluster.yaml"]), render(cluster("")));
}

#[test]
fn an_empty_file_draws_a_warning() {
    let run = render_in(&folder(&[("cluster.yaml", &cluster("")), ("lost.yaml", "# nothing\n")]), &["."]);
    assert_eq!((run.status, run.codes()), (Some(0), vec!["empty-file"]));
    assert!(run.stderr.contains("lost.yaml:1:1"), "{}", run.stderr);
}

#[test]
fn what_may_be_a_lost_object_is_an_error() {
    let spec = cluster("");
    for (name, text, code) in [
        ("a.yaml", spec.replace("kind:", "Kind:").as_str(), "not-an-object"),
        ("a.yaml", spec.replace("apiVersion: starrocks.com/v1\n", "").as_str(), "not-an-object"),
        ("a.yaml", "- {apiVersion: v1, kind: ConfigMap}", "not-an-object"),
        ("a.yaml", spec.replace("starrocks.com", "starrocks.io").as_str(), "wrong-api-version"),
        ("a.yaml", spec.replace("StarRocksCluster", "StarrocksCluster").as_str(), "unknown-kind"),
        ("a.yaml", "a: [", "syntax"),
        ("base/kustomization.yaml", "resources: []", "kustomization"),
    ] {
        let run = render_in(&folder(&[("map.yaml", &object("ConfigMap", "a", "")), (name, text)]), &["."]);
        assert!(run.refusal().contains(name), "{}", run.stderr);
        assert_eq!(run.codes(), [code], "{text}");
    }
}

#[test]
fn nothing_to_render_is_an_error() {
    let folder = folder(&[("values.yaml", "a: 1"), ("list.yaml", "{apiVersion: v1, kind: List, items: []}")]);
    assert_eq!(render_in(&folder, &["."]).codes(), ["no-objects"]);
    assert_eq!(render_in(&folder, &["values.yaml"]).codes(), ["not-an-object"]);
    let absent = render_in(&folder, &["a.yaml", "b.yaml"]);
    assert!(absent.refusal().contains("b.yaml"));
    assert_eq!(absent.codes(), ["unreadable", "unreadable"]);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_an_error_that_names_it() {
    use std::os::unix::fs::symlink;
    type Make = fn(&std::path::Path);
    let pipe: Make = |path| drop(run(std::process::Command::new("mkfifo").arg(path), "").success().to_owned());
    let to_itself: Make = |path| symlink(path, path).unwrap();
    let to_nothing: Make = |path| symlink("gone", path).unwrap();
    let to_device: Make = |path| symlink("/dev/zero", path).unwrap();
    for (name, make, why) in [
        ("pipe.yaml", pipe, "not a regular file"),
        ("zero.yaml", to_device, "not a regular file"),
        ("loop.yaml", to_itself, "symbolic links"),
        ("loop", to_itself, "symbolic links"),
        ("broken.yaml", to_nothing, "No such file"),
    ] {
        let folder = folder(&[("cluster.yaml", &cluster(""))]);
        make(&folder.path().join(name));
        let run = render_in(&folder, &["."]);
        assert!(run.refusal().contains(name) && run.stderr.contains(why), "{}", run.stderr);
        assert_eq!(run.codes(), ["unreadable"]);
    }
}

#[cfg(unix)]
#[test]
fn a_file_or_folder_without_permission_is_an_error() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let folder = folder(&[("in/cluster.yaml", &cluster("")), ("in/file.yaml", ""), ("in/folder/a.yaml", "")]);
    let permit = |name, mode| fs::set_permissions(folder.path().join(name), fs::Permissions::from_mode(mode)).unwrap();
    [(".", 0o755), ("in/file.yaml", 0), ("in/folder", 0)].into_iter().for_each(|(name, mode)| permit(name, mode));
    let mut command = binary();
    // Root reads anything, and another user may not reach the binary where it was built.
    if folder.path().metadata().unwrap().uid() == 0 {
        let copy = folder.path().join("offprint");
        run(std::process::Command::new("cp").arg(command.get_program()).arg(&copy), "").success();
        command = std::process::Command::new(copy);
        command.env_clear().uid(65534);
    }
    let run = run(command.current_dir(folder.path()).args(["render", "in"]), "");
    permit("in/folder", 0o755);
    assert_eq!(run.codes(), ["unreadable", "unreadable"]);
    assert_eq!(run.refusal().matches("check its permissions").count(), 2, "{}", run.stderr);
}
