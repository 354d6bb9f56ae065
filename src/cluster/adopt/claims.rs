//! The claims that a cluster uses now, held against those that the output mounts.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PodSpec, PodTemplateSpec};
use serde::Deserialize;
use serde_json::Value as Json;

use super::survey::{CLAIM, Estate, Found, Survey};
use crate::cluster::Id;
use crate::k8s::{items, pod};

/// As much of a workload's spec as says what it mounts.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Mounting {
    replicas: Option<u32>,
    ordinals: Ordinals,
    template: PodTemplateSpec,
    volume_claim_templates: Vec<PersistentVolumeClaim>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Ordinals {
    start: u32,
}

impl Mounting {
    fn of(id: &Id, object: &Json) -> Mounting {
        if id.is("", "Pod") {
            let template = PodTemplateSpec { metadata: None, spec: PodSpec::deserialize(&object["spec"]).ok() };
            return Mounting { template, ..Mounting::default() };
        }
        Mounting::deserialize(&object["spec"]).unwrap_or_default()
    }

    /// Whether a container of the workload `name` gets `claim`.
    fn mounts(&self, name: &str, claim: &str) -> bool {
        let Some(spec) = &self.template.spec else { return false };
        let mut used = pod::containers(spec).flat_map(|container| {
            let devices = items(&container.volume_devices).iter().map(|device| &device.name);
            items(&container.volume_mounts).iter().map(|mount| &mount.name).chain(devices)
        });
        used.any(|volume| {
            // A claim template wins over a volume of its name.
            if self.volume_claim_templates.iter().any(|it| it.metadata.name.as_ref() == Some(volume)) {
                let ordinal = claim.strip_prefix(&format!("{volume}-{name}-")).and_then(|it| it.parse::<u32>().ok());
                let place = ordinal.and_then(|ordinal| ordinal.checked_sub(self.ordinals.start));
                return place.is_some_and(|place| place < self.replicas.unwrap_or(1));
            }
            let source = items(&spec.volumes).iter().find(|it| it.name == *volume);
            source.and_then(|it| it.persistent_volume_claim.as_ref()).is_some_and(|it| it.claim_name == claim)
        })
    }
}

/// The live claims that the resource's pods mount, or that it owns.
pub(super) fn in_use<'s>(survey: &'s Survey<'_>, estate: &Estate<'_>) -> Vec<&'s Found> {
    let running = survey.objects_of(estate).filter(|it| it.runs());
    let users: BTreeMap<&Id, Mounting> = running.map(|it| (it.id(), Mounting::of(it.id(), &it.live.json()))).collect();
    let claims = survey.found.values().filter(|it| it.is(CLAIM) && it.id().namespace == estate.id.namespace);
    let is_used = |claim: &Id| users.iter().any(|(user, mounting)| mounting.mounts(&user.name, &claim.name));
    claims.filter(|claim| estate.objects.contains(claim.id()) || is_used(claim.id())).collect()
}

/// Those of [`in_use`] that no workload of the output mounts.
pub(super) fn unmounted<'s>(survey: &'s Survey<'_>, estate: &Estate<'_>) -> BTreeSet<&'s Id> {
    let near = survey.estates.iter().filter(|other| other.id.namespace == estate.id.namespace);
    let users = near.flat_map(|other| &other.workloads).map(|workload| {
        let mut mounting = Mounting::of(&workload.id, &workload.json());
        // Under an autoscaler the count stays as it is.
        let live = || Mounting::of(&workload.id, &survey.found.get(&workload.id)?.live.json()).replicas;
        mounting.replicas = mounting.replicas.or_else(live);
        (&workload.id, mounting)
    });
    let users: Vec<(&Id, Mounting)> = users.collect();
    let claims = in_use(survey, estate).into_iter().map(Found::id);
    claims.filter(|claim| !users.iter().any(|(user, mounting)| mounting.mounts(&user.name, &claim.name))).collect()
}
