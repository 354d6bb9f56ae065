//! Divides `resources` between containers and claims.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ResourceRequirements;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::{inert, scheduler};
use crate::diagnostic::{codes, quoted};
use crate::input::Place;
use crate::k8s::quantity::{NANO, nanos};
use crate::model::Context;

type Amounts = Option<BTreeMap<String, Quantity>>;

const OF_CONTAINERS: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
pub(super) const OF_CLAIMS: [&str; 2] = ["storage", "iops"];

pub(super) fn only(amounts: &Amounts, names: &[&str]) -> Amounts {
    let kept = amounts.iter().flatten().filter(|(name, _)| names.contains(&name.as_str()));
    Some(BTreeMap::from_iter(kept.map(|(name, amount)| (name.clone(), amount.clone())))).filter(|all| !all.is_empty())
}

/// What reaches a container of the `resources` under `parent`. It warns of the rest, but for those used `elsewhere`.
pub(super) fn of_container(
    cx: &mut Context<'_, '_>,
    given: &ResourceRequirements,
    parent: Place<'_>,
    elsewhere: &[&str],
) -> Option<ResourceRequirements> {
    let hint = "only cpu, memory and ephemeral-storage are passed on; add others with `offprint.dev/patches`";
    for (key, amounts) in [("limits", &given.limits), ("requests", &given.requests)] {
        let names = amounts.iter().flatten().map(|(name, _)| name.as_str());
        for name in names.filter(|name| !OF_CONTAINERS.contains(name) && !elsewhere.contains(name)) {
            let at = parent.key("resources").key(key).key(name);
            cx.flag(codes::NO_EFFECT, at, format!("{} does not reach the container", quoted(name)), hint);
        }
    }
    inert::warn(cx, parent, "resources.claims", "because it does not reach the container", hint);
    let (limits, requests) = (only(&given.limits, &OF_CONTAINERS), only(&given.requests, &OF_CONTAINERS));
    (limits.is_some() || requests.is_some()).then_some(ResourceRequirements { limits, requests, claims: None })
}

/// A built-in init container gets at least what the server has, as in `UpscaleContainerResourceRequirements`.
pub(super) fn raised(
    own: Option<ResourceRequirements>,
    server: &Option<ResourceRequirements>,
) -> Option<ResourceRequirements> {
    let raise = |own: &mut Amounts, least: &Amounts| {
        for (name, least) in least.iter().flatten() {
            if own.as_ref().and_then(|own| own.get(name)).is_none_or(|own| nanos(own) < nanos(least)) {
                own.get_or_insert_default().insert(name.clone(), least.clone());
            }
        }
    };
    let mut own = own.or_else(|| server.clone())?;
    if let Some(server) = server {
        raise(&mut own.limits, &server.limits);
        raise(&mut own.requests, &server.requests);
    }
    Some(scheduler::raised(own))
}

/// The limit on `name`, rounded up to whole units.
pub(super) fn limit(resources: &ResourceRequirements, name: &str) -> Option<i128> {
    Some((nanos(resources.limits.as_ref()?.get(name)?)? + NANO - 1).div_euclid(NANO))
}
