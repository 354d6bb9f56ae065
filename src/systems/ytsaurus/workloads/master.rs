//! Adds to a master's pod the uploader, sidecars, and its place on its hosts.

use k8s_openapi::api::core::v1::{
    Container, Lifecycle, NodeSelectorRequirement, NodeSelectorTerm, PodSpec, VolumeMount,
};

use super::pod::{CONFIG_TEMPLATE, token_env};
use super::{commands, containers};
use crate::k8s::pod::{container, empty_dir, env, exec_hook, mount, read_only};
use crate::k8s::{list, words};
use crate::model::Context;
use crate::systems::ytsaurus::mounts::{self, pod_env};
use crate::systems::ytsaurus::names::UPLOADER_SECRET;
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::{LocationType, MastersSpec};

pub(super) const UPLOADER: &str = "hydra-persistence-uploader";
const BINARIES: &str = "shared-binaries";

pub(super) fn complete(
    cx: &mut Context<'_, '_>,
    cluster: &Cluster<'_, '_>,
    server: &Server<'_, '_>,
    spec: &MastersSpec,
    pod: &mut PodSpec,
) {
    let main = &mut pod.containers[0];
    let client_config = format!("{}/{}", paths::CONFIG_TEMPLATE, paths::CLIENT_FILE);
    main.env.get_or_insert_default().push(env("YT_DRIVER_CONFIG_PATH", &client_config));
    if let Some(image) = server.uploader_image() {
        let hook = exec_hook(&["/bin/bash", "-c", &commands::share_binary()]);
        main.lifecycle = Some(Lifecycle { post_start: Some(hook), ..Lifecycle::default() });
        main.volume_mounts.get_or_insert_default().push(mount(BINARIES, commands::SHARED_BINARIES, ""));
        pod.containers.push(uploader(cluster, server, image));
        pod.volumes.get_or_insert_default().push(empty_dir(BINARIES));
    }
    pod.containers.extend(containers::read(cx, server.at, "sidecars", &spec.sidecars));
    pin(pod, &spec.host_address_label, &spec.connection.host_addresses);
}

fn uploader(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, image: &str) -> Container {
    let data = mounts::of_locations(server.instance, &[LocationType::MasterSnapshots, LocationType::MasterChangelogs]);
    let mut mounts = vec![read_only(CONFIG_TEMPLATE, paths::CONFIG)];
    mounts.extend(data.into_iter().map(|mount| VolumeMount { read_only: Some(true), ..mount }));
    mounts.push(mount(BINARIES, commands::SHARED_BINARIES, ""));
    let own = [token_env(UPLOADER_SECRET), env("YT_PROXY", &cluster.http_proxy_address())];
    Container {
        command: words(["/usr/bin/hydra_persistence_uploader"]),
        env: list(own.into_iter().chain(pod_env())),
        image_pull_policy: Some("IfNotPresent".to_owned()),
        volume_mounts: Some(mounts),
        ..container(UPLOADER, image)
    }
}

/// As the operator's `AddAffinity`, this adds a term: a node that fits one of the user's terms will do too.
pub(super) fn pin(pod: &mut PodSpec, label: &str, hosts: &[String]) {
    if hosts.is_empty() {
        return;
    }
    let requirement = NodeSelectorRequirement {
        key: if label.is_empty() { "kubernetes.io/hostname" } else { label }.to_owned(),
        operator: "In".to_owned(),
        values: Some(hosts.to_vec()),
    };
    let affinity = pod.affinity.get_or_insert_default().node_affinity.get_or_insert_default();
    let required = affinity.required_during_scheduling_ignored_during_execution.get_or_insert_default();
    required.node_selector_terms.push(NodeSelectorTerm { match_expressions: list([requirement]), match_fields: None });
}
