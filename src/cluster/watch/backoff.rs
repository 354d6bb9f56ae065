//! How long to wait before trying again.

use std::time::Duration;

/// Doubles up to a limit. Each wait is between half of that and all of it, so that watchers which
/// one outage stopped do not all come back at once.
pub(super) struct Backoff {
    longest: Duration,
    next: Duration,
}

const FIRST: Duration = Duration::from_secs(1);

impl Backoff {
    pub fn up_to(longest: Duration) -> Backoff {
        Backoff { longest, next: FIRST }
    }

    pub fn wait(&mut self) -> Duration {
        let wait = jittered(self.next);
        self.next = (self.next * 2).min(self.longest);
        wait
    }

    pub fn reset(&mut self) {
        self.next = FIRST;
    }
}

pub(super) fn jittered(full: Duration) -> Duration {
    let share = f64::from(getrandom::u32().unwrap_or(u32::MAX)) / f64::from(u32::MAX);
    full.mul_f64(0.5 + share / 2.0)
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
        assert!(backoff.wait() <= FIRST);
    }
}
