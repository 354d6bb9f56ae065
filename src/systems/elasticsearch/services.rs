//! Builds a cluster's five Services.

use k8s_openapi::api::core::v1::{Service, ServicePort, ServiceSpec};

use super::names::{CLIENT_LABEL, CLUSTER_LABEL, DATA_LABEL, MASTER_LABEL, METRICS_PORT, REST_PORT, TRANSPORT_PORT};
use super::resolve::Cluster;
use crate::k8s::custom::openshift::SERVING_CERT;
use crate::k8s::{Strings, list, metadata, service, strings};
use crate::model::{Object, Step};

pub(super) fn objects<'a>(cluster: &Cluster<'a>) -> [Object<'a>; 5] {
    let names = cluster.names;
    let named = |name: &str| metadata(name, names.namespace, strings([(CLUSTER_LABEL, names.cluster)]));
    let with_role = |label| strings([(CLUSTER_LABEL, names.cluster), (label, "true")]);
    let plain = |name: &str, role, number, target| Service {
        metadata: named(name),
        spec: Some(spec(with_role(role), service::port_to(names.cluster, number, target))),
        status: None,
    };

    let clients = plain(names.cluster, CLIENT_LABEL, REST_PORT, "restapi");
    let mut transport = plain(&names.transport(), MASTER_LABEL, TRANSPORT_PORT, "cluster");
    transport.spec.get_or_insert_default().publish_not_ready_addresses = Some(true);
    let mut metrics = plain(&names.metrics(), CLIENT_LABEL, METRICS_PORT, "metrics");
    metrics.metadata.labels = Some(scraped(cluster));
    metrics.metadata.annotations = cluster.is_on_openshift.then(|| strings([(SERVING_CERT, &names.metrics())]));
    // `ready.sh` counts pods by these two names.
    let masters = service::headless(
        named(&names.masters()),
        with_role(MASTER_LABEL),
        [service::port_to("cluster", TRANSPORT_PORT, "cluster")],
    );
    let direct = service::headless(named(&names.direct()), with_role(DATA_LABEL), [service::port("rest", REST_PORT)]);
    [clients, transport, metrics, masters, direct].map(|service| Object::new(service, Step::Config, cluster.at))
}

/// The labels of the Service for metrics.
pub(super) fn scraped(cluster: &Cluster<'_>) -> Strings {
    strings([(CLUSTER_LABEL, cluster.names.cluster), ("scrape-metrics", "enabled")])
}

pub(super) fn spec(selector: Strings, port: ServicePort) -> ServiceSpec {
    ServiceSpec { ports: list([port]), selector: Some(selector), ..ServiceSpec::default() }
}
