//! Turns the flags that every rendering command takes into options. Argo CD's parameters, kustomize's `Render` and
//! the project file fill in the same struct.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use schemars::JsonSchema;
use serde::Deserialize;

use super::files;
use crate::api::Refused;
use crate::diagnostic::{Class, Problem, Span, closest, codes, quoted};
use crate::input::Input;
use crate::k8s::names::Rule;
use crate::model::Options;
use crate::model::annotations::code_of;
use crate::render::unusable_options;
use crate::systems;

#[derive(Args, Clone, Default)]
pub(super) struct Flags {
    /// The namespace for objects that have none [default: default]
    ///
    /// offprint never uses the namespace of the kubeconfig's context.
    #[arg(short, long, help_heading = "Rendering", verbatim_doc_comment)]
    pub namespace: Option<String>,

    /// The cluster's DNS domain, used in config files and certificates [default: cluster.local]
    #[arg(long, value_name = "DOMAIN", help_heading = "Rendering")]
    pub cluster_domain: Option<String>,

    /// The APIs that the cluster serves, separated by commas
    ///
    /// offprint leaves out optional objects, such as Routes and ServiceMonitors, whose API is not in
    /// the list. An item may also be GROUP/VERSION/KIND. Without this flag, `apply`, `status` and
    /// `adopt` ask the cluster, and `render`, `diff` and `watch` assume that it serves every API.
    #[arg(long, value_name = "GROUP/VERSION", value_delimiter = ',', help_heading = "Rendering", verbatim_doc_comment)]
    pub api_versions: Vec<String>,

    /// Sets an image that the operator would choose itself
    ///
    /// Each system's page in the manual lists the names. `offprint=REF` names offprint's own image, and
    /// adds the Jobs that run it for Argo CD and Flux: `guard`, `grow-disks` and `unstick`. You can
    /// repeat the flag.
    #[arg(long, value_name = "NAME=REF", value_parser = pair, help_heading = "Rendering", verbatim_doc_comment)]
    pub image: Vec<(String, String)>,

    /// Pulls from a mirror, by replacing FROM with TO at the start of image names
    ///
    /// It applies to every generated pod, with its sidecars and patches, and to YTsaurus's `jobImage`
    /// and `sandboxImage`. It does not apply to your own objects. Names are matched in full, so `nginx`
    /// is `docker.io/library/nginx`. You can repeat the flag, and the longest FROM that matches whole
    /// parts of a name wins.
    #[arg(long, value_name = "FROM=TO", value_parser = pair, help_heading = "Rendering", verbatim_doc_comment)]
    pub registry: Vec<(String, String)>,

    /// Prints custom resources of these kinds unchanged, for an operator to handle
    #[arg(long, value_name = "KIND", value_delimiter = ',', help_heading = "Rendering")]
    pub pass: Vec<String>,

    /// Leaves out these procedures, which are the Jobs that do an operator's run-time work
    ///
    /// Separate the names with commas: `gate`, `drain`, `deregister`, `password`, `grow-disks`,
    /// `unstick`, or `all`. A change that such a Job would make safe is then a danger. Use `all` with
    /// `kubectl apply` or Helm, which cannot run the Jobs at the right time.
    #[arg(long, value_name = "PROCEDURE", value_delimiter = ',', help_heading = "Rendering", verbatim_doc_comment)]
    pub skip: Vec<String>,

    /// Uses this file's contents as an HMAC key for the hash of Secrets in pod templates
    ///
    /// People who can read pods then cannot use that hash to guess a password. Setting or changing the
    /// key restarts every pod that uses a Secret.
    #[arg(long, value_name = "FILE", help_heading = "Rendering", verbatim_doc_comment)]
    pub hash_key_file: Option<PathBuf>,
}

/// The flags that every command that renders takes.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct WrittenFlags {
    /// The namespace for objects that have none, like `--namespace`.
    namespace: Option<String>,
    /// The cluster's DNS domain, like `--cluster-domain`.
    cluster_domain: Option<String>,
    /// The APIs that the cluster serves, like `--api-versions`. Optional objects that need another API are left out.
    api_versions: Option<Vec<String>>,
    /// Sets images that the operator would choose itself, like `--image`. Each key is a name, such as `offprint`.
    image: Option<BTreeMap<String, String>>,
    /// Pulls from a mirror, like `--registry`. Each key is a prefix of image names, and its value replaces it.
    registry: Option<BTreeMap<String, String>>,
    /// The kinds to print unchanged for an operator to handle, like `--pass`.
    pass: Option<Vec<String>>,
    /// The procedures to leave out, or `all`, like `--skip`.
    skip: Option<Vec<String>>,
    /// A file with an HMAC key for the hash of Secrets in pod templates, like `--hash-key-file`.
    hash_key_file: Option<String>,
}

impl WrittenFlags {
    /// Leaves out the lists that `own` replaces, which an empty one does too.
    pub fn beneath(mut self, own: &WrittenFlags) -> WrittenFlags {
        self.api_versions.take_if(|_| own.api_versions.is_some());
        self.pass.take_if(|_| own.pass.is_some());
        self.skip.take_if(|_| own.skip.is_some());
        self
    }
}

impl From<WrittenFlags> for Flags {
    fn from(spec: WrittenFlags) -> Flags {
        Flags {
            namespace: spec.namespace,
            cluster_domain: spec.cluster_domain,
            api_versions: spec.api_versions.unwrap_or_default(),
            image: spec.image.into_iter().flatten().collect(),
            registry: spec.registry.into_iter().flatten().collect(),
            pass: spec.pass.unwrap_or_default(),
            skip: spec.skip.unwrap_or_default(),
            hash_key_file: spec.hash_key_file.map(PathBuf::from),
        }
    }
}

#[derive(Args)]
pub(super) struct Accepting {
    /// Accepts the dangers with these codes, for every resource, in this run only
    ///
    /// Separate the codes with commas. Follow the steps of `offprint explain CODE` first.
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = danger, verbatim_doc_comment)]
    pub allow: Vec<String>,
}

fn danger(text: &str) -> Result<String, String> {
    let code = code_of(text);
    let dangers = || systems::all_codes().filter(|code| code.class == Class::Danger).map(|code| code.name);
    match closest(code, dangers()) {
        _ if dangers().any(|name| name == code) => Ok(code.to_owned()),
        Some(name) => Err(format!("no danger has this code; did you mean `{name}`?")),
        None => Err("no danger has this code".to_owned()),
    }
}

pub(super) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once('=').ok_or("there is no `=` in it")?;
    Ok((left.to_owned(), right.to_owned()))
}

impl Flags {
    /// What these leave unset comes from `other`. Images and registries are merged by name.
    pub fn or(self, other: Flags) -> Flags {
        let list = |own: Vec<String>, other| if own.is_empty() { other } else { own };
        let merged = |own: Vec<(String, String)>, mut other: Vec<(String, String)>| {
            other.retain(|(key, _)| own.iter().all(|(taken, _)| taken != key));
            [own, other].concat()
        };
        Flags {
            namespace: self.namespace.or(other.namespace),
            cluster_domain: self.cluster_domain.or(other.cluster_domain),
            api_versions: list(self.api_versions, other.api_versions),
            image: merged(self.image, other.image),
            registry: merged(self.registry, other.registry),
            pass: list(self.pass, other.pass),
            skip: list(self.skip, other.skip),
            hash_key_file: self.hash_key_file.or(other.hash_key_file),
        }
    }

    /// The outer error is a value that cannot be used, the inner a key that cannot be read.
    pub fn options(self) -> Result<Result<Options, Refused>, Refused> {
        let mut problems = Vec::new();
        let words = |list: Vec<String>| {
            list.into_iter().map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect()
        };
        let default = Options::default();
        let options = Options {
            namespace: self.namespace.unwrap_or(default.namespace),
            cluster_domain: self.cluster_domain.unwrap_or(default.cluster_domain),
            api_versions: words(self.api_versions),
            images: once_each("--image", self.image, &mut problems),
            registries: once_each("--registry", self.registry, &mut problems),
            pass: words(self.pass),
            skip: words(self.skip),
            ..default
        };
        problems.extend(unusable_options(&options));
        if !problems.is_empty() {
            return Err(Refused::new(Input::default().diagnose(problems)));
        }
        let key = self.hash_key_file.as_deref().map(files::read_key).transpose();
        Ok(key.map(|hash_key| Options { hash_key, ..options }))
    }
}

fn once_each(flag: &str, pairs: Vec<(String, String)>, problems: &mut Vec<Problem>) -> BTreeMap<String, String> {
    let mut map = BTreeMap::new();
    for (key, value) in pairs {
        if map.get(&key).is_some_and(|earlier| *earlier != value) {
            let message = format!("`{flag}` sets {} twice", quoted(&key));
            problems.push(Problem::new(codes::INVALID_OPTION, Span::NOWHERE, message, "keep one of them"));
        }
        map.insert(key, value);
    }
    map
}

/// A parser for a flag whose value is a name.
pub(super) fn following(rule: Rule) -> impl Fn(&str) -> Result<String, &'static str> + Clone {
    move |text| if (rule.accepts)(text) { Ok(text.to_owned()) } else { Err(rule.hint) }
}
