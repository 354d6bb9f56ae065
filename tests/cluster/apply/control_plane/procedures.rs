//! When `apply` runs a procedure's Job. No script runs here: a Job succeeds unless its image never starts.

use serde_json::json;

use super::specs::{self, Variant};
use super::{BRIEFLY, apply_through, failure, pods_with};
use crate::cluster::history::History;
use crate::cluster::proxy::Proxy;
use crate::cluster::{Site, eventually};
use crate::diff::{patched, with};
use crate::procedures::suspension::suspended;
use crate::support::{flags_of, run};

/// The writes that are no dry run, each as its method and the end of its path.
fn writes(proxy: &Proxy) -> Vec<String> {
    let real = proxy.requests().into_iter().filter(|it| it.is_real_write());
    let brief = |path: &str| {
        path.split('?').next().unwrap().rsplitn(3, '/').take(2).fold(String::new(), |end, it| format!("/{it}{end}"))
    };
    real.map(|it| format!("{} {}", it.method, brief(&it.path))).collect()
}

fn hanging(input: &str, target: &str) -> String {
    let patches = json!([
        {"target": "Deployment/*", "patch": {"spec": {"minReadySeconds": 0}}},
        {"target": target, "patch": [{"op": "add", "path": "/spec/template/spec/containers/0/image", "value": "never-ready"}]},
    ]);
    crate::diff::annotated(input, "offprint.dev/patches", &patches.to_string())
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_gate_runs_before_each_pod_and_one_that_does_not_pass_restarts_none() {
    let site = Site::new("gates");
    let proxy = Proxy::start(&site);
    let gates =
        |writes: Vec<String>| writes.iter().filter(|it| it.starts_with("PATCH /jobs/") && it.contains("gate")).count();
    apply_through(&proxy, &site, &specs::starrocks(Variant::default()), &[]).success();
    assert_eq!(gates(writes(&proxy)), 0);

    let (retuned, history) =
        (specs::starrocks(Variant { is_retuned: true, ..Variant::default() }), History::start(&site));
    let image = "[{op: add, path: /spec/template/spec/containers/0/image, value: never-ready}]";
    let stopped = site.apply(&patched(&retuned, "Job/*gate*", image), &BRIEFLY);
    assert!(failure(&stopped, &["not-ready"]).contains("has found the others healthy"), "{}", stopped.stderr);
    assert!(history.gone().iter().all(|pod| !pod.starts_with("demo-fe-")), "{:?}", history.gone());

    apply_through(&proxy, &site, &retuned, &[]).success();
    assert_eq!((gates(writes(&proxy)), pods_with(&site, "never-ready")), (3, vec![]));
    apply_through(&proxy, &site, &retuned, &[]).success();
    assert_eq!(writes(&proxy), [""; 0]);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_member_is_pruned_after_its_drain_and_before_it_is_deregistered() {
    let site = Site::new("drains");
    let proxy = Proxy::start(&site);
    let smaller = specs::arangodb(Variant::default());
    let larger = with(&smaller, "dbservers: {count: 2 => dbservers: {count: 3");
    site.apply(&larger, &[]).success();
    let before = site.uids("deployments,services");

    assert!(
        failure(&site.apply(&hanging(&smaller, "Job/graph-drain"), &BRIEFLY), &["not-ready"])
            .contains("Job/graph-drain")
    );
    assert_eq!(site.uids("deployments,services"), before);

    assert!(apply_through(&proxy, &site, &smaller, &[]).success().contains("procedure[drain]"));
    let writes = writes(&proxy);
    let order = [
        "PATCH /jobs/graph-drain",
        "DELETE /deployments/graph-dbserver-00000002",
        "DELETE /services/graph-dbserver-00000002",
        "PATCH /jobs/graph-deregister",
    ];
    assert!(order.map(|it| writes.iter().position(|write| write == it).expect(it)).is_sorted(), "{writes:?}");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn the_revert_of_a_stuck_scale_out_is_drained_too() {
    let site = Site::new("reverts");
    let smaller = specs::arangodb(Variant::default());
    site.apply(&smaller, &[]).success();
    let first = site.uids("jobs")["graph-drain"].clone();
    let larger = with(&smaller, "dbservers: {count: 2 => dbservers: {count: 4");
    failure(&site.apply(&hanging(&larger, "Deployment/graph-dbserver-00000003"), &BRIEFLY), &["not-ready"]);
    assert!(
        site.uids("deployments").contains_key("graph-dbserver-00000002") && site.uids("jobs")["graph-drain"] == first
    );
    site.apply(&smaller, &[]).success();
    assert!(
        !site.uids("deployments").contains_key("graph-dbserver-00000002") && site.uids("jobs")["graph-drain"] != first
    );
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_procedure_that_has_failed_runs_again_at_the_next_apply() {
    let site = Site::new("retries");
    let input = specs::starrocks(Variant::default());
    site.apply(&input, &[]).success();
    let input = hanging(&input, "Job/demo-drain");
    failure(&site.apply(&input, &BRIEFLY), &["not-ready"]);
    let first = site.uids("jobs")["demo-drain"].clone();
    let pod = &pods_with(&site, "never-ready")[0];
    site.kubectl(&["patch", "pod", pod, "--subresource=status", "-p", r#"{"status":{"phase":"Failed"}}"#]).success();
    eventually("the Job has failed", || {
        site.get("job/demo-drain")["status"].to_string().contains(r#""type":"Failed""#)
    });
    failure(&site.apply(&input, &BRIEFLY), &["not-ready"]);
    assert_ne!(site.uids("jobs")["demo-drain"], first);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_suspended_cluster_has_no_pod_and_comes_back_on_its_claims() {
    let autoscaled = "  starRocksCnSpec: {image: 'example.com/cn:3.5.7', requests: {cpu: 1}, autoScalingPolicy: {minReplicas: 1, maxReplicas: 3}}\n  starRocksBeSpec:";
    let starrocks = with(&specs::starrocks(Variant::default()), &format!("  starRocksBeSpec: => {autoscaled}"));
    for (name, input) in [("starrocks", starrocks), ("arangodb", specs::arangodb(Variant::default()))] {
        let site = Site::new(&format!("suspended-{name}"));
        let servers = || site.list("pods").iter().filter(|pod| pod["status"]["phase"] == "Running").count();
        site.apply(&input, &[]).success();
        let (count, precious) = (servers(), site.uids("persistentvolumeclaims,secrets"));
        let stopping = site.apply(&suspended(&input, "true"), &[]);
        assert!(stopping.success().contains("procedure[suspend]"));
        eventually("no pod runs", || servers() == 0);
        let status = run(site.command("status").arg("-").args(flags_of(&input)), suspended(&input, "true"));
        assert!(status.success().contains("it is suspended"), "{status:?}");
        site.apply(&input, &[]).success();
        assert_eq!((servers(), site.uids("persistentvolumeclaims,secrets")), (count, precious), "{name}");
    }
}
