//! Runs `offprint diff`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::inputs::Inputs;
use super::sides::{self, Side, Sides};
use super::{Exit, streams};
use crate::api::{self, Refused};
use crate::diagnostic::codes;
use crate::diff::{self, Comparison, Verdict, print};
use crate::input::Node;
use crate::model::Allowance;

const EXAMPLES: &str = "\
Examples:
  offprint diff old.yaml new.yaml
  offprint diff --base origin/main specs/ --format markdown --fail-on danger
  offprint diff --base origin/main
  offprint diff rendered/ specs/

Exit status: 0 success, 1 bad input or failure, 2 wrong command line, 3 `--fail-on` matched.";

/// Shows what a change does: which objects change, which pods restart, and what is dangerous
///
/// OLD and NEW may each be custom resources, rendered output or both, and are rendered with the same
/// flags. It needs no cluster. To compare with a live cluster, use `offprint apply --dry-run`.
///
/// With `--base` and no PATH, it compares every environment of the project file.
#[derive(Args)]
#[command(after_help = EXAMPLES, override_usage = "offprint diff [OPTIONS] OLD NEW\n       offprint diff [OPTIONS] --base REV [PATH]...")]
#[command(verbatim_doc_comment)]
pub(super) struct Diff {
    /// Compares the files as they are now with the same paths at this Git revision
    ///
    /// Give a folder rather than a file. A renamed file would look new, which hides its dangers. Your
    /// working tree and index are not touched.
    #[arg(long, value_name = "REV", verbatim_doc_comment)]
    base: Option<String>,

    /// The format of the report
    #[arg(long, default_value = "text")]
    format: Format,

    /// Exits with 3 if it finds this level of change, or a more serious one
    #[arg(long, value_name = "LEVEL")]
    fail_on: Option<Level>,

    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Text for a terminal, in colour unless NO_COLOR is set
    Text,
    /// Markdown for a comment on a pull request
    Markdown,
    /// One JSON object
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    /// Any object differs
    Change,
    /// Pods restart, or need to be restarted by hand
    Restart,
    /// The change has a danger that is not accepted
    Danger,
}

impl Diff {
    pub fn run(self) -> Result<(), Exit> {
        // A flag that cannot be used is wrong usage, whatever the input is.
        let flags = self.inputs.flags.clone().options().map_err(|unusable| {
            streams::report(unusable.diagnostics());
            Exit::Usage
        });
        streams::or_report(flags?)?;
        let compared = Vec::from_iter(streams::or_report(self.sides()?)?.into_iter().map(|sides| self.compare(sides)));
        let all = compared.into_iter().collect::<Result<Vec<_>, _>>()?;

        let in_colour = streams::wants_colour(io::stdout().is_terminal());
        let takes_all = self.inputs.paths.is_empty() && self.inputs.env.is_none();
        streams::print(&match (self.format, all.first().filter(|_| !takes_all)) {
            (Format::Text, Some((_, only))) => print::text(only, in_colour),
            (Format::Markdown, Some((_, only))) => print::markdown(only),
            (Format::Json, Some((_, only))) => print::json(only),
            (Format::Text, None) => print::text_of_all(&all, in_colour),
            (Format::Markdown, None) => print::markdown_of_all(&all),
            (Format::Json, None) => print::json_of_all(&all),
        })?;
        let limit = self.fail_on.map(|level| match level {
            Level::Change => Verdict::Change,
            Level::Restart => Verdict::Restart,
            Level::Danger => Verdict::Danger,
        });
        let is_matched = limit.is_some_and(|limit| all.iter().any(|(_, it)| it.verdict() >= limit));
        if is_matched { Err(Exit::Matched) } else { Ok(()) }
    }

    /// The outer error is wrong usage, and is already reported.
    fn sides(&self) -> Result<Result<Vec<Sides>, Refused>, Exit> {
        let usage = |message: &str| {
            streams::tell(&format!("error: {message}\n\nFor more information, try '--help'.\n"));
            Err(Exit::Usage)
        };
        let (inputs, is_stdin) = (&self.inputs, |path: &PathBuf| path.as_os_str() == "-");
        Ok(match (&self.base, inputs.paths.as_slice()) {
            (Some(_), paths) if paths.iter().any(is_stdin) => return usage("with `--base`, a path cannot be `-`"),
            (Some(base), paths) if paths.is_empty() || inputs.env.is_some() => {
                inputs.project()?.and_then(|project| sides::of_project(base, &project, inputs))
            }
            (Some(base), paths) => sides::of_paths(base, paths, &inputs.flags).map(|sides| vec![sides]),
            (None, [old, new]) if is_stdin(old) && is_stdin(new) => return usage("only one side can be `-`"),
            (None, [old, new]) => sides::of_two(inputs, [old, new]).map(|sides| vec![sides]),
            (None, _) => return usage("give two paths, OLD and NEW, or give `--base REV`"),
        })
    }

    /// Returns the environment's name too.
    fn compare(&self, Sides { environment, old, new }: Sides) -> Result<(String, Comparison), Exit> {
        // In a repository, a folder with no object in it is like one that is not there.
        let is_empty = |refused: &Refused| {
            self.base.is_some() && refused.diagnostics().last().is_some_and(|last| last.code == codes::NO_OBJECTS.name)
        };
        let fail = |refused: Refused, side: &str, name: &str| {
            streams::report(refused.diagnostics());
            let of = if environment.is_empty() { String::new() } else { format!(" of `{environment}`") };
            streams::tell(&format!("error: the {side} side ({name}){of} does not render, so nothing is compared\n"));
            Exit::Failure
        };
        let (old_name, new_name, allowance) = (old.name.clone(), new.name.clone(), Allowance::new(0));
        let old = objects(old, &allowance, false)
            .or_else(|refused| if is_empty(&refused) { Ok(Vec::new()) } else { Err(fail(refused, "old", &old_name)) });
        let had_any = old.as_ref().is_ok_and(|objects| !objects.is_empty());
        // Of the old side, only the finished objects are still held.
        let allowance = Allowance::new(allowance.spent() / 2);
        let new = objects(new, &allowance, true).or_else(|refused| {
            if had_any && is_empty(&refused) { Ok(Vec::new()) } else { Err(fail(refused, "new", &new_name)) }
        });
        let comparison = diff::compare(old?, new?);
        Ok((environment, comparison))
    }
}

/// The old side's warnings are of no use any more.
fn objects(side: Side, allowance: &Allowance, with_warnings: bool) -> Result<Vec<Node>, Refused> {
    let Some(sources) = side.sources? else { return Ok(Vec::new()) };
    let rendered = api::render_then(sources, &side.flags.options()??, allowance, |_, _| {})?;
    if with_warnings {
        streams::report(rendered.warnings());
    }
    Ok(rendered.items.into_iter().map(|item| item.tree).collect())
}
