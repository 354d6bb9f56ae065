//! Parses the command line and runs a command. Only this folder touches arguments, files, the environment, stdout and
//! exit codes.

#[cfg(feature = "cluster")]
mod adopt;
#[cfg(feature = "cluster")]
mod apply;
mod argocd;
mod builds;
mod check;
mod completions;
#[cfg(feature = "cluster")]
mod connection;
#[cfg(feature = "cluster")]
mod delete;
mod diff;
mod explain;
mod files;
mod flags;
mod flux;
#[cfg(all(test, feature = "cluster"))]
mod generated_pages;
#[cfg(feature = "cluster")]
mod guard;
mod helm;
mod images;
mod init;
mod inputs;
#[cfg(feature = "cluster")]
mod jobs;
mod krm;
#[cfg(feature = "cluster")]
mod progress;
mod project;
mod render;
mod revision;
mod schema;
mod secrets;
mod selection;
mod sides;
#[cfg(feature = "cluster")]
mod status;
mod streams;
mod tree;
#[cfg(feature = "cluster")]
mod watch;
#[cfg(feature = "cluster")]
mod watched;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  offprint init starrocks > cluster.yaml
  offprint check cluster.yaml
  offprint render cluster.yaml

Exit status: 0 success, 1 bad input or failure, 2 wrong command line, 3 `diff --fail-on` matched.";

/// More gain little, and each takes time to start and address space for its stack.
const MOST_THREADS: usize = 8;

/// Prints the plain Kubernetes objects that a database operator would create, offline.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Render),
    Check(check::Check),
    Diff(diff::Diff),
    Secrets(secrets::Secrets),
    #[cfg(feature = "cluster")]
    Apply(apply::Apply),
    #[cfg(feature = "cluster")]
    Status(status::Status),
    #[cfg(feature = "cluster")]
    Delete(delete::Delete),
    #[cfg(feature = "cluster")]
    Adopt(adopt::Adopt),
    #[cfg(feature = "cluster")]
    Watch(watch::Watch),
    #[cfg(feature = "cluster")]
    Guard(guard::Guard),
    #[cfg(feature = "cluster")]
    GrowDisks(jobs::GrowDisks),
    #[cfg(feature = "cluster")]
    Unstick(jobs::Unstick),
    Init(init::Init),
    Explain(explain::Explain),
    Schema(schema::Schema),
    Images(images::Images),
    Argocd(argocd::Argocd),
    Krm(krm::Krm),
    Completions(completions::Completions),
}

/// Why a command ends with a status other than 0. It has already said what is wrong.
#[derive(Clone, Copy)]
enum Exit {
    Failure = 1,
    Usage = 2,
    /// `diff --fail-on`
    Matched = 3,
}

/// Runs the command that the process's arguments name. Not part of the library's API.
pub fn run() -> ExitCode {
    let command = Arguments::parse().command;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if let Err(error) = rayon::ThreadPoolBuilder::new().num_threads(cores.min(MOST_THREADS)).build_global() {
        streams::tell(&format!("error: cannot start a thread: {error}\n"));
        return ExitCode::from(Exit::Failure as u8);
    }
    let outcome = match command {
        Command::Render(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Diff(command) => command.run(),
        Command::Secrets(command) => command.run(),
        #[cfg(feature = "cluster")]
        Command::Apply(command) => command.run(),
        #[cfg(feature = "cluster")]
        Command::Status(command) => command.run(),
        #[cfg(feature = "cluster")]
        Command::Delete(command) => command.run(),
        #[cfg(feature = "cluster")]
        Command::Adopt(command) => command.run(),
        #[cfg(feature = "cluster")]
        Command::Watch(command) => command.run(),
        #[cfg(feature = "cluster")]
        Command::Guard(command) => command.run(),
        #[cfg(feature = "cluster")]
        Command::GrowDisks(command) => command.run(),
        #[cfg(feature = "cluster")]
        Command::Unstick(command) => command.run(),
        Command::Init(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Schema(command) => command.run(),
        Command::Images(command) => command.run(),
        Command::Argocd(command) => command.run(),
        Command::Krm(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    outcome.map_or_else(|exit| ExitCode::from(exit as u8), |()| ExitCode::SUCCESS)
}
