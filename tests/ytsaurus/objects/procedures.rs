//! Where the procedures stand, and which dangers they cover.

use serde_json::Value as Json;

use super::{CLUSTER, UPLOADER, masters_with, with};
use crate::diff::{all, dangers, report};
use crate::support::{edited, fixture, render, title, wave};

fn jobs(text: &str) -> Vec<(String, i32)> {
    let is_procedure =
        |it: &&Json| it["kind"] == "Job" && it["metadata"]["labels"]["offprint.dev/procedure"].is_string();
    render(text).objects().iter().filter(is_procedure).map(|job| (title(job), wave(job))).collect()
}

#[test]
fn they_stand_around_the_nodes_wave_wherever_that_is() {
    let at = |before| {
        [("drain", before), ("gate", before), ("deregister", 8)].map(|(it, wave)| (format!("Job/main-{it}"), wave))
    };
    assert_eq!(jobs(CLUSTER), at(3));
    assert_eq!(jobs(&masters_with(CLUSTER, UPLOADER)), at(1));
}

#[test]
fn a_shutdown_and_a_remote_group_have_none() {
    assert_eq!(jobs(&with("clusterMaintenance: {shutdown: Compute}")), []);
    assert_eq!(jobs(&fixture("ytsaurus/remote-exec-nodes")), []);
}

#[test]
fn what_a_drained_node_needs_is_pruned_last() {
    let objects = render(CLUSTER).objects();
    let is_last = |name: &str| {
        let object = objects.iter().find(|it| title(it) == name).unwrap();
        object["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]
            .as_str()
            .is_some_and(|it| it.contains("PruneLast"))
    };
    for name in [
        "StatefulSet/dnd",
        "Service/data-nodes",
        "ConfigMap/yt-data-node-config",
        "ConfigMap/yt-exec-node-gpu-jobs-config",
    ] {
        assert!(is_last(name), "{name}");
    }
    assert!(!is_last("StatefulSet/tnd") && !is_last("Service/tablet-nodes"));
}

#[test]
fn the_drain_covers_fewer_nodes_and_a_removed_group() {
    let group = "  - {name: old, instanceCount: 1, locations: [{locationType: ChunkStore, path: /yt/chunks}],
     volumeMounts: [{name: data, mountPath: /yt}], volumeClaimTemplates: *claims}\n  execNodes:";
    let skipping = edited(CLUSTER, "{name: main,", "{annotations: {offprint.dev/skip: drain}, name: main,");
    for (larger, code) in [
        (edited(CLUSTER, "instanceCount: 3", "instanceCount: 4"), "ytsaurus-data-removed"),
        (edited(CLUSTER, "  execNodes:", group), "ytsaurus-data-removed"),
        (edited(CLUSTER, "name: gpu}", "name: gpu, instanceCount: 2}"), "ytsaurus-running-jobs"),
        (edited(CLUSTER, "name: gpu}", "name: gpu}\n  - {<<: *exec, name: old}"), "ytsaurus-running-jobs"),
    ] {
        assert_eq!(dangers(&larger, CLUSTER), "", "{larger}");
        assert_eq!(dangers(&larger, &skipping), code);
        let on_host = |text: &str| edited(text, "spec:\n", "spec:\n  hostNetwork: true\n");
        assert_eq!(dangers(&on_host(&larger), &on_host(CLUSTER)), code);
    }
    assert_eq!(dangers(CLUSTER, &edited(CLUSTER, "/yt/chunks", "/yt/moved")), "ytsaurus-data-removed");
    assert_eq!(dangers(CLUSTER, &edited(CLUSTER, "name: gpu}", "name: gpu, tags: [a]}")), "ytsaurus-running-jobs");
}

#[test]
fn a_restart_by_hand_comes_with_one_script_that_has_the_clusters_names() {
    let long = with("useShortNames: false");
    let report = report(&long, &edited(&long, ":25.2", ":25.3"));
    let scripts = Vec::from_iter(all(&report, "dangers").into_iter().filter_map(|danger| danger["script"].as_str()));
    assert_eq!(scripts.len(), 1);
    assert!(scripts[0].contains("NAMESPACE=yt\nMASTERS=ms-main\nTABLET_NODES=tnd-main\n"), "{}", scripts[0]);
}
