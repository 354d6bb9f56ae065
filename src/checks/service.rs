//! Checks Services and their ports.

use std::collections::HashSet;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use k8s_openapi::api::core::v1::ServiceSpec;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::findings::What;
use super::{Checker, metadata};
use crate::diagnostic::codes;
use crate::k8s::names::{CIDR, DNS_LABEL, DNS_SUBDOMAIN, IP_ADDRESS, LABEL_KEY, PORT_NAME};
use crate::k8s::{given, items};

pub(super) const PORTS: RangeInclusive<i64> = 1..=65535;
pub(super) const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];
const TYPES: [&str; 4] = ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"];

pub(super) fn service(check: &mut Checker, spec: &ServiceSpec) {
    let kind = given(&spec.type_).unwrap_or("ClusterIP");
    let is_exposed = matches!(kind, "NodePort" | "LoadBalancer");
    let is_headless = given(&spec.cluster_ip) == Some("None");
    check.one_of("type", kind, &TYPES);
    if !TYPES.contains(&kind) {
        // Most of the other rules depend on it.
        return;
    }
    check.that(!(is_headless && is_exposed), "type", "cannot go with `clusterIP: None`", "use `ClusterIP`");
    let has_name = given(&spec.external_name).is_some();
    check.that(
        kind != "ExternalName" || has_name,
        "type",
        "is `ExternalName`, with no `externalName`",
        "use another type",
    );
    check.present(
        is_headless || kind == "ExternalName" || !items(&spec.ports).is_empty(),
        "ports",
        "a Service needs at least one",
    );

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
        check.name_if_set("appProtocol", &port.app_protocol, LABEL_KEY);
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
            node_port(check, "nodePort", number, protocol);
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
    check.made_from_name(|check| check.within("selector", &spec.selector, metadata::labels));
    check.name_if_set("loadBalancerClass", &spec.load_balancer_class, LABEL_KEY);
    if let Some(number) = spec.health_check_node_port.filter(|number| is_local && *number != 0) {
        node_port(check, "healthCheckNodePort", number, "TCP");
    }
    addresses(check, spec, kind);
    let distributions = ["PreferClose", "PreferSameZone", "PreferSameNode"];
    check.one_of_if_set("trafficDistribution", &spec.traffic_distribution, &distributions);
    check.within("sessionAffinityConfig", &spec.session_affinity_config, |check, config| {
        check.within("clientIP", &config.client_ip, |check, it| {
            check.between("timeoutSeconds", it.timeout_seconds, 1..=86400)
        })
    });
    check.each("loadBalancerSourceRanges", ranges, |check, range| check.name("", range, CIDR));
    check.optional_one_of("sessionAffinity", &spec.session_affinity, &["None", "ClientIP"]);
    check.one_of_if_set("internalTrafficPolicy", &spec.internal_traffic_policy, &["Cluster", "Local"]);
    check.optional_one_of("externalTrafficPolicy", &spec.external_traffic_policy, &["Cluster", "Local"]);
    let is_external = is_exposed || !items(&spec.external_ips).is_empty();
    let hint = "remove it, or set `type` to `NodePort` or `LoadBalancer`";
    check.that(
        is_external || given(&spec.external_traffic_policy).is_none(),
        "externalTrafficPolicy",
        "needs traffic from outside",
        hint,
    );
}

fn addresses(check: &mut Checker, spec: &ServiceSpec, kind: &str) {
    let (own, all, families) = (given(&spec.cluster_ip), items(&spec.cluster_ips), items(&spec.ip_families));
    if kind == "ExternalName" {
        let name = given(&spec.external_name).map(|name| name.strip_suffix('.').unwrap_or(name));
        name.into_iter().for_each(|name| check.name("externalName", name, DNS_SUBDOMAIN));
        let has_address = own.is_some() || !families.is_empty() || spec.ip_family_policy.is_some();
        check.not_with(has_address, "type", "`clusterIP`, `ipFamilies` or `ipFamilyPolicy`");
    }
    if own != Some("None") {
        check.optional_name("clusterIP", &spec.cluster_ip, IP_ADDRESS);
    }
    let is_pair = |[a, b]: [&String; 2]| matches!([a, b].map(|it| it.parse::<IpAddr>()), [Ok(a), Ok(b)] if a.is_ipv4() != b.is_ipv4());
    let is_sound = match all {
        [] => true,
        [only] => own == Some(only),
        [first, second] => own == Some(first) && is_pair([first, second]),
        _ => false,
    };
    let hint = "start it with the value of `clusterIP`, and add at most an address of the other family";
    check.that(is_sound, "clusterIPs", "does not go with `clusterIP`", hint);
    check.one_of_if_set(
        "ipFamilyPolicy",
        &spec.ip_family_policy,
        &["SingleStack", "PreferDualStack", "RequireDualStack"],
    );
    let mut seen = HashSet::new();
    check.each_of("ipFamilies", families, |check, family| {
        check.one_of("", family, &["IPv4", "IPv6"]);
        check.first("", family, &mut seen);
    });
    // A headless Service with no selector has both families unless it says otherwise.
    let by_default = if own == Some("None") && spec.selector.is_none() { "RequireDualStack" } else { "SingleStack" };
    let is_single = given(&spec.ip_family_policy).unwrap_or(by_default) == "SingleStack";
    let hint = "set it to `PreferDualStack` or `RequireDualStack`";
    check.that(!is_single || all.len().max(families.len()) < 2, "ipFamilyPolicy", "allows one family alone", hint);
    check.optional_name("loadBalancerIP", &spec.load_balancer_ip, IP_ADDRESS);
    check.each("externalIPs", &spec.external_ips, |check, address| {
        check.name("", address, IP_ADDRESS);
        let is_local = address.parse().is_ok_and(|it: IpAddr| it.is_loopback() || it.is_unspecified());
        let is_local = is_local || address.starts_with("169.254.") || address.starts_with("fe80:");
        check.that(!is_local, "", "cannot be reached from outside", "use an address that is routed to the nodes");
    });
}

fn node_port(check: &mut Checker, key: &str, number: i32, protocol: &str) {
    check.between(key, Some(number), PORTS);
    if PORTS.contains(&number.into()) && !(30000..=32767).contains(&number) {
        let hint = "the API server refuses it, unless its `--service-node-port-range` was changed";
        check.flag(codes::NODE_PORT_RANGE, key, "is outside 30000 to 32767", hint);
    }
    check.find(key, What::NodePort(number, protocol.to_owned()));
}

pub(super) fn port_or_name(check: &mut Checker, key: &str, port: &IntOrString) {
    match port {
        IntOrString::Int(number) => check.between(key, Some(*number), PORTS),
        IntOrString::String(name) => check.name(key, name, PORT_NAME),
    }
}
