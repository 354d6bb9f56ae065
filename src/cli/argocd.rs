//! Runs `offprint argocd generate`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Deserialize;

use super::flags::{Flags, pair};
use super::inputs::Inputs;
use super::{Exit, streams};
use crate::api::{self, Refused, Rendered};
use crate::diagnostic::{Diagnostic, choices, codes, instead_of, quoted};
use crate::model::{Allowance, Options};
use crate::render::{self, Item, own_pods};
use crate::systems;

const EXAMPLES: &str = r#"Examples:
  ARGOCD_APP_NAMESPACE=olap offprint argocd generate specs/ --image offprint=example.com/offprint:0.1.0
  ARGOCD_APP_PARAMETERS='[{"name":"image","map":{"offprint":"example.com/offprint:1"}}]' offprint argocd generate specs"#;

/// One for each shared flag, by the same name.
const PARAMETERS: [&str; 9] =
    ["env", "namespace", "cluster-domain", "api-versions", "image", "registry", "pass", "skip", "hash-key-file"];

/// Runs as an Argo CD config management plugin
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Argocd {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Generate(Generate),
}

/// Prints an application's objects, as an Argo CD config management plugin
///
/// It works like `render`, and also reads what Argo CD sets: the destination's namespace from
/// `ARGOCD_APP_NAMESPACE`, its APIs from `KUBE_API_VERSIONS`, and the plugin's parameters from
/// `ARGOCD_APP_PARAMETERS`. `--env` and each rendering flag have a parameter of the same name.
///
/// Parameters take precedence, then flags, then the project file, and then the destination. With no
/// PATH, it reads the environment's sources, or else the current folder.
///
/// If `OFFPRINT_IMAGE` or `--image offprint=REF` names offprint's own image, it adds the guard, a Job
/// that stops a dangerous change.
///
/// It fails if the input has no custom resource, or has an empty or encrypted file. It copies warnings
/// into the annotation `offprint.dev/warnings`, because Argo CD shows stderr only after a failure.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
struct Generate {
    #[command(flatten)]
    inputs: Inputs,
}

impl Argocd {
    pub fn run(self) -> Result<(), Exit> {
        let Command::Generate(generate) = self.command;
        streams::print(&streams::accepted(generate.render())?.to_yaml())
    }
}

impl Generate {
    fn render(self) -> Result<Rendered, Refused> {
        let destination = Flags {
            namespace: variable("ARGOCD_APP_NAMESPACE"),
            api_versions: variable("KUBE_API_VERSIONS").iter().flat_map(|list| words(list)).collect(),
            image: Vec::from_iter(variable("OFFPRINT_IMAGE").map(|image| (own_pods::IMAGE.to_owned(), image))),
            ..Flags::default()
        };
        let given = variable("ARGOCD_APP_PARAMETERS").map_or(Ok(Inputs::default()), |json| parameters(&json))?;
        let (env, flags) = (given.env.or(self.inputs.env), given.flags.or(self.inputs.flags));
        let mut selection = Inputs { paths: self.inputs.paths, env, flags }.named()?;
        if selection.origins.is_empty() {
            selection = selection.reading(&[PathBuf::from(".")]);
        }
        selection.flags = selection.flags.or(destination);
        let options = Options { is_for_argo_cd: true, ..selection.flags.clone().options()?? };
        let rendered = api::render_then(selection.read()?, &options, &Allowance::new(0), render::annotate_warnings)?;
        let rendered = rendered.unless_a_file_is_empty()?;
        let encrypted: Vec<Diagnostic> = rendered.items.iter().filter_map(undecrypted).collect();
        if !encrypted.is_empty() {
            return Err(Refused::new(encrypted));
        }
        if rendered.items.iter().any(Item::is_generated) {
            return Ok(rendered);
        }
        // A sync would prune the workloads, and keep only what was passed through.
        let message = "the application has no custom resource that offprint renders".to_owned();
        let hint = format!("check `source.path`: it must hold {}", choices(systems::kinds().map(|kind| kind.name)));
        Err(Refused::new([rendered.warnings(), &[Diagnostic::new(codes::NO_RESOURCES, message, hint, None)]].concat()))
    }
}

fn undecrypted(item: &Item) -> Option<Diagnostic> {
    item.needs_decrypting().then(|| {
        let message = format!("SOPS has encrypted {}, and Argo CD would store the ciphertext", item.title());
        let hint = "commit a SealedSecret or an ExternalSecret, or have the plugin decrypt it before offprint reads it";
        Diagnostic::new(codes::ENCRYPTED, message, hint.to_owned(), None)
    })
}

/// Argo CD sets what it does not know to nothing.
fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

fn words(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameter {
    name: String,
    string: Option<String>,
    array: Option<Vec<String>>,
    map: Option<BTreeMap<String, String>>,
}

/// What is wrong with a parameter, and what to do.
type Mistake = (String, String);

fn parameters(json: &str) -> Result<Inputs, Refused> {
    let invalid = |(message, hint)| Diagnostic::new(codes::INVALID_OPTION, message, hint, None);
    let given: Option<Vec<Parameter>> = serde_json::from_str(json).map_err(|error| {
        let hint = "it is a JSON list, and each item has a `name` and a `string`, an `array` or a `map`";
        let message = format!("cannot read `ARGOCD_APP_PARAMETERS`: {:.200}", error.to_string());
        Refused::new(vec![invalid((message, hint.to_owned()))])
    })?;
    let (mut inputs, mut seen) = (Inputs::default(), BTreeSet::new());
    let set = |parameter: &Parameter| {
        if seen.insert(parameter.name.clone()) {
            parameter.set(&mut inputs).err()
        } else {
            Some(parameter.mistake("is given twice", "keep one of them"))
        }
    };
    let mistakes: Vec<Diagnostic> = given.iter().flatten().filter_map(set).map(invalid).collect();
    if mistakes.is_empty() { Ok(inputs) } else { Err(Refused::new(mistakes)) }
}

/// A value that is empty counts as not given: that is what clearing a field in the UI leaves.
impl Parameter {
    fn set(&self, Inputs { env, flags, .. }: &mut Inputs) -> Result<(), Mistake> {
        match self.name.as_str() {
            "env" => *env = self.text()?,
            "namespace" => flags.namespace = self.text()?,
            "cluster-domain" => flags.cluster_domain = self.text()?,
            "api-versions" => flags.api_versions = self.list()?,
            "image" => flags.image = self.pairs()?,
            "registry" => flags.registry = self.pairs()?,
            "pass" => flags.pass = self.list()?,
            "skip" => flags.skip = self.list()?,
            "hash-key-file" => flags.hash_key_file = self.text()?.map(PathBuf::from),
            name => return Err((format!("unknown parameter {}", quoted(name)), instead_of(name, PARAMETERS))),
        }
        Ok(())
    }

    fn mistake(&self, what: &str, hint: &str) -> Mistake {
        (format!("the parameter {} {what}", quoted(&self.name)), hint.to_owned())
    }

    fn entries(&self) -> impl Iterator<Item = (String, String)> {
        self.map.clone().into_iter().flatten().filter(|(key, value)| !key.is_empty() || !value.is_empty())
    }

    fn words(&self) -> impl Iterator<Item = String> {
        self.string.iter().chain(self.array.iter().flatten()).flat_map(|list| words(list))
    }

    fn text(&self) -> Result<Option<String>, Mistake> {
        if self.entries().next().is_some() || self.array.iter().flatten().any(|item| !item.is_empty()) {
            return Err(self.mistake("takes one value", "give it as `string`"));
        }
        Ok(self.string.clone().filter(|text| !text.is_empty()))
    }

    fn list(&self) -> Result<Vec<String>, Mistake> {
        if self.entries().next().is_some() {
            return Err(self.mistake("takes a list", "give it as `array`"));
        }
        Ok(self.words().collect())
    }

    fn pairs(&self) -> Result<Vec<(String, String)>, Mistake> {
        let spelt = self.words().map(|word| pair(&word).map_err(|_| self.mistake("takes pairs", "give it as `map`")));
        spelt.chain(self.entries().map(Ok)).collect()
    }
}
