//! The Kustomizations' names, source and path.

use serde_json::json;
use tempfile::tempdir;

use super::{Tree, write};
use crate::pipelines::{config_map, contents};
use crate::support::{binary, documents, fixture, offprint, put, run};

#[test]
fn by_default_the_source_is_flux_system_and_the_path_is_the_folder() {
    let home = tempdir().unwrap();
    let run = write(&home, &fixture("starrocks/minimal"), &["--output-dir", "./clusters/Prod_1/", "--skip=all"]);
    assert_eq!((run.success(), run.stderr.as_str()), ("", ""));
    let expected = "\
# Written by offprint. The next render undoes any edit.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: clusters-prod-1-default-starrocks-workers
  namespace: flux-system
spec:
  dependsOn:
  - name: clusters-prod-1-default-starrocks-frontends
  interval: 10m
  path: ./clusters/Prod_1/default-starrocks-workers
  prune: true
  retryInterval: 1m
  sourceRef:
    kind: GitRepository
    name: flux-system
  timeout: 15m
  wait: true
";
    assert_eq!(contents(home.path())["clusters/Prod_1/default-starrocks-workers.yaml"], expected);
}

#[test]
fn flags_set_the_source_the_path_and_the_names() {
    let flags = ["--flux-source", "ocirepository/databases", "--flux-path", ".", "--flux-namespace", "team"];
    let config = &Tree::of(&config_map("a", "1"), &flags).kustomizations["config"];
    assert_eq!(config["metadata"], json!({"name": "databases-config", "namespace": "team"}));
    assert_eq!(config["spec"]["sourceRef"], json!({"kind": "OCIRepository", "name": "databases"}));
    assert_eq!([&config["spec"]["path"], &config["spec"]["deletionPolicy"]], ["./config", "Orphan"]);

    let tree = Tree::of(&fixture("starrocks/minimal"), &["--flux-name", &"n".repeat(60)]);
    let names: Vec<&str> = tree.kustomizations.values().filter_map(|it| it["metadata"]["name"].as_str()).collect();
    assert!(names[0] != names[1] && names.iter().all(|name| name.len() == 63), "{names:?}");
}

#[test]
fn a_flag_that_could_have_no_effect_is_wrong_usage() {
    for flags in [
        &["--layout", "flux"][..],
        &["--flux-path", "x"],
        &["--output-dir", "out", "--flux-name", "x"],
        &["--output-dir", "out", "--layout", "flux", "--flux-source", "HelmChart/x"],
        &["--output-dir", "out", "--layout", "flux", "--flux-name", "A B"],
    ] {
        let home = tempdir().unwrap();
        let run = run(binary().current_dir(&home).args(["render", "-"]).args(flags), config_map("a", "1"));
        assert_eq!((run.status, run.stdout.as_str(), contents(home.path()).len()), (Some(2), "", 0), "{flags:?}");
    }
}

#[test]
fn a_path_outside_the_repository_draws_a_warning() {
    let home = tempdir().unwrap();
    let absolute = home.path().join("out").display().to_string();
    assert_eq!(write(&home, &config_map("a", "1"), &["--output-dir", &absolute]).codes(), ["flux-path"]);
    assert_eq!(documents(&contents(home.path())["out/config.yaml"])[0]["spec"]["path"], format!("{absolute}/config"));
    assert_eq!(write(&home, &config_map("a", "1"), &["--output-dir", &absolute, "--flux-path", "out"]).stderr, "");
}

#[test]
fn moving_a_tree_does_not_rename_its_kustomizations_unasked() {
    let Tree { home, files, .. } = Tree::of(&config_map("a", "1"), &[]);
    std::fs::rename(home.path().join("out"), home.path().join("moved")).unwrap();
    let run = write(&home, &config_map("a", "1"), &["--output-dir", "moved"]);
    assert!(run.refusal().contains("`--flux-name out`"), "{}", run.stderr);
    assert_eq!(contents(&home.path().join("moved")), files);
    write(&home, &config_map("a", "1"), &["--output-dir", "moved", "--flux-name", "out"]).success();
    assert_eq!(contents(home.path())["moved/config.yaml"], files["config.yaml"].replace("./out/", "./moved/"));
}

#[test]
fn a_kustomization_of_ours_that_was_given_more_to_do_is_left_to_kustomize() {
    let tree = Tree::of(&config_map("a", "1"), &[]);
    let step = tree.home.path().join("out/config");
    let read = || offprint(&["render", step.to_str().unwrap()], "");
    assert_eq!(read().objects().len(), 1);
    for more in ["namePrefix: x-\n", "- ../../elsewhere\n"] {
        put(&step, "kustomization.yaml", &(tree.files["config/kustomization.yaml"].clone() + more));
        assert!(read().refusal().contains("cannot run `kustomize`"));
    }
}

#[test]
fn a_tree_with_kinds_that_kubernetes_lacks_asks_what_the_cluster_serves() {
    let starter = offprint(&["init", "elasticsearch"], "").stdout;
    let warns = |flags: &[&str]| {
        let run = write(&tempdir().unwrap(), &starter, &[&["--output-dir", "out"], flags].concat());
        run.success();
        run.codes().contains(&"flux-apis")
    };
    assert!(warns(&[]) && warns(&["--api-versions", ""]));
    assert!(!warns(&["--api-versions", "v1"]) && !warns(&["--api-versions", "v1,monitoring.coreos.com/v1"]));
}

#[test]
fn a_tree_that_decrypts_takes_no_generated_secret_in_plain_text() {
    let spec = crate::support::starter("starrocks");
    let input = format!("{spec}\n---\n{}", crate::support::offprint(&["secrets", "-"], &spec).success());
    let refused = Tree::try_of(&input, &["--flux-decryption-secret", "keys"]).err().unwrap();
    assert_eq!(refused.codes(), ["plain-secret"]);
    assert!(Tree::try_of(&input, &[]).is_ok());
}
