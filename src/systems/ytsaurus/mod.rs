//! Renders the eight kinds of `cluster.ytsaurus.tech` as ytsaurus-k8s-operator v0.36.0 does, with Jobs for what it does
//! over the cluster's API.

mod checks;
mod codes;
mod config;
mod facts;
mod hardening;
mod jobs;
mod mounts;
mod names;
mod paths;
mod plan;
mod procedures;
mod resolve;
mod server;
mod spec;
mod steps;
mod takeover;
mod workloads;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::input::{Document, Place};
use crate::model::{Context, Kind, Object, System, following};
use config::Overrides;
use names::{Component, Naming};
use resolve::Cluster;
use server::Role;
use spec::{
    ChytSpec, CommonSpec, ExecNodesSpec, InstanceSpec, NodesSpec, RemoteSpec, RemoteYtsaurusSpec, SpytSpec,
    YtsaurusSpec,
};

const GROUP: &str = "cluster.ytsaurus.tech";
const CLUSTER: &str = "Ytsaurus";
const REMOTE_CLUSTER: &str = "RemoteYtsaurus";

pub(super) const SYSTEM: System = System {
    name: "ytsaurus",
    starter: include_str!("../../../templates/ytsaurus/starter.yaml"),
    kinds: &[
        kind::<YtsaurusSpec>(CLUSTER, cluster),
        kind::<ChytSpec>("Chyt", chyt),
        kind::<SpytSpec>("Spyt", spyt),
        kind::<RemoteYtsaurusSpec>(REMOTE_CLUSTER, remote_cluster),
        kind::<RemoteSpec<NodesSpec>>("RemoteDataNodes", |cx| remote(cx, |it| Role::DataNode(it))),
        kind::<RemoteSpec<ExecNodesSpec>>("RemoteExecNodes", |cx| remote(cx, |it| Role::ExecNode(it))),
        kind::<RemoteSpec<NodesSpec>>("RemoteTabletNodes", |cx| remote(cx, |it| Role::TabletNode(it))),
        kind::<RemoteSpec<InstanceSpec>>("OffshoreDataGateways", |cx| {
            remote(cx, |it| Role::Plain(Component::OffshoreDataGateway, it))
        }),
    ],
    operator: "ytsaurus-k8s-operator 0.36.0",
    refused: &[],
    images: &[],
    codes: codes::ALL,
    takeover: &takeover::TAKEOVER,
    hardening: hardening::RULES,
    scripts: procedures::SCRIPTS,
    annotations: &[],
};

const fn kind<S: JsonSchema>(name: &'static str, render: for<'a> fn(&mut Context<'a, '_>) -> Vec<Object<'a>>) -> Kind {
    Kind::of::<S>(GROUP, &["v1"], name, render)
}

fn cluster<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<YtsaurusSpec>() else { return Vec::new() };
    let document = cx.document;
    let cluster = Cluster::local(naming(cx, &document.name, &spec.common), &spec, at);
    checks::cluster(cx, &cluster, &spec);
    if !checks::is_alone(cx) {
        return Vec::new();
    }
    let mut overrides = Overrides::find(cx, at);
    let mut objects = workloads::of(cx, &cluster, &mut overrides);
    let patch = config::cypress_patch(cx, &cluster, &mut overrides);
    overrides.finish(cx);
    jobs::warn_of_no_lock(cx, &cluster, &objects);
    let client = cluster.names(Component::Client);
    objects.push(workloads::config_map(&client, &client.qualified("yt-cypress-patch", ""), patch.data(), at));
    objects.extend(jobs::cluster(cx, &cluster, &patch.operations()));
    facts::mark_jobs(&cluster, &mut objects);
    steps::join_waves(&cluster, &mut objects);
    objects.extend(procedures::of(&cluster, &document.namespace, &objects));
    objects
}

fn chyt<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<ChytSpec>() else { return Vec::new() };
    engine(cx, &spec.ytsaurus.name, at, |cx, cluster| jobs::chyt(cx, cluster, &spec, at))
}

fn spyt<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<SpytSpec>() else { return Vec::new() };
    engine(cx, &spec.ytsaurus.name, at, |cx, cluster| jobs::spyt(cx, cluster, &spec, at))
}

/// The Jobs that install an engine into the cluster `name`.
fn engine<'a>(
    cx: &mut Context<'a, '_>,
    name: &str,
    at: Place<'a>,
    jobs: impl FnOnce(&mut Context<'a, '_>, &Cluster<'a, '_>) -> Vec<Object<'a>>,
) -> Vec<Object<'a>> {
    cx.no_effect(at, "imagePullSecrets", "here: the Jobs use those of the Ytsaurus", "add them to the Ytsaurus");
    let Some(document) = referred(cx, CLUSTER, name, at.key("ytsaurus").key("name")) else { return Vec::new() };
    let Some(spec) = cx.spec_of::<YtsaurusSpec>(document) else { return Vec::new() };
    let cluster = Cluster::local(naming(cx, name, &spec.common), &spec, document.place().key("spec"));
    let mut objects = jobs(cx, &cluster);
    facts::mark_jobs(&cluster, &mut objects);
    following([document], objects)
}

fn remote_cluster<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    if let Some((spec, at)) = cx.spec::<RemoteYtsaurusSpec>() {
        checks::remote_cluster(cx, &spec, at);
    }
    Vec::new()
}

fn remote<'a, Group: DeserializeOwned>(cx: &mut Context<'a, '_>, role: fn(&Group) -> Role<'_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<RemoteSpec<Group>>() else { return Vec::new() };
    let name = &spec.remote_cluster_spec.name;
    let document = referred(cx, REMOTE_CLUSTER, name, at.key("remoteClusterSpec").key("name"));
    let remote = document.and_then(|document| cx.spec_of::<RemoteYtsaurusSpec>(document));
    let cluster = Cluster::remote(naming(cx, name, &spec.common), &spec.common, role(&spec.group), remote.as_ref(), at);
    checks::remote_group(cx, &cluster);
    let mut overrides = Overrides::find(cx, at);
    let objects = workloads::of(cx, &cluster, &mut overrides);
    overrides.finish(cx);
    // The masters may run beside them after all.
    following(cx.input.in_namespace(GROUP, CLUSTER, &cx.document.namespace), objects)
}

fn naming<'a: 's, 's>(cx: &Context<'a, '_>, cluster: &'s str, common: &'s CommonSpec) -> Naming<'s> {
    Naming {
        namespace: &cx.document.namespace,
        cluster,
        resource: &cx.document.name,
        domain: &cx.options.cluster_domain,
        annotations: &common.extra_pod_annotations,
        is_short: common.use_short_names,
    }
}

/// The resource that this one builds on. If it is not given, that is reported.
fn referred<'a>(cx: &mut Context<'a, '_>, kind: &str, name: &str, at: Place<'_>) -> Option<&'a Document> {
    cx.referred([GROUP, kind], name, at, "the masters' addresses come from there")
}
