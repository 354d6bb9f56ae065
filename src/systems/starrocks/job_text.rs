//! Collects the text that shows what a Job of the user's does: its commands and variables, and the files that it runs
//! from ConfigMaps and Secrets of the input.

use k8s_openapi::api::core::v1::{Container, KeyToPath, PodSpec, Volume};

use crate::input::{Document, Input, Path, Store, decode};
use crate::k8s::items;

pub(super) struct JobText {
    pub pod: PodSpec,
    /// In lower case, and without comment lines.
    pub text: String,
}

/// A mounted key, and the names that it has in the pod.
struct File {
    names: Vec<String>,
    text: String,
}

impl JobText {
    pub fn read(job: &Document, input: &Input) -> Option<JobText> {
        let pod: PodSpec = decode(job.root.at(&["spec", "template", "spec"])?, &Path::ROOT).value?;
        let values = |store, name: &str| -> Vec<(String, String)> {
            let data = input.data(store, &job.namespace, name).filter(|data| data.is_readable());
            let each = data.into_iter().flat_map(|data| data.values);
            each.map(|(key, value)| (key.to_owned(), String::from_utf8_lossy(&value).into_owned())).collect()
        };
        let mut lines = Vec::new();
        for container in containers(&pod) {
            lines.push([items(&container.command), items(&container.args)].concat().join(" "));
            lines.extend(
                items(&container.env)
                    .iter()
                    .map(|variable| format!("{}={}", variable.name, variable.value.as_deref().unwrap_or_default())),
            );
            for (store, name, wanted) in variable_sources(container) {
                let taken = values(store, name).into_iter().filter(|(key, _)| wanted.is_none_or(|it| it == key));
                lines.extend(taken.map(|(key, value)| format!("{key}={value}")));
            }
        }
        let mut files = Vec::new();
        for volume in items(&pod.volumes) {
            for (store, name, chosen) in file_sources(volume) {
                let each = values(store, name).into_iter();
                files.extend(each.filter_map(|(key, text)| File::of(&pod, volume, chosen, &key, text)));
            }
        }
        let text = with_files(lines.join("\n"), files).to_lowercase();
        let is_comment = |line: &&str| ["#", "-- "].iter().any(|mark| line.trim_start().starts_with(mark));
        let text = Vec::from_iter(text.lines().filter(|line| !is_comment(line))).join("\n");
        Some(JobText { pod, text })
    }
}

impl File {
    /// `None` if the volume leaves the key out.
    fn of(pod: &PodSpec, volume: &Volume, chosen: &[KeyToPath], key: &str, text: String) -> Option<File> {
        let path = if chosen.is_empty() { key } else { &chosen.iter().find(|item| item.key == key)?.path };
        let mounts = containers(pod).flat_map(|container| items(&container.volume_mounts));
        let alone = mounts.filter(|mount| mount.name == volume.name && mount.sub_path.as_deref() == Some(path));
        let paths = alone.map(|mount| mount.mount_path.as_str()).chain([path]);
        Some(File { names: paths.filter_map(|path| path.rsplit('/').next()).map(str::to_owned).collect(), text })
    }
}

/// Several Jobs may share a ConfigMap of scripts, so only the files that the text names count, and
/// those that these name in turn. A Job that names none may run any.
fn with_files(mut text: String, mut files: Vec<File>) -> String {
    let is_named = |file: &File, text: &str| {
        let mut words = text.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it));
        words.any(|word| file.names.iter().any(|name| name == word))
    };
    let names_none = !files.iter().any(|file| is_named(file, &text));
    loop {
        let (named, rest): (Vec<File>, _) = files.into_iter().partition(|file| names_none || is_named(file, &text));
        if named.is_empty() {
            return text;
        }
        text.extend(named.iter().flat_map(|file| ["\n", &file.text]));
        files = rest;
    }
}

pub(super) fn containers(pod: &PodSpec) -> impl Iterator<Item = &Container> {
    items(&pod.init_containers).iter().chain(&pod.containers)
}

/// What a container takes variables from, each with the key if it takes just one.
pub(super) fn variable_sources(container: &Container) -> Vec<(Store, &str, Option<&str>)> {
    let mut sources = Vec::new();
    for source in items(&container.env).iter().filter_map(|variable| variable.value_from.as_ref()) {
        sources.extend(source.config_map_key_ref.iter().map(|it| (Store::ConfigMap, &*it.name, Some(&*it.key))));
        sources.extend(source.secret_key_ref.iter().map(|it| (Store::Secret, &*it.name, Some(&*it.key))));
    }
    for source in items(&container.env_from) {
        sources.extend(source.config_map_ref.iter().map(|it| (Store::ConfigMap, &*it.name, None)));
        sources.extend(source.secret_ref.iter().map(|it| (Store::Secret, &*it.name, None)));
    }
    sources
}

fn file_sources(volume: &Volume) -> Vec<(Store, &str, &[KeyToPath])> {
    let mut sources = Vec::new();
    sources.extend(volume.config_map.iter().map(|it| (Store::ConfigMap, &*it.name, items(&it.items))));
    sources.extend(
        volume.secret.iter().filter_map(|it| Some((Store::Secret, it.secret_name.as_deref()?, items(&it.items)))),
    );
    for source in volume.projected.iter().flat_map(|it| items(&it.sources)) {
        sources.extend(source.config_map.iter().map(|it| (Store::ConfigMap, &*it.name, items(&it.items))));
        sources.extend(source.secret.iter().map(|it| (Store::Secret, &*it.name, items(&it.items))));
    }
    sources
}
