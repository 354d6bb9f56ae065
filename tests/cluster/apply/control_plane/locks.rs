//! Two runs on one set.

use std::process::Stdio;
use std::sync::mpsc;

use super::{apply_through, database, failure, joined, note};
use crate::cluster::proxy::{Proxy, Verdict};
use crate::cluster::{Background, Site, eventually, signal};
use crate::support::{edited, put};

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_run_that_has_lost_the_lease_writes_nothing_more() {
    let (site, home) = (Site::new("locks-lost"), tempfile::tempdir().unwrap());
    let proxy = Proxy::start(&site);
    let input = |text: &str, count: u32| {
        joined(&[&note("a", text), &edited(&database("db:1", ""), "replicas: 3", &format!("replicas: {count}"))])
    };
    site.apply(&input("first", 1), &[]).success();

    let ((reached, is_reached), (release, is_released)) = (mpsc::channel(), mpsc::channel::<()>());
    let mut gate = Some((reached, is_released));
    // The older run is frozen while it reads, between its first write and its second.
    let mut has_written = false;
    proxy.intercept(move |request| {
        has_written |= request.is_real_write();
        let Some((reached, is_released)) = gate.take_if(|_| has_written && request.method == "GET") else {
            return Verdict::Pass;
        };
        Verdict::PassAfter(Box::new(move || reached.send(()).map(|()| _ = is_released.recv()).unwrap()))
    });
    put(home.path(), "older.yaml", &input("older", 2));
    let (mut command, log) = (site.command_through("apply", proxy.kubeconfig()), home.path().join("log"));
    command.arg(home.path().join("older.yaml")).stdout(Stdio::null()).stderr(std::fs::File::create(&log).unwrap());
    let mut older = Background(command.spawn().unwrap());
    is_reached.recv().unwrap();
    signal(&older.0, "STOP");

    let newer = site.apply(&input("newer", 4), &[]);
    assert!(newer.status == Some(0) && newer.stderr.contains("holds it"), "{newer:?}");
    proxy.requests();
    drop(release);
    signal(&older.0, "CONT");
    assert_eq!(older.0.wait().unwrap().code(), Some(1));
    assert!(std::fs::read_to_string(log).unwrap().contains("error[locked]: the Lease is lost"));
    assert_eq!(proxy.writes(), [""; 0]);
    assert_eq!(site.get("statefulset/db")["spec"]["replicas"], 4);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_living_run_keeps_others_out_and_frees_the_lease_when_it_is_interrupted() {
    let (site, home) = (Site::new("locks-held"), tempfile::tempdir().unwrap());
    put(home.path(), "stuck.yaml", &database("never-ready", ""));
    let mut command = site.command("apply");
    let mut stuck = Background(command.arg(home.path()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    eventually("it has begun", || !site.list("pods").is_empty());
    let other = joined(&[&database("db:1", ""), &note("a", "")]);
    failure(&site.apply(&other, &["--timeout", "1s"]), &["locked"]);
    site.apply(&other, &["--dry-run"]).success();
    assert!(!site.uids("configmaps").contains_key("a"));

    signal(&stuck.0, "INT");
    stuck.0.wait().unwrap();
    assert!(site.get("lease/offprint-test")["spec"]["holderIdentity"].is_null());
}

#[test]
#[ignore = "needs a control plane"]
fn a_plan_that_another_run_overtakes_is_made_anew() {
    let site = Site::new("locks-overtaken");
    let (proxy, mut other) = (Proxy::start(&site), Some(Site::named(&site.namespace)));
    proxy.intercept(move |request| match other.take_if(|_| request.path.contains("dryRun")) {
        Some(site) => Verdict::PassAfter(Box::new(move || _ = site.apply(&note("between", ""), &[]).success())),
        None => Verdict::Pass,
    });
    let run = apply_through(&proxy, &site, &note("a", ""), &[]);
    assert!(run.status == Some(0) && run.stderr.contains("ConfigMap/between in locks-overtaken: pruned"), "{run:?}");
}

#[test]
#[ignore = "needs a control plane"]
fn only_a_run_with_something_to_write_needs_the_lease() {
    let site = Site::new("locks-rights");
    let proxy = Proxy::start(&site);
    site.apply(&note("a", "one"), &[]).success();
    proxy.heed_lease();
    proxy.intercept(|request| match request.is_of_lease() && request.method == "GET" {
        true => Verdict::Answer(403, "User \"a\" cannot get resource \"leases\"".into()),
        false => Verdict::Pass,
    });
    apply_through(&proxy, &site, &note("a", "one"), &[]).success();
    assert_eq!(proxy.writes(), [""; 0]);
    assert!(failure(&apply_through(&proxy, &site, &note("a", "two"), &[]), &["rejected"]).contains("grant `get`"));
    assert_eq!(site.get("configmap/a")["data"]["text"], "one");
}
