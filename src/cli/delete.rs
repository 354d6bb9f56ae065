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

/// Removes a set from a cluster, and keeps its data
///
/// It deletes the steps in reverse order, each once the pods of the later ones have gone. Claims,
/// minted Secrets, encryption keys and all else that `apply` never prunes stay, and are listed.
/// If it is interrupted, run it again.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Delete {
    /// Lists what would go and what would stay, but changes nothing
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
