//! Adds to an exec node's pod its privileges, the user's containers, and the container runtime for jobs, which runs in
//! the `jobs` sidecar or beside the node itself.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Container, EnvVar, PodSpec, ResourceRequirements, SecurityContext, Volume};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::containers;
use super::pod::{private_file, resources, server_mounts};
use crate::diagnostic::{codes, quoted};
use crate::k8s::path;
use crate::k8s::pod::{config_map_volume, container, containers_mut, env, tcp_port};
use crate::k8s::quantity::{Amount, nanos};
use crate::k8s::{self, list, words};
use crate::model::Context;
use crate::systems::ytsaurus::mounts::{Attachment, pod_env};
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Cri, Server};
use crate::systems::ytsaurus::spec::{CriService, ExecNodesSpec};

pub(super) const JOBS: &str = "jobs";
pub(super) const CRI_METRICS: &str = "cri-metrics";

type Amounts = BTreeMap<String, Quantity>;

pub(super) fn complete(
    cx: &mut Context<'_, '_>,
    cluster: &Cluster<'_, '_>,
    server: &Server<'_, '_>,
    spec: &ExecNodesSpec,
    pod: &mut PodSpec,
) {
    let first = containers::read(cx, server.at, "initContainers", &spec.init_containers);
    pod.init_containers.get_or_insert_default().splice(..0, first);
    pod.containers.extend(containers::read(cx, server.at, "sidecars", &spec.sidecars));
    for container in containers_mut(pod) {
        container.security_context.get_or_insert_default().privileged.get_or_insert(spec.privileged);
    }

    let cri = Cri::of(spec);
    if let Some(jobs) = spec.job_resources.as_ref().filter(|_| !cri.as_ref().is_some_and(|cri| cri.is_isolated)) {
        pod.containers[0].resources = resources(&with_jobs(cx, server, jobs));
    }
    let Some(cri) = cri.filter(|cri| cri.service != CriService::None) else { return };
    let volumes = pod.volumes.get_or_insert_default();
    if cri.is_isolated {
        let mut sidecar = sidecar(cx, server, spec, &cri);
        host_runtime(server, &cri, &mut sidecar, volumes);
        if let Some(roots) = Attachment::root_bundle(cluster.common) {
            roots.mount_in(&mut sidecar);
        }
        pod.containers.push(sidecar);
    } else {
        host_runtime(server, &cri, &mut pod.containers[0], volumes);
    }
    for container in &mut pod.containers {
        container.env.get_or_insert_default().extend(tools_env(&cri));
    }
}

/// Gives the container that runs the runtime its config, its credentials and its port.
fn host_runtime(server: &Server<'_, '_>, cri: &Cri<'_>, host: &mut Container, volumes: &mut Vec<Volume>) {
    let credentials = cri.spec.image_pull_secret.as_ref().map(|secret| {
        let volume = private_file("image-pull-secret", &secret.name, ".dockerconfigjson", paths::PULL_SECRET_FILE);
        Attachment::new(volume, paths::PULL_SECRET)
    });
    let (name, path) = match cri.service {
        CriService::Crio => ("config-crio", paths::CRIO_CONFIG),
        _ => ("config-containerd", paths::CONTAINERD_CONFIG),
    };
    let config = Attachment::new(config_map_volume(name, &server.names.sidecar_config_map(JOBS), None), path);
    for attachment in credentials.into_iter().chain([config]) {
        attachment.mount_in(host);
        volumes.push(*attachment.volume);
    }
    if cri.monitoring_port != 0 {
        host.ports.get_or_insert_default().push(tcp_port(CRI_METRICS, cri.monitoring_port));
    }
}

fn sidecar(cx: &mut Context<'_, '_>, server: &Server<'_, '_>, spec: &ExecNodesSpec, cri: &Cri<'_>) -> Container {
    let (program, args) = if cri.service == CriService::Crio {
        ("crio", words(["--config", &path::join(paths::CRIO_CONFIG, paths::CRIO_FILE), "--config-dir", ""]))
    } else {
        ("containerd", words(["--config", &path::join(paths::CONTAINERD_CONFIG, paths::CONTAINERD_FILE)]))
    };
    let wrapper = list(cri.spec.entrypoint_wrapper.iter().cloned()).or_else(|| words(["tini", "--"]));
    let mut mounts = server_mounts(server);
    // The node mounts its jobs' tmpfs, and they reach the runtime by way of the host.
    for mount in mounts.iter_mut().filter(|mount| k8s::given(&mount.mount_propagation) == Some("Bidirectional")) {
        mount.mount_propagation = Some("HostToContainer".to_owned());
    }
    Container {
        command: list(wrapper.into_iter().flatten().chain([program.to_owned()])),
        args,
        env: list(pod_env().into_iter().chain(gpu_vendor(spec, cri).map(|vendor| env("YT_GPU_PROVIDER", vendor)))),
        resources: resources(&spec.job_resources.clone().unwrap_or_else(|| limits_alone(cx, server))),
        security_context: Some(SecurityContext { privileged: Some(true), ..SecurityContext::default() }),
        volume_mounts: Some(mounts),
        ..container(JOBS, server.image)
    }
}

/// For the GPU agent, which the node asks unless it is told of another source.
fn gpu_vendor(spec: &ExecNodesSpec, cri: &Cri<'_>) -> Option<&'static str> {
    let provider = spec.gpu_manager.as_ref().and_then(|manager| manager.gpu_info_provider.as_deref());
    let runtime = cri.runtime.filter(|_| provider.is_none_or(|provider| provider == "gpu_agent"))?;
    runtime.nvidia.as_ref().map(|_| "nvidia").or(runtime.metax.as_ref().map(|_| "metax"))
}

/// Lets `ctr` and `crictl` work in any of the pod's containers.
fn tools_env(cri: &Cri<'_>) -> Vec<EnvVar> {
    let (socket, mut variables) = (cri.socket(), Vec::new());
    if cri.service == CriService::Containerd {
        variables.extend([env("CONTAINERD_ADDRESS", &socket), env("CONTAINERD_NAMESPACE", "k8s.io")]);
    }
    variables.push(env("CONTAINER_RUNTIME_ENDPOINT", &format!("unix://{socket}")));
    variables
}

/// The node's limits, with a request of zero for each.
fn limits_alone(cx: &mut Context<'_, '_>, server: &Server<'_, '_>) -> ResourceRequirements {
    let limits = server.instance.resources.limits.clone();
    let mut request = |(name, limit): (&String, &Quantity)| {
        let is_exact = name.starts_with("hugepages-") || (name.contains('/') && !name.contains("kubernetes.io/"));
        if !is_exact || limit.0 == "0" {
            return (name.clone(), Quantity("0".to_owned()));
        }
        let message = format!("the `{JOBS}` sidecar would get this limit of {} with a request of 0", quoted(name));
        let hint = "Kubernetes requires the two to be equal: set `jobResources`, which sizes the sidecar";
        cx.flag(codes::INVALID_VALUE, server.at.key("resources").key("limits").key(name), message, hint);
        (name.clone(), limit.clone())
    };
    let requests = limits.as_ref().map(|limits| limits.iter().map(&mut request).collect());
    ResourceRequirements { limits, requests, claims: None }
}

/// The node's resources with its jobs' added, or without them if the sum is reported as impossible.
fn with_jobs(cx: &mut Context<'_, '_>, server: &Server<'_, '_>, jobs: &ResourceRequirements) -> ResourceRequirements {
    let node = &server.instance.resources;
    let (requests, limits) = (sum(&node.requests, &jobs.requests), sum(&node.limits, &jobs.limits));
    let excess = requests.iter().flatten().find_map(|(name, request)| {
        let limit = limits.as_ref()?.get(name)?;
        (nanos(request)? > nanos(limit)?).then_some((name, &request.0, &limit.0))
    });
    if let Some((name, request, limit)) = excess {
        let name = quoted(name);
        let message =
            format!("with `jobResources` added, the node requests {request} of {name}, over its limit of {limit}");
        let hint =
            "without a sidecar, jobs run in the node's container: set a limit in both `resources` and `jobResources`";
        cx.flag(codes::INVALID_VALUE, server.at.key("jobResources"), message, hint);
        return node.clone();
    }
    ResourceRequirements { requests, limits, claims: node.claims.clone() }
}

fn sum(first: &Option<Amounts>, second: &Option<Amounts>) -> Option<Amounts> {
    let mut total = first.clone().unwrap_or_default();
    for (name, more) in second.iter().flatten() {
        let added = total.get(name).and_then(Amount::of).filter(|so_far| so_far.nanos != 0).zip(Amount::of(more));
        let added = added.map(|(mut so_far, more)| {
            so_far.nanos += more.nanos;
            so_far.into()
        });
        total.insert(name.clone(), added.unwrap_or_else(|| more.clone()));
    }
    Some(total).filter(|total| !total.is_empty())
}
