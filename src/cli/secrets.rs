//! Runs `offprint secrets`, the one offline command that uses randomness and the clock.

use std::path::PathBuf;
use std::time::SystemTime;

use clap::Args;

use super::inputs::Inputs;
use super::{Exit, files, streams, tree};
use crate::api::Rendered;
use crate::diagnostic::{Diagnostic, Problem, Severity, codes, quoted, visible};
use crate::input::Input;
use crate::k8s::Id;
use crate::model::annotations::mint_id;
use crate::output;
use crate::render::Item;

const EXAMPLES: &str = "\
Examples:
  offprint secrets specs/ --output-dir specs/secrets
  offprint secrets cluster.yaml | kubeseal --format yaml
  sops --decrypt ca.yaml | offprint secrets --renew kibana --decrypted - specs/";

/// Generates the passwords, keys and certificates that the operators would create
///
/// It generates only the Secrets that the input lacks, with new random values at each run. They are not
/// encrypted: encrypt them, and add them to the input. Do not generate Secrets for a cluster that
/// already runs, which must keep the ones that it has.
///
/// Give it the same `-n` and `--cluster-domain` as `render`, because certificates contain both.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Secrets {
    /// Writes each Secret to a file in this folder, and prints the paths
    ///
    /// It never overwrites a file, except that of a Secret which you renew.
    #[arg(long, value_name = "DIR", verbatim_doc_comment)]
    output_dir: Option<PathBuf>,

    /// Also reissues the certificate in this Secret, signed by the same CA
    ///
    /// You can repeat the flag. A CA, a key or a token cannot be renewed.
    #[arg(long, value_name = "[NAMESPACE/]NAME", verbatim_doc_comment)]
    renew: Vec<String>,

    /// Reads plain-text copies of Secrets that are encrypted in the input, or exist only in the cluster
    ///
    /// offprint needs a CA in plain text to sign a certificate with it. It never generates a Secret
    /// that it finds here. Use `-` for stdin. You can repeat the flag.
    #[arg(long, value_name = "PATH", verbatim_doc_comment)]
    decrypted: Vec<PathBuf>,

    #[command(flatten)]
    inputs: Inputs,
}

impl Secrets {
    pub fn run(self) -> Result<(), Exit> {
        let selection = self.inputs.one()?;
        let namespace = selection.namespace();
        let rendered = selection.render()?.map_err(|refused| fail(refused.diagnostics()))?;
        if selection.flags.namespace.is_none() {
            made_for_another_namespace(&rendered, &namespace).map_or(Ok(()), |error| Err(fail(&[error])))?;
        }
        let mut secrets = rendered.secrets;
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
            let message = format!("{} was generated, but its resource accepts `missing-secret`", secret.title());
            let hint = "if the cluster already has it, discard this one and pass the live Secrets with `--decrypted`";
            streams::report(&[Diagnostic::new(codes::MISSING_SECRET, message, hint.to_owned(), None)]);
        }
        let Some(folder) = self.output_dir else { return streams::print(&output::yaml::stream(&minted)) };
        let is_renewed = |item: &Item| secrets.is_given(&item.id);
        let paths = tree::minted::write(&folder, &minted, is_renewed).map_err(|failure| fail(&[*failure]))?;
        streams::print(&paths.iter().map(|path| format!("{}\n", path.display())).collect::<String>())
    }
}

/// With `-n` forgotten, it would generate a second set of Secrets, with another CA.
fn made_for_another_namespace(Rendered { items, secrets, .. }: &Rendered, assumed: &str) -> Option<Diagnostic> {
    let stray = items.iter().filter(|item| mint_id(&item.tree).is_some()).map(|item| &item.id).find(|id| {
        secrets.is_needed(assumed, &id.name)
            && !secrets.is_given(&Id::new("", "Secret", assumed, &id.name))
            && !secrets.is_needed(&id.namespace, &id.name)
    })?;
    let (name, namespace) = (quoted(&stray.name), visible(&stray.namespace));
    let message =
        format!("the input's Secret {name} was generated for the namespace `{namespace}`, and no `-n` is given");
    let hint = format!("add `-n {namespace}`; to generate a second set of Secrets, add `-n {assumed}`");
    Some(Diagnostic::new(codes::CANNOT_MINT, message, hint, None))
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
