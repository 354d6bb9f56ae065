//! Adds the procedures that talk to Kubernetes and know no database. They run offprint's own image.

use std::collections::BTreeSet;

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Container, PersistentVolumeClaim};
use k8s_openapi::api::rbac::v1::PolicyRule;

use crate::input::Document;
use crate::k8s::pod::container;
use crate::k8s::rbac::rule;
use crate::k8s::{Resource, items, list, words};
use crate::model::procedure::job_spec;
use crate::model::{Generated, Object, Part, Procedure, Step, Task, Turn};
use crate::render::own_pods;

/// The objects of one resource, and the image to run.
pub(super) struct Cluster<'a, 'r> {
    pub objects: &'r [Generated<'a>],
    pub document: &'a Document,
    pub image: &'r str,
}

impl<'a> Cluster<'a, '_> {
    pub fn objects_of(&self, procedure: Procedure) -> Vec<Generated<'a>> {
        let objects = match procedure {
            Procedure::GrowDisks => self.grow_disks(),
            Procedure::Unstick => self.unstick(),
            _ => Vec::new(),
        };
        objects.into_iter().map(|object| Generated::new(object, self.document)).collect()
    }

    fn own(&self) -> impl Iterator<Item = &Object<'a>> {
        self.objects.iter().map(|one| &one.object).filter(|it| it.resource.namespace() == self.document.namespace)
    }

    /// Resources of different kinds may have one name.
    fn name(&self, ending: &str) -> String {
        format!("{}-{}-{ending}", self.document.name, self.document.kind.to_lowercase())
    }

    fn grow_disks(&self) -> Vec<Object<'a>> {
        let (mut disks, mut sets) = (Vec::new(), Vec::new());
        for Object { resource, .. } in self.own() {
            if let Resource::PersistentVolumeClaim(claim) = resource {
                disks.extend(sized(claim));
            }
            let templates = resource.claim_templates().iter().filter_map(sized);
            disks.extend(templates.map(|template| format!("{}/{template}", resource.name())));
            sets.extend((!resource.claim_templates().is_empty()).then(|| resource.name()));
        }
        if disks.is_empty() {
            return Vec::new();
        }
        let mut rules = vec![rule("", "persistentvolumeclaims", &["get", "list", "patch"])];
        rules.extend((!sets.is_empty()).then(|| on_stateful_sets(&sets, &["get", "delete", "create", "patch"])));
        let (procedure, name) = (Procedure::GrowDisks, self.name(Procedure::GrowDisks.name()));
        let mut objects = self.rights(procedure, rules);
        let step = Step::named(0, procedure.metadata(&name, "").name.unwrap_or_default());
        objects.push(self.job(&name, step, disks, Task::new(procedure, "", Vec::new())));
        objects
    }

    /// Each Job is in the step of its StatefulSets, which that step waits for in vain.
    fn unstick(&self) -> Vec<Object<'a>> {
        let sets = Vec::from_iter(self.own().filter(|object| can_get_stuck(&object.resource)));
        if sets.is_empty() {
            return Vec::new();
        }
        let names = Vec::from_iter(sets.iter().map(|set| set.resource.name()));
        let rules = vec![rule("", "pods", &["list", "delete"]), on_stateful_sets(&names, &["get"])];
        let mut objects = self.rights(Procedure::Unstick, rules);
        for step in BTreeSet::from_iter(sets.iter().map(|set| set.step.name())) {
            let of_step = Vec::from_iter(sets.iter().filter(|set| set.step.name() == step));
            let names = Vec::from_iter(of_step.iter().map(|set| set.resource.name().to_owned()));
            let task = Task { turn: Turn::First, ..Task::new(Procedure::Unstick, "", names.clone()) };
            let job = self.job(&self.name(&format!("unstick-{step}")), of_step[0].step.clone(), names, task);
            objects.push(Object { after: of_step[0].after.clone(), ..job });
        }
        objects
    }

    fn rights(&self, procedure: Procedure, rules: Vec<PolicyRule>) -> Vec<Object<'a>> {
        let metadata = procedure.metadata(&self.name(procedure.name()), &self.document.namespace);
        own_pods::rights(metadata, rules).map(|it| procedure.object(it, Step::Config, self.document.place())).into()
    }

    fn job(&self, name: &str, step: Step, arguments: Vec<String>, task: Task) -> Object<'a> {
        let (procedure, namespace) = (task.procedure, self.document.namespace.as_str());
        let main = Container {
            command: words(["offprint", procedure.name(), "--namespace", namespace]),
            args: list(arguments),
            ..container(procedure.name(), self.image)
        };
        let pulls = self.own().filter_map(|it| it.resource.pod()).flat_map(|pod| items(&pod.image_pull_secrets));
        let account = procedure.metadata(&self.name(procedure.name()), namespace).name.unwrap_or_default();
        let mut spec = job_spec(procedure, own_pods::pod(main, &account, &pulls.map(|it| &*it.name).collect()));
        spec.active_deadline_seconds = Some(600);
        let ([labels, annotations], marks) =
            (own_pods::outside_meshes(), spec.template.metadata.get_or_insert_default());
        marks.labels.get_or_insert_default().extend(labels);
        marks.annotations = Some(annotations);
        let job = Job { metadata: procedure.metadata(name, namespace), spec: Some(spec), status: None };
        Object { part: Some(Part::Runs(Box::new(task))), ..Object::new(job, step, self.document.place()) }
    }
}

/// `NAME=SIZE`
fn sized(claim: &PersistentVolumeClaim) -> Option<String> {
    let size = claim.spec.as_ref()?.resources.as_ref()?.requests.as_ref()?.get("storage")?;
    Some(format!("{}={}", claim.metadata.name.as_ref()?, size.0))
}

fn on_stateful_sets(names: &[&str], verbs: &[&str]) -> PolicyRule {
    PolicyRule { resource_names: words(names.iter().copied()), ..rule("apps", "statefulsets", verbs) }
}

/// Under `OrderedReady`, Kubernetes waits for a pod that never gets ready, even once its template is taken back.
fn can_get_stuck(resource: &Resource) -> bool {
    let Resource::StatefulSet(set) = resource else { return false };
    set.spec.as_ref().is_some_and(|spec| {
        let strategy = spec.update_strategy.as_ref().and_then(|it| it.type_.as_deref());
        spec.pod_management_policy.as_deref() != Some("Parallel") && strategy != Some("OnDelete")
    })
}
