//! The paths and flags that every command that renders takes, to the rendered objects.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use super::{Exit, files, streams};
use crate::api::{self, Refused, Rendered};
use crate::diagnostic::{Problem, Span, codes, quoted};
use crate::input::Input;
use crate::model::Options;
use crate::render::unusable_options;

#[derive(Args)]
pub(super) struct Inputs {
    /// A file, a folder (read recursively), or `-` for stdin
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The namespace of documents that name none
    #[arg(short, long, default_value = "default", help_heading = "Rendering")]
    namespace: String,

    /// The cluster's DNS domain
    #[arg(long, value_name = "DOMAIN", default_value = "cluster.local", help_heading = "Rendering")]
    cluster_domain: String,

    /// The APIs that the cluster serves, separated by commas [default: all]
    #[arg(long, value_name = "GROUP/VERSION", value_delimiter = ',', help_heading = "Rendering")]
    api_versions: Vec<String>,

    /// Sets an image that the operator would choose itself
    #[arg(long, value_name = "NAME=REF", value_parser = pair, help_heading = "Rendering")]
    image: Vec<(String, String)>,

    /// Pulls the images whose names start with FROM from TO instead
    #[arg(long, value_name = "FROM=TO", value_parser = pair, help_heading = "Rendering")]
    registry: Vec<(String, String)>,

    /// Passes a kind through, and leaves it to its operator
    #[arg(long, value_name = "KIND", value_delimiter = ',', help_heading = "Rendering")]
    pass: Vec<String>,

    /// Makes the hash of Secrets an HMAC, keyed with this file's contents
    #[arg(long, value_name = "FILE", help_heading = "Rendering")]
    hash_key_file: Option<PathBuf>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (left, right) = text.split_once('=').ok_or("there is no `=` in it")?;
    Ok((left.to_owned(), right.to_owned()))
}

impl Inputs {
    /// The outer error is wrong usage, and is already reported.
    pub fn render(self) -> Result<Result<Rendered, Refused>, Exit> {
        let mut problems = Vec::new();
        let words = |list: Vec<String>| {
            list.into_iter().map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect()
        };
        let mut options = Options {
            namespace: self.namespace,
            cluster_domain: self.cluster_domain,
            api_versions: words(self.api_versions),
            images: once_each("--image", self.image, &mut problems),
            registries: once_each("--registry", self.registry, &mut problems),
            pass: words(self.pass),
            hash_key: None,
        };
        problems.extend(unusable_options(&options));
        if !problems.is_empty() {
            streams::report(&Input::default().diagnose(problems));
            return Err(Exit::Usage);
        }
        let read = self.hash_key_file.as_deref().map(files::read_key).transpose().and_then(|key| {
            options.hash_key = key;
            files::read(&self.paths)
        });
        Ok(read.map_err(|diagnostics| Refused { diagnostics }).and_then(|sources| api::render(sources, &options)))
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
