//! Builds the Job that makes the operator's calls to Elasticsearch. The plan is in the Job's hash, so the Job runs
//! again exactly when there is something new to tell the cluster.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{Container, PodSpec};
use serde::Serialize;

use super::cron_jobs::{CLIENT, as_admin, script_container, script_pod};
use super::names;
use super::resolve::Cluster;
use crate::k8s::ScriptJob;
use crate::k8s::{config_map, metadata, strings, words};
use crate::model::{Object, Step};

pub(super) const SCRIPT: (&str, &str) = ("configure.py", include_str!("../../../templates/elasticsearch/configure.py"));

/// `plan.json`, which the script reads.
#[derive(Serialize)]
struct Plan<'a> {
    minimum_master_nodes: u64,
    shards: u64,
    replicas: u64,
    /// The aliases of each. Null leaves the templates of series as they are, and empty removes them.
    series: Option<BTreeMap<&'a str, &'a BTreeSet<String>>>,
}

pub(super) fn objects<'a>(cluster: &Cluster<'a>) -> [Object<'a>; 2] {
    let name = cluster.names.with("setup");
    let plan = Plan {
        minimum_master_nodes: cluster.quorum(),
        shards: cluster.shards(),
        replicas: cluster.replicas,
        series: cluster.series.as_ref().map(|all| all.iter().map(|it| (it.name.as_str(), &it.aliases)).collect()),
    };
    let plan = serde_json::to_string_pretty(&plan).expect("the plan has a form in JSON") + "\n";
    let labels = strings([("component", "elasticsearch-setup"), ("logging-cluster", cluster.names.cluster)]);
    let metadata = metadata(&name, cluster.names.namespace, labels.clone());
    let files = config_map(metadata.clone(), strings([CLIENT, SCRIPT, ("plan.json", &plan)]));

    let container = Container {
        command: words(["python3", "-B", SCRIPT.0]),
        ..script_container(cluster, "setup", vec![as_admin(cluster)])
    };
    let pod = PodSpec { automount_service_account_token: Some(false), ..script_pod(cluster, container, &name, None) };
    let job = ScriptJob { pod_labels: Some(labels), retries: Some(2), ..ScriptJob::new(metadata, pod) }.build();
    let job = Object {
        unread: [CLIENT.0, SCRIPT.0].map(|key| (name.clone(), key)).into(),
        ..Object::new(job, names::setup_step(), cluster.at)
    };
    [Object::new(files, Step::Config, cluster.at), job]
}
