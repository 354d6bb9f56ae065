//! States which changes to a server are dangerous.

use super::names::Component;
use super::resolve::Cluster;
use super::server::{Role, Server};
use super::spec::{LocationType, MastersSpec, YtsaurusSpec};
use super::{codes, mounts, paths, procedures};
use crate::k8s::Resource;
use crate::k8s::storage::Mounted;
use crate::model::{Fact, Lookup, Object, Procedure, Rule};

const MASTER_DATA: [LocationType; 2] = [LocationType::MasterChangelogs, LocationType::MasterSnapshots];
const MOVES_CHUNKS: &str = "moves the chunks off {} first";
const ENDS_JOBS: &str = "lets the jobs on {} wind down first";

pub(super) fn of(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>) -> Vec<Fact> {
    let (names, count) = (&server.names, server.instance.instance_count);
    let drained = |fact: Fact, how| {
        if procedures::drains(cluster, server) { fact.covered_by(Procedure::Drain, how) } else { fact }
    };
    let mut facts = Vec::new();
    match server.role {
        // A cell that has never had members may change freely, or go.
        Role::Master(_) if count == 0 => return vec![cell_size(server)],
        Role::Master(spec) => facts.extend(of_master(cluster, server, spec)),
        Role::DataNode(_) => {
            let value = while_stopped(server).and_then(|count| count.try_into().ok());
            let rule = Rule::NotLower { what: "instanceCount".to_owned(), value };
            facts.push(drained(Fact::new(codes::DATA_REMOVED, rule).found_in(Lookup::Replicas), MOVES_CHUNKS));
            if count > 0 {
                let [holds, ephemeral, folders] = of_data(cluster, server, &["data_node.store_locations.path"]);
                facts.extend([drained(holds, MOVES_CHUNKS), ephemeral, folders]);
                let cell = setting(server, &["cluster_connection.primary_master.cell_id"]);
                facts.push(Fact::fixed_in(codes::CELL_IDENTITY, "cell_id", cell));
            }
        }
        Role::TabletNode(_) => {
            facts.extend([Rule::RestartByHand, Rule::RunsTasks].map(|rule| Fact::new(codes::TABLET_UPDATE, rule)));
            facts.extend(procedures::restart_script(cluster, codes::TABLET_UPDATE));
        }
        Role::ExecNode(_) => facts.push(drained(Fact::new(codes::RUNNING_JOBS, Rule::RunsTasks), ENDS_JOBS)),
        _ => {}
    }
    facts.push(Fact::new(codes::ADDRESS, Rule::KeepsName { set: names.component.traits().service }));
    if matches!(server.role, Role::Master(_) | Role::DataNode(_) | Role::TabletNode(_) | Role::ExecNode(_)) {
        facts.push(Fact::fixed(codes::ADDRESS, "domain", names.host_of(&names.service())));
        facts.push(Fact::fixed_in(codes::ADDRESS, "hostNetwork", Lookup::HostNetwork));
        facts.push(Fact::fixed_in(codes::ADDRESS, "rpc_port", setting(server, &["rpc_port"])));
    }
    let masters = Vec::from_iter(cluster.servers_of(Component::Master).map(|cell| cell.names.workload()));
    if matches!(server.role, Role::DataNode(_) | Role::TabletNode(_) | Role::ExecNode(_)) && !masters.is_empty() {
        facts.push(Fact::new(codes::NEWER_THAN_MASTERS, Rule::NotNewer { than: masters }));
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
        Fact::fixed_in(codes::MASTER_IMAGE, "image", Lookup::Image),
        Fact::new(codes::MASTER_QUORUM, Rule::Quorum),
        cell_size(server),
        Fact::fixed_in(
            codes::MASTER_CELLS,
            "peers",
            setting(server, &["primary_master.addresses", "primary_master.peers.address"]),
        ),
        Fact::fixed_in(codes::MASTER_CELLS, "voting", setting(server, &["primary_master.peers.voting"])),
        Fact::fixed(codes::MASTER_CELLS, "roles", roles.join(",")),
        Fact::fixed(codes::MASTER_CELLS, "hostAddresses", spec.connection.host_addresses.join(",")),
        Fact::fixed(codes::CELL_IDENTITY, "cellTag", spec.connection.cell_tag),
        Fact::fixed_in(codes::CELL_IDENTITY, "cell_id", setting(server, &["primary_master.cell_id"])),
        Fact::new(codes::CELL_IDENTITY, Rule::OnlyGrows { what: "roles", values: kept }),
    ];
    facts.extend(of_data(cluster, server, &["changelogs.path", "snapshots.path"]));
    let by_hand = [codes::MASTER_UPDATE, codes::MASTER_IMAGE];
    facts.extend(by_hand.into_iter().filter_map(|code| procedures::restart_script(cluster, code)));
    if let Some(spec) = cluster.spec.filter(|_| is_primary) {
        facts.extend(of_cluster(cluster, server, spec));
    }
    facts
}

/// What holds for the cluster as a whole stands on its primary masters.
fn of_cluster(cluster: &Cluster<'_, '_>, primary: &Server<'_, '_>, spec: &YtsaurusSpec) -> Vec<Fact> {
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
        Fact::fixed_in(codes::MASTER_CELLS, "secondary cells", setting(primary, &["secondary_masters.cell_id"])),
        Fact::new(codes::CELL_IDENTITY, Rule::OnlyGrows { what: "secondary cells", values: tags }),
        count(Component::Discovery, &cluster.discovery_addresses),
        count(Component::MasterCache, &cluster.cache_addresses),
        count(Component::CypressProxy, &cluster.cypress_proxy_addresses),
    ];
    if let Some(name) = spec.admin_credentials.as_ref().map(|it| it.name.clone()).filter(|name| !name.is_empty()) {
        let password = Lookup::Secret { name, key: "password".to_owned() };
        facts.push(Fact::credential(codes::ADMIN_PASSWORD, "the administrator's password", password));
    }
    // With no data node there is no chunk yet, but the first ones still change the masters' config.
    facts.extend((!spec.data_nodes.is_empty()).then(|| Fact::fixed(codes::SHARED_CONFIG, "data-nodes", replication)));
    facts
}

fn setting(server: &Server<'_, '_>, keys: &[&str]) -> Lookup {
    Lookup::setting(format!("{}/{}", paths::CONFIG_TEMPLATE, server.names.config_file()), keys)
}

/// A shutdown for maintenance lowers `replicas` to 0 with no loss, so this count stands in.
fn while_stopped(server: &Server<'_, '_>) -> Option<i32> {
    Some(server.instance.instance_count).filter(|count| *count != server.replicas)
}

fn cell_size(server: &Server<'_, '_>) -> Fact {
    let count = while_stopped(server).map(|count| count.to_string()).unwrap_or_default();
    Fact::fixed(codes::MASTER_CELLS, "instanceCount", count).found_in(Lookup::Replicas)
}

/// `keys` are those of the server's config that name its folders.
fn of_data(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, keys: &[&str]) -> [Fact; 3] {
    let value = cluster.common.ephemeral_cluster.to_string();
    [
        Fact::new(codes::DATA_REMOVED, Rule::HoldsData),
        Fact::new(codes::EPHEMERAL_DATA, Rule::Fixed { what: "ephemeralCluster", value, to: Some("true") }),
        Fact::data(codes::DATA_REMOVED, Some(codes::EPHEMERAL_DATA), setting(server, keys)),
    ]
}

/// Whether a master's changelogs or snapshots go with its pod.
pub(super) fn master_forgets(server: &Server<'_, '_>) -> bool {
    let instance = server.instance;
    let templates = Vec::from_iter(instance.volume_claim_templates.iter().map(|claim| claim.metadata.name.as_str()));
    let locations = MASTER_DATA.into_iter().filter_map(|kind| instance.first_location(kind));
    let mut holders = locations.filter_map(|location| mounts::holder(&instance.volume_mounts, &location.path));
    holders.any(|mount| {
        let volume = instance.volumes.iter().find(|volume| volume.name == mount.name).map(mounts::volume_of);
        Mounted { name: &mount.name, volume: volume.as_ref(), inner: String::new() }.disk(&templates).is_none()
    })
}

/// A Job waits for servers that maintenance may have stopped.
pub(super) fn mark_jobs(cluster: &Cluster<'_, '_>, objects: &mut [Object<'_>]) {
    let jobs = objects.iter_mut().filter(|object| matches!(object.resource, Resource::Job(_)));
    for job in jobs.filter(|_| cluster.common.maintenance.is_some()) {
        job.facts.push(Fact::new(codes::JOB_IN_MAINTENANCE, Rule::CannotFinish));
    }
}
