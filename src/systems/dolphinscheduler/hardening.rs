//! Lets the servers run without root, and says which of their ports are for clients and for Prometheus.

use k8s_openapi::api::core::v1::PodSpec;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::claims::LOG_FOLDER;
use super::names::{API_PORT, Role};
use crate::k8s::pod::{empty_dir, env, mount};
use crate::k8s::selector_of_any;
use crate::model::hardening::{Group, HardeningRules, Metrics, User, Workload};

/// The images have no user of their own, and Java needs one that is in `/etc/passwd`.
const NOBODY: i64 = 65534;
const ROLES: [Role; 4] = [Role::Master, Role::Worker, Role::Api, Role::Alert];
const JAVA_OPTIONS: &str = "JAVA_TOOL_OPTIONS";

pub(super) const RULES: HardeningRules = HardeningRules {
    user: |_| User::Id(NOBODY),
    prepare,
    peers: |_| vec![selector_of_any("app", &ROLES.map(Role::app))],
    group,
};

/// The folder for logs is root's, and `sudo`, with which a worker becomes a task's tenant, cannot work.
fn prepare(pod: &mut PodSpec, main: &str) {
    let Some(container) = pod.containers.iter_mut().find(|it| it.name == main) else { return };
    let mounts = container.volume_mounts.get_or_insert_default();
    if mounts.iter().all(|it| it.mount_path != LOG_FOLDER) {
        mounts.push(mount("ds-log", LOG_FOLDER, ""));
        pod.volumes.get_or_insert_default().push(empty_dir("ds-log"));
    }
    let variables = container.env.get_or_insert_default();
    let earlier = variables.iter_mut().find(|it| it.name == JAVA_OPTIONS).map(|it| {
        it.name = format!("GIVEN_{JAVA_OPTIONS}");
        format!("$({}) ", it.name)
    });
    variables.push(env(JAVA_OPTIONS, &format!("{}-Dsudo.enable=false", earlier.unwrap_or_default())));
}

fn group(workload: &Workload<'_>) -> Option<Group> {
    let role = ROLES.into_iter().find(|role| role.app() == workload.label("app"))?;
    let is_api = role == Role::Api;
    let path = if is_api { "/dolphinscheduler/actuator/prometheus" } else { "/actuator/prometheus" };
    Some(Group {
        name: role.app().to_owned(),
        client_ports: Some(Vec::from_iter(is_api.then_some(IntOrString::Int(API_PORT)))),
        metrics: Metrics::At { port: role.readiness_port(), path },
        ..workload.alone()
    })
}
