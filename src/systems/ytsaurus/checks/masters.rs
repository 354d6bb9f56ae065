//! Checks master cells, a cluster's own or a remote cluster's.

use super::Unique;
use crate::diagnostic::{codes as shared, quoted};
use crate::input::Place;
use crate::model::Context;
use crate::systems::ytsaurus::codes;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Role, Server};
use crate::systems::ytsaurus::spec::{MastersSpec, RemoteYtsaurusSpec};

/// The tags and hosts of the cells seen so far.
struct Cells<'s> {
    tags: Unique<u16>,
    hosts: Unique<&'s str>,
}

impl<'s> Cells<'s> {
    fn new() -> Cells<'s> {
        Cells { tags: Unique::new(), hosts: Unique::new() }
    }

    fn add(&mut self, cx: &mut Context<'_, '_>, tag: u16, hosts: &'s [String], at: Place<'_>) {
        if !(1..=0xf000).contains(&tag) {
            cx.flag(
                shared::INVALID_VALUE,
                at.key("cellTag"),
                "`cellTag` is out of range",
                "use a number from 1 to 61440",
            );
        }
        self.tags.add(cx, tag, at.key("cellTag"), || format!("the `cellTag` {tag}"), "give each cell its own");
        unique_hosts(cx, &mut self.hosts, hosts, at);
    }
}

fn unique_hosts<'s>(cx: &mut Context<'_, '_>, seen: &mut Unique<&'s str>, hosts: &'s [String], at: Place<'_>) {
    for (index, host) in hosts.iter().enumerate() {
        let (at, hint) = (at.key("hostAddresses").index(index), "the port is fixed, so each needs a host of its own");
        seen.add(cx, host, at, || format!("the host {}", quoted(host)), hint);
    }
}

fn few_enough(cx: &mut Context<'_, '_>, secondaries: usize, at: Place<'_>) {
    if secondaries > 48 {
        let message = "`secondaryMasters` is over the limit of 48 cells";
        cx.flag(shared::LIMIT, at.key("secondaryMasters"), message, "remove some: YTsaurus supports no more");
    }
}

pub(super) fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>) {
    let mut cells = Cells::new();
    for server in &cluster.servers {
        match server.role {
            Role::Master(spec) => {
                cells.add(cx, spec.connection.cell_tag, &spec.connection.host_addresses, server.at);
                members(cx, cluster, server, spec);
                roles(cx, spec, server.at.key("roles"));
            }
            Role::MasterCache(spec) => unique_hosts(cx, &mut Unique::new(), &spec.host_addresses, server.at),
            _ => {}
        }
    }
    few_enough(cx, cluster.spec.map_or(0, |spec| spec.secondary_masters.len()), cluster.at);
}

fn members(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &MastersSpec) {
    let (at, count, hosts) = (server.at, spec.instance.instance_count, &spec.connection.host_addresses);
    let mut refuse = |key: &str, message: &str, hint: &str| cx.flag(codes::REFUSED, at.key(key), message, hint);
    if count == 0 && server.names.group.is_empty() {
        refuse("instanceCount", "the primary cell has no master", "set `instanceCount` to 1, or to 3 for a quorum");
    }
    if !hosts.is_empty() && !cluster.is_on_host_network(server) {
        refuse("hostAddresses", "`hostAddresses` needs `hostNetwork`", "set `hostNetwork: true`, or remove the list");
    }
    if !hosts.is_empty() && usize::try_from(count) != Ok(hosts.len()) {
        let message = format!("`hostAddresses` has {} hosts, and `instanceCount` is {count}", hosts.len());
        refuse("hostAddresses", &message, "list one host for each master");
    }
    if spec.hydra_persistence_uploader.as_ref().is_some_and(|uploader| uploader.image.is_none()) {
        refuse("hydraPersistenceUploader", "`hydraPersistenceUploader` has no `image`", "add `image`");
    }
    if cluster.common.ephemeral_cluster {
        return;
    }
    if count > 0 && spec.instance.min_ready_instance_count.is_some_and(|ready| (0..=count / 2).contains(&ready)) {
        let hint = format!("use {} or more, or remove it", count / 2 + 1);
        refuse("minReadyInstanceCount", "`minReadyInstanceCount` is not a majority of the masters", &hint);
    }
    if count > 1 && spec.instance.affinity.as_ref().is_none_or(|affinity| affinity.pod_anti_affinity.is_none()) {
        let message = "these masters have no `affinity.podAntiAffinity`, so one failing node could stop them all";
        refuse(
            "instanceCount",
            message,
            "add one on `kubernetes.io/hostname`; for a test, set `ephemeralCluster: true`",
        );
    }
}

fn roles(cx: &mut Context<'_, '_>, spec: &MastersSpec, at: Place<'_>) {
    let (roles, mut seen) = (crate::k8s::items(&spec.roles), Unique::new());
    for (index, role) in roles.iter().enumerate() {
        if role.is_empty() || !role.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
            let hint = "use lower-case letters and `_`, as in `chunk_host`";
            cx.flag(shared::INVALID_VALUE, at.index(index), format!("{} is not a role", quoted(role)), hint);
        }
        seen.add(cx, role, at.index(index), || format!("the role {}", quoted(role)), "remove one");
    }
    if ["chunk_host", "dedicated_chunk_host"].iter().all(|wanted| roles.iter().any(|role| role == wanted)) {
        cx.flag(codes::REFUSED, at, "a cell cannot be both `chunk_host` and `dedicated_chunk_host`", "keep one");
    }
}

pub(in super::super) fn remote_cluster(cx: &mut Context<'_, '_>, spec: &RemoteYtsaurusSpec, at: Place<'_>) {
    let primary = match (&spec.primary_master, spec.cell_tag) {
        (Some(cell), old) => {
            if old.is_some_and(|tag| tag != cell.cell_tag) {
                let message = "`cellTag` differs from `primaryMaster.cellTag`";
                cx.flag(codes::REFUSED, at.key("cellTag"), message, "remove this one");
            }
            cx.no_effect(at, "hostAddresses", "beside `primaryMaster`", "move the hosts there");
            Some((cell.cell_tag, &cell.host_addresses, at.key("primaryMaster")))
        }
        (None, Some(tag)) => Some((tag, &spec.host_addresses, at)),
        (None, None) => {
            let hint = "add `primaryMaster`, with its `cellTag` and `hostAddresses`";
            cx.flag(shared::MISSING_FIELD, at, "missing field `primaryMaster` in `spec`", hint);
            None
        }
    };
    let others = spec.secondary_masters.iter().enumerate();
    let others = others.map(|(index, it)| (it.cell_tag, &it.host_addresses, at.key("secondaryMasters").index(index)));
    let mut cells = Cells::new();
    for (tag, hosts, at) in primary.into_iter().chain(others) {
        cells.add(cx, tag, hosts, at);
        if hosts.is_empty() {
            let hint = "list its masters in `hostAddresses`, or no node can join";
            cx.flag(codes::UNSOUND, at, format!("the cell {tag} has no host"), hint);
        }
    }
    few_enough(cx, spec.secondary_masters.len(), at);
    cx.no_effect(at, "cellTagMasterCaches", "any more", "remove it");
    if let Some(caches) = &spec.master_caches {
        unique_hosts(cx, &mut Unique::new(), &caches.host_addresses, at.key("masterCaches"));
        cx.no_effect(at, "hostAddressesMasterCaches", "beside `masterCaches`", "move the hosts there");
    }
}
