//! Runs `offprint check`.

use clap::{Args, ValueEnum};

use super::inputs::Inputs;
use super::{Exit, streams};
use crate::diagnostic::{Diagnostic, Severity};
use crate::output::diagnostics;

const EXAMPLES: &str = "\
Examples:
  offprint check specs/
  offprint check --deny-warnings --format github specs/";

/// Checks the input, and reports every error and warning
///
/// It does all the work of `render` but prints no objects, so input that passes will render. With no
/// PATH and no `--env`, it checks every environment of the project file.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Check {
    /// The format of the report
    #[arg(long, default_value = "text")]
    format: Format,

    /// Exits with 1 if there is a warning, too
    #[arg(long)]
    deny_warnings: bool,

    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Readable text, on stderr
    Text,
    /// One JSON object, on stdout
    Json,
    /// Annotations for GitHub Actions, on stdout
    Github,
}

impl Check {
    pub fn run(self) -> Result<(), Exit> {
        let mut found: Vec<Diagnostic> = Vec::new();
        match self.inputs.all()? {
            Err(refused) => found = refused.diagnostics,
            Ok(selections) => {
                for selection in selections {
                    let mut own = selection.render()?.map_or_else(|it| it.diagnostics, |it| it.warnings().to_vec());
                    // Environments may share a file.
                    own.retain(|diagnostic| !found.contains(diagnostic));
                    found.append(&mut own);
                }
            }
        }
        let (failed, found) = (found.iter().any(|it| self.deny_warnings || it.severity == Severity::Error), &found);
        match self.format {
            Format::Text => streams::report(found),
            Format::Json => streams::print(&diagnostics::json(found))?,
            Format::Github => streams::print(&diagnostics::github(found))?,
        }
        if failed { Err(Exit::Failure) } else { Ok(()) }
    }
}
