//! The facts change with a dangerous edit, and with no other.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::{CLUSTER, masters_with, with};
use crate::diff::{all, report};
use crate::support::{edited, render, title};

/// Each with the title of its workload, and its code without the system's name.
fn facts(text: &str) -> Vec<(String, String, Json)> {
    let mut found = Vec::new();
    for object in render(text).objects() {
        let Some(json) = object["metadata"]["annotations"]["offprint.dev/facts"].as_str() else { continue };
        for fact in serde_json::from_str::<Json>(json).unwrap()["facts"].as_array().unwrap() {
            found.push((title(&object), fact["code"].as_str().unwrap().replace("ytsaurus-", ""), fact.clone()));
        }
    }
    found
}

/// The codes of the dangers in going from the cluster to `text`, less those of any restart.
fn changed(text: &str) -> Vec<String> {
    let report = report(CLUSTER, text);
    let codes = all(&report, "dangers").into_iter().map(|it| it["code"].as_str().unwrap().replace("ytsaurus-", ""));
    let is_of_a_restart = |code: &String| ["running-jobs", "tablet-update", "job-in-maintenance"].contains(&&**code);
    codes.filter(|code| !is_of_a_restart(code)).collect::<BTreeSet<_>>().into_iter().collect()
}

fn stated(text: &str, workload: &str, code: &str, key: &str) -> Json {
    let all = facts(text).into_iter().filter(|(title, it, _)| title.starts_with(workload) && it == code);
    all.map(|(.., fact)| fact[key].clone()).filter(|value| !value.is_null()).collect()
}

#[test]
fn restarts_that_need_care_are_stated() {
    assert_eq!(stated(CLUSTER, "StatefulSet/ms", "master-update", "rule"), json!(["restart-by-hand", "script"]));
    assert_eq!(
        stated(CLUSTER, "StatefulSet/tnd", "tablet-update", "rule"),
        json!(["restart-by-hand", "runs-tasks", "script"])
    );
    assert_eq!(stated(CLUSTER, "StatefulSet/end-gpu", "running-jobs", "rule"), json!(["runs-tasks"]));
}

#[test]
fn each_dangerous_edit_changes_its_fact() {
    let tls = "nativeTransport: {tlsRequired: true, tlsSecret: {name: a}, tlsClientSecret: {name: b}}";
    let roles = "roles: [cypress_node_host, transaction_coordinator]";
    for (text, codes) in [
        (edited(CLUSTER, ":25.2", ":25.3"), &["master-image", "newer-than-masters"][..]),
        (edited(CLUSTER, "cellTag: 1", "cellTag: 2"), &["cell-identity"]),
        (masters_with(CLUSTER, roles), &["cell-identity", "master-cells"]),
        (edited(CLUSTER, "{name: main,", "{name: other,"), &["address", "immutable-field"]),
        (with("hostNetwork: true"), &["address"]),
        (edited(CLUSTER, "instanceCount: 3", "instanceCount: 2"), &["shared-config"]),
        (edited(CLUSTER, "/yt/chunks", "/yt/moved"), &["data-removed"]),
        (with("ephemeralCluster: true"), &["ephemeral-data"]),
        (with("masterCaches: {instanceCount: 1}"), &["shared-config"]),
        (with(tls), &["tls-switch"]),
    ] {
        assert_eq!(changed(&text), codes, "{text}");
    }
}

#[test]
fn ordinary_edits_change_none() {
    for text in [
        with("clusterMaintenance: {shutdown: Everything}"),
        with("rpcProxies: [{instanceCount: 2}]"),
        masters_with(CLUSTER, "roles: [transaction_coordinator, chunk_host, cypress_node_host]"),
        edited(CLUSTER, "  - {instanceCount: 1}", "  - {instanceCount: 5}"),
    ] {
        assert_eq!(changed(&text), [""; 0], "{text}");
    }
}

#[test]
fn a_location_is_known_by_its_place_in_its_volume() {
    let mount = "/yt/chunks}]\n    volumeMounts: [{name: data, mountPath: /yt}]";
    let remounted =
        edited(CLUSTER, mount, "/disk}]\n    volumeMounts: [{name: data, mountPath: /disk, subPath: chunks}]");
    assert_eq!(changed(&remounted), [""; 0]);

    let fleeting = edited(CLUSTER, "volumeClaimTemplates: *claims", "volumes: [{name: data, emptyDir: {}}]");
    assert_eq!(changed(&fleeting), ["data-removed", "ephemeral-data", "immutable-field"]);
}

#[test]
fn optional_tls_is_the_way_between_off_and_required() {
    assert_eq!(stated(CLUSTER, "StatefulSet/ms", "tls-switch", "value"), json!(["off"]));
    assert_eq!(
        stated(&with("nativeTransport: {tlsSecret: {name: a}}"), "StatefulSet/", "tls-switch", "value"),
        json!([])
    );
}

#[test]
fn no_job_can_finish_during_maintenance() {
    assert_eq!(stated(CLUSTER, "Job/", "job-in-maintenance", "rule"), json!([]));
    let stopped = with("clusterMaintenance: {shutdown: Tablets}");
    assert_eq!(stated(&stopped, "Job/yt-tablet-node", "job-in-maintenance", "rule"), json!(["cannot-finish"]));
}
