//! Edits, drift and rollouts of a real system.

use super::Bench;
use crate::cluster::eventually;
use crate::cluster::watch::config_map;
use crate::support::{edited, fixture, run};

#[test]
#[ignore = "needs a control plane"]
fn edits_and_drift_are_acted_on_and_a_danger_is_not() {
    let (bench, spec) = (Bench::new("watch-drift"), fixture("starrocks/minimal"));
    bench.write("a.yaml", &spec);
    let mut watcher = bench.start(&[]);
    watcher.expect("synced", "");
    let replicas = |name: &str| bench.site.get(&format!("sts/demo-{name}"))["spec"]["replicas"].clone();

    let grown = edited(&spec, "be-ubuntu:3.5.7\n    replicas: 3", "be-ubuntu:3.5.7\n    replicas: 4");
    bench.write("a.yaml", &grown);
    watcher.expect("compared", "spec.replicas 3 -> 4");
    watcher.expect("synced", "");
    assert_eq!(replicas("be"), 4);

    // What another adds is no drift.
    bench.kubectl(&["annotate", "sts", "demo-be", "theirs=kept"]);
    bench.kubectl(&["scale", "sts", "demo-be", "--replicas", "3"]);
    watcher.expect("repaired", "StatefulSet/demo-be");
    watcher.expect("synced", "");
    bench.kubectl(&[
        "patch",
        "service",
        "demo-fe-service",
        "--type=json",
        r#"-p=[{"op":"remove","path":"/spec/ports/0"}]"#,
    ]);
    watcher.expect("repaired", "Service/demo-fe-service");
    bench.kubectl(&["delete", "service", "demo-be-service"]);
    watcher.expect("created", "Service/demo-be-service");
    watcher.expect("synced", "");
    let live = bench.site.get("sts/demo-be");
    assert!(live["spec"]["replicas"] == 4 && live["metadata"]["annotations"]["theirs"] == "kept", "{live}");
    assert_eq!(["drifts_total", "synced", "leader"].map(|name| watcher.metric(name)), [3.0, 1.0, 1.0]);
    // Four are of StatefulSets, and five of the procedures' Jobs.
    assert_eq!((watcher.metric("rollouts_total"), watcher.passes("failed")), (9.0, 0.0));

    bench.write("a.yaml", &edited(&edited(&grown, "replicas: 3", "replicas: 1"), "name: be-data", "name: other-data"));
    watcher.expect("pass failed", "dangerous-change");
    assert_eq!((replicas("fe"), watcher.metric("synced")), (3.into(), 0.0));
    let events = bench.expect_events(&[
        ["RolloutStarted", "demo-be", "changed"],
        ["RolloutFinished", "demo-be", ""],
        ["Repaired", "offprint-databases", "Service/demo-fe-service"],
        ["Repaired", "offprint-databases", "Service/demo-be-service"],
        ["Refused", "offprint-databases", "dangerous-change"],
    ]);
    assert!(events.iter().any(|it| it["involvedObject"]["uid"] == live["metadata"]["uid"]));
    watcher.terminate();
}

#[test]
#[ignore = "needs a control plane"]
fn a_stuck_rollout_gives_way_to_drift_and_to_its_fix() {
    let (bench, spec) = (Bench::new("watch-stuck"), fixture("starrocks/minimal"));
    bench.write("a.yaml", &spec);
    bench.write("b.yaml", &config_map("b", "one"));
    let mut watcher = bench.start(&["--timeout", "1h"]);
    watcher.expect("synced", "");
    let before = bench.site.uids("pods");

    bench.write("a.yaml", &edited(&spec, "starrocks/be-ubuntu", "never-ready/be-ubuntu"));
    watcher.expect("restarting", "demo-be-2");
    let image = || bench.site.kubectl(&["get", "pod/demo-be-2", "-o", "jsonpath={.spec.containers[0].image}"]).stdout;
    eventually("the pod has the bad image", || image().starts_with("never-ready"));
    bench.kubectl(&["delete", "configmap", "b"]);
    watcher.expect("pass interrupted", "drift");
    watcher.expect("created", "ConfigMap/b");
    watcher.expect("waiting", "StatefulSet/demo-be");
    assert_eq!(watcher.metric("synced"), 0.0);

    bench.write("a.yaml", &spec);
    watcher.expect("pass interrupted", "the input has changed");
    watcher.expect("synced", "");
    let replaced = bench.site.uids("pods").into_iter().filter(|(name, uid)| before.get(name) != Some(uid));
    assert_eq!(Vec::from_iter(replaced.map(|(name, _)| name).filter(|name| name.starts_with("demo"))), ["demo-be-2"]);
    assert!(image().starts_with("starrocks/"));
}

#[test]
#[ignore = "needs a control plane"]
fn a_rollout_that_times_out_is_an_event_that_names_the_pod() {
    let bench = Bench::new("watch-timeout");
    bench.write("a.yaml", &edited(&fixture("starrocks/minimal"), "starrocks/fe-ubuntu", "never-ready/fe-ubuntu"));
    let mut watcher = bench.start(&["--timeout", "2s", "--skip=all"]);
    bench.expect_events(&[["RolloutFailed", "offprint-databases", "pod `demo-fe-"]]);
    watcher.terminate();
}

#[test]
#[ignore = "needs a control plane"]
fn a_partition_that_is_raised_to_stop_a_rollout_is_no_drift() {
    let (bench, spec) = (Bench::new("watch-stopped"), fixture("starrocks/minimal"));
    bench.write("a.yaml", &spec);
    let mut watcher = bench.start(&["--timeout", "1h"]);
    watcher.expect("synced", "");
    bench.write("a.yaml", &edited(&spec, "starrocks/be-ubuntu", "never-ready/be-ubuntu"));
    watcher.expect("restarting", "demo-be-2");
    bench.kubectl(&["patch", "sts/demo-be", "-p", r#"{"spec":{"updateStrategy":{"rollingUpdate":{"partition":5}}}}"#]);
    for _ in 0..3 {
        watcher.expect("pass failed", "someone has set the partition");
    }
    assert_eq!(bench.site.get("sts/demo-be")["spec"]["updateStrategy"]["rollingUpdate"]["partition"], 5);

    bench.write("a.yaml", &spec);
    bench.kubectl(&["annotate", "sts/demo-be", "offprint.dev/rolling-"]);
    watcher.expect("synced", "");
}

#[test]
#[ignore = "needs a control plane"]
fn a_claim_that_is_being_deleted_is_noticed_and_holds_up_nothing_that_lacks_it() {
    let bench = Bench::new("watch-claim");
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data, finalizers: [example.com/pod]}\n\
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    bench.write("a.yaml", claim);
    let mut watcher = bench.start(&[]);
    watcher.expect("synced", "");
    bench.kubectl(&["delete", "pvc/data", "--wait=false"]);
    watcher.expect("pass failed", "being-deleted");
    let status = run(bench.site.command("status").arg("-"), claim);
    assert!(status.success().contains("it is being deleted"), "{status:?}");

    bench.write("b.yaml", &config_map("b", "one"));
    watcher.expect("created", "ConfigMap/b");
}

#[test]
#[ignore = "needs a control plane"]
fn a_failure_of_the_version_that_stays_in_force_is_one_event() {
    let bench = Bench::new("watch-fallback-event");
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\nspec:\n  activeDeadlineSeconds: 1\n  \
        template: {spec: {restartPolicy: Never, containers: [{name: a, image: never-ready}]}}\n";
    bench.write("a.yaml", job);
    let mut watcher = bench.start(&[]);
    watcher.expect("pass failed", "DeadlineExceeded");
    bench.write("b.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: b}\nspec: {ports: [{port: 70000}]}\n");
    let mut after_cycles = |count: usize| {
        for _ in 0..count {
            watcher.expect("pass failed", "rejected");
            watcher.expect("pass failed", "DeadlineExceeded");
        }
        bench.events().iter().filter(|it| it["reason"] == "RolloutFailed").count()
    };
    assert_eq!(after_cycles(2), after_cycles(2));
}
