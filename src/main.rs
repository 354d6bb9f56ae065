//! The `offprint` command.

/// Rendering is mostly small allocations, and the first touch of each page of them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    offprint::run_command_line()
}
