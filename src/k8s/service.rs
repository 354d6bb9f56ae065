//! Builds Services.

use k8s_openapi::api::core::v1::{Service, ServicePort, ServiceSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{Strings, list};

/// The types of Service that lead in from outside the cluster.
pub(crate) const PUBLIC_TYPES: [&str; 2] = ["LoadBalancer", "NodePort"];

/// A TCP port that leads to the same port of the pod.
pub(crate) fn port(name: &str, port: i32) -> ServicePort {
    ServicePort {
        name: Some(name.to_owned()),
        port,
        protocol: Some("TCP".to_owned()),
        target_port: Some(IntOrString::Int(port)),
        ..ServicePort::default()
    }
}

/// A TCP port that leads to the pod's port named `target`.
pub(crate) fn port_to(name: &str, number: i32, target: &str) -> ServicePort {
    ServicePort { target_port: Some(IntOrString::String(target.to_owned())), ..port(name, number) }
}

/// The Service that gives each pod a DNS name, before it is ready too, so that peers find it.
pub(crate) fn headless(
    metadata: ObjectMeta,
    selector: Strings,
    ports: impl IntoIterator<Item = ServicePort>,
) -> Service {
    let spec = ServiceSpec {
        cluster_ip: Some("None".to_owned()),
        ports: list(ports),
        publish_not_ready_addresses: Some(true),
        selector: Some(selector),
        ..ServiceSpec::default()
    };
    Service { metadata, spec: Some(spec), status: None }
}
