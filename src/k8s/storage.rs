//! Finds what stands behind a path of a container.

use k8s_openapi::api::core::v1::{Container, PodSpec, Volume, VolumeMount};

use super::{given, items, path};

/// A path, as the mount that holds it sees it.
pub(crate) struct Mounted<'a> {
    pub name: &'a str,
    /// A claim template needs none.
    pub volume: Option<&'a Volume>,
    /// The path inside the volume.
    pub inner: String,
}

/// Finds the mount with the longest path that holds `at`, which is the one that the container sees.
pub(crate) fn mounted<'a>(pod: &'a PodSpec, container: &'a Container, at: &str) -> Option<Mounted<'a>> {
    let at = path::join(at, "");
    let holds = |mount: &'a VolumeMount| Some((mount, path::below(&path::join(&mount.mount_path, ""), &at)?));
    let (mount, rest) = items(&container.volume_mounts).iter().filter_map(holds).min_by_key(|(_, rest)| rest.len())?;
    let sub_path = given(&mount.sub_path).or(given(&mount.sub_path_expr)).unwrap_or_default();
    let volume = items(&pod.volumes).iter().find(|volume| volume.name == mount.name);
    Some(Mounted { name: &mount.name, volume, inner: path::join(sub_path, rest) })
}

/// A place where files outlive their pod.
#[derive(Clone, PartialEq)]
pub(crate) struct Disk {
    /// Such as "claim" or "hostPath".
    pub kind: &'static str,
    /// What tells it from the others of its kind, down to the folder.
    pub path: String,
}

impl Disk {
    pub fn is_on_node(&self) -> bool {
        self.kind == "hostPath"
    }
}

impl Mounted<'_> {
    /// `None` if the files go with the pod. `templates` are the names of the workload's claim templates.
    pub fn disk(&self, templates: &[&str]) -> Option<Disk> {
        let disk = |kind, name: &str| Some(Disk { kind, path: path::join(name, &self.inner) });
        if templates.contains(&self.name) {
            return disk("claim template", self.name);
        }
        match self.volume? {
            Volume { persistent_volume_claim: Some(claim), .. } => disk("claim", &claim.claim_name),
            Volume { host_path: Some(source), .. } => disk("hostPath", &source.path),
            Volume { nfs: Some(source), .. } => disk("NFS share", &format!("{}:{}", source.server, source.path)),
            Volume { iscsi: Some(source), .. } => disk("iSCSI disk", &format!("{}:{}", source.iqn, source.lun)),
            Volume { fc: Some(source), .. } => {
                let names = [items(&source.target_wwns), items(&source.wwids)].concat().join(",");
                disk("Fibre Channel disk", &format!("{names}:{}", source.lun.unwrap_or(0)))
            }
            _ => None,
        }
    }
}
