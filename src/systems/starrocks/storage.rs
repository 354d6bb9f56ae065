//! Builds volumes, mounts and claim templates from `storageVolumes`, `configMaps` and `secrets`. They keep the
//! operator's order, since another would restart the pods of a cluster that is taken over.

use k8s_openapi::api::core::v1::{
    EphemeralVolumeSource, PersistentVolumeClaim, PersistentVolumeClaimTemplate, Volume, VolumeMount,
};

use super::names::Role;
use super::spec::{Mount, ServerSpec, StorageVolume, WorkloadSpec};
use super::{codes, conf};
use crate::diagnostic::{codes as shared, quoted};
use crate::input::Place;
use crate::k8s::names::DNS_LABEL;
use crate::k8s::quantity::Amount;
use crate::k8s::{given, items, pod};
use crate::model::Context;

/// A volume and its mount have the same position.
#[derive(Default)]
pub(super) struct Storage {
    pub volumes: Vec<Volume>,
    pub mounts: Vec<VolumeMount>,
    pub claims: Vec<PersistentVolumeClaim>,
    /// The emptyDir that holds the data because the spec gives nothing else.
    pub default_data_volume: Option<&'static str>,
}

/// Where a ConfigMap named in `configMapInfo` is mounted. The entrypoint links its files into `conf`.
pub(super) fn conf_folder(role: Role) -> String {
    format!("/etc/starrocks/{}/conf", role.name())
}

/// The folder, under the root, with what a server must not lose.
pub(super) fn data_folder(role: Role) -> Option<&'static str> {
    match role {
        Role::Fe => Some("fe/meta"),
        Role::Be => Some("be/storage"),
        Role::Cn | Role::Proxy => None,
    }
}

impl Storage {
    pub fn of_server(cx: &mut Context<'_, '_>, role: Role, spec: &ServerSpec, root: &str, at: Place<'_>) -> Storage {
        let mut storage = Storage::declared(cx, role, &spec.workload, at);
        if let Some(folder) = data_folder(role) {
            let names: &[&'static str] = if role == Role::Fe { &["fe-meta"] } else { &["be-data", "be-storage"] };
            storage.default_data_volume = storage.add_default(names, &format!("{root}/{folder}")).then_some(names[0]);
        }
        storage.add_default(&[&format!("{}-log", role.name())], &format!("{root}/{}/log", role.name()));

        if let Some((name, _)) = conf::linked(spec) {
            check_mountable(cx, name, name, at.key("configMapInfo").key("configMapName"));
            storage.add(pod::config_map_volume(name, name, None), &conf_folder(role), "");
        }
        // A single file may be the script that `command` or `args` runs.
        let runs_own_script = spec.command.is_some() || spec.args.is_some();
        storage.add_mounts(cx, items(&spec.config_maps), at.key("configMaps"), |volume, mount| {
            pod::config_map_volume(
                volume,
                &mount.name,
                (runs_own_script && given(&mount.sub_path).is_some()).then_some(0o755),
            )
        });
        storage.add_mounts(cx, items(&spec.secrets), at.key("secrets"), |volume, mount| {
            pod::secret_volume(volume, &mount.name)
        });
        storage
    }

    /// The `storageVolumes` alone.
    pub fn declared(cx: &mut Context<'_, '_>, role: Role, spec: &WorkloadSpec, at: Place<'_>) -> Storage {
        let mut storage = Storage::default();
        for (index, declared) in items(&spec.storage_volumes).iter().enumerate() {
            let at = at.key("storageVolumes").index(index);
            if let Some(volume) = storage.volume_for(cx, role, declared, at) {
                let mount =
                    pod::mount(&volume.name, &declared.mount_path, given(&declared.sub_path).unwrap_or_default());
                storage.mounts.push(VolumeMount { read_only: declared.read_only.filter(|it| *it), ..mount });
                storage.volumes.push(volume);
            }
        }
        storage
    }

    /// The names of the claim templates, less those that hold only logs, with spaces between.
    pub fn data_claims(&self) -> String {
        let is_log = |mount: &VolumeMount| mount.mount_path.trim_end_matches('/').ends_with("/log");
        let names = self.claims.iter().filter_map(|claim| claim.metadata.name.as_deref());
        Vec::from_iter(names.filter(|name| self.mounts.iter().any(|it| it.name == *name && !is_log(it)))).join(" ")
    }

    pub fn add(&mut self, volume: Volume, path: &str, sub_path: &str) {
        self.mounts.push(pod::mount(&volume.name, path, sub_path));
        self.volumes.push(volume);
    }

    fn volume_for(
        &mut self,
        cx: &mut Context<'_, '_>,
        role: Role,
        declared: &StorageVolume,
        at: Place<'_>,
    ) -> Option<Volume> {
        let name = &declared.name;
        let size = given(&declared.storage_size);
        if let Some(size) = size.filter(|size| size.starts_with('0')) {
            // A size of nothing is how the charts switch a volume off.
            if Amount::parse(size).is_none_or(|amount| amount.nanos != 0) {
                let message = format!("the volume {} is left out, because its size starts with `0`", quoted(name));
                cx.flag(
                    codes::DROPPED_VOLUME,
                    at.key("storageSize"),
                    message,
                    "use a smaller unit, such as `512Mi` for `0.5Gi`",
                );
            }
            return None;
        }
        let amount = size.and_then(|size| parse_size(cx, size, at.key("storageSize")));

        let source = Source::of(cx, declared, at);
        if source == Source::Csi {
            cx.no_effect(at, "storageSize", "on an inline CSI volume", "remove it: the driver decides");
            return Some(Volume { csi: declared.csi.clone(), ..pod::volume(name) });
        }
        if source == Source::HostPath {
            cx.no_effect(at, "storageSize", "on a hostPath", "remove it: nothing limits what is written there");
            if declared.host_path.as_ref().is_none_or(|source| source.path.is_empty()) {
                let message = format!("the volume {} has the class `hostPath`, and no `hostPath.path`", quoted(name));
                cx.flag(
                    shared::MISSING_FIELD,
                    at.key("hostPath").key("path"),
                    message,
                    "add `hostPath: {path: /folder/on/the/node}`",
                );
            }
            return Some(Volume { host_path: declared.host_path.clone(), ..pod::volume(name) });
        }
        cx.no_effect(at, "hostPath", "unless `storageClassName` is `hostPath`", "remove one of them");
        if source == Source::EmptyDir {
            cx.no_effect(at, "storageSize", "on an emptyDir", "remove it: nothing limits what is written there");
            return Some(pod::empty_dir(name));
        }

        if role == Role::Proxy && source == Source::Claim {
            let message = format!("the proxy's volume {} is a claim, and the proxy cannot have claims", quoted(name));
            cx.flag(shared::UNSUPPORTED, at.key("name"), message, "set `storageClassName` to `emptyDir` or `hostPath`");
        } else if size.is_none() {
            let message = format!("the volume {} is a claim, and has no `storageSize`", quoted(name));
            cx.flag(shared::MISSING_FIELD, at.key("name"), message, "add one, such as `storageSize: 10Gi`");
        }
        let claim = amount.map(|amount| pod::claim_template(name, declared.storage_class_name.clone(), amount.into()));
        if source == Source::Ephemeral {
            let template = PersistentVolumeClaimTemplate { metadata: None, spec: claim?.spec? };
            let ephemeral = Some(EphemeralVolumeSource { volume_claim_template: Some(template) });
            return Some(Volume { ephemeral, ..pod::volume(name) });
        }
        self.claims.extend(claim);
        // The StatefulSet controller replaces this with the pod's own claim. The operator prints it all the same.
        Some(pod::claim_volume(name, name))
    }

    /// An emptyDir under the first of `names`, unless the user seems to have a volume for the purpose
    /// (the operator's `HasVolume` and `HasMountPath`). Returns whether it was added.
    fn add_default(&mut self, names: &[&str], path: &str) -> bool {
        fn last_word(name: &str) -> Option<&str> {
            name.rsplit_once('-').map(|(_, word)| word)
        }
        let is_named_alike =
            self.volumes.iter().any(|volume| names.iter().any(|name| last_word(name) == last_word(&volume.name)));
        let is_needed = !is_named_alike && !self.mounts.iter().any(|mount| mount.mount_path.contains(path));
        if is_needed {
            self.add(pod::empty_dir(names[0]), path, "");
        }
        is_needed
    }

    fn add_mounts(
        &mut self,
        cx: &mut Context<'_, '_>,
        mounts: &[Mount],
        at: Place<'_>,
        volume: impl Fn(&str, &Mount) -> Volume,
    ) {
        for (index, mount) in mounts.iter().enumerate() {
            let sub_path = given(&mount.sub_path).unwrap_or_default();
            let name = hashed_name(&mount.name, &mount.mount_path, sub_path);
            check_mountable(cx, &mount.name, &name, at.index(index).key("name"));
            self.add(volume(&name, mount), &mount.mount_path, sub_path);
        }
    }
}

/// What stands behind an entry of `storageVolumes`.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Claim,
    Ephemeral,
    EmptyDir,
    HostPath,
    Csi,
}

impl Source {
    /// Reports the mixtures that the operator refuses.
    fn of(cx: &mut Context<'_, '_>, declared: &StorageVolume, at: Place<'_>) -> Source {
        let source = match declared.storage_class_name.as_deref().map(str::to_ascii_lowercase).as_deref() {
            Some("emptydir") => Source::EmptyDir,
            Some("hostpath") => Source::HostPath,
            Some("csi") => Source::Csi,
            None if declared.host_path.is_some() => Source::HostPath,
            None if declared.csi.is_some() => Source::Csi,
            _ if declared.ephemeral == Some(true) => Source::Ephemeral,
            _ => Source::Claim,
        };
        let name = quoted(&declared.name);
        if source == Source::Csi && declared.csi.is_none() {
            let message = format!("the volume {name} has the class `csi`, and no `csi`");
            cx.flag(shared::MISSING_FIELD, at.key("storageClassName"), message, "add `csi: {driver: NAME}`");
        }
        if declared.csi.is_some() && (source != Source::Csi || declared.host_path.is_some()) {
            let message = format!("the volume {name} has `csi` beside a `hostPath` or another `storageClassName`");
            cx.flag(shared::INVALID_VALUE, at.key("csi"), message, "remove one of them");
        }
        if declared.ephemeral == Some(true) && source != Source::Ephemeral {
            let message = format!("the volume {name} is not a claim, so it cannot be `ephemeral`");
            cx.flag(shared::INVALID_VALUE, at.key("ephemeral"), message, "remove it, or name a StorageClass");
        }
        source
    }
}

fn parse_size(cx: &mut Context<'_, '_>, size: &str, at: Place<'_>) -> Option<Amount> {
    let number = ["Mi", "Gi", "Ti", "Pi", "Ei"].iter().find_map(|unit| size.strip_suffix(unit));
    let amount =
        number.filter(|number| number.ends_with(|c: char| c.is_ascii_digit())).and_then(|_| Amount::parse(size));
    if amount.is_none() {
        let hint = "write a number and `Mi`, `Gi`, `Ti`, `Pi` or `Ei`, such as `10Gi`";
        cx.flag(shared::INVALID_VALUE, at, format!("`storageSize` cannot be {}", quoted(size)), hint);
    }
    amount
}

fn check_mountable(cx: &mut Context<'_, '_>, name: &str, volume: &str, at: Place<'_>) {
    if !(DNS_LABEL.accepts)(volume) {
        let message =
            format!("{} cannot be mounted, because its volume would be named {}", quoted(name), quoted(volume));
        cx.flag(
            shared::INVALID_NAME,
            at,
            message,
            "rename it: a volume's name has at most 63 lower-case letters, digits and `-`, and no dot",
        );
    }
}

/// The name, and four digits of the FNV-1a hash of how Go's `spew` prints the mount (`getVolumeName`).
pub(super) fn hashed_name(name: &str, path: &str, sub_path: &str) -> String {
    let printed = format!("(v1.MountInfo){{Name:(string){name} MountPath:(string){path} SubPath:(string){sub_path}}}");
    let hash = printed.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{name}-{:.4}", hash.to_string())
}
