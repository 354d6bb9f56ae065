//! What stops a dangerous change on its way: the guard's Job, and `--output-dir`.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use tempfile::tempdir;

use super::{contents, starters};
use crate::diff::{annotated, diff, with};
use crate::support::{
    Run, annotation, binary, documents, fixture, offprint, put, render, run, title, wave, without_procedures,
};

/// The image brings two more procedures.
const IMAGE: [&str; 2] = ["--image=offprint=example.com/offprint:1", "--skip=grow-disks,unstick"];

fn guarded(input: &str) -> Run {
    offprint(&[&["render", "-"], &IMAGE[..]].concat(), input)
}

/// The guard's objects, and the others.
fn split(run: &Run) -> (Vec<Json>, Vec<Json>) {
    run.objects().into_iter().partition(|it| it["metadata"]["labels"]["offprint.dev/procedure"] == "guard")
}

#[test]
fn the_guard_comes_first_changes_nothing_else_and_is_given_back() {
    for case in starters() {
        let (run, plain) = (guarded(&case.text), offprint(&["render", "-", IMAGE[1]], &case.text));
        let (guard, others) = split(&run);
        assert_eq!(others, plain.objects(), "{}", case.name);
        let kinds = Vec::from_iter(guard.iter().map(|it| it["kind"].as_str().unwrap()));
        assert_eq!(kinds, ["ServiceAccount", "Role", "RoleBinding", "ConfigMap", "Job"], "{}", case.name);
        let is_first = |it: &Json| others.iter().all(|other| wave(it) < wave(other));
        assert!(guard.iter().all(|it| annotation(it, "argocd.argoproj.io/hook") == Some("PreSync") && is_first(it)));
        assert_eq!([guarded(&run.stdout).success(), render(&run.stdout).success()], [&run.stdout; 2]);
        assert_eq!(diff(&plain.stdout, &run.stdout, &[]).success(), "No change.\n");
    }
}

#[test]
fn it_gets_no_secret_and_may_only_read() {
    let run = guarded(&fixture("starrocks/complete"));
    let (guard, others) = split(&run);
    let given = documents(guard[3]["data"]["objects.yaml"].as_str().unwrap());
    assert_eq!(given, Vec::from_iter(others.into_iter().filter(|it| it["kind"] != "Secret")));
    let words = |key: &str| {
        let lists = guard[1]["rules"].as_array().unwrap().iter().flat_map(|rule| rule[key].as_array().unwrap());
        BTreeSet::from_iter(lists.map(|word| word.as_str().unwrap()))
    };
    assert_eq!(words("verbs"), ["get", "list"].into());
    assert!(words("resources").is_disjoint(&["secrets", "*"].into()));
}

#[test]
fn each_namespace_and_each_application_has_a_guard_of_its_own() {
    let one = fixture("starrocks/minimal");
    let jobs = |input: &str| {
        let jobs = split(&guarded(input)).0.into_iter().filter(|it| it["kind"] == "Job");
        Vec::from_iter(jobs.map(|it| (it["metadata"]["namespace"].clone(), title(&it))))
    };
    let both = jobs(&format!("{one}---\n{}", with(&one, "name: demo => name: demo\n  namespace: other")));
    assert_eq!(Vec::from_iter(both.iter().map(|it| it.0.clone())), ["default", "other"]);
    assert_ne!(jobs(&one), jobs(&with(&one, "name: demo => name: second")));
}

#[test]
fn a_large_cluster_is_given_in_parts_that_each_fit() {
    let run = guarded(&with(&fixture("arangodb/cluster"), "count: 2 => count: 150"));
    let guard = split(&run).0;
    let parts = Vec::from_iter(guard.iter().filter_map(|it| it["data"]["objects.yaml"].as_str()));
    assert!(parts.len() > 1 && parts.iter().all(|part| part.len() < 1 << 20));
    assert_eq!(documents(&parts.concat()).iter().filter(|it| it["kind"] == "Deployment").count(), 152);
    assert_eq!(guard.last().unwrap()["spec"]["template"]["spec"]["volumes"].as_array().unwrap().len(), parts.len());
}

#[test]
fn an_argo_cd_application_has_a_guard_or_says_that_it_has_none() {
    let generate = |image: &str| {
        run(binary().args(["argocd", "generate", "-"]).env("OFFPRINT_IMAGE", image), fixture("starrocks/minimal"))
    };
    let without = generate("");
    assert!(
        annotation(&without.object("StatefulSet/demo-fe"), "offprint.dev/warnings").unwrap().starts_with("[no-guard]")
    );
    let with_one = generate("example.com/offprint:1");
    let report = split(&with_one).0.into_iter().find(|it| it["kind"] == "Pod").unwrap();
    assert_eq!((with_one.stderr.as_str(), annotation(&report, "argocd.argoproj.io/hook")), ("", Some("SyncFail")));
}

#[test]
fn under_flux_all_waits_for_the_guard_which_runs_again_after_each_change() {
    let home = tempdir().unwrap();
    let input = fixture("starrocks/minimal") + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: default}}";
    let flags = ["render", "-", "--output-dir", "out", "--layout", "flux"];
    run(binary().current_dir(&home).args(flags).args(IMAGE), &input).success();
    let files = contents(&home.path().join("out"));
    let document = |name: &str| documents(&files[name]).remove(0);
    assert_eq!(
        document("config.yaml")["spec"]["dependsOn"],
        json!([{"name": document("guard.yaml")["metadata"]["name"]}])
    );
    assert_eq!(
        annotation(&document("guard/_namespace_default.yaml"), "kustomize.toolkit.fluxcd.io/ssa"),
        Some("IfNotPresent")
    );
    assert_eq!(document("default-starrocks-frontends.yaml")["spec"]["deletionPolicy"], "Orphan");
    assert_eq!(run(binary().current_dir(&home).args(["diff", "out", "-", IMAGE[1]]), &input).success(), "No change.\n");

    let template = |input: &str| split(&guarded(input)).0.pop().unwrap()["spec"]["template"].take();
    assert_ne!(template(&input), template(&with(&input, "replicas: 3 => replicas: 5")));
}

#[test]
fn a_tree_refuses_a_danger_until_it_is_accepted() {
    let old = without_procedures(&fixture("starrocks/minimal"));
    let fewer = |count: u32| with(&old, &format!("replicas: 3 => replicas: {count}"));
    let accepting = |count| annotated(&fewer(count), "offprint.dev/allow", "starrocks-fewer-fe");
    for layout in [&["--layout", "flux"][..], &["-o", "json"]] {
        let home = tempdir().unwrap();
        let write = |input: &str, more: &[&str]| {
            run(binary().current_dir(&home).args(["render", "-", "--output-dir", "out"]).args(layout).args(more), input)
        };
        write(&old, &[]).success();
        let before = contents(home.path());
        let refused = write(&fewer(2), &[]);
        assert!(
            refused.refusal().contains("danger[starrocks-fewer-fe]: StatefulSet/demo-fe: it scales down from 3 to 2")
        );
        assert_eq!((refused.codes(), contents(home.path())), (vec!["dangerous-change"], before));
        write(&accepting(2), &[]).success();
        write(&accepting(2), &[]).success();
        write(&accepting(1), &[]).refusal();
        write(&accepting(1), &["--allow", "starrocks-fewer-fe"]).success();

        let workload = contents(home.path()).into_keys().find(|name| name.contains("statefulset_demo-fe")).unwrap();
        put(home.path(), &workload, "<<<<<<< ours\na: [");
        assert!(write(&fewer(0), &[]).refusal().contains("--allow unreadable-tree"));
        write(&fewer(0), &["--allow", "unreadable-tree"]).success();
    }
    assert_eq!(offprint(&["render", "-", "--allow", "data-removed"], &old).status, Some(2));
}
