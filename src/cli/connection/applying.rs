//! Reads the flags that the commands which apply have in common.

use std::time::{Duration, SystemTime};

use clap::Args;

use crate::cli::flags::Accepting;
use crate::cli::{Exit, secrets};
use crate::cluster::Settings;
use crate::formats::duration;

#[derive(Args)]
pub(in crate::cli) struct Waiting {
    /// How long to wait for one pod or Job, such as `90s` or `1h30m`
    ///
    /// The time starts again whenever a rollout makes progress.
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration, help_heading = "Cluster")]
    #[arg(verbatim_doc_comment)]
    timeout: Duration,
}

#[derive(Args)]
pub(in crate::cli) struct Applying {
    #[command(flatten)]
    waiting: Waiting,

    /// Overwrites fields that someone else has changed, for example with `kubectl edit`
    ///
    /// It also takes over objects that Argo CD, Flux or Helm has marked as its own.
    #[arg(long, help_heading = "Cluster", verbatim_doc_comment)]
    force_conflicts: bool,

    #[command(flatten)]
    accepting: Accepting,
}

impl Applying {
    pub fn settings(&self) -> Result<Settings, Exit> {
        let allow = self.accepting.allow.clone();
        Ok(Settings { force_conflicts: self.force_conflicts, allow, ..self.waiting.settings()? })
    }
}

impl Waiting {
    pub fn settings(&self) -> Result<Settings, Exit> {
        Ok(Settings {
            dry_run: false,
            force_conflicts: false,
            allow: Vec::new(),
            identity: identity(),
            timeout: self.timeout,
            repairs: false,
            takes_over: false,
            random: secrets::random()?,
            now: SystemTime::now,
        })
    }
}

/// The host's name, and a number that tells this process from the one that ran there before.
fn identity() -> String {
    let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "offprint".to_owned());
    format!("{host:.63}_{:08x}", getrandom::u32().unwrap_or_else(|_| std::process::id()))
}

/// `90s`, `10m`, `1h30m`, `500ms`
pub(in crate::cli) fn duration(text: &str) -> Result<Duration, String> {
    let hint = "write numbers with units, such as `90s`, `10m` or `1h30m`, up to 292 years";
    duration::parse(text).ok_or_else(|| hint.to_owned())
}
