//! Builds the three Services. They go with the servers: a LoadBalancer in an earlier wave would hold up the schema.

use k8s_openapi::api::core::v1::{Service, ServicePort, ServiceSpec};

use super::codes;
use super::names::{self, ALERT_PORT, ALERT_SERVICE, API_PORT, API_SERVICE, HEADLESS_SERVICE, MEMBER, app_label};
use super::resolve::Server;
use crate::k8s::{self, list, service};
use crate::model::{Object, annotations};

pub(super) const LOAD_BALANCER: &str = "LoadBalancer";

/// Gives each master and worker the DNS name that it registers.
pub(super) fn headless<'a>(master: &Server<'a, '_>) -> Object<'a> {
    let service = service::headless(names::metadata(HEADLESS_SERVICE, master.namespace()), k8s::strings([MEMBER]), []);
    Object::new(service, names::servers_step(), master.at)
}

/// The operator's default is a LoadBalancer. That would open the API, whose first password is public, by omission.
pub(super) fn api<'a>(server: &Server<'a, '_>, node_port: Option<i32>) -> Object<'a> {
    let kind = match node_port {
        Some(_) => "NodePort",
        None if annotations::allows(server.document, codes::LOAD_BALANCER) => LOAD_BALANCER,
        None => "ClusterIP",
    };
    with_one_port(server, API_SERVICE, kind, ServicePort { node_port, ..service::port("", API_PORT) })
}

pub(super) fn alert<'a>(server: &Server<'a, '_>) -> Object<'a> {
    with_one_port(server, ALERT_SERVICE, "ClusterIP", service::port("", ALERT_PORT))
}

fn with_one_port<'a>(server: &Server<'a, '_>, name: &str, kind: &str, port: ServicePort) -> Object<'a> {
    let spec = ServiceSpec {
        type_: Some(kind.to_owned()),
        selector: Some(app_label(server.role.app())),
        ports: list([ServicePort { name: None, ..port }]),
        ..ServiceSpec::default()
    };
    let service = Service { metadata: names::metadata(name, server.namespace()), spec: Some(spec), status: None };
    Object::new(service, names::servers_step(), server.at)
}
