//! Renders `Elasticsearch` and `Kibana` as OpenShift's elasticsearch-operator does. Each node workload is a step, so a
//! change restarts one at a time, behind a gate. Jobs then drain the nodes that leave and do what the operator does
//! through Elasticsearch's API, and Kibana and the CronJobs come last.

mod access;
mod certificates;
mod codes;
mod config;
mod cron_jobs;
mod facts;
mod groups;
mod hardening;
mod kibana;
mod logging;
mod monitoring;
mod names;
mod nodes;
mod pod;
mod policies;
mod procedures;
mod resolve;
mod resources;
mod services;
mod setup;
mod snapshots;
mod spec;
mod takeover;
mod time;

use crate::model::{Context, Kind, Object, System};
use resolve::Cluster;
use spec::{ClusterSpec, KibanaSpec};

const GROUP: &str = "logging.openshift.io";
const CLUSTER: &str = "Elasticsearch";
const KIBANA: &str = "Kibana";

pub(super) const SYSTEM: System = System {
    name: "elasticsearch",
    starter: include_str!("../../../templates/elasticsearch/starter.yaml"),
    annotations: kibana::EXPLAINED,
    kinds: &[
        Kind { annotations: &[snapshots::CLAIM], ..Kind::of::<ClusterSpec>(GROUP, &["v1"], CLUSTER, cluster) },
        Kind { annotations: kibana::ANNOTATIONS, ..Kind::of::<KibanaSpec>(GROUP, &["v1"], KIBANA, kibana::render) },
    ],
    operator: "OpenShift's elasticsearch-operator 81cd6e70",
    refused: &[],
    images: &[
        names::ELASTICSEARCH_IMAGE.name,
        names::PROXY_IMAGE.name,
        names::KIBANA_IMAGE.name,
        names::CURATOR_IMAGE.name,
        names::OAUTH_PROXY_IMAGE.name,
    ],
    codes: codes::ALL,
    takeover: &takeover::TAKEOVER,
    hardening: hardening::RULES,
    scripts: &[],
};

fn cluster<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<ClusterSpec>() else { return Vec::new() };
    let Some(cluster) = Cluster::resolve(cx, &spec, at) else { return Vec::new() };

    certificates::of_cluster(cx, &cluster);

    let mut objects = nodes::objects(cx, &cluster);
    objects.extend(config::objects(&cluster));
    objects.extend(services::objects(&cluster));
    objects.extend(access::objects(&cluster));
    objects.extend(monitoring::objects(&cluster));
    objects.extend(procedures::objects(cx, &cluster));
    objects.extend(setup::objects(&cluster));
    objects.extend(cron_jobs::objects(cx, &cluster));
    objects
}
