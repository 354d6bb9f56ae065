//! Declares when an object is applied. `render/graph/` turns these declarations into the one graph that Argo CD's
//! waves, Flux's `dependsOn` and `apply` all read.

/// A step comes after the lower waves of its own custom resource, and of those that its objects name in
/// [`Object::after`](super::Object::after). An object never moves from one step to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// It comes before all workloads, in wave 0.
    Config,
    Named {
        /// It counts from 1, and may change between renders.
        wave: i32,
        /// It never changes, since Flux's folders are named for it.
        name: String,
        /// The steps of one resource that share a group hold one member each. A member restarts only while the
        /// others are ready, and missing members are created together.
        group: Option<String>,
    },
    /// It comes after all named steps. An autoscaler with no metrics yet would hold up any later wave.
    Last,
}

impl Step {
    pub fn named(wave: i32, name: impl Into<String>) -> Step {
        Step::Named { wave, name: name.into(), group: None }
    }

    /// The step of one workload that is a member of its cluster.
    pub fn member(wave: i32, name: impl Into<String>) -> Step {
        Step::Named { wave, name: name.into(), group: Some("members".to_owned()) }
    }

    pub fn name(&self) -> &str {
        match self {
            Step::Config => "config",
            Step::Named { name, .. } => name,
            Step::Last => "last",
        }
    }

    pub fn group(&self) -> Option<&str> {
        if let Step::Named { group, .. } = self { group.as_deref() } else { None }
    }
}
