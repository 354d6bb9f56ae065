//! Only what must restart, restarts.

use super::{CLUSTER, with, with_override};
use crate::support::{edited, render};

const SNAPSHOTTER: &str = r#"{plugins={"io.containerd.grpc.v1.cri"={containerd={snapshotter=native}}}}"#;

fn restarts(text: &str) -> Vec<String> {
    let is_procedure = |title: &String| title.starts_with("Job/main-");
    render(text).restarts_since(&render(CLUSTER)).into_iter().filter(|title| !is_procedure(title)).collect()
}

#[test]
fn containerd_s_config_restarts_the_exec_nodes_that_get_it() {
    assert_eq!(restarts(&with_override("containerd.toml", SNAPSHOTTER)), ["StatefulSet/end", "StatefulSet/end-gpu"]);
    let of_one_group = with_override("yt-exec-node-gpu-jobs-config--containerd.toml", SNAPSHOTTER);
    assert_eq!(restarts(&of_one_group), ["StatefulSet/end-gpu"]);
}

#[test]
fn an_empty_override_restarts_nothing() {
    for key in ["containerd.toml", "ytserver-master.yson", "ytserver-exec-node.yson"] {
        assert_eq!(restarts(&with_override(key, "{}")), [""; 0], "{key}");
    }
    assert_eq!(restarts(&edited(CLUSTER, "  configOverrides: {name: overrides}\n", "")), [""; 0]);
}

#[test]
fn the_client_s_config_does_not_restart_the_masters() {
    let changed = render(with_override("client.yson", "{driver={api_version=3}}"));
    assert_ne!(changed.object("ConfigMap/yt-master-config"), render(CLUSTER).object("ConfigMap/yt-master-config"));
    assert_eq!(changed.restarts_since(&render(CLUSTER)), [""; 0]);
}

#[test]
fn scaling_and_maintenance_change_no_pod() {
    assert_eq!(restarts(&edited(CLUSTER, "instanceCount: 3", "instanceCount: 4")), [""; 0]);
    assert_eq!(restarts(&with("clusterMaintenance: {shutdown: Everything}")), [""; 0]);
}

#[test]
fn the_second_change_of_an_upgrade_leaves_the_masters_alone() {
    let masters_first = super::masters_with(CLUSTER, "image: example.com/ytsaurus:25.3");
    assert_eq!(restarts(&masters_first), ["StatefulSet/ms"]);
    let rest = render(edited(CLUSTER, ":25.2", ":25.3")).restarts_since(&render(masters_first));
    assert!(rest.contains(&"StatefulSet/dnd".to_owned()) && !rest.contains(&"StatefulSet/ms".to_owned()), "{rest:?}");
}
