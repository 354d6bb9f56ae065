//! Builds the Jobs that give a component its user, its tables and its entry in the cluster's connection.

use super::job::{InitJob, Jobs};
use super::script::{self, CONNECTION, TABLES, USER, body, segment, word, yson};
use super::tokens::{self, user_token};
use crate::formats::yson::Yson;
use crate::k8s::path;
use crate::model::Context;
use crate::systems::ytsaurus::names::Component;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::steps::Phase;
use crate::systems::ytsaurus::{config, paths};

/// The script that registers a user's token and does no more.
pub(super) fn user_script(name: &str, is_superuser: bool) -> String {
    let rank = if is_superuser { "superuser" } else { "ordinary" };
    script::native(&[USER], &body!("user.sh", name => name, rank => rank))
}

fn addresses(server: &Server<'_, '_>) -> String {
    yson(Yson::of(&server.names.pod_addresses(server.instance.instance_count)))
}

pub(super) fn scheduler(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) {
    let cluster = jobs.cluster;
    let Some(server) = cluster.servers_of(Component::Scheduler).next() else { return };
    let secret = tokens::need(cx, &server.names, server.names.secret(), server.at);
    if jobs.spec.tablet_nodes.is_empty() {
        return;
    }
    let user = jobs.of(server, "user", Phase::Servers, user_script("operation_archivarius", true));
    jobs.add(InitJob { env: vec![user_token(&secret)], ..user });

    let body = body!("op-archive.sh", proxy => word(&cluster.http_proxy_headless_address()));
    let archive = jobs.of(server, "op-archive", Phase::Tables, script::native(&[TABLES], &body));
    jobs.add(InitJob { script_name: "operations-archive-initialization.sh", env_from: Some(secret), ..archive });
}

/// The query trackers, if they get a Job: the operator sets up nothing for none.
pub(super) fn running_query_trackers<'c, 'a, 's>(cluster: &'c Cluster<'a, 's>) -> Option<&'c Server<'a, 's>> {
    cluster.servers_of(Component::QueryTracker).find(|server| server.replicas > 0)
}

pub(super) fn query_tracker(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) {
    let cluster = jobs.cluster;
    let Some(server) = cluster.servers_of(Component::QueryTracker).next() else { return };
    let secret = tokens::need(cx, &server.names, server.names.secret(), server.at);
    if running_query_trackers(cluster).is_none() {
        return;
    }
    let body = body!("query-tracker.sh",
        addresses => addresses(server),
        cluster => segment(cluster.naming.cluster),
        cluster_name => yson(cluster.naming.cluster),
        proxy => word(&cluster.http_proxy_headless_address()),
    );
    let job = jobs.of(server, "qt-state", Phase::Tables, script::native(&[USER, TABLES, CONNECTION], &body));
    jobs.add(InitJob { env_from: Some(secret), ..job });
}

pub(super) fn queue_agent(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) {
    let cluster = jobs.cluster;
    let Some(server) = cluster.servers_of(Component::QueueAgent).next() else { return };
    let secret = tokens::need(cx, &server.names, server.names.secret(), server.at);
    let body = body!("queue-agent.sh",
        addresses => addresses(server),
        cluster => segment(cluster.naming.cluster),
        cluster_name => yson(cluster.naming.cluster),
        proxy => word(&cluster.http_proxy_headless_address()),
    );
    let job = jobs.of(server, "qa-state", Phase::Tables, script::native(&[USER, TABLES, CONNECTION], &body));
    jobs.add(InitJob { env_from: Some(secret), ..job });
}

pub(super) fn yql_agent(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) {
    let cluster = jobs.cluster;
    let Some(server) = cluster.servers_of(Component::YqlAgent).next() else { return };
    let mut env = vec![user_token(&tokens::need(cx, &server.names, server.names.secret(), server.at))];
    let has_dq = jobs.spec.yql_agents.as_ref().is_some_and(|it| it.dq_engine.is_some());
    if has_dq {
        let secret = tokens::need(cx, &server.names, server.names.sidecar_secret("exec"), server.at.key("dqEngine"));
        env.push(tokens::token("EXEC_TOKEN", &secret));
    }
    let body =
        body!("yql-agent.sh", addresses => addresses(server), cluster => segment(cluster.naming.cluster), dq => has_dq);
    let job = jobs.of(server, "yql-agent-environment", Phase::Servers, script::native(&[USER, CONNECTION], &body));
    jobs.add(InitJob { script_name: "yql-agent-initialization.sh", env, ..job });
}

pub(super) fn ui(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) {
    let Some(ui) = &jobs.spec.ui else { return };
    let (names, at) = (jobs.cluster.names(Component::Ui), jobs.cluster.at.key("ui"));
    let secret = tokens::need(cx, &names, names.secret(), at);
    let job = jobs.plain(&names, at, "default", Phase::Servers, user_script("robot-ui", false));
    jobs.add(InitJob { pod: &ui.pod, env: vec![user_token(&secret)], ..job });
}

pub(super) fn strawberry(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) {
    let cluster = jobs.cluster;
    let Some(spec) = &jobs.spec.strawberry else { return };
    let (names, at) = (cluster.names(Component::Strawberry), cluster.at.key("strawberry"));
    let secret = tokens::need(cx, &names, names.secret(), at);

    // The Service's name is the same with `useShortNames: false`.
    let url = format!("http://{}:80", names.host_of("strawberry"));
    let script = script::native(&[USER], &body!("strawberry-user.sh", url => yson(url.as_str())));
    let user = jobs.plain(&names, at, "user", Phase::Servers, script);
    jobs.add(InitJob { pod: &spec.pod, env: vec![user_token(&secret)], ..user });

    let file = config::strawberry_init(cluster, spec);
    let path = path::join(paths::CONFIG, &file.name);
    let mut command = vec!["/usr/bin/chyt-controller", "init-cluster", "--config-path", &path];
    command.extend(spec.log_to_stderr.then_some("--log-to-stderr"));
    let job = jobs.plain(&names, at, "cluster", Phase::Tables, script::program(&command));
    jobs.add(InitJob {
        image: spec.image_in(jobs.spec),
        pod: &spec.pod,
        config: Some((file.name.clone(), file.text())),
        env_from: Some(secret),
        ..job
    });
}
