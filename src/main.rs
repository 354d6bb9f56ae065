//! The `offprint` command.

#![warn(clippy::undocumented_unsafe_blocks)]

mod heap;

#[global_allocator]
static ALLOCATOR: heap::Heap = heap::Heap;

/// They wait for a cluster, maybe for months, and need an allocator that gives memory back.
const LONG_RUNNING: [&str; 4] = ["apply", "status", "adopt", "watch"];

/// Dependencies use it, off the path of a render. It is all that the program would load glibc's `libm` for.
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
// SAFETY: this is what C means by that name.
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}

fn main() -> std::process::ExitCode {
    let runs_long = std::env::args_os().nth(1).is_some_and(|command| LONG_RUNNING.iter().any(|it| command == *it));
    if runs_long {
        heap::stay_small();
    }
    // On some other systems, a thread's own variables come from the allocator.
    if cfg!(any(target_os = "linux", target_os = "macos")) && !runs_long {
        heap::open();
    }
    offprint::run_command_line()
}
