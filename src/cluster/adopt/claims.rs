//! Compares the claims that a cluster uses now with those that the output mounts.

use std::collections::BTreeSet;

use crate::cluster::apply::survey::{Installation, Survey, runs};
use crate::cluster::client::ApiObject;
use crate::k8s::{Id, items, pod};

/// Whether a container of `workload` gets `claim`, while it has this many `replicas`.
fn mounts(workload: &ApiObject, replicas: Option<i64>, claim: &str) -> bool {
    let Some(spec) = &workload.pod else { return false };
    let mut used = pod::containers(spec).flat_map(|container| {
        let devices = items(&container.volume_devices).iter().map(|device| &device.name);
        items(&container.volume_mounts).iter().map(|mount| &mount.name).chain(devices)
    });
    used.any(|volume| {
        // A claim template wins over a volume of its name.
        if workload.spec.volume_claim_templates.iter().any(|it| it.metadata.name == *volume) {
            let ordinal =
                claim.strip_prefix(&format!("{volume}-{}-", workload.id.name)).and_then(|it| it.parse::<i64>().ok());
            return ordinal.is_some_and(|it| (0..replicas.unwrap_or(1)).contains(&(it - workload.spec.ordinals.start)));
        }
        let source = items(&spec.volumes).iter().find(|it| it.name == *volume);
        source.and_then(|it| it.persistent_volume_claim.as_ref()).is_some_and(|it| it.claim_name == claim)
    })
}

/// The live claims that the resource's pods mount, or that it owns.
pub(super) fn in_use<'s>(survey: &'s Survey<'_>, installation: &Installation<'_>) -> Vec<&'s ApiObject> {
    let is_used =
        |claim: &Id| survey.objects_of(installation).any(|it| runs(it) && mounts(it, it.spec.replicas, &claim.name));
    let near = survey.found.values().filter(|it| it.id.namespace == installation.id.namespace);
    near.filter(|it| {
        it.id.is("", "PersistentVolumeClaim") && (installation.objects.contains(&it.id) || is_used(&it.id))
    })
    .collect()
}

/// Those of [`in_use`] that no workload of the output mounts.
pub(super) fn unmounted<'s>(survey: &'s Survey<'_>, installation: &Installation<'_>) -> BTreeSet<&'s Id> {
    let is_mounted = |claim: &Id| {
        let near = survey.installations.iter().filter(|other| other.id.namespace == installation.id.namespace);
        near.flat_map(|other| &other.workloads).any(|workload| {
            // Under an autoscaler the count stays as it is.
            let replicas = workload.spec.replicas.or_else(|| survey.found.get(&workload.id)?.spec.replicas);
            mounts(workload, replicas, &claim.name)
        })
    };
    in_use(survey, installation).into_iter().map(|claim| &claim.id).filter(|claim| !is_mounted(claim)).collect()
}
