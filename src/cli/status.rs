//! Runs `offprint status`.

use std::time::SystemTime;

use clap::{Args, ValueEnum};

use super::connection::{Target, block_on, desired, fail};
use super::inputs::Inputs;
use super::{Exit, streams};
use crate::{cluster, output};

const EXAMPLES: &str = "\
Examples:
  offprint status specs/ --name prod -n olap
  offprint status specs/ --name prod -n olap --format json | jq -e .ready";

/// Shows whether each workload in the cluster is ready and matches the input
///
/// The state is `ready`, `updating`, `unready`, `failed`, `blocked`, `manual-restart`, `drifted` or
/// `missing`. It also lists the certificates that expire within 30 days.
///
/// It only reads from the cluster, and exits with 0 whatever the states are.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Status {
    /// The format of the report
    #[arg(long, value_enum, default_value = "table")]
    format: Format,

    #[command(flatten)]
    inputs: Inputs,

    #[command(flatten)]
    target: Target,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Table,
    Json,
}

impl Status {
    pub fn run(mut self) -> Result<(), Exit> {
        let selection = self.inputs.one()?;
        let set = self.target.settle(&selection)?;
        let desired = desired(&selection, &self.target)?;
        let read = async { cluster::status(&self.target.connect().await?, &set, &desired, SystemTime::now()).await };
        let report = block_on(read)?.map_err(|error| fail(&[error]))?;
        streams::print(&match self.format {
            Format::Table => report.table(),
            Format::Json => output::json::pretty(&report),
        })
    }
}
