//! Reads the arguments that say what to render: paths, or environments of the project file.

use std::path::PathBuf;

use clap::Args;

use super::flags::Flags;
use super::project::{self, Project};
use super::selection::Selection;
use super::{Exit, streams};
use crate::api::Refused;
use crate::diagnostic::{Diagnostic, choices, codes};

#[derive(Args, Clone, Default)]
pub(super) struct Inputs {
    /// The input: a file, a folder, a kustomization's folder, or `-` for stdin
    ///
    /// You can give several. A folder is read with all its subfolders. With `--env`, the paths replace
    /// the environment's `sources`, and its `output` folder is not written.
    #[arg(value_name = "PATH", verbatim_doc_comment)]
    pub paths: Vec<PathBuf>,

    /// Uses the sources, flags and policy of this environment in the project file, offprint.yaml
    ///
    /// A flag on the command line takes precedence over the file. With a PATH and no `--env`, the
    /// project file is not read.
    #[arg(long, value_name = "NAME", verbatim_doc_comment)]
    pub env: Option<String>,

    #[command(flatten)]
    pub flags: Flags,
}

impl Inputs {
    /// For a command that works on one thing.
    pub fn one(&self) -> Result<Selection, Exit> {
        if self.paths.is_empty() && self.env.is_none() {
            let project = streams::or_report(self.project()?)?;
            return Err(usage(
                "no input is given",
                format!("add `--env` with {}, or give a PATH", choices(project.names())),
            ));
        }
        streams::or_report(self.named())
    }

    /// With no path and no `--env`, every environment. The outer error is wrong usage, and is already reported.
    pub fn all(&self) -> Result<Result<Vec<Selection>, Refused>, Exit> {
        if !self.paths.is_empty() || self.env.is_some() {
            return Ok(self.named().map(|selection| vec![selection]));
        }
        Ok(self.project()?.and_then(|it| it.names().map(|name| it.select(name, self.flags.clone())).collect()))
    }

    /// What the paths and `--env` name. With no `--env`, the project file is not read.
    pub fn named(&self) -> Result<Selection, Refused> {
        let Some(name) = &self.env else { return Ok(Selection::of_paths(&self.paths, self.flags.clone())) };
        let project = Project::find()?.ok_or_else(|| Refused::new(vec![no_project()]))?;
        Ok(project.select(name, self.flags.clone())?.reading(&self.paths))
    }

    pub fn project(&self) -> Result<Result<Project, Refused>, Exit> {
        Project::find().transpose().ok_or_else(|| {
            streams::report(&[no_project()]);
            Exit::Usage
        })
    }
}

fn no_project() -> Diagnostic {
    let message = format!("there is no `{}` in this folder or above it", project::FILE);
    let hint =
        format!("give a PATH without `--env`, or create the file with `offprint init project > {}`", project::FILE);
    Diagnostic::new(codes::PROJECT, message, hint, None)
}

pub(super) fn usage(message: &str, hint: impl Into<String>) -> Exit {
    streams::report(&[Diagnostic::new(codes::INVALID_OPTION, message.to_owned(), hint.into(), None)]);
    Exit::Usage
}
