//! Converts quantities, resources and volumes into the numbers that configs hold.

use std::collections::BTreeMap;
use std::ops::Add;

use k8s_openapi::api::core::v1::{ResourceRequirements, VolumeMount};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use crate::k8s::quantity::{NANO, nanos};
use crate::systems::ytsaurus::spec::{InstanceSpec, Location};

/// An amount of memory or CPU, in billionths.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Share(i128);

impl Share {
    fn of(quantity: &Quantity) -> Share {
        Share(nanos(quantity).unwrap_or(0))
    }

    fn listed(list: &Option<BTreeMap<String, Quantity>>, name: &str) -> Option<Share> {
        super::unless_empty(Share::of(list.as_ref()?.get(name)?))
    }

    /// The request, or failing that the limit, or 0.
    pub fn given(resources: &ResourceRequirements, name: &str) -> Share {
        Share::listed(&resources.requests, name).or(Share::listed(&resources.limits, name)).unwrap_or_default()
    }

    /// Rounded away from zero, as Kubernetes rounds.
    pub fn whole(self) -> i64 {
        i64::try_from((self.0 + self.0.signum() * (NANO - 1)) / NANO).unwrap_or(i64::MAX)
    }

    /// The operator counts cores in 32 bits, and the error shows in what it derives from them.
    pub fn cores(self) -> f32 {
        (self.0 as f64 / NANO as f64) as f32
    }
}

impl Add for Share {
    type Output = Share;

    fn add(self, other: Share) -> Share {
        Share(self.0 + other.0)
    }
}

pub(super) fn whole(quantity: &Option<Quantity>) -> Option<i64> {
    quantity.as_ref().map(|quantity| Share::of(quantity).whole())
}

/// The first mount whose path is a prefix of `path`, even within a name: `/data` holds `/data2`
/// (`findVolumeMountForPath`).
pub(super) fn first_mount<'s>(instance: &'s InstanceSpec, path: &str) -> Option<&'s VolumeMount> {
    instance.volume_mounts.iter().find(|mount| path.starts_with(&mount.mount_path))
}

/// How many bytes a location is sure to have, and how many it may use.
#[derive(Default)]
pub(super) struct Room {
    pub request: Option<i64>,
    pub limit: Option<i64>,
}

impl Room {
    pub fn of(location: &Location, instance: &InstanceSpec) -> Room {
        let exactly = |size| Room { request: Some(size), limit: Some(size) };
        if let Some(quota) = whole(&location.quota) {
            return exactly(quota);
        }
        let Some(mount) = first_mount(instance, &location.path) else { return Room::default() };
        let template = instance.volume_claim_templates.iter().find(|claim| claim.metadata.name == mount.name);
        let volume = instance.volumes.iter().find(|volume| volume.name == mount.name).filter(|_| template.is_none());
        if let Some(size) = volume.and_then(|volume| whole(&volume.empty_dir.as_ref()?.size_limit)) {
            return exactly(size);
        }
        let ephemeral = volume.and_then(|volume| volume.ephemeral.as_ref()?.volume_claim_template.as_ref());
        let claim = template.map(|claim| &claim.spec).or(ephemeral.map(|claim| &claim.spec));
        let storage = |list| Share::listed(list, "storage").map(Share::whole);
        let resources = claim.and_then(|claim| claim.resources.as_ref());
        resources.map_or_else(Room::default, |it| Room { request: storage(&it.requests), limit: storage(&it.limits) })
    }
}
