//! Which Job of the user's goes beside FE, and what lets a later change of it through.

use serde_json::{Value as Json, json};

use crate::diff::{diff, with};
use crate::support::{annotation, fixture, render, wave};

const JOB: &str = "Job/shop-first-password";
const HOST: &str = "shop-fe-0.shop-fe-search";
const STATEMENT: &str = "SET PASSWORD = PASSWORD('$NEW_PASSWORD')";
const NAME: &str = "{name: shop-first-password}";
const NO_PASSWORD: &str = "name: MYSQL_PWD => name: OTHER";

fn shop(edits: &str) -> String {
    with(&fixture("starrocks/first-password"), edits)
}

fn annotated(annotations: &str) -> String {
    format!("{NAME} => {{name: shop-first-password, annotations: {{{annotations}}}}}")
}

fn patched(target: &str, patch: &str) -> String {
    let patches = format!("[{{target: StatefulSet/{target}, patch: {patch}}}]");
    format!("{{name: shop}} => {{name: shop, annotations: {{offprint.dev/patches: \"{patches}\"}}}}")
}

/// Argo CD's hook and its policy, and Flux's `force` and `ssa`.
fn marks(job: &Json) -> Json {
    let argo = ["hook", "hook-delete-policy"].map(|key| annotation(job, &format!("argocd.argoproj.io/{key}")));
    let flux = ["force", "ssa"].map(|key| annotation(job, &format!("kustomize.toolkit.fluxcd.io/{key}")));
    json!([argo, flux].concat())
}

#[test]
fn a_job_that_sets_roots_password_goes_beside_fe_and_any_other_goes_last() {
    let by_env_from =
        "{spec: {template: {spec: {containers: [{name: be, envFrom: [{secretRef: {name: shop-root}}]}]}}}}";
    let from_secret = "command: [sh, /scripts/first-password.sh] => \
        command: [sh, /scripts/first-password.sh]\n        envFrom: [{secretRef: {name: shop-root}}]";
    for (edits, expected) in [
        (String::new(), 1),
        (format!("{HOST} => shop-fe-service.default.svc"), 1),
        (format!("-h {HOST} => -hshop-fe-service"), 1),
        (format!("{HOST} => $CLUSTER-fe-0.${{CLUSTER}}-fe-search"), 1),
        (format!("{HOST} => $FE && {from_secret} && {{password: => {{FE: {HOST}, password:"), 1),
        (format!("{STATEMENT} => alter user 'root'@'%' identified by 'x'"), 1),
        (format!("{STATEMENT} => SET PASSWORD FOR root = PASSWORD('x')"), 1),
        (format!("$(mysql => $(mysqladmin && -e \"{STATEMENT}\" => password x"), 1),
        (format!("{NO_PASSWORD} && {}", patched("shop-be", by_env_from)), 1),
        // The chart's Job, without its ConfigMap.
        ("{name: shop-scripts} => {name: other} && /scripts/first-password.sh => /fe_initpwd.sh".into(), 1),
        (format!("{STATEMENT} => SET PASSWORD FOR app = PASSWORD('x')"), 4),
        (format!("{STATEMENT} => CREATE USER app IDENTIFIED BY 'x'"), 4),
        ("-u root => -u app".into(), 4),
        ("until answer => # until answer".into(), 4),
        (format!("{HOST} => workshop-fe-service"), 4),
        (format!("{HOST} => {HOST}.elsewhere"), 4),
        (NO_PASSWORD.into(), 4),
        (annotated("helm.sh/hook: pre-delete"), 4),
    ] {
        let run = render(shop(&edits));
        assert_eq!([wave(&run.object(JOB)), wave(&run.object("Job/shop-report"))], [expected, 4], "{edits}");
        assert_eq!(render(run.success()).stdout, run.stdout, "{edits}");
    }
}

#[test]
fn the_job_follows_the_cluster_that_it_names() {
    let other = fixture("starrocks/first-password").replace("shop", "work-shop");
    let moved = patched("shop-fe", "{metadata: {annotations: {argocd.argoproj.io/sync-wave: '-1'}}}");
    let run = render(format!("{}---\n{other}", shop(&moved)));
    for (name, expected) in [("shop", -1), ("work-shop", 1)] {
        let job = run.object(&format!("Job/{name}-first-password"));
        assert_eq!(job["metadata"]["annotations"]["offprint.dev/owner"], format!("StarRocksCluster/{name}"));
        assert_eq!(wave(&job), expected);
    }
}

#[test]
fn the_job_is_a_hook_of_the_sync_phase_whatever_hook_it_came_with() {
    for (annotations, policy) in [
        ("", "BeforeHookCreation"),
        ("helm.sh/hook: post-install", "BeforeHookCreation"),
        (
            "argocd.argoproj.io/hook: PostSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded",
            "HookSucceeded,BeforeHookCreation",
        ),
    ] {
        let run = render(shop(&annotated(annotations)));
        assert_eq!((marks(&run.object(JOB)), wave(&run.object(JOB))), (json!(["Sync", policy, "enabled", null]), 1));
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn a_wave_of_the_users_own_stands_with_a_warning() {
    let run = render(shop(&annotated("argocd.argoproj.io/sync-wave: '5'")));
    assert_eq!((wave(&run.object(JOB)), run.codes()), (5, vec!["starrocks-password-wave"]));
    assert_eq!(render(shop(&annotated("argocd.argoproj.io/sync-wave: '1'"))).stderr, "");
}

#[test]
fn a_job_that_cannot_run_twice_is_created_once() {
    let run = render(shop("case $answer in *\"ERROR 1045\"*) exit 0 ;; esac => echo $answer"));
    assert_eq!(marks(&run.object(JOB))[3], "IfNotPresent");
    assert_eq!(run.codes(), ["starrocks-password-rerun"]);
}

#[test]
fn a_new_image_replaces_the_job_but_no_other_runs_again_unasked() {
    let judge = |old: &str, change: &str| diff(&shop(old), &with(&shop(old), change), &["--fail-on", "danger"]);
    judge("", "3.5.7 =>> 3.5.8").success();

    let refused = judge("", "3.5.0 => 3.5.1");
    assert_eq!(refused.status, Some(3));
    assert!(refused.stdout.contains("kubectl -n default delete job shop-report"), "{}", refused.stdout);
    assert_eq!(marks(&render(shop("")).object("Job/shop-report")), json!([null, null, null, null]));

    let hook = "{name: shop-report} => {name: shop-report, annotations: {helm.sh/hook: post-upgrade}}";
    judge(hook, "3.5.0 => 3.5.1").success();
    assert_eq!(marks(&render(shop(hook)).object("Job/shop-report")), json!([null, null, "enabled", null]));

    let unforced = hook.replace("helm.sh/hook: post-upgrade", "kustomize.toolkit.fluxcd.io/force: disabled");
    assert_eq!(judge(&unforced, "3.5.0 => 3.5.1").status, Some(3));
}
