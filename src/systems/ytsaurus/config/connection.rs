//! Builds what any process needs to reach the cluster, and the config of the Jobs' native client.

use serde::Serialize;

use super::File;
use super::logging::Logging;
use super::tls::{Bus, Keyring};
use crate::formats::yson::{Format, Yson};
use crate::k8s::list;
use crate::systems::ytsaurus::names::cell_id;
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::resolve::{Cell, Cluster};
use crate::systems::ytsaurus::spec::CommonSpec;

#[derive(Serialize)]
pub(super) struct Addresses<'c> {
    pub addresses: &'c [String],
}

#[derive(Serialize)]
pub(super) struct MasterCell<'c> {
    pub cell_id: String,
    pub addresses: &'c [String],
    pub peers: Vec<Peer<'c>>,
}

#[derive(Serialize)]
pub(super) struct Peer<'c> {
    address: &'c str,
    voting: bool,
}

impl MasterCell<'_> {
    pub fn of(cell: &Cell) -> MasterCell<'_> {
        let peers = cell.addresses.iter().map(|address| Peer { address, voting: true }).collect();
        MasterCell { cell_id: cell_id(cell.tag), addresses: &cell.addresses, peers }
    }
}

#[derive(Serialize)]
struct MasterCache<'c> {
    cell_id: String,
    addresses: &'c [String],
    enable_master_cache_discovery: bool,
}

#[derive(Serialize)]
pub(super) struct Connection<'c> {
    cluster_name: &'c str,
    primary_master: MasterCell<'c>,
    secondary_masters: Option<Vec<MasterCell<'c>>>,
    master_cache: MasterCache<'c>,
    discovery_connection: Addresses<'c>,
    cypress_proxy: Option<Addresses<'c>>,
    pub bus_client: Option<Bus<'c>>,
}

impl<'c> Connection<'c> {
    pub fn new(cluster: &'c Cluster<'_, '_>, keyring: Keyring<'c>) -> Connection<'c> {
        let caches =
            if cluster.cache_addresses.is_empty() { &cluster.primary.addresses } else { &cluster.cache_addresses };
        let cypress_proxies = cluster.spec.and_then(|spec| spec.cypress_proxies.as_ref()).filter(|it| !it.disable);
        Connection {
            cluster_name: cluster.naming.cluster,
            primary_master: MasterCell::of(&cluster.primary),
            secondary_masters: list(cluster.secondaries.iter().map(MasterCell::of)),
            master_cache: MasterCache {
                cell_id: cell_id(cluster.primary.tag),
                addresses: caches,
                enable_master_cache_discovery: false,
            },
            discovery_connection: Addresses { addresses: &cluster.discovery_addresses },
            cypress_proxy: cypress_proxies.map(|_| Addresses { addresses: &cluster.cypress_proxy_addresses }),
            bus_client: keyring.client(),
        }
    }
}

/// The keys of a process that is no server, and so has the cluster's own `nativeTransport`.
pub(super) fn cluster_keyring(common: &CommonSpec) -> Keyring<'_> {
    Keyring::mounted(common, common.native_transport.as_ref())
}

/// What `//sys/@cluster_connection` starts as. Jobs read it too.
pub(in super::super) fn cluster_connection(cluster: &Cluster<'_, '_>) -> Yson {
    Yson::of(&Connection::new(cluster, cluster_keyring(cluster.common).with_vault()))
}

#[derive(Serialize)]
pub(super) struct Resolver {
    enable_ipv4: bool,
    enable_ipv6: bool,
    keep_socket: Option<bool>,
    force_tcp: Option<bool>,
    retries: i32,
    pub localhost_name_override: Option<String>,
}

impl Resolver {
    pub fn of(common: &CommonSpec) -> Resolver {
        Resolver {
            enable_ipv4: common.use_ipv4 || !common.use_ipv6,
            enable_ipv6: common.use_ipv6,
            keep_socket: common.keep_socket,
            force_tcp: common.force_tcp,
            retries: 1000,
            localhost_name_override: None,
        }
    }
}

#[derive(Serialize)]
pub(super) struct Driver {
    default_rpc_proxy_address_type: Option<&'static str>,
}

impl Driver {
    pub fn of(common: &CommonSpec) -> Driver {
        Driver { default_rpc_proxy_address_type: common.features.rpc_proxy_have_public_address.then_some("public_rpc") }
    }
}

#[derive(Serialize)]
struct Client<'c> {
    address_resolver: Resolver,
    logging: Logging<'c>,
    driver: NativeDriver<'c>,
}

#[derive(Serialize)]
struct NativeDriver<'c> {
    api_version: i32,
    #[serde(flatten)]
    driver: Driver,
    #[serde(flatten)]
    connection: Connection<'c>,
}

/// `client.yson`, with which `yt` talks to the masters and needs no proxy.
pub(in super::super) fn client(cluster: &Cluster<'_, '_>) -> File {
    let connection = Connection::new(cluster, cluster_keyring(cluster.common));
    let config = Client {
        address_resolver: Resolver::of(cluster.common),
        logging: Logging::default(),
        driver: NativeDriver { api_version: 4, driver: Driver::of(cluster.common), connection },
    };
    File::new(paths::CLIENT_FILE, Format::Yson, &config)
}
