//! Formats a comparison as text, Markdown or JSON.

mod markdown;
mod text;

use serde::Serialize;

pub(crate) use markdown::{markdown, markdown_of_all};
pub(crate) use text::{dangers, text, text_of_all};

use super::comparison::{Cluster, Comparison, Fate, IdleAllow, Total, Verdict};
use super::dangers::spanned;
use crate::output;

/// The version of the JSON form.
const FORMAT: u32 = 1;
/// A summary gives this many causes for a restart. The details have them all.
const MOST_CAUSES: usize = 5;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing<'a> {
    format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    environment: Option<&'a str>,
    verdict: Verdict,
    renumbered: usize,
    clusters: &'a [Cluster],
    idle_allows: &'a [IdleAllow],
}

fn listing<'a>(environment: Option<&'a str>, comparison: &'a Comparison) -> Listing<'a> {
    let Comparison { clusters, renumbered, idle_allows } = comparison;
    Listing {
        format: FORMAT,
        environment,
        verdict: comparison.verdict(),
        renumbered: *renumbered,
        clusters,
        idle_allows,
    }
}

pub(crate) fn json(comparison: &Comparison) -> String {
    output::json::pretty(&listing(None, comparison))
}

/// Each comparison comes with the name of its environment.
pub(crate) fn json_of_all(all: &[(String, Comparison)]) -> String {
    #[derive(Serialize)]
    struct All<'a> {
        format: u32,
        verdict: Verdict,
        environments: Vec<Listing<'a>>,
    }
    let environments = Vec::from_iter(all.iter().map(|(name, comparison)| listing(Some(name), comparison)));
    let verdict = environments.iter().map(|it| it.verdict).max().unwrap_or(Verdict::Same);
    output::json::pretty(&All { format: FORMAT, verdict, environments })
}

fn counted(count: usize, one: &str, many: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }))
}

/// "2 objects change, 1 workload restarts, 1 danger."
fn headline(comparison: &Comparison) -> String {
    let sum = |count: fn(&Cluster) -> usize| comparison.clusters.iter().map(count).sum();
    let parts = [
        counted(sum(|it| it.objects.len()), "object differs", "objects differ"),
        counted(sum(|it| it.restarts.len()), "workload restarts", "workloads restart"),
        counted(sum(|it| it.waiting.len()), "workload waits for a person", "workloads wait for a person"),
        counted(sum(|it| it.jobs.len()), "Job runs again", "Jobs run again"),
        counted(sum(|it| it.dangers.iter().filter(|danger| !danger.accepted).count()), "danger", "dangers"),
        counted(
            sum(|it| it.dangers.iter().filter(|danger| danger.accepted).count()),
            "accepted danger",
            "accepted dangers",
        ),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    match comparison.verdict() {
        Verdict::Same => "No change.".to_owned(),
        _ if parts.is_empty() => "Only sync waves differ.".to_owned(),
        Verdict::Change => parts.join(", ") + ", and nothing restarts.",
        Verdict::Restart | Verdict::Danger => parts.join(", ") + ".",
    }
}

fn renumbering(comparison: &Comparison) -> Option<String> {
    counted(comparison.renumbered, "object moves", "objects move")
        .map(|objects| format!("Waves are renumbered: {objects} to another sync wave."))
}

/// The user's text in it is between backticks, and holds none itself.
fn idle_allow(IdleAllow { resource, namespace, word, is_left_over }: &IdleAllow) -> String {
    let (word, resource, namespace) = (spanned(word), spanned(resource), spanned(namespace));
    let what = match is_left_over {
        true => "is left over from an earlier change, and accepts nothing now. Remove it",
        false => "is not needed for this change. Keep it only if your next change removes the resource",
    };
    format!("{word} in `offprint.dev/allow` of {resource} in {namespace} {what}.")
}

/// "1 added, 2 changed"
fn tally(cluster: &Cluster) -> String {
    let fates = [
        (Fate::Added, "added"),
        (Fate::Changed, "changed"),
        (Fate::Removed, "removed"),
        (Fate::Kept, "left out and not to be pruned"),
    ];
    let count = |fate| cluster.objects.iter().filter(|object| object.fate == fate).count();
    let parts: Vec<String> = fates.into_iter().filter_map(|(fate, word)| counted(count(fate), word, word)).collect();
    if parts.is_empty() { "no object changes".to_owned() } else { parts.join(", ") }
}

/// "CPU 12 -> 16 (+4), disk 1Ti -> 2Ti (+1Ti)"
fn requests(cluster: &Cluster) -> Option<String> {
    let cores: fn(i64) -> String = |millicores| (millicores as f64 / 1000.0).to_string();
    let all = &cluster.requests;
    let each =
        [("CPU", all.cpu_millicores, cores), ("memory", all.memory_bytes, bytes), ("disk", all.disk_bytes, bytes)];
    let parts =
        each.into_iter().filter(|(_, total, _)| total.old != total.new).map(|(name, Total { old, new }, shown)| {
            let sign = if new > old { '+' } else { '-' };
            format!(
                "{name} {} -> {} ({sign}{})",
                shown(old),
                shown(new),
                shown(new.saturating_sub(old).saturating_abs())
            )
        });
    Some(parts.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}

fn bytes(count: i64) -> String {
    let power = (count.max(1).ilog2() / 10) as usize;
    let value = count as f64 / (1_u64 << (10 * power)) as f64;
    format!("{}{}", (value * 100.0).round() / 100.0, ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"][power])
}

fn sign(fate: Fate) -> char {
    match fate {
        Fate::Added => '+',
        Fate::Changed => '~',
        Fate::Removed => '-',
        Fate::Kept => '=',
    }
}

/// The first few of `causes`, and how many more there are.
fn shortened(causes: &[String]) -> (&[String], Option<String>) {
    let shown = &causes[..causes.len().min(MOST_CAUSES)];
    (shown, counted(causes.len() - shown.len(), "more", "more").map(|more| format!("and {more}")))
}
