//! States which changes to a server are dangerous.

use super::names::Component;
use super::resolve::Cluster;
use super::server::{Role, Server};
use super::spec::{LocationType, MastersSpec, YtsaurusSpec};
use super::{codes, mounts};
use crate::k8s::{Resource, given};
use crate::model::{Fact, Object, Rule};

const MASTER_DATA: [LocationType; 2] = [LocationType::MasterChangelogs, LocationType::MasterSnapshots];

pub(super) fn of(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Vec<Fact> {
    let (names, count) = (&server.names, server.instance.instance_count);
    let mut facts = Vec::new();
    match server.role {
        // A cell that has never had members may change freely, or go.
        Role::Master(_) if count == 0 => return vec![Fact::fixed(codes::MASTER_CELLS, "instanceCount", 0)],
        Role::Master(spec) => facts.extend(of_master(cluster, server, spec)),
        Role::DataNode(_) => {
            // Not `replicas`, which a shutdown for maintenance lowers with no loss.
            let rule = Rule::NotLower { what: "instanceCount".to_owned(), value: Some(count.try_into().unwrap_or(0)) };
            facts.push(Fact::new(codes::DATA_REMOVED, rule));
            if count > 0 {
                facts.extend(of_data(cluster, server, &[LocationType::ChunkStore]));
            }
        }
        Role::TabletNode(_) => {
            facts.extend([Rule::RestartByHand, Rule::RunsTasks].map(|rule| Fact::new(codes::TABLET_UPDATE, rule)));
        }
        Role::ExecNode(_) => facts.push(Fact::new(codes::RUNNING_JOBS, Rule::RunsTasks)),
        _ => {}
    }
    facts.push(Fact::new(codes::ADDRESS, Rule::KeepsName { set: names.component.traits().service }));
    if matches!(server.role, Role::Master(_) | Role::DataNode(_) | Role::TabletNode(_) | Role::ExecNode(_)) {
        facts.push(Fact::fixed(codes::ADDRESS, "domain", names.host_of(&names.service())));
        facts.push(Fact::fixed(codes::ADDRESS, "hostNetwork", cluster.is_on_host_network(server)));
    }
    // Optional TLS is the way between the two, so it states nothing.
    match server.transport {
        None => facts.push(Fact::fixed(codes::TLS_SWITCH, "native TLS", "off")),
        Some(transport) if transport.tls_required => {
            facts.push(Fact::fixed(codes::TLS_SWITCH, "native TLS", "required"))
        }
        Some(_) => {}
    }
    facts
}

fn of_master(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &MastersSpec) -> Vec<Fact> {
    let is_primary = server.names.group.is_empty();
    let is_multicell = cluster.spec.is_some_and(|spec| !spec.secondary_masters.is_empty());
    let mut roles = spec.roles_as(is_primary, is_multicell);
    roles.sort_unstable();
    // Either kind of chunk host may become the other.
    let kept = roles.iter().map(|role| role.trim_start_matches("dedicated_").to_owned()).collect();
    let mut facts = vec![
        Fact::new(codes::MASTER_UPDATE, Rule::RestartByHand),
        Fact::fixed(codes::MASTER_IMAGE, "image", server.image),
        Fact::new(codes::MASTER_QUORUM, Rule::Quorum),
        Fact::fixed(codes::MASTER_CELLS, "instanceCount", spec.instance.instance_count),
        Fact::fixed(codes::MASTER_CELLS, "roles", roles.join(",")),
        Fact::fixed(codes::MASTER_CELLS, "hostAddresses", spec.connection.host_addresses.join(",")),
        Fact::fixed(codes::CELL_IDENTITY, "cellTag", spec.connection.cell_tag),
        Fact::new(codes::CELL_IDENTITY, Rule::OnlyGrows { what: "roles", values: kept }),
    ];
    facts.extend(of_data(cluster, server, &MASTER_DATA));
    if let Some(spec) = cluster.spec.filter(|_| is_primary) {
        facts.extend(of_cluster(cluster, spec));
    }
    facts
}

/// What holds for the cluster as a whole stands on its primary masters.
fn of_cluster(cluster: &Cluster<'_, '_>, spec: &YtsaurusSpec) -> Vec<Fact> {
    let tags: Vec<String> = cluster.secondaries.iter().map(|cell| cell.tag.to_string()).collect();
    let replication = match cluster.data_node_count {
        ..=1 => "under 2",
        2 => "2",
        3 | 4 => "3 or 4",
        5.. => "5 or more",
    };
    let count = |component: Component, addresses: &[String]| {
        Fact::fixed(codes::SHARED_CONFIG, component.traits().service, addresses.len())
    };
    let mut facts = vec![
        Fact::fixed(codes::ADDRESS, "name", cluster.naming.cluster),
        Fact::fixed(codes::MASTER_CELLS, "secondary cells", tags.join(",")),
        Fact::new(codes::CELL_IDENTITY, Rule::OnlyGrows { what: "secondary cells", values: tags }),
        count(Component::Discovery, &cluster.discovery_addresses),
        count(Component::MasterCache, &cluster.cache_addresses),
        count(Component::CypressProxy, &cluster.cypress_proxy_addresses),
    ];
    // With no data node there is no chunk yet, but the first ones still change the masters' config.
    facts.extend((!spec.data_nodes.is_empty()).then(|| Fact::fixed(codes::SHARED_CONFIG, "data-nodes", replication)));
    facts
}

fn of_data(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, kinds: &[LocationType]) -> Vec<Fact> {
    let instance = server.instance;
    let value = cluster.common.ephemeral_cluster.to_string();
    let mut facts = vec![
        Fact::new(codes::DATA_REMOVED, Rule::HoldsData),
        Fact::new(codes::EPHEMERAL_DATA, Rule::Fixed { what: "ephemeralCluster", value, to: Some("true") }),
    ];
    // A master uses only the first location of each type.
    let most = if server.names.component == Component::Master { 1 } else { usize::MAX };
    let mut places = Vec::new();
    for location in kinds.iter().flat_map(|kind| instance.locations_of(*kind).take(most)) {
        let holder = mounts::holder(&instance.volume_mounts, &location.path);
        let place = holder.and_then(|mount| {
            let inner = given(&mount.sub_path).or(given(&mount.sub_path_expr)).unwrap_or_default();
            let rest = mounts::below(&mount.mount_path, &location.path)?;
            Some(super::paths::join(&lasting_volume(server, &mount.name)?, &format!("{inner}/{rest}")))
        });
        match place {
            Some(place) => places.push(format!("{:?} {place}", location.kind)),
            None => facts.push(Fact::new(codes::EPHEMERAL_DATA, Rule::EphemeralData { path: location.path.clone() })),
        }
    }
    facts.push(Fact::new(codes::DATA_REMOVED, Rule::OnlyGrows { what: "locations", values: places }));
    facts
}

/// Whether a master's changelogs or snapshots go with its pod.
pub(super) fn master_forgets(server: &Server<'_, '_>) -> bool {
    let instance = server.instance;
    let locations = MASTER_DATA.into_iter().filter_map(|kind| instance.first_location(kind));
    let mut holders = locations.filter_map(|location| mounts::holder(&instance.volume_mounts, &location.path));
    holders.any(|mount| lasting_volume(server, &mount.name).is_none())
}

/// What stands behind a volume, if that outlives the pod. A location has moved when this has, whatever its path.
fn lasting_volume(server: &Server<'_, '_>, name: &str) -> Option<String> {
    if server.instance.volume_claim_templates.iter().any(|claim| claim.metadata.name == name) {
        return Some(format!("claim-template:{name}"));
    }
    let volume = server.instance.volumes.iter().find(|volume| volume.name == name)?;
    let is_disk = volume.iscsi.is_some() || volume.fc.is_some();
    (volume.host_path.as_ref().map(|it| format!("host:{}", it.path)))
        .or_else(|| volume.persistent_volume_claim.as_ref().map(|it| format!("claim:{}", it.claim_name)))
        .or_else(|| volume.nfs.as_ref().map(|it| format!("nfs:{}:{}", it.server, it.path)))
        .or_else(|| is_disk.then(|| format!("disk:{name}")))
}

/// A Job waits for servers that maintenance may have stopped.
pub(super) fn mark_jobs(cluster: &Cluster<'_, '_>, objects: &mut [Object<'_>]) {
    let jobs = objects.iter_mut().filter(|object| matches!(object.resource, Resource::Job(_)));
    for job in jobs.filter(|_| cluster.common.maintenance.is_some()) {
        job.facts.push(Fact::new(codes::JOB_IN_MAINTENANCE, Rule::CannotFinish));
    }
}
