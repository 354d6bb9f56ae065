//! Holds one generated object, with what the passes need to know of it.

use std::sync::atomic::AtomicUsize;

use super::{Fact, Part, Procedure, Step, Task};
use crate::diagnostic::quoted;
use crate::input::{Document, Node, Place};
use crate::k8s::Resource;

/// Fewer objects than this are not worth handing to another core.
pub(crate) const FEWEST_FOR_A_CORE: usize = 32;

pub(crate) struct Object<'a> {
    pub resource: Resource,
    pub step: Step,
    /// Other custom resources of the namespace, as `KIND/NAME`, whose lower waves it waits for.
    pub after: Vec<String>,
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
    /// For a ConfigMap: the images that its files name, each between quotes.
    pub images: Vec<String>,
    pub part: Option<Part>,
    /// It has been counted against the limit of the output.
    pub is_counted: bool,
}

impl<'a> Object<'a> {
    pub fn new(resource: impl Into<Resource>, step: Step, origin: Place<'a>) -> Object<'a> {
        Object {
            resource: resource.into(),
            step,
            after: Vec::new(),
            origin,
            borrowed: Vec::new(),
            facts: Vec::new(),
            guarded: false,
            keeps_name: false,
            shared: false,
            unread: Vec::new(),
            left_out: Vec::new(),
            images: Vec::new(),
            part: None,
            is_counted: false,
        }
    }

    /// The procedure that it is printed for.
    pub fn procedure(&self) -> Option<Procedure> {
        match self.part.as_ref()? {
            Part::Added(procedure) => Some(*procedure),
            Part::Runs(task) => Some(task.procedure),
            Part::OutlastsDrain => None,
        }
    }

    pub fn task(&self) -> Option<&Task> {
        if let Some(Part::Runs(task)) = &self.part { Some(task) } else { None }
    }
}

/// Makes `objects` wait for the lower waves of `others`, as a warehouse waits for its cluster.
pub(crate) fn following<'a, 'd>(
    others: impl IntoIterator<Item = &'d Document>,
    mut objects: Vec<Object<'a>>,
) -> Vec<Object<'a>> {
    let others: Vec<String> = others.into_iter().map(Document::kind_and_name).collect();
    for object in objects.iter_mut().filter(|object| object.step != Step::Config) {
        object.after.extend_from_slice(&others);
    }
    objects
}

/// An object on its way through the passes.
pub(crate) struct Generated<'a> {
    pub object: Object<'a>,
    /// The custom resource that it came from.
    pub document: &'a Document,
    /// The name of its pods' main container, which is the first until a patch adds another.
    pub container: String,
    /// The patches that changed it, for tracing an error back.
    pub patches: Vec<Node>,
    /// How often the spec has been searched for one of its names.
    pub searches: AtomicUsize,
}

impl<'a> Generated<'a> {
    pub fn new(object: Object<'a>, document: &'a Document) -> Generated<'a> {
        let first = object.resource.pod().and_then(|pod| pod.containers.first());
        let container = first.map(|container| container.name.clone()).unwrap_or_default();
        Generated { object, document, container, patches: Vec::new(), searches: AtomicUsize::new(0) }
    }

    /// ``StatefulSet `name` ``, for messages.
    pub fn title(&self) -> String {
        format!("{} {}", self.object.resource.kind(), quoted(self.object.resource.name()))
    }
}
