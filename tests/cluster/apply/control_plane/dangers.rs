//! Dangers that only the cluster can tell of, or rule out.

use super::{BRIEFLY, failure, note, specs, unguarded};
use crate::cluster::{Site, eventually};
use crate::diff::{annotated, with};
use crate::support::{fixture, kubectl};

const BACKENDS: &str = "be-ubuntu:3.5.7\n    replicas: 3";

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_stateful_set_that_was_orphaned_is_still_judged() {
    let (site, old) = (Site::new("dangers-orphan"), unguarded(&fixture("starrocks/minimal")));
    site.apply(&old, &[]).success();
    let pods = site.uids("pods");
    site.kubectl(&["delete", "statefulset/demo-be", "--cascade=orphan"]).success();
    let grown = with(&old, "1Ti => 2Ti");
    for (edits, code) in [
        (format!("{BACKENDS} => be-ubuntu:3.5.7\n    replicas: 1"), "starrocks-fewer-be"),
        ("be-ubuntu:3.5.7 => be-ubuntu:3.1.0".to_owned(), "starrocks-upgrade"),
        ("name: be-data => name: other-data".to_owned(), "starrocks-data-removed"),
    ] {
        assert!(failure(&site.apply(&with(&grown, &edits), &[]), &["dangerous-change"]).contains(code), "{edits}");
    }
    let run = site.apply(&grown, &[]);
    assert!(!run.success().contains("Restarts"), "{}", run.stdout);
    assert_eq!(site.uids("pods"), pods);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_word_that_is_left_over_accepts_nothing() {
    let (site, old) = (Site::new("dangers-stale"), fixture("starrocks/minimal"));
    let backends = |count: u32, word: &str| {
        let text = with(&old, &format!("{BACKENDS} => be-ubuntu:3.5.7\n    replicas: {count}"));
        site.apply(&annotated(&text, "offprint.dev/allow", word), &["--skip=all"])
    };
    backends(3, "").success();
    backends(2, "starrocks-fewer-be").success();
    failure(&backends(1, "starrocks-fewer-be"), &["dangerous-change"]);
    backends(1, "starrocks-fewer-be@2").success();
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_stateful_set_that_is_made_anew_on_old_claims_has_data_though_it_never_ran() {
    let (site, old) = (Site::new("dangers-old-claims"), unguarded(&fixture("starrocks/minimal")));
    site.apply(&old, &[]).success();
    site.kubectl(&["delete", "statefulset/demo-be", "--cascade=foreground"]).success();
    // Times are in whole seconds.
    std::thread::sleep(std::time::Duration::from_secs(1));
    let stuck = with(&old, "be-ubuntu:3.5.7 => never-ready:3.5.7");
    failure(&site.apply(&stuck, &BRIEFLY), &["not-ready"]);
    let fewer = with(&old, &format!("{BACKENDS} => be-ubuntu:3.5.7\n    replicas: 1"));
    assert!(failure(&site.apply(&fewer, &[]), &["dangerous-change"]).contains("starrocks-fewer-be"));
}

/// A DSWorker with the DSMaster that it needs, and `more` in the worker's spec.
fn workers(hpa: &str, more: &str) -> String {
    let server = |kind: &str, more: &str| {
        format!(
            "---\n{{apiVersion: ds.apache.dolphinscheduler.dev/v1alpha1, kind: {kind}, metadata: {{name: a}}, spec: {{{more}
              version: 3.1.9, zookeeper_connect: 'zk:2181', pod: {{resources: {{requests: {{cpu: 1}}}}}},
              datasource: {{drive_name: a, url: 'jdbc:postgresql://db/a', username: a, password: ''}}}}}}\n"
        )
    };
    server("DSMaster", &format!("replicas: 1, {hpa}")) + &server("DSWorker", more)
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn workers_that_never_ran_are_mended_with_no_danger() {
    let site = Site::new("dangers-mended");
    failure(&site.apply(&workers("", "repository: never-ready,"), &BRIEFLY), &["not-ready"]);
    site.apply(&workers("", ""), &[]).success();
    failure(&site.apply(&workers("", "repository: other,"), &[]), &["dangerous-change"]);
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_lower_ceiling_is_a_danger_only_if_it_removes_a_pod() {
    let site = Site::new("dangers-ceiling");
    let up_to = |most: u32| {
        workers(&format!("hpa: {{min_replicas: 1, max_replicas: {most}, cpu_average_utilization: 70}},"), "")
    };
    site.apply(&up_to(9), &[]).success();
    site.kubectl(&["scale", "statefulset/ds-worker", "--replicas=3"]).success();
    eventually("it has scaled", || site.get("statefulset/ds-worker")["status"]["readyReplicas"] == 3);
    site.apply(&up_to(3), &[]).success();
    assert!(site.apply(&up_to(2), &[]).stdout.contains("it scales down from 3 to 2"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn an_encryption_key_outlives_its_cluster_even_with_no_guard_on_it() {
    let site = Site::new("dangers-key");
    let spec = specs::arangodb_in("Single").replace("arangodb/arangodb", "arangodb/enterprise")
        + "\n  rocksdb: {encryption: {keySecretName: key}}\n";
    let key = "---\n{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: not-a-real-key-but-just-as-long!}}";
    site.apply(&format!("{spec}{key}"), &[]).success();
    assert!(failure(&site.apply(&spec, &[]), &["dangerous-change"]).contains("secret-removed"));

    let guards = ["argocd.argoproj.io/sync-options-", "kustomize.toolkit.fluxcd.io/prune-", "helm.sh/resource-policy-"];
    kubectl(&[&["-n", &site.namespace, "annotate", "secret/key"], &guards[..]].concat(), "").success();
    site.apply(&note("other", ""), &["--allow", "arangodb-member-removed,secret-removed"]).success();
    assert!(site.list("deployments").is_empty() && site.uids("secrets").contains_key("key"));
}
