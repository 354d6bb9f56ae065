//! Builds a server's pod: its container, the two that prepare for it, and timbertruck.

use k8s_openapi::api::core::v1::{
    Container, ContainerPort, EnvVar, HTTPGetAction, KeyToPath, PodSpec, Probe, ResourceRequirements,
    SecretVolumeSource, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{commands, exec, master};
use crate::k8s::pod::{config_map_volume, container, empty_dir, env, mount, read_only, secret_env, tcp_port, volume};
use crate::k8s::{self, list, words};
use crate::model::Context;
use crate::systems::ytsaurus::mounts::{self, Attachment, pod_env};
use crate::systems::ytsaurus::names::{Component, INTERNAL_RPC_PORT, KAFKA_PORT, TIMBERTRUCK_SECRET, TOKEN_KEY};
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Delivery, Role, Server};
use crate::systems::ytsaurus::spec::{LocationType, YqlAgentsSpec};

pub(super) const CONFIG: &str = "config";
pub(super) const CONFIG_TEMPLATE: &str = "config-template";
pub(super) const TIMBERTRUCK: &str = "timbertruck";
const TIMBERTRUCK_CONFIG: &str = "timbertruck-config";

pub(super) fn of(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> PodSpec {
    let mut pod = shared(cluster, server);
    match server.role {
        Role::Master(spec) => master::complete(cx, cluster, server, spec, &mut pod),
        Role::MasterCache(spec) => master::pin(&mut pod, &spec.host_addresses_label, &spec.host_addresses),
        Role::ExecNode(spec) => exec::complete(cx, cluster, server, spec, &mut pod),
        Role::HttpProxy(spec) => {
            attach(&mut pod, Attachment::secret("https-secret", paths::HTTPS_SECRET, &spec.transport.https_secret));
        }
        Role::RpcProxy(spec) => {
            attach(&mut pod, Attachment::secret("rpc-secret", paths::RPC_SECRET, &spec.transport.tls_secret));
        }
        Role::YqlAgent(spec) => complete_yql_agent(cluster, server, spec, &mut pod),
        _ => {}
    }
    pod
}

/// Adds the volume, and mounts it in the first container.
pub(super) fn attach(pod: &mut PodSpec, attachment: Option<Attachment>) {
    if let Some(attachment) = attachment {
        attachment.mount_in(&mut pod.containers[0]);
        pod.volumes.get_or_insert_default().push(*attachment.volume);
    }
}

pub(super) fn resources(given: &ResourceRequirements) -> Option<ResourceRequirements> {
    Some(given).filter(|given| **given != ResourceRequirements::default()).cloned()
}

/// The user's mounts, then the config before and after it is filled in.
pub(super) fn server_mounts(server: &Server<'_, '_>) -> Vec<VolumeMount> {
    let own = [read_only(CONFIG_TEMPLATE, paths::CONFIG_TEMPLATE), mount(CONFIG, paths::CONFIG, "")];
    server.instance.volume_mounts.iter().cloned().chain(own).collect()
}

pub(super) fn token_env(secret: &str) -> EnvVar {
    secret_env("YT_TOKEN", secret, TOKEN_KEY)
}

/// What the pods of all servers have.
fn shared(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> PodSpec {
    let (names, instance, common) = (&server.names, server.instance, cluster.common);
    let (own, fallback) = (&instance.pod, cluster.spec.map(|spec| &spec.pod));
    let like_server = |name: &str, command| Container {
        command,
        env: Some(pod_env()),
        resources: resources(&instance.resources),
        volume_mounts: Some(server_mounts(server)),
        ..container(name, server.image)
    };
    let file = names.config_file();
    let start = [binary(names.component), "--config".to_owned(), format!("{}/{file}", paths::CONFIG)];
    let mut containers = vec![Container {
        ports: Some(ports(cluster, server)),
        readiness_probe: Some(readiness_probe(server)),
        ..like_server("ytserver", list(instance.entrypoint_wrapper.iter().cloned().chain(start)))
    }];
    let mut volumes = Vec::with_capacity(instance.volumes.len() + 2);
    volumes.extend(instance.volumes.iter().map(mounts::volume_of));
    volumes.push(config_map_volume(CONFIG_TEMPLATE, &names.config_map(), None));
    volumes.push(empty_dir(CONFIG));

    let mut fill = commands::fill_config(paths::CONFIG_TEMPLATE, &file);
    let mut fill_mounts = server_mounts(server);
    if let Some(delivery) = &server.delivery {
        fill = format!("{fill} &&\n{}", commands::fill_config(paths::TIMBERTRUCK_CONFIG, &names.timbertruck_file()));
        fill_mounts.push(read_only(TIMBERTRUCK_CONFIG, paths::TIMBERTRUCK_CONFIG));
        containers.push(timbertruck(server, delivery));
    }
    let init_containers = vec![
        like_server("prepare-locations", words(["bash", "-xc", &commands::make_folders(&instance.locations)])),
        Container {
            volume_mounts: Some(fill_mounts),
            ..like_server("postprocess-config", words(["bash", "-xc", &fill]))
        },
    ];

    let host_network = cluster.is_on_host_network(server);
    let dns_policy = own.dns_policy.as_ref().or(fallback.and_then(|it| it.dns_policy.as_ref()));
    let mut pod = PodSpec {
        affinity: instance.affinity.clone(),
        containers,
        dns_config: own.dns_config.as_ref().or(fallback.and_then(|it| it.dns_config.as_ref())).cloned(),
        dns_policy: k8s::text(dns_policy.map_or(if host_network { "ClusterFirstWithHostNet" } else { "" }, |it| it)),
        enable_service_links: Some(false),
        host_network: host_network.then_some(true),
        image_pull_secrets: common.image_pull_secrets.clone(),
        init_containers: Some(init_containers),
        node_selector: own.node_selector_or(fallback),
        runtime_class_name: own.runtime_class_name.clone().or_else(|| fallback?.runtime_class_name.clone()),
        set_hostname_as_fqdn: Some(cluster.has_full_host_name(server)),
        termination_grace_period_seconds: own
            .termination_grace_period_seconds
            .or_else(|| fallback?.termination_grace_period_seconds),
        tolerations: own.tolerations_or(fallback),
        volumes: Some(volumes),
        ..PodSpec::default()
    };
    if let Some(roots) = Attachment::root_bundle(common) {
        k8s::pod::containers_mut(&mut pod).for_each(|container| roots.mount_in(container));
        pod.volumes.get_or_insert_default().push(*roots.volume);
    }
    attach(&mut pod, Attachment::ca_bundle(common));
    attach(&mut pod, Attachment::bus_server(server.transport));
    attach(&mut pod, Attachment::bus_client(server.transport));
    if server.delivery.is_some() {
        let config = config_map_volume(TIMBERTRUCK_CONFIG, &names.sidecar_config_map(TIMBERTRUCK), None);
        pod.volumes.get_or_insert_default().push(config);
    }
    pod
}

fn binary(component: Component) -> String {
    let name = match component {
        Component::DataNode | Component::ExecNode | Component::TabletNode => "node",
        Component::RpcProxy => "proxy",
        _ => component.traits().kebab,
    };
    format!("/usr/bin/ytserver-{name}")
}

fn ports(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Vec<ContainerPort> {
    let (features, rpc) = (cluster.common.features, server.names.component.traits().rpc_port);
    let mut ports = vec![("metrics", server.monitoring_port)];
    match server.role {
        Role::TcpProxy(_) => {}
        Role::RpcProxy(_) if features.rpc_proxy_have_public_address => {
            ports.extend([("rpc", INTERNAL_RPC_PORT), ("public-rpc", rpc)]);
        }
        Role::KafkaProxy(_) => ports.extend([("rpc", rpc), ("kafka", KAFKA_PORT)]),
        Role::HttpProxy(spec) => {
            ports.extend([("rpc", rpc), ("http", spec.http_port), ("https", spec.https_port)]);
            if features.http_proxy_have_chyt_address {
                ports.extend([("chyt-http", spec.chyt_http_port()), ("chyt-https", spec.chyt_https_port())]);
            }
        }
        _ => ports.push(("rpc", rpc)),
    }
    ports.into_iter().map(|(name, port)| tcp_port(name, port)).collect()
}

fn readiness_probe(server: &Server<'_, '_>) -> Probe {
    let (path, port) = match server.role {
        Role::HttpProxy(spec) => ("/ping", IntOrString::Int(spec.http_port)),
        _ => ("/orchid/service", IntOrString::String("metrics".to_owned())),
    };
    let (params, set) = (&server.instance.readiness_probe_params, |number: i32| (number != 0).then_some(number));
    Probe {
        http_get: Some(HTTPGetAction { path: Some(path.to_owned()), port, ..HTTPGetAction::default() }),
        initial_delay_seconds: set(params.initial_delay_seconds),
        timeout_seconds: set(params.timeout_seconds),
        period_seconds: set(params.period_seconds),
        success_threshold: set(params.success_threshold),
        failure_threshold: set(params.failure_threshold),
        ..Probe::default()
    }
}

fn timbertruck(server: &Server<'_, '_>, delivery: &Delivery<'_>) -> Container {
    let own = [read_only(TIMBERTRUCK_CONFIG, paths::TIMBERTRUCK_CONFIG), mount(CONFIG, paths::CONFIG, "")];
    Container {
        command: words(["bash", "-c", &commands::timbertruck(&server.names.timbertruck_file())]),
        env: list([token_env(TIMBERTRUCK_SECRET)].into_iter().chain(pod_env())),
        image_pull_policy: Some("IfNotPresent".to_owned()),
        volume_mounts: list(mounts::of_locations(server.instance, &[LocationType::Logs]).into_iter().chain(own)),
        ..container(TIMBERTRUCK, delivery.image)
    }
}

/// A volume with one key of a Secret, in a file that only its owner reads.
pub(super) fn private_file(name: &str, secret: &str, key: &str, file: &str) -> Volume {
    let items = list([KeyToPath { key: key.to_owned(), path: file.to_owned(), mode: Some(0o400) }]);
    let source = SecretVolumeSource { secret_name: Some(secret.to_owned()), items, ..SecretVolumeSource::default() };
    Volume { secret: Some(source), ..volume(name) }
}

fn complete_yql_agent(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &YqlAgentsSpec, pod: &mut PodSpec) {
    let token = |name, secret: String, path| Attachment::new(private_file(name, &secret, TOKEN_KEY, "token"), path);
    attach(pod, Some(token("yql-agent-secret", server.names.secret(), "/var/run/secrets/yql-agent-secret")));
    if spec.dq_engine.is_some() {
        let secret = server.names.sidecar_secret("exec");
        attach(pod, Some(token("yql-agent-exec-secret", secret, "/var/run/secrets/yql-agent-exec-secret")));
    }
    let (v4, v6) = (cluster.common.use_ipv4, cluster.common.use_ipv6);
    let forced = [("YT_FORCE_IPV4", v4 && !v6), ("YT_FORCE_IPV6", v6 && !v4)];
    let variables = forced.map(|(name, is_forced)| env(name, if is_forced { "1" } else { "0" }));
    pod.containers[0].env.get_or_insert_default().extend(variables);
}
