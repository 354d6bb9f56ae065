//! Renders each scheduler kind as the plain Pod, Deployment, Job or CronJob of the same name, with its ArangoProfiles
//! merged into its pods. They are clients of a database, so they come after its members.

mod apply;
mod lists;
mod profiles;
mod spec;
mod stack;

// The operator merges a group's settings into a member's pod in the same ways.
pub(super) use lists::{toleration_key, upsert};
pub(super) use stack::{affinity, raised};

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::api::batch::v1::{CronJob, CronJobSpec, Job, JobSpec};
use k8s_openapi::api::core::v1::{Pod, PodSpec, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::deployment::KIND as DATABASE;
use crate::input::{Document, Node, Path, Value, decode};
use crate::k8s::{Resource, Strings, items};
use crate::model::annotations::{LAST_APPLIED, PREFIX};
use crate::model::{Context, CustomResource, Kind, Object, Step, following};
use spec::{ProfileSpec, Scheduled};

const GROUP: &str = "scheduler.arangodb.com";
const PROFILE: &str = "ArangoProfile";
/// Each member of a database has a wave, and the limit on members keeps those below this one.
const WAVE: i32 = 2000;

pub(super) const POD: Kind = kind::<PodSpec>("ArangoSchedulerPod");
pub(super) const DEPLOYMENT: Kind = kind::<DeploymentSpec>("ArangoSchedulerDeployment");
pub(super) const BATCH_JOB: Kind = kind::<JobSpec>("ArangoSchedulerBatchJob");
pub(super) const CRON_JOB: Kind = kind::<CronJobSpec>("ArangoSchedulerCronJob");
pub(super) const PROFILES: Kind = Kind::of::<ProfileSpec>(GROUP, &["v1beta1", "v1alpha1"], PROFILE, profiles::check);

const fn kind<S: Workload>(name: &'static str) -> Kind {
    Kind::of::<Scheduled<S>>(GROUP, &["v1beta1"], name, render::<S>)
}

/// The spec of a kind of Kubernetes' own that runs pods.
trait Workload: DeserializeOwned + JsonSchema {
    /// The way from the custom resource's root to the spec of its pods.
    const POD: &[&str];

    fn object(self, metadata: ObjectMeta, merge: impl FnOnce(&mut PodTemplateSpec)) -> Resource;
}

impl Workload for PodSpec {
    const POD: &[&str] = &["spec"];

    fn object(self, metadata: ObjectMeta, merge: impl FnOnce(&mut PodTemplateSpec)) -> Resource {
        let mut template = PodTemplateSpec { metadata: Some(metadata), spec: Some(self) };
        merge(&mut template);
        Pod { metadata: template.metadata.unwrap_or_default(), spec: template.spec, status: None }.into()
    }
}

impl Workload for DeploymentSpec {
    const POD: &[&str] = &["spec", "template", "spec"];

    fn object(mut self, metadata: ObjectMeta, merge: impl FnOnce(&mut PodTemplateSpec)) -> Resource {
        merge(&mut self.template);
        Deployment { metadata, spec: Some(self), status: None }.into()
    }
}

impl Workload for JobSpec {
    const POD: &[&str] = &["spec", "template", "spec"];

    fn object(mut self, metadata: ObjectMeta, merge: impl FnOnce(&mut PodTemplateSpec)) -> Resource {
        merge(&mut self.template);
        Job { metadata, spec: Some(self), status: None }.into()
    }
}

impl Workload for CronJobSpec {
    const POD: &[&str] = &["spec", "jobTemplate", "spec", "template", "spec"];

    fn object(mut self, metadata: ObjectMeta, merge: impl FnOnce(&mut PodTemplateSpec)) -> Resource {
        merge(&mut self.job_template.spec.get_or_insert_default().template);
        CronJob { metadata, spec: Some(self), status: None }.into()
    }
}

fn render<'a, S: Workload>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let document = cx.document;
    let decoded = decode::<CustomResource<Scheduled<S>>>(&with_containers(document, S::POD), &Path::ROOT);
    let Some(CustomResource { spec, .. }) = cx.report.decoded(document, decoded) else { return Vec::new() };
    let (at, metadata) = (document.place().key("spec"), metadata(document));
    let labels = metadata.labels.clone().unwrap_or_default();
    let Some((stack, mut borrowed)) = profiles::stacked(cx, &labels, items(&spec.profiles), at) else {
        return Vec::new();
    };
    borrowed.push(document.place().key("metadata"));
    let pod_at = S::POD.iter().fold(document.place(), |place, key| place.key(key));
    let resource = spec.plain.object(metadata, |template| apply::apply(cx, &stack, template, pod_at));
    let object = Object { keeps_name: true, borrowed, ..Object::new(resource, Step::named(WAVE, "scheduler"), at) };
    following(cx.input.in_namespace(DATABASE.group, DATABASE.name, &document.namespace), vec![object])
}

/// Kubernetes requires `containers`, but here a profile may bring them all.
fn with_containers(document: &Document, pod: &[&str]) -> Node {
    let mut root = document.root.clone();
    if let Some(pod_node) = root.at(pod).filter(|node| node.is_map() && node.get("containers").is_none()) {
        let empty = Node { value: Value::list(Vec::new()), span: pod_node.span };
        *root.reach(pod).reach(&["containers"]) = empty;
    }
    root
}

/// The resource's own name, labels and annotations, less those annotations that speak of the resource itself.
fn metadata(document: &Document) -> ObjectMeta {
    let copy = |field, is_kept: fn(&str) -> bool| {
        let entries = document.root.at(&["metadata", field]).map_or(&[][..], Node::entries).iter();
        let kept = entries.filter(|it| is_kept(&it.key));
        let all: Strings = kept.filter_map(|it| Some((it.key.to_string(), it.node.text()?.to_owned()))).collect();
        Some(all).filter(|all| !all.is_empty())
    };
    ObjectMeta {
        name: Some(document.name.to_string()),
        namespace: Some(document.namespace.to_string()),
        labels: copy("labels", |_| true),
        annotations: copy("annotations", |key| !key.starts_with(PREFIX) && key != LAST_APPLIED),
        ..ObjectMeta::default()
    }
}
