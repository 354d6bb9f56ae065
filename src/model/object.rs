//! One generated object, with what the passes need to know of it.

use super::Fact;
use crate::input::Place;
use crate::k8s::Resource;

/// When an object is applied. An object never moves from one step to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// Before all workloads: wave 0.
    Config,
    /// `wave` counts from 1 and may change between renders. `name` may not.
    Named { wave: i32, name: String },
    /// After every system's steps. An autoscaler with no metrics yet would hold up any later wave.
    Last,
}

impl Step {
    pub fn named(wave: i32, name: impl Into<String>) -> Step {
        Step::Named { wave, name: name.into() }
    }

    pub fn name(&self) -> &str {
        match self {
            Step::Config => "config",
            Step::Named { name, .. } => name,
            Step::Last => "last",
        }
    }
}

pub(crate) struct Object<'a> {
    pub resource: Resource,
    pub step: Step,
    /// The part of the custom resource that it was made from. Errors are traced back into it.
    pub origin: Place<'a>,
    /// What else it has values from, such as other documents, for tracing errors. The first are searched first.
    pub borrowed: Vec<Place<'a>>,
    /// For a workload: what a change to it can endanger.
    pub facts: Vec<Fact>,
    /// Never to be pruned. Claims, and workloads that take claims with them, are so in any case.
    pub guarded: bool,
    /// For a Job: the user chose its name, so that gets no hash.
    pub keeps_name: bool,
    /// Several custom resources may make it. It is printed once, and a RoleBinding gets the subjects of all.
    pub shared: bool,
    /// Keys, by ConfigMap, that the pods mount and whose change needs no restart.
    pub unread: Vec<(String, &'static str)>,
    /// Other objects, as `KIND/NAME`, that are left out while this one is as it is. A patch may name them.
    pub left_out: Vec<String>,
}

impl<'a> Object<'a> {
    pub fn new(resource: impl Into<Resource>, step: Step, origin: Place<'a>) -> Object<'a> {
        Object {
            resource: resource.into(),
            step,
            origin,
            borrowed: Vec::new(),
            facts: Vec::new(),
            guarded: false,
            keeps_name: false,
            shared: false,
            unread: Vec::new(),
            left_out: Vec::new(),
        }
    }
}
