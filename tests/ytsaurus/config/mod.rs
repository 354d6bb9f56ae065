//! Config files and their overrides.

mod containerd;
mod overrides;
mod yson;

use std::collections::BTreeMap;

use serde_json::json;

use crate::support::{Run, fixture, render};

/// The ConfigMap that the fixtures name, as a document to add to them.
fn config_map(overrides: &[(&str, &str)]) -> String {
    let data = BTreeMap::from_iter(overrides.iter().copied());
    let metadata = json!({"name": "overrides", "namespace": "yt"});
    format!("---\n{}\n", json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}))
}

/// Renders a cluster that has every kind of file.
fn cluster_with(overrides: &[(&str, &str)]) -> Run {
    render(fixture("ytsaurus/config/cluster") + &config_map(overrides))
}

/// Each generated file, under the key that overrides it alone: `CONFIGMAP--FILE`.
fn files(run: &Run) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    for object in
        run.system_objects().iter().filter(|it| it["kind"] == "ConfigMap" && it["metadata"]["name"] != "overrides")
    {
        for (file, text) in object["data"].as_object().unwrap() {
            let key = format!("{}--{file}", object["metadata"]["name"].as_str().unwrap());
            files.insert(key, text.as_str().unwrap().to_owned());
        }
    }
    files
}
