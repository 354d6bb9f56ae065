//! Runs `offprint diff`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::flags::Flags;
use super::revision::{self, Side};
use super::{Exit, files, streams};
use crate::api::{self, Refused};
use crate::diagnostic::codes;
use crate::diff::{self, Verdict, print};
use crate::input::Node;
use crate::model::{Allowance, Options};

const EXAMPLES: &str = "\
Examples:
  offprint diff old.yaml new.yaml
  offprint diff --base origin/main specs/ --format markdown --fail-on danger
  offprint diff rendered/ specs/

Exit status: 0 done, 1 bad input or failure, 2 wrong usage, 3 `--fail-on` matched.";

/// Tells what a change restarts, and what it endangers
///
/// Each side is specs, rendered output, or a mix of the two, and is rendered with the same flags.
#[derive(Args)]
#[command(after_help = EXAMPLES, override_usage = "offprint diff [OPTIONS] OLD NEW\n       offprint diff [OPTIONS] --base REV PATH...")]
pub(super) struct Diff {
    /// A file, a folder (read recursively), or `-` for stdin
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Takes the old side from this git revision, and the new one from the work tree
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    /// How to print the comparison
    #[arg(long, default_value = "text")]
    format: Format,

    /// Exits with 3 if there is this, or something graver
    #[arg(long, value_name = "LEVEL")]
    fail_on: Option<Level>,

    #[command(flatten)]
    flags: Flags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// For a comment on a pull request
    Markdown,
    /// For a program
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    /// Any object differs
    Change,
    /// Pods restart, or wait for a person to restart them
    Restart,
    /// There is a danger that is not accepted
    Danger,
}

impl Diff {
    pub fn run(self) -> Result<(), Exit> {
        let usage = |message: &str| {
            streams::tell(&format!("error: {message}\n\nFor more information, try '--help'.\n"));
            Exit::Usage
        };
        let options = self.flags.options().map_err(|unusable| {
            streams::report(unusable.diagnostics());
            Exit::Usage
        })?;
        let options = options.map_err(|refused| fail(&refused, None))?;
        let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
        let named =
            |path: &PathBuf| (path.display().to_string(), files::read(std::slice::from_ref(path), &[]).map(Some));
        let [(old_name, old), (new_name, new)]: [(String, Side); 2] = match (&self.base, self.paths.as_slice()) {
            (Some(_), paths) if paths.iter().any(is_stdin) => return Err(usage("with `--base`, a path cannot be `-`")),
            (Some(revision), paths) => {
                let (old, new) = revision::read(revision, paths).map_err(|refused| fail(&refused, None))?;
                [(revision.clone(), old), ("the work tree".to_owned(), new)]
            }
            (None, [old, new]) if is_stdin(old) && is_stdin(new) => return Err(usage("only one side can be `-`")),
            (None, [old, new]) => [named(old), named(new)],
            (None, _) => return Err(usage("give two paths, OLD and NEW, or `--base REV` and any number")),
        };

        // In a repository, a folder with no object in it is like one that is not there.
        let is_empty = |refused: &Refused| {
            self.base.is_some() && refused.diagnostics().last().is_some_and(|last| last.code == codes::NO_OBJECTS.name)
        };
        let allowance = Allowance::new(0);
        let old = objects(old, &options, &allowance, false).or_else(|refused| {
            if is_empty(&refused) { Ok(Vec::new()) } else { Err(fail(&refused, Some(("old", &old_name)))) }
        });
        let had_any = old.as_ref().is_ok_and(|objects| !objects.is_empty());
        // Of the old side, only the finished objects are still held.
        let allowance = Allowance::new(allowance.spent() / 2);
        let new = objects(new, &options, &allowance, true).or_else(|refused| {
            if had_any && is_empty(&refused) { Ok(Vec::new()) } else { Err(fail(&refused, Some(("new", &new_name)))) }
        });
        let comparison = diff::compare(old?, new?);

        streams::print(&match self.format {
            Format::Text => print::text(&comparison, streams::wants_colour(io::stdout().is_terminal())),
            Format::Markdown => print::markdown(&comparison),
            Format::Json => print::json(&comparison),
        })?;
        let limit = self.fail_on.map(|level| match level {
            Level::Change => Verdict::Change,
            Level::Restart => Verdict::Restart,
            Level::Danger => Verdict::Danger,
        });
        if limit.is_some_and(|limit| comparison.verdict() >= limit) { Err(Exit::Matched) } else { Ok(()) }
    }
}

/// The old side's warnings are of no use any more.
fn objects(read: Side, options: &Options, allowance: &Allowance, with_warnings: bool) -> Result<Vec<Node>, Refused> {
    let Some(sources) = read? else { return Ok(Vec::new()) };
    let rendered = api::render_then(sources, options, allowance, |_, _| {})?;
    if with_warnings {
        streams::report(rendered.warnings());
    }
    Ok(rendered.items.into_iter().map(|item| item.tree).collect())
}

fn fail(refused: &Refused, side: Option<(&str, &str)>) -> Exit {
    streams::report(refused.diagnostics());
    if let Some((side, name)) = side {
        streams::tell(&format!("error: the {side} side ({name}) does not render, so nothing is compared\n"));
    }
    Exit::Failure
}
