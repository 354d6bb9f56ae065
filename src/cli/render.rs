//! Runs `offprint render`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::flags::Accepting;
use super::flux::FluxFlags;
use super::inputs::Inputs;
use super::tree::{self, List};
use super::{Exit, streams};
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::output::tree::{Syntax, flat};
use crate::render::Item;

const EXAMPLES: &str = "\
Examples:
  offprint render cluster.yaml
  offprint render -n olap specs/ --skip all | kubectl apply --server-side -f -
  kustomize build overlays/prod | offprint render -
  offprint render specs/ --output-dir rendered
  offprint render specs/ --output-dir clusters/prod/olap --layout flux";

/// Prints the objects that the operators would create
///
/// Renders each custom resource, passes every other object through, and prints them all in the
/// order to apply them in. If anything is wrong, it prints nothing and changes no file.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Render {
    /// How to print the objects
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,

    /// Writes a file for each object, unless the change from the tree that is there is dangerous
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,

    /// How to arrange the files
    #[arg(long, default_value = "flat", requires = "output_dir")]
    layout: Layout,

    #[command(flatten)]
    accepting: Accepting,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    flux: FluxFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A document for each object
    Yaml,
    /// One `List`
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Layout {
    /// All in one folder
    Flat,
    /// A folder and a Flux Kustomization for each step
    Flux,
}

impl Render {
    pub fn run(mut self) -> Result<(), Exit> {
        if self.layout != Layout::Flux && self.flux.is_any_given() {
            return Err(wrong_usage("the `--flux-` flags have no effect here", "add `--output-dir DIR --layout flux`"));
        }
        if let Some(folder) = self.output_dir.take() {
            return self.write(&folder);
        }
        if !self.accepting.allow.is_empty() {
            return Err(wrong_usage("`--allow` has no effect here", "only `--output-dir` has a tree to compare with"));
        }
        let rendered = streams::accepted(self.inputs.render()?)?;
        let printed = streams::print(&match self.output {
            Format::Yaml => rendered.to_yaml(),
            Format::Json => rendered.to_json(),
        });
        // The process ends here, so there is no need to free a fleet object by object.
        std::mem::forget(rendered);
        printed
    }

    fn write(mut self, folder: &Path) -> Result<(), Exit> {
        let inputs = self.inputs.real_paths();
        if folder.canonicalize().is_ok_and(|real| inputs.contains(&real)) {
            return Err(wrong_usage("`--output-dir` is also the input", "write to a folder of its own"));
        }
        let failed = |failure: Box<Diagnostic>| {
            streams::report(&[*failure]);
            Exit::Failure
        };
        let old = List::read(folder).map_err(failed)?;
        // The folder may lie inside one that is read.
        if let (Some(old), Ok(real)) = (&old, folder.canonicalize()) {
            self.inputs.skipped = old.files.iter().map(|file| real.join(file)).collect();
        }
        let (names_apis, namespace) = (self.inputs.names_apis(), self.inputs.namespace());
        let rendered = streams::accepted(self.inputs.render()?)?;
        if !rendered.items.iter().any(Item::has_facts) && old.as_ref().is_some_and(|old| old.has_workloads(folder)) {
            let message =
                "the input has no custom resource, and every workload of the tree would be removed".to_owned();
            let hint = "check the paths; to remove them all, empty the folder first".to_owned();
            return Err(failed(Box::new(Diagnostic::new(codes::NO_RESOURCES, message, hint, None))));
        }
        if let Some(old) = &old {
            tree::dangers::refuse(folder, old, &namespace, &rendered.items, &self.accepting.allow)?;
        }
        let syntax = match self.output {
            Format::Yaml => Syntax::Yaml,
            Format::Json => Syntax::Json,
        };
        if self.layout == Layout::Flat {
            if old.is_some_and(|old| old.flux_name.is_some()) {
                let message = "this replaces a Flux tree with flat files, and Flux would delete the workloads of its Kustomizations";
                let hint = "if that is not meant, render again with `--layout flux` before you commit";
                streams::report(&[Diagnostic::new(codes::FLUX_DROPPED, message.to_owned(), hint.to_owned(), None)]);
            }
            return tree::write(folder, &flat(&rendered.items, syntax), None, &inputs).map_err(failed);
        }

        let (flux, mut diagnostics) = self.flux.settle(folder, old.as_ref());
        diagnostics.extend(rendered.items.iter().filter(|item| item.is_unnamed()).map(|item| {
            let message = format!("{} has only a `generateName`, which Flux cannot apply", item.title());
            Diagnostic::new(codes::MISSING_FIELD, message, "give it a `name`".to_owned(), None)
        }));
        if let Some(item) = rendered.items.iter().find(|item| !names_apis && item.needs_an_add_on()) {
            let message =
                format!("the tree holds {}, and Flux stops at it unless the cluster has its API", item.title());
            let hint = "say what the cluster serves: `--api-versions \"$(kubectl api-versions | paste -sd, -)\"`";
            diagnostics.push(Diagnostic::new(codes::FLUX_APIS, message, hint.to_owned(), None));
        }
        streams::report(&diagnostics);
        if diagnostics.iter().any(|it| it.severity == Severity::Error) {
            return Err(Exit::Failure);
        }
        let earlier = old.map(|old| old.earlier(folder)).unwrap_or_default();
        let (files, removals) = flux.tree(&rendered.items, &earlier, syntax);
        tree::write(folder, &files, Some((&flux, removals)), &inputs).map_err(failed)
    }
}

fn wrong_usage(message: &str, hint: &str) -> Exit {
    streams::report(&[Diagnostic::new(codes::INVALID_OPTION, message.to_owned(), hint.to_owned(), None)]);
    Exit::Usage
}
