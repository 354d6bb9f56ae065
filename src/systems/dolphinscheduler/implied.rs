//! Adds the variables that a release or a database needs, and that the CRDs have no field for. They come after `envs`,
//! and only where `envs` lacks them, so a spec that has them keeps its pods.

use k8s_openapi::api::core::v1::EnvVar;

use super::env::{self, DATABASE, REGISTRY};
use super::names::{ALERT_PORT, Role};
use super::resolve::Server;
use super::spec::{ApiSpec, MasterSpec, Policy, WorkerSpec};
use super::{image, namespace, needs, storage};
use crate::k8s::pod::{self, field_env};
use crate::k8s::{given, items};
use crate::model::Context;

pub(super) const ALERT_ADDRESS: &str = "ALERT_ALERT_SERVER_ADDRESS";
pub(super) const POD_IP: &str = "POD_IP";
const REGISTRY_TYPE: &str = "REGISTRY_TYPE";

pub(super) fn variables(cx: &Context<'_, '_>, server: &Server<'_, '_>) -> Vec<EnvVar> {
    let lacks = |name: &str| env::find(&server.env, name).is_none();
    let mut all = Vec::new();
    if server.role == Role::Alert && server.joins_registry() {
        if !names_registry(&server.env) {
            all.extend(registry_of_the_others(cx));
        }
        // This names the server's entry in the registry. Without it, all replicas would share one.
        if lacks(ALERT_ADDRESS) {
            all.push(field_env(POD_IP, "status.podIP"));
            all.push(pod::env(ALERT_ADDRESS, &format!("$({POD_IP}):{ALERT_PORT}")));
        }
    }
    if server.reads_database() && needs::uses_mysql(server) {
        all.push(pod::env(profile_variable(server), "mysql"));
    }
    if server.files.as_ref().is_some_and(|files| files.is_off) {
        all.extend(storage::turn_on(&server.env));
    }
    all.retain(|variable| lacks(&variable.name));
    all
}

/// The variable that says which kind of database it is.
pub(super) fn profile_variable(server: &Server<'_, '_>) -> &'static str {
    if image::is_from_3_2(server.version) { "SPRING_PROFILES_ACTIVE" } else { DATABASE }
}

/// Whether the variables name ZooKeeper's servers, or another kind of registry.
pub(super) fn names_registry(all: &[EnvVar]) -> bool {
    let is_another_kind = env::is_set(all, REGISTRY_TYPE)
        && env::literal(all, REGISTRY_TYPE).is_none_or(|kind| !kind.eq_ignore_ascii_case("zookeeper"));
    is_another_kind || env::is_set(all, REGISTRY)
}

/// The `REGISTRY_` variables of the first other server that names a registry. If one of them refers to
/// another variable, it would mean nothing here, and none is copied.
fn registry_of_the_others(cx: &Context<'_, '_>) -> Vec<EnvVar> {
    let of = |role| {
        let document = namespace::find(cx, role)?;
        let (connect, policy): (_, Option<Policy>) = match role {
            Role::Master => {
                cx.spec_of(document).map(|it: MasterSpec| (it.zookeeper_connect, it.pod.map(|it| it.common)))
            }
            Role::Worker => {
                cx.spec_of(document).map(|it: WorkerSpec| (it.zookeeper_connect, it.pod.map(|it| it.common)))
            }
            _ => cx.spec_of(document).map(|it: ApiSpec| (it.zookeeper_connect, it.deployment.map(|it| it.common))),
        }?;
        let own = policy.as_ref().map_or(&[][..], |policy| items(&policy.envs));
        let built_in = given(&connect).map(|servers| pod::env(REGISTRY, servers));
        let mut all: Vec<EnvVar> = Vec::new();
        for variable in built_in.iter().chain(own).filter(|it| it.name.starts_with("REGISTRY_")) {
            all.retain(|earlier| earlier.name != variable.name);
            all.push(variable.clone());
        }
        Some(all).filter(|all| names_registry(all))
    };
    let refers = |variable: &EnvVar| given(&variable.value).is_some_and(|value| value.contains("$("));
    let found = [Role::Master, Role::Worker, Role::Api].into_iter().find_map(of);
    found.filter(|all| !all.iter().any(refers)).unwrap_or_default()
}
