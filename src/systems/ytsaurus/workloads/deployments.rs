//! Builds a Deployment, a Service and a ConfigMap for the web interface and for strawberry.

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::api::core::v1::{
    Container, EmptyDirVolumeSource, EnvFromSource, PodSpec, SecretEnvSource, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::configured;
use super::pod::{CONFIG, attach};
use super::services::{exposed, service};
use crate::k8s::path;
use crate::k8s::pod::{
    config_map_volume, container, env, http_probe, mount, read_only, secret_volume, tcp_port, tcp_probe, template,
    volume,
};
use crate::k8s::{self, list, words};
use crate::model::{Context, Object};
use crate::systems::ytsaurus::config::{self, Overrides};
use crate::systems::ytsaurus::mounts::{Attachment, pod_env};
use crate::systems::ytsaurus::names::{Component, Names};
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::spec::{PodSettings, Shutdown, StrawberrySpec, UiSpec, YtsaurusSpec};
use crate::systems::ytsaurus::steps::Phase;

const PORT: i32 = 80;

pub(super) fn of<'a>(
    cx: &mut Context<'a, '_>,
    cluster: &Cluster<'a, '_>,
    spec: &YtsaurusSpec,
    overrides: &mut Overrides<'a>,
) -> Vec<Object<'a>> {
    let shutdown = spec.common.maintenance.as_ref().map(|maintenance| maintenance.shutdown);
    let ui = spec.ui.as_ref().map(|ui| {
        let names = cluster.names(Component::Ui);
        let is_stopped = matches!(shutdown, Some(Shutdown::ExceptMasters | Shutdown::Everything));
        let (replicas, pod) = (if is_stopped { 0 } else { ui.instance_count }, ui_pod(spec, ui, &names));
        let deployment = deployment(spec, &names, "ytsaurus-ui-deployment", replicas, &ui.pod, pod);
        let service = service(&names, "ytsaurus-ui", &ui.service_type, vec![exposed("http", PORT, ui.http_node_port)]);
        (names, cluster.at.key("ui"), config::ui(cluster, ui), deployment, service)
    });
    let strawberry = spec.strawberry.as_ref().map(|strawberry| {
        let names = cluster.names(Component::Strawberry);
        let pod = strawberry_pod(spec, strawberry, &names);
        let replicas = shutdown.is_none().into();
        let deployment = deployment(spec, &names, "strawberry-controller", replicas, &strawberry.pod, pod);
        let service = service(&names, "strawberry", "ClusterIP", vec![exposed("http", PORT, None)]);
        (names, cluster.at.key("strawberry"), config::strawberry(cluster, strawberry), deployment, service)
    });
    let mut objects = Vec::new();
    for (names, at, files, deployment, service) in ui.into_iter().chain(strawberry) {
        let step = Phase::of(names.component).step();
        objects.push(configured(cx, overrides, &names, &names.config_map(), files, at));
        objects.extend([Object::new(service, step.clone(), at), Object::new(deployment, step, at)]);
    }
    objects
}

fn deployment(
    spec: &YtsaurusSpec,
    names: &Names<'_>,
    name: &str,
    replicas: i32,
    settings: &PodSettings,
    pod: PodSpec,
) -> Deployment {
    let pod = PodSpec {
        image_pull_secrets: spec.common.image_pull_secrets.clone(),
        node_selector: settings.node_selector_or(None),
        tolerations: settings.tolerations_or(None),
        ..pod
    };
    let spec = DeploymentSpec {
        replicas: Some(replicas),
        selector: k8s::selector(names.selector()),
        template: template(Some(names.labels()), names.annotations(), pod),
        ..DeploymentSpec::default()
    };
    Deployment { metadata: names.metadata(name), spec: Some(spec), status: None }
}

fn ui_pod(spec: &YtsaurusSpec, ui: &UiSpec, names: &Names<'_>) -> PodSpec {
    let image = ui.image_in(spec);
    let file = |folder: &str, name: &str| VolumeMount {
        sub_path: Some(name.to_owned()),
        ..read_only(CONFIG, &format!("{folder}/{name}"))
    };
    let mounts = vec![
        file("/opt/app", "clusters-config.json"),
        file("/opt/app/dist/server/configs/custom", "common.js"),
        read_only("vault", "/vault"),
        mount("secrets", "/opt/app/secrets", ""),
    ];
    let trusted = Attachment::root_bundle(&spec.common)
        .map(|bundle| (bundle, path::join(paths::CA_ROOT_BUNDLE, paths::CA_ROOT_BUNDLE_FILE)))
        .or_else(|| Some((Attachment::ca_bundle(&spec.common)?, path::join(paths::CA_BUNDLE, paths::CA_BUNDLE_FILE))));
    let mut variables = vec![
        env("YT_AUTH_CLUSTER_ID", names.base.cluster),
        env("ALLOW_PASSWORD_AUTH", "1"),
        env("APP_INSTALLATION", "custom"),
    ];
    variables.extend(ui.use_insecure_cookies.then(|| env("YT_AUTH_ALLOW_INSECURE", "1")));
    variables.extend(trusted.as_ref().map(|(_, file)| env("NODE_EXTRA_CA_CERTS", file)));
    variables.extend(ui.extra_env_variables.iter().cloned().chain(pod_env()));

    let small = EmptyDirVolumeSource { size_limit: Some(Quantity("1Mi".to_owned())), medium: None };
    let mut pod = PodSpec {
        init_containers: list([Container {
            command: words(["bash", "-c", "cp /vault/yt-interface-secret.json /opt/app/secrets"]),
            env: Some(pod_env()),
            volume_mounts: Some(mounts.clone()),
            ..container("prepare-secret", image)
        }]),
        containers: vec![Container {
            command: words(["supervisord"]),
            env: Some(variables),
            ports: list([tcp_port("http", PORT)]),
            readiness_probe: Some(http_probe("/readyz", PORT)),
            volume_mounts: Some(mounts),
            ..container("yt-ui", image)
        }],
        volumes: list([
            config_map_volume(CONFIG, &names.config_map(), None),
            secret_volume("vault", &names.secret()),
            Volume { empty_dir: Some(small), ..volume("secrets") },
        ]),
        ..PodSpec::default()
    };
    attach(&mut pod, trusted.map(|(bundle, _)| bundle));
    pod
}

fn strawberry_pod(spec: &YtsaurusSpec, strawberry: &StrawberrySpec, names: &Names<'_>) -> PodSpec {
    let config = format!("{}/{}.yson", paths::CONFIG, names.component.traits().kebab);
    let mut command = vec!["/usr/bin/chyt-controller", "run", "--config-path", &config];
    command.extend(strawberry.log_to_stderr.then_some("--log-to-stderr"));
    let token = SecretEnvSource { name: names.secret(), optional: None };
    let mut pod = PodSpec {
        containers: vec![Container {
            command: words(command),
            env: Some(pod_env()),
            env_from: list([EnvFromSource { secret_ref: Some(token), ..EnvFromSource::default() }]),
            ports: list([tcp_port("http", PORT)]),
            readiness_probe: Some(tcp_probe(PORT)),
            volume_mounts: list([mount(CONFIG, paths::CONFIG, "")]),
            ..container("strawberry", strawberry.image_in(spec))
        }],
        volumes: list([config_map_volume(CONFIG, &names.config_map(), None)]),
        ..PodSpec::default()
    };
    let (common, transport) = (&spec.common, spec.common.native_transport.as_ref());
    attach(&mut pod, Attachment::root_bundle(common));
    attach(&mut pod, Attachment::ca_bundle(common));
    attach(&mut pod, Attachment::bus_client(transport));
    attach(&mut pod, Attachment::bus_server(transport));
    pod
}
