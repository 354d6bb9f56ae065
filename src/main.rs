//! The `offprint` command.

fn main() -> std::process::ExitCode {
    offprint::run_command_line()
}
