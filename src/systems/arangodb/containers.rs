//! Builds a group's containers once, and gives each member its own copy.

use k8s_openapi::api::core::v1::{ConfigMapEnvSource, Container, EnvFromSource, EnvVar, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::members::Member;
use super::names::{Role, SERVER};
use super::resolve::{Cluster, Group};
use super::volumes::{DATA_PATH, TOOLS_PATH, data_mount, server_mounts, tools_mount};
use super::{access, args, exporter, license, probes, resources, scheduling, upgrade};
use crate::k8s::pod::{container, env, field_env, tcp_port};
use crate::k8s::{given, items, list, text, words};
use crate::model::Context;

/// The operator's program, in its own image.
const OPERATOR: &str = "/usr/bin/arangodb_operator";
const WAIT_ALONE: &str = include_str!("../../../templates/arangodb/wait-alone.sh");

/// A group's containers, less what names a member.
pub(super) struct Containers {
    options: args::Options,
    /// arangod as an init container runs it: with no probes.
    arangod: Container,
    server: Container,
    copy_tools: Container,
    uuid: Container,
    /// The exporter and the sidecars.
    pub others: Vec<Container>,
}

impl Containers {
    pub fn of(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>, group: &Group<'_>) -> Containers {
        let arangod = arangod(cx, cluster, group);
        let mut server = probes::added(cx, cluster, group, arangod.clone());
        // The operator has the shards handed over before a restart. Here the server does it.
        let resigns = (group.role == Role::DbServer).then_some("--cluster.resign-leadership-on-shutdown=true");
        server.args = list(resigns.into_iter().chain(upgrade::server_option(cluster, group)).map(str::to_owned));
        server.env.get_or_insert_default().extend(access::password_variable(cluster, group));

        let tool = |name, own| Container {
            resources: resources::raised(own, &arangod.resources),
            security_context: arangod.security_context.clone(),
            ..container(name, cluster.operator_image)
        };
        let own = resources::of_container(cx, &cluster.spec.lifecycle.resources, cluster.at.key("lifecycle"), &[]);
        let copy_tools = Container {
            command: words([OPERATOR, "lifecycle", "copy", "--target", TOOLS_PATH]),
            image_pull_policy: text("IfNotPresent"),
            volume_mounts: list([tools_mount()]),
            ..tool("init-lifecycle", own)
        };
        let little = [("cpu", "100m"), ("memory", "50Mi")].map(|(name, it)| (name.to_owned(), Quantity(it.to_owned())));
        let little =
            ResourceRequirements { limits: Some(little.clone().into()), requests: Some(little.into()), claims: None };
        let uuid = Container {
            env: list([env("MY_POD_NAMESPACE", cluster.names.namespace)]),
            volume_mounts: list([data_mount()]),
            ..tool("uuid", Some(little))
        };

        let sidecars = group.spec.sidecars.iter().map(|own| sidecar(group, own));
        let others = exporter::container(cx, cluster, group).into_iter().chain(sidecars).collect();
        Containers { options: args::of_group(cluster, group), arangod, server, copy_tools, uuid, others }
    }

    /// The member's init containers, and its containers.
    pub fn for_member(&self, cluster: &Cluster<'_>, group: &Group<'_>, member: &Member) -> [Vec<Container>; 2] {
        let command = args::command(cluster, group, member, self.options.clone());
        let arangod = |name: &str, more: &[&str]| Container {
            name: name.to_owned(),
            command: words(command.iter().map(String::as_str).chain(more.iter().copied())),
            ..self.arangod.clone()
        };
        let own = &group.spec.init_containers.containers;
        let mut first = Vec::with_capacity(own.len() + 5);
        first.push(self.wait_alone(cluster, member));
        first.extend_from_slice(own);
        first.push(self.copy_tools.clone());
        // Never `--require`, which the operator adds once a DB-Server has run: that would restart it.
        let (uuid, engine) = (format!("{DATA_PATH}/UUID"), format!("{DATA_PATH}/ENGINE"));
        let marks =
            ["--uuid-path", &uuid, "--engine-path", &engine, "--uuid", &member.id, "--engine", cluster.engine()];
        first.push(Container { command: words([OPERATOR, "uuid"].into_iter().chain(marks)), ..self.uuid.clone() });
        first.extend(upgrade::init_options(cluster, group).map(|options| arangod("upgrade", &options)));
        if group.role.has_data() {
            first.push(arangod("version-check", &["--database.check-version=true"]));
        }
        let server = Container { command: Some(command), ..self.server.clone() };
        [first, [server].into_iter().chain(self.others.iter().cloned()).collect()]
    }

    /// A ReplicaSet starts the next pod while an evicted one still stops, and a member that stops takes
    /// its ID out of the agency.
    fn wait_alone(&self, cluster: &Cluster<'_>, member: &Member) -> Container {
        let host = cluster.names.pod_host(&member.name);
        Container {
            command: shell(WAIT_ALONE),
            env: list([env("MEMBER_DNS_NAME", &host), field_env("POD_IPS", "status.podIPs")]),
            resources: self.copy_tools.resources.clone(),
            security_context: self.copy_tools.security_context.clone(),
            ..container("wait-alone", cluster.operator_image)
        }
    }
}

/// The command that runs `script`. Its comments are left out, so that rewording one restarts nothing.
pub(super) fn shell(script: &str) -> Option<Vec<String>> {
    let code: String = script.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect();
    words(["sh", "-c", &code])
}

/// A container of the server's image.
pub(super) fn of_image(name: &str, cluster: &Cluster<'_>, group: &Group<'_>) -> Container {
    Container {
        image_pull_policy: Some(cluster.image.pull_policy.clone()),
        security_context: scheduling::security(group),
        ..container(name, &cluster.image.reference)
    }
}

fn arangod(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>, group: &Group<'_>) -> Container {
    let features = ConfigMapEnvSource { name: "arangodb-operator-feature-config-map".to_owned(), optional: Some(true) };
    Container {
        env: Some(variables(cluster, group)),
        env_from: list([EnvFromSource { config_map_ref: Some(features), ..EnvFromSource::default() }]),
        ports: list([tcp_port(SERVER, group.port().into())]),
        resources: resources::of_container(cx, &group.spec.resources, group.at, &resources::OF_CLAIMS),
        volume_mounts: Some(server_mounts(cluster, group)),
        ..of_image(SERVER, cluster, group)
    }
}

fn whereabouts() -> [EnvVar; 4] {
    [
        field_env("MY_POD_NAME", "metadata.name"),
        field_env("MY_POD_NAMESPACE", "metadata.namespace"),
        field_env("MY_NODE_NAME", "spec.nodeName"),
        field_env("NODE_NAME", "spec.nodeName"),
    ]
}

fn variables(cluster: &Cluster<'_>, group: &Group<'_>) -> Vec<EnvVar> {
    let spec = &group.spec;
    let limit = |name, is_told| resources::limit(&spec.resources, name).filter(|_| is_told != Some(false));
    let mut all = Vec::from_iter(license::variable(cluster));
    all.extend(whereabouts());
    if let Some(bytes) = limit("memory", spec.override_detected_total_memory) {
        // In floating point, as `CalculateMemoryReservation` has it.
        let bytes = match spec.memory_reservation.unwrap_or(0).clamp(0, 50) {
            0 => bytes,
            percent => (bytes as f64 * ((100 - percent) as f64 / 100.0)) as i128,
        };
        all.push(env("ARANGODB_OVERRIDE_DETECTED_TOTAL_MEMORY", &bytes.to_string()));
    }
    if let Some(cores) = limit("cpu", spec.override_detected_number_of_cores) {
        all.push(env("ARANGODB_OVERRIDE_DETECTED_NUMBER_OF_CORES", &cores.to_string()));
    }
    all.extend(spec.envs.iter().map(|own| EnvVar { value: given(&own.value).and_then(text), ..env(&own.name, "") }));
    all.extend([
        env("ARANGODB_OVERRIDE_SERVER_GROUP", group.role.name()),
        env("ARANGODB_OVERRIDE_DEPLOYMENT_MODE", cluster.spec.mode.name()),
        env("ARANGODB_OVERRIDE_VERSION", &cluster.image.version.to_string()),
        env("ARANGODB_OVERRIDE_ENTERPRISE", &cluster.image.is_enterprise.to_string()),
    ]);
    all.extend(spec.port.map(|port| env("ARANGODB_SERVER_PORT", &port.to_string())));
    all
}

/// A core sidecar with no `preStop` gets what the operator's hook needs, though not the hook.
fn sidecar(group: &Group<'_>, own: &Container) -> Container {
    let mut sidecar = own.clone();
    let has_hook = own.lifecycle.as_ref().is_some_and(|hooks| hooks.pre_stop.is_some());
    if group.spec.sidecar_core_names.contains(&own.name) && !has_hook {
        let tools =
            Some(tools_mount()).filter(|tools| items(&own.volume_mounts).iter().all(|it| it.name != tools.name));
        sidecar.volume_mounts.get_or_insert_default().extend(tools);
        let lacking = whereabouts().into_iter().filter(|new| items(&own.env).iter().all(|it| it.name != new.name));
        sidecar.env.get_or_insert_default().extend(lacking);
    }
    sidecar
}
