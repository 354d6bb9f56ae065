//! Shows an apply as it goes. The comparison goes to stdout. Progress goes to stderr, as a line for each event or, on a
//! terminal, a spinner for each wait.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::connection::fail;
use super::{Exit, streams};
use crate::cluster::{Action, Event, Observer, Outcome};
use crate::diff::{Verdict, print};
use crate::k8s::Id;

pub(super) struct Progress {
    dry_run: bool,
    /// Hidden off a terminal.
    spinners: MultiProgress,
    waits: RefCell<BTreeMap<Id, ProgressBar>>,
}

impl Progress {
    pub fn new(dry_run: bool) -> Progress {
        Progress { dry_run, spinners: MultiProgress::new(), waits: RefCell::default() }
    }

    fn line(&self, text: &str) {
        self.spinners.suspend(|| streams::tell(&format!("{text}\n")));
    }

    fn spin(&self, workload: &Id, why: &str) {
        let mut waits = self.waits.borrow_mut();
        let spinner = waits.entry(workload.clone()).or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
            let spinner = ProgressBar::new_spinner().with_style(style.unwrap_or(ProgressStyle::default_spinner()));
            self.spinners.add(spinner)
        });
        spinner.enable_steady_tick(Duration::from_millis(120));
        spinner.set_message(format!("{workload}: {why}"));
    }

    fn end_wait(&self, workload: &Id, line: &str) {
        if let Some(spinner) = self.waits.borrow_mut().remove(workload) {
            spinner.finish_and_clear();
        }
        self.line(line);
    }

    /// Sums up, and reports the errors.
    pub fn finish(&self, outcome: &Outcome) -> Result<(), Exit> {
        self.waits.take().values().for_each(ProgressBar::finish_and_clear);
        let mut counts: BTreeMap<Action, usize> = BTreeMap::new();
        outcome.done.iter().for_each(|(_, action)| *counts.entry(*action).or_default() += 1);
        let mut parts: Vec<String> = counts.iter().map(|(action, count)| format!("{count} {action}")).collect();
        if parts.is_empty() {
            parts.push("nothing changed".to_owned());
        }
        if !outcome.by_hand.is_empty() {
            parts.push(format!("{} waiting for a person", outcome.by_hand.len()));
        }
        let ending = if outcome.errors.is_empty() { Ok(()) } else { Err(fail(&outcome.errors)) };
        let word = match ending {
            Ok(()) if self.dry_run => "Dry run",
            Ok(()) => "Done",
            Err(_) => "Failed",
        };
        self.line(&format!("{word}: {}.", parts.join(", ")));
        ending
    }
}

impl Observer for Progress {
    fn event(&self, event: Event<'_>) {
        match event {
            Event::Compared(comparison) if comparison.verdict() == Verdict::Same => {}
            // A reader that has gone is no reason to leave a cluster half done.
            Event::Compared(comparison) => {
                let _ = streams::print(&print::text(comparison, streams::wants_colour(io::stdout().is_terminal())));
            }
            Event::Planned(plan) => drop(streams::print(plan)),
            Event::Done(id, action) if self.dry_run => self.line(&format!("{id}: would be {action}")),
            Event::Done(id, action) => self.line(&format!("{id}: {action}")),
            Event::Warned(id, text) => self.line(&format!("warning: {id}: {text}")),
            Event::Restarting { workload, pod } => self.line(&format!("{workload}: restarting pod `{pod}`")),
            Event::Waiting { workload, why } if self.spinners.is_hidden() => {
                self.line(&format!("{workload}: waiting: {why}"))
            }
            Event::Waiting { workload, why } => self.spin(workload, why),
            Event::Ready(workload) => self.end_wait(workload, &format!("{workload}: ready")),
            Event::Settled(_) | Event::Failed(_) => {}
            Event::ByHand { workload, why } => {
                self.end_wait(workload, &format!("{workload}: waits for a person: {why}"))
            }
        }
    }
}
