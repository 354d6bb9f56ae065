//! Adds up the CPU, memory and disk that each changed cluster asks for, before and after.

use std::collections::BTreeMap;

use super::Sides;
use super::clusters::{ClusterId, Clusters};
use super::comparison::{Cluster, Total};
use super::fields::amount;
use super::side::Object;
use crate::input::Node;
use crate::k8s::quantity::NANO;

/// An autoscaled workload counts at its minimum. Jobs pass, and a DaemonSet's size is not known, so neither counts.
pub(super) fn total<'a>(sides: &Sides<'a>, clusters: &Clusters<'a>, summaries: &mut BTreeMap<ClusterId, Cluster>) {
    for (side, is_new) in [(sides.old, false), (sides.new, true)] {
        for object in
            side.objects().iter().filter(|object| object.runs_pods() || object.id.is("", "PersistentVolumeClaim"))
        {
            let Some(Cluster { requests, .. }) = summaries.get_mut(&clusters.of(object)) else { continue };
            let count = if object.runs_pods() { side.pods(object).least.unwrap_or(0) } else { 1 };
            let running = i128::from(object.suspended_pods().is_none());
            let add = |total: &mut Total, nanos: i128, unit: i128| {
                let total = if is_new { &mut total.new } else { &mut total.old };
                let sum = i128::from(*total).saturating_add(nanos.saturating_mul(count.into()) / unit);
                *total = i64::try_from(sum).unwrap_or(i64::MAX);
            };
            add(&mut requests.cpu_millicores, running * of_pod(object, "cpu"), NANO / 1000);
            add(&mut requests.memory_bytes, running * of_pod(object, "memory"), NANO);
            let disks = object.claim_templates().iter().chain([&object.tree]).filter_map(size).sum();
            add(&mut requests.disk_bytes, disks, NANO);
            if !is_new {
                let left = i64::try_from(left_behind(object, sides) / NANO).unwrap_or(i64::MAX);
                requests.disk_bytes.new = requests.disk_bytes.new.saturating_add(left);
            }
        }
    }
}

/// The size of the claims of an old object that the new side lacks, and that stay all the same.
fn left_behind(old: &Object, sides: &Sides<'_>) -> i128 {
    let new = sides.new.get(&old.id);
    if !old.runs_pods() {
        return size(&old.tree).filter(|_| new.is_none()).unwrap_or(0);
    }
    let when = if new.is_some() { "whenScaled" } else { "whenDeleted" };
    let deletes =
        new.unwrap_or(old).tree.text_at(&["spec", "persistentVolumeClaimRetentionPolicy", when]) == Some("Delete");
    let before = sides.old.pods(old).least.unwrap_or(0);
    let of_template = |template: &Node| {
        let has_it = |new: &&Object| {
            new.claim_templates().iter().any(|it| it["metadata"]["name"] == template["metadata"]["name"])
        };
        let left = match new.filter(has_it) {
            Some(_) if deletes => 0,
            Some(new) => (before - sides.new.pods(new).least.unwrap_or(0)).max(0),
            None if deletes && new.is_none() => 0,
            None => before,
        };
        size(template).unwrap_or(0).saturating_mul(left.into())
    };
    old.claim_templates().iter().map(of_template).fold(0, i128::saturating_add)
}

/// Of a claim or a claim template, in billionths of a byte.
pub(super) fn size(claim: &Node) -> Option<i128> {
    claim.at(&["spec", "resources", "requests", "storage"]).and_then(amount).map(|amount| amount.nanos)
}

/// As the scheduler counts it: all that runs together, or the largest init container. A limit stands in for a request.
fn of_pod(workload: &Object, resource: &str) -> i128 {
    let containers =
        |key| workload.template().and_then(|template| template.at(&["spec", key])).map_or(&[][..], Node::items);
    let request = |container: &Node| {
        let given = ["requests", "limits"].iter().find_map(|side| container.at(&["resources", side, resource]));
        given.and_then(amount).map_or(0, |amount| amount.nanos)
    };
    let (sidecars, once): (Vec<&Node>, Vec<&Node>) = containers("initContainers")
        .iter()
        .partition(|container| container.text_at(&["restartPolicy"]) == Some("Always"));
    let running: i128 = containers("containers").iter().chain(sidecars).map(request).sum();
    once.into_iter().map(request).fold(running, i128::max)
}
