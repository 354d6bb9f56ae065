//! How pods are replaced, and what waits for what.

use super::specs::{self, Variant};
use super::{BRIEFLY, apply_through, database, failure, joined, note, pods_with};
use crate::cluster::history::History;
use crate::cluster::proxy::Proxy;
use crate::cluster::{Site, eventually, kubeconfig};
use crate::support::{edited, offprint, program, put, run};

fn partition(site: &Site) -> serde_json::Value {
    site.get("statefulset/db")["spec"]["updateStrategy"]["rollingUpdate"]["partition"].clone()
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn no_pod_goes_while_another_is_down_and_the_next_run_goes_on() {
    // Left to itself, Kubernetes would take all three at once, or the first without a look at the others.
    let (site, parallel) = (Site::new("roll-held"), "podManagementPolicy: Parallel");
    site.apply(&database("db:1", parallel), &[]).success();
    site.set_ready("db-0", false);
    let history = History::start(&site);
    let run = site.apply(&database("db:2", parallel), &BRIEFLY);
    assert!(failure(&run, &["not-ready"]).contains("pod `db-2` restarts only while all others are ready; pod `db-0`"));
    assert_eq!((history.gone(), partition(&site)), (vec![], 3.into()));

    site.set_ready("db-0", true);
    // With the longest timeout that can be written.
    site.apply(&database("db:2", parallel), &["--timeout", "2562047h"]).success();
    assert_eq!(
        (history.gone(), history.fewest_ready(&["db-"])),
        (["db-2", "db-1", "db-0"].map(String::from).into(), 2)
    );
    assert_eq!(partition(&site), 0);
    assert!(site.get("statefulset/db")["metadata"]["annotations"]["offprint.dev/rolling"].is_null());
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn an_install_that_never_came_up_and_a_bad_update_are_mended_under_ordered_ready() {
    let site = Site::new("roll-ordered");
    failure(&site.apply(&database("never-ready:1", ""), &["--timeout", "1s"]), &["not-ready"]);
    eventually("there is a pod", || pods_with(&site, "never-ready") == ["db-0"]);
    site.apply(&database("db:1", ""), &[]).success();
    failure(&site.apply(&database("never-ready:2", ""), &BRIEFLY), &["not-ready"]);
    assert_eq!(pods_with(&site, "never-ready"), ["db-2"]);
    let history = History::start(&site);
    site.apply(&database("db:2", ""), &[]).success();
    assert_eq!((pods_with(&site, "db:2").len(), history.fewest_ready(&["db-"])), (3, 2));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_users_partition_stands_whether_it_is_in_the_input_or_set_by_hand() {
    let site = Site::new("roll-partition");
    site.apply(&database("db:1", ""), &[]).success();
    let run = site.apply(&database("db:2", "updateStrategy: {rollingUpdate: {partition: 2}}"), &[]);
    assert!(run.status == Some(0) && run.stderr.contains("1 waiting for a person"), "{}", run.stderr);
    assert_eq!((pods_with(&site, "db:2"), partition(&site)), (vec!["db-2".to_owned()], 2.into()));
    site.apply(&database("db:2", ""), &[]).success();
    assert_eq!(pods_with(&site, "db:2").len(), 3);

    let by_hand = r#"{"spec":{"updateStrategy":{"rollingUpdate":{"partition":1}}}}"#;
    site.kubectl(&["patch", "statefulset/db", "-p", by_hand]).success();
    for image in ["db:3", "db:4"] {
        site.apply(&database(image, ""), &[]).success();
        assert_eq!((pods_with(&site, "db:2"), pods_with(&site, image).len()), (vec!["db-0".to_owned()], 2));
        assert_eq!(partition(&site), 1);
    }
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn on_delete_is_reported_and_can_follow_a_rollout() {
    let site = Site::new("roll-on-delete");
    for image in ["db:1", "db:2"] {
        site.apply(&database(image, "updateStrategy: {type: RollingUpdate}"), &[]).success();
    }
    let pods = site.uids("pods");
    let run = site.apply(&database("db:3", "updateStrategy: {type: OnDelete}"), &[]);
    assert!(run.success().contains("Waits for a person:"));
    assert!(run.stderr.contains("`OnDelete` keeps 3 of 3 pods on an old template"), "{}", run.stderr);
    assert_eq!(site.uids("pods"), pods);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn pods_that_outlived_their_stateful_set_still_go_one_at_a_time() {
    let (site, parallel) = (Site::new("roll-orphans"), "podManagementPolicy: Parallel");
    site.apply(&database("db:1", parallel), &[]).success();
    let grown = edited(&database("db:2", parallel), "storage: 1Gi", "storage: 2Gi");
    let refused = site.apply(&grown, &[]);
    failure(&refused, &["dangerous-change"]);
    assert!(refused.stdout.contains("delete statefulset db --cascade=orphan"), "{}", refused.stdout);
    site.kubectl(&["delete", "statefulset", "db", "--cascade=orphan"]).success();
    let history = History::start(&site);
    assert_eq!(site.apply(&grown, &[]).stderr.matches("restarting pod").count(), 3);
    assert_eq!((pods_with(&site, "db:2").len(), history.fewest_ready(&["db-"])), (3, 2));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn replicas_go_to_an_autoscaler_and_come_back_without_a_dip() {
    let site = Site::new("roll-autoscaler");
    let autoscaler = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: db},
      spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}}}";
    let fixed = database("db:1", "");
    let free = edited(&fixed, "replicas: 3", "");
    site.apply(&fixed, &[]).success();
    let history = History::start(&site);
    failure(&site.apply(&free, &[]), &["dangerous-change"]);
    assert!(!site.apply(&joined(&[&free, autoscaler]), &[]).success().contains("replicas-handover"));
    assert_eq!(site.get("statefulset/db")["spec"]["replicas"], 3);

    // As the autoscaler would, if it had metrics.
    site.kubectl(&["scale", "statefulset/db", "--replicas=4"]).success();
    assert!(site.apply(&joined(&[&free, autoscaler]), &[]).stderr.ends_with("Done: nothing changed.\n"));
    site.apply(&fixed, &[]).success();
    assert_eq!((site.uids("pods").len(), history.fewest_ready(&["db-"])), (3, 3));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_cluster_that_is_stuck_holds_up_no_other() {
    let site = Site::new("roll-apart");
    let good = specs::starrocks(Variant { is_trimmed: true, ..Variant::default() });
    let bad = specs::starrocks(Variant { is_trimmed: true, is_broken: true, ..Variant::default() });
    let bad = edited(bad.split("---").next().unwrap(), "{name: demo}", "{name: a-stuck-one}");
    // Rendered output has the same steps as its specs.
    let rendered = offprint(&["render", "-", "--skip=all", "-n", &site.namespace], joined(&[&bad, &good]));
    let run = site.apply(rendered.success(), &BRIEFLY);
    assert!(failure(&run, &["not-ready"]).contains("StatefulSet/a-stuck-one-fe in roll-apart (step `frontends`)"));
    assert_eq!(Vec::from_iter(site.uids("statefulsets").into_keys()), ["a-stuck-one-fe", "demo-be", "demo-fe"]);
    site.get("service/demo-be-service");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_job_is_awaited_and_a_load_balancer_is_not() {
    let site = Site::new("roll-jobs");
    let job = |image: &str, more: &str| {
        format!(
            "{{apiVersion: batch/v1, kind: Job, metadata: {{name: setup, annotations: {{kustomize.toolkit.fluxcd.io/force: enabled}}}},
              spec: {{{more} template: {{spec: {{restartPolicy: Never, containers: [{{name: a, image: '{image}'}}]}}}}}}}}"
        )
    };
    let later =
        edited(&note("later", "a"), "name: later", "name: later, annotations: {argocd.argoproj.io/sync-wave: '5'}");
    let balancer =
        "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: LoadBalancer, ports: [{port: 1}]}}";
    let run = site.apply(&joined(&[&job("never-ready", "activeDeadlineSeconds: 1,"), &later, balancer]), &[]);
    assert!(failure(&run, &["not-ready"]).contains("has failed: DeadlineExceeded"));
    assert!(!site.uids("configmaps").contains_key("later"));
    site.apply(&joined(&[&job("a:1", ""), &later, balancer]), &[]).success();
    assert_eq!(site.get("job/setup")["status"]["succeeded"], 1);
    site.get("configmap/later");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_job_runs_again_only_if_it_cannot_change_in_place() {
    let site = Site::new("roll-job-in-place");
    let uid_after = |label: &str, image: &str| {
        // The API server stores this quantity as `500m`.
        let job = format!(
            "{{apiVersion: batch/v1, kind: Job,
              metadata: {{name: setup, labels: {{a: {label}}}, annotations: {{kustomize.toolkit.fluxcd.io/force: enabled}}}},
              spec: {{template: {{spec: {{restartPolicy: Never,
                containers: [{{name: a, image: '{image}', resources: {{requests: {{cpu: '0.5'}}}}}}]}}}}}}}}"
        );
        site.apply(&job, &[]).success();
        site.uids("jobs")["setup"].clone()
    };
    let first = uid_after("one", "a:1");
    assert_eq!(uid_after("two", "a:1"), first);
    assert_eq!(site.get("job/setup")["metadata"]["labels"]["a"], "two");
    assert_ne!(uid_after("two", "a:2"), first);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn no_member_restarts_while_a_later_one_is_down() {
    let site = Site::new("roll-members");
    let spec = super::unguarded(&specs::arangodb(Variant::default()));
    site.apply(&spec, &[]).success();
    let last = site.uids("pods").into_keys().rfind(|pod| pod.starts_with("graph-dbserver-")).unwrap();
    site.set_ready(&last, false);
    let member = last.rsplitn(3, '-').last().unwrap();
    eventually("it counts as down", || {
        site.get(&format!("deployment/{member}"))["status"]["availableReplicas"].is_null()
    });
    let newer = edited(&spec, ":3.12.4", ":3.12.4-1");
    let history = History::start(&site);
    let run = site.apply(&newer, &["--timeout", "2s"]);
    assert!(failure(&run, &["not-ready"]).contains(&format!("only while Deployment/{member} is ready; pod `{last}`")));
    assert_eq!(history.gone(), [""; 0]);

    site.set_ready(&last, true);
    let history = History::start(&site);
    site.apply(&newer, &[]).success();
    let roles: Vec<String> = history.gone().iter().map(|pod| pod.split('-').nth(1).unwrap().to_owned()).collect();
    assert_eq!(roles, ["agent", "agent", "agent", "dbserver", "dbserver", "coordinator", "coordinator"]);
    assert_eq!(history.fewest_ready(&["graph-"]), 6);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_standby_need_not_be_ready_while_its_leader_is() {
    let site = Site::new("roll-standby");
    let spec = edited(&specs::arangodb_in("ActiveFailover"), "3.12.4", "3.11.8");
    site.apply(&spec, &[]).success();
    let servers: Vec<String> = site.uids("pods").into_keys().filter(|pod| pod.starts_with("graph-single-")).collect();
    let down = || site.list("deployments").iter().filter(|it| it["status"]["availableReplicas"].is_null()).count();
    site.set_ready(&servers[0], false);
    eventually("one is down", || down() == 1);
    site.apply(&spec, &BRIEFLY).success();
    site.set_ready(&servers[1], false);
    eventually("both are down", || down() == 2);
    failure(&site.apply(&spec, &["--timeout", "1s"]), &["not-ready", "not-ready"]);
}

/// The StatefulSets `db` and `db2`, which hold one resource's data and have these steps.
pub fn groups_in(steps: [&str; 2], images: [&str; 2]) -> String {
    let group = |name: &str, index: usize| {
        let (step, wave) = (steps[index], if steps[0] == steps[1] { 1 } else { index + 1 });
        let facts =
            format!(r#"{{"format":1,"owner":"Thing/a","step":"{step}","facts":[{{"code":"a","rule":"holds-data"}}]}}"#);
        let marks = format!("annotations: {{argocd.argoproj.io/sync-wave: '{wave}', offprint.dev/facts: '{facts}'}}");
        let one = database(images[index], "updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 0}}");
        one.replacen("{name: db}", &format!("{{name: db, {marks}}}"), 1).replace(": db", &format!(": {name}"))
    };
    joined(&[&group("db", 0), &group("db2", 1)])
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn no_pod_goes_while_another_group_is_down_and_a_fix_reaches_that_group_first() {
    let site = Site::new("roll-siblings");
    let groups = |images| groups_in(["a", "a"], images);
    site.apply(&groups(["a:1", "a:1"]), &[]).success();
    failure(&site.apply(&groups(["a:1", "never-ready:2"]), &["--timeout", "1s"]), &["not-ready"]);
    eventually("the second group is stuck", || pods_with(&site, "never-ready") == ["db2-2"]);

    let history = History::start(&site);
    let run = site.apply(&groups(["a:2", "never-ready:2"]), &["--timeout", "2s"]);
    assert_eq!(history.gone(), [""; 0]);
    let told = failure(&run, &["not-ready"]);
    assert!(told.contains("pod `db-2` restarts only while StatefulSet/db2 is ready; pod `db2-2` is Pending"), "{told}");

    site.apply(&groups(["a:2", "a:2"]), &[]).success();
    assert_eq!((history.gone()[0].as_str(), history.fewest_ready(&["db"])), ("db2-2", 5));
    assert_eq!(pods_with(&site, "a:2").len(), 6);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_member_with_several_pods_looks_at_the_other_members_before_each() {
    let site = Site::new("roll-member-pods");
    let members = |image| groups_in(["db", "db2"], [image, "a:1"]);
    site.apply(&members("a:1"), &[]).success();
    failure(&site.apply(&members("never-ready:2"), &["--timeout", "1s"]), &["not-ready"]);
    eventually("the first member is stuck", || pods_with(&site, "never-ready") == ["db-2"]);
    site.set_ready("db2-0", false);
    eventually("the other is down", || site.get("statefulset/db2")["status"]["availableReplicas"] == 2);

    let run = site.apply(&members("a:2"), &BRIEFLY);
    assert_eq!(pods_with(&site, "a:2"), ["db-2"]);
    assert!(failure(&run, &["not-ready"]).contains("pod `db-1` restarts only while StatefulSet/db2 is ready"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn two_groups_of_one_step_roll_in_turn_and_a_partition_from_kubectl_stops_them() {
    let site = Site::new("roll-groups");
    let groups = |image| groups_in(["a", "a"], [image; 2]);
    site.apply(&groups("a:1"), &[]).success();
    failure(&site.apply(&groups("never-ready:2"), &BRIEFLY), &["not-ready"]);
    assert_eq!(pods_with(&site, "never-ready"), ["db-2"]);

    let raised = r#"{"spec":{"updateStrategy":{"rollingUpdate":{"partition":3}}}}"#;
    site.kubectl(&["patch", "statefulset/db", "-p", raised]).success();
    failure(&site.apply(&groups("never-ready:2"), &BRIEFLY), &["conflict"]);
    site.apply(&groups("a:3"), &["--force-conflicts"]).success();
    assert_eq!(pods_with(&site, "a:3").len(), 6);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_partition_that_is_reverted_in_the_middle_of_a_rollout_is_gone() {
    let site = Site::new("roll-unpartitioned");
    site.apply(&database("db:1", ""), &[]).success();
    let bad = database("never-ready:2", "updateStrategy: {rollingUpdate: {partition: 1}}");
    failure(&site.apply(&bad, &BRIEFLY), &["not-ready"]);
    site.apply(&database("db:3", ""), &[]).success();
    assert_eq!((pods_with(&site, "db:3").len(), partition(&site)), (3, 0.into()));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn an_object_that_is_being_deleted_holds_up_its_own_cluster_only() {
    let site = Site::new("roll-deleting");
    let both = |image: &str| {
        let one = specs::starrocks(Variant { is_trimmed: true, ..Variant::default() }).replace("/be:", image);
        joined(&[&edited(one.split("---").next().unwrap(), "{name: demo}", "{name: other}"), &one])
    };
    site.apply(&both("/be:"), &[]).success();
    let service = "service/other-fe-service";
    site.kubectl(&["patch", service, "-p", r#"{"metadata":{"finalizers":["example.com/slow"]}}"#]).success();
    site.kubectl(&["delete", service, "--wait=false"]).success();
    for flags in [&["--dry-run"][..], &[]] {
        assert!(failure(&site.apply(&both("/newer:"), flags), &["conflict"]).contains("is being deleted"));
    }
    assert_eq!(pods_with(&site, "newer"), ["demo-be-0"]);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn on_a_terminal_a_wait_is_a_spinner() {
    let (site, home) = (Site::new("roll-terminal"), tempfile::tempdir().unwrap());
    put(home.path(), "input.yaml", &database("never-ready", ""));
    let line = format!("stty cols 200; offprint apply input.yaml --name test -n {} --timeout 2s", site.namespace);
    let mut terminal = program("script", home.path());
    terminal.env("KUBECONFIG", kubeconfig()).env("TERM", "xterm").args(["-qec", &line, "/dev/null"]);
    let shown = run(&mut terminal, "");
    assert_eq!(shown.status, Some(1), "{shown:?}");
    let frames = shown.stdout.matches("s StatefulSet/db in roll-terminal: ").count();
    assert!(frames > 1 && !shown.stdout.contains(": waiting: "), "{shown:?}");
    assert!(shown.stdout.trim_end().ends_with("Failed: 1 created."), "{shown:?}");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn kubernetes_is_asked_to_count_again_after_min_ready_seconds_and_still_decides() {
    let site = Site::new("roll-recount");
    site.apply(&database("db:1", ""), &[]).success();
    // As from a node whose clock is wrong: this pod is never available.
    let ready = r#"{"status":{"conditions":[{"type":"Ready","lastTransitionTime":"2999-01-01T00:00:00Z"}]}}"#;
    site.kubectl(&["patch", "pod/db-0", "--subresource=status", "-p", ready]).success();
    let (proxy, history) = (Proxy::start(&site), History::start(&site));
    failure(&apply_through(&proxy, &site, &database("db:2", "minReadySeconds: 1"), &BRIEFLY), &["not-ready"]);
    let recounts = proxy.requests().iter().filter(|it| it.body.contains("offprint.dev/recount")).count();
    assert!((2..=20).contains(&recounts), "{recounts}");
    assert_eq!(history.gone(), [""; 0]);
    assert!(site.get("statefulset/db")["metadata"]["annotations"]["offprint.dev/recount"].is_null());
}
