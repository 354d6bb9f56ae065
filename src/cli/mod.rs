//! The command line: the only place for arguments, files, the environment, stdout and exit codes.

mod check;
mod files;
mod init;
mod inputs;
mod render;
mod schema;
mod secrets;
mod streams;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Prints the plain Kubernetes objects that a database operator would create, offline.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 bad input or failure, 2 wrong usage.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Render),
    Check(check::Check),
    Init(init::Init),
    Secrets(secrets::Secrets),
    Schema(schema::Schema),
}

/// Why a command ends with a status other than 0. It has already said what is wrong.
#[derive(Clone, Copy)]
enum Exit {
    Failure = 1,
    Usage = 2,
}

/// Runs the command that the process's arguments name. Not part of the library's API.
pub fn run() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Render(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Init(command) => command.run(),
        Command::Secrets(command) => command.run(),
        Command::Schema(command) => command.run(),
    };
    outcome.map_or_else(|exit| ExitCode::from(exit as u8), |()| ExitCode::SUCCESS)
}
