//! The tree against kustomize, an API server and SOPS.

use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::tempdir;

use super::Tree;
use crate::pipelines::{cases, sorted};
use crate::support::{documents, fixture, program, put, run};

fn build(tree: &Tree, path: &str) -> Vec<Json> {
    sorted(run(program("kustomize", tree.home.path()).args(["build", path]), "").objects())
}

#[test]
#[ignore = "needs kustomize"]
fn each_folder_builds_with_kustomize() {
    for case in cases() {
        let tree = Tree::of(&case.text, &case.flags());
        let kustomizations = build(&tree, "out");
        assert_eq!(kustomizations, sorted(tree.kustomizations.values().cloned().collect()));
        let built = kustomizations.iter().flat_map(|it| build(&tree, it["spec"]["path"].as_str().unwrap()));
        assert_eq!(sorted(built.collect()), sorted(case.run(&["render", "-"]).objects()), "{}", case.name);
    }
}

#[test]
#[ignore = "needs kubectl, an API server, and Flux's CRD in OFFPRINT_TEST_FLUX_CRD"]
fn an_api_server_with_the_crd_accepts_the_kustomizations() {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let kubectl = |arguments: &[&str], stdin: &str| {
        run(
            Command::new("kubectl").args(["--kubeconfig", &variable("OFFPRINT_TEST_KUBECONFIG")]).args(arguments),
            stdin,
        )
    };
    kubectl(&["apply", "--server-side", "-f", &variable("OFFPRINT_TEST_FLUX_CRD")], "").success();
    let established = ["wait", "--for=condition=established", "crd/kustomizations.kustomize.toolkit.fluxcd.io"];
    // The wait fails while the CRD has no conditions at all.
    assert!((0..20).any(|_| kubectl(&established, "").status == Some(0)));
    let apply = |objects: &[Json]| {
        let stream: String = objects.iter().map(Json::to_string).collect();
        kubectl(&["apply", "--server-side", "--dry-run=server", "--validate=strict", "-f", "-"], &stream)
    };

    let here = ["--flux-namespace", "default"];
    let mut trees: Vec<Tree> = cases().iter().map(|it| Tree::of(&it.text, &[&here, &*it.flags()].concat())).collect();
    let encrypted = "{apiVersion: v1, kind: Secret, metadata: {name: s}, sops: {mac: x}}";
    for source in ["OCIRepository/a", "Bucket/a", "ExternalArtifact/a"] {
        trees.push(Tree::of(
            encrypted,
            &[&here[..], &["--flux-source", source, "--flux-decryption-secret", "k"]].concat(),
        ));
    }
    let mut all: Vec<Json> = trees.into_iter().flat_map(|tree| tree.kustomizations.into_values()).collect();
    assert_eq!(apply(&all).success().lines().count(), all.len());
    all[0]["spec"]["wiat"] = json!(true);
    assert_eq!(apply(&all[..1]).status, Some(1));
}

#[test]
#[ignore = "needs sops, age and kustomize"]
fn sops_documents_still_decrypt() {
    let home = tempdir().unwrap();
    let key = run(&mut program("age-keygen", home.path()), "");
    let public = key.success().split_whitespace().find(|word| word.starts_with("age1")).unwrap();
    let sops =
        |arguments: &[&str]| run(program("sops", home.path()).env("SOPS_AGE_KEY", &key.stdout).args(arguments), "");
    let secret = |metadata: &str| {
        format!(
            "kind: Secret\napiVersion: v1\nstringData:\n  # why\n  z: \"0644\"\n  a: |\n    ${{X}}\nmetadata: {metadata}\n"
        )
    };
    let secrets = [secret("{namespace: other, name: placed, labels: {z: 'on', a: b}}"), secret("{name: unplaced}")];
    let mut input = fixture("starrocks/minimal");
    for text in &secrets {
        put(home.path(), "secret.yaml", text);
        input += "---\n";
        input += sops(&["encrypt", "--age", public, "--encrypted-regex", "^stringData$", "secret.yaml"]).success();
    }

    for (syntax, flags) in [("yaml", &["-o", "yaml"]), ("json", &["-o", "json"])] {
        let tree = Tree::of(&input, &[&["-n", "olap", "--flux-decryption-secret", "keys"], &flags[..]].concat());
        for (file, text) in ["other_secret_placed", "olap/olap_secret_unplaced"].iter().zip(&secrets) {
            let path = tree.home.path().join(format!("out/config/{file}.{syntax}"));
            assert_eq!(sops(&["decrypt", path.to_str().unwrap()]).objects(), documents(text));
        }
        let built = build(&tree, "out/config");
        let secrets = built.iter().filter(|it| it["kind"] == "Secret");
        assert_eq!(Vec::from_iter(secrets.map(|it| &it["metadata"]["namespace"])), ["olap", "other"]);
        let decryption = |folder: &str| &tree.kustomizations[folder]["spec"]["decryption"];
        assert_eq!(*decryption("config"), json!({"provider": "sops", "secretRef": {"name": "keys"}}));
        assert_eq!(*decryption("olap-starrocks-workers"), Json::Null);
    }
}
