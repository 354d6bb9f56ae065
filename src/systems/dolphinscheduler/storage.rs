//! Reads from a DSApi or DSWorker where it keeps uploaded files. The CRDs have no field for that,
//! so people say it in `envs` or in a patch.

use k8s_openapi::api::core::v1::EnvVar;

use super::image;
use super::names::Role;
use crate::diagnostic::Span;
use crate::input::{Document, Input, Node, parse_embedded};
use crate::k8s::pod::env;
use crate::model::annotations::PATCHES;

const FOLDER: &str = "/dolphinscheduler";
const FOLDER_FROM_3_3: &str = "/tmp/dolphinscheduler";

/// The variables whose `-D` options reach Java. The last one wins.
const JAVA_OPTIONS: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JAVA_OPTS", "_JAVA_OPTIONS"];

/// Text in a patch that may choose another storage.
const CONFIG_WORDS: [&str; 4] =
    ["resource.storage.", "RESOURCE_STORAGE_", "common.properties", "/opt/dolphinscheduler/conf"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Backend {
    /// Uploads are refused, which is the default up to 3.1.
    Off,
    /// The files are in the container's own file system, which is the default from 3.2.
    Container,
    /// The user has chosen, at this place: another storage such as S3, or a volume of their own.
    Chosen(Span),
    /// What is at this place may choose a storage, and cannot be read.
    Unknown(Span),
}

pub(super) struct Storage<'a> {
    pub backend: Backend,
    /// Where the files may be in the container.
    pub folders: Vec<&'a str>,
}

pub(super) fn of<'a>(document: &'a Document, role: Role, input: &Input) -> Storage<'a> {
    let version = document.root.text_at(&["spec", "version"]).filter(|it| !it.is_empty());
    let version = version.unwrap_or(image::DEFAULT_VERSION);
    let envs = document.root.items_at(&["spec", role.policy_key(), "envs"]);
    let setting = |key| setting(envs, key, image::is_from_3_2(version));

    let base = setting("resource.storage.upload.base.path").or_else(|| setting("resource.upload.path"));
    let own_folder =
        base.and_then(|it| it.value).map(|path| path.trim_end_matches('/')).filter(|it| it.starts_with('/'));
    let folders = match (own_folder, image::minor(version)) {
        (Some(own), _) => vec![own],
        (None, Some(minor)) if minor < (3, 3) => vec![FOLDER],
        (None, Some(_)) => vec![FOLDER_FROM_3_3],
        // A tag that is no version may be either.
        (None, None) => vec![FOLDER, FOLDER_FROM_3_3],
    };

    let file_system = setting("resource.hdfs.fs.defaultFS").or_else(|| setting("fs.defaultFS"));
    let is_on_disk = file_system.and_then(|it| it.value).is_some_and(|url| url.starts_with("file:"));
    let by_variables = match setting("resource.storage.type") {
        None if image::is_from_3_2(version) => Backend::Container,
        None => Backend::Off,
        Some(Setting { value: None, span }) => Backend::Unknown(span),
        Some(Setting { value: Some(kind), span }) => match kind.to_ascii_uppercase().as_str() {
            "LOCAL" => Backend::Container,
            "HDFS" if is_on_disk => Backend::Container,
            _ => Backend::Chosen(span),
        },
    };

    let patches = patches(document, input);
    let mount = patches.iter().find_map(|patch| search(patch, &|node| folders.iter().any(|it| mounts(node, it))));
    let config = patches.iter().find_map(|patch| search(patch, &may_configure));
    let unreadable_folder = base.filter(|_| own_folder.is_none()).map(|it| it.span);
    let backend = match (by_variables, mount, config.or(unreadable_folder)) {
        (Backend::Chosen(span), ..) | (_, Some(span), _) => Backend::Chosen(span),
        (Backend::Container, _, Some(span)) => Backend::Unknown(span),
        (backend, ..) => backend,
    };
    Storage { backend, folders }
}

/// Up to 3.1 a folder is Hadoop's `file:///`, and only a Java property can choose it. 3.0.0 knows the shorter key.
pub(super) fn turn_on(given: &[EnvVar]) -> Option<EnvVar> {
    let options = "-Dresource.storage.type=HDFS -Dresource.hdfs.fs.defaultFS=file:/// -Dfs.defaultFS=file:///";
    // Not `JAVA_OPTS`, which would replace the start script's heap sizes.
    let free = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"].into_iter().find(|name| super::env::find(given, name).is_none());
    free.map(|name| env(name, options))
}

/// Where a JSON Patch sets the whole list of mounts or volumes, and so drops ours.
pub(super) fn replaced_mounts(document: &Document, input: &Input) -> Option<Span> {
    let replaces = |node: &Node| {
        let path = node.text_at(&["path"]).filter(|_| node.text_at(&["op"]) != Some("test"));
        path.is_some_and(|path| path == "/spec/template/spec/volumes" || path.ends_with("/containers/0/volumeMounts"))
    };
    patches(document, input).iter().find_map(|patch| search(patch, &replaces))
}

#[derive(Clone, Copy)]
struct Setting<'a> {
    /// `None` if Kubernetes fills it in.
    value: Option<&'a str>,
    span: Span,
}

/// A key of `common.properties`. From 3.2 a variable overrides it, and in every release a Java property does.
fn setting<'a>(envs: &'a [Node], key: &str, reads_variables: bool) -> Option<Setting<'a>> {
    let entry = |name: &str| envs.iter().rfind(|entry| entry.text_at(&["name"]) == Some(name));
    let found = |entry: &Node, value: Option<&'a str>| Setting {
        value: value.filter(|value| !value.contains("$(")),
        span: entry.place().key("name").span,
    };
    let variable = entry(key).or_else(|| entry(&key.replace('.', "_").to_ascii_uppercase()));
    if let Some(variable) = variable.filter(|_| reads_variables) {
        return Some(found(variable, variable.text_at(&["value"])));
    }
    let option = format!("-D{key}=");
    JAVA_OPTIONS.into_iter().rev().filter_map(entry).find_map(|options| match options.text_at(&["value"]) {
        Some(text) => {
            let value = text.split_whitespace().rev().find_map(|word| word.strip_prefix(&option))?;
            Some(found(options, Some(value)))
        }
        None => options.get("valueFrom").filter(|_| reads_variables).map(|_| found(options, None)),
    })
}

/// The body of each patch. Their mistakes are reported when they are applied.
fn patches(document: &Document, input: &Input) -> Vec<Node> {
    let parsed =
        |node: &Node| if node.text().is_some() { parse_embedded(node, input).ok() } else { Some(node.clone()) };
    let Some(list) = document.annotation(PATCHES).and_then(parsed) else { return Vec::new() };
    list.items().iter().filter_map(|item| parsed(item.get("patch")?)).collect()
}

fn search(node: &Node, is_wanted: &impl Fn(&Node) -> bool) -> Option<Span> {
    is_wanted(node).then_some(node.span).or_else(|| node.children().find_map(|(_, child, _)| search(child, is_wanted)))
}

/// Whether the node is a mount at the folder, above it or below it. A scratch volume at `/tmp` is no choice of storage.
fn mounts(node: &Node, folder: &str) -> bool {
    let is_within = |inner: &str, outer: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
    let path = node.text_at(&["mountPath"]).map(|path| path.trim_end_matches('/')).filter(|path| *path != "/tmp");
    path.is_some_and(|path| is_within(folder, path) || is_within(path, folder))
}

fn may_configure(node: &Node) -> bool {
    let says = |text: &str| text.contains("/envFrom") || CONFIG_WORDS.iter().any(|word| text.contains(word));
    node.get("envFrom").is_some() || node.text().is_some_and(says)
}
