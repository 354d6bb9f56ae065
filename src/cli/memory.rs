//! When the heap takes huge pages. They make a fleet a quarter faster, and would add half to one cluster's memory.
//!
//! The allocator asks for them before `main` begins. So they are refused at once, and allowed again for a large input.

use std::sync::atomic::{AtomicBool, Ordering};

/// Of input: some 30 clusters.
const LARGE: usize = 64 << 10;

/// Whether we are the ones who refused them, and may take that back.
static MAY_ALLOW: AtomicBool = AtomicBool::new(false);

pub(super) fn start_small() {
    MAY_ALLOW.store(allow_huge_pages(false), Ordering::Relaxed);
}

/// For a process that runs for long, under a memory limit.
#[cfg(feature = "cluster")]
pub(super) fn stay_small() {
    MAY_ALLOW.store(false, Ordering::Relaxed);
}

pub(super) fn prepare_for(input_bytes: usize) {
    if input_bytes >= LARGE && MAY_ALLOW.swap(false, Ordering::Relaxed) {
        allow_huge_pages(true);
    }
}

/// Returns whether that is a change.
#[cfg(target_os = "linux")]
fn allow_huge_pages(allow: bool) -> bool {
    use rustix::thread::{disable_transparent_huge_pages, transparent_huge_pages_are_disabled};
    transparent_huge_pages_are_disabled() == Ok(allow) && disable_transparent_huge_pages(!allow).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn allow_huge_pages(_: bool) -> bool {
    false
}
