//! Runs `offprint init`.

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::{Exit, streams};
use crate::systems;

const EXAMPLES: &str = "\
Examples:
  offprint init starrocks > cluster.yaml
  offprint init starrocks | offprint render -";

/// Prints a commented spec to start from
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Init {
    /// The system to run
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(systems::all().map(|system| system.name)))]
    system: String,
}

impl Init {
    pub fn run(self) -> Result<(), Exit> {
        let system = systems::all().find(|system| system.name.eq_ignore_ascii_case(&self.system));
        streams::print(system.ok_or(Exit::Usage)?.starter)
    }
}
