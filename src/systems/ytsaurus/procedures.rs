//! Builds the Jobs that drain, gate and deregister nodes, and names the script that restarts masters and tablet nodes.

use k8s_openapi::api::core::v1::{Container, PodSpec};

use super::mounts::Attachment;
use super::names::Component;
use super::paths;
use super::resolve::Cluster;
use super::server::Server;
use crate::diagnostic::Code;
use crate::k8s::pod::{config_map_volume, env, read_only, unexpanded};
use crate::k8s::{Resource, strings, text, words};
use crate::model::procedure::SCRIPTS_PATH;
use crate::model::{Fact, Object, Part, Procedure, Rule, Step, Task, Turn};

macro_rules! source {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/ytsaurus/procedures/", $name))
    };
}

macro_rules! files {
    ($main:literal) => {
        &[
            ($main, source!($main)),
            ("cluster.sh", source!("cluster.sh")),
            ("job.sh", source!("job.sh")),
            ("nodes.jq", source!("nodes.jq")),
        ]
    };
}

const RESTART: &str = "restart";
pub(super) const SCRIPTS: &[(&str, &str)] =
    &[(RESTART, concat!(source!("restart.sh"), "\n", source!("cluster.sh"), "\nmain\n"))];

const CLIENT_VOLUME: &str = "client-config";
const DRAINED: [Component; 2] = [Component::DataNode, Component::ExecNode];

/// A remote group has no masters to ask, and a shutdown would look like a change that removes every node.
fn has_procedures(cluster: &Cluster<'_, '_>) -> bool {
    cluster.spec.is_some() && cluster.common.maintenance.is_none()
}

/// Whether the drain can tell the group's nodes from those of others. On the host's network, an address names no pod.
pub(super) fn drains(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> bool {
    has_procedures(cluster) && !cluster.is_on_host_network(server)
}

/// What a group needs beside its StatefulSet until the drain is over.
pub(super) fn part_of(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Option<Part> {
    (has_procedures(cluster) && DRAINED.contains(&server.names.component)).then_some(Part::OutlastsDrain)
}

/// Has `diff` print the script with a danger of this code.
pub(super) fn restart_script(cluster: &Cluster<'_, '_>, code: Code) -> Option<Fact> {
    let names = |component| workloads(cluster, &[component]).join(" ");
    let rule = || {
        let variables =
            strings([("MASTERS", &names(Component::Master)), ("TABLET_NODES", &names(Component::TabletNode))]);
        Rule::Script { name: RESTART, variables }
    };
    has_procedures(cluster).then(|| Fact::new(code, rule()))
}

/// `objects` are the cluster's others, with their waves joined.
pub(super) fn of<'a>(cluster: &Cluster<'a, '_>, namespace: &'a str, objects: &[Object<'a>]) -> Vec<Object<'a>> {
    if !has_procedures(cluster) {
        return Vec::new();
    }
    let wave = |object: &Object<'_>| if let Step::Named { wave, .. } = object.step { Some(wave) } else { None };
    // Discovery is in the nodes' step, and is there even when the last group of nodes has left.
    let discovery = cluster.names(Component::Discovery).workload();
    let is_discovery =
        |it: &&Object<'_>| matches!(it.resource, Resource::StatefulSet(_)) && it.resource.name() == discovery;
    let Some(nodes) = objects.iter().find(is_discovery).and_then(wave) else { return Vec::new() };
    let last = objects.iter().filter_map(wave).max().unwrap_or(nodes);

    let masters = cluster.names(Component::Master);
    let mut printed = Vec::new();
    let mut add = |procedure: Procedure, files, wave, components: &[Component]| {
        let scripts = procedure.scripts(cluster.naming.cluster, namespace, files, cluster.at);
        let mut task = Task::new(procedure, masters.workload(), workloads(cluster, components));
        if procedure == Procedure::Deregister {
            task.turn = Turn::AfterPruning;
        }
        let mut job = scripts.job(&scripts.name, wave, pod(cluster, procedure), task);
        job.unread.extend([(masters.config_map(), paths::CLIENT_FILE), (masters.config_map(), "ytserver-master.yson")]);
        printed.extend([scripts.config_map(), job]);
    };
    add(Procedure::Drain, files!("drain.sh"), nodes - 1, &DRAINED);
    if cluster.servers_of(Component::DataNode).next().is_some() {
        add(Procedure::Gate, files!("gate.sh"), nodes - 1, &[Component::DataNode]);
    }
    let all = [Component::DataNode, Component::ExecNode, Component::TabletNode];
    add(Procedure::Deregister, files!("deregister.sh"), last + 1, &all);
    printed
}

fn workloads(cluster: &Cluster<'_, '_>, components: &[Component]) -> Vec<String> {
    let servers = components.iter().flat_map(|component| cluster.servers_of(*component));
    servers.map(|server| server.names.workload()).collect()
}

/// It reaches the masters as their own client does.
fn pod(cluster: &Cluster<'_, '_>, procedure: Procedure) -> PodSpec {
    let (common, naming, masters) = (cluster.common, cluster.naming, &cluster.servers[0]);
    let mut variables = vec![
        env("YT_DRIVER_CONFIG_PATH", &format!("{}/{}", paths::CONFIG, paths::CLIENT_FILE)),
        env("SERVICE_DOMAIN", &unexpanded(&format!("{}.svc.{}", naming.namespace, naming.domain))),
        env("MASTERS_SERVICE", &masters.names.service()),
    ];
    if procedure == Procedure::Gate {
        let services = Vec::from_iter(cluster.servers_of(Component::DataNode).map(|group| group.names.service()));
        variables.push(env("DATA_SERVICES", &services.join(" ")));
    }
    let mut container = Container {
        command: words(["/bin/bash", &format!("{SCRIPTS_PATH}/{}.sh", procedure.name())]),
        env: Some(variables),
        volume_mounts: Some(vec![read_only(CLIENT_VOLUME, paths::CONFIG)]),
        ..Container::default()
    };
    let mut volumes = vec![config_map_volume(CLIENT_VOLUME, &masters.names.config_map(), None)];
    let bus_client = Attachment::bus_client(common.native_transport.as_ref());
    for attachment in [Attachment::root_bundle(common), Attachment::ca_bundle(common), bus_client].into_iter().flatten()
    {
        attachment.mount_in(&mut container);
        volumes.push(*attachment.volume);
    }
    let on_host = cluster.is_on_host_network(masters);
    let dns_policy = masters.instance.pod.dns_policy.as_deref().or_else(|| cluster.spec?.pod.dns_policy.as_deref());
    PodSpec {
        containers: vec![container],
        dns_policy: dns_policy.or(on_host.then_some("ClusterFirstWithHostNet")).and_then(text),
        enable_service_links: Some(false),
        host_network: on_host.then_some(true),
        volumes: Some(volumes),
        ..PodSpec::default()
    }
}
