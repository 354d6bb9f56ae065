//! Says which pods are a cluster's own, and which ports are for clients. Clients go through the proxy, never past it.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::kibana::PORT_NAME;
use super::names::{CLUSTER_LABEL, METRICS_PORT, PROXY_PORT};
use crate::k8s::{selector, selector_of_any, strings};
use crate::model::hardening::{Group, HardeningRules, Metrics, User, Workload};

pub(super) const RULES: HardeningRules = HardeningRules {
    // No pod runs as root as it is.
    user: |_| User::OfImage,
    prepare: |_, _| {},
    peers: |resource| {
        let nodes = selector(strings([(CLUSTER_LABEL, &resource.name)]));
        vec![nodes, selector_of_any("component", &["elasticsearch-setup", "indexManagement"])]
    },
    group,
};

/// A shard's copies may be on any nodes, so they are all one group.
fn group(workload: &Workload<'_>) -> Option<Group> {
    Some(match workload.label(CLUSTER_LABEL) {
        "" => Group { client_ports: Some(workload.declared(&[PORT_NAME])), ..workload.alone() },
        cluster => Group {
            name: cluster.to_owned(),
            selector: workload.labels_of(&[CLUSTER_LABEL, "component"]),
            client_ports: Some(vec![IntOrString::Int(PROXY_PORT)]),
            metrics: Metrics::Monitored(IntOrString::Int(METRICS_PORT)),
        },
    })
}
