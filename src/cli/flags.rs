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
    /// The namespace of documents that name none [default: default]
    #[arg(short, long, help_heading = "Rendering")]
    pub namespace: Option<String>,

    /// The cluster's DNS domain [default: cluster.local]
    #[arg(long, value_name = "DOMAIN", help_heading = "Rendering")]
    pub cluster_domain: Option<String>,

    /// The APIs that the cluster serves, separated by commas [default: all]
    #[arg(long, value_name = "GROUP/VERSION", value_delimiter = ',', help_heading = "Rendering")]
    pub api_versions: Vec<String>,

    /// Sets an image that the operator would choose itself, or with `offprint=REF` adds the guard
    #[arg(long, value_name = "NAME=REF", value_parser = pair, help_heading = "Rendering")]
    pub image: Vec<(String, String)>,

    /// Pulls the images whose names start with FROM from TO instead
    #[arg(long, value_name = "FROM=TO", value_parser = pair, help_heading = "Rendering")]
    pub registry: Vec<(String, String)>,

    /// Passes a kind through, and leaves it to its operator
    #[arg(long, value_name = "KIND", value_delimiter = ',', help_heading = "Rendering")]
    pub pass: Vec<String>,

    /// Leaves procedures out, such as `gate`, or `all` for a tool that keeps no order
    #[arg(long, value_name = "PROCEDURE", value_delimiter = ',', help_heading = "Rendering")]
    pub skip: Vec<String>,

    /// Makes the hash of Secrets an HMAC, keyed with this file's contents
    #[arg(long, value_name = "FILE", help_heading = "Rendering")]
    pub hash_key_file: Option<PathBuf>,
}

/// The flags that every command that renders takes.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct WrittenFlags {
    /// The namespace of documents that name none.
    namespace: Option<String>,
    /// The cluster's DNS domain.
    cluster_domain: Option<String>,
    /// The APIs that the cluster serves. Optional objects of other APIs are left out.
    api_versions: Option<Vec<String>>,
    /// Images that an operator takes from its own settings, by name.
    image: Option<BTreeMap<String, String>>,
    /// Prefixes of image names to replace, and what to put in their place.
    registry: Option<BTreeMap<String, String>>,
    /// Kinds of the operators' API groups to pass through and not render.
    pass: Option<Vec<String>>,
    /// Procedures to leave out, or `all`.
    skip: Option<Vec<String>>,
    /// A file whose contents make the hash of Secrets an HMAC.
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
    /// Accepts every danger with this code, for this run
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = danger)]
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
