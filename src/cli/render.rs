//! `offprint render`

use clap::{Args, ValueEnum};

use super::inputs::Inputs;
use super::{Exit, streams};

const EXAMPLES: &str = "\
Examples:
  offprint render cluster.yaml
  offprint render -n olap specs/ | kubectl apply --server-side -f -
  kustomize build overlays/prod | offprint render -";

/// Prints the objects that the operators would create
///
/// Renders each custom resource, passes every other object through, and prints them all in the
/// order to apply them in. If anything is wrong, it prints nothing.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Render {
    /// How to print the objects
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,

    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A document for each object
    Yaml,
    /// One `List`
    Json,
}

impl Render {
    pub fn run(self) -> Result<(), Exit> {
        let rendered = self.inputs.render()?.map_err(|refused| {
            streams::report(refused.diagnostics());
            Exit::Failure
        })?;
        streams::report(rendered.warnings());
        streams::print(&match self.output {
            Format::Yaml => rendered.to_yaml(),
            Format::Json => rendered.to_json(),
        })
    }
}
