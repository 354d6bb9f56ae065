//! Checks the requests and limits of a container and of a whole pod.

use std::collections::BTreeMap;
use std::collections::HashSet;

use k8s_openapi::api::core::v1::{Container, PodSpec, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::Checker;
use crate::diagnostic::codes;
use crate::k8s::items;
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY};
use crate::k8s::quantity::{self, Amount};

pub(super) fn is_built_in(resource: &str) -> bool {
    matches!(resource, "cpu" | "memory" | "ephemeral-storage") || resource.starts_with("hugepages-")
}

pub(super) fn resources(check: &mut Checker, resources: &ResourceRequirements, pod: &PodSpec) {
    for (side, list) in [("limits", &resources.limits), ("requests", &resources.requests)] {
        for (name, quantity) in list.iter().flatten() {
            let Some(amount) = Amount::of(quantity) else { continue };
            let limit = resources.limits.as_ref().and_then(|limits| limits.get(name)).and_then(Amount::of);
            let is_qualified = name.contains('/') && (LABEL_KEY.accepts)(name) && !name.starts_with("requests.");
            // Under `kubernetes.io/`, a resource can be split and overcommitted like CPU.
            let is_extended = is_qualified && !name.contains("kubernetes.io/");
            check.enter(side, |check| {
                if !is_qualified && !is_built_in(name) {
                    check.one_of(name, name, &["cpu", "memory", "ephemeral-storage"]);
                }
                check.that(amount.nanos >= 0, name, "is negative", "use 0 or more");
                check.that(
                    !is_extended || amount.is_whole(),
                    name,
                    "must be a whole number",
                    "a device cannot be split",
                );
                if let Some(size) = name.strip_prefix("hugepages-") {
                    huge_pages(check, name, size, amount, resources);
                }
                if is_extended || name.starts_with("hugepages-") {
                    check.that(
                        limit.is_some_and(|limit| limit.nanos == amount.nanos),
                        name,
                        "must equal its limit",
                        "set both to the same",
                    );
                } else if let Some(limit) = limit.filter(|limit| limit.nanos < amount.nanos) {
                    check.that(
                        false,
                        name,
                        &format!("is above its limit of {limit}"),
                        "lower the request, or raise the limit",
                    );
                }
            });
        }
    }
    let mut names = HashSet::new();
    check.each("claims", &resources.claims, |check, claim| {
        check.first("name", claim.name.as_str(), &mut names);
        check.optional_name("request", &claim.request, DNS_LABEL);
        if !items(&pod.resource_claims).iter().any(|declared| declared.name == claim.name) {
            let hint = "remove it, or add it to the pod's `resourceClaims` with `offprint.dev/patches`";
            check.flag(codes::MISSING_REFERENCE, "name", "names a claim that the pod does not declare", hint);
        }
    });
}

fn huge_pages(check: &mut Checker, name: &str, size: &str, amount: Amount, all: &ResourceRequirements) {
    let is_whole = Amount::parse(size).is_some_and(|page| page.nanos > 0 && amount.nanos % page.nanos == 0);
    check.that(is_whole, name, "is not a whole number of pages", "write it like `hugepages-2Mi: 512Mi`");
    let mut names = all.limits.iter().chain(&all.requests).flat_map(|list| list.keys());
    let has_base = names.any(|name| name == "cpu" || name == "memory");
    check.that(has_base, name, "needs `cpu` or `memory` beside it", "add one of them");
}

pub(super) fn of_pod(check: &mut Checker, pod: &PodSpec) {
    let mut names = HashSet::new();
    check.each("resourceClaims", &pod.resource_claims, |check, claim| {
        check.name("name", &claim.name, DNS_LABEL);
        check.first("name", claim.name.as_str(), &mut names);
        let sources = [
            ("resourceClaimName", &claim.resource_claim_name),
            ("resourceClaimTemplateName", &claim.resource_claim_template_name),
        ];
        check.exactly_one(&sources.map(|(key, name)| (key, name.is_some())));
        sources.into_iter().for_each(|(key, name)| check.name_if_set(key, name, DNS_SUBDOMAIN));
    });
    let has_overhead = pod.overhead.as_ref().is_some_and(|it| !it.is_empty());
    check.that(!has_overhead, "overhead", "is set by the API server", "remove it: it comes from the RuntimeClass");
    check.within("resources", &pod.resources, |check, whole| {
        resources(check, whole, pod);
        check.that(items(&whole.claims).is_empty(), "claims", "is only for a container", "move it to one");
        for (side, list) in [("limits", &whole.limits), ("requests", &whole.requests)] {
            check.within(side, list, |check, all| {
                all.keys().for_each(|name| covers_containers(check, name, nanos(list, name), side, pod))
            });
        }
    });
}

fn nanos(list: &Option<BTreeMap<String, Quantity>>, name: &str) -> Option<i128> {
    list.as_ref()?.get(name).and_then(quantity::nanos)
}

/// A pod's own request or limit is at least what its containers ask for together, and a limit is above theirs.
fn covers_containers(check: &mut Checker, name: &str, own: Option<i128>, side: &str, pod: &PodSpec) {
    let is_shared = matches!(name, "cpu" | "memory") || name.starts_with("hugepages-");
    check.that(is_shared, name, "cannot be set for a whole pod", "move it to a container");
    let limit = |it: &Container| nanos(&it.resources.as_ref()?.limits, name);
    let request = |it: &Container| it.resources.as_ref().and_then(|all| nanos(&all.requests, name)).or(limit(it));
    let (sidecars, once): (Vec<_>, Vec<_>) =
        items(&pod.init_containers).iter().partition(|it| it.restart_policy.is_some());
    let together: i128 = pod.containers.iter().chain(sidecars).filter_map(request).sum();
    let limits = pod.containers.iter().filter_map(limit).filter(|_| side == "limits");
    let needed = once.into_iter().filter_map(request).chain(limits).fold(together, i128::max);
    check.that(own.is_none_or(|own| own >= needed), name, "is less than the pod's containers need", "raise it");
}
