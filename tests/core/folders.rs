//! Which files of a folder are read. A typo must never shrink the output.

use std::fs;

use tempfile::TempDir;

use super::{cluster, object};
use crate::support::{Run, binary, render, run};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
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
