//! Gives a procedure's pod what a server's pod has, so that it is admitted, scheduled and let in as that one is.

use k8s_openapi::api::core::v1::{Container, PodSpec, SecurityContext};

use super::is_workload;
use crate::k8s::items;
use crate::model::{Generated, Task};
use crate::render::lookup::main_container;

/// Drops a Job whose workload a patch has deleted.
pub(super) fn take_after_workloads(objects: &mut Vec<Generated<'_>>) {
    let finished = |job: &Generated<'_>, task: &Task| {
        let model = objects.iter().find(|one| is_workload(one, &task.like))?;
        let (mut own, theirs) = (job.object.resource.pod()?.clone(), model.object.resource.pod()?);
        fill_container(own.containers.first_mut()?, main_container(theirs, &model.container)?, task);
        Some(filled_pod(own, theirs))
    };
    let pods = Vec::from_iter(objects.iter().map(|one| one.object.task().map(|task| finished(one, task))));
    let mut pods = pods.into_iter();
    objects.retain_mut(|one| match (pods.next().flatten(), one.object.resource.pod_mut()) {
        (Some(Some(finished)), Some(pod)) => {
            *pod = finished;
            true
        }
        (other, _) => other.is_none(),
    });
}

fn filled_pod(own: PodSpec, theirs: &PodSpec) -> PodSpec {
    PodSpec {
        dns_config: own.dns_config.or_else(|| theirs.dns_config.clone()),
        image_pull_secrets: own.image_pull_secrets.or_else(|| theirs.image_pull_secrets.clone()),
        node_selector: own.node_selector.or_else(|| theirs.node_selector.clone()),
        priority_class_name: own.priority_class_name.or_else(|| theirs.priority_class_name.clone()),
        security_context: own.security_context.or_else(|| theirs.security_context.clone()),
        service_account_name: own.service_account_name.or_else(|| theirs.service_account_name.clone()),
        tolerations: own.tolerations.or_else(|| theirs.tolerations.clone()),
        ..own
    }
}

fn fill_container(own: &mut Container, theirs: &Container, task: &Task) {
    if own.image.is_none() {
        (own.image, own.image_pull_policy) = (theirs.image.clone(), theirs.image_pull_policy.clone());
    }
    if own.security_context.is_none() {
        // A client may need a scratch file, and never the machine.
        let modest = |it| SecurityContext { privileged: None, read_only_root_filesystem: None, ..it };
        own.security_context = theirs.security_context.clone().map(modest);
    }
    if !task.borrowed.is_empty() {
        let borrowed = items(&theirs.env).iter().filter(|variable| task.borrowed.contains(&variable.name.as_str()));
        let is_unset = |name: &str| items(&own.env).iter().all(|variable| variable.name != name);
        let borrowed = Vec::from_iter(borrowed.filter(|variable| is_unset(&variable.name)).cloned());
        own.env.get_or_insert_default().extend(borrowed);
        own.env_from = own.env_from.take().or_else(|| theirs.env_from.clone());
    }
}
