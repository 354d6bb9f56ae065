//! Elasticsearch and Kibana: the objects, the certificates, and the scripts against a stand-in and the real thing.

mod certificates;
mod changes;
mod node;
mod objects;
mod probe;
mod procedures;
mod real;
mod refusals;
mod stand_in;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value as Json;

use crate::minted::{mint, mounted, secret, write_executable};

/// Three nodes that do everything, and one series with every phase.
const CLUSTER: &str = r#"
apiVersion: logging.openshift.io/v1
kind: Elasticsearch
metadata:
  name: logs
  annotations:
    logging.openshift.io/elasticsearch-cert-management: "true"
spec:
  managementState: Managed
  redundancyPolicy: SingleRedundancy
  nodes:
  - {roles: [client, data, master], nodeCount: 3, genUUID: a, storage: {size: 10Gi}}
  indexManagement:
    policies:
    - name: week
      pollInterval: 15m
      phases:
        hot: {actions: {rollover: {maxAge: 8h}}}
        delete:
          minAge: 7d
          pruneNamespacesInterval: 30m
          namespaceSpec: [{namespace: ci-, minAge: 1d}, {namespace: test}]
    mappings:
    - {name: app, policyRef: week, aliases: [logs.app]}
"#;

const KIBANA: &str = "---
apiVersion: logging.openshift.io/v1
kind: Kibana
metadata: {name: kibana}
spec: {managementState: Managed, replicas: 1}
";

/// The variables of a container that have a value.
fn variables(container: &Json) -> BTreeMap<String, String> {
    let all = container["env"].as_array().unwrap().iter();
    all.map(|it| (it["name"].as_str().unwrap().to_owned(), it["value"].as_str().unwrap_or_default().to_owned()))
        .collect()
}

/// What the container of a Job or CronJob runs, with its variables, in `scripts`.
fn command_of(workload: &Json, scripts: &Path) -> Command {
    let job = workload["spec"].get("jobTemplate").unwrap_or(workload);
    let container = &job["spec"]["template"]["spec"]["containers"][0];
    let mut words =
        ["command", "args"].into_iter().filter_map(|key| container[key].as_array()).flatten().filter_map(Json::as_str);
    let mut command = Command::new(words.next().unwrap());
    // These name hosts that are not ours: each test must set its own.
    command.args(words).current_dir(scripts).envs(variables(container));
    command.env_remove("ES_SERVICE").env_remove("ES_DIRECT").env_remove("ES_MASTERS");
    command
}

/// In milliseconds since 1970.
fn days_ago(days: u128) -> u64 {
    (SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() - days * 86_400_000).try_into().unwrap()
}
