//! The allocator of a command that ends in milliseconds, where most of the cost of memory is its first touch.
//!
//! It packs blocks of all sizes side by side in one region of huge pages, so one cluster takes a single page fault. A
//! freed block waits for the next request of its size on the thread that freed it. It is never given back, and is lost
//! when that thread ends. The system's allocator serves whatever is large, or comes when the region is full or not open.
//!
//! This is the binary's module, and has the project's only `unsafe` blocks.

mod system;
#[cfg(test)]
mod tests;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, null_mut};
use std::sync::Once;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

pub use system::stay_small;

/// Of address space, which takes memory a huge page at a time. It holds some 4,000 clusters.
const LARGEST_REGION: usize = if cfg!(test) { 8 << 20 } else { 1 << 30 };
const HUGE_PAGE: usize = 2 << 20;
/// Every block's size and address are multiples of this.
const GRAIN: usize = 16;
const LARGEST: usize = 1 << 20;
/// What a thread takes of the region at a time, to cut small blocks from.
const STRIP: usize = 64 << 10;

static START: AtomicPtr<u8> = AtomicPtr::new(null_mut());
/// Zero until [`open`], which sets `START` first.
static SIZE: AtomicUsize = AtomicUsize::new(0);
/// How much of the region is handed out.
static TAKEN: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    // It has no destructor, so it is there for as long as its thread runs, and using it allocates nothing.
    static STOCK: Stock = const {
        Stock { strip: Cell::new(null_mut()), left: Cell::new(0), freed: [const { Cell::new(null_mut()) }; Class::COUNT] }
    };
}

/// The blocks that one thread may hand out.
struct Stock {
    strip: Cell<*mut u8>,
    left: Cell<usize>,
    /// For each class, a list in which each block starts with the address of the next.
    freed: [Cell<*mut u8>; Class::COUNT],
}

/// Requests that get blocks of one size: a class for each grain up to 1 KiB, and then eight for each doubling.
#[derive(Clone, Copy, PartialEq)]
struct Class {
    index: usize,
    size: usize,
}

impl Class {
    const COUNT: usize = Class::of(LARGEST).index + 1;

    const fn of(wanted: usize) -> Class {
        if wanted <= 1 << 10 {
            let grains = wanted.div_ceil(GRAIN);
            return Class { index: grains, size: grains * GRAIN };
        }
        let step = (wanted - 1).ilog2() as usize - 3;
        let steps = ((wanted - 1) >> step) + 1;
        Class { index: step * 8 + steps, size: steps << step }
    }
}

/// If the system has no region to give, the heap stays as it is.
pub fn open() {
    // Blocks are told by their address, so there is only ever one region.
    static OPENED: Once = Once::new();
    OPENED.call_once(|| {
        system::share_one_arena();
        // Under a limit, most of the address space is left for large blocks and for stacks.
        let size = system::address_limit().map_or(LARGEST_REGION, |limit| LARGEST_REGION.min(limit / 4));
        let Ok(layout) = Layout::array::<u8>(size + HUGE_PAGE) else { return };
        // SAFETY: the size is not zero.
        let all = unsafe { System.alloc(layout) };
        if !all.is_null() {
            let start = all.map_addr(|address| address.next_multiple_of(HUGE_PAGE));
            system::make_huge(start, size);
            START.store(start, Relaxed);
            SIZE.store(size, Release);
        }
    });
}

/// `size` bytes of the region that nobody has had.
fn take(size: usize) -> Option<*mut u8> {
    let (most, start) = (SIZE.load(Acquire), START.load(Relaxed));
    #[allow(deprecated, reason = "Rust 1.89 lacks its new name")]
    let taken = TAKEN.fetch_update(Relaxed, Relaxed, |taken| Some(taken + size).filter(|end| *end <= most)).ok()?;
    let page = (taken + size) / HUGE_PAGE;
    // Threads that meet a new page together would each clear one, so a heap that keeps growing has the next one ready.
    if page > 1 && page > taken / HUGE_PAGE && (page + 2) * HUGE_PAGE <= most {
        system::prepare(start.wrapping_add((page + 1) * HUGE_PAGE), HUGE_PAGE);
    }
    Some(start.wrapping_add(taken))
}

/// If `block` is of the region, a pointer to it that is good for all of its class's size.
#[inline]
fn in_region(block: *mut u8) -> Option<*mut u8> {
    let (size, start) = (SIZE.load(Acquire), START.load(Relaxed));
    (block.addr().wrapping_sub(start.addr()) < size).then(|| start.with_addr(block.addr()))
}

impl Stock {
    #[inline]
    fn block(&self, Class { index, size }: Class) -> Option<*mut u8> {
        let block = self.freed[index].get();
        if !block.is_null() {
            // SAFETY: `keep` wrote an address there, and nobody has had the block since.
            self.freed[index].set(unsafe { block.cast::<*mut u8>().read() });
            return Some(block);
        }
        self.left.set(self.left.get().checked_sub(size)?);
        Some(self.strip.replace(self.strip.get().wrapping_add(size)))
    }

    /// For when [`Stock::block`] has none.
    fn new_block(&self, class: Class) -> Option<*mut u8> {
        if class.size > STRIP / 8 {
            return take(class.size);
        }
        self.strip.set(take(STRIP)?);
        self.left.set(STRIP);
        self.block(class)
    }

    /// # Safety
    /// `block` was given for this class, on any thread, and is no longer used.
    #[inline]
    unsafe fn keep(&self, block: *mut u8, class: Class) {
        // SAFETY: a block is at least a grain long, and aligned to one.
        unsafe { block.cast::<*mut u8>().write(self.freed[class.index].replace(block)) };
    }
}

/// Only for a request that the region can serve.
#[inline(always)]
fn with_stock(layout: Layout, find: impl FnOnce(&Stock, Class) -> Option<*mut u8>) -> Option<*mut u8> {
    let suits = layout.size() <= LARGEST && layout.align() <= GRAIN && SIZE.load(Relaxed) > 0;
    if suits { STOCK.with(|stock| find(stock, Class::of(layout.size()))) } else { None }
}

/// # Safety
/// The size is not zero.
#[cold]
#[inline(never)]
unsafe fn from_afar(layout: Layout) -> *mut u8 {
    // SAFETY: that is all that `System` asks.
    with_stock(layout, Stock::new_block).unwrap_or_else(|| unsafe { System.alloc(layout) })
}

pub struct Heap;

// SAFETY: `take` hands out each byte of the region once. From then on, a block is either in use or in one thread's list
// for its class, which `dealloc` finds again from the size that it is given. No method is inlined: a `Box` in the caller
// promises that no other pointer reaches its block, and ours come from `START`.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = with_stock(layout, Stock::block);
        // SAFETY: the caller's promise is the same.
        block.unwrap_or_else(|| unsafe { from_afar(layout) })
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match in_region(block) {
            // SAFETY: it was given for this layout, or for one of the same class.
            Some(block) => STOCK.with(|stock| unsafe { stock.keep(block, Class::of(layout.size())) }),
            // SAFETY: all other blocks are from `System`.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match in_region(old) {
            // SAFETY: as in `dealloc`.
            None => unsafe { System.realloc(old, layout, size) },
            Some(same) if Class::of(size) == Class::of(layout.size()) => same,
            // SAFETY: the caller promises that `size` makes a layout. Two blocks in use do not overlap.
            Some(_) => unsafe {
                let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !new.is_null() {
                    ptr::copy_nonoverlapping(old, new, size.min(layout.size()));
                    self.dealloc(old, layout);
                }
                new
            },
        }
    }
}
