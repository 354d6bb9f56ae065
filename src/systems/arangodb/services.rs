//! Builds the Services for clients, for each group and member, for the pods' names and for metrics.

use k8s_openapi::api::core::v1::{Container, Service, ServicePort, ServiceSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::members::Member;
use super::names::{ACTIVE_LABEL, EXPORTER, EXPORTER_PORT, SERVER, SERVER_PORT};
use super::resolve::{Cluster, Group};
use super::spec::Addressing;
use super::{marks, workloads};
use crate::k8s::service::{headless, port_to};
use crate::k8s::{Strings, given, items, list, metadata, text};
use crate::model::{Object, Step};

fn server_port() -> ServicePort {
    port_to(SERVER, SERVER_PORT.into(), SERVER)
}

fn spec(selector: Strings, port: ServicePort) -> ServiceSpec {
    ServiceSpec { ports: list([port]), selector: Some(selector), ..ServiceSpec::default() }
}

fn service(metadata: ObjectMeta, spec: ServiceSpec) -> Service {
    Service { metadata, spec: Some(spec), status: None }
}

/// Labelled as what it selects.
fn labelled(cluster: &Cluster<'_>, name: &str, spec: ServiceSpec) -> Service {
    let labels = spec.selector.clone().unwrap_or_default();
    service(marks::shared(cluster, metadata(name, cluster.names.namespace, labels)), spec)
}

/// All but the members' own. `external_type` is that of the one for the outside, if there is one.
pub(super) fn objects<'a>(cluster: &Cluster<'a>, external_type: Option<&str>) -> Vec<Object<'a>> {
    let names = cluster.names;
    let for_pods = marks::shared(cluster, metadata(&names.headless(), names.namespace, names.labels()));
    let mut all = vec![
        labelled(cluster, names.deployment, spec(names.role_labels(cluster.serving().role), server_port())),
        headless(for_pods, names.labels(), [server_port()]),
    ];
    all.extend(cluster.groups.iter().map(|group| {
        let metadata = marks::shared(cluster, names.metadata(names.with(group.role.name())));
        service(metadata, spec(names.role_labels(group.role), server_port()))
    }));
    if cluster.spec.metrics.enabled {
        let plain = spec(names.exporter_labels(), port_to(EXPORTER, EXPORTER_PORT.into(), EXPORTER));
        all.push(labelled(cluster, &names.with(EXPORTER), ServiceSpec { cluster_ip: text("None"), ..plain }));
    }
    all.into_iter()
        .map(|service| Object::new(service, Step::Config, cluster.at))
        .chain(external_type.map(|kind| external(cluster, kind)))
        .collect()
}

/// It comes last: Argo CD waits for a load balancer's address, which may never come.
fn external<'a>(cluster: &Cluster<'a>, kind: &str) -> Object<'a> {
    let own = &cluster.spec.external_access;
    let port = ServicePort { node_port: own.node_port.filter(|port| *port != 0), ..server_port() };
    let spec = ServiceSpec {
        type_: text(kind),
        load_balancer_ip: given(&own.load_balancer_ip).and_then(text),
        load_balancer_source_ranges: list(own.load_balancer_source_ranges.clone()),
        ..spec(cluster.names.role_labels(cluster.serving().role), port)
    };
    let step = workloads::failover_step(cluster).unwrap_or(Step::Last);
    Object::new(labelled(cluster, &cluster.names.with("ea"), spec), step, cluster.at.key("externalAccess"))
}

/// It also leads to each port of the `others` beside the server.
pub(super) fn of_member(cluster: &Cluster<'_>, group: &Group<'_>, member: &Member, others: &[Container]) -> Service {
    let mut selector = cluster.names.member_labels(group.role, &member.id);
    selector.insert(ACTIVE_LABEL.to_owned(), "true".to_owned());
    let more = others.iter().flat_map(|container| items(&container.ports));
    let more = more.filter_map(|port| given(&port.name).map(|name| port_to(name, port.container_port, name)));
    let is_headless = cluster.spec.communication_method == Some(Addressing::HeadlessDns);
    let spec = ServiceSpec {
        cluster_ip: is_headless.then(|| "None".to_owned()),
        ports: list([server_port()].into_iter().chain(more)),
        publish_not_ready_addresses: Some(true),
        selector: Some(selector),
        ..ServiceSpec::default()
    };
    service(cluster.names.metadata(member.name.clone()), spec)
}
