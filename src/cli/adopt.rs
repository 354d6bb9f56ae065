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

/// Takes over a running database from its operator, and keeps its data
///
/// Stop the operator first, and do not delete the custom resource yourself. offprint prints a plan, and
/// refuses if the operator still runs or if a disk would be left unused. It then removes the operator's
/// owner references, deletes the custom resources without their objects, and continues as `apply` does.
/// The pods restart once.
///
/// If it is interrupted, run it again.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Adopt {
    /// Prints the plan, and fails if a real run would be refused, but changes nothing
    #[arg(long)]
    dry_run: bool,

    /// Detaches the objects from the operator and then stops, so that Argo CD or Flux can take them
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
