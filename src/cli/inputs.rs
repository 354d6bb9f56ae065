//! Reads and renders the paths that a command is given.

use std::path::PathBuf;

use clap::Args;

use super::flags::Flags;
use super::{Exit, files, streams};
use crate::api::{self, Refused, Rendered};
use crate::input::Source;
use crate::model::Options;

#[derive(Args)]
pub(super) struct Inputs {
    /// A file, a folder (read recursively), or `-` for stdin
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    flags: Flags,

    /// The real paths of files not to read, if they are found in a folder.
    #[arg(skip)]
    pub skipped: Vec<PathBuf>,
}

impl Inputs {
    /// The outer error is wrong usage, and is already reported.
    pub fn render(self) -> Result<Result<Rendered, Refused>, Exit> {
        Ok(self.options()?.and_then(|options| api::render(self.read()?, &options)))
    }

    pub fn read(&self) -> Result<Vec<Source>, Refused> {
        files::read(&self.paths, &self.skipped)
    }

    /// Whether `--api-versions` says what the cluster serves.
    pub fn names_apis(&self) -> bool {
        self.flags.api_versions.iter().any(|api| !api.trim().is_empty())
    }

    /// The outer error is wrong usage here too.
    pub fn options(&self) -> Result<Result<Options, Refused>, Exit> {
        self.flags.clone().options().map_err(|unusable| {
            streams::report(unusable.diagnostics());
            Exit::Usage
        })
    }

    /// That of documents that name none.
    pub fn namespace(&self) -> String {
        self.flags.namespace.clone().unwrap_or_else(|| Options::default().namespace)
    }

    /// The paths that exist, with their links resolved.
    pub fn real_paths(&self) -> Vec<PathBuf> {
        self.paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
    }
}
