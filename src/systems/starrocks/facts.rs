//! States which changes to a server are dangerous.

use super::names::{Names, Role};
use super::password::PASSWORD;
use super::resolve::Server;
use super::{codes, conf, storage};
use crate::diagnostic::Code;
use crate::k8s::service::PUBLIC_TYPES;
use crate::k8s::{given, strings};
use crate::model::{Fact, Lookup, Object, Procedure, Rule, Setting};

/// All but what FE states of the whole cluster.
pub(super) fn of(server: &Server<'_, '_>) -> Vec<Fact> {
    let role = server.names.role;
    let mut facts = Vec::new();
    if role == Role::Fe {
        facts.extend([Fact::new(codes::FE_QUORUM, Rule::Quorum), Fact::new(codes::FEWER_FE, Rule::NoScaleDown)]);
    }
    if role == Role::Be {
        facts.push(Fact::new(codes::FEWER_BE, Rule::NoScaleDown));
    }
    facts.extend(storage::data_folder(role).into_iter().flat_map(|folder| of_data(server, folder)));

    // A node registers under its pod's DNS name and one port. A compute node that moves leaves only a dead entry.
    if role != Role::Cn {
        facts.push(Fact::new(codes::ADDRESS, Rule::KeepsName { set: role.name() }));
        facts.push(Fact::fixed_in(codes::ADDRESS, "HOST_TYPE", Lookup::variable("HOST_TYPE")));
    }
    let port = if role == Role::Fe { conf::EDIT_LOG } else { conf::HEARTBEAT };
    let (key, default) = (port.keys[0], port.default.to_string());
    facts.push(Fact::fixed_in(codes::ADDRESS, key, Lookup::Setting(setting(server, key, default))));
    if role != Role::Fe {
        facts.push(upgrade(Vec::new()));
    }
    facts
}

/// `others` are BE, CN and the proxy, whether or not the cluster has them.
pub(super) fn of_cluster<'w>(
    fe: &Server<'_, '_>,
    workers: impl Iterator<Item = &'w Server<'w, 'w>>,
    others: [Names; 3],
) -> [Fact; 4] {
    let run_mode = setting(fe, "run_mode", "shared_nothing".to_owned());
    let services = others.iter().map(Names::service).collect();
    let open = Rule::NoLogin { how: "root has no password", types: PUBLIC_TYPES.to_vec(), services };
    let hint = format!("give root a password, and the servers `{PASSWORD}`; or use `type: ClusterIP`");
    [
        Fact::fixed_in(codes::RUN_MODE, "run_mode", Lookup::Setting(run_mode)),
        // StarRocks wants BE and CN upgraded before FE, and downgraded after it.
        upgrade(workers.map(|worker| worker.names.workload()).collect()),
        Fact::credential(codes::ROOT_PASSWORD, "root's password", Lookup::variable(PASSWORD)),
        Fact { hint, ..Fact::new(codes::OPEN_DATABASE, open).found_in(Lookup::variable(PASSWORD)) },
    ]
}

/// Marks each fact with this code as made safe by a procedure.
pub(super) fn cover(objects: &mut [Object<'_>], code: Code, procedure: Procedure, how: &str) {
    for fact in objects.iter_mut().flat_map(|object| &mut object.facts).filter(|fact| fact.code == code.name) {
        *fact = fact.clone().covered_by(procedure, how);
    }
}

fn upgrade(after: Vec<String>) -> Fact {
    let rule = Rule::Version { value: String::new(), after, ends: vec!["2.5", "3.5"] };
    Fact::new(codes::UPGRADE, rule).found_in(Lookup::TAG)
}

/// The entrypoint links the files of the first folder over those of the second.
fn setting(server: &Server<'_, '_>, key: &str, default: String) -> Setting {
    let role = server.names.role;
    let folders = ["$CONFIGMAP_MOUNT_PATH".to_owned(), format!("{}/{}/conf", server.root, role.name())];
    let files = folders.iter().map(|folder| format!("{folder}/{}", role.conf_file())).collect();
    Setting { files, keys: vec![key.to_owned()], default: Some(default), ..Setting::default() }
}

/// `folder` is the default one, under the root.
fn of_data(server: &Server<'_, '_>, folder: &str) -> Vec<Fact> {
    let (role, folder) = (server.names.role, format!("{}/{folder}", server.root));
    let default_volume = server.storage.default_data_volume;
    let hint = format!(
        "add `storageVolumes: [{{name: {}, mountPath: {folder}, storageSize: 100Gi}}]`; for a throwaway cluster, \
         allow `{}@always`",
        default_volume.unwrap_or_default(),
        codes::EPHEMERAL_DATA.name
    );
    let folders = Setting {
        // The start scripts set it.
        variables: strings([("STARROCKS_HOME", &format!("{}/{}", server.root, role.name()))]),
        ..setting(server, if role == Role::Fe { "meta_dir" } else { "storage_root_path" }, folder)
    };
    let data = Rule::Data { if_ephemeral: Some(codes::EPHEMERAL_DATA.name), default_volume };
    let owner = Rule::Fixed { what: "runAsNonRoot", value: String::new(), to: Some("true") };
    let mut facts = vec![
        Fact::new(codes::DATA_REMOVED, Rule::HoldsData),
        Fact { hint, ..Fact::new(codes::DATA_REMOVED, data).found_in(Lookup::Setting(folders)) },
        Fact::new(codes::FILE_OWNER, owner).found_in(Lookup::NonRoot),
    ];
    let policy = server.spec.persistent_volume_claim_retention_policy.as_ref();
    if policy.is_some_and(|policy| given(&policy.when_deleted) == Some("Delete")) && !server.storage.claims.is_empty() {
        facts.push(Fact::new(codes::CLAIMS_DELETED, Rule::DeletesClaims));
    }
    facts
}
