//! Adds the Job that runs `offprint guard` before Argo CD or Flux changes anything, with its account and a copy of
//! the objects to compare. Each namespace that has a generated workload gets one.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::batch::v1::Job;
use k8s_openapi::api::core::v1::{Container, Pod, PodSpec};
use k8s_openapi::api::rbac::v1::PolicyRule;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use sha2::{Digest, Sha256};

use super::dispatch::{self, Route};
use super::own_pods::{self, IMAGE};
use super::policy::Policy;
use super::{Item, delivery, order};
use crate::diagnostic::{Problem, codes};
use crate::input::{Document, Input, Node};
use crate::k8s::names::tag;
use crate::k8s::pod::{config_map_volume, container, cpu_and_memory, read_only};
use crate::k8s::rbac::rule;
use crate::k8s::{Id, Resource, ScriptJob, config_map, list, metadata, overlaid, strings, words};
use crate::model::annotations::{
    self, ARGO_HOOK, ARGO_HOOK_DELETE_POLICY, ARGO_WAVE, CONFIG_HASH, FLUX_FORCE, PROCEDURE,
};
use crate::model::{Allowance, Generated, Object, Options, Report, Step};

/// The value of its objects' label, and the name of its folder in a Flux tree.
pub(crate) const NAME: &str = "guard";

/// The group, kind and resource of all that a danger depends on, less Secrets.
pub(crate) const COMPARED: [(&str, &str, &str); 10] = [
    ("", "ConfigMap", "configmaps"),
    ("", "PersistentVolumeClaim", "persistentvolumeclaims"),
    ("", "Service", "services"),
    ("apps", "DaemonSet", "daemonsets"),
    ("apps", "Deployment", "deployments"),
    ("apps", "StatefulSet", "statefulsets"),
    ("autoscaling", "HorizontalPodAutoscaler", "horizontalpodautoscalers"),
    ("batch", "CronJob", "cronjobs"),
    ("batch", "Job", "jobs"),
    ("keda.sh", "ScaledObject", "scaledobjects"),
];
/// They tell what has run, and what a StatefulSet was before it was orphaned.
const ALSO_READ: [(&str, &str); 2] = [("", "pods"), ("apps", "controllerrevisions")];

/// It comes before any wave that a person would choose.
const WAVE: &str = "-1000";
const FOLDER: &str = "/objects";
/// A ConfigMap holds 1 MiB.
const MOST_BYTES: usize = 1_000_000;
/// An image that cannot be pulled fails the sync, and does not hang it.
const DEADLINE_SECONDS: i64 = 300;

pub(crate) fn is_part(object: &Node) -> bool {
    object.text_at(&["metadata", "labels", PROCEDURE]) == Some(NAME)
}

pub(crate) fn is_compared(id: &Id) -> bool {
    COMPARED.iter().any(|(group, kind, _)| id.is(group, kind))
}

/// `items` are sorted, and stay so.
pub(super) fn add(items: &mut Vec<Item>, input: &Input, options: &Options, policy: &Policy<'_>, report: &mut Report) {
    let Some(image) = options.images.get(IMAGE) else {
        return warn_of_none(input, options, report);
    };
    items.retain(|item| !is_part(&item.tree));
    let mut by_namespace: BTreeMap<&str, Vec<&Item>> = BTreeMap::new();
    for item in items.iter().filter(|item| is_compared(&item.id) && !item.is_encrypted() && !item.is_unnamed()) {
        by_namespace.entry(&item.id.namespace).or_default().push(item);
    }
    let guards = by_namespace.iter().filter_map(|(namespace, compared)| Guard::new(namespace, compared));
    let resources = guards.flat_map(|guard| guard.objects(image, options)).collect();
    let mut added = under_policy(resources, input, policy, report);
    added.iter_mut().for_each(delivery::annotate);
    items.append(&mut added);
    order::sort(items);
}

/// Whatever admits the other pods must admit the guard's. A mistake in a patch is at its own line, whoever it is told of.
fn under_policy(resources: Vec<Resource>, input: &Input, policy: &Policy<'_>, report: &mut Report) -> Vec<Item> {
    let Some(any) = input.documents().first() else { return Vec::new() };
    let generated = |resource| Generated::new(Object::new(resource, Step::Config, any.place()), any);
    let mut objects = Vec::from_iter(resources.into_iter().map(generated));
    policy.patches.apply_for_any_kind(&mut objects, &Allowance::new(0), report);
    let finished = objects.iter_mut().map(|one| {
        policy.finish(&mut one.object.resource);
        Item::unowned(&one.object.resource)
    });
    finished.collect()
}

fn warn_of_none(input: &Input, options: &Options, report: &mut Report) {
    let is_rendered = |document: &&Document| matches!(dispatch::route(document, options), Ok(Route::Render(..)));
    let rendered = || input.documents().iter().filter(|_| options.is_for_argo_cd).filter(is_rendered);
    let is_accepted = || rendered().any(|document| annotations::allows(document, codes::NO_GUARD));
    if let Some(first) = rendered().min_by_key(|it| (&it.namespace, &it.kind, &it.name))
        && !is_accepted()
    {
        let message = "the application has no guard, so nothing stops a dangerous change";
        let hint = format!("give the plugin offprint's image: `--image {IMAGE}=REF`, or `OFFPRINT_IMAGE`");
        report.add(first, Problem::new(codes::NO_GUARD, first.name_span(), message, hint));
    }
}

struct Guard<'a> {
    namespace: &'a str,
    name: String,
    /// The objects to compare, as YAML, in parts that each fit a ConfigMap.
    parts: Vec<String>,
    pull_secrets: BTreeSet<&'a str>,
}

impl<'a> Guard<'a> {
    fn new(namespace: &'a str, compared: &[&'a Item]) -> Option<Guard<'a>> {
        let workloads = || compared.iter().filter(|item| item.has_facts());
        // Several applications may share a namespace, but never a custom resource.
        let first = workloads().filter_map(|item| item.placement.owner.as_ref()).min()?;
        let name = format!("offprint-guard-{}", tag(first));
        let mut parts: Vec<String> = Vec::new();
        for document in compared.iter().map(|item| item.yaml()).filter(|document| document.len() <= MOST_BYTES) {
            match parts.last_mut().filter(|part| part.len() + document.len() <= MOST_BYTES) {
                Some(part) => *part += &document,
                None => parts.push(document),
            }
        }
        let pulls = workloads().flat_map(|item| item.tree.items_at(&["spec", "template", "spec", "imagePullSecrets"]));
        Some(Guard { namespace, name, parts, pull_secrets: pulls.filter_map(|it| it["name"].text()).collect() })
    }

    /// To Argo CD each object is a hook, since only those come before it prunes.
    fn metadata(&self, name: &str, phase: &str) -> ObjectMeta {
        let annotations = strings([
            (ARGO_HOOK, phase),
            (ARGO_HOOK_DELETE_POLICY, "BeforeHookCreation,HookSucceeded"),
            (ARGO_WAVE, WAVE),
        ]);
        ObjectMeta { annotations: Some(annotations), ..metadata(name, self.namespace, strings([(PROCEDURE, NAME)])) }
    }

    fn part_name(&self, index: usize) -> String {
        format!("{}-{index}", self.name)
    }

    fn objects(&self, image: &str, options: &Options) -> Vec<Resource> {
        let mut objects = Vec::<Resource>::from(own_pods::rights(self.metadata(&self.name, "PreSync"), rules()));
        objects.push(self.job(image).into());
        objects.extend(self.parts.iter().enumerate().map(|(index, part)| {
            let data = strings([("objects.yaml", part)]);
            config_map(self.metadata(&self.part_name(index), "PreSync"), data).into()
        }));
        // Argo CD shows why a Pod has failed, but not why a Job has. So after a failed sync, a Pod says it again.
        if options.is_for_argo_cd {
            let (metadata, spec) = (self.metadata(&format!("{}-report", self.name), "SyncFail"), self.pod(image));
            let spec = PodSpec { active_deadline_seconds: Some(DEADLINE_SECONDS), ..spec };
            objects.push(Pod { metadata, spec: Some(spec), status: None }.into());
        }
        objects
    }

    fn job(&self, image: &str) -> Job {
        let mut metadata = self.metadata(&self.name, "PreSync");
        metadata.annotations.get_or_insert_default().extend(strings([(FLUX_FORCE, "enabled")]));
        // Flux runs a Job again only when its template changes.
        let hash = hex::encode(Sha256::digest(self.parts.concat()));
        let [labels, annotations] = own_pods::outside_meshes();
        let mut job = ScriptJob {
            pod_labels: Some(overlaid(labels, &Some(strings([(PROCEDURE, NAME)])))),
            pod_annotations: Some(overlaid(annotations, &Some(strings([(CONFIG_HASH, &hash)])))),
            retries: Some(0),
            ..ScriptJob::new(metadata, self.pod(image))
        }
        .build();
        job.spec.get_or_insert_default().active_deadline_seconds = Some(DEADLINE_SECONDS);
        job
    }

    fn pod(&self, image: &str) -> PodSpec {
        let names = Vec::from_iter((0..self.parts.len()).map(|index| self.part_name(index)));
        let most_mebibytes = 250 + 100 * self.parts.len();
        let main = Container {
            command: words(["offprint", "guard", FOLDER, "--namespace", self.namespace, "--hook", &self.part_name(0)]),
            resources: Some(cpu_and_memory(["100m", "64Mi"], ["1", &format!("{most_mebibytes}Mi")])),
            volume_mounts: list(names.iter().map(|name| read_only(name, &format!("{FOLDER}/{name}")))),
            ..container(NAME, image)
        };
        let volumes = list(names.iter().map(|name| config_map_volume(name, name, None)));
        PodSpec { volumes, ..own_pods::pod(main, &self.name, &self.pull_secrets) }
    }
}

fn rules() -> Vec<PolicyRule> {
    let mut by_group: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (group, resource) in COMPARED.iter().map(|&(group, _, resource)| (group, resource)).chain(ALSO_READ) {
        by_group.entry(group).or_default().push(resource);
    }
    let of_group = |(group, resources)| PolicyRule { resources: words(resources), ..rule(group, "", &["get", "list"]) };
    by_group.into_iter().map(of_group).collect()
}
