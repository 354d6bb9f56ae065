//! Runs `offprint watch`.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use tokio::net::TcpListener;
use tracing::{Level, error};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::connection::{Applying, Target, duration, fail};
use super::inputs::Inputs;
use super::selection::Origin;
use super::watched::Watched;
use super::{Exit, streams};
use crate::cluster::Settings;
use crate::cluster::watch::Watcher;

const EXAMPLES: &str = "\
Examples:
  offprint watch specs/ --name databases -n olap
  offprint watch /git/current/specs --name databases --leader-elect --listen 0.0.0.0:8080

Exit status: 0 stopped by a signal, 1 cannot start or has lost its Lease, 2 wrong usage.";

/// Applies the input, and again whenever it changes or the cluster drifts from it
///
/// Each pass is an `apply` that takes back the fields that others have changed. Input that is broken,
/// emptied or half-written is passed over, and the last good version stays in force.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Watch {
    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    applying: Applying,

    /// Holds the Lease `offprint-SET` between passes too, and exits if it loses that
    #[arg(long, help_heading = "Watching")]
    leader_elect: bool,

    /// How long the others wait for a leader that has gone silent
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = a_second_to_a_day)]
    #[arg(requires = "leader_elect", help_heading = "Watching")]
    lease_duration: Duration,

    /// Where to serve /healthz, /readyz and /metrics
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:8080", help_heading = "Watching")]
    listen: SocketAddr,

    /// Passes over the input unless each YAML file ends with a line `...`
    #[arg(long, help_heading = "Watching")]
    require_end_marker: bool,

    /// The longest time between two passes
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = a_second_to_a_day, help_heading = "Watching")]
    resync: Duration,

    /// How long to work on after SIGTERM, with /readyz failing
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = duration, help_heading = "Watching")]
    shutdown_delay: Duration,

    /// How long to wait after that for a request to end
    #[arg(long, value_name = "DURATION", default_value = "20s", value_parser = duration, help_heading = "Watching")]
    shutdown_timeout: Duration,

    /// How to write the log, which goes to stderr
    #[arg(long, default_value = "json", help_heading = "Watching")]
    log_format: Format,

    /// The least that is logged: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info", help_heading = "Watching")]
    log_level: Level,

    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// An object on each line
    Json,
    /// For a person
    Text,
}

fn a_second_to_a_day(text: &str) -> Result<Duration, String> {
    let given = duration(text)?;
    if (1..=86_400).contains(&given.as_secs()) { Ok(given) } else { Err("it must be from 1s to 24h".to_owned()) }
}

impl Watch {
    pub fn run(mut self) -> Result<(), Exit> {
        let settings = Settings { repairs: true, ..self.applying.settings()? };
        let selection = self.inputs.one()?;
        let (set, options) = (self.target.settle(&selection)?, selection.options()?);
        let is_stream =
            |path: &PathBuf| path.as_os_str() == "-" || path.metadata().is_ok_and(|it| !it.is_dir() && !it.is_file());
        if selection.origins.iter().map(Origin::path).any(is_stream) {
            streams::tell("error: `watch` reads its input again and again, so PATH must be a file or a folder\n");
            return Err(Exit::Usage);
        }
        let mut watched = Watched::new(self.inputs, selection, streams::or_report(options)?);
        log(self.log_format, self.log_level);
        let ended = |error: String| {
            error!(error, "exiting");
            Exit::Failure
        };
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|error| ended(format!("cannot start a thread: {error}")))?;
        let outcome = runtime.block_on(async {
            let watcher = Watcher {
                connection: self.target.connect().await.map_err(|error| fail(&[error]))?,
                set,
                settings,
                requires_end_marker: self.require_end_marker,
                lease: self.leader_elect.then_some(self.lease_duration),
                resync: self.resync,
                shutdown_delay: self.shutdown_delay,
                shutdown_timeout: self.shutdown_timeout,
            };
            let listener = TcpListener::bind(self.listen).await.map_err(|error| {
                ended(format!("cannot listen on {}: {error}; choose another address with `--listen`", self.listen))
            })?;
            watcher.run(listener, move || watched.read()).await.map_err(ended)
        });
        // A lookup of the server's name cannot be interrupted, and is not worth waiting for.
        runtime.shutdown_background();
        outcome
    }
}

/// Only our own lines: a library's may quote an answer that holds a Secret.
fn log(format: Format, level: Level) {
    let lines = tracing_subscriber::fmt::layer().with_writer(io::stderr).with_target(false).log_internal_errors(false);
    let lines = match format {
        Format::Json => lines.json().flatten_event(true).with_current_span(false).with_span_list(false).boxed(),
        Format::Text => lines.boxed(),
    };
    tracing_subscriber::registry().with(lines).with(Targets::new().with_target(env!("CARGO_CRATE_NAME"), level)).init();
}
