//! Runs `offprint adopt`.

use clap::Args;

use super::Exit;
use super::apply::attended;
use super::connection::{Applying, Target, desired_where};
use super::inputs::Inputs;
use crate::cluster::{self, Goal, Settings};

const EXAMPLES: &str = "\
Examples:
  offprint adopt specs/ --name prod -n olap --dry-run
  offprint adopt specs/ --name prod -n olap
  offprint adopt specs/ --name prod -n olap --release";

/// Takes a running cluster from its operator, with its data
///
/// Stop the operator first. It prints the plan, what will restart and the identities to commit, and
/// refuses while an operator runs or if a live claim would go unmounted. It then frees the objects,
/// deletes the custom resources from above them, and goes on as `apply` does.
/// If it is interrupted, run it again.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Adopt {
    /// Prints the plan, and has the server check each step, but changes nothing
    #[arg(long)]
    dry_run: bool,

    /// Stops once the objects are free, for Argo CD or Flux to take
    #[arg(long)]
    release: bool,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    applying: Applying,
}

impl Adopt {
    pub fn run(mut self) -> Result<(), Exit> {
        let selection = self.inputs.one()?;
        let set = self.target.settle(&selection)?;
        let goal = if self.release { Goal::Released } else { Goal::Adopted };
        // Argo CD and Flux can apply what we cannot.
        let desired = desired_where(&selection, &self.target, |item| {
            !self.release || !(item.is_encrypted() || item.is_unnamed())
        })?;
        let settings = Settings { dry_run: self.dry_run, ..self.applying.settings()? };
        attended(&self.target, self.dry_run, async |connection, progress| {
            cluster::adopt(connection, &set, &desired, &settings, goal, progress).await
        })
    }
}
