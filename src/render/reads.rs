//! Finds the keys of ConfigMaps and Secrets that a pod's containers get to see.

use k8s_openapi::api::core::v1::{Container, KeyToPath, PodSpec, Volume, VolumeMount};

use crate::input::Store;
use crate::k8s::{given, items, pod};

pub(crate) struct Read<'a> {
    pub store: Store,
    pub name: &'a str,
    pub keys: Keys<'a>,
    /// The pod starts without it.
    pub optional: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Keys<'a> {
    All,
    /// The pod does not start without this key.
    Needed(&'a str),
    /// Without this key, the kubelet mounts an empty folder in its place.
    SubPath(&'a str),
    /// One of several sources of a projection may have this key.
    Maybe(&'a str),
}

pub(crate) fn reads(spec: &PodSpec) -> Vec<Read<'_>> {
    let mut found = Vec::new();
    for container in pod::containers(spec) {
        from_env(container, &mut found);
        for mount in items(&container.volume_mounts) {
            if let Some(volume) = items(&spec.volumes).iter().find(|volume| volume.name == mount.name) {
                from_mount(volume, mount, &mut found);
            }
        }
    }
    found
}

fn from_env<'a>(container: &'a Container, found: &mut Vec<Read<'a>>) {
    let mut add = |store, name: &'a String, keys, optional: Option<bool>| {
        found.push(Read { store, name, keys, optional: optional == Some(true) })
    };
    for source in items(&container.env).iter().filter_map(|variable| variable.value_from.as_ref()) {
        if let Some(it) = &source.config_map_key_ref {
            add(Store::ConfigMap, &it.name, Keys::Needed(&it.key), it.optional);
        }
        if let Some(it) = &source.secret_key_ref {
            add(Store::Secret, &it.name, Keys::Needed(&it.key), it.optional);
        }
    }
    for source in items(&container.env_from) {
        if let Some(it) = &source.config_map_ref {
            add(Store::ConfigMap, &it.name, Keys::All, it.optional);
        }
        if let Some(it) = &source.secret_ref {
            add(Store::Secret, &it.name, Keys::All, it.optional);
        }
    }
}

fn from_mount<'a>(volume: &'a Volume, mount: &'a VolumeMount, found: &mut Vec<Read<'a>>) {
    // With `subPathExpr` the file is chosen at run time, so any may be the one.
    let sub_path = given(&mount.sub_path)
        .map(|path| path.trim_start_matches("./").trim_end_matches('/'))
        .filter(|path| !matches!(*path, "" | "."));
    let is_seen = |item: &&KeyToPath| {
        sub_path.is_none_or(|path| {
            item.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    };
    let mut add = |store, name: &'a str, listed: &'a Option<Vec<KeyToPath>>, optional: Option<bool>| {
        let read = |keys| Read { store, name, keys, optional: optional == Some(true) };
        match (items(listed), sub_path) {
            ([], None) => found.push(read(Keys::All)),
            ([], Some(key)) if volume.projected.is_some() => found.push(read(Keys::Maybe(key))),
            ([], Some(key)) => found.push(read(Keys::SubPath(key))),
            (listed, _) => found.extend(listed.iter().filter(is_seen).map(|item| read(Keys::Needed(&item.key)))),
        }
    };
    if let Some(it) = &volume.config_map {
        add(Store::ConfigMap, &it.name, &it.items, it.optional);
    }
    if let Some(it) = &volume.secret {
        add(Store::Secret, it.secret_name.as_deref().unwrap_or_default(), &it.items, it.optional);
    }
    for source in volume.projected.iter().flat_map(|projected| items(&projected.sources)) {
        if let Some(it) = &source.config_map {
            add(Store::ConfigMap, &it.name, &it.items, it.optional);
        }
        if let Some(it) = &source.secret {
            add(Store::Secret, &it.name, &it.items, it.optional);
        }
    }
}
