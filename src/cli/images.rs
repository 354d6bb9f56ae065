//! Runs `offprint images`.

use clap::Args;

use super::inputs::Inputs;
use super::{Exit, streams};
use crate::output::images;

const EXAMPLES: &str = "\
Examples:
  offprint images specs/
  offprint images --registry docker.io=mirror.example.com/hub specs/";

/// Lists the container images that the output uses, for mirroring or scanning
///
/// It prints each image once, in sorted order. The list includes the operators' default images, images
/// that config files name, and the images of your own workloads. With `--registry`, it prints their
/// names on the mirror.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Images {
    #[command(flatten)]
    inputs: Inputs,
}

impl Images {
    pub fn run(self) -> Result<(), Exit> {
        streams::print(&images::list(&streams::accepted(self.inputs.one()?.render()?)?.items))
    }
}
