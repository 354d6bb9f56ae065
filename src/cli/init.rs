//! Runs `offprint init`.

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::{Exit, project, streams};
use crate::systems;

const EXAMPLES: &str = "\
Examples:
  offprint init starrocks > cluster.yaml
  offprint init starrocks | offprint render -
  offprint init project > offprint.yaml";

/// Prints an example custom resource, or a project file, to start from
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Init {
    /// The database system to print an example for
    ///
    /// With `project`, it prints a project file.
    #[arg(ignore_case = true, value_parser = PossibleValuesParser::new(starters().map(|(name, _)| name)))]
    system: String,
}

fn starters() -> impl Iterator<Item = (&'static str, &'static str)> {
    systems::all().map(|system| (system.name, system.starter)).chain([("project", project::STARTER)])
}

impl Init {
    pub fn run(self) -> Result<(), Exit> {
        let (_, text) = starters().find(|(name, _)| name.eq_ignore_ascii_case(&self.system)).ok_or(Exit::Usage)?;
        streams::print(text)
    }
}
