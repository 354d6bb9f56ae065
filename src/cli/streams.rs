//! Data to stdout, and all else to stderr.

use std::io::{self, ErrorKind, IoSlice, IsTerminal, Write};

use super::Exit;
use crate::api::{Refused, Rendered};
use crate::diagnostic::Diagnostic;
use crate::output;

const BATCH_BYTES: usize = 1 << 20;

pub(super) fn print(data: &str) -> Result<(), Exit> {
    print_all([data])
}

/// A reader that has seen enough, like `head`, is no failure. A full disk is.
pub(super) fn print_all(parts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<(), Exit> {
    // A part may be made only now, so they are not all held at once.
    let (mut batch, mut size) = (Vec::new(), 0);
    let written = parts.into_iter().try_for_each(|part| {
        size += part.as_ref().len();
        batch.push(part);
        if size < BATCH_BYTES {
            return Ok(());
        }
        size = 0;
        write_all(&std::mem::take(&mut batch))
    });
    match written.and_then(|()| write_all(&batch)) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            tell(&format!("error: cannot write the output: {error}\n"));
            Err(Exit::Failure)
        }
        _ => Ok(()),
    }
}

/// From where they are, with no copy.
fn write_all(parts: &[impl AsRef<str>]) -> io::Result<()> {
    let slices = parts.iter().map(|part| IoSlice::new(part.as_ref().as_bytes())).filter(|part| !part.is_empty());
    let mut parts = &mut Vec::from_iter(slices)[..];
    let mut stdout = io::stdout().lock();
    while !parts.is_empty() {
        match stdout.write_vectored(parts) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(written) => IoSlice::advance_slices(&mut parts, written),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    stdout.flush()
}

/// If stderr is gone, there is nobody left to tell.
pub(super) fn tell(text: &str) {
    let _ = io::stderr().lock().write_all(text.as_bytes());
}

pub(super) fn report(diagnostics: &[Diagnostic]) {
    if !diagnostics.is_empty() {
        let in_colour = wants_colour(io::stderr().is_terminal());
        tell(&output::diagnostics::text(diagnostics, in_colour));
    }
}

/// Reports the warnings, or why nothing was rendered.
pub(super) fn accepted(outcome: Result<Rendered, Refused>) -> Result<Rendered, Exit> {
    report(outcome.as_ref().map_or_else(Refused::diagnostics, Rendered::warnings));
    outcome.map_err(|_| Exit::Failure)
}

pub(super) fn wants_colour(is_terminal: bool) -> bool {
    is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
