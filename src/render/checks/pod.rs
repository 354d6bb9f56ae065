//! A pod's own fields.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{PodSecurityContext, PodSpec, SeccompProfile};

use super::container::{self, Around};
use super::{Checker, scheduling, volumes};
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN, IP_ADDRESS, LABEL_KEY, RELATIVE_PATH, SYSCTL_NAME};
use crate::k8s::{Resource, given, items};

/// User and group IDs.
pub(super) const IDS: std::ops::RangeInclusive<i64> = 0..=i32::MAX as i64;

pub(super) fn pod(check: &mut Checker<'_>, spec: &PodSpec, workload: &Resource) {
    let mut volume_names = HashSet::new();
    check.each("volumes", &spec.volumes, |check, volume| {
        check.first("name", volume.name.as_str(), &mut volume_names);
        volumes::volume(check, volume);
    });
    volume_names.extend(workload.claim_templates().iter().filter_map(|template| template.metadata.name.as_deref()));

    let mut around =
        Around { pod: spec, volumes: volume_names, containers: HashSet::new(), host_ports: HashSet::new() };
    check.present(!spec.containers.is_empty(), "containers", "a pod needs at least one");
    check.each_of("containers", &spec.containers, |check, it| container::container(check, it, false, &mut around));
    check.each("initContainers", &spec.init_containers, |check, it| container::container(check, it, true, &mut around));
    check.that(
        items(&spec.ephemeral_containers).is_empty(),
        "ephemeralContainers",
        "cannot be set before the pod runs",
        "use `kubectl debug`",
    );

    if matches!(workload, Resource::CronJob(_) | Resource::Job(_)) {
        check.one_of("restartPolicy", given(&spec.restart_policy).unwrap_or("Always"), &["OnFailure", "Never"]);
        check.at_least("activeDeadlineSeconds", spec.active_deadline_seconds, 1);
    } else if let Resource::Pod(_) = workload {
        check.optional_one_of("restartPolicy", &spec.restart_policy, &["Always", "OnFailure", "Never"]);
        check.at_least("activeDeadlineSeconds", spec.active_deadline_seconds, 1);
    } else {
        check.optional_one_of("restartPolicy", &spec.restart_policy, &["Always"]);
        check.that(
            spec.active_deadline_seconds.is_none(),
            "activeDeadlineSeconds",
            "is only for the pods of a Job",
            "remove it",
        );
    }
    check.at_least("terminationGracePeriodSeconds", spec.termination_grace_period_seconds, 0);
    check.optional_name("serviceAccountName", &spec.service_account_name, DNS_SUBDOMAIN);
    check.optional_name("priorityClassName", &spec.priority_class_name, DNS_SUBDOMAIN);
    check.optional_name("runtimeClassName", &spec.runtime_class_name, DNS_SUBDOMAIN);
    check.optional_name("hostname", &spec.hostname, DNS_LABEL);
    check.optional_name("subdomain", &spec.subdomain, DNS_LABEL);
    let shares_twice = spec.share_process_namespace == Some(true) && spec.host_pid == Some(true);
    check.that(!shares_twice, "shareProcessNamespace", "cannot go with `hostPID`", "remove one of them");
    check.optional_name("nodeName", &spec.node_name, DNS_SUBDOMAIN);
    check.optional_one_of("preemptionPolicy", &spec.preemption_policy, &["PreemptLowerPriority", "Never"]);
    check.within("os", &spec.os, |check, os| check.one_of("name", &os.name, &["linux", "windows"]));
    check.each("readinessGates", &spec.readiness_gates, |check, it| {
        check.name("conditionType", &it.condition_type, LABEL_KEY)
    });
    check.within("resources", &spec.resources, |check, it| container::resources(check, it, spec));
    check.within("securityContext", &spec.security_context, |check, context| security(check, context, spec));
    name_resolution(check, spec);
    scheduling::scheduling(check, spec);
}

fn name_resolution(check: &mut Checker<'_>, spec: &PodSpec) {
    check.optional_one_of(
        "dnsPolicy",
        &spec.dns_policy,
        &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"],
    );
    let servers = spec.dns_config.as_ref().map_or(&[][..], |config| items(&config.nameservers));
    check.that(
        given(&spec.dns_policy) != Some("None") || !servers.is_empty(),
        "dnsPolicy",
        "is `None`, with no server",
        "set `dnsConfig.nameservers`",
    );
    check.enter("dnsConfig", |check| {
        check.that(servers.len() <= 3, "nameservers", "has more than 3", "a resolver takes no more");
        check.each_of("nameservers", servers, |check, server| check.name("", server, IP_ADDRESS));
        let options = spec.dns_config.as_ref().map_or(&[][..], |config| items(&config.options));
        check.each_of("options", options, |check, it| check.present(given(&it.name).is_some(), "name", "add `name`"));
    });
    check.each("hostAliases", &spec.host_aliases, |check, alias| {
        check.name("ip", &alias.ip, IP_ADDRESS);
        check.each("hostnames", &alias.hostnames, |check, name| check.name("", name, DNS_SUBDOMAIN));
    });
}

fn security(check: &mut Checker<'_>, context: &PodSecurityContext, pod: &PodSpec) {
    check.optional_one_of("supplementalGroupsPolicy", &context.supplemental_groups_policy, &["Merge", "Strict"]);
    check.between("runAsUser", context.run_as_user, IDS);
    check.between("runAsGroup", context.run_as_group, IDS);
    check.between("fsGroup", context.fs_group, IDS);
    check.each("supplementalGroups", &context.supplemental_groups, |check, id| check.between("", Some(*id), IDS));
    check.optional_one_of("fsGroupChangePolicy", &context.fs_group_change_policy, &["OnRootMismatch", "Always"]);
    check.within("seccompProfile", &context.seccomp_profile, seccomp);
    check.within("appArmorProfile", &context.app_armor_profile, |check, it| {
        profile(check, &it.type_, &it.localhost_profile)
    });
    let mut names = HashSet::new();
    check.each("sysctls", &context.sysctls, |check, sysctl| {
        check.name("name", &sysctl.name, SYSCTL_NAME);
        check.first("name", sysctl.name.as_str(), &mut names);
        let is_of_node = pod.host_network == Some(true) && sysctl.name.split(['.', '/']).next() == Some("net");
        check.that(!is_of_node, "name", "cannot be set under `hostNetwork`", "set it on the nodes");
    });
}

pub(super) fn seccomp(check: &mut Checker<'_>, it: &SeccompProfile) {
    profile(check, &it.type_, &it.localhost_profile);
    check.optional_name("localhostProfile", &it.localhost_profile, RELATIVE_PATH);
}

/// Of seccomp or AppArmor.
pub(super) fn profile(check: &mut Checker<'_>, kind: &str, local: &Option<String>) {
    check.one_of("type", kind, &["RuntimeDefault", "Localhost", "Unconfined"]);
    check.that(
        (kind == "Localhost") == local.is_some(),
        "localhostProfile",
        "must be set exactly when `type` is `Localhost`",
        "change one of them",
    );
}
