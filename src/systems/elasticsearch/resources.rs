//! Merges the requests and limits of a group and of `nodeSpec`, as the operator's `newResourceRequirements` does. Only
//! CPU and memory count, and 0 is the same as unset.

use k8s_openapi::api::core::v1::ResourceRequirements;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::codes;
use super::spec::NodeSettings;
use crate::diagnostic::{Problem, codes as shared, quoted};
use crate::input::Place;
use crate::k8s::quantity::Amount;
use crate::model::Context;

/// The image will not start with less.
const LEAST_MEMORY: &str = "256Mi";

/// A group's settings or those of `nodeSpec`.
pub(super) type Settings<'s> = (&'s NodeSettings, Place<'s>);

/// A number, and where the user wrote it.
#[derive(Clone, Copy)]
struct Written<'a> {
    amount: Amount,
    at: Place<'a>,
}

#[derive(Clone, Copy)]
struct Pair<'a> {
    request: Option<Written<'a>>,
    limit: Option<Written<'a>>,
}

impl<'a> Pair<'a> {
    fn read(resources: &Option<ResourceRequirements>, name: &str, at: Place<'a>) -> Pair<'a> {
        let side = |side: &str| {
            let resources = resources.as_ref()?;
            let list = if side == "limits" { &resources.limits } else { &resources.requests };
            let amount = Amount::of(list.as_ref()?.get(name)?).filter(|amount| amount.nanos != 0)?;
            Some(Written { amount, at: at.key(side).key(name) })
        };
        Pair { request: side("requests"), limit: side("limits") }
    }

    /// A lone number stands in for the other, but a request for CPU never becomes a limit. Once
    /// `nodeSpec` has a number, it is the only one that may stand in.
    fn over(self, common: Pair<'a>, request_can_limit: bool) -> Pair<'a> {
        let base = if common.request.or(common.limit).is_some() { common } else { self };
        Pair {
            request: self.request.or(base.request).or(base.limit),
            limit: self.limit.or(base.limit).or(base.request.filter(|_| request_can_limit)),
        }
    }

    /// Reports a request above its limit, and then lowers it, or the checks would say so again.
    fn checked(self, cx: &mut Context<'_, '_>, name: &str) -> Pair<'a> {
        let Some((request, limit)) = self.request.zip(self.limit) else { return self };
        if request.amount.nanos <= limit.amount.nanos || limit.amount.nanos < 0 {
            return self;
        }
        if !cx.report.has_error_at(request.at.span) {
            let message = format!("a group requests {} of {name}, above its limit of {}", request.amount, limit.amount);
            let hint = "set both the request and the limit in the group: each overrides `nodeSpec` separately";
            cx.add(
                Problem::new(shared::INVALID_VALUE, request.at.span, message, hint).also(limit.at.span, "the limit"),
            );
        }
        Pair { request: self.limit, ..self }
    }
}

/// Also returns the memory limit, as `INSTANCE_RAM` spells it.
pub(super) fn of_elasticsearch(
    cx: &mut Context<'_, '_>,
    group: Settings<'_>,
    common: Settings<'_>,
) -> (ResourceRequirements, String) {
    const DEFAULT: [&str; 2] = ["1Gi", "4Gi"];
    let [cpu, memory] = merged(cx, [group, common].map(|(it, at)| (&it.resources, at.key("resources"))));
    if let Some(limit) = memory.limit.filter(|it| !image_takes(it.amount) && !cx.report.has_error_at(it.at.span)) {
        let message = format!("the image exits with {} as its `memory` limit", quoted(&limit.amount.to_string()));
        let hint = format!("use a whole number of `M`, `Mi`, `G` or `Gi`, from {LEAST_MEMORY} and below 1Ti");
        cx.flag(codes::MEMORY, limit.at, message, hint);
    }
    (requirements(cpu, memory, DEFAULT), memory.limit.map_or(DEFAULT[1].to_owned(), |limit| limit.amount.to_string()))
}

pub(super) fn of_proxy(cx: &mut Context<'_, '_>, group: Settings<'_>, common: Settings<'_>) -> ResourceRequirements {
    let [cpu, memory] = merged(cx, [group, common].map(|(it, at)| (&it.proxy_resources, at.key("proxyResources"))));
    requirements(cpu, memory, ["256Mi", "256Mi"])
}

/// A tenth of a CPU and this much memory, which is also the limit if `is_limited`.
pub(super) fn modest(memory: &str, is_limited: bool) -> ResourceRequirements {
    let unset = Pair { request: None, limit: None };
    let all = requirements(unset, unset, [memory, memory]);
    ResourceRequirements { limits: all.limits.filter(|_| is_limited), ..all }
}

/// CPU, then memory.
fn merged<'a>(cx: &mut Context<'_, '_>, sources: [(&Option<ResourceRequirements>, Place<'a>); 2]) -> [Pair<'a>; 2] {
    ["cpu", "memory"].map(|name| {
        let [group, common] = sources.map(|(resources, at)| Pair::read(resources, name, at));
        group.over(common, name == "memory").checked(cx, name)
    })
}

fn requirements(cpu: Pair<'_>, memory: Pair<'_>, [request, limit]: [&str; 2]) -> ResourceRequirements {
    let entry = |name: &str, written: Option<Written<'_>>, default: Option<&str>| {
        let quantity = written.map(|it| it.amount.into()).or(default.map(|it| Quantity(it.to_owned())));
        Some((name.to_owned(), quantity?))
    };
    let requests = [entry("cpu", cpu.request, Some("100m")), entry("memory", memory.request, Some(request))];
    let limits = [entry("cpu", cpu.limit, None), entry("memory", memory.limit, Some(limit))];
    let [requests, limits] = [requests, limits].map(|entries| Some(entries.into_iter().flatten().collect()));
    ResourceRequirements { requests, limits, claims: None }
}

fn image_takes(limit: Amount) -> bool {
    let text = limit.to_string();
    matches!(text.trim_start_matches(|c: char| c.is_ascii_digit()), "M" | "Mi" | "G" | "Gi")
        && Amount::parse(LEAST_MEMORY).is_some_and(|least| limit.nanos >= least.nanos)
}

pub(super) fn warn_of_idle_parts(cx: &mut Context<'_, '_>, settings: &NodeSettings, at: Place<'_>) {
    const BECAUSE: &str = "here: only `cpu` and `memory` are passed on";
    const HINT: &str = "remove it, or set it with `offprint.dev/patches`";
    for (field, resources) in [("resources", &settings.resources), ("proxyResources", &settings.proxy_resources)] {
        let Some(resources) = resources else { continue };
        cx.no_effect(at.key(field), "claims", BECAUSE, HINT);
        for (side, list) in [("limits", &resources.limits), ("requests", &resources.requests)] {
            for name in
                list.iter().flat_map(|list| list.keys()).filter(|name| !["cpu", "memory"].contains(&name.as_str()))
            {
                cx.flag(
                    shared::NO_EFFECT,
                    at.key(field).key(side).key(name),
                    format!("{} has no effect {BECAUSE}", quoted(name)),
                    HINT,
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_image_takes_whole_megabytes_and_gigabytes_in_their_stored_spelling() {
        for (limit, is_taken) in [
            ("256Mi", true),
            ("1.5Gi", true),
            ("269M", true),
            ("3000M", true),
            ("256M", false),
            ("255Mi", false),
            ("1024Gi", false),
            ("4294967296", false),
            ("1048577Ki", false),
            ("-1Gi", false),
        ] {
            assert_eq!(image_takes(Amount::parse(limit).unwrap()), is_taken, "{limit}");
        }
    }
}
