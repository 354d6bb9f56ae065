//! Runs `offprint apply`.

use clap::Args;
use tokio_util::sync::CancellationToken;

use super::Exit;
use super::connection::{Applying, Target, block_on, desired, fail};
use super::inputs::Inputs;
use super::progress::Progress;
use crate::cluster::{self, Connection, Outcome, Settings};

const EXAMPLES: &str = "\
Examples:
  offprint apply specs/ --name prod -n olap --dry-run
  offprint apply specs/ --name prod -n olap
  offprint apply --env prod
  offprint apply specs/ --name prod -n olap --allow data-removed --timeout 30m";

/// Applies the objects to a cluster in order, and deletes those that have left the input
///
/// It first prints what will change, refuses a dangerous change, and has the API server check each
/// object. Then it creates missing Secrets, applies each step and waits until it is ready, and restarts
/// pods that hold data one at a time. It deletes last, and never deletes a PersistentVolumeClaim.
///
/// Give it the whole input every time. It exits with 0 once every workload is ready or is waiting for a
/// manual restart. If it is interrupted, run it again.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Apply {
    /// Shows what would change, and fails if a real run would be refused, but changes nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    applying: Applying,
}

impl Apply {
    pub fn run(mut self) -> Result<(), Exit> {
        let selection = self.inputs.one()?;
        let set = self.target.settle(&selection)?;
        let desired = desired(&selection, &self.target)?;
        let settings = Settings { dry_run: self.dry_run, ..self.applying.settings()? };
        attended(&self.target, self.dry_run, async |connection, progress| {
            cluster::apply(connection, &set, &desired, &settings, progress).await
        })
    }
}

/// Connects and does `work`, for a person who watches its progress and may interrupt it.
pub(super) fn attended(
    target: &Target,
    dry_run: bool,
    work: impl AsyncFnOnce(&Connection, &Progress) -> Outcome,
) -> Result<(), Exit> {
    block_on(async {
        let stop = CancellationToken::new();
        let connection = target.connect().await.map_err(|error| fail(&[error]))?.until(stop.clone());
        let progress = Progress::new(dry_run);
        tokio::select! {
            outcome = work(&connection, &progress) => progress.finish(&outcome),
            () = interrupted_twice(&stop) => Err(Exit::Failure),
        }
    })?
}

/// The first Ctrl-C lets the requests in flight finish, so that the summary is true.
async fn interrupted_twice(stop: &CancellationToken) {
    for _ in 0..2 {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
        stop.cancel();
    }
}
