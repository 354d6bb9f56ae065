//! Generates the page of commands from clap's definitions.

use clap::builder::StyledStr;
use clap::{Arg, Command, CommandFactory};

use super::{WIDTH, item, paragraph};
use crate::cli::Arguments;
use crate::output::explain::hanging;

/// A flag that this many commands take is described once.
const SHARED_BY: usize = 3;
/// The heading of the flags that every command that renders takes.
const RENDERING: &str = "Rendering";

const STATUSES: &str = "
## Exit status

| Status | Meaning |
|---|---|
| 0 | The command succeeded, perhaps with warnings. |
| 1 | The input has an error, or the command failed. No objects are printed. |
| 2 | The command line is wrong. |
| 3 | `diff` found what `--fail-on` names. |
";

pub(super) fn page() -> String {
    let mut root = Arguments::command().disable_help_subcommand(true);
    root.build();
    let commands = Vec::from_iter(root.get_subcommands().flat_map(|command| leaves(command.get_name(), command)));
    let all = Vec::from_iter(commands.iter().flat_map(|(_, command)| flags(command)));
    let is_shared = |flag: &Arg| all.iter().filter(|other| is_same(flag, other)).count() >= SHARED_BY;

    let mut out = paragraph(
        "`offprint COMMAND --help` prints the same text as this page. Every command prints data on stdout, and \
         messages on stderr. If the reader of stdout closes it early, offprint stops silently.",
    );
    out += "\n| Command | What it does |\n|---|---|\n";
    for (name, command) in &commands {
        out += &format!("| [`{name}`](#{}) | {} |\n", name.replace(' ', "-"), plain(command.get_about()));
    }
    out += STATUSES;
    for (title, of_rendering) in [("Shared flags", false), ("Rendering flags", true)] {
        out += &format!("\n## {title}\n\n");
        for (index, flag) in all.iter().enumerate() {
            let is_first = !all[..index].iter().any(|other| is_same(flag, other));
            if is_first && is_shared(flag) && is_for_rendering(flag) == of_rendering {
                out += &entry(flag);
            }
        }
    }
    out.extend(commands.iter().map(|(name, command)| section(name, command, is_shared)));
    out
}

fn leaves<'a>(name: &str, command: &'a Command) -> Vec<(String, &'a Command)> {
    if !command.has_subcommands() {
        return vec![(name.to_owned(), command)];
    }
    command.get_subcommands().flat_map(|inner| leaves(&format!("{name} {}", inner.get_name()), inner)).collect()
}

fn section(name: &str, command: &Command, is_shared: impl Fn(&Arg) -> bool) -> String {
    let mut out = format!("\n## {name}\n");
    for text in plain(command.get_long_about().or(command.get_about())).split("\n\n") {
        out += &if text.starts_with("  ") { block(text) } else { paragraph(&sentence(text)) };
    }
    let after = plain(command.get_after_help());
    let examples = after.split("\n\n").find_map(|text| text.strip_prefix("Examples:\n"));
    out += &block(examples.unwrap_or_else(|| panic!("`{name}` has no examples")));

    let (shared, own): (Vec<&Arg>, Vec<&Arg>) = flags(command).partition(|flag| is_shared(flag));
    if !own.is_empty() {
        out += "\n";
        out.extend(own.into_iter().map(entry));
    }
    let named = shared.iter().filter(|flag| !is_for_rendering(flag));
    let named =
        Vec::from_iter(named.map(|it| format!("`{}`", it.get_long().map_or(value(it), |it| format!("--{it}")))));
    let mut others = Vec::new();
    if shared.iter().any(|flag| is_for_rendering(flag)) {
        others.push("the [rendering flags](#rendering-flags)".to_owned());
    }
    if !named.is_empty() {
        others.push(format!("the [shared flags](#shared-flags) {}", named.join(", ")));
    }
    if !others.is_empty() {
        out += &paragraph(&format!("It takes {}.", others.join(" and ")));
    }
    out
}

fn flags(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|flag| flag.get_id() != "help" && !flag.is_hide_set())
}

fn is_same(one: &Arg, other: &Arg) -> bool {
    one.get_id() == other.get_id()
        && one.get_help() == other.get_help()
        && one.get_possible_values() == other.get_possible_values()
}

fn is_for_rendering(flag: &Arg) -> bool {
    flag.get_help_heading() == Some(RENDERING)
}

fn entry(flag: &Arg) -> String {
    let takes_value = flag.get_action().takes_values();
    let (short, long) = (flag.get_short().map(|it| format!("-{it},")), flag.get_long().map(|it| format!("--{it}")));
    let usage = Vec::from_iter([short, long, takes_value.then(|| value(flag))].into_iter().flatten()).join(" ");

    let help = plain(flag.get_long_help().or(flag.get_help()));
    let (summary, details) = help.split_once("\n\n").unwrap_or((&help, ""));
    let (summary, default) = match summary.strip_suffix(']').and_then(|it| it.split_once(" [default: ")) {
        Some((summary, words)) if words.contains(' ') => (summary, Some(words.to_owned())),
        Some((summary, literal)) => (summary, Some(format!("`{literal}`"))),
        None => (summary, flag.get_default_values().first().map(|it| format!("`{}`", it.to_string_lossy()))),
    };
    let default = default.filter(|_| takes_value).map(|it| format!("Default: {it}.")).unwrap_or_default();
    let mut out = item(&format!("`{usage}`: {} {details} {default}", sentence(summary)));
    for choice in flag.get_possible_values().iter().filter(|_| takes_value) {
        let help = choice.get_help().map(|help| format!(": {}", sentence(&help.to_string()))).unwrap_or_default();
        out += &hanging("  - ", &format!("`{}`{help}", choice.get_name()), WIDTH);
    }
    out
}

fn value(flag: &Arg) -> String {
    flag.get_value_names().and_then(<[_]>::first).map(ToString::to_string).unwrap_or_default()
}

fn plain(text: Option<&StyledStr>) -> String {
    text.map(ToString::to_string).unwrap_or_default()
}

/// Help leaves the full stop off a summary.
fn sentence(text: &str) -> String {
    if text.ends_with(['.', ':']) { text.to_owned() } else { format!("{text}.") }
}

/// It is marked as text, so that the manual's tests do not run it. `tests/authoring/help.rs` runs the examples.
fn block(indented: &str) -> String {
    let lines = indented.lines().map(|line| format!("{}\n", line.strip_prefix("  ").unwrap_or(line)));
    format!("\n```text\n{}```\n", String::from_iter(lines))
}
