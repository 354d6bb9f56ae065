//! Work on a long list, spread over the cores. The result is the same with any number of threads.
//! A short list starts none, and a process that may have no more does the work itself.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// `work` on each of `runs`, such as the chunks of a slice, with the results in their order.
pub(crate) fn by_runs<I: Send, R: Send>(
    runs: impl ExactSizeIterator<Item = I> + Send,
    work: impl Fn(I) -> R + Sync,
) -> Vec<R> {
    let threads = match runs.len() {
        0..=3 => return runs.map(work).collect(),
        count => thread::available_parallelism().map_or(1, usize::from).min(count / 2),
    };
    let queue = Mutex::new(runs.enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || std::iter::from_fn(next).map(|(index, run)| (index, work(run))).collect::<Vec<_>>();
    let mut done = thread::scope(|scope| {
        // As much stack as the main thread has: trees are walked by recursion.
        let spawn = |_| thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, drain).ok();
        let others: Vec<_> = (1..threads).map_while(spawn).collect();
        let mut done = drain();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
