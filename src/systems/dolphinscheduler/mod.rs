//! Renders `DSMaster`, `DSWorker`, `DSApi` and `DSAlert` as dolphinscheduler-operator 53a75e4 does, with StatefulSets
//! for its bare pods. The schema Job runs first, then all four servers start, and the workers' autoscaler comes last.

mod account;
mod annotations;
mod autoscaler;
mod claims;
mod codes;
mod env;
mod facts;
mod files;
mod hardening;
mod image;
mod implied;
mod jdbc;
mod names;
mod namespace;
mod needs;
mod resolve;
mod schema;
mod services;
mod spec;
mod storage;
mod takeover;
mod workloads;

use schemars::JsonSchema;

use crate::model::{Context, Kind, Object, System};
use annotations::{FILES_CLAIM, PASSWORD_SECRET, READINESS_PROBE, SCHEMA_REPOSITORY};
use names::Role;
use resolve::Server;
use spec::{AlertSpec, ApiSpec, MasterSpec, WorkerSpec};

pub(super) const SYSTEM: System = System {
    name: "dolphinscheduler",
    starter: include_str!("../../../templates/dolphinscheduler/starter.yaml"),
    kinds: &[
        kind::<MasterSpec>(Role::Master, master),
        kind::<WorkerSpec>(Role::Worker, worker),
        kind::<ApiSpec>(Role::Api, api),
        kind::<AlertSpec>(Role::Alert, alert),
    ],
    operator: "dolphinscheduler-operator 53a75e4",
    refused: &[],
    images: &[],
    codes: codes::ALL,
    takeover: &takeover::TAKEOVER,
    hardening: hardening::RULES,
    scripts: &[],
    annotations: annotations::EXPLAINED,
};

const fn kind<S: JsonSchema>(role: Role, render: for<'a> fn(&mut Context<'a, '_>) -> Vec<Object<'a>>) -> Kind {
    Kind {
        annotations: match role {
            Role::Master => &[PASSWORD_SECRET, READINESS_PROBE, SCHEMA_REPOSITORY],
            Role::Worker | Role::Api => &[FILES_CLAIM, PASSWORD_SECRET, READINESS_PROBE],
            Role::Alert => &[PASSWORD_SECRET, READINESS_PROBE],
        },
        ..Kind::of::<S>(names::GROUP, &["v1alpha1"], role.kind(), render)
    }
}

/// The DSMaster also brings what the whole namespace shares.
fn master<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<MasterSpec>() else { return Vec::new() };
    let policy = spec.pod.as_ref();
    let server =
        Server::resolve(cx, Role::Master, &spec.server, &spec.zookeeper_connect, policy.map(|it| &it.common), at);
    let mut objects = vec![workloads::stateful_set(cx, &server, policy, None), services::headless(&server)];
    objects.extend(account::objects(cx, at));
    objects.extend(schema::job(cx, &server, policy));
    objects.extend(spec.hpa.as_ref().and_then(|hpa| autoscaler::autoscaler(cx, hpa, at.key("hpa"))));
    namespace::admit(cx, Role::Master, objects)
}

fn worker<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<WorkerSpec>() else { return Vec::new() };
    let policy = spec.pod.as_ref();
    let server =
        Server::resolve(cx, Role::Worker, &spec.server, &spec.zookeeper_connect, policy.map(|it| &it.common), at);
    autoscaler::check_replicas(cx, &server);
    let set = workloads::stateful_set(cx, &server, policy, crate::k8s::given(&spec.lib_pvc_name));
    namespace::admit(cx, Role::Worker, vec![set])
}

fn api<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<ApiSpec>() else { return Vec::new() };
    let policy = spec.deployment.as_ref();
    let server = Server::resolve(cx, Role::Api, &spec.server, &spec.zookeeper_connect, policy.map(|it| &it.common), at);
    let because = "at 0 or below: the Service gets no node port";
    let node_port = resolve::above_zero(cx, spec.node_port, at, "node_port", because);
    let mut deployment = workloads::deployment(&server, policy, names::API_PORT);
    deployment.facts.push(facts::exposure());
    let mut objects = vec![deployment, services::api(&server, node_port)];
    objects.extend(files::claim(cx, &server));
    namespace::admit(cx, Role::Api, objects)
}

fn alert<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<AlertSpec>() else { return Vec::new() };
    let policy = spec.deployment.as_ref();
    let server = Server::resolve(cx, Role::Alert, &spec.server, &None, policy.map(|it| &it.common), at);
    let deployment = workloads::deployment(&server, policy, names::ALERT_PORT);
    namespace::admit(cx, Role::Alert, vec![deployment, services::alert(&server)])
}
