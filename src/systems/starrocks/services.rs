//! Builds a component's two Services: one for clients, and a headless one that names each pod.

use k8s_openapi::api::core::v1::{Service, ServicePort, ServiceSpec};

use super::conf::{self, Conf};
use super::names::{Names, Role};
use super::spec::{self, PortOverride, WorkloadSpec};
use crate::diagnostic::{choices, codes};
use crate::input::Place;
use crate::k8s::{self, given, items, service};
use crate::model::Context;

fn mysql(port: ServicePort) -> ServicePort {
    ServicePort { app_protocol: Some("mysql".to_owned()), ..port }
}

fn arrow_flight(conf: &Conf<'_>) -> Option<ServicePort> {
    conf.open_port(conf::ARROW_FLIGHT).map(|number| service::port("arrow-flight", number))
}

/// Arrow Flight is in FE's Service for clients, and in the headless one of BE and CN.
pub(super) fn server_ports(role: Role, conf: &Conf<'_>) -> Vec<ServicePort> {
    let port = |&(name, port): &(&str, conf::Port)| match service::port(name, conf.port(port)) {
        port if name == "query" => mysql(port),
        port => port,
    };
    conf::ports(role).iter().map(port).chain(arrow_flight(conf).filter(|_| role == Role::Fe)).collect()
}

/// `service.ports` changes a port that it names by number, or else by name. It adds none.
pub(super) fn overridden(
    cx: &mut Context<'_, '_>,
    mut ports: Vec<ServicePort>,
    spec: &WorkloadSpec,
    at: Place<'_>,
) -> Vec<ServicePort> {
    let overrides: &[PortOverride] = spec.service.as_ref().map_or(&[], |service| items(&service.ports));
    let at = at.key("service").key("ports");
    let mut used = vec![false; overrides.len()];
    for port in &mut ports {
        let by_number = overrides.iter().position(|it| it.container_port == Some(port.port));
        let Some(index) = by_number.or_else(|| overrides.iter().position(|it| it.name == port.name)) else { continue };
        let found = &overrides[index];
        if by_number.is_none() && found.container_port.is_some_and(|number| number != 0) {
            let because = format!("here: the server listens on {}", port.port);
            cx.no_effect(at.index(index), "containerPort", &because, "to move the port, edit the conf file");
        }
        used[index] = true;
        port.port = found.port.filter(|number| *number != 0).unwrap_or(port.port);
        port.node_port = found.node_port.filter(|number| *number != 0);
    }
    for index in (0..overrides.len()).filter(|index| !used[*index]) {
        let hint = format!(
            "each entry changes one of {}; only a patch can add a port",
            choices(ports.iter().filter_map(|port| port.name.as_deref()))
        );
        cx.flag(
            codes::NO_EFFECT,
            at.index(index),
            "this entry has no effect: it matches no port, or an earlier entry matches the same port",
            hint,
        );
    }
    ports
}

pub(super) fn external(names: &Names, spec: &WorkloadSpec, ports: Vec<ServicePort>) -> Service {
    let unset = spec::ServiceSpec::default();
    let service = spec.service.as_ref().unwrap_or(&unset);
    let kind = given(&service.kind).unwrap_or("ClusterIP");
    let mut metadata = names.metadata(&names.service());
    metadata.labels = metadata.labels.map(|labels| k8s::overlaid(labels, &service.labels));
    metadata.annotations.clone_from(&service.annotations);
    let spec = ServiceSpec {
        type_: Some(kind.to_owned()),
        selector: Some(names.selector()),
        ports: Some(ports),
        load_balancer_ip: given(&service.load_balancer_ip).filter(|_| kind == "LoadBalancer").map(str::to_owned),
        load_balancer_source_ranges: service.load_balancer_source_ranges.clone(),
        ..ServiceSpec::default()
    };
    Service { metadata, spec: Some(spec), status: None }
}

pub(super) fn search(names: &Names, conf: &Conf<'_>) -> Service {
    let ports = match names.role {
        Role::Fe => [Some(mysql(service::port("query-port", conf.port(conf::QUERY)))), None],
        _ => [Some(service::port("heartbeat", conf.port(conf::HEARTBEAT))), arrow_flight(conf)],
    };
    service::headless(names.metadata(&names.search()), names.selector(), ports.into_iter().flatten())
}
