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
  offprint watch /git/current/specs --name databases --leader-elect --listen 0.0.0.0:8080";

/// Keeps a cluster in line with the input, by applying it whenever either of them changes
///
/// Each pass is an `apply` that also reverts other people's changes to the fields that offprint sets.
/// If the input is invalid, empty or half-written, it goes on applying the last good version.
///
/// It does not ask the cluster which APIs it serves, so give it `--api-versions`. An `--allow` would
/// hold for every later change, so use the annotation `offprint.dev/allow` instead.
///
/// It exits with 0 on SIGTERM or SIGINT, and with 1 if it cannot start or loses its Lease.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Watch {
    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    applying: Applying,

    /// Elects a leader, so that you can run several watchers
    ///
    /// The leader holds the Lease `offprint-SET` all the time, which also locks out `offprint apply`.
    /// Without this flag, run only one watcher for each `--name`.
    #[arg(long, help_heading = "Watching", verbatim_doc_comment)]
    leader_elect: bool,

    /// How long the other watchers wait before they replace a leader that has stopped answering
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = a_second_to_a_day)]
    #[arg(requires = "leader_elect", help_heading = "Watching")]
    lease_duration: Duration,

    /// The address on which to serve /healthz, /readyz and /metrics
    ///
    /// There is no authentication. With port 0, it picks a free port and logs it.
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:8080", help_heading = "Watching")]
    #[arg(verbatim_doc_comment)]
    listen: SocketAddr,

    /// Ignores a new version of the input unless every YAML file ends with the line `...`
    ///
    /// This protects against a file that was cut off but is still valid YAML.
    #[arg(long, help_heading = "Watching", verbatim_doc_comment)]
    require_end_marker: bool,

    /// How often to apply when nothing seems to have changed
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = a_second_to_a_day, help_heading = "Watching")]
    resync: Duration,

    /// How long to keep working after SIGTERM, while /readyz fails
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = duration, help_heading = "Watching")]
    shutdown_delay: Duration,

    /// How long to wait for a request to finish, once the shutdown delay is over
    #[arg(long, value_name = "DURATION", default_value = "20s", value_parser = duration, help_heading = "Watching")]
    shutdown_timeout: Duration,

    /// The format of the log, which goes to stderr
    #[arg(long, default_value = "json", help_heading = "Watching")]
    log_format: Format,

    /// The lowest level to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info", help_heading = "Watching")]
    log_level: Level,

    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One JSON object on each line
    Json,
    /// Readable text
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
