//! Finds what the API server would reject, or would accept and never run. The checks look at finished objects, so they
//! hold for every system and for patches. `docs/reference/input.md` lists them.

pub(crate) mod annotations;
mod autoscaler;
mod checker;
mod claims;
mod container;
mod data;
mod env;
mod findings;
mod job;
mod metadata;
pub(crate) mod passed;
mod pod;
mod probes;
mod projections;
mod rbac;
mod resources;
mod schedule;
mod scheduling;
mod security;
mod service;
pub(crate) mod trace;
mod volumes;
mod workload;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use rayon::prelude::*;

use crate::diagnostic::{Problem, Span, codes};
use crate::input::Document;
use crate::k8s::Resource;
use crate::k8s::names::{CRON_JOB_NAME, DNS_SUBDOMAIN, JOB_NAME, RBAC_NAME, SERVICE_NAME, STATEFUL_SET_NAME};
use crate::model::{FEWEST_FOR_A_CORE, Generated, Object, Report};
use checker::Checker;
use findings::Finding;

/// The most that a ConfigMap or a Secret holds.
const MOST_DATA: usize = 1 << 20;

pub(crate) fn check(generated: &[Generated<'_>], passed: &[&Document], report: &mut Report) {
    // Asked first: the errors of one object must not hide those of the next.
    let had_failed: Vec<bool> = generated.iter().map(|one| report.has_failed(one.document)).collect();
    // All that the user has given a procedure's object, short of a patch, is checked in the workload that it came from.
    let is_checked = |one: &Generated<'_>| one.object.procedure().is_none() || !one.patches.is_empty();
    let findings = |one: &Generated<'_>| if is_checked(one) { findings_in(&one.object) } else { Vec::new() };
    let found: Vec<_> = generated.par_iter().with_min_len(FEWEST_FOR_A_CORE).map(findings).collect();
    let mut node_ports = findings::given_node_ports(passed);
    for ((one, found), had_failed) in generated.iter().zip(found).zip(had_failed) {
        findings::report(one, found, had_failed, &mut node_ports, report);
    }
    one_of_each(generated, passed, report);
}

fn findings_in(object: &Object<'_>) -> Vec<Finding> {
    let (resource, check) = (&object.resource, &mut Checker::default());
    let name_rule = match resource {
        Resource::ClusterRoleBinding(_) | Resource::Role(_) | Resource::RoleBinding(_) => RBAC_NAME,
        Resource::CronJob(_) => CRON_JOB_NAME,
        Resource::Job(_) if object.keeps_name => JOB_NAME,
        Resource::Service(_) => SERVICE_NAME,
        Resource::StatefulSet(_) => STATEFUL_SET_NAME,
        _ => DNS_SUBDOMAIN,
    };
    metadata::of_object(check, resource.metadata(), name_rule);
    match resource {
        Resource::ConfigMap(it) => data::config_map(check, it),
        Resource::DaemonSet(it) => check.within("spec", &it.spec, workload::daemon_set),
        Resource::Job(it) => check.within("spec", &it.spec, job::job),
        Resource::Pod(it) => workload::pod_of(check, Some(&it.metadata), &it.spec, resource),
        Resource::ClusterRoleBinding(it) => rbac::binding(check, &it.role_ref, &it.subjects, true),
        Resource::CronJob(it) => check.within("spec", &it.spec, schedule::cron_job),
        // Only a patch could make a mistake in one, and the API server names that.
        Resource::NetworkPolicy(_) => {}
        Resource::PersistentVolumeClaim(it) => check.within("spec", &it.spec, claims::claim),
        Resource::PodDisruptionBudget(it) => check.within("spec", &it.spec, workload::budget),
        Resource::RoleBinding(it) => rbac::binding(check, &it.role_ref, &it.subjects, false),
        Resource::Role(it) => check.each("rules", &it.rules, rbac::rule),
        Resource::Secret(it) => data::secret(check, it),
        Resource::ServiceAccount(it) => rbac::account(check, it),
        Resource::Route(it) => check.enter("spec", |check| check.optional_name("host", &it.spec.host, DNS_SUBDOMAIN)),
        // Their rules are their owners', and change with their versions.
        Resource::ConsoleExternalLogLink(_)
        | Resource::ConsoleLink(_)
        | Resource::PrometheusRule(_)
        | Resource::SecurityContextConstraints(_)
        | Resource::ServiceMonitor(_) => {}
        Resource::Deployment(it) => check.within("spec", &it.spec, workload::deployment),
        Resource::HorizontalPodAutoscaler(it) => check.within("spec", &it.spec, autoscaler::autoscaler),
        Resource::Service(it) => check.within("spec", &it.spec, service::service),
        Resource::StatefulSet(it) => check.within("spec", &it.spec, workload::stateful_set),
    }
    workload::pods(check, resource);
    std::mem::take(&mut check.findings)
}

/// Of two objects with one name, Argo CD would apply one and drop the other.
fn one_of_each(generated: &[Generated<'_>], passed: &[&Document], report: &mut Report) {
    let mut seen: HashMap<(&str, &str, &str, &str), (Span, &str)> =
        HashMap::with_capacity(generated.len() + passed.len());
    seen.extend(
        passed.iter().map(|it| ((it.group(), &*it.kind, &*it.namespace, &*it.name), (it.name_span(), "given here"))),
    );
    for one in generated {
        let resource = &one.object.resource;
        match seen.entry((resource.group(), resource.kind(), resource.namespace(), resource.name())) {
            Entry::Vacant(free) => drop(free.insert((one.object.origin.span, "also made from here"))),
            Entry::Occupied(taken) if !report.has_error_at(one.object.origin.span) => {
                let message =
                    format!("{} makes {}, but another object has that name", one.document.title(), one.title());
                let hint = "rename or remove one; to change a generated object, use `offprint.dev/patches`";
                let (other, label) = *taken.get();
                report.add(
                    one.document,
                    Problem::new(codes::DUPLICATE_OBJECT, one.object.origin.span, message, hint).also(other, label),
                );
            }
            Entry::Occupied(_) => {}
        }
    }
}
