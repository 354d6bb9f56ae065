//! `offprint secrets`, the one offline command that uses randomness and the clock.

use std::time::SystemTime;

use clap::Args;

use super::inputs::Inputs;
use super::{Exit, streams};
use crate::diagnostic::{Diagnostic, Severity};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  offprint secrets specs/ | kubeseal --format yaml > sealed.yaml
  offprint secrets cluster.yaml > secrets.yaml
  offprint secrets --renew kibana specs/";

/// Mints the Secrets that an operator would generate and that the input lacks
///
/// Each run makes new values, so run it once, encrypt what it prints, and add that to the input.
/// A cluster that already runs must keep the Secrets that it has.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Secrets {
    /// Also reissues this certificate's Secret, under the same CA
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    renew: Vec<String>,

    #[command(flatten)]
    inputs: Inputs,
}

impl Secrets {
    /// Warnings are left to `render` and `check`: most would be of the Secrets that this prints.
    pub fn run(self) -> Result<(), Exit> {
        let fail = |diagnostics: &[Diagnostic]| {
            let errors = diagnostics.iter().filter(|it| it.severity == Severity::Error);
            streams::report(&errors.cloned().collect::<Vec<_>>());
            Exit::Failure
        };
        let rendered = self.inputs.render()?.map_err(|refused| fail(refused.diagnostics()))?;
        let minted = rendered.secrets.mint(&self.renew, &mut random()?, SystemTime::now());
        let minted = minted.map_err(|errors| fail(&errors))?;
        if minted.is_empty() {
            streams::tell(match rendered.secrets.needed().next() {
                Some(_) => "nothing to mint: the input has every Secret that an operator would generate\n",
                None => "nothing to mint: no operator would generate a Secret for this input\n",
            });
        }
        streams::print(&output::yaml::stream(&minted))
    }
}

/// The operating system's generator.
pub(super) fn random() -> Result<fn(&mut [u8]), Exit> {
    getrandom::fill(&mut [0]).map_err(|error| {
        streams::tell(&format!("error: the operating system gives no random bytes: {error}\n"));
        Exit::Failure
    })?;
    Ok(|bytes: &mut [u8]| getrandom::fill(bytes).expect("a generator that has once answered keeps answering"))
}
