//! Which Jobs are printed, and which dangers they take away.

use super::scripts::cluster;
use crate::diff::{annotated, dangers, diff, with};
use crate::support::{documents, fixture, offprint, render, starter, title};

const NEW_PASSWORD: &str = "first-value => second-value";

fn jobs(input: &str) -> String {
    let all = render(input).objects();
    let ours = all.iter().filter(|it| it["metadata"]["labels"]["offprint.dev/procedure"].is_string());
    let mut titles = Vec::from_iter(ours.map(title).filter(|it| !it.starts_with("ConfigMap/")));
    titles.sort();
    titles.join(" ")
}

#[test]
fn fewer_members_are_a_danger_only_where_no_job_makes_it_safe() {
    let both = "starrocks-fewer-be starrocks-fewer-fe";
    let judge = |edits: &str| dangers(&with(&cluster(5, 5, 2), edits), &with(&cluster(3, 3, 1), edits));
    assert_eq!(judge(""), "");
    assert_eq!(judge("{name: c} => {name: c, annotations: {offprint.dev/skip: drain}}"), both);
    assert_eq!(judge("EnvVars: [ =>> EnvVars: [{name: HOST_TYPE, value: IP}, "), both);
    assert_eq!(judge("fe:3.5.7, => fe:3.5.7, podManagementPolicy: OrderedReady,"), "starrocks-fewer-fe");
    assert!(dangers(&cluster(3, 3, 1), &cluster(3, 0, 1)).contains("starrocks-fewer-be"));
    assert_eq!(dangers(&annotated(&cluster(5, 5, 2), "offprint.dev/skip", "all"), &cluster(3, 3, 1)), both);
}

#[test]
fn a_new_password_is_a_danger_unless_the_old_one_was_copied() {
    let judge = |edits: &str| {
        let old = with(&cluster(1, 1, 1), edits);
        dangers(&old, &with(&old, NEW_PASSWORD))
    };
    assert_eq!(judge(""), "");
    for uncopied in [
        "first-value} => first-value}\nsops: {version: 3.9.0}",
        "valueFrom: {secretKeyRef: {name: root, key: password}} => value: first-value",
        "cnEnvVars: [{name: MYSQL_PWD => cnEnvVars: [{name: OTHER",
    ] {
        assert_eq!(judge(uncopied), "starrocks-root-password", "{uncopied}");
    }
    let without = with(&cluster(1, 1, 1), "MYSQL_PWD =>> OTHER");
    assert_eq!(dangers(&cluster(1, 1, 1), &without), "starrocks-root-password");
    assert!(!jobs(&without).contains("password"));
}

#[test]
fn the_password_is_in_secrets_alone_and_no_diff_shows_it() {
    let forms = ["first-value", "Zmlyc3QtdmFsdWU", "second-value", "c2Vjb25kLXZhbHVl"];
    let shows = |text: &str| forms.iter().any(|form| text.contains(form));
    let old = cluster(1, 1, 1);
    let holders = Vec::from_iter(render(&old).objects().iter().filter(|it| shows(&it.to_string())).map(title));
    assert_eq!(holders, ["Secret/root", "Secret/c-password-copy-1", "Secret/c-password-copy-2"]);
    for format in ["text", "markdown", "json"] {
        for before in [&old, &annotated(&old, "offprint.dev/skip", "password")] {
            let run = diff(before, &with(&old, NEW_PASSWORD), &["--format", format]);
            assert!(run.success().contains("Secret/root") && !shows(&run.stdout), "{}", run.stdout);
        }
    }
}

#[test]
fn the_first_password_is_left_to_a_job_of_the_users_for_this_cluster() {
    let defers = |edits| {
        let job = render(with(&fixture("starrocks/first-password"), edits)).object("Job/shop-password-fe");
        job.to_string().contains("shop-first-password")
    };
    assert!(defers("") && defers("shop-fe-0.shop-fe-search => $HOST"));
    assert!(!defers("shop-fe-0.shop-fe-search => other-fe-service") && !defers("-u root => -u app"));
}

#[test]
fn the_secret_is_minted_only_when_that_is_asked_for() {
    let minted = |input: &str| documents(offprint(&["secrets", "-"], input).success());
    assert_eq!(Vec::from_iter(minted(&starter("starrocks")).iter().map(title)), ["Secret/starrocks-root"]);
    assert!(minted(&with(&starter("starrocks"), "\"true\" => \"false\"")).is_empty());
    for mistake in ["\"true\" => please", "MYSQL_PWD =>> OTHER"] {
        assert!(render(with(&starter("starrocks"), mistake)).refusal().contains("mint-root-password"));
    }
}

#[test]
fn a_cron_job_follows_any_autoscaler_of_compute_nodes() {
    let scaled = |target: &str| {
        let spec =
            format!("{{maxReplicas: 3, scaleTargetRef: {{apiVersion: apps/v1, kind: StatefulSet, name: {target}}}}}");
        let scaler = format!(
            "{{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {{name: h}}, spec: {spec}}}"
        );
        jobs(&format!("{}---\n{scaler}", cluster(1, 1, 1))).contains("CronJob/c-deregister-cn")
    };
    assert!(scaled("c-cn") && !scaled("other"));
}

#[test]
fn no_job_runs_during_a_restore() {
    assert_eq!(jobs(&fixture("starrocks/restore")), "");
}
