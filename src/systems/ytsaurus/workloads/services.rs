//! Builds a server's Services: one for its pods' names, one for metrics, and a proxy's for clients.

use k8s_openapi::api::core::v1::{Service, ServicePort, ServiceSpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::exec::CRI_METRICS;
use crate::k8s::service::{headless, port};
use crate::k8s::{self, list};
use crate::systems::ytsaurus::names::{KAFKA_PORT, Names};
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Cri, Role, Server};
use crate::systems::ytsaurus::spec::{HttpProxiesSpec, TcpProxiesSpec};

pub(super) fn of(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Vec<Service> {
    let names = &server.names;
    let mut services = vec![headless(names.metadata(&names.service()), names.selector(), []), monitoring(server)];
    let balanced = match server.role {
        Role::HttpProxy(spec) => Some((spec.service_type.as_str(), http_ports(cluster, spec))),
        Role::RpcProxy(spec) => {
            let port = exposed("rpc", names.component.traits().rpc_port, spec.node_port);
            spec.service_type.as_deref().map(|kind| (kind, vec![port]))
        }
        Role::TcpProxy(spec) => spec.service_type.as_deref().map(|kind| (kind, tcp_ports(spec, kind))),
        // The operator never passes the type on.
        Role::KafkaProxy(spec) => spec.service_type.as_ref().map(|_| ("", vec![port("kafka", KAFKA_PORT)])),
        _ => None,
    };
    services.extend(balanced.map(|(kind, ports)| service(names, &names.balancer(), kind, ports)));
    services
}

pub(super) fn service(names: &Names<'_>, name: &str, kind: &str, ports: Vec<ServicePort>) -> Service {
    let (type_, selector) = (k8s::text(kind), Some(names.selector()));
    let spec = ServiceSpec { type_, selector, ports: list(ports), ..ServiceSpec::default() };
    Service { metadata: names.metadata(name), spec: Some(spec), status: None }
}

pub(super) fn exposed(name: &str, number: i32, node_port: Option<i32>) -> ServicePort {
    ServicePort { node_port: node_port.filter(|number| *number != 0), ..port(name, number) }
}

fn monitoring(server: &Server<'_, '_>) -> Service {
    let target_port = Some(IntOrString::Int(server.monitoring_port));
    let mut ports = vec![ServicePort { target_port, ..port("ytsaurus-metrics", 10000) }];
    if let Role::ExecNode(exec) = server.role {
        let cri = Cri::of(exec).filter(|cri| cri.monitoring_port != 0);
        ports.extend(cri.map(|cri| port(CRI_METRICS, cri.monitoring_port)));
    }
    let mut service = service(&server.names, &(server.names.label() + "-monitoring"), "", ports);
    service.metadata.labels.get_or_insert_default().insert("yt_metrics".to_owned(), "true".to_owned());
    // The one object that the operator keeps `extraPodAnnotations` from.
    service.metadata.annotations = None;
    service
}

fn http_ports(cluster: &Cluster<'_, '_>, spec: &HttpProxiesSpec) -> Vec<ServicePort> {
    let (has_chyt, chyt) = (cluster.common.features.http_proxy_have_chyt_address, spec.chyt_proxy.as_ref());
    let has_tls = spec.transport.https_secret.is_some();
    let ports = [
        (has_chyt, exposed("chyt-http", spec.chyt_http_port(), chyt.and_then(|it| it.http_node_port))),
        (!spec.transport.disable_http, exposed("http", spec.http_port, spec.http_node_port)),
        (has_tls, exposed("https", spec.https_port, spec.https_node_port)),
        (has_chyt && has_tls, exposed("chyt-https", spec.chyt_https_port(), chyt.and_then(|it| it.https_node_port))),
    ];
    ports.into_iter().filter_map(|(is_open, port)| is_open.then_some(port)).collect()
}

fn tcp_ports(spec: &TcpProxiesSpec, kind: &str) -> Vec<ServicePort> {
    // A range that is none is reported, and one port stands in for it.
    let numbers = spec.ports().unwrap_or(32000..=32000);
    numbers.map(|number| exposed(&format!("tcp-{number}"), number, (kind == "NodePort").then_some(number))).collect()
}
