//! Says which servers must not be evicted together, and which of their ports are for clients and for Prometheus.

use super::names::{CLUSTER_LABEL, Component, SELECTOR_LABEL};
use crate::k8s::selector_of_any;
use crate::model::hardening::{Group, HardeningRules, User, Workload};

const COMPONENT_LABEL: &str = "app.kubernetes.io/component";

pub(super) const RULES: HardeningRules = HardeningRules {
    user: |_| User::Root("YTsaurus's images keep their configs and logs in folders of root's"),
    prepare: |_, _| {},
    // A namespace has one cluster.
    peers: |_| vec![selector_of_any(SELECTOR_LABEL, &[])],
    group,
};

fn group(workload: &Workload<'_>) -> Option<Group> {
    let is =
        |component: Component| workload.label(COMPONENT_LABEL).strip_prefix("yt-") == Some(component.traits().kebab);
    let own = Group { metrics: workload.metrics(&["ytsaurus-metrics"], "/solomon/all"), ..workload.alone() };
    Some(match () {
        // A chunk's replicas may be in any of the groups.
        () if is(Component::DataNode) => {
            let name = format!("{}-data-nodes", workload.label(CLUSTER_LABEL));
            Group { name, selector: workload.labels_of(&[COMPONENT_LABEL, CLUSTER_LABEL]), ..own }
        }
        () if is(Component::RpcProxy) => Group { client_ports: Some(workload.declared(&["rpc"])), ..own },
        () if is(Component::TcpProxy) || is(Component::KafkaProxy) => Group { client_ports: None, ..own },
        () => Group { client_ports: Some(workload.behind(&["http", "https", "chyt-http", "chyt-https"])), ..own },
    })
}
