//! Builds a member's command line, as `createArangodArgs` does.

use super::members::Member;
use super::names::Role;
use super::resolve::{Cluster, Group};
use super::secrets::{KEYFILE, TOKEN};
use super::spec::{Mode, Protocol};
use super::volumes::{DATA_PATH, ENCRYPTION_PATH, JWT_PATH, KEYFILE_PATH, SNI_PATH};

/// Built-in options, which sort by name and then by value.
pub(super) type Options = Vec<(&'static str, String)>;

pub(super) fn sorted(mut options: Options) -> impl Iterator<Item = String> {
    options.sort_unstable();
    options.into_iter().map(|(name, value)| ["--", name, "=", &value].concat())
}

/// The options that a group's members have in common.
pub(super) fn of_group(cluster: &Cluster<'_>, group: &Group<'_>) -> Options {
    let (spec, own, role) = (&cluster.spec, &group.spec, group.role);
    let mut options = Options::new();
    let mut add = |name, value: &str| options.push((name, value.to_owned()));

    add("database.directory", DATA_PATH);
    add("log.level", "INFO");
    add("log.output", "+");
    add("server.storage-engine", cluster.engine());
    add("server.statistics", &(role != Role::Agent).to_string());
    add("foxx.queues", &(role.serves_clients() && spec.features.foxx_queues != Some(false)).to_string());

    if own.external_port_enabled != Some(false) {
        let everywhere = if spec.disable_ipv6 { "0.0.0.0" } else { "[::]" };
        add("server.endpoint", &format!("{}://{everywhere}:{}", cluster.scheme(), group.port()));
    }
    if let Some(port) = own.internal_port {
        let scheme = if own.internal_port_protocol == Some(Protocol::Https) { cluster.scheme() } else { "tcp" };
        add("server.endpoint", &format!("{scheme}://127.0.0.1:{port}"));
    }

    add("server.authentication", &cluster.jwt.is_some().to_string());
    match cluster.jwt {
        Some(_) if cluster.image.is_enterprise => add("server.jwt-secret-folder", JWT_PATH),
        Some(_) => add("server.jwt-secret-keyfile", &format!("{JWT_PATH}/{TOKEN}")),
        None => {}
    }
    if cluster.ca.is_some() {
        add("ssl.keyfile", &format!("{KEYFILE_PATH}/{KEYFILE}"));
        add("ssl.ecdh-curve", "");
    }
    for (secret, hosts) in spec.tls.sni.mapping.iter().filter(|_| cluster.has_sni() && role.serves_clients()) {
        for host in hosts {
            add("ssl.server-name-indication", &format!("{host}={SNI_PATH}/{secret}/{KEYFILE}"));
        }
    }
    if cluster.encryption_key.is_some() {
        add("rocksdb.encryption-keyfile", &format!("{ENCRYPTION_PATH}/key"));
    }

    match role {
        Role::Agent => {
            add("agency.activate", "true");
            add("agency.size", &group.members.len().to_string());
            add("agency.supervision", "true");
        }
        Role::DbServer => {
            add("cluster.my-role", "PRIMARY");
            if reports_progress(cluster, role) {
                add("server.early-connections", "true");
            }
        }
        Role::Coordinator => add("cluster.my-role", "COORDINATOR"),
        Role::Single if spec.mode == Mode::ActiveFailover => {
            add("cluster.my-role", "SINGLE");
            add("replication.automatic-failover", "true");
        }
        Role::Single => {}
    }
    if role != Role::Agent && spec.mode != Mode::Single {
        cluster.agents().iter().for_each(|agent| add("cluster.agency-endpoint", &cluster.address(agent)));
        if let Some(endpoint) = spec.external_access.advertised_endpoint.as_ref().filter(|_| role.serves_clients()) {
            add("cluster.my-advertised-endpoint", endpoint);
        }
    }
    options
}

/// Whether the server answers probes while it still recovers.
pub(super) fn reports_progress(cluster: &Cluster<'_>, role: Role) -> bool {
    role == Role::DbServer && cluster.image.is_from(3, 10)
}

/// `options` are those of the group.
pub(super) fn command(cluster: &Cluster<'_>, group: &Group<'_>, member: &Member, mut options: Options) -> Vec<String> {
    if group.role == Role::Agent {
        options.push(("agency.disaster-recovery-id", member.id.clone()));
        options.push(("agency.my-address", cluster.address(member)));
        let others = group.members.iter().filter(|other| other.id != member.id);
        options.extend(others.map(|other| ("agency.endpoint", cluster.address(other))));
    } else if cluster.spec.mode != Mode::Single {
        options.push(("cluster.my-address", cluster.address(member)));
    }
    let (spec, mut command) = (&group.spec, Vec::new());
    if spec.numactl.enabled {
        command.push(spec.numactl.path.as_deref().unwrap_or("/usr/bin/numactl").to_owned());
        command.extend_from_slice(&spec.numactl.args);
    }
    command.push(spec.entrypoint.as_deref().unwrap_or("/usr/sbin/arangod").to_owned());
    command.extend(sorted(options));
    command.extend_from_slice(&spec.args);
    command
}
