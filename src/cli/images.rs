//! Runs `offprint images`.

use clap::Args;

use super::inputs::Inputs;
use super::{Exit, streams};
use crate::output::images;

const EXAMPLES: &str = "\
Examples:
  offprint images specs/
  offprint images --registry docker.io=mirror.example.com/hub specs/";

/// Lists the images that the rendered pods pull, for mirroring or scanning
///
/// One to a line, sorted, each once. It includes the images that an operator would choose itself,
/// those that configs name, and those of workloads that are passed through.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Images {
    #[command(flatten)]
    inputs: Inputs,
}

impl Images {
    pub fn run(self) -> Result<(), Exit> {
        streams::print(&images::list(&streams::accepted(self.inputs.one()?.render()?)?.items))
    }
}
