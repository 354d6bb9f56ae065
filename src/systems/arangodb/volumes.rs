//! Builds a member's volumes, and its server's mounts.

use k8s_openapi::api::core::v1::{Volume, VolumeMount};
use sha2::{Digest, Sha256};

use super::members::Member;
use super::names;
use super::resolve::{Cluster, Group};
use super::spec::ExtraVolume;
use crate::k8s::pod::{claim_volume, empty_dir, mount, read_only, secret_volume, volume};

pub(super) const DATA: &str = "arangod-data";
const TOOLS: &str = "lifecycle";
const KEYFILE: &str = "tls-keyfile";
const ENCRYPTION: &str = "rocksdb-encryption";
const JWT: &str = "cluster-jwt";
const EXPORTER_TOKEN: &str = "exporter-jwt";
/// The last three belong to features of the operator that are off by default.
pub(super) const RESERVED: [&str; 9] =
    [DATA, TOOLS, KEYFILE, ENCRYPTION, JWT, EXPORTER_TOKEN, "ephemeral-apps", "ephemeral-tmp", "arangod-timezone"];

pub(super) const DATA_PATH: &str = "/data";
pub(super) const TOOLS_PATH: &str = "/lifecycle/tools";
pub(super) const KEYFILE_PATH: &str = "/secrets/tls";
pub(super) const ENCRYPTION_PATH: &str = "/secrets/rocksdb/encryption";
pub(super) const JWT_PATH: &str = "/secrets/cluster/jwt";
pub(super) const EXPORTER_TOKEN_PATH: &str = "/secrets/exporter/jwt";
pub(super) const SNI_PATH: &str = "/secrets/sni";

pub(super) fn data_mount() -> VolumeMount {
    mount(DATA, DATA_PATH, "")
}

pub(super) fn tools_mount() -> VolumeMount {
    mount(TOOLS, TOOLS_PATH, "")
}

pub(super) fn jwt_mount(cluster: &Cluster<'_>) -> Option<VolumeMount> {
    cluster.jwt.as_ref().map(|_| mount(JWT, JWT_PATH, ""))
}

/// The enterprise edition reads a folder of secrets, and the other one file.
pub(super) fn jwt(cluster: &Cluster<'_>) -> Option<Volume> {
    let secret = cluster.jwt.as_ref()?;
    let folder = cluster.image.is_enterprise.then(|| cluster.names.jwt_folder());
    Some(secret_volume(JWT, folder.as_ref().unwrap_or(secret)))
}

fn keyfile_mount(cluster: &Cluster<'_>) -> Option<VolumeMount> {
    cluster.ca.as_ref().map(|_| read_only(KEYFILE, KEYFILE_PATH))
}

/// Each volume's name, and its Secret.
fn sni<'c>(cluster: &'c Cluster<'_>, group: &Group<'_>) -> impl Iterator<Item = (String, &'c String)> {
    let is_used = cluster.has_sni() && group.role.serves_clients();
    let secrets = cluster.spec.tls.sni.mapping.keys().filter(move |_| is_used);
    secrets.map(|secret| (format!("sni-{}", hex::encode(&Sha256::digest(secret)[..24])), secret))
}

pub(super) fn server_mounts(cluster: &Cluster<'_>, group: &Group<'_>) -> Vec<VolumeMount> {
    let mut mounts = vec![data_mount(), tools_mount()];
    mounts.extend(keyfile_mount(cluster));
    mounts.extend(cluster.encryption_key.as_ref().map(|_| mount(ENCRYPTION, ENCRYPTION_PATH, "")));
    mounts.extend(jwt_mount(cluster));
    mounts.extend(sni(cluster, group).map(|(name, secret)| read_only(&name, &format!("{SNI_PATH}/{secret}"))));
    mounts.extend_from_slice(&group.spec.volume_mounts);
    mounts
}

pub(super) fn exporter_mounts(cluster: &Cluster<'_>) -> Vec<VolumeMount> {
    let token = cluster.exporter_token.as_ref().map(|_| read_only(EXPORTER_TOKEN, EXPORTER_TOKEN_PATH));
    [Some(tools_mount()), token, keyfile_mount(cluster)].into_iter().flatten().collect()
}

pub(super) fn of(cluster: &Cluster<'_>, group: &Group<'_>, member: &Member) -> Vec<Volume> {
    let mut volumes = Vec::with_capacity(RESERVED.len() - 3 + group.spec.volumes.len());
    volumes.push(if group.role.has_data() { claim_volume(DATA, &member.claim) } else { empty_dir(DATA) });
    volumes.extend(cluster.ca.as_ref().map(|_| secret_volume(KEYFILE, &names::keyfile(&member.name))));
    volumes.extend(cluster.encryption_key.as_ref().map(|secret| secret_volume(ENCRYPTION, secret)));
    volumes.extend(cluster.exporter_token.as_ref().map(|secret| secret_volume(EXPORTER_TOKEN, secret)));
    volumes.extend(jwt(cluster));
    volumes.push(empty_dir(TOOLS));
    volumes.extend(sni(cluster, group).map(|(name, secret)| secret_volume(&name, secret)));
    volumes.extend(group.spec.volumes.iter().map(|extra| filled_in(cluster, group, member, extra)));
    volumes
}

fn filled_in(cluster: &Cluster<'_>, group: &Group<'_>, member: &Member, extra: &ExtraVolume) -> Volume {
    let mut volume = Volume {
        secret: extra.secret.clone(),
        config_map: extra.config_map.clone(),
        empty_dir: extra.empty_dir.clone(),
        host_path: extra.host_path.clone(),
        persistent_volume_claim: extra.persistent_volume_claim.clone(),
        ..volume(&extra.name)
    };
    let texts = [
        volume.secret.as_mut().and_then(|source| source.secret_name.as_mut()),
        volume.config_map.as_mut().map(|source| &mut source.name),
        volume.host_path.as_mut().map(|source| &mut source.path),
        volume.persistent_volume_claim.as_mut().map(|source| &mut source.claim_name),
    ];
    for text in texts.into_iter().flatten().filter(|text| text.contains("${")) {
        for (variable, value) in [
            ("${DEPLOYMENT_NAME}", cluster.names.deployment),
            ("${DEPLOYMENT_NAMESPACE}", cluster.names.namespace),
            ("${MEMBER_ID}", member.suffix()),
            ("${ROLE}", group.role.name()),
            ("${ROLE_ABBR}", &group.role.prefix().to_lowercase()),
        ] {
            *text = text.replace(variable, value);
        }
    }
    volume
}
