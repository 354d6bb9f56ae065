//! Formats a comparison for a terminal. It reads the same without colour.

use anstyle::{AnsiColor, Style};

use super::{headline, idle_allow, renumbering, requests, shortened, sign, tally};
use crate::diagnostic::visible;
use crate::diff::comparison::{Cluster, Comparison, Danger, Fate, Procedure, Restart};

const BOLD: Style = Style::new().bold();
const ALARM: Style = AnsiColor::Red.on_default().bold();
const NOTICE: Style = AnsiColor::Yellow.on_default();
const PLAIN: Style = Style::new();

struct Page {
    out: String,
    in_colour: bool,
}

impl Page {
    fn line(&mut self, depth: usize, style: Style, text: &str) {
        let style = if self.in_colour { style } else { PLAIN };
        self.out += &format!("{}{style}{}{style:#}\n", "  ".repeat(depth), visible(text));
    }

    fn summary(&mut self, cluster: &Cluster) {
        self.line(0, BOLD, &format!("{}: {}", title(cluster), tally(cluster)));
        self.restarts("Restarts, in order:", &cluster.restarts);
        self.restarts("Waits for a person:", &cluster.waiting);
        self.restarts("Reads changed configuration, but will not restart:", &cluster.stale);
        self.restarts("Runs again:", &cluster.jobs);
        for Procedure { name, objects, message } in &cluster.procedures {
            self.line(1, PLAIN, &format!("procedure[{name}]: {}: {message}", objects.join(", ")));
        }
        if let Some(requests) = requests(cluster) {
            self.line(1, PLAIN, &format!("Requests: {requests}"));
        }
        cluster.dangers.iter().for_each(|danger| self.danger(danger));
        for script in cluster.waiting.iter().filter_map(|restart| restart.script.as_ref()) {
            self.line(1, PLAIN, "After you apply the change, run this script to restart the pods that wait:");
            script.lines().for_each(|line| self.line(0, PLAIN, line));
        }
        self.out.push('\n');
    }

    fn restarts(&mut self, heading: &str, restarts: &[Restart]) {
        if !restarts.is_empty() {
            self.line(1, PLAIN, heading);
        }
        for restart in restarts {
            let pods = restart.pods.map(|pods| format!(", {pods}")).unwrap_or_default();
            let why = restart.why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
            self.line(2, NOTICE, &format!("{}{pods}{why}", restart.workload));
            let (shown, more) = shortened(&restart.causes);
            shown.iter().chain(&more).for_each(|cause| self.line(3, PLAIN, cause));
        }
    }

    fn danger(&mut self, danger: &Danger) {
        let (word, style) = if danger.accepted { ("accepted", NOTICE) } else { ("danger", ALARM) };
        self.line(1, style, &format!("{word}[{}]: {}: {}", danger.code, danger.objects.join(", "), danger.message));
        self.line(2, PLAIN, &format!("For the safe procedure: offprint explain {}", danger.code));
        if !danger.commands.is_empty() {
            self.line(2, PLAIN, "Run this first, and then sync:");
        }
        danger.commands.iter().for_each(|command| self.line(3, PLAIN, command));
        if let Some(script) = &danger.script {
            self.line(2, PLAIN, "This script does it. It can be run again after an interruption:");
            // Indenting it would change a here-document.
            script.lines().for_each(|line| self.line(0, PLAIN, line));
        }
        if let Some(word) = &danger.allow {
            self.line(2, PLAIN, &format!("To go ahead, annotate the resource: offprint.dev/allow: {word}"));
        }
    }

    fn details(&mut self, cluster: &Cluster) {
        self.line(0, BOLD, &format!("Details of {}:", title(cluster)));
        for object in &cluster.objects {
            let style = match object.fate {
                Fate::Added => AnsiColor::Green.on_default(),
                Fate::Removed => AnsiColor::Red.on_default(),
                Fate::Changed | Fate::Kept => NOTICE,
            };
            self.line(1, style, &format!("{} {}/{}", sign(object.fate), object.kind, object.name));
            object.changes.iter().for_each(|change| self.line(3, PLAIN, &change.to_string()));
        }
        self.out.push('\n');
    }
}

fn title(cluster: &Cluster) -> String {
    let name = cluster.resource.as_deref().unwrap_or("Other objects");
    if cluster.namespace.is_empty() { name.to_owned() } else { format!("{name} in {}", cluster.namespace) }
}

pub(crate) fn text(comparison: &Comparison, in_colour: bool) -> String {
    let mut page = Page { out: String::new(), in_colour };
    comparison.clusters.iter().for_each(|cluster| page.summary(cluster));
    comparison.clusters.iter().filter(|cluster| !cluster.objects.is_empty()).for_each(|cluster| page.details(cluster));
    if let Some(line) = renumbering(comparison) {
        page.line(0, PLAIN, &line);
    }
    comparison.idle_allows.iter().for_each(|idle| page.line(0, NOTICE, &idle_allow(idle)));
    page.line(0, BOLD, &headline(comparison));
    page.out
}

pub(crate) fn text_of_all(all: &[(String, Comparison)], in_colour: bool) -> String {
    let section = |(name, comparison): &(String, Comparison)| {
        let mut page = Page { out: String::new(), in_colour };
        page.line(0, BOLD, &format!("== Environment {name}"));
        page.out + &text(comparison, in_colour)
    };
    Vec::from_iter(all.iter().map(section)).join("\n")
}

/// The dangers alone, each under its resource.
pub(crate) fn dangers(comparison: &Comparison) -> String {
    let mut page = Page { out: String::new(), in_colour: false };
    for cluster in comparison.clusters.iter().filter(|cluster| !cluster.dangers.is_empty()) {
        page.line(0, BOLD, &format!("{}:", title(cluster)));
        cluster.dangers.iter().for_each(|danger| page.danger(danger));
    }
    page.line(0, BOLD, &headline(comparison));
    page.out
}
