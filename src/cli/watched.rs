//! Reads the input of `watch`, again and again.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::builds;
use super::inputs::Inputs;
use super::selection::{Origin, Selection};
use crate::api::Refused;
use crate::cluster::watch::{File, Reading};
use crate::diagnostic::{Code, Diagnostic, Location, codes};
use crate::input::Source;
use crate::model::Options;

/// kustomize and Helm cost more than reading files does, and cannot be asked which files they read.
const BETWEEN_BUILDS: Duration = Duration::from_secs(3);

pub(super) struct Watched {
    inputs: Inputs,
    /// As they were at the start.
    first: Selection,
    options: Options,
    /// What the last build gave, and how often that has changed.
    built: (Vec<Vec<u8>>, u64),
}

impl Watched {
    pub fn new(inputs: Inputs, first: Selection, options: Options) -> Watched {
        Watched { inputs, first, options, built: Default::default() }
    }

    pub fn read(&mut self) -> Reading {
        let selection = self.inputs.named()?;
        let place = |it: &Selection| (it.namespace(), it.set.clone(), it.context.clone());
        if let Some(file) = selection.policy.as_ref().filter(|_| place(&selection) != place(&self.first)) {
            let message = "the environment's `namespace`, `name` or `context` cannot change while the watcher runs";
            return Err(refusal(codes::PROJECT, &file.name, message, "undo the change, or restart the watcher"));
        }
        let options =
            if selection.policy.is_some() { selection.flags.clone().options()?? } else { self.options.clone() };
        let is_built = selection.origins.iter().any(Origin::is_built);
        if is_built && self.built.1 > 0 {
            std::thread::sleep(BETWEEN_BUILDS);
        }
        let sources = selection.read().inspect_err(|_| self.built.1 += 1)?;
        if is_built && !sources.iter().map(|it| &it.bytes).eq(&self.built.0) {
            self.built = (sources.iter().map(|it| it.bytes.clone()).collect(), self.built.1 + 1);
        }
        let files: Vec<File> = sources.into_iter().map(|source| self.identified(source)).collect();
        // `render` would take the other paths for the whole input.
        let is_emptied = |path: &&PathBuf| {
            let real = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
            let mut files = files.iter().filter(|file| file.source.environment.is_none());
            !files.any(|file| Path::new(&file.source.name).starts_with(path) || file.identity.0.starts_with(&real))
        };
        if let Some(path) = selection.origins.iter().filter(|it| !it.is_built()).map(Origin::path).find(is_emptied) {
            let (message, hint) =
                ("this folder has no manifest", "add a manifest, or remove the folder from the input");
            return Err(refusal(codes::NO_OBJECTS, &path.display().to_string(), message, hint));
        }
        Ok((files, Options { mints_secrets: true, ..options }))
    }

    /// What a program has printed is no file, and is whole.
    fn identified(&self, mut source: Source) -> File {
        if builds::has_made(&source) {
            source.bytes.extend(b"\n...\n");
            return File { identity: (PathBuf::new(), self.built.1), source };
        }
        let path = Path::new(&source.name);
        File { identity: (path.canonicalize().unwrap_or_default(), path.metadata().map_or(0, |it| it.ino())), source }
    }
}

fn refusal(code: Code, file: &str, message: &str, hint: &str) -> Refused {
    let place = Location::start_of(file.to_owned());
    Refused::new(vec![Diagnostic::new(code, message.to_owned(), hint.to_owned(), Some(place))])
}
