//! Runs `offprint render`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::Deserialize;

use super::flags::Accepting;
use super::flux::FluxFlags;
use super::inputs::{Inputs, usage};
use super::selection::Selection;
use super::tree::Prepared;
use super::{Exit, streams};

const EXAMPLES: &str = "\
Examples:
  offprint render cluster.yaml
  offprint render -n olap specs/ --skip all | kubectl apply --server-side -f -
  offprint render overlays/prod
  offprint render --env prod
  offprint render specs/ --output-dir rendered
  offprint render specs/ --output-dir clusters/prod/olap --layout flux";

/// Prints the Kubernetes objects that the operators would create
///
/// It replaces each custom resource with plain objects, passes your other objects through, and prints
/// them all in the order to apply them in. It needs no cluster. If the input has an error, it prints no
/// objects and changes no file.
///
/// With `--env`, it writes to that environment's `output` folder, if it has one. With no PATH and no
/// `--env`, it writes every environment that has an `output`. An error or a danger in one of them
/// leaves all the folders unchanged.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Render {
    /// The output format [default: yaml]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,

    /// Writes each object to a file in this folder, instead of printing it
    ///
    /// It removes the files of objects that are gone, and leaves files that it did not write alone. It
    /// compares the new objects with the files that are there, and refuses a dangerous change.
    #[arg(long, value_name = "DIR", verbatim_doc_comment)]
    output_dir: Option<PathBuf>,

    /// How to arrange the files in `--output-dir` [default: flat]
    #[arg(long)]
    layout: Option<Layout>,

    /// Prints the objects even if the environment has an `output` folder
    #[arg(long, conflicts_with = "output_dir")]
    stdout: bool,

    #[command(flatten)]
    accepting: Accepting,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    flux: FluxFlags,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Format {
    #[default]
    #[value(help = "One YAML document for each object")]
    Yaml,
    #[value(help = "One `List` that holds all the objects")]
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Layout {
    #[default]
    #[value(help = "All the files are in one folder")]
    Flat,
    #[value(help = "Each step of the rollout gets a folder and a Flux Kustomization")]
    Flux,
}

/// Where a tree is written, and how.
#[derive(Clone, Default)]
pub(super) struct Output {
    pub folder: PathBuf,
    pub layout: Layout,
    pub format: Format,
    pub flux: FluxFlags,
}

impl Render {
    pub fn run(self) -> Result<(), Exit> {
        let takes_all = self.inputs.paths.is_empty() && self.inputs.env.is_none();
        if !takes_all || self.stdout || self.output_dir.is_some() {
            let selection = self.inputs.one()?;
            return match self.output_of(&selection)? {
                Some(output) => Prepared::new(selection, output, &self.accepting.allow)?.write(),
                None => self.print(&selection),
            };
        }
        let mut selections = streams::or_report(self.inputs.all()?)?;
        selections.retain(|selection| selection.output.is_some());
        if selections.is_empty() {
            return Err(usage("no environment has an `output`", "add one, or print an environment with `--env NAME`"));
        }
        // No tree changes unless all can.
        let trees = Vec::from_iter(selections.into_iter().map(|selection| {
            let (name, output) = (selection.environment().map(str::to_owned), self.output_of(&selection)?);
            Prepared::new(selection, output.unwrap_or_default(), &self.accepting.allow).inspect_err(|_| {
                let name = name.unwrap_or_default();
                streams::tell(&format!("error: the environment `{name}` is refused, so no file is written\n"));
            })
        }));
        trees.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().try_for_each(Prepared::write)
    }

    /// A flag wins over the project file.
    fn output_of(&self, selection: &Selection) -> Result<Option<Output>, Exit> {
        let written = selection.output.clone().filter(|_| !self.stdout);
        let folder = self.output_dir.clone().or(written.as_ref().map(|it| it.folder.clone()));
        let written = written.unwrap_or_default();
        let layout = self.layout.unwrap_or(written.layout);
        if layout != Layout::Flux && self.flux.is_any_given() {
            return Err(usage("the `--flux-` flags have no effect here", "add `--output-dir DIR --layout flux`"));
        }
        if folder.is_none() && self.layout.is_some() {
            return Err(usage("`--layout` has no effect here", "add `--output-dir DIR`"));
        }
        let (format, flux) = (self.output.unwrap_or(written.format), self.flux.clone().or(written.flux));
        Ok(folder.map(|folder| Output { folder, layout, format, flux }))
    }

    fn print(&self, selection: &Selection) -> Result<(), Exit> {
        if !self.accepting.allow.is_empty() {
            return Err(usage("`--allow` has no effect here", "dangers are checked only with `--output-dir`"));
        }
        let rendered = streams::accepted(selection.render()?)?;
        let printed = streams::print(&match self.output.unwrap_or_default() {
            Format::Yaml => rendered.to_yaml(),
            Format::Json => rendered.to_json(),
        });
        // The process ends here, so there is no need to free a fleet object by object.
        std::mem::forget(rendered);
        printed
    }
}
