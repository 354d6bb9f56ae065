//! Prints the Jobs that look after a running cluster. Their scripts are in `templates/starrocks/procedures/`.

mod members;
mod root_password;

use k8s_openapi::api::core::v1::{Container, EnvVar, PodSpec};

pub(super) use root_password::{EXPLAINED, MINT, state_secret};

use super::names::Role;
use super::password::PASSWORD;
use super::resolve::{Cluster, Server};
use crate::k8s::list;
use crate::k8s::pod::env;
use crate::model::procedure::SCRIPTS_PATH;
use crate::model::{Context, Object, Procedure, Task};

type Files = &'static [(&'static str, &'static str)];

/// The named scripts, and the one that they all read.
macro_rules! files {
    ($($name:literal),+) => { files!(@ "common.sh", $($name),+) };
    (@ $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../../../templates/starrocks/procedures/", $name)))),+]
    };
}
use files;

/// `servers` start with FE. `objects` are theirs, and have their facts marked with what the Jobs make safe.
pub(super) fn add_to_cluster<'a>(
    cx: &Context<'a, '_>,
    cluster: &Cluster,
    servers: &[&Server<'a, '_>],
    objects: &mut Vec<Object<'a>>,
) {
    let like = servers.iter().find(|server| server.variable(PASSWORD).is_some()).unwrap_or(&servers[0]);
    let client = Client { cluster, like: like.names.workload() };
    root_password::add(cx, &client, servers, objects);
    if servers.iter().all(|server| is_known_by_name(server)) {
        members::add(cx, &client, servers, objects);
    }
}

pub(super) fn of_warehouse<'a>(cx: &Context<'a, '_>, cluster: &Cluster, server: &Server<'a, '_>) -> Vec<Object<'a>> {
    let client = Client { cluster, like: server.names.workload() };
    if is_known_by_name(server) { members::deregister(cx, &client, &[server]) } else { Vec::new() }
}

/// An IP address in FE's lists does not tell which pod it is.
fn is_known_by_name(server: &Server<'_, '_>) -> bool {
    server.variable("HOST_TYPE").is_none_or(|own| own.value.as_deref() == Some("FQDN"))
}

/// How a Job reaches FE and logs in.
struct Client<'c> {
    cluster: &'c Cluster,
    /// The workload whose image and password it uses.
    like: String,
}

impl Client<'_> {
    fn pod(&self, script: &str, more: impl IntoIterator<Item = EnvVar>) -> PodSpec {
        let Cluster { fe, query_port, .. } = self.cluster;
        let port = query_port.to_string();
        let address = [env("CLUSTER", &fe.prefix), env("NAMESPACE", &fe.namespace), env("QUERY_PORT", &port)];
        let main = Container {
            command: Some(vec!["bash".to_owned(), format!("{SCRIPTS_PATH}/{script}")]),
            env: list(address.into_iter().chain(more)),
            ..Container::default()
        };
        PodSpec { containers: vec![main], ..PodSpec::default() }
    }

    fn task(&self, procedure: Procedure, workloads: Vec<String>) -> Task {
        Task { borrowed: &[PASSWORD], ..Task::new(procedure, &self.like, workloads) }
    }
}

/// A Job that FE cannot get ready without, or that says why it does not, has to start with it.
fn beside_fe(mut job: Object<'_>) -> Object<'_> {
    job.step = Role::Fe.step();
    job
}
