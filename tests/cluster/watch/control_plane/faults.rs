//! What the watcher sends, and what it makes of a server that fails.

use std::sync::mpsc;

use serde_json::json;

use super::Bench;
use crate::cluster::eventually;
use crate::cluster::proxy::{Proxy, Request, Verdict};
use crate::cluster::watch::{Watcher, config_map};
use crate::support::fixture;

/// A watcher of `text` that has applied it.
fn behind_proxy(name: &str, text: &str, flags: &[&str]) -> (Bench, Proxy, Watcher) {
    let bench = Bench::new(name);
    let proxy = Proxy::start(&bench.site);
    bench.write("a.yaml", text);
    let mut watcher = Watcher::start(proxy.kubeconfig(), &bench.site.namespace, &bench.specs(), flags);
    watcher.expect("synced", "");
    (bench, proxy, watcher)
}

fn writes_to(request: &Request, name: &str) -> bool {
    request.is_real_write() && request.path.contains(&format!("/configmaps/{name}?"))
}

#[test]
#[ignore = "needs a control plane"]
fn idle_it_writes_only_its_lease_and_an_outage_costs_it_that() {
    let flags = ["--leader-elect", "--lease-duration", "10s", "--resync", "1s"];
    let (bench, proxy, mut watcher) = behind_proxy("watch-idle", &fixture("starrocks/minimal"), &flags);
    bench.expect_events(&[["RolloutFinished", "demo-fe", ""], ["RolloutFinished", "demo-be", ""]]);
    proxy.heed_lease();
    proxy.writes();
    let (passes, mut writes) = (watcher.passes("synced"), Vec::new());
    eventually("three passes and two renewals are made", || {
        writes.extend(proxy.writes());
        watcher.passes("synced") >= passes + 3.0 && writes.len() >= 2
    });
    assert!(writes.iter().all(|it| it.starts_with("PUT") && it.contains("/leases/offprint-databases")), "{writes:?}");

    proxy.intercept(|_| Verdict::Hang);
    assert_eq!(watcher.exit_status(), Some(1));
    watcher.expect("exiting", "it was not renewed");
}

#[test]
#[ignore = "needs a control plane"]
fn conflicts_throttling_expired_watches_and_an_outage_are_survived() {
    let (bench, proxy, mut watcher) = behind_proxy("watch-faults", &config_map("a", "one"), &[]);
    // More of each than one request's own tries would outlast.
    let mut statuses = [409, 409, 429, 429, 429, 429].into_iter();
    proxy.intercept(move |request| match writes_to(request, "a").then(|| statuses.next()).flatten() {
        Some(status) => Verdict::Answer(status, format!("answered {status}")),
        None => Verdict::Pass,
    });
    bench.write("a.yaml", &config_map("a", "two"));
    watcher.expect("pass failed", "answered 429");
    watcher.expect("synced", "");
    assert_eq!(bench.value("a"), "two");
    let waits: Vec<f64> = watcher.all("backing off").iter().map(|line| line["seconds"].as_f64().unwrap()).collect();
    assert!(matches!(waits[..], [0.5..=1.0, 1.0..=2.0, 2.0..=4.0]), "{waits:?}");

    // 410 comes as a watch's status, or as its first event.
    let event = json!({"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "in the stream"}});
    let stream = format!("HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{event}\n");
    let mut answers = [Verdict::Answer(410, "at the start".into()), Verdict::Raw(stream)].into_iter();
    proxy.intercept(move |request| request.is_watch().then(|| answers.next()).flatten().unwrap_or(Verdict::Pass));
    proxy.cut_watches();
    watcher.expect("cannot follow the live objects", "at the start (410)");
    watcher.expect("cannot follow the live objects", "in the stream (410)");
    bench.kubectl(&["patch", "configmap", "a", "-p", r#"{"data": {"value": "drifted"}}"#]);
    watcher.expect("repaired", "ConfigMap/a");
    watcher.expect("synced", "");

    proxy.intercept(|_| Verdict::Raw(String::new()));
    proxy.cut_watches();
    bench.kubectl(&["delete", "configmap", "a"]);
    bench.write("b.yaml", &config_map("b", "one"));
    watcher.expect("pass failed", "unreachable");
    assert_eq!((watcher.get("/healthz").0, watcher.metric("synced")), (200, 0.0));
    proxy.intercept(|_| Verdict::Pass);
    watcher.expect("synced", "");
    assert_eq!([bench.value("a"), bench.value("b")], ["two", "one"]);
    assert!(watcher.metric("watch_errors_total") >= 3.0);
    bench.expect_events(&[["RequestFailed", "offprint-databases", "answered 409"]]);
}

#[test]
#[ignore = "needs a control plane"]
fn a_stuck_cluster_does_not_keep_a_failed_request_from_being_tried_again() {
    let (bench, proxy, mut watcher) = behind_proxy("watch-retry", &config_map("a", "one"), &["--timeout", "1h"]);
    let mut is_first = true;
    proxy.intercept(move |request| {
        let is_it = request.is_real_write() && request.path.contains("/statefulsets/well-fe?");
        if is_it && std::mem::take(&mut is_first) { Verdict::Answer(409, "raced".into()) } else { Verdict::Pass }
    });
    let spec = fixture("starrocks/minimal");
    bench.write(
        "b.yaml",
        &format!("{}---\n{}", spec.replace("starrocks/", "never-ready/"), spec.replace("demo", "well")),
    );
    watcher.expect("pass interrupted", "a step is tried again");
    watcher.expect("created", "StatefulSet/well-fe");
}

#[test]
#[ignore = "needs a control plane"]
fn sigterm_stops_it_between_two_requests_or_at_the_timeout() {
    let both = |value| config_map("a", value) + &config_map("b", value);
    let (bench, proxy, mut watcher) = behind_proxy("watch-sigterm", &both("one"), &["--shutdown-timeout", "1h"]);
    let (arrived, has_arrived) = mpsc::channel();
    proxy.intercept(move |request| {
        if !writes_to(request, "a") {
            return Verdict::Pass;
        }
        let (release, released) = mpsc::channel::<()>();
        arrived.send(release).unwrap();
        Verdict::PassAfter(Box::new(move || released.recv().unwrap_or_default()))
    });
    let held_write = || {
        let mut held = None;
        eventually("a write is under way", || {
            held = has_arrived.try_recv().ok();
            held.is_some()
        });
        held
    };
    bench.write("a.yaml", &both("two"));
    let held = held_write();
    watcher.signal("TERM");
    watcher.expect("pass interrupted", "stopping");
    assert_eq!(watcher.get("/readyz").0, 503);
    drop(held);
    assert_eq!(watcher.exit_status(), Some(0));
    watcher.expect("changed", "ConfigMap/a");
    assert_eq!([bench.value("a"), bench.value("b")], ["two", "one"]);

    bench.write("a.yaml", &both("three"));
    let mut watcher =
        Watcher::start(proxy.kubeconfig(), &bench.site.namespace, &bench.specs(), &["--shutdown-timeout", "1s"]);
    let _held = held_write();
    watcher.terminate();
    watcher.expect("a request has not ended within `--shutdown-timeout`", "");
}

#[test]
#[ignore = "needs a control plane"]
fn it_repairs_drift_by_force_but_takes_an_object_of_helms_only_when_told() {
    let bench = Bench::new("watch-helm");
    bench.kubectl(&["create", "configmap", "a", "--from-literal=value=helms"]);
    bench.kubectl(&["annotate", "configmap", "a", "meta.helm.sh/release-name=theirs"]);
    bench.write("a.yaml", &config_map("a", "ours"));
    let mut watcher = bench.start(&[]);
    watcher.expect("pass failed", "is managed by Helm");
    watcher.terminate();
    assert_eq!(bench.value("a"), "helms");

    bench.start(&["--force-conflicts"]).expect("synced", "");
    assert_eq!(bench.value("a"), "ours");
}

#[test]
#[ignore = "needs a control plane"]
fn a_watch_that_goes_silent_is_noticed_told_and_replaced() {
    let (bench, proxy, mut watcher) = behind_proxy("watch-silent", &config_map("a", "one"), &[]);
    eventually("it watches", || proxy.requests().iter().any(Request::is_watch));
    let head = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";
    // The watch begins and then says nothing. The list that follows is held until the test has looked.
    let (release, is_released) = mpsc::channel::<()>();
    let (mut watch, mut list) = (Some(Verdict::Stall(head.into())), Some(is_released));
    proxy.intercept(move |request| match request.is_watch() {
        true => watch.take().unwrap_or(Verdict::Pass),
        false => match list.take_if(|_| watch.is_none() && request.path.contains("limit=100")) {
            Some(is_released) => Verdict::PassAfter(Box::new(move || _ = is_released.recv())),
            None => Verdict::Pass,
        },
    });
    proxy.cut_watches();
    bench.kubectl(&["delete", "configmap", "a"]);
    watcher.expect("cannot follow the live objects", "no answer in 33 seconds");
    assert_eq!((watcher.get("/readyz").0, watcher.metric("watches_down"), watcher.metric("synced")), (503, 1.0, 0.0));
    drop(release);
    watcher.expect("following the live objects again", "");
    watcher.expect("synced", "");
    assert_eq!((watcher.get("/readyz").0, watcher.metric("watches_down"), bench.value("a")), (200, 0.0, "one".into()));
}
