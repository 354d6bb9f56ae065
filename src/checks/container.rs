//! Checks a container's image, ports, mounts and devices.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{Container, PodSpec, VolumeMount};

use super::env::variables;
use super::probes::{hook, probe};
use super::service::{PORTS, PROTOCOLS};
use super::{Checker, resources, security};
use crate::diagnostic::{choices, codes, quoted, suggestion};
use crate::k8s::names::{ABSOLUTE_PATH, DNS_LABEL, PORT_NAME, RELATIVE_PATH};
use crate::k8s::{given, image, items};

/// What the containers of one pod share.
pub(super) struct Around<'a> {
    pub pod: &'a PodSpec,
    pub volumes: HashSet<&'a str>,
    pub containers: HashSet<&'a str>,
    pub host_ports: HashSet<String>,
}

pub(super) fn container<'a>(check: &mut Checker, it: &'a Container, is_init: bool, around: &mut Around<'a>) {
    check.name("name", &it.name, DNS_LABEL);
    check.first("name", it.name.as_str(), &mut around.containers);
    check.present(given(&it.image).is_some(), "image", "add `image`");
    check.optional_name("image", &it.image, image::REFERENCE);
    check.optional_one_of("imagePullPolicy", &it.image_pull_policy, &["Always", "IfNotPresent", "Never"]);
    check.optional_one_of(
        "terminationMessagePolicy",
        &it.termination_message_policy,
        &["File", "FallbackToLogsOnError"],
    );
    ports(check, it, is_init, around);
    variables(check, it, around.pod);
    check.within("resources", &it.resources, |check, it| resources::resources(check, it, around.pod));
    let mut paths = HashSet::new();
    check.each("volumeMounts", &it.volume_mounts, |check, one| {
        check.first("mountPath", one.mount_path.as_str(), &mut paths);
        mount(check, one, it, &around.volumes);
    });
    let beside_devices = if it.volume_devices.is_some() { items(&it.volume_mounts) } else { &[] };
    let mut used: HashSet<&str> = beside_devices.iter().map(|mount| mount.name.as_str()).collect();
    check.each("volumeDevices", &it.volume_devices, |check, device| {
        check.first("name", device.name.as_str(), &mut used);
        check.name("devicePath", &device.device_path, ABSOLUTE_PATH);
        check.first("devicePath", device.device_path.as_str(), &mut paths);
        check.not_with(around.pod.host_users == Some(false), "", "`hostUsers: false`");
        // With no volume of that name, it is a claim template's.
        let volume = items(&around.pod.volumes).iter().find(|volume| volume.name == device.name);
        let is_claim = volume.is_none_or(|it| it.persistent_volume_claim.is_some() || it.ephemeral.is_some());
        let is_device = is_claim && around.volumes.contains(device.name.as_str());
        check.that(is_device, "name", "is not a claim of the pod", "only a claim can be a device");
    });
    let mut resized = HashSet::new();
    check.each("resizePolicy", &it.resize_policy, |check, policy| {
        check.first("resourceName", policy.resource_name.as_str(), &mut resized);
        let never = given(&around.pod.restart_policy) == Some("Never") || (is_init && it.restart_policy.is_none());
        check.not_with(
            never && policy.restart_policy == "RestartContainer",
            "restartPolicy",
            "a container that runs once",
        );
        check.one_of("resourceName", &policy.resource_name, &["cpu", "memory"]);
        check.one_of("restartPolicy", &policy.restart_policy, &["NotRequired", "RestartContainer"]);
    });
    check.within("securityContext", &it.security_context, |check, context| {
        security::of_container(check, context, around.pod)
    });

    check.gated(!items(&it.restart_policy_rules).is_empty(), "restartPolicyRules", "ContainerRestartRules");
    check.one_of_if_set("restartPolicy", &it.restart_policy, &["Always"]);
    check.that(is_init || it.restart_policy.is_none(), "restartPolicy", "is only for an init container", "remove it");
    let runs_once = is_init && it.restart_policy.is_none();
    let only_for_servers = |check: &mut Checker| {
        check.that(!runs_once, "", "cannot be set on an init container", "remove it, or add `restartPolicy: Always`");
    };
    for (key, value) in [
        ("startupProbe", &it.startup_probe),
        ("livenessProbe", &it.liveness_probe),
        ("readinessProbe", &it.readiness_probe),
    ] {
        check.within(key, value, |check, value| {
            only_for_servers(check);
            probe(check, value, key == "readinessProbe", it);
        });
    }
    check.within("lifecycle", &it.lifecycle, |check, lifecycle| {
        check.gated(lifecycle.stop_signal.is_some(), "stopSignal", "ContainerStopSignals");
        for (key, value) in [("postStart", &lifecycle.post_start), ("preStop", &lifecycle.pre_stop)] {
            check.within(key, value, |check, value| {
                only_for_servers(check);
                hook(check, value, it, around.pod);
            });
        }
    });
}

fn ports(check: &mut Checker, container: &Container, is_init: bool, around: &mut Around<'_>) {
    let (mut names, mut numbers) = (HashSet::new(), HashSet::new());
    check.each("ports", &container.ports, |check, port| {
        check.optional_name("name", &port.name, PORT_NAME);
        if let Some(name) = given(&port.name) {
            check.first("name", name, &mut names);
        }
        check.between("containerPort", Some(port.container_port), PORTS);
        check.optional_one_of("protocol", &port.protocol, PROTOCOLS);
        let protocol = given(&port.protocol).unwrap_or("TCP");
        let is_new = numbers.insert((port.container_port, protocol));
        if !is_new {
            check.flag(
                codes::DUPLICATE,
                "containerPort",
                &format!("repeats {}", port.container_port),
                "give each port a number of its own",
            );
        }
        // On the node's network, each port of a container is one of the node's.
        let implied = Some(port.container_port).filter(|_| around.pod.host_network == Some(true));
        if let Some(host_port) = port.host_port.filter(|number| *number != 0).or(implied.filter(|_| is_new)) {
            check.between("hostPort", Some(host_port), PORTS);
            let is_moved = around.pod.host_network == Some(true) && host_port != port.container_port;
            check.that(!is_moved, "hostPort", "must equal `containerPort` under `hostNetwork`", "remove it");
            if !is_init {
                check.first(
                    "hostPort",
                    format!("{}:{host_port}/{protocol}", given(&port.host_ip).unwrap_or_default()),
                    &mut around.host_ports,
                );
            }
        }
    });
}

fn mount(check: &mut Checker, mount: &VolumeMount, container: &Container, volumes: &HashSet<&str>) {
    if !volumes.contains(mount.name.as_str()) {
        let mut names: Vec<&str> = volumes.iter().copied().collect();
        names.sort_unstable();
        let hint = match suggestion(&mount.name, names.iter().copied()) {
            Some(hint) => hint,
            None if names.is_empty() => "the pod has no volumes".to_owned(),
            None => format!("use {}", choices(names.into_iter().take(12))),
        };
        check.flag(
            codes::MISSING_REFERENCE,
            "name",
            &format!("is {}, and the pod has no such volume", quoted(&mount.name)),
            &hint,
        );
    }
    check.present(!mount.mount_path.is_empty(), "mountPath", "add `mountPath`");
    check.optional_name("subPath", &mount.sub_path, RELATIVE_PATH);
    check.optional_name("subPathExpr", &mount.sub_path_expr, RELATIVE_PATH);
    let has_both = given(&mount.sub_path).is_some() && given(&mount.sub_path_expr).is_some();
    check.that(!has_both, "subPathExpr", "cannot go with `subPath`", "remove one of them");
    check.one_of_if_set("recursiveReadOnly", &mount.recursive_read_only, &["Disabled", "IfPossible", "Enabled"]);
    let is_recursive = matches!(given(&mount.recursive_read_only), Some("IfPossible" | "Enabled"));
    check.that(!is_recursive || mount.read_only == Some(true), "recursiveReadOnly", "needs `readOnly: true`", "add it");
    check.one_of_if_set("mountPropagation", &mount.mount_propagation, &["None", "HostToContainer", "Bidirectional"]);
    let propagates = given(&mount.mount_propagation).is_some_and(|mode| mode != "None");
    check.not_with(is_recursive && propagates, "recursiveReadOnly", "`mountPropagation`");
    let is_privileged = container.security_context.as_ref().is_some_and(|context| context.privileged == Some(true));
    let is_both_ways = given(&mount.mount_propagation) == Some("Bidirectional");
    check.that(
        is_privileged || !is_both_ways,
        "mountPropagation",
        "needs a privileged container",
        "use `HostToContainer`",
    );
}
