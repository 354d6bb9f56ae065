//! YTsaurus's workloads: their pods, order, restarts and facts.

mod checks;
mod commands;
mod facts;
mod order;
mod pods;
mod procedures;
mod restarts;
mod takeover;

use serde_json::Value as Json;

use crate::support::edited;

const CLUSTER: &str = include_str!("cluster.yaml");

/// The cluster with one more line in its spec.
fn with(line: &str) -> String {
    edited(CLUSTER, "spec:\n", &format!("spec:\n  {line}\n"))
}

fn masters_with(text: &str, line: &str) -> String {
    edited(text, "    cellTag: 1\n", &format!("    cellTag: 1\n    {line}\n"))
}

/// Changes the group `gpu`, which the file leaves like the default one.
fn gpu_nodes_with(text: &str, fields: &str) -> String {
    edited(text, "name: gpu}", &format!("name: gpu, {fields}}}"))
}

fn with_override(key: &str, value: &str) -> String {
    edited(CLUSTER, "data: {}", &format!("data: {{{key}: '{value}'}}"))
}

const TIMBERTRUCK: &str = "timbertruck: {image: example.com/sidecars:1}";
const DELIVERED_LOG: &str = "structuredLoggers: [{name: access, category: Access, enableDelivery: true}]";
const UPLOADER: &str = "hydraPersistenceUploader: {image: example.com/sidecars:1}";

fn containers(workload: &Json) -> impl Iterator<Item = &Json> {
    ["initContainers", "containers"]
        .into_iter()
        .flat_map(|key| workload["spec"]["template"]["spec"][key].as_array())
        .flatten()
}

#[track_caller]
fn container<'w>(workload: &'w Json, name: &str) -> &'w Json {
    containers(workload).find(|container| container["name"] == name).expect("the pod has that container")
}
