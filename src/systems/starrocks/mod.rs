//! Renders `StarRocksCluster` and `StarRocksWarehouse` as starrocks-kubernetes-operator v1.11.5 does. FE starts first;
//! BE, CN, the proxy and warehouses then join it.

mod autoscaler;
mod codes;
mod conf;
mod facts;
mod hardening;
mod job_text;
mod names;
mod password;
mod pod;
mod procedures;
mod proxy;
mod resolve;
mod restore;
mod server;
mod services;
mod spec;
mod storage;
mod takeover;
mod version;

use crate::diagnostic::{codes as shared, quoted};
use crate::model::{Context, Kind, Object, System, following};
use conf::Conf;
use names::{Names, Role};
use resolve::{Cluster, Server};
use restore::Restore;
use spec::{ClusterSpec, WarehouseSpec};

const GROUP: &str = "starrocks.com";
const CLUSTER: &str = "StarRocksCluster";

pub(super) const SYSTEM: System = System {
    name: "starrocks",
    starter: include_str!("../../../templates/starrocks/starter.yaml"),
    kinds: &[
        Kind {
            annotations: &[procedures::MINT],
            needs_job: Some(password::needed),
            ..Kind::of::<ClusterSpec>(GROUP, &["v1", "v1alpha1"], CLUSTER, cluster)
        },
        Kind::of::<WarehouseSpec>(GROUP, &["v1"], "StarRocksWarehouse", warehouse),
    ],
    operator: "starrocks-kubernetes-operator 1.11.5 and its later volume fields",
    refused: &[],
    images: &[proxy::IMAGE_NAME],
    codes: codes::ALL,
    takeover: &takeover::TAKEOVER,
    hardening: hardening::RULES,
    scripts: &[restore::SCRIPT],
    annotations: procedures::EXPLAINED,
};

fn cluster<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<ClusterSpec>() else { return Vec::new() };
    let document = cx.document;
    let names = |role| Names::new(&document.name, &document.namespace, role);
    cx.no_effect(at, "serviceAccount", "on the cluster as a whole", "set it in each component");

    let fe_at = at.key("starRocksFeSpec");
    let fe = Server::resolve(cx, names(Role::Fe), &spec.fe.server, &spec.fe.env, fe_at);
    let cluster = Cluster::new(&fe.names, &fe.conf);
    let restore = Restore::resolve(cx, &spec, &cluster, at);
    let be =
        spec.be.as_ref().map(|be| Server::resolve(cx, names(Role::Be), &be.server, &be.env, at.key("starRocksBeSpec")));
    let cn = spec.cn.as_ref().map(|cn| {
        let server = Server::resolve(cx, names(Role::Cn), &cn.server, &cn.env, at.key("starRocksCnSpec"));
        server.with_autoscaler(cx, cn.autoscaling.as_ref())
    });

    let mut workers: Vec<Object> =
        be.iter().chain(&cn).flat_map(|worker| server::objects(worker, &cluster, &document.name)).collect();
    let mut objects = server::objects(&fe, &cluster, &document.name);
    objects[0].facts.extend(facts::of_cluster(&fe, be.iter().chain(&cn), [Role::Be, Role::Cn, Role::Proxy].map(names)));
    restore.apply(&mut objects[0], &mut workers, &cluster, &fe);
    objects.append(&mut workers);
    procedures::state_secret(cx, &fe);
    // A restore replaces the catalog, with its members and its password.
    if !matches!(restore, Restore::Running { .. }) {
        let servers = Vec::from_iter([&fe].into_iter().chain(&be).chain(&cn));
        procedures::add_to_cluster(cx, &cluster, &servers, &mut objects);
    }
    if let Some(proxy) = &spec.proxy {
        objects.extend(proxy::objects(cx, &names(Role::Proxy), proxy, &cluster, at.key("starRocksFeProxySpec")));
    }
    objects
}

/// A warehouse is a group of CN under a prefix of its own.
fn warehouse<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<WarehouseSpec>() else { return Vec::new() };
    let document = cx.document;
    let cluster = cluster_of(cx, &spec.cluster, at.key("starRocksCluster"));
    let names = Names::new(&format!("{}-warehouse", document.name), &document.namespace, Role::Cn);
    let template = &spec.template;
    let mut server = Server::resolve(cx, names, &template.server, &template.env, at.key("template"))
        .with_autoscaler(cx, template.autoscaling.as_ref());
    server.warehouse = Some(document.name.replace('-', "_"));
    let joined = cx.input.find(GROUP, CLUSTER, &document.namespace, &spec.cluster);
    let mut objects = server::objects(&server, &cluster, &document.name);
    objects.extend(procedures::of_warehouse(cx, &cluster, &server));
    following(joined, objects)
}

/// The cluster that a warehouse joins. If it cannot, that is reported, and default ports stand in.
fn cluster_of(cx: &mut Context<'_, '_>, name: &str, at: crate::input::Place<'_>) -> Cluster {
    let (input, namespace) = (cx.input, &cx.document.namespace);
    let fe = Names::new(name, namespace, Role::Fe);
    let Some(document) = cx.referred([GROUP, CLUSTER], name, at, "its ports come from there") else {
        return Cluster::new(&fe, &Conf::default());
    };
    if cx.document.name == name {
        cx.flag(shared::INVALID_NAME, at, "a warehouse cannot have the name of its cluster", "rename the warehouse");
    }
    let Some(spec) = cx.spec_of::<ClusterSpec>(document) else { return Cluster::new(&fe, &Conf::default()) };
    let conf = Conf::find(input, &fe, &spec.fe.server, resolve::root(&spec.fe.env));
    let cluster = Cluster::new(&fe, &conf);
    if !cluster.is_shared_data {
        let message =
            format!("a warehouse needs a cluster with `run_mode = shared_data`, and {} has not set it", quoted(name));
        let hint = "set it in the cluster's fe.conf, and add that ConfigMap to the input";
        cx.flag(if conf.is_unknown { shared::MISSING_REFERENCE } else { codes::NOT_SHARED_DATA }, at, message, hint);
    }
    cluster
}
