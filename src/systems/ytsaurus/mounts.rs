//! Builds the volumes, mounts and variables that servers and Jobs have in common.

use k8s_openapi::api::core::v1::{
    ConfigMapVolumeSource, Container, EnvVar, KeyToPath, LocalObjectReference, SecretVolumeSource, Volume, VolumeMount,
};

use crate::k8s::path::{self, below};

use super::paths;
use super::spec::{CommonSpec, FileReference, FileSource, InstanceSpec, LocationType, RpcTransport, VolumeSpec};
use crate::k8s::pod::{env, field_env, mount, read_only, secret_volume, volume};
use crate::k8s::{self, given};

/// The variables that a config's `{K8S_*}` placeholders are filled from.
pub(super) fn pod_env() -> Vec<EnvVar> {
    vec![
        field_env("K8S_POD_NAME", "metadata.name"),
        field_env("K8S_POD_NAMESPACE", "metadata.namespace"),
        field_env("K8S_NODE_NAME", "spec.nodeName"),
    ]
}

/// A volume that is mounted read-only at a fixed path, and the variables that point into it.
pub(super) struct Attachment {
    pub volume: Box<Volume>,
    path: &'static str,
    env: Vec<EnvVar>,
}

impl Attachment {
    pub fn new(volume: Volume, path: &'static str) -> Attachment {
        Attachment { volume: Box::new(volume), path, env: Vec::new() }
    }

    pub fn secret(name: &str, path: &'static str, secret: &Option<LocalObjectReference>) -> Option<Attachment> {
        secret.as_ref().map(|secret| Attachment::new(secret_volume(name, &secret.name), path))
    }

    /// `caRootBundle`, in place of the system's certificates.
    pub fn root_bundle(common: &CommonSpec) -> Option<Attachment> {
        let volume = bundle("ca-root-bundle", common.ca_root_bundle.as_ref()?, paths::CA_ROOT_BUNDLE_FILE);
        let (path, file) = (paths::CA_ROOT_BUNDLE, path::join(paths::CA_ROOT_BUNDLE, paths::CA_ROOT_BUNDLE_FILE));
        let env = vec![env("SSL_CERT_FILE", &file), env("SSL_CERT_DIR", path), env("REQUESTS_CA_BUNDLE", &file)];
        Some(Attachment { env, ..Attachment::new(volume, path) })
    }

    pub fn ca_bundle(common: &CommonSpec) -> Option<Attachment> {
        Some(Attachment::new(bundle("ca-bundle", common.ca_bundle.as_ref()?, paths::CA_BUNDLE_FILE), paths::CA_BUNDLE))
    }

    pub fn bus_server(transport: Option<&RpcTransport>) -> Option<Attachment> {
        Attachment::secret("bus-secret", paths::BUS_SECRET, &transport?.tls_secret)
    }

    pub fn bus_client(transport: Option<&RpcTransport>) -> Option<Attachment> {
        Attachment::secret("bus-client-secret", paths::BUS_CLIENT_SECRET, &transport?.tls_client_secret)
    }

    pub fn mount_in(&self, container: &mut Container) {
        container.volume_mounts.get_or_insert_default().push(read_only(&self.volume.name, self.path));
        if !self.env.is_empty() {
            container.env.get_or_insert_default().extend(self.env.iter().cloned());
        }
    }
}

fn bundle(name: &str, source: &FileReference, file: &str) -> Volume {
    let of_key = k8s::text(&source.key).map(|key| vec![KeyToPath { key, path: file.to_owned(), mode: None }]);
    let (items, object) = (k8s::list(source.items.iter().cloned()).or(of_key), source.name.clone());
    if source.kind == Some(FileSource::Secret) {
        let secret = SecretVolumeSource { secret_name: Some(object), items, ..SecretVolumeSource::default() };
        return Volume { secret: Some(secret), ..volume(name) };
    }
    Volume { config_map: Some(ConfigMapVolumeSource { name: object, items, ..Default::default() }), ..volume(name) }
}

pub(super) fn volume_of(spec: &VolumeSpec) -> Volume {
    Volume {
        host_path: spec.host_path.clone(),
        empty_dir: spec.empty_dir.clone(),
        secret: spec.secret.clone(),
        nfs: spec.nfs.clone(),
        iscsi: spec.iscsi.clone(),
        persistent_volume_claim: spec.persistent_volume_claim.clone(),
        downward_api: spec.downward_api.clone(),
        fc: spec.fc.clone(),
        config_map: spec.config_map.clone(),
        csi: spec.csi.clone(),
        ephemeral: spec.ephemeral.clone(),
        image: spec.image.clone(),
        ..volume(&spec.name)
    }
}

/// The mount that a container sees at `path`: the last that holds it.
pub(super) fn holder<'m>(mounts: &'m [VolumeMount], path: &str) -> Option<&'m VolumeMount> {
    mounts.iter().rfind(|mount| below(&mount.mount_path, path).is_some())
}

/// Mounts that show another container these locations and nothing else. A location in no mount is reported elsewhere.
pub(super) fn of_locations(instance: &InstanceSpec, kinds: &[LocationType]) -> Vec<VolumeMount> {
    let mut mounts: Vec<VolumeMount> = Vec::new();
    for location in instance.locations.iter().filter(|location| kinds.contains(&location.kind)) {
        let Some(outer) = holder(&instance.volume_mounts, &location.path) else { continue };
        if mounts.iter().any(|mount| mount.mount_path == location.path) {
            continue;
        }
        let rest = below(&outer.mount_path, &location.path).unwrap_or_default();
        mounts.push(match given(&outer.sub_path_expr) {
            Some(expression) => VolumeMount {
                sub_path_expr: Some(path::join(expression, rest)),
                ..mount(&outer.name, &location.path, "")
            },
            None => mount(&outer.name, &location.path, &path::join(given(&outer.sub_path).unwrap_or_default(), rest)),
        });
    }
    mounts.sort_by_key(|mount| mount.mount_path.len());
    mounts
}
