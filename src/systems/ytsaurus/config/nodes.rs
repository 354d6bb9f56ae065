//! Builds the configs of data and tablet nodes, and what exec nodes share with them.

use serde::Serialize;

use super::amounts::{Room, Share, whole};
use super::common::{Common, Io};
use super::{six_decimals, unless_empty};
use crate::formats::yson::Yson;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::{Location, LocationType, NodesSpec};

#[derive(Serialize)]
pub(super) struct Node<'c> {
    flavors: [&'static str; 1],
    skynet_http_port: i32,
    tags: Option<&'c [String]>,
    rack: Option<&'c str>,
    resource_limits: Limits,
}

impl<'c> Node<'c> {
    pub fn new(flavor: &'static str, skynet_http_port: i32, spec: &'c NodesSpec, resource_limits: Limits) -> Node<'c> {
        let (tags, rack) = (unless_empty(&*spec.tags), unless_empty(&*spec.rack));
        Node { flavors: [flavor], skynet_http_port, tags, rack, resource_limits }
    }
}

#[derive(Serialize)]
pub(super) struct Limits {
    pub total_memory: Option<i64>,
    pub total_cpu: Option<f64>,
    pub node_dedicated_cpu: f64,
    pub memory_limits: Option<MemoryLimits>,
}

#[derive(Serialize)]
pub(super) struct MemoryLimits {
    pub user_jobs: MemoryLimit,
}

#[derive(Serialize)]
pub(super) struct MemoryLimit {
    pub r#type: &'static str,
    pub value: i64,
}

impl Limits {
    /// A node that runs no jobs keeps all of its CPU for itself.
    fn without_jobs(spec: &NodesSpec) -> Limits {
        let cpu = six_decimals(Share::given(&spec.instance.resources, "cpu").cores().into());
        let total_memory = unless_empty(Share::given(&spec.instance.resources, "memory").whole());
        Limits { total_memory, total_cpu: Some(cpu), node_dedicated_cpu: cpu, memory_limits: None }
    }
}

/// Each cache that is named is off.
#[derive(Default, Serialize)]
pub(super) struct NoCache {
    capacity: i64,
}

#[derive(Default, Serialize)]
pub(super) struct Chunks<'c> {
    store_locations: Vec<StoreLocation<'c>>,
    cache_locations: Vec<ChunkLocation<'c>>,
    block_cache: BlockCache,
    blocks_ext_cache: NoCache,
    chunk_meta_cache: NoCache,
    block_meta_cache: NoCache,
}

#[derive(Default, Serialize)]
struct BlockCache {
    compressed_data: NoCache,
    uncompressed_data: NoCache,
}

#[derive(Serialize)]
pub(super) struct Disk<'c> {
    path: &'c str,
    medium_name: Option<&'c str>,
    min_disk_space: Option<i64>,
}

impl Disk<'_> {
    pub fn of(location: &Location) -> Disk<'_> {
        let min_disk_space = whole(&location.low_watermark).and_then(unless_empty);
        Disk { path: &location.path, medium_name: unless_empty(&*location.medium), min_disk_space }
    }
}

#[derive(Serialize)]
struct ChunkLocation<'c> {
    #[serde(flatten)]
    disk: Disk<'c>,
    quota: Option<i64>,
    io_config: Option<Io>,
}

#[derive(Serialize)]
struct StoreLocation<'c> {
    #[serde(flatten)]
    chunks: ChunkLocation<'c>,
    low_watermark: Option<i64>,
    high_watermark: Option<i64>,
    disable_writes_watermark: Option<i64>,
    trash_cleanup_watermark: Option<i64>,
    max_trash_ttl: Option<i64>,
}

impl<'c> Chunks<'c> {
    /// An exec node's, which stores none and keeps the files of jobs.
    pub fn cached(cluster: &Cluster<'_, '_>, spec: &'c NodesSpec) -> Chunks<'c> {
        let locations = spec.instance.locations_of(LocationType::ChunkCache).map(|location| ChunkLocation {
            disk: Disk::of(location),
            quota: Room::of(location, &spec.instance).request.and_then(unless_empty),
            io_config: Io::of(cluster.common),
        });
        Chunks { cache_locations: locations.collect(), ..Chunks::default() }
    }

    fn stored(cluster: &Cluster<'_, '_>, spec: &'c NodesSpec) -> Chunks<'c> {
        const LARGEST_RESERVE: i64 = 25 << 30;
        let locations = spec.instance.locations_of(LocationType::ChunkStore).map(|location| {
            let room = Room::of(location, &spec.instance);
            let tenth = room.request.map(|request| ((0.1 * request as f64) as i64).min(LARGEST_RESERVE));
            let reserve = whole(&location.low_watermark).or(tenth).unwrap_or(0);
            StoreLocation {
                chunks: ChunkLocation {
                    disk: Disk { min_disk_space: unless_empty(reserve), ..Disk::of(location) },
                    quota: room.limit.and_then(unless_empty),
                    io_config: Io::of(cluster.common),
                },
                low_watermark: unless_empty(reserve),
                high_watermark: unless_empty(reserve / 2),
                disable_writes_watermark: unless_empty(reserve / 4),
                trash_cleanup_watermark: unless_empty(reserve),
                max_trash_ttl: location.max_trash_milliseconds,
            }
        });
        Chunks { store_locations: locations.collect(), ..Chunks::default() }
    }
}

#[derive(Serialize)]
struct DataNode<'c> {
    #[serde(flatten)]
    node: Node<'c>,
    data_node: Chunks<'c>,
}

pub(super) fn data(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &NodesSpec) -> Yson {
    let node = Node::new("data", 11012, spec, Limits::without_jobs(spec));
    Common::new(cluster, server).and(DataNode { node, data_node: Chunks::stored(cluster, spec) })
}

#[derive(Serialize)]
struct TabletNode<'c> {
    #[serde(flatten)]
    node: Node<'c>,
    cellar_node: Option<Cellar>,
    caching_object_service: NoCache,
}

#[derive(Serialize)]
struct Cellar {
    deduce_profiling_tag_from_bundle_name: bool,
}

pub(super) fn tablet(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &NodesSpec) -> Yson {
    // With no controller to part them, bundles share a node, and their tags would raise an alert.
    let is_shared =
        cluster.spec.is_some_and(|it| it.bundle_controller.as_ref().is_none_or(|it| it.instance_count == 0));
    Common::new(cluster, server).and(TabletNode {
        node: Node::new("tablet", 11022, spec, Limits::without_jobs(spec)),
        cellar_node: is_shared.then_some(Cellar { deduce_profiling_tag_from_bundle_name: false }),
        caching_object_service: NoCache::default(),
    })
}
