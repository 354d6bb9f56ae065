//! Checks a container's probes and lifecycle hooks.

use k8s_openapi::api::core::v1::{
    Container, ExecAction, HTTPGetAction, LifecycleHandler, PodSpec, Probe, TCPSocketAction,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::Checker;
use super::service::{PORTS, port_or_name};
use crate::diagnostic::codes;
use crate::k8s::items;

pub(super) fn probe(check: &mut Checker, probe: &Probe, is_readiness: bool, container: &Container) {
    check.exactly_one(&[
        ("exec", probe.exec.is_some()),
        ("httpGet", probe.http_get.is_some()),
        ("tcpSocket", probe.tcp_socket.is_some()),
        ("grpc", probe.grpc.is_some()),
    ]);
    action(check, (&probe.exec, &probe.http_get, &probe.tcp_socket), container);
    check.within("grpc", &probe.grpc, |check, it| check.between("port", Some(it.port), PORTS));
    check.at_least("initialDelaySeconds", probe.initial_delay_seconds, 0);
    check.at_least("timeoutSeconds", probe.timeout_seconds, 0);
    check.at_least("periodSeconds", probe.period_seconds, 0);
    check.at_least("failureThreshold", probe.failure_threshold, 0);
    check.between("successThreshold", probe.success_threshold, 0..=if is_readiness { i64::MAX } else { 1 });
    let grace = probe.termination_grace_period_seconds;
    check.at_least("terminationGracePeriodSeconds", grace, 1);
    check.that(
        !is_readiness || grace.is_none(),
        "terminationGracePeriodSeconds",
        "cannot be set on a readiness probe",
        "remove it",
    );
}

pub(super) fn hook(check: &mut Checker, hook: &LifecycleHandler, container: &Container, pod: &PodSpec) {
    check.exactly_one(&[
        ("exec", hook.exec.is_some()),
        ("httpGet", hook.http_get.is_some()),
        ("sleep", hook.sleep.is_some()),
        ("tcpSocket", hook.tcp_socket.is_some()),
    ]);
    action(check, (&hook.exec, &hook.http_get, &hook.tcp_socket), container);
    let grace = pod.termination_grace_period_seconds.unwrap_or(30);
    check.within("sleep", &hook.sleep, |check, it| check.between("seconds", Some(it.seconds), 0..=grace));
}

type Actions<'a> = (&'a Option<ExecAction>, &'a Option<HTTPGetAction>, &'a Option<TCPSocketAction>);

fn action(check: &mut Checker, (exec, http_get, tcp_socket): Actions<'_>, container: &Container) {
    let port = |check: &mut Checker, port: &IntOrString| {
        port_or_name(check, "port", port);
        if let IntOrString::String(name) = port
            && !items(&container.ports).iter().any(|port| port.name.as_ref() == Some(name))
        {
            check.flag(
                codes::MISSING_REFERENCE,
                "port",
                "names no port of the container",
                "use a number, or add the port to `ports`",
            );
        }
    };
    check.within("exec", exec, |check, it| check.present(!items(&it.command).is_empty(), "command", "add `command`"));
    check.within("tcpSocket", tcp_socket, |check, it| port(check, &it.port));
    check.within("httpGet", http_get, |check, it| {
        port(check, &it.port);
        check.optional_one_of("scheme", &it.scheme, &["HTTP", "HTTPS"]);
        check.each("httpHeaders", &it.http_headers, |check, header| {
            let is_token =
                !header.name.is_empty() && header.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
            check.that(is_token, "name", "is not the name of a header", "use letters, digits and `-`");
        });
    });
}
