//! Builds the Jobs that do the operator's work at run time. Their scripts are JavaScript for arangosh, the only client
//! in the server's image.

use k8s_openapi::api::core::v1::{Container, EnvVar, PodSpec};

use super::members::Member;
use super::names::{Role, SERVER_PORT};
use super::resolve::{Cluster, Group};
use super::secrets::TOKEN;
use super::spec::Mode;
use super::workloads::wave_after;
use super::{access, scheduling, upgrade, volumes};
use crate::k8s::pod::{env, unexpanded};
use crate::k8s::{list, words};
use crate::model::procedure::{SCRIPTS_PATH, Scripts};
use crate::model::{Context, Object, Procedure, Task, Turn};

macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../templates/arangodb/procedures/", $name)))),*]
    };
}

const PATIENCE: (&str, &str) = ("PATIENCE_SECONDS", "600");

pub(super) fn objects<'a>(cx: &Context<'_, '_>, cluster: &Cluster<'a>) -> Vec<Object<'a>> {
    let after_members = wave_after(cluster.groups.iter().map(|group| group.members.len()).sum());
    let mut objects = Vec::new();
    if sets_password(cluster) {
        objects.extend(password(cluster, after_members));
    }
    if cluster.spec.mode == Mode::Cluster {
        objects.extend(drain(cluster, after_members));
        objects.extend(deregister(cluster, after_members.saturating_add(1)));
        objects.extend(gates(cx, cluster));
    }
    objects
}

/// In `ActiveFailover` no Job can run after the servers, since a follower is never Ready.
pub(super) fn sets_password(cluster: &Cluster<'_>) -> bool {
    cluster.jwt.is_some() && cluster.root_password.is_some() && cluster.spec.mode != Mode::ActiveFailover
}

/// The first Job must not hold up an install or a repair, so it gives up at once. The second one insists.
fn password<'a>(cluster: &Cluster<'a>, after_members: i32) -> [Object<'a>; 3] {
    let scripts = scripts(cluster, Procedure::Password, files!["client.js", "password.js"]);
    let job = |name: &str, wave, own| {
        let task = Task { borrowed: &[access::VARIABLE], ..task(cluster, Procedure::Password, &[]) };
        scripts.job(name, wave, pod(cluster, Procedure::Password, &[("SERVER", &service(cluster)), own]), task)
    };
    let early = job(&scripts.name, 0, ("BEFORE_MEMBERS", "true"));
    [scripts.config_map(), early, job(&cluster.names.with("password-check"), after_members, PATIENCE)]
}

/// It follows the members, so that a DB-Server which the same change adds can take shards.
fn drain<'a>(cluster: &Cluster<'a>, wave: i32) -> [Object<'a>; 2] {
    let scripts = scripts(cluster, Procedure::Drain, files!["agency.js", "client.js", "drain.js"]);
    let members = Vec::from_iter(members_of(cluster, Role::DbServer));
    let pod = converging(cluster, Procedure::Drain, &members, PATIENCE);
    [scripts.config_map(), scripts.job(&scripts.name, wave, pod, task(cluster, Procedure::Drain, &members))]
}

fn deregister<'a>(cluster: &Cluster<'a>, wave: i32) -> [Object<'a>; 2] {
    let scripts = scripts(cluster, Procedure::Deregister, files!["agency.js", "client.js", "deregister.js"]);
    let members = Vec::from_iter(members_of(cluster, Role::DbServer).chain(members_of(cluster, Role::Coordinator)));
    // Argo CD may run it before it prunes, and then all of this wait is lost.
    let pod = converging(cluster, Procedure::Deregister, &members, (PATIENCE.0, "90"));
    let task = Task { turn: Turn::AfterPruning, ..task(cluster, Procedure::Deregister, &members) };
    [scripts.config_map(), scripts.job(&scripts.name, wave, pod, task)]
}

/// Each is in the wave before its member's.
fn gates<'a>(cx: &Context<'_, '_>, cluster: &Cluster<'a>) -> Vec<Object<'a>> {
    let scripts = scripts(cluster, Procedure::Gate, files!["agency.js", "client.js", "gate.js"]);
    let coordinators = spaced(members_of(cluster, Role::Coordinator).map(|member| member.id.clone()));
    let (agents, mut objects) = (agents(cluster), vec![scripts.config_map()]);
    for (wave, member) in (0..).zip(upgrade::in_order(cluster).into_iter().flat_map(|group| &group.members)) {
        let variables = [
            ("MEMBER_ID", member.id.as_str()),
            ("MEMBER_ADDRESS", &cluster.address(member)),
            ("AGENTS", &agents),
            ("COORDINATOR_IDS", &coordinators),
            ("SETTLE_SECONDS", if wave == 0 { "0" } else { "15" }),
            PATIENCE,
        ];
        let (pod, task) = (pod(cluster, Procedure::Gate, &variables), task(cluster, Procedure::Gate, &[member]));
        objects.push(scripts.job(&format!("{}-gate", member.name), wave, pod, task));
        if !cx.has_room_after(&mut objects) {
            break;
        }
    }
    objects
}

fn scripts<'a>(cluster: &Cluster<'a>, procedure: Procedure, files: &'static [(&str, &str)]) -> Scripts<'a> {
    procedure.scripts(cluster.names.deployment, cluster.names.namespace, files, cluster.at)
}

/// Every Job is a client, so it takes after the first server that clients reach.
fn task(cluster: &Cluster<'_>, procedure: Procedure, members: &[&Member]) -> Task {
    let like = cluster.serving().members.first().map(|member| member.name.clone()).unwrap_or_default();
    Task::new(procedure, like, members.iter().map(|member| member.name.clone()).collect())
}

fn members_of<'c>(cluster: &'c Cluster<'_>, role: Role) -> impl Iterator<Item = &'c Member> {
    cluster.groups.iter().filter(move |group| group.role == role).flat_map(|group: &Group<'_>| &group.members)
}

fn spaced(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(" ")
}

fn agents(cluster: &Cluster<'_>) -> String {
    spaced(cluster.agents().iter().map(|agent| cluster.address(agent)))
}

fn service(cluster: &Cluster<'_>) -> String {
    format!("{}://{}:{SERVER_PORT}", cluster.scheme(), cluster.names.service_host(cluster.names.deployment))
}

/// The pod of a script that compares `members` with those that the agency lists.
fn converging(cluster: &Cluster<'_>, procedure: Procedure, members: &[&Member], patience: (&str, &str)) -> PodSpec {
    let ids = spaced(members.iter().map(|member| format!("{}={}", member.name, member.id)));
    let (agents, service) = (agents(cluster), service(cluster));
    pod(cluster, procedure, &[("MEMBER_IDS", &ids), ("AGENTS", &agents), ("COORDINATORS", &service), patience])
}

fn pod(cluster: &Cluster<'_>, procedure: Procedure, variables: &[(&str, &str)]) -> PodSpec {
    let secret = cluster.jwt.as_ref().map(|_| format!("{}/{TOKEN}", volumes::JWT_PATH));
    let login = match &secret {
        Some(file) => format!("--server.jwt-secret-keyfile={file}"),
        None => "--server.authentication=false".to_owned(),
    };
    let run = format!("--javascript.execute-string=require('{SCRIPTS_PATH}/{}.js').main()", procedure.name());
    // With no endpoint it would not read the secret. It goes on if this one does not answer.
    let endpoint = format!("--server.endpoint={}", service(cluster));
    let command = [
        "arangosh",
        "--quiet=true",
        "--log.level=warning",
        &endpoint,
        "--server.connection-timeout=2",
        "--server.request-timeout=30",
        &login,
        &run,
    ];
    let own = variables.iter().map(|(name, value)| env(name, &unexpanded(value)));
    let variables: Vec<EnvVar> = own.chain(secret.map(|file| env("JWT_SECRET_FILE", &file))).collect();
    let container = Container {
        command: words(command),
        env: Some(variables),
        volume_mounts: list(volumes::jwt_mount(cluster)),
        ..Container::default()
    };
    PodSpec {
        affinity: scheduling::nodes(cluster, cluster.serving()),
        containers: vec![container],
        // Any script can be cut off, and a Job that is being replaced holds up the next one.
        termination_grace_period_seconds: Some(1),
        volumes: list(volumes::jwt(cluster)),
        ..PodSpec::default()
    }
}
