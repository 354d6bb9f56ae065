//! Says who the servers run as, and which of their ports are for clients and for Prometheus.

use super::names::OWNER_LABEL;
use super::server::NON_ROOT;
use crate::k8s::selector_of_any;
use crate::model::hardening::{Group, HardeningRules, User, Workload};

/// A stream load is sent on from FE to a BE's web server, and the Spark and Flink connectors read from its Thrift port.
const FOR_CLIENTS: [&str; 7] = ["http", "query", "arrow-flight", "webserver", "be", "thrift", "http-port"];

pub(super) const RULES: HardeningRules = HardeningRules {
    user: |_| User::Id(NON_ROOT),
    prepare: |_, _| {},
    // No label says which cluster a warehouse's pod belongs to.
    peers: |_| vec![selector_of_any(OWNER_LABEL, &[])],
    group,
};

fn group(workload: &Workload<'_>) -> Option<Group> {
    let metrics = workload.metrics(&["http", "webserver"], "/metrics");
    Some(Group { client_ports: Some(workload.behind(&FOR_CLIENTS)), metrics, ..workload.alone() })
}
