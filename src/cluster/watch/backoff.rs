//! Sets how long the watcher waits before it tries again.

use std::time::Duration;

use backon::{BackoffBuilder as _, ExponentialBackoff, ExponentialBuilder};

/// Each wait is between half of its length and all of it, so that watchers which one outage stopped do not all come
/// back at once.
pub(super) struct Backoff {
    builder: ExponentialBuilder,
    waits: ExponentialBackoff,
}

impl Backoff {
    /// It doubles from a second.
    pub fn up_to(longest: Duration) -> Backoff {
        Backoff::between(Duration::from_secs(1), longest)
    }

    fn between(first: Duration, longest: Duration) -> Backoff {
        // backon's jitter adds up to as much again.
        let builder = ExponentialBuilder::new().with_min_delay(first / 2).with_max_delay(longest / 2);
        let builder = builder.with_jitter().without_max_times();
        Backoff { builder, waits: builder.build() }
    }

    pub fn wait(&mut self) -> Duration {
        self.waits.next().expect("it has no last try")
    }

    pub fn reset(&mut self) {
        self.waits = self.builder.build();
    }
}

pub(super) fn jittered(full: Duration) -> Duration {
    Backoff::between(full, full).wait()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn waits_double_up_to_the_limit_and_differ() {
        let mut backoff = Backoff::up_to(Duration::from_secs(10));
        for full in [1, 2, 4, 8, 10, 10].map(Duration::from_secs) {
            assert!((full / 2..=full).contains(&backoff.wait()));
        }
        assert!((0..20).map(|_| backoff.wait()).collect::<BTreeSet<_>>().len() > 10);
        backoff.reset();
        assert!(backoff.wait() <= Duration::from_secs(1));
    }
}
