//! Formats a comparison as a comment on a pull request. All of the user's text is in code spans and fences, where it
//! cannot become a link, a mention or HTML.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use super::{counted, headline, idle_allow, renumbering, requests, shortened, sign, tally};
use crate::diagnostic::visible;
use crate::diff::comparison::{Cluster, Comparison, Danger, Procedure, Restart};
use crate::output::explain;
use crate::systems;

/// GitHub takes 65,536 characters. We count bytes, of which there are never fewer.
const MOST_BYTES: usize = 65_536;
/// Kept free for the note on what was left out.
const NOTE_BYTES: usize = 200;

/// By this a workflow finds the comment that it made before.
const MARKER: &str = "<!-- offprint diff -->\n";
/// With less, a section could not even name its dangers.
const LEAST_BYTES: usize = 1000;

pub(crate) fn markdown(comparison: &Comparison) -> String {
    format!("{MARKER}{}", section("offprint", comparison, MOST_BYTES - MARKER.len()))
}

/// One comment for several environments. The short sections leave their room to the long ones.
pub(crate) fn markdown_of_all(all: &[(String, Comparison)]) -> String {
    let of = |(name, comparison): &(String, Comparison), room| {
        section(&format!("offprint, {}", code(name)), comparison, room)
    };
    let mut sections = Vec::from_iter(all.iter().map(|one| of(one, MOST_BYTES)).enumerate());
    sections.sort_by_key(|(_, text)| text.len());
    let mut left = MOST_BYTES - MARKER.len() - all.len().min(MOST_BYTES / 2);
    for (done, (index, text)) in sections.iter_mut().enumerate() {
        let share = left / (all.len() - done);
        if text.len() > share {
            *text = of(&all[*index], share.max(LEAST_BYTES));
        }
        left = left.saturating_sub(text.len());
    }
    sections.sort();
    MARKER.to_owned() + &Vec::from_iter(sections.into_iter().map(|(_, text)| text)).join("\n")
}

/// Dangers get their room first, then summaries, then details.
fn section(title: &str, comparison: &Comparison, most_bytes: usize) -> String {
    let mut out = format!("## {title}: {}\n", headline(comparison));
    out.extend(renumbering(comparison).map(|line| format!("\n{line}\n")));
    let room = most_bytes - NOTE_BYTES;
    let for_summaries: usize = comparison.clusters.iter().map(|cluster| summary(cluster).len()).sum();
    out += &dangers(comparison, room - out.len(), for_summaries);

    let clusters = || comparison.clusters.iter();
    let mut add = |section: String| (out.len() + section.len() <= room).then(|| out += &section).is_none();
    let summaries = clusters().filter(|cluster| add(summary(cluster))).count();
    let notes = comparison.idle_allows.iter().filter(|idle| add(format!("\n{}\n", idle_allow(idle)))).count();
    let mut details = 0;
    for cluster in clusters().filter(|cluster| !cluster.objects.is_empty()) {
        let (section, is_whole) = folded(cluster, if summaries > 0 { 0 } else { room - out.len() });
        out += &section;
        details += usize::from(!is_whole);
    }
    let lost = [
        counted(summaries, "summary", "summaries"),
        counted(notes, "note", "notes"),
        counted(details, "cluster's details", "clusters' details"),
    ];
    let lost: Vec<String> = lost.into_iter().flatten().collect();
    if !lost.is_empty() {
        let _ = writeln!(out, "\n*Cut to fit a comment: {}. `offprint diff` prints it all.*", lost.join(" and "));
    }
    out
}

/// One more backtick than any run of them in `text`.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

fn code(text: &str) -> String {
    let (text, fence) = (visible(text), fence(text, 1));
    let space = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

fn block(language: &str, lines: &[String], indent: &str) -> String {
    let fence = fence(&lines.join("\n"), 3);
    let body: String = lines.iter().map(|line| format!("{indent}{}\n", visible(line))).collect();
    format!("{indent}{fence}{language}\n{body}{indent}{fence}\n")
}

fn title(cluster: &Cluster) -> String {
    let name = cluster.resource.as_deref().map_or("Other objects".to_owned(), code);
    if cluster.namespace.is_empty() { name } else { format!("{name} in {}", code(&cluster.namespace)) }
}

/// In full if the summaries still fit, then without commands, then as names under each code.
fn dangers(comparison: &Comparison, room: usize, for_summaries: usize) -> String {
    let mut by_code: BTreeMap<(bool, &str), Vec<(&Cluster, &Danger)>> = BTreeMap::new();
    for cluster in &comparison.clusters {
        cluster
            .dangers
            .iter()
            .for_each(|danger| by_code.entry((danger.accepted, &danger.code)).or_default().push((cluster, danger)));
    }
    let heading = |&(accepted, name): &(bool, &str)| {
        format!("\n### {}: {}\n", if accepted { "Accepted danger" } else { "Danger" }, code(name))
    };
    let spelt_out = |with_commands: bool| {
        let mut out = String::new();
        for (key, found) in &by_code {
            out += &(heading(key) + "\n");
            for (cluster, danger) in found {
                let objects: Vec<String> = danger.objects.iter().map(|object| code(object)).collect();
                let again = danger.allow.as_ref().filter(|word| **word != danger.code);
                let again = again.map(|word| format!(". To accept it again, allow {}", code(word))).unwrap_or_default();
                let _ = writeln!(out, "- {} of {}: {}{again}", objects.join(", "), title(cluster), danger.message);
                if with_commands && !danger.commands.is_empty() {
                    out += &format!("\n  Run this first, and then sync:\n{}", block("sh", &danger.commands, "  "));
                }
                if let Some(script) = danger.script.as_ref().filter(|_| with_commands) {
                    let script = block("bash", &Vec::from_iter(script.lines().map(str::to_owned)), "  ");
                    out += &format!("\n  This script does it. It can be run again after an interruption:\n{script}");
                }
            }
            let known = systems::all_codes().find(|code| code.name == key.1);
            out.extend(known.map(|code| format!("\n{}", explain::markdown(code, usize::MAX, str::to_owned))));
        }
        out
    };
    let mut forms =
        [(true, for_summaries), (false, 0)].into_iter().map(|(with_commands, spare)| (spelt_out(with_commands), spare));
    forms.find(|(text, spare)| text.len() + spare <= room).map(|(text, _)| text).unwrap_or_else(|| {
        let mut out = String::new();
        // The codes with few objects go first, and leave what they do not need to the others.
        let mut groups: Vec<_> = by_code.iter().collect();
        groups.sort_by_key(|((accepted, _), found)| (*accepted, found.len()));
        for (index, (key, found)) in groups.iter().enumerate() {
            let share = (room - out.len()) / (groups.len() - index);
            out += &Some(heading(key) + &names(found, share.saturating_sub(heading(key).len())))
                .filter(|it| it.len() <= share)
                .unwrap_or_default();
        }
        out
    })
}

/// The objects, as `NAMESPACE/NAME`. Beyond a few thousand, only their number fits.
fn names(found: &[(&Cluster, &Danger)], room: usize) -> String {
    let name = |cluster: &Cluster, object: &str| {
        code(&format!("{}/{}", cluster.namespace, object.split_once('/').map_or(object, |it| it.1)))
    };
    let all: Vec<String> =
        found.iter().flat_map(|(cluster, danger)| danger.objects.iter().map(|object| name(cluster, object))).collect();
    let mut used = 40;
    let shown = all.iter().take_while(|name| {
        used += name.len() + 1;
        used <= room
    });
    let count = shown.count();
    let more = counted(all.len() - count, "more", "more").map(|more| format!(" and {more}")).unwrap_or_default();
    format!("\n{}{more}\n", all[..count].join(" "))
}

fn summary(cluster: &Cluster) -> String {
    let mut out = format!("\n### {}\n\nObjects: {}.\n", title(cluster), tally(cluster));
    out.extend(requests(cluster).map(|requests| format!("Requests: {}.\n", requests.replace("->", "→"))));
    for (heading, restarts) in [
        ("Restarts, in order", &cluster.restarts),
        ("Waits for a person", &cluster.waiting),
        ("Reads changed configuration, but will not restart", &cluster.stale),
        ("Runs again", &cluster.jobs),
    ] {
        if !restarts.is_empty() {
            let _ = write!(out, "\n**{heading}**\n\n{}", restarts.iter().map(restart).collect::<String>());
        }
    }
    out += if cluster.procedures.is_empty() { "" } else { "\n**Procedures**\n\n" };
    for Procedure { name, objects, message } in &cluster.procedures {
        let objects: Vec<String> = objects.iter().map(|object| code(object)).collect();
        let _ = writeln!(out, "- `{name}`: {}: {message}", objects.join(", "));
    }
    out
}

fn restart(restart: &Restart) -> String {
    let pods = restart.pods.map(|pods| format!(", {pods}")).unwrap_or_default();
    let why = restart.why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
    let (shown, more) = shortened(&restart.causes);
    let causes: String =
        shown.iter().map(|cause| code(cause)).chain(more).map(|cause| format!("   - {cause}\n")).collect();
    format!("1. {}{pods}{why}\n{causes}", code(&restart.workload))
}

/// As many lines as fit in `room`, and whether that is all of them.
fn folded(cluster: &Cluster, room: usize) -> (String, bool) {
    let mut lines = Vec::new();
    for object in &cluster.objects {
        lines.push(format!("{} {}/{}", sign(object.fate), object.kind, object.name));
        lines.extend(object.changes.iter().map(|change| format!("    {change}")));
    }
    let wrapped = |lines: &[String]| {
        // A summary is HTML, where Markdown's code spans do not work unless a blank line comes first.
        format!(
            "\n<details><summary>\n\nDetails of {}\n\n</summary>\n\n{}\n</details>\n",
            title(cluster),
            block("diff", lines, "")
        )
    };
    let mut used = wrapped(&[]).len() + 2 * fence(&lines.join("\n"), 0).len();
    let fitting = lines.iter().take_while(|line| {
        used += visible(line).len() + 1;
        used <= room
    });
    let count = fitting.count();
    (if count == 0 { String::new() } else { wrapped(&lines[..count]) }, count == lines.len())
}
