//! Holds the watcher's readiness and its metrics.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

/// How a pass ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Synced,
    Interrupted,
    Failed,
}

impl Ending {
    fn label(self) -> [(&'static str, &'static str); 1] {
        let name = match self {
            Ending::Synced => "synced",
            Ending::Interrupted => "interrupted",
            Ending::Failed => "failed",
        };
        [("result", name)]
    }
}

pub(super) struct Health {
    pub has_reached_server: AtomicBool,
    pub is_stopping: AtomicBool,
    pub leader: Gauge,
    pub input_valid: Gauge,
    pub synced: Gauge,
    pub objects: Gauge,
    pub drifts: Counter,
    pub writes: Counter,
    pub rollouts: Counter,
    pub watch_errors: Counter,
    pub watches_down: Gauge,
    passes: Family<[(&'static str, &'static str); 1], Counter>,
    pass_duration: Histogram,
    last_synced: Gauge,
    registry: Registry,
}

impl Health {
    pub fn new(set: &str) -> Health {
        let mut registry =
            Registry::with_prefix_and_labels("offprint", [("set".into(), set.to_owned().into())].into_iter());
        let all = &mut registry;
        let pass_duration = Histogram::new(exponential_buckets(0.05, 4.0, 9));
        all.register("pass_duration_seconds", "How long a pass took, with its waits", pass_duration.clone());
        let health = Health {
            has_reached_server: AtomicBool::new(false),
            is_stopping: AtomicBool::new(false),
            leader: add(all, "leader", "Whether this process is the one that applies"),
            input_valid: add(all, "input_valid", "Whether the input, as it is now, can be used"),
            synced: add(all, "synced", "Whether the last good input is applied and ready"),
            objects: add(all, "objects", "Objects in the last good input"),
            drifts: add(all, "drifts", "Changes that others made to the set's objects"),
            writes: add(all, "writes", "Objects that were applied or pruned"),
            rollouts: add(all, "rollouts", "Rollouts that were begun"),
            watch_errors: add(all, "watch_errors", "Times that following the live objects failed"),
            watches_down: add(all, "watches_down", "Watches that have failed, and are not back yet"),
            passes: add(all, "passes", "Passes over the set, by how they ended"),
            last_synced: add(all, "last_synced_timestamp_seconds", "When a pass last succeeded"),
            pass_duration,
            registry,
        };
        // A series that is absent until the first failure would hide that failure from `rate`.
        for ending in [Ending::Synced, Ending::Interrupted, Ending::Failed] {
            health.passes.get_or_create(&ending.label()).inc_by(0);
        }
        health
    }

    pub fn count_pass(&self, ending: Ending, took: Duration) {
        self.passes.get_or_create(&ending.label()).inc();
        self.pass_duration.observe(took.as_secs_f64());
        self.synced.set((ending == Ending::Synced && self.watches_down.get() == 0).into());
        if ending == Ending::Synced {
            self.last_synced.set(SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as i64));
        }
    }

    /// A failing cluster is no reason: a Service would then stop showing the metrics that tell of it.
    /// Nor is standing by, or a Deployment could never replace its leader.
    pub fn why_not_ready(&self) -> Option<&'static str> {
        let reasons = [
            (self.is_stopping.load(Ordering::Relaxed), "stopping"),
            (self.objects.get() == 0, "no good input yet"),
            (!self.has_reached_server.load(Ordering::Relaxed), "the API server has not answered yet"),
            (self.watches_down.get() > 0, "the live objects cannot be followed"),
        ];
        reasons.into_iter().find_map(|(holds, why)| holds.then_some(why))
    }

    pub fn metrics(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a string takes any text");
        text
    }
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}
