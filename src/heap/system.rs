//! What the heap asks of Linux, which may refuse any of it. Elsewhere, nothing is asked.

#![cfg_attr(not(target_os = "linux"), expect(unused_variables))]

#[cfg(target_os = "linux")]
use rustix::mm::{Advice, madvise};

pub(super) fn make_huge(start: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no byte.
    let _ = unsafe { madvise(start.cast(), size, Advice::LinuxHugepage) };
}

/// Makes the pages that the first touch would.
pub(super) fn prepare(start: *mut u8, size: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no byte.
    let _ = unsafe { madvise(start.cast(), size, Advice::LinuxPopulateWrite) };
}

/// For a process that runs for long, under a memory limit: no huge pages, even where they are the default.
pub fn stay_small() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}

/// That of `ulimit -v`, in bytes.
pub(super) fn address_limit() -> Option<usize> {
    #[cfg(target_os = "linux")]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return limit.try_into().ok();
    }
    None
}

/// Keeps glibc from reserving 64 MiB for each thread. Call it before there is a second one.
pub(super) fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a number.
    let _ = unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}
