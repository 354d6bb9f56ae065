//! Runs `offprint completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Arguments, Exit, streams};

const EXAMPLES: &str = "\
Examples:
  offprint completions bash > offprint.bash
  offprint completions zsh > _offprint
  offprint completions fish > offprint.fish";

/// Prints a script that completes commands and flags in a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Completions {
    /// The shell to print the script for
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<(), Exit> {
        // Given stdout itself, the generator would panic on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "offprint", &mut script);
        streams::print(&String::from_utf8_lossy(&script))
    }
}
