//! `diff --base` on a project, and the example repository through a pull request.

use serde_json::Value as Json;

use super::{Repository, project};
use crate::support::{edited, fixture, root};

const BODY: &str =
    "defaults: {sources: [{path: specs}]}\nenvironments: {dev: {namespace: dev}, prod: {namespace: prod}}";

/// Each environment with its verdict.
fn verdicts(repository: &Repository, folder: &str) -> Vec<String> {
    let run = repository.shell(&format!("cd {folder}; offprint diff --base main --format json"));
    let report: Json = serde_json::from_str(run.success()).unwrap();
    let each = report["environments"].as_array().unwrap().iter();
    each.map(|it| format!("{} {}", it["environment"], it["verdict"]).replace('"', "")).collect()
}

#[test]
#[ignore = "needs git"]
fn each_side_has_its_own_project_file() {
    let repository = Repository::new(BODY, &fixture("starrocks/minimal"));
    repository.commit();
    assert_eq!(verdicts(&repository, "specs"), ["dev same", "prod same"]);
    repository.put("offprint.yaml", &project(&edited(BODY, "prod: {", "prod: {labels: {a: b}, ")));
    assert_eq!(verdicts(&repository, "."), ["dev same", "prod restart"]);
    assert_eq!(repository.shell("offprint diff --base main --env dev --fail-on change").success(), "No change.\n");
    repository.put("offprint.yaml", &project(&edited(BODY, "prod: {namespace: prod}", "next: {namespace: next}")));
    assert_eq!(verdicts(&repository, "."), ["dev same", "next change", "prod danger"]);
    assert_eq!(repository.shell("offprint diff --base main --fail-on danger").status, Some(3));
}

#[test]
#[ignore = "needs git"]
fn the_change_that_adds_the_project_file_is_judged_too() {
    let repository = Repository::new(BODY, &fixture("starrocks/minimal"));
    repository.shell("rm offprint.yaml").success();
    repository.commit();
    repository.put("offprint.yaml", &project(BODY));
    assert_eq!(verdicts(&repository, "."), ["dev same", "prod same"]);
    repository.put("offprint.yaml", &project(&edited(BODY, "prod}", "prod, registry: {docker.io: m.test}}")));
    assert_eq!(verdicts(&repository, "."), ["dev same", "prod restart"]);
    repository.put("specs/a.yaml", &edited(&fixture("starrocks/minimal"), "name: be-data", "name: other-data"));
    assert_eq!(verdicts(&repository, "."), ["dev danger", "prod danger"]);
}

#[test]
#[ignore = "needs git"]
fn a_project_file_that_moves_keeps_its_past_and_its_kustomizations() {
    let body = "environments: {prod: {sources: [{path: specs}], output: {dir: out, layout: flux}}}";
    let repository = Repository::new(body, &fixture("starrocks/minimal"));
    repository.commit();
    repository.shell("rm offprint.yaml").success();
    let moved = edited(&edited(body, "specs", "../specs"), "dir: out", "dir: ../out");
    let put = |from, to| repository.put("sub/offprint.yaml", &project(&edited(&moved, from, to)));
    put("dir: ../out", "dir: there, flux: {name: out}");
    assert_eq!(verdicts(&repository, "sub"), ["prod same"]);
    put("prod: {", "prod: {namespace: other, ");
    assert_eq!(verdicts(&repository, "sub"), ["prod danger"]);
    for (from, to) in [("../out", "there"), ("flux}", "flux, flux: {namespace: other}}"), ("flux}", "flat}")] {
        put(from, to);
        assert_eq!(repository.shell("cd sub; offprint diff --base main").codes(), ["flux-rename"], "{to}");
    }
    put("prod: {", "prod: { ");
    repository.shell("git add -A; git -c user.name=a -c user.email=a@example.com commit -m moved").success();
    assert_eq!(verdicts(&repository, "sub"), ["prod same"]);
}

#[test]
#[ignore = "needs helm"]
fn a_charts_hooks_for_a_deletion_are_left_out() {
    let repository = Repository::new("environments: {prod: {sources: [{helm: {chart: chart, release: a}}]}}", "");
    repository.put("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}");
    for (name, hooks) in [("a", "pre-delete"), ("b", "post-delete,post-install"), ("c", "pre-rollback")] {
        let metadata = format!("metadata: {{name: {name}, annotations: {{helm.sh/hook: '{hooks}'}}}}");
        repository
            .put(&format!("chart/templates/{name}.yaml"), &format!("apiVersion: v1\nkind: ConfigMap\n{metadata}\n"));
    }
    let objects = repository.shell("offprint render --env prod").objects();
    assert_eq!(Vec::from_iter(objects.iter().map(|it| &it["metadata"]["name"])), ["b"]);
}

#[test]
#[ignore = "needs git, Helm and kustomize"]
fn the_example_goes_through_a_pull_request() {
    let repository = Repository(tempfile::tempdir().unwrap());
    repository.shell(&format!("cp -r '{}'/* .", root().join("examples").display())).success();
    let here = |script: &str| repository.shell(&format!("cd platform; {script}"));
    assert!(here("offprint check").refusal().contains("helm pull"));
    here(&format!("mkdir charts; cp -r '{}' charts", root().join("tests/project/kube-starrocks").display())).success();
    repository.commit();
    here("offprint check --deny-warnings; offprint render; grep -q 'path: ./platform/clusters/prod/config' clusters/prod/config.yaml").success();
    repository.commit();

    here("sed -i 's/3.5.7/3.5.8/' dev/values.yaml; sed -i 's/INFO/WARN/' ../starrocks/base/be.conf").success();
    assert_eq!(verdicts(&repository, "platform"), ["dev restart", "prod restart"]);
    let comment = here("offprint diff --base main --format markdown");
    let (dev, prod) = comment.success().split_once("## offprint, `prod`").unwrap();
    assert!(
        dev.contains("3.5.7 -> starrocks/fe-ubuntu:3.5.8") && prod.contains("sys_log_level INFO -> WARN"),
        "{}",
        comment.stdout
    );
    assert!(repository.shell("offprint diff --base main starrocks/overlays/dev").success().contains("INFO -> WARN"));
    assert!(here("offprint render; git status --short clusters").success().contains("statefulset"));

    here("sed -i 's/name: be-data/name: other-data/' ../starrocks/overlays/prod/size.yaml").success();
    assert_eq!(verdicts(&repository, "platform"), ["dev restart", "prod danger"]);
    here("offprint render").refusal();
    assert!(
        here("sed -i 's/, tag: 3.5.8//' dev/values.yaml; offprint diff --base main")
            .refusal()
            .contains("a tag is needed")
    );
}
