//! Builds the Jobs that make a restart and a scale-in safe, and lays out the waves that they stand between.

use k8s_openapi::api::core::v1::{ConfigMapKeySelector, Container, EnvVar, EnvVarSource, PodSpec};

use super::cron_jobs::{self, CLIENT};
use super::names::{self, SETUP_WAVE};
use super::resolve::Cluster;
use super::{pod, setup};
use crate::k8s::pod::{env, read_only, secret_volume};
use crate::k8s::{list, words};
use crate::model::procedure::SCRIPTS_PATH;
use crate::model::{Context, Object, Procedure, Task, Turn};

macro_rules! script {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../templates/elasticsearch/procedures/", $name)))
    };
}

type File = (&'static str, &'static str);

const LIVE: File = script!("live.py");
const MEMBERS: File = script!("members.py");
const PATIENCE: File = script!("patience.py");
const GATE: &[File] = &[script!("gate.py"), CLIENT, LIVE, MEMBERS, PATIENCE];
const DRAIN: &[File] = &[script!("drain.py"), CLIENT, LIVE, MEMBERS, PATIENCE, setup::SCRIPT];
const DEREGISTER: &[File] = &[script!("deregister.py"), CLIENT, LIVE, MEMBERS, PATIENCE];

/// After the nodes, since those that a change adds take the data. Its record has the wave before the setup Job's.
const DRAIN_WAVE: i32 = SETUP_WAVE - 2;

/// The wave of the `nth` workload, counted from 1. The one before is its gate's alone, as long as there is room.
pub(super) fn member_wave(cluster: &Cluster<'_>, nth: i32) -> i32 {
    let members: u32 = cluster.groups.iter().map(|group| if group.roles.data { group.count } else { 1 }).sum();
    nth + nth.min((DRAIN_WAVE - 1).saturating_sub_unsigned(members).max(0))
}

pub(super) fn objects<'a>(cx: &Context<'_, '_>, cluster: &Cluster<'a>) -> Vec<Object<'a>> {
    let names = cluster.names;
    let workloads = Vec::from_iter(cluster.groups.iter().flat_map(|group| group.workloads()));
    let Some(first) = workloads.first() else { return Vec::new() };
    let scripts = |procedure: Procedure, files| procedure.scripts(names.cluster, names.namespace, files, cluster.at);
    let task = |procedure| Task::new(procedure, first, workloads.clone());
    let (gate, drain) = (scripts(Procedure::Gate, GATE), scripts(Procedure::Drain, DRAIN));
    let deregister = scripts(Procedure::Deregister, DEREGISTER);
    let common = common_variables(cluster);
    let pod = |arguments: &[&str], own: &[EnvVar]| pod_spec(cluster, arguments, [&common, own].concat());

    let counts = [env("REPLICAS", &cluster.replicas.to_string()), env("SHARDS", &cluster.shards().to_string())];
    let last_wave = member_wave(cluster, workloads.len().try_into().unwrap_or(DRAIN_WAVE));
    let (before, after) = (pod(&["deregister.py", "before"], &[]), pod(&["deregister.py", "after"], &[]));
    let in_turn = |turn| Task { turn, ..task(Procedure::Deregister) };
    let mut objects = vec![
        gate.config_map(),
        drain.config_map(),
        deregister.config_map(),
        deregister.job(&names.with("prepare"), member_wave(cluster, 1) - 1, before, in_turn(Turn::Third)),
        drain.job(&drain.name, DRAIN_WAVE.max(last_wave), pod(&["drain.py"], &counts), task(Procedure::Drain)),
        deregister.job(&deregister.name, SETUP_WAVE, after, in_turn(Turn::AfterPruning)),
    ];
    for (name, nth) in workloads.iter().zip(1..) {
        let wave = member_wave(cluster, nth) - 1;
        let settle = if nth > 1 && wave == member_wave(cluster, nth - 1) { "15" } else { "0" };
        let pod = pod(&["gate.py"], &[env("SETTLE_SECONDS", settle), drained_pods(&drain.name)]);
        objects.push(gate.job(
            &format!("{name}-gate"),
            wave,
            pod,
            Task::new(Procedure::Gate, name, vec![name.clone()]),
        ));
        if !cx.has_room_after(&mut objects) {
            break;
        }
    }
    objects
}

fn common_variables(cluster: &Cluster<'_>) -> Vec<EnvVar> {
    let names = cluster.names;
    let groups = Vec::from_iter(cluster.groups.iter().map(|group| format!("{}={}", group.name, group.count)));
    vec![
        env("CLUSTER_NAME", names.cluster),
        env("NODE_GROUPS", &groups.join(" ")),
        env("ES_MASTERS", &names.masters()),
        cron_jobs::as_admin(cluster),
        cron_jobs::service(cluster),
    ]
}

/// The drain's record of who was wanted, by which a gate tells a node that is down from one that the change adds.
fn drained_pods(drain: &str) -> EnvVar {
    let key = ConfigMapKeySelector { name: format!("{drain}-passed"), key: "guarded".to_owned(), optional: Some(true) };
    let value_from = Some(EnvVarSource { config_map_key_ref: Some(key), ..EnvVarSource::default() });
    EnvVar { name: "DRAINED_PODS".to_owned(), value: None, value_from }
}

fn pod_spec(cluster: &Cluster<'_>, arguments: &[&str], variables: Vec<EnvVar>) -> PodSpec {
    let name = cluster.names.cluster;
    let container = Container {
        command: words(["python3", "-Bu"].into_iter().chain(arguments.iter().copied())),
        env: Some(variables),
        resources: None,
        volume_mounts: list([read_only("certs", cron_jobs::KEYS_PATH)]),
        working_dir: Some(SCRIPTS_PATH.to_owned()),
        ..pod::container("", names::CURATOR_IMAGE.of(cluster.options), Default::default())
    };
    PodSpec {
        containers: vec![container],
        volumes: list([secret_volume("certs", name)]),
        ..pod::spec(name, cluster.node_selector.clone(), cluster.tolerations.clone())
    }
}
