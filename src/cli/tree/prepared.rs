//! Renders a tree and judges it against the one that is there, before any file changes.

use std::borrow::Borrow;
use std::path::PathBuf;

use super::{List, dangers};
use crate::cli::inputs::usage;
use crate::cli::render::{Format, Layout, Output};
use crate::cli::selection::Selection;
use crate::cli::{Exit, streams};
use crate::diagnostic::{Diagnostic, Severity, codes};
use crate::model::annotations::mint_id;
use crate::output::flux::Flux;
use crate::output::tree::{Syntax, Tree, flat};
use crate::render::Item;

pub(in crate::cli) struct Prepared {
    folder: PathBuf,
    files: Tree,
    /// With its count of removals.
    flux: Option<(Flux, u32)>,
    /// The real paths that it was rendered from.
    inputs: Vec<PathBuf>,
}

impl Prepared {
    /// It reports what stands in the way. `allow` has the codes of the dangers to accept.
    pub fn new(mut selection: Selection, output: Output, allow: &[String]) -> Result<Prepared, Exit> {
        let folder = &output.folder;
        let inputs = selection.real_paths();
        if folder.canonicalize().is_ok_and(|real| inputs.contains(&real)) {
            return Err(usage("`--output-dir` is also the input", "write to a folder of its own"));
        }
        let old = List::read(folder).map_err(failed)?;
        // The folder may lie inside one that is read.
        if let (Some(old), Ok(real)) = (&old, folder.canonicalize()) {
            selection.skipped = old.files.iter().map(|file| real.join(file)).collect();
        }
        let (names_apis, namespace) = (selection.names_apis(), selection.namespace());
        let rendered = streams::accepted(selection.render()?)?;
        if !rendered.items.iter().any(Item::has_facts) && old.as_ref().is_some_and(|old| old.has_workloads(folder)) {
            let message =
                "the input has no custom resource, and every workload in the folder would be removed".to_owned();
            let hint = "check the paths; to remove them all, empty the folder first".to_owned();
            return Err(failed(Diagnostic::new(codes::NO_RESOURCES, message, hint, None)));
        }
        if let Some(old) = &old {
            dangers::refuse(folder, old, &namespace, &rendered.items, allow)?;
        }
        let syntax = match output.format {
            Format::Yaml => Syntax::Yaml,
            Format::Json => Syntax::Json,
        };
        if output.layout == Layout::Flat {
            if old.is_some_and(|old| old.flux_name.is_some()) {
                let message = "this replaces a Flux tree with flat files, and Flux would delete the workloads of its Kustomizations";
                let hint = "if you did not mean that, render again with `--layout flux` before you commit";
                streams::report(&[Diagnostic::new(codes::FLUX_DROPPED, message.to_owned(), hint.to_owned(), None)]);
            }
            return Ok(Prepared { files: flat(&rendered.items, syntax), folder: output.folder, flux: None, inputs });
        }

        let (flux, mut diagnostics) = output.flux.settle(folder, old.as_ref());
        diagnostics.extend(rendered.items.iter().filter(|item| item.is_unnamed()).map(|item| {
            let message = format!("{} has only a `generateName`, which Flux cannot apply", item.title());
            Diagnostic::new(codes::MISSING_FIELD, message, "give it a `name`".to_owned(), None)
        }));
        if let Some(item) = rendered.items.iter().find(|item| !names_apis && item.needs_an_add_on()) {
            let message = format!("the output has {}, and Flux will fail if the cluster lacks its API", item.title());
            let hint = "say what the cluster serves: `--api-versions \"$(kubectl api-versions | paste -sd, -)\"`";
            diagnostics.push(Diagnostic::new(codes::FLUX_APIS, message, hint.to_owned(), None));
        }
        let is_plain = |item: &&Item| item.id.is("", "Secret") && mint_id(&item.tree).is_some() && !item.is_encrypted();
        if let Some(item) = rendered.items.iter().find(is_plain).filter(|_| flux.decryption_secret.is_some()) {
            let message =
                format!("the generated {} is not encrypted, and would be written in plain text", item.title());
            let hint = "encrypt its file with `sops`, and render again";
            diagnostics.push(Diagnostic::new(codes::PLAIN_SECRET, message, hint.to_owned(), None));
        }
        streams::report(&diagnostics);
        if diagnostics.iter().any(|it| it.severity == Severity::Error) {
            return Err(Exit::Failure);
        }
        let earlier = old.map(|old| old.earlier(folder)).unwrap_or_default();
        let (files, removals) = flux.tree(&rendered.items, &earlier, syntax);
        Ok(Prepared { folder: output.folder, files, flux: Some((flux, removals)), inputs })
    }

    pub fn write(self) -> Result<(), Exit> {
        let flux = self.flux.as_ref().map(|(flux, removals)| (flux, *removals));
        super::write(&self.folder, &self.files, flux, &self.inputs).map_err(failed)
    }
}

fn failed(failure: impl Borrow<Diagnostic>) -> Exit {
    streams::report(std::slice::from_ref(failure.borrow()));
    Exit::Failure
}
