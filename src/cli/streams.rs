//! Writes data to stdout, and everything else to stderr.

use std::io::{self, ErrorKind, IsTerminal, Write};

use super::{Exit, helm};
use crate::api::{Refused, Rendered};
use crate::diagnostic::Diagnostic;
use crate::output;

/// A reader that has seen enough, like `head`, is no failure. A full disk is.
pub(super) fn print(data: &str) -> Result<(), Exit> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(data.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            tell(&format!("error: cannot write the output: {error}\n"));
            Err(Exit::Failure)
        }
        _ => Ok(()),
    }
}

/// If stderr is gone, there is nobody left to tell.
pub(super) fn tell(text: &str) {
    let _ = io::stderr().lock().write_all(text.as_bytes());
    helm::copy_to_terminal(text);
}

pub(super) fn report(diagnostics: &[Diagnostic]) {
    if !diagnostics.is_empty() {
        let in_colour = wants_colour(io::stderr().is_terminal());
        tell(&output::diagnostics::text(diagnostics, in_colour));
    }
}

/// Reports the warnings, or why nothing was rendered.
pub(super) fn accepted(outcome: Result<Rendered, Refused>) -> Result<Rendered, Exit> {
    or_report(outcome).inspect(|rendered| report(rendered.warnings()))
}

pub(super) fn or_report<T>(outcome: Result<T, Refused>) -> Result<T, Exit> {
    outcome.inspect_err(|refused| report(refused.diagnostics())).map_err(|_| Exit::Failure)
}

pub(super) fn wants_colour(is_terminal: bool) -> bool {
    is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
