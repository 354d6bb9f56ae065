//! Services and their ports.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use k8s_openapi::api::core::v1::ServiceSpec;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{Checker, metadata};
use crate::diagnostic::{Span, codes};
use crate::input::{Document, Node, Value};
use crate::k8s::names::{CIDR, DNS_LABEL, IP_ADDRESS, PORT_NAME};
use crate::k8s::{given, items};

pub(super) const PORTS: RangeInclusive<i64> = 1..=65535;
pub(super) const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];

/// The node ports taken so far, and where. A cluster has each once, whatever the namespace.
pub(super) type NodePorts = HashMap<(i32, String), Span>;

pub(super) fn given_node_ports(passed: &[&Document]) -> NodePorts {
    let services = passed.iter().filter(|document| document.is("", "Service"));
    let ports = services.filter_map(|service| service.root.at(&["spec", "ports"])).flat_map(Node::items);
    let taken = ports.filter_map(|port| {
        let Node { value: Value::Int(number), span } = port.get("nodePort")? else { return None };
        Some(((i32::try_from(*number).ok()?, port.text_at(&["protocol"]).unwrap_or("TCP").to_owned()), *span))
    });
    taken.collect()
}

pub(super) fn service(check: &mut Checker<'_>, spec: &ServiceSpec, node_ports: &mut NodePorts) {
    let kind = given(&spec.type_).unwrap_or("ClusterIP");
    let is_exposed = matches!(kind, "NodePort" | "LoadBalancer");
    let is_headless = given(&spec.cluster_ip) == Some("None");
    check.one_of("type", kind, &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]);
    check.that(!(is_headless && is_exposed), "type", "cannot go with `clusterIP: None`", "use `ClusterIP`");
    let has_name = given(&spec.external_name).is_some();
    check.that(
        kind != "ExternalName" || has_name,
        "type",
        "is `ExternalName`, with no `externalName`",
        "use another type",
    );
    check.present(is_headless || has_name || !items(&spec.ports).is_empty(), "ports", "a Service needs at least one");

    let (mut names, mut numbers) = (HashSet::new(), HashSet::new());
    check.each("ports", &spec.ports, |check, port| {
        let protocol = given(&port.protocol).unwrap_or("TCP");
        check.present(
            given(&port.name).is_some() || items(&spec.ports).len() == 1,
            "name",
            "with several ports, each needs a name",
        );
        check.optional_name("name", &port.name, DNS_LABEL);
        check.first("name", given(&port.name).unwrap_or_default(), &mut names);
        check.between("port", Some(port.port), PORTS);
        if !numbers.insert((port.port, protocol)) {
            check.flag(
                codes::DUPLICATE,
                "port",
                &format!("repeats {}", port.port),
                "give each port a number of its own",
            );
        }
        check.one_of("protocol", protocol, PROTOCOLS);
        if let Some(target) = port.target_port.as_ref().filter(|target| **target != IntOrString::Int(0)) {
            port_or_name(check, "targetPort", target);
        }
        if let Some(number) = port.node_port.filter(|number| *number != 0) {
            check.that(
                kind != "ClusterIP",
                "nodePort",
                "cannot be set on a `ClusterIP` Service",
                "set `type` to `NodePort` or `LoadBalancer`",
            );
            node_port(check, number, protocol, node_ports);
        }
    });

    let ranges = &spec.load_balancer_source_ranges;
    let hint = "remove it, or set `type: LoadBalancer`";
    check.that(
        kind == "LoadBalancer" || items(ranges).is_empty(),
        "loadBalancerSourceRanges",
        "needs a load balancer",
        hint,
    );
    check.that(
        kind == "LoadBalancer" || spec.load_balancer_class.is_none(),
        "loadBalancerClass",
        "needs a load balancer",
        hint,
    );
    check.that(
        kind == "LoadBalancer" || spec.allocate_load_balancer_node_ports.is_none(),
        "allocateLoadBalancerNodePorts",
        "needs a load balancer",
        hint,
    );
    let is_local = kind == "LoadBalancer" && given(&spec.external_traffic_policy) == Some("Local");
    check.that(
        is_local || spec.health_check_node_port.unwrap_or(0) == 0,
        "healthCheckNodePort",
        "needs a load balancer with `externalTrafficPolicy: Local`",
        "remove it",
    );
    if !check.is_misnamed() {
        check.within("selector", &spec.selector, metadata::labels);
    }
    if !is_headless {
        check.optional_name("clusterIP", &spec.cluster_ip, IP_ADDRESS);
    }
    let distributions = ["PreferClose", "PreferSameZone", "PreferSameNode"];
    check.optional_one_of("trafficDistribution", &spec.traffic_distribution, &distributions);
    check.within("sessionAffinityConfig", &spec.session_affinity_config, |check, config| {
        check.within("clientIP", &config.client_ip, |check, it| {
            check.between("timeoutSeconds", it.timeout_seconds, 1..=86400)
        })
    });
    check.each("loadBalancerSourceRanges", ranges, |check, range| check.name("", range, CIDR));
    check.optional_name("loadBalancerIP", &spec.load_balancer_ip, IP_ADDRESS);
    check.each("externalIPs", &spec.external_ips, |check, address| check.name("", address, IP_ADDRESS));
    check.optional_one_of("sessionAffinity", &spec.session_affinity, &["None", "ClientIP"]);
    check.optional_one_of("internalTrafficPolicy", &spec.internal_traffic_policy, &["Cluster", "Local"]);
    check.optional_one_of("externalTrafficPolicy", &spec.external_traffic_policy, &["Cluster", "Local"]);
    let is_external = is_exposed || !items(&spec.external_ips).is_empty();
    let hint = "remove it, or set `type` to `NodePort` or `LoadBalancer`";
    check.that(
        is_external || given(&spec.external_traffic_policy).is_none(),
        "externalTrafficPolicy",
        "needs traffic from outside",
        hint,
    );
    check.optional_one_of(
        "ipFamilyPolicy",
        &spec.ip_family_policy,
        &["SingleStack", "PreferDualStack", "RequireDualStack"],
    );
    check.each("ipFamilies", &spec.ip_families, |check, family| check.one_of("", family, &["IPv4", "IPv6"]));
}

fn node_port(check: &mut Checker<'_>, number: i32, protocol: &str, taken: &mut NodePorts) {
    check.between("nodePort", Some(number), PORTS);
    if PORTS.contains(&number.into()) && !(30000..=32767).contains(&number) {
        let hint = "the API server refuses it, unless its `--service-node-port-range` was changed";
        check.flag(codes::NODE_PORT_RANGE, "nodePort", "is outside 30000 to 32767", hint);
    }
    let here = check.trace("nodePort").1.span;
    if let Some(other) = taken.insert((number, protocol.to_owned()), here) {
        let related = (other != here).then_some((other, "also used here"));
        check.flag_with(
            codes::DUPLICATE,
            "nodePort",
            &format!("repeats {number}"),
            "a cluster has each node port once",
            related,
        );
    }
}

pub(super) fn port_or_name(check: &mut Checker<'_>, key: &str, port: &IntOrString) {
    match port {
        IntOrString::Int(number) => check.between(key, Some(*number), PORTS),
        IntOrString::String(name) => check.name(key, name, PORT_NAME),
    }
}
