//! Applies the stacked profiles to a pod template, as the operator's `RenderOnTemplate` does.

use std::collections::{BTreeMap, HashMap};

use k8s_openapi::api::core::v1::{
    Affinity, Container, ContainerPort, LocalObjectReference, PodSpec, PodTemplateSpec, ResourceRequirements,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::super::codes::PROFILE_CLEARS;
use super::lists::{append, mount_key, overlay, toleration_key, upsert};
use super::spec::{CommonPart, ContainerPart, PodPart};
use super::stack::{REMOVED, Stack, merged_resources, raised};
use crate::diagnostic::{codes, quoted};
use crate::input::Place;
use crate::k8s::quantity::nanos;
use crate::k8s::{Strings, given, items, list};
use crate::model::Context;

/// `at` is where the workload has its pod's spec.
pub(super) fn apply(cx: &mut Context<'_, '_>, stack: &Stack, template: &mut PodTemplateSpec, at: Place<'_>) {
    let mut metadata = template.metadata.take().unwrap_or_default();
    overlay(&mut metadata.labels, &stack.pod.labels);
    overlay(&mut metadata.annotations, &stack.pod.annotations);
    append(&mut metadata.owner_references, &stack.pod.owner_references);
    template.metadata = Some(metadata).filter(|it| *it != Default::default());

    let pod = template.spec.get_or_insert_default();
    to_pod(&mut Site { cx, at }, &stack.pod, pod);

    // The operator adds them in the order of a Go map. Here they come by name.
    let mut positions: HashMap<String, usize> = pod.containers.iter().map(|it| it.name.clone()).zip(0..).collect();
    let mut parts = Vec::new();
    for (name, part) in stack.containers.containers.iter().flatten() {
        let position = *positions.entry(name.clone()).or_insert_with(|| {
            pod.containers.push(Container { name: name.clone(), ..Container::default() });
            pod.containers.len() - 1
        });
        parts.push((position, part));
    }
    parts.extend(stack.containers.default.iter().map(|part| (0, part)).filter(|_| !pod.containers.is_empty()));
    if let Some(all) = &stack.containers.all {
        pod.containers.iter_mut().for_each(|container| to_any(all, container));
    }
    for (position, part) in parts {
        check_ports(cx, items(&part.ports), pod, at);
        to_container(&mut Site { cx, at: at.key("containers").index(position) }, part, &mut pod.containers[position]);
    }
}

/// A pod or container as the workload wrote it.
struct Site<'s, 'a, 'r> {
    cx: &'s mut Context<'a, 'r>,
    at: Place<'s>,
}

impl Site<'_, '_, '_> {
    /// Sets one field of a block. It warns if that takes away what the workload wrote and gives nothing back.
    fn set<T>(&mut self, key: &str, block: &str, field: &mut Option<T>, new: Option<T>) {
        let at = self.at.key(key);
        if field.is_some() && new.is_none() && at.node.is_some_and(|node| !node.is_blank()) {
            let message = format!("`{key}` is dropped, because a profile sets {block}");
            self.cx.flag(PROFILE_CLEARS, at, message, "set it in the profile, or remove it here");
        }
        *field = new;
    }
}

fn to_pod(site: &mut Site<'_, '_, '_>, part: &PodPart, pod: &mut PodSpec) {
    if part.sets_scheduling() {
        let kept = part.node_selector.iter().flatten().filter(|(_, value)| *value != REMOVED);
        let selector: Strings = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
        let selector = Some(selector).filter(|it| !it.is_empty());
        site.set("nodeSelector", "where the pod runs", &mut pod.node_selector, selector);
        pod.affinity = part.affinity.clone().filter(|it| *it != Affinity::default()).or(pod.affinity.take());
        upsert(&mut pod.tolerations, &part.tolerations, toleration_key);
        if let Some(name) = &part.scheduler_name {
            pod.scheduler_name = crate::k8s::text(name);
        }
    }
    let shared = [part.host_network, part.host_pid, part.host_ipc, part.share_process_namespace];
    if shared.iter().any(Option::is_some) {
        let fields = [
            ("hostNetwork", &mut pod.host_network),
            ("hostPID", &mut pod.host_pid),
            ("hostIPC", &mut pod.host_ipc),
            ("shareProcessNamespace", &mut pod.share_process_namespace),
        ];
        for ((key, field), new) in fields.into_iter().zip(shared) {
            field.take_if(|is_on| !*is_on);
            site.set(key, "which namespaces the pod shares", field, new);
        }
        // Go writes no plain `false`.
        for field in [&mut pod.host_network, &mut pod.host_pid, &mut pod.host_ipc] {
            field.take_if(|is_on| !*is_on);
        }
    }
    if part.sets_account() {
        let name = given(&part.service_account_name).map(str::to_owned);
        site.set("serviceAccountName", "`automountServiceAccountToken`", &mut pod.service_account_name, name);
        pod.automount_service_account_token =
            part.automount_service_account_token.or(pod.automount_service_account_token);
    }
    let secrets = items(&part.image_pull_secrets).iter().map(|name| LocalObjectReference { name: name.clone() });
    upsert(&mut pod.image_pull_secrets, &list(secrets), |secret| secret.name.clone());
    upsert(&mut pod.volumes, &part.volumes, |volume| volume.name.clone());
    pod.security_context = part.pod_security_context.clone().or(pod.security_context.take());
}

fn to_any(part: &CommonPart, container: &mut Container) {
    upsert(&mut container.env, &part.env, |variable| variable.name.clone());
    append(&mut container.env_from, &part.env_from);
    upsert(&mut container.volume_mounts, &part.volume_mounts, mount_key);
    container.security_context = part.security_context.clone().or(container.security_context.take());
}

fn to_container(site: &mut Site<'_, '_, '_>, part: &ContainerPart, container: &mut Container) {
    to_any(&part.common, container);
    if part.sets_command() {
        let block = "the container's `command`, `args` or `workingDir`";
        site.set("command", block, &mut container.command, list(items(&part.command).to_vec()));
        site.set("args", block, &mut container.args, list(items(&part.args).to_vec()));
        site.set("workingDir", block, &mut container.working_dir, given(&part.working_dir).map(str::to_owned));
    }
    if part.image.is_some() {
        container.image.clone_from(&part.image);
        let policy = part.image_pull_policy.map(|policy| format!("{policy:?}"));
        site.set("imagePullPolicy", "the container's `image`", &mut container.image_pull_policy, policy);
    }
    if let Some(resources) = &part.resources {
        let mut own = container.resources.take().unwrap_or_default();
        let at = site.at.key("resources");
        Site { cx: site.cx, at }.set("claims", "the container's `resources`", &mut own.claims, None);
        let ResourceRequirements { limits, requests, claims } = merged_resources(own, &raised(resources.clone()));
        let merged = ResourceRequirements { limits: above_zero(limits), requests: above_zero(requests), claims };
        container.resources = Some(merged).filter(|it| *it != ResourceRequirements::default());
    }
    let probes = [
        ("livenessProbe", &mut container.liveness_probe, &part.liveness_probe),
        ("readinessProbe", &mut container.readiness_probe, &part.readiness_probe),
        ("startupProbe", &mut container.startup_probe, &part.startup_probe),
    ];
    if probes.iter().any(|(.., new)| new.is_some()) {
        for (key, field, new) in probes {
            site.set(key, "another of the container's probes", field, new.clone());
        }
    }
    container.ports = list(items(&part.ports).to_vec()).or(container.ports.take());
    container.lifecycle = part.lifecycle.clone().or(container.lifecycle.take());
}

fn above_zero(amounts: Option<BTreeMap<String, Quantity>>) -> Option<BTreeMap<String, Quantity>> {
    let mut amounts = amounts?;
    amounts.retain(|_, quantity| nanos(quantity) != Some(0));
    Some(amounts).filter(|all| !all.is_empty())
}

/// The operator makes nothing if the pod has a port of the same name, even one that these would replace.
fn check_ports(cx: &mut Context<'_, '_>, added: &[ContainerPort], pod: &PodSpec, at: Place<'_>) {
    let taken = added.iter().filter_map(|port| given(&port.name)).find_map(|name| {
        pod.containers.iter().enumerate().find_map(|(position, container)| {
            let index = items(&container.ports).iter().position(|port| given(&port.name) == Some(name))?;
            Some((name, &container.name, at.key("containers").index(position).key("ports").index(index).key("name")))
        })
    });
    if let Some((name, container, at)) = taken {
        let message = format!(
            "a profile adds the port {}, and the container {} already has a port of that name",
            quoted(name),
            quoted(container)
        );
        cx.flag(codes::DUPLICATE, at, message, "name the port in one place only");
    }
}
