//! Builds the StatefulSet, Services and autoscaler of FE, BE or CN. The three differ only in their ports, folders and a
//! few variables.

use k8s_openapi::api::apps::v1::{
    RollingUpdateStatefulSetStrategy, StatefulSet, StatefulSetPersistentVolumeClaimRetentionPolicy, StatefulSetSpec,
    StatefulSetUpdateStrategy,
};
use k8s_openapi::api::core::v1::{Container, EnvVar, Lifecycle, PodSecurityContext, PodSpec, SecurityContext};

use super::names::Role;
use super::resolve::{Cluster, DEFAULT_ROOT, Server};
use super::{autoscaler, conf, facts, pod, services, storage, version};
use crate::formats::shell;
use crate::k8s::pod::{env, exec_hook, field_env, tcp_port};
use crate::k8s::{self, given, items, list};
use crate::model::{Object, Step};

const HEALTH: &str = "/api/health";
/// The `starrocks` user and group of the images.
pub(super) const NON_ROOT: i64 = 1000;

/// The StatefulSet comes first. `owner` is the custom resource's name.
pub(super) fn objects<'a>(server: &Server<'a, '_>, cluster: &Cluster, owner: &str) -> Vec<Object<'a>> {
    let (names, step) = (&server.names, server.names.role.step());
    let workload = Object::new(stateful_set(server, cluster), step.clone(), server.at);
    let mut objects = vec![
        Object { facts: facts::of(server), unread: unread(server), ..workload },
        Object::new(services::search(names, &server.conf), step.clone(), server.at),
        Object::new(services::external(names, &server.spec.workload, server.service_ports.clone()), step, server.at),
    ];
    let scaler = server.autoscaling.map(|policy| autoscaler::autoscaler(names, owner, policy));
    objects.extend(scaler.map(|scaler| Object::new(scaler, Step::Last, server.at.key("autoScalingPolicy"))));
    objects
}

fn stateful_set(server: &Server<'_, '_>, cluster: &Cluster) -> StatefulSet {
    let (names, spec) = (&server.names, server.spec);
    let one_at_a_time = || StatefulSetUpdateStrategy {
        type_: Some("RollingUpdate".to_owned()),
        rolling_update: Some(RollingUpdateStatefulSetStrategy { partition: Some(0), max_unavailable: None }),
    };
    let retention = spec.persistent_volume_claim_retention_policy.as_ref().map(|policy| {
        StatefulSetPersistentVolumeClaimRetentionPolicy {
            when_deleted: given(&policy.when_deleted).map(str::to_owned),
            when_scaled: given(&policy.when_scaled).filter(|_| names.role == Role::Cn).map(str::to_owned),
        }
    });
    let set = StatefulSetSpec {
        replicas: server.autoscaling.is_none().then_some(spec.workload.replicas.unwrap_or(1)),
        selector: k8s::selector(names.selector()),
        service_name: Some(names.search()),
        pod_management_policy: Some(given(&spec.pod_management_policy).unwrap_or("Parallel").to_owned()),
        update_strategy: Some(spec.update_strategy.clone().unwrap_or_else(one_at_a_time)),
        min_ready_seconds: spec.min_ready_seconds.filter(|seconds| *seconds > 0),
        persistent_volume_claim_retention_policy: retention,
        template: pod::template(names, &spec.workload, pod_spec(server, cluster)),
        volume_claim_templates: list(server.storage.claims.clone()),
        ..StatefulSetSpec::default()
    };
    StatefulSet { metadata: names.metadata(&names.workload()), spec: Some(set), status: None }
}

fn user(server: &Server<'_, '_>) -> Option<i64> {
    (server.spec.run_as_non_root == Some(true)).then_some(NON_ROOT)
}

fn pod_spec(server: &Server<'_, '_>, cluster: &Cluster) -> PodSpec {
    let spec = server.spec;
    let containers = [container(server, cluster)].into_iter().chain(items(&spec.sidecars).iter().cloned());
    PodSpec {
        init_containers: spec.init_containers.clone(),
        host_aliases: spec.host_aliases.clone(),
        termination_grace_period_seconds: Some(spec.termination_grace_period_seconds.unwrap_or(120)),
        security_context: Some(PodSecurityContext {
            fs_group: user(server),
            fs_group_change_policy: Some("OnRootMismatch".to_owned()),
            sysctls: spec.sysctls.clone(),
            ..PodSecurityContext::default()
        }),
        ..pod::spec(&spec.workload, containers.collect(), &server.storage)
    }
}

fn container(server: &Server<'_, '_>, cluster: &Cluster) -> Container {
    let (spec, role, root) = (server.spec, server.names.role, server.root);
    let health_port = server.conf.port(if role == Role::Fe { conf::HTTP } else { conf::WEBSERVER });
    let ports = conf::ports(role).iter().filter(|(name, _)| *name != "edit-log");
    Container {
        command: Some(spec.command.clone().unwrap_or_else(|| vec![format!("{root}/{}_entrypoint.sh", role.name())])),
        args: Some(spec.args.clone().unwrap_or_else(|| vec!["$(FE_SERVICE_NAME)".to_owned()])),
        working_dir: (root != DEFAULT_ROOT).then(|| root.to_owned()),
        ports: list(ports.map(|(name, port)| tcp_port(&format!("{name}-port"), server.conf.port(*port)))),
        env: list(variables(server, cluster)),
        startup_probe: pod::probe(HEALTH, health_port, spec.workload.startup_probe_failure_seconds, 300),
        lifecycle: Some(lifecycle(server)),
        security_context: Some(SecurityContext {
            run_as_user: user(server),
            run_as_group: user(server),
            run_as_non_root: user(server).map(|_| true),
            allow_privilege_escalation: Some(false),
            read_only_root_filesystem: Some(spec.read_only_root_filesystem.unwrap_or(false)),
            capabilities: spec.capabilities.clone(),
            ..SecurityContext::default()
        }),
        ..pod::container(role.name(), server.image, &spec.workload, &server.storage, (HEALTH, health_port))
    }
}

/// The user's, then the built-in ones that the user has not set, then two that always win.
fn variables(server: &Server<'_, '_>, cluster: &Cluster) -> Vec<EnvVar> {
    let (role, fe) = (server.names.role, &cluster.fe);
    let mut built_in = vec![
        field_env("POD_NAME", "metadata.name"),
        field_env("POD_IP", "status.podIP"),
        field_env("HOST_IP", "status.hostIP"),
        field_env("POD_NAMESPACE", "metadata.namespace"),
        env("HOST_TYPE", "FQDN"),
        env("COMPONENT_NAME", role.name()),
    ];
    if role == Role::Fe {
        built_in.push(env("FE_SERVICE_NAME", &format!("{}.{}", fe.service(), fe.namespace)));
    } else {
        built_in.extend([env("FE_SERVICE_NAME", &fe.service()), env("FE_QUERY_PORT", &cluster.query_port.to_string())]);
    }
    built_in.retain(|variable| server.env.iter().all(|own| own.name != variable.name));
    built_in.extend(server.warehouse.as_ref().map(|name| env("KUBE_STARROCKS_MULTI_WAREHOUSE", name)));
    built_in.extend(conf::linked(server.spec).map(|_| env("CONFIGMAP_MOUNT_PATH", &storage::conf_folder(role))));
    server.env.iter().cloned().chain(built_in).collect()
}

fn lifecycle(server: &Server<'_, '_>) -> Lifecycle {
    let (own, role) = (server.spec.workload.lifecycle.as_ref(), server.names.role);
    let stop = || {
        let flag = if version::stops_gracefully(role, server.image) { " -g" } else { "" };
        let script = format!("{root}/{role}/bin/stop_{role}.sh", root = server.root, role = role.name());
        exec_hook(&["/bin/bash", "-c", &format!("{}{flag}", shell::word(&script))])
    };
    Lifecycle {
        pre_stop: Some(own.and_then(|it| it.pre_stop.clone()).unwrap_or_else(stop)),
        post_start: own.and_then(|it| it.post_start.clone()),
        stop_signal: None,
    }
}

/// One ConfigMap may hold the conf files of all three servers. Each sees them all and reads its own.
fn unread(server: &Server<'_, '_>) -> Vec<(String, &'static str)> {
    let spec = server.spec;
    let Some((name, key)) = conf::linked(spec) else { return Vec::new() };
    // The user's own script or container may read any of them.
    let others = items(&spec.sidecars).iter().chain(items(&spec.init_containers));
    let may_read_any = spec.command.is_some()
        || others.flat_map(|other| items(&other.volume_mounts)).any(|mount| mount.name == name)
        || items(&spec.config_maps).iter().any(|mount| mount.name == name);
    let files =
        [Role::Fe, Role::Be, Role::Cn].into_iter().filter(|role| *role != server.names.role).map(Role::conf_file);
    files.filter(|file| *file != key && !may_read_any).map(|file| (name.to_owned(), file)).collect()
}
