//! Builds the sections that every server's config has.

use std::collections::BTreeMap;

use serde::Serialize;

use super::amounts::whole;
use super::connection::{Addresses, Connection, Resolver};
use super::logging::Logging;
use super::tls::{Bus, Keyring};
use super::unless_empty;
use crate::formats::yson::Yson;
use crate::k8s::Strings;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::{CommonSpec, MetricExporter};

/// The pod fills these in before its server starts.
pub(super) const POD_NAME: &str = "{K8S_POD_NAME}";
const NODE_NAME: &str = "{K8S_NODE_NAME}";

#[derive(Serialize)]
pub(super) struct Common<'c> {
    pub rpc_port: i32,
    monitoring_port: i32,
    pub address_resolver: Resolver,
    pub bus_server: Option<Bus<'c>>,
    /// Only for servers that connect to their peers outside the cluster connection.
    bus_client: Option<Bus<'c>>,
    cluster_connection: Connection<'c>,
    timestamp_provider: Addresses<'c>,
    logging: Logging<'c>,
    solomon_exporter: Exporter<'c>,
    jaeger: Option<Jaeger<'c>>,
    stockpile: Stockpile,
    cypress_annotations: Annotations,
}

#[derive(Serialize)]
struct Stockpile {
    thread_count: i32,
}

#[derive(Serialize)]
struct Annotations {
    k8s_pod_name: &'static str,
    k8s_pod_namespace: &'static str,
    k8s_node_name: &'static str,
    physical_host: &'static str,
}

#[derive(Serialize)]
struct Jaeger<'c> {
    service_name: String,
    collector_channel_config: Channel<'c>,
    max_memory: Option<i64>,
    process_tags: Option<&'c Strings>,
}

#[derive(Serialize)]
struct Channel<'c> {
    address: &'c str,
}

#[derive(Serialize)]
struct Exporter<'c> {
    host: &'c str,
    instance_tags: BTreeMap<&'c str, &'c str>,
    shards: Option<BTreeMap<&'c str, Shard<'c>>>,
    grid_step: Option<i32>,
}

#[derive(PartialEq, Serialize)]
struct Shard<'c> {
    filter: Option<&'c [String]>,
    grid_step: Option<i32>,
}

impl<'c> Exporter<'c> {
    fn of(spec: Option<&'c MetricExporter>) -> Exporter<'c> {
        let positive = |step: i32| (step > 0).then_some(step);
        let tags = spec.iter().flat_map(|it| &it.instance_tags).map(|(key, value)| (key.as_str(), value.as_str()));
        let shards = spec.iter().flat_map(|it| &it.shards).map(|(name, shard)| {
            (name.as_str(), Shard { filter: unless_empty(&*shard.filter), grid_step: positive(shard.grid_step) })
        });
        Exporter {
            host: spec.and_then(|it| it.host.as_deref()).unwrap_or("{POD_SHORT_HOSTNAME}"),
            instance_tags: [("pod", POD_NAME)].into_iter().chain(tags).collect(),
            shards: unless_empty(shards.collect()),
            grid_step: spec.and_then(|it| positive(it.grid_step)),
        }
    }
}

impl<'c> Common<'c> {
    pub fn new(cluster: &'c Cluster<'_, '_>, server: &'c Server<'_, '_>) -> Common<'c> {
        let (traits, keyring) = (server.names.component.traits(), Keyring::mounted(cluster.common, server.transport));
        Common {
            rpc_port: traits.rpc_port,
            monitoring_port: server.monitoring_port,
            address_resolver: Resolver::of(cluster.common),
            bus_server: keyring.server().filter(|_| keyring.is_on()),
            bus_client: None,
            cluster_connection: Connection::new(cluster, keyring),
            timestamp_provider: Addresses { addresses: &cluster.primary.addresses },
            logging: Logging::of_server(server, cluster.common),
            solomon_exporter: Exporter::of(server.instance.metric_exporter.as_ref()),
            jaeger: cluster.common.tracing.as_ref().map(|tracing| Jaeger {
                service_name: format!("yt-{}", traits.kebab),
                collector_channel_config: Channel { address: &tracing.collector_address },
                max_memory: whole(&tracing.max_memory),
                process_tags: Some(&tracing.process_tags).filter(|tags| !tags.is_empty()),
            }),
            stockpile: Stockpile { thread_count: 0 },
            cypress_annotations: Annotations {
                k8s_pod_name: POD_NAME,
                k8s_pod_namespace: "{K8S_POD_NAMESPACE}",
                k8s_node_name: NODE_NAME,
                physical_host: NODE_NAME,
            },
        }
    }

    pub fn with_bus_client(self) -> Common<'c> {
        Common { bus_client: self.cluster_connection.bus_client.clone(), ..self }
    }

    pub fn without_bus_server(self) -> Common<'c> {
        Common { bus_server: None, ..self }
    }

    /// The whole config: these sections, and the server's own beside them.
    pub fn and(self, own: impl Serialize) -> Yson {
        #[derive(Serialize)]
        struct Both<'c, Own> {
            #[serde(flatten)]
            common: Common<'c>,
            #[serde(flatten)]
            own: Own,
        }
        Yson::of(&Both { common: self, own })
    }
}

/// How a location writes to its disk.
#[derive(Serialize)]
pub(super) struct Io {
    enable_sync: bool,
}

impl Io {
    pub fn of(common: &CommonSpec) -> Option<Io> {
        common.ephemeral_cluster.then_some(Io { enable_sync: false })
    }
}
