//! Stops the pods of each resource that has `offprint.dev/suspend`. No pod template changes, and no claim.

use crate::diagnostic::codes;
use crate::input::Document;
use crate::k8s::{Resource, text};
use crate::model::annotations::SUSPEND;
use crate::model::{Fact, Generated, Rule};

pub(super) fn is_asked_for(document: &Document) -> bool {
    document.annotation(SUSPEND).and_then(|value| value.text()) == Some("true")
}

/// An autoscaler may stay: Kubernetes leaves a workload with `replicas: 0` alone.
pub(super) fn apply(generated: &mut Vec<Generated<'_>>) {
    generated.retain_mut(|Generated { object, document, .. }| {
        if !is_asked_for(document) {
            return true;
        }
        if let Some(replicas) = object.resource.replicas_mut() {
            let pods = replicas.replace(0).unwrap_or(1).into();
            object.facts.push(Fact::new(codes::DATA_REMOVED, Rule::Suspended { pods }));
        }
        match &mut object.resource {
            Resource::StatefulSet(set) => {
                let policy = set.spec.as_mut().and_then(|it| it.persistent_volume_claim_retention_policy.as_mut());
                policy.into_iter().for_each(|policy| policy.when_scaled = text("Retain"));
            }
            Resource::CronJob(job) => job.spec.get_or_insert_default().suspend = Some(true),
            // One that changed would wait for the servers. One that the user has named is the user's work, and must
            // not run a second time.
            Resource::Job(_) => return object.keeps_name,
            Resource::DaemonSet(_) => return false,
            _ => {}
        }
        true
    });
}
