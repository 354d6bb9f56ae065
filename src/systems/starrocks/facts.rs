//! States which changes to a server are dangerous.

use super::names::Role;
use super::resolve::{Cluster, Server};
use super::{codes, conf, storage, version};
use crate::k8s::given;
use crate::model::{Fact, Rule};

/// All but FE's version, which depends on the other servers.
pub(super) fn of(server: &Server<'_, '_>, cluster: &Cluster) -> Vec<Fact> {
    let role = server.names.role;
    let mut facts = Vec::new();
    if role == Role::Fe {
        facts.extend([Fact::new(codes::FE_QUORUM, Rule::Quorum), Fact::new(codes::FEWER_FE, Rule::NoScaleDown)]);
    }
    if role == Role::Be {
        facts.push(Fact::new(codes::FEWER_BE, Rule::NoScaleDown));
    }
    if let Some(folder) = storage::data_folder(role) {
        facts.push(Fact::new(codes::DATA_REMOVED, Rule::HoldsData));
        facts.extend(data_at_risk(server, format!("{}/{folder}", server.root)));
        let value = (server.spec.run_as_non_root == Some(true)).to_string();
        facts.push(Fact::new(codes::FILE_OWNER, Rule::Fixed { what: "runAsNonRoot", value, to: Some("true") }));
    }

    // A node registers under its pod's DNS name and one port. A compute node that moves leaves only a dead entry.
    if role != Role::Cn {
        facts.push(Fact::new(codes::ADDRESS, Rule::KeepsName { set: role.name() }));
    }
    // A default that stands in for a file that we cannot see is no fact.
    if !server.conf.is_unknown {
        let (key, port) = if role == Role::Fe {
            ("edit_log_port", conf::EDIT_LOG)
        } else {
            ("heartbeat_service_port", conf::HEARTBEAT)
        };
        facts.push(Fact::fixed(codes::ADDRESS, key, server.conf.port(port)));
        if role == Role::Fe {
            facts.push(Fact::fixed(
                codes::RUN_MODE,
                "run_mode",
                if cluster.is_shared_data { "shared_data" } else { "shared_nothing" },
            ));
        }
    }
    if role != Role::Fe {
        facts.extend(upgrade(server, Vec::new()));
    }
    facts
}

/// StarRocks wants BE and CN upgraded before FE, and downgraded after it.
pub(super) fn frontend_version<'w>(
    fe: &Server<'_, '_>,
    workers: impl Iterator<Item = &'w Server<'w, 'w>>,
) -> Option<Fact> {
    upgrade(fe, workers.map(|worker| worker.names.workload()).collect())
}

fn upgrade(server: &Server<'_, '_>, after: Vec<String>) -> Option<Fact> {
    version::of(server.image).map(|value| {
        Fact::new(codes::UPGRADE, Rule::Version { value: value.to_owned(), after, ends: vec!["2.5", "3.5"] })
    })
}

fn data_at_risk(server: &Server<'_, '_>, default_folder: String) -> Vec<Fact> {
    let storage = &server.storage;
    // On the volume with the longest mount path that holds the folder, if that outlives the pod.
    let place = |folder: &str| {
        let mounted = storage.mounts.iter().zip(&storage.volumes).filter_map(|(mount, volume)| {
            let rest = folder.strip_prefix(mount.mount_path.trim_end_matches('/'))?;
            (rest.is_empty() || rest.starts_with('/')).then_some((mount, volume, rest))
        });
        let (mount, volume, rest) = mounted.min_by_key(|(.., rest)| rest.len())?;
        let claim = || volume.persistent_volume_claim.as_ref().map(|source| source.claim_name.as_str());
        let disk = volume.host_path.as_ref().map(|source| source.path.trim_end_matches('/')).or_else(claim)?;
        let inner = [given(&mount.sub_path).unwrap_or_default(), rest].into_iter().flat_map(|path| path.split('/'));
        Some(inner.filter(|part| !part.is_empty()).fold(disk.to_owned(), |path, part| format!("{path}/{part}")))
    };
    let folders = server.conf.data_folders(server.names.role, server.root).unwrap_or_else(|| vec![default_folder]);
    let (mut facts, mut values) = (Vec::new(), Vec::new());
    for path in folders {
        match place(&path) {
            Some(place) => values.push(place),
            None => facts.push(Fact::new(codes::EPHEMERAL_DATA, Rule::EphemeralData { path })),
        }
    }
    if !server.conf.is_unknown {
        facts.push(Fact::new(codes::DATA_REMOVED, Rule::OnlyGrows { what: "data folders", values }));
    }
    let policy = server.spec.persistent_volume_claim_retention_policy.as_ref();
    if policy.is_some_and(|policy| given(&policy.when_deleted) == Some("Delete")) && !storage.claims.is_empty() {
        facts.push(Fact::new(codes::CLAIMS_DELETED, Rule::DeletesClaims));
    }
    facts
}
