//! A container: its image, ports, resources, mounts and privileges.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{Container, PodSpec, ResourceRequirements, SecurityContext, VolumeMount};

use super::Checker;
use super::env::variables;
use super::pod::{IDS, profile, seccomp};
use super::probes::{hook, probe};
use super::service::{PORTS, PROTOCOLS};
use crate::diagnostic::{choices, closest, codes, quoted};
use crate::k8s::names::{DNS_LABEL, LABEL_KEY, PORT_NAME, RELATIVE_PATH};
use crate::k8s::quantity::Amount;
use crate::k8s::{given, image, items};

/// What the containers of one pod share.
pub(super) struct Around<'a> {
    pub pod: &'a PodSpec,
    pub volumes: HashSet<&'a str>,
    pub containers: HashSet<&'a str>,
    pub host_ports: HashSet<String>,
}

pub(super) fn container<'a>(check: &mut Checker<'_>, it: &'a Container, is_init: bool, around: &mut Around<'a>) {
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
    variables(check, it);
    check.within("resources", &it.resources, |check, it| resources(check, it, around.pod));
    let mut paths = HashSet::new();
    check.each("volumeMounts", &it.volume_mounts, |check, one| {
        check.first("mountPath", one.mount_path.as_str(), &mut paths);
        mount(check, one, it, &around.volumes);
    });
    check.each("volumeDevices", &it.volume_devices, |check, device| {
        // With no volume of that name, it is a claim template's.
        let volume = items(&around.pod.volumes).iter().find(|volume| volume.name == device.name);
        let is_claim = volume.is_none_or(|it| it.persistent_volume_claim.is_some() || it.ephemeral.is_some());
        let is_device = is_claim && around.volumes.contains(device.name.as_str());
        check.that(is_device, "name", "is not a claim of the pod", "only a claim can be a device");
    });
    check.each("resizePolicy", &it.resize_policy, |check, policy| {
        check.one_of("resourceName", &policy.resource_name, &["cpu", "memory"]);
        check.one_of("restartPolicy", &policy.restart_policy, &["NotRequired", "RestartContainer"]);
    });
    check.within("securityContext", &it.security_context, |check, context| security(check, context, around.pod));

    check.optional_one_of("restartPolicy", &it.restart_policy, &["Always"]);
    check.that(is_init || it.restart_policy.is_none(), "restartPolicy", "is only for an init container", "remove it");
    let runs_once = is_init && it.restart_policy.is_none();
    let only_for_servers = |check: &mut Checker<'_>| {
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
        for (key, value) in [("postStart", &lifecycle.post_start), ("preStop", &lifecycle.pre_stop)] {
            check.within(key, value, |check, value| {
                only_for_servers(check);
                hook(check, value, it, around.pod);
            });
        }
    });
}

fn ports(check: &mut Checker<'_>, container: &Container, is_init: bool, around: &mut Around<'_>) {
    let (mut names, mut numbers) = (HashSet::new(), HashSet::new());
    check.each("ports", &container.ports, |check, port| {
        check.optional_name("name", &port.name, PORT_NAME);
        if let Some(name) = given(&port.name) {
            check.first("name", name, &mut names);
        }
        check.between("containerPort", Some(port.container_port), PORTS);
        check.optional_one_of("protocol", &port.protocol, PROTOCOLS);
        let protocol = given(&port.protocol).unwrap_or("TCP");
        if !numbers.insert((port.container_port, protocol)) {
            check.flag(
                codes::DUPLICATE,
                "containerPort",
                &format!("repeats {}", port.container_port),
                "give each port a number of its own",
            );
        }
        if let Some(host_port) = port.host_port.filter(|number| *number != 0) {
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

pub(super) fn is_built_in(resource: &str) -> bool {
    matches!(resource, "cpu" | "memory" | "ephemeral-storage") || resource.starts_with("hugepages-")
}

pub(super) fn resources(check: &mut Checker<'_>, resources: &ResourceRequirements, pod: &PodSpec) {
    for (side, list) in [("limits", &resources.limits), ("requests", &resources.requests)] {
        for (name, quantity) in list.iter().flatten() {
            let Some(amount) = Amount::of(quantity) else { continue };
            let limit = resources.limits.as_ref().and_then(|limits| limits.get(name)).and_then(Amount::of);
            let is_qualified = name.contains('/') && (LABEL_KEY.accepts)(name) && !name.starts_with("requests.");
            // Under `kubernetes.io/`, a resource can be split and overcommitted like CPU.
            let is_extended = is_qualified && !name.contains("kubernetes.io/");
            check.enter(side, |check| {
                if !is_qualified && !is_built_in(name) {
                    check.one_of(name, name, &["cpu", "memory", "ephemeral-storage"]);
                }
                check.that(amount.nanos >= 0, name, "is negative", "use 0 or more");
                check.that(
                    !is_extended || amount.is_whole(),
                    name,
                    "must be a whole number",
                    "a device cannot be split",
                );
                if let Some(size) = name.strip_prefix("hugepages-") {
                    huge_pages(check, name, size, amount, resources);
                }
                if is_extended || name.starts_with("hugepages-") {
                    check.that(
                        limit.is_some_and(|limit| limit.nanos == amount.nanos),
                        name,
                        "must equal its limit",
                        "set both to the same",
                    );
                } else if let Some(limit) = limit.filter(|limit| limit.nanos < amount.nanos) {
                    check.that(
                        false,
                        name,
                        &format!("is above its limit of {limit}"),
                        "lower the request, or raise the limit",
                    );
                }
            });
        }
    }
    check.each("claims", &resources.claims, |check, claim| {
        if !items(&pod.resource_claims).iter().any(|declared| declared.name == claim.name) {
            let hint = "remove it, or add it to the pod's `resourceClaims` with `offprint.dev/patches`";
            check.flag(codes::MISSING_REFERENCE, "name", "names a claim that the pod does not declare", hint);
        }
    });
}

fn huge_pages(check: &mut Checker<'_>, name: &str, size: &str, amount: Amount, all: &ResourceRequirements) {
    let is_whole = Amount::parse(size).is_some_and(|page| page.nanos > 0 && amount.nanos % page.nanos == 0);
    check.that(is_whole, name, "is not a whole number of pages", "write it like `hugepages-2Mi: 512Mi`");
    let mut names = all.limits.iter().chain(&all.requests).flat_map(|list| list.keys());
    let has_base = names.any(|name| name == "cpu" || name == "memory");
    check.that(has_base, name, "needs `cpu` or `memory` beside it", "add one of them");
}

fn mount(check: &mut Checker<'_>, mount: &VolumeMount, container: &Container, volumes: &HashSet<&str>) {
    if !volumes.contains(mount.name.as_str()) {
        let mut names: Vec<&str> = volumes.iter().copied().collect();
        names.sort_unstable();
        let hint = match closest(&mount.name, names.iter().copied()) {
            Some(name) => format!("did you mean {}?", quoted(name)),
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
    check.optional_one_of("recursiveReadOnly", &mount.recursive_read_only, &["Disabled", "IfPossible", "Enabled"]);
    let is_recursive = matches!(given(&mount.recursive_read_only), Some("IfPossible" | "Enabled"));
    check.that(!is_recursive || mount.read_only == Some(true), "recursiveReadOnly", "needs `readOnly: true`", "add it");
    check.optional_one_of("mountPropagation", &mount.mount_propagation, &["None", "HostToContainer", "Bidirectional"]);
    let is_privileged = container.security_context.as_ref().is_some_and(|context| context.privileged == Some(true));
    let is_both_ways = given(&mount.mount_propagation) == Some("Bidirectional");
    check.that(
        is_privileged || !is_both_ways,
        "mountPropagation",
        "needs a privileged container",
        "use `HostToContainer`",
    );
}

fn security(check: &mut Checker<'_>, context: &SecurityContext, pod: &PodSpec) {
    check.optional_one_of("procMount", &context.proc_mount, &["Default", "Unmasked"]);
    let is_unmasked = given(&context.proc_mount) == Some("Unmasked");
    check.that(
        !is_unmasked || pod.host_users == Some(false),
        "procMount",
        "needs `hostUsers: false` on the pod",
        "remove it",
    );
    check.between("runAsUser", context.run_as_user, IDS);
    check.between("runAsGroup", context.run_as_group, IDS);
    let contradicts = context.run_as_non_root == Some(true) && context.run_as_user == Some(0);
    check.that(
        !contradicts,
        "runAsUser",
        "is root under `runAsNonRoot`",
        "the kubelet would never start it: change one of them",
    );
    check.within("seccompProfile", &context.seccomp_profile, seccomp);
    check.within("appArmorProfile", &context.app_armor_profile, |check, it| {
        profile(check, &it.type_, &it.localhost_profile)
    });
    if context.allow_privilege_escalation == Some(false) {
        let complaint = "cannot go with `allowPrivilegeEscalation: false`";
        check.that(context.privileged != Some(true), "privileged", complaint, "change one of them");
        check.within("capabilities", &context.capabilities, |check, capabilities| {
            check.each("add", &capabilities.add, |check, name| {
                check.that(name != "CAP_SYS_ADMIN", "", complaint, "write `SYS_ADMIN`")
            });
        });
    }
}
