//! What the operator fails on, and what its reader of sidecars lets through.

use serde_json::{Value as Json, json};

use super::{CLUSTER, DELIVERED_LOG, TIMBERTRUCK, container, containers, gpu_nodes_with, with};
use crate::support::render;

#[test]
fn job_resources_add_to_a_node_that_has_none_of_a_kind() {
    let fields = "jobEnvironment: {}, resources: {requests: {cpu: 500m, memory: 1Gi}}, \
                  jobResources: {requests: {cpu: 2, memory: 512Mi}, limits: {cpu: 4}}";
    let nodes = render(gpu_nodes_with(CLUSTER, fields)).object("StatefulSet/end-gpu");
    let sum = json!({"requests": {"cpu": "2500m", "memory": "1536Mi"}, "limits": {"cpu": "4"}});
    assert_eq!(container(&nodes, "ytserver")["resources"], sum);
    assert_eq!(
        container(&nodes, "prepare-locations")["resources"],
        json!({"requests": {"cpu": "500m", "memory": "1Gi"}})
    );
}

#[test]
fn exec_nodes_deliver_logs() {
    let run = render(gpu_nodes_with(&with(TIMBERTRUCK), DELIVERED_LOG));
    let nodes = run.object("StatefulSet/end-gpu");
    let names: Vec<_> = containers(&nodes).map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["prepare-locations", "postprocess-config", "ytserver", "timbertruck", "jobs"]);
    let logs = json!({"name": "node", "mountPath": "/yt/logs", "subPath": "logs"});
    assert_eq!(container(&nodes, "timbertruck")["volumeMounts"][0], logs);
    run.object("ConfigMap/yt-exec-node-gpu-timbertruck-config");
}

#[test]
fn a_sidecar_may_write_a_number_for_a_string() {
    let sidecar = "sidecars: ['{name: a, image: a, command: [sleep, 60], env: [{name: DEBUG, value: true}]}']";
    let nodes = render(gpu_nodes_with(CLUSTER, sidecar)).object("StatefulSet/end-gpu");
    assert_eq!(container(&nodes, "a")["command"], json!(["sleep", "60"]));
    assert_eq!(container(&nodes, "a")["env"][0], json!({"name": "DEBUG", "value": "true"}));
}

#[test]
fn the_user_s_init_containers_go_first_and_are_privileged_unless_they_say() {
    let written =
        "initContainers: ['{name: a, image: a}', '{name: b, image: b, securityContext: {privileged: false}}']";
    let nodes = render(gpu_nodes_with(CLUSTER, written)).object("StatefulSet/end-gpu");
    let first: Json =
        containers(&nodes).take(3).map(|it| json!([it["name"], it["securityContext"]["privileged"]])).collect();
    assert_eq!(first, json!([["a", true], ["b", false], ["prepare-locations", true]]));
}

#[test]
fn components_with_the_same_images_and_nodes_share_a_heater() {
    let run = render(gpu_nodes_with(&with("clusterFeatures: {enableImageHeater: true}"), "nodeSelector: {gpu: a100}"));
    let targets = |name| run.object(name)["metadata"]["annotations"]["ytsaurus.tech/image-heater-targets"].clone();
    assert_eq!(targets("DaemonSet/ih-ca"), "ca dnd ds end hp ms sch tnd");
    assert_eq!(targets("DaemonSet/ih-end-gpu"), "end-gpu");
}
