//! Runs `offprint secrets`, the one offline command that uses randomness and the clock.

use std::path::PathBuf;
use std::time::SystemTime;

use clap::Args;

use super::inputs::Inputs;
use super::{Exit, files, streams, tree};
use crate::diagnostic::{Diagnostic, Problem, Severity, codes};
use crate::input::Input;
use crate::output;
use crate::render::Item;

const EXAMPLES: &str = "\
Examples:
  offprint secrets specs/ --output-dir specs/secrets
  offprint secrets cluster.yaml | kubeseal --format yaml
  sops --decrypt ca.yaml | offprint secrets --renew kibana --decrypted - specs/";

/// Mints the Secrets that an operator would generate and that the input lacks
///
/// Each run makes new values, so run it once, encrypt the result, and add that to the input.
/// A cluster that already runs must keep the Secrets that it has.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Secrets {
    /// Writes a file for each Secret, and prints their paths. It replaces only that of a renewed one
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,

    /// Also reissues this certificate's Secret, under the same CA
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    renew: Vec<String>,

    /// Decrypted copies of the input's encrypted Secrets, or of those that only the cluster has
    #[arg(long, value_name = "PATH")]
    decrypted: Vec<PathBuf>,

    #[command(flatten)]
    inputs: Inputs,
}

impl Secrets {
    pub fn run(self) -> Result<(), Exit> {
        let selection = self.inputs.one()?;
        let namespace = selection.namespace();
        let mut secrets = selection.render()?.map_err(|refused| fail(refused.diagnostics()))?.secrets;
        if !self.decrypted.is_empty() {
            secrets.reveal(&load(&self.decrypted, &namespace)?).map_err(|error| fail(&[*error]))?;
        }
        let minted = secrets.mint(&self.renew, &mut random()?, SystemTime::now()).map_err(|errors| fail(&errors))?;
        let minted: Vec<Item> = minted.iter().map(Item::minted).collect();
        if minted.is_empty() {
            streams::tell(match secrets.needed().next() {
                Some(_) if !self.decrypted.is_empty() => {
                    "nothing to mint: the input or `--decrypted` has every Secret\n"
                }
                Some(_) => "nothing to mint: the input has every Secret that an operator would generate\n",
                None => "nothing to mint: no operator would generate a Secret for this input\n",
            });
            return Ok(());
        }
        for secret in minted.iter().filter(|secret| secrets.may_be_in_use(&secret.id)) {
            let message = format!("{} is new, and its resource accepts `missing-secret`", secret.title());
            let hint = "if the cluster has it, discard this one, and give the cluster's Secrets with `--decrypted`";
            streams::report(&[Diagnostic::new(codes::MISSING_SECRET, message, hint.to_owned(), None)]);
        }
        let Some(folder) = self.output_dir else { return streams::print(&output::yaml::stream(&minted)) };
        let is_renewed = |item: &Item| secrets.is_given(&item.id);
        let paths = tree::minted::write(&folder, &minted, is_renewed).map_err(|failure| fail(&[*failure]))?;
        streams::print(&paths.iter().map(|path| format!("{}\n", path.display())).collect::<String>())
    }
}

fn load(paths: &[PathBuf], namespace: &str) -> Result<Input, Exit> {
    let sources = files::read(paths, &[]).map_err(|refused| fail(refused.diagnostics()))?;
    let (input, mut problems) = Input::load(sources, namespace);
    // That it has nothing of use is said later, and better.
    problems.retain(|problem| problem.code != codes::NO_OBJECTS);
    if problems.iter().any(Problem::is_error) { Err(fail(&input.diagnose(problems))) } else { Ok(input) }
}

/// Warnings are left to `render` and `check`: most would be of the Secrets that this mints.
fn fail(diagnostics: &[Diagnostic]) -> Exit {
    let errors = diagnostics.iter().filter(|it| it.severity == Severity::Error);
    streams::report(&errors.cloned().collect::<Vec<_>>());
    Exit::Failure
}

/// The operating system's generator.
pub(super) fn random() -> Result<fn(&mut [u8]), Exit> {
    getrandom::fill(&mut [0]).map_err(|error| {
        streams::tell(&format!("error: the operating system gives no random bytes: {error}\n"));
        Exit::Failure
    })?;
    Ok(|bytes: &mut [u8]| getrandom::fill(bytes).expect("a generator that has once answered keeps answering"))
}
