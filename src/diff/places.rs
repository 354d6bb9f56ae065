//! Works out which disks hold a workload's data.

use std::collections::BTreeMap;

use crate::k8s::items;
use crate::k8s::path;
use crate::k8s::storage::Disk;
use crate::model::Lookup;
use crate::render::lookup::{Reader, folders};

#[derive(PartialEq)]
pub(super) struct Places {
    /// Under which a move is reported.
    pub code: String,
    pub folders: Vec<Folder>,
    /// If not, the folders are the default one and each that outlives the pod, since the data may be in any.
    pub is_known: bool,
    /// One of them is on an emptyDir that nobody asked for.
    pub is_lost_by_default: bool,
}

#[derive(PartialEq)]
pub(super) struct Folder {
    /// The setting that names it, if there is one. Folders of different settings cannot stand in for each other.
    pub key: String,
    pub path: String,
    /// `None` if it goes with the pod.
    pub disk: Option<Disk>,
    /// What is mounted inside it, and so takes a part of the data elsewhere.
    pub inner: BTreeMap<String, Option<Disk>>,
}

impl Places {
    pub fn read(code: &str, reader: &Reader<'_>, lookup: &Lookup, default_volume: Option<&str>) -> Places {
        let (values, is_known) = (reader.read_or_default(lookup), reader.read(lookup).is_ok());
        let mounts = items(&reader.container.volume_mounts).iter();
        let mounts = Vec::from_iter(mounts.map(|mount| path::join(&mount.mount_path, "")));
        let folder = |(key, at): (&str, &str)| {
            let path = path::join(at, "");
            let below = |mount: &String| Some((path::below(&path, mount)?.to_owned(), reader.disk(mount)));
            let inner = mounts.iter().filter_map(below).filter(|(rest, _)| !rest.is_empty()).collect();
            Folder { key: key.to_owned(), disk: reader.disk(&path), path, inner }
        };
        let mut all: Vec<Folder> = folders(&values).map(folder).collect();
        let is_on_default = |it: &Folder| reader.mounted(&it.path).is_some_and(|it| Some(it.name) == default_volume);
        let is_lost_by_default = all.iter().any(|folder| folder.disk.is_none() && is_on_default(folder));
        if !is_known {
            // The file names a path, so each mount must stay where it is.
            let others = mounts.iter().filter(|mount| all.iter().all(|folder| folder.path != **mount));
            let others = Vec::from_iter(others.map(|mount| folder((mount, mount))).filter(|it| it.disk.is_some()));
            all.extend(others);
        }
        Places { code: code.to_owned(), folders: all, is_known, is_lost_by_default }
    }

    /// The folders that go with the pod.
    pub fn ephemeral(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().filter(|folder| folder.disk.is_none()).map(|folder| folder.path.as_str())
    }
}
