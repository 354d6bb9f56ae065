//! Reads the flags that the commands which apply have in common.

use std::time::{Duration, SystemTime};

use clap::Args;

use crate::cli::{Exit, secrets};
use crate::cluster::Settings;
use crate::diagnostic::{Class, closest};
use crate::formats::duration;
use crate::systems;

#[derive(Args)]
pub(in crate::cli) struct Applying {
    /// How long to wait for any one pod or Job
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = duration, help_heading = "Cluster")]
    timeout: Duration,

    /// Takes over fields that someone else has set to another value
    #[arg(long, help_heading = "Cluster")]
    force_conflicts: bool,

    /// Accepts a danger, as `offprint.dev/allow` does
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = danger, help_heading = "Cluster")]
    allow: Vec<String>,
}

impl Applying {
    pub fn settings(&self) -> Result<Settings, Exit> {
        Ok(Settings {
            dry_run: false,
            force_conflicts: self.force_conflicts,
            allow: self.allow.clone(),
            timeout: self.timeout,
            repairs: false,
            takes_over: false,
            random: secrets::random()?,
            now: SystemTime::now,
        })
    }
}

fn danger(text: &str) -> Result<String, String> {
    let dangers = || systems::all_codes().filter(|code| code.class == Class::Danger).map(|code| code.name);
    match closest(text, dangers()) {
        _ if dangers().any(|name| name == text) => Ok(text.to_owned()),
        Some(name) => Err(format!("no danger has this code; did you mean `{name}`?")),
        None => Err("no danger has this code".to_owned()),
    }
}

/// `90s`, `10m`, `1h30m`, `500ms`
pub(in crate::cli) fn duration(text: &str) -> Result<Duration, String> {
    let hint = "write numbers with units, such as `90s`, `10m` or `1h30m`, up to 292 years";
    duration::parse(text).ok_or_else(|| hint.to_owned())
}
