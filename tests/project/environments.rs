//! Finding the project file, choosing an environment, and what wins over what.

use super::{Repository, project, under};
use crate::support::{edited, fixture, offprint, starter};

const TWO: &str = "
defaults: {sources: [{path: specs}], registry: {docker.io: mirror.example.com/hub}}
environments:
  dev: {namespace: dev, output: {dir: out/dev}}
  prod: {namespace: prod, registry: {docker.io: prod.example.com}, output: {dir: out/prod, layout: flux}}";

fn two() -> Repository {
    Repository::new(TWO, &fixture("starrocks/minimal"))
}

#[test]
fn an_environment_is_its_flags_from_any_folder_below_and_a_flag_wins() {
    let repository = two();
    let by_flags = |flags: &str| repository.shell(&format!("offprint render specs {flags}")).success().to_owned();
    let dev = by_flags("-n dev --registry docker.io=mirror.example.com/hub");
    assert_eq!(repository.shell("cd specs; offprint render --env dev --stdout").success(), dev);
    assert_eq!(repository.shell("offprint render --env dev - < specs/a.yaml").success(), dev);
    let other = repository.shell("offprint render --env prod --stdout -n other");
    assert_eq!(other.success(), by_flags("-n other --registry docker.io=prod.example.com"));
    assert!(repository.shell("offprint images --env prod").success().starts_with("prod.example.com/starrocks/"));
    // With a path and no environment the file is not read, nor taken for an object.
    repository.put("offprint.yaml", &project("environments: 7"));
    assert_eq!(repository.shell("offprint render .").success(), by_flags(""));
}

#[test]
fn render_writes_every_tree_or_none() {
    let repository = two();
    repository
        .shell(
            "offprint render specs -n prod --registry docker.io=prod.example.com --layout flux --output-dir out/prod",
        )
        .success();
    repository
        .shell("mv out by-flags; cd specs; offprint render; cd ..; diff -r by-flags/prod out/prod; ls out/dev/*")
        .success();

    repository.shell("cp -r out before").success();
    repository.put("moved/a.yaml", &edited(&fixture("starrocks/minimal"), "name: be-data", "name: other-data"));
    let changed =
        edited(&edited(TWO, "prod: {", "prod: {sources: [{path: moved}], "), "dev: {", "dev: {labels: {a: b}, ");
    repository.put("offprint.yaml", &project(&changed));
    assert!(repository.shell("offprint render").refusal().contains("the environment `prod` is refused"));
    repository.shell("diff -r before out").success();
}

#[test]
fn check_takes_every_environment_and_tells_a_shared_mistake_once() {
    let repository = Repository::new(TWO, &edited(&fixture("starrocks/minimal"), "replicas", "replcas"));
    let run = repository.shell("offprint check");
    assert!(run.refusal().contains("specs/a.yaml:8:5") && run.codes() == ["unknown-field"], "{}", run.stderr);
}

#[test]
fn a_command_for_one_environment_must_be_told_which() {
    let repository = two();
    let run = repository.shell("offprint images");
    assert!(run.status == Some(2) && run.stderr.contains("`dev` or `prod`"), "{run:?}");
    assert!(repository.shell("offprint images --env prd").refusal().contains("did you mean `prod`?"));
    assert_eq!(repository.shell("rm offprint.yaml; offprint check").status, Some(2));
}

#[test]
#[cfg(feature = "cluster")]
fn apply_takes_its_set_and_its_context_from_the_environment() {
    let repository =
        Repository::new(&edited(TWO, "prod: {", "prod: {name: a, context: there, "), &fixture("starrocks/minimal"));
    repository.put("kubeconfig", "{apiVersion: v1, kind: Config, contexts: [], clusters: [], users: []}");
    let run = repository.shell("offprint apply --env dev --kubeconfig kubeconfig");
    assert!(run.status == Some(2) && run.stderr.contains("the set has no name"), "{run:?}");
    assert!(repository.shell("offprint apply --env prod --kubeconfig kubeconfig").refusal().contains("there"));
}

#[test]
fn argo_cd_takes_the_environment_as_a_parameter() {
    let repository = two();
    let variables = r#"ARGOCD_APP_NAMESPACE=x ARGOCD_APP_PARAMETERS='[{"name": "env", "string": "prod"}]'"#;
    let run = repository.shell(&format!("{variables} offprint argocd generate"));
    assert_eq!(run.object("StatefulSet/demo-fe")["metadata"]["namespace"], "prod");
}

#[test]
fn a_mistake_in_the_project_file_is_at_its_line() {
    for (setting, words) in [
        ("namspace: a", "did you mean `namespace`?"),
        ("namespace: A_", "not a valid namespace"),
        ("harden: [pod-securty]", "did you mean `pod-security`?"),
        ("labels: {team: a b}", "has a value that is not valid"),
        ("labels: {cost: 7}", "put it in quotes"),
        ("annotations: {offprint.dev/allow: x}", "cannot be set on every object"),
        ("digests: {'a:1': abc}", "64 hexadecimal digits"),
        ("output: {dir: .}", "cannot contain the project file"),
        ("output: {dir: ..}", "cannot contain the project file"),
        ("output: {dir: a, flux: {name: b}}", "add `layout: flux`"),
        ("patches: [{target: Deployment/*, patch: {}}]", "no generated object of this environment matches"),
        ("patches: [{target: Service/*, patch: {spec: {tpye: a}}}]", "did you mean `type`?"),
    ] {
        let run = under(setting, &fixture("starrocks/minimal"));
        assert!(run.refusal().contains("offprint.yaml:6:") && run.stderr.contains(words), "{setting}: {}", run.stderr);
    }
    let shared = Repository::new("defaults: {output: {dir: out}}\nenvironments: {a: {}, b: {}}", "");
    assert!(shared.shell("offprint check").refusal().contains("the output folders of `a` and `b` overlap"));
    let absolute = Repository::new("environments: {a: {sources: [{path: /specs}]}}", "");
    assert!(absolute.shell("offprint check").refusal().contains("`/specs` is an absolute path"));
}

#[test]
fn an_empty_list_replaces_the_default_and_an_empty_file_of_apis_is_refused() {
    let body = "defaults: {sources: [{path: specs}], skip: [all]}
environments: {dev: {}, prod: {skip: []}, lost: {apiVersionsFile: apis}}";
    let repository = Repository::new(body, &fixture("starrocks/minimal"));
    let has_jobs = |name| repository.shell(&format!("offprint render --env {name}")).success().contains("kind: Job");
    assert_eq!(["dev", "prod"].map(has_jobs), [false, true]);
    assert!(repository.shell("touch apis; offprint check --env lost").refusal().contains("`apis` names no API"));
}

#[test]
fn a_file_from_windows_is_the_same_file() {
    let repository = two();
    let clean = repository.shell("offprint render --env dev --stdout");
    repository.put("offprint.yaml", &format!("\u{feff}{}", project(TWO).replace('\n', "\r\n")));
    assert_eq!(repository.shell("offprint render --env dev --stdout"), clean);
}

#[test]
fn the_starter_works_and_is_explained() {
    let repository = Repository::new("", &starter("starrocks"));
    repository
        .shell("offprint init project > offprint.yaml; offprint check; offprint render; ls clusters/prod/config")
        .success();
    assert!(offprint(&["explain", "Project.defaults.sources"], "").success().contains("helm"));
    assert!(offprint(&["schema", "Project"], "").success().contains("network-policies"));
}

#[test]
fn a_program_that_is_missing_or_fails_halfway_gives_no_objects_and_all_that_it_said() {
    let repository = Repository::new("environments: {a: {sources: [{path: specs}]}}", &fixture("starrocks/minimal"));
    repository.put("specs/kustomization.yaml", "resources: [a.yaml]");
    repository
        .put("bin/kustomize", "#!/bin/sh\n/bin/cat specs/a.yaml; echo first >&2; echo second >&2; exit $STATUS\n");
    let with =
        |variables: &str| repository.shell(&format!("chmod +x bin/*; {variables} $(which offprint) render specs"));
    assert_eq!(
        with("PATH=$PWD/bin STATUS=0").success(),
        crate::support::render(fixture("starrocks/minimal")).success()
    );
    let failed = with("PATH=$PWD/bin STATUS=1");
    assert!(failed.refusal().contains("first") && failed.stderr.contains("second"), "{}", failed.stderr);
    assert!(with("PATH=/nonexistent").refusal().contains("install kustomize"));
}
