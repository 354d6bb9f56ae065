//! Work on a long list, spread over the cores. The result is the same with any number of threads.
//! A short list starts none, and a process that may have no more does the work itself.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

/// Asking reads several files. More than 16 gain little, and the stack of each takes address space.
static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(16));

/// `work` on each of `items`, with the results in their order. A thread takes `run` items at a
/// time, and is started only for two runs or more.
pub(crate) fn map<I: Send, R: Send>(
    items: impl ExactSizeIterator<Item = I> + Send,
    run: usize,
    work: impl Fn(I) -> R + Sync,
) -> Vec<R> {
    let most_threads = items.len() / (2 * run);
    if most_threads < 2 {
        return items.map(work).collect();
    }
    map_on(most_threads.min(*CORES), items, run, work)
}

/// As [`map`], on up to `threads` threads however many cores there are: for a few long tasks, or ones that wait.
pub(crate) fn map_on<I: Send, R: Send>(
    threads: usize,
    items: impl ExactSizeIterator<Item = I> + Send,
    run: usize,
    work: impl Fn(I) -> R + Sync,
) -> Vec<R> {
    let count = items.len();
    let queue = Mutex::new((0, items));
    let done = Mutex::new(Vec::new());
    on_threads(threads.min(count), &|| {
        loop {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            let (number, taken): (usize, Vec<I>) = (queue.0, queue.1.by_ref().take(run).collect());
            queue.0 += 1;
            drop(queue);
            if taken.is_empty() {
                break;
            }
            let results: Vec<R> = taken.into_iter().map(&work).collect();
            done.lock().unwrap_or_else(PoisonError::into_inner).push((number, results));
        }
    });
    let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_unstable_by_key(|(number, _)| *number);
    let mut results = Vec::with_capacity(count);
    done.into_iter().for_each(|(_, some)| results.extend(some));
    results
}

/// This thread is one of them.
fn on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    let ours = processor::current();
    let beside = || {
        processor::leave(ours);
        work();
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // As much stack as the main thread has: trees are walked by recursion.
            let _ = thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, beside);
        }
        thread::yield_now();
        work();
    });
}

/// Linux may queue a new thread behind its parent, beside an idle core, until its next tick. That is up to 4 ms,
/// and longer than most of our lists take. So the parent yields, and the thread moves itself.
#[cfg(target_os = "linux")]
mod processor {
    pub use rustix::thread::sched_getcpu as current;
    use rustix::thread::{sched_getaffinity, sched_setaffinity};

    pub fn leave(taken: usize) {
        if let Some(allowed) = sched_getaffinity(None).ok().filter(|_| current() == taken) {
            let mut others = allowed;
            others.unset(taken);
            let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod processor {
    pub fn current() -> usize {
        0
    }

    pub fn leave(_: usize) {}
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    #[test]
    fn results_keep_their_order_when_threads_take_turns() {
        // No thread gets past an item until the two others have one, so none can take two in a row.
        let together = Barrier::new(3);
        let results = super::map_on(3, 0..60_u32, 1, |item| {
            together.wait();
            item * 2
        });
        assert_eq!(results, Vec::from_iter((0..120).step_by(2)));
    }
}
