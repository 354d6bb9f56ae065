//! Runs `offprint delete`.

use clap::Args;

use super::Exit;
use super::apply::attended;
use super::connection::{Target, Waiting, desired};
use super::inputs::Inputs;
use crate::cluster::{self, Settings};

const EXAMPLES: &str = "\
Examples:
  offprint delete specs/ --name prod -n olap --dry-run
  offprint delete specs/ --name prod -n olap";

/// Deletes what `apply` created, but keeps the data
///
/// It deletes the steps in reverse order, and waits for each step's pods to go. It keeps and lists the
/// PersistentVolumeClaims, generated Secrets, encryption keys and Namespaces, so applying the same
/// input again brings the databases back.
///
/// Give it the whole input. If it is interrupted, run it again.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Delete {
    /// Lists what would be deleted and what would be kept, but changes nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    waiting: Waiting,
}

impl Delete {
    pub fn run(mut self) -> Result<(), Exit> {
        let selection = self.inputs.one()?;
        let set = self.target.settle(&selection)?;
        let desired = desired(&selection, &self.target)?;
        let settings = Settings { dry_run: self.dry_run, ..self.waiting.settings()? };
        attended(&self.target, self.dry_run, async |connection, progress| {
            cluster::delete(connection, &set, desired, &settings, progress).await
        })
    }
}
