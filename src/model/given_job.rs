//! Lets a system claim a Job of the user's that its workload cannot get ready without.

use std::collections::BTreeMap;

use super::annotations::{self, ARGO_WAVE};
use super::{Object, Report, Step};
use crate::input::{Document, Input};

/// The generated workloads, with their patches, by namespace and name.
pub(crate) type Workloads<'a, 'r> = BTreeMap<(&'r str, &'r str), &'r Object<'a>>;

/// What a system has at hand while it looks at a Job that is passed through.
pub(crate) struct GivenJob<'a, 'r> {
    pub document: &'a Document,
    pub input: &'a Input,
    pub workloads: &'r Workloads<'a, 'r>,
    pub report: &'r mut Report,
}

/// A system's answer that the Job belongs in one of its steps.
pub(crate) struct NeededJob<'a> {
    /// The custom resource whose step it is.
    pub owner: &'a Document,
    pub step: Step,
    /// The step's, unless a patch has given the workload another.
    pub wave: i32,
    /// A second run would fail.
    pub runs_once: bool,
}

impl<'a> NeededJob<'a> {
    pub fn beside(workload: &Object<'_>, owner: &'a Document, runs_once: bool) -> NeededJob<'a> {
        let patched = workload.resource.metadata().annotations.as_ref().and_then(|all| all.get(ARGO_WAVE));
        let wave = match (patched, &workload.step) {
            (None, Step::Named { wave, .. }) => *wave,
            _ => annotations::wave(patched.map(String::as_str)),
        };
        NeededJob { owner, step: workload.step.clone(), wave, runs_once }
    }
}
