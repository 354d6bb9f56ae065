//! Builds `ytserver-master.yson`.

use serde::Serialize;

use super::common::{Common, Io, POD_NAME};
use super::connection::{Addresses, MasterCell};
use super::unless_empty;
use crate::formats::yson::Yson;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::{LocationType, MastersSpec};

#[derive(Serialize)]
struct Master<'c> {
    primary_master: MasterCell<'c>,
    secondary_masters: Vec<MasterCell<'c>>,
    discovery_server: Option<Addresses<'c>>,
    snapshots: Store<'c>,
    changelogs: Store<'c>,
    use_new_hydra: bool,
    hydra_manager: Hydra,
    cypress_manager: Replication,
}

#[derive(Serialize)]
struct Store<'c> {
    path: &'c str,
    io_engine: Option<Io>,
}

#[derive(Serialize)]
struct Hydra {
    max_changelog_count_to_keep: i64,
    max_snapshot_count_to_keep: i64,
}

#[derive(Serialize)]
struct Replication {
    default_table_replication_factor: i32,
    default_file_replication_factor: i32,
    default_journal_replication_factor: i32,
    default_journal_read_quorum: i32,
    default_journal_write_quorum: i32,
}

impl Replication {
    fn over(data_nodes: i32) -> Replication {
        let (copies, journal_copies, quorum) = match data_nodes {
            ..=1 => (1, 1, 1),
            2 => (2, 2, 2),
            3 | 4 => (3, 3, 2),
            5.. => (3, 5, 3),
        };
        Replication {
            default_table_replication_factor: copies,
            default_file_replication_factor: copies,
            default_journal_replication_factor: journal_copies,
            default_journal_read_quorum: quorum,
            default_journal_write_quorum: quorum,
        }
    }
}

pub(super) fn master(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &MastersSpec) -> Yson {
    let mut common = Common::new(cluster, server).with_bus_client();
    let on_host = spec.instance.pod.host_network.or(cluster.spec.and_then(|spec| spec.pod.host_network));
    // A master finds its place in the cell by its own name, which on the host's network is the node's.
    if on_host == Some(true) && spec.connection.host_addresses.is_empty() {
        let service = server.names.host_of(&server.names.service());
        common.address_resolver.localhost_name_override = Some(format!("{POD_NAME}.{service}"));
    }
    let path = |kind| spec.instance.first_location(kind).map_or("", |location| &location.path);
    common.and(Master {
        primary_master: MasterCell::of(&cluster.primary),
        secondary_masters: cluster.secondaries.iter().map(MasterCell::of).collect(),
        discovery_server: unless_empty(&*cluster.discovery_addresses).map(|addresses| Addresses { addresses }),
        snapshots: Store { path: path(LocationType::MasterSnapshots), io_engine: None },
        changelogs: Store { path: path(LocationType::MasterChangelogs), io_engine: Io::of(cluster.common) },
        use_new_hydra: true,
        hydra_manager: Hydra {
            max_changelog_count_to_keep: spec.max_changelog_count_to_keep.unwrap_or(10),
            max_snapshot_count_to_keep: spec.max_snapshot_count_to_keep.unwrap_or(10),
        },
        cypress_manager: Replication::over(cluster.data_node_count),
    })
}
