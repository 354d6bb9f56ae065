//! Checks a pod's own fields.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::PodSpec;

use super::container::{self, Around};
use super::{Checker, resources, scheduling, security, volumes};
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN, IP_ADDRESS, LABEL_KEY, SEARCH_DOMAIN};
use crate::k8s::{Resource, given, items};

pub(super) fn pod(check: &mut Checker, spec: &PodSpec, workload: &Resource) {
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
        check.between("activeDeadlineSeconds", spec.active_deadline_seconds, 1..=i32::MAX.into());
    } else if let Resource::Pod(_) = workload {
        check.optional_one_of("restartPolicy", &spec.restart_policy, &["Always", "OnFailure", "Never"]);
        check.between("activeDeadlineSeconds", spec.active_deadline_seconds, 1..=i32::MAX.into());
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
    check.optional_name("serviceAccount", &spec.service_account, DNS_SUBDOMAIN);
    check.name_if_set("runtimeClassName", &spec.runtime_class_name, DNS_SUBDOMAIN);
    check.optional_name("hostname", &spec.hostname, DNS_LABEL);
    check.optional_name("subdomain", &spec.subdomain, DNS_LABEL);
    let shares_twice = spec.share_process_namespace == Some(true) && spec.host_pid == Some(true);
    check.that(!shares_twice, "shareProcessNamespace", "cannot go with `hostPID`", "remove one of them");
    let shares_node = [spec.host_network, spec.host_pid, spec.host_ipc].contains(&Some(true));
    check.not_with(spec.host_users == Some(false) && shares_node, "hostUsers", "`hostNetwork`, `hostPID` or `hostIPC`");
    check.gated(spec.hostname_override.is_some(), "hostnameOverride", "HostnameOverride");
    check.optional_name("nodeName", &spec.node_name, DNS_SUBDOMAIN);
    check.one_of_if_set("preemptionPolicy", &spec.preemption_policy, &["PreemptLowerPriority", "Never"]);
    check.within("os", &spec.os, |check, os| check.one_of("name", &os.name, &["linux", "windows"]));
    let for_linux = [spec.host_pid, spec.host_ipc].contains(&Some(true))
        || spec.host_users.or(spec.share_process_namespace).is_some()
        || spec.resources.is_some();
    let fields = "`hostPID`, `hostIPC`, `hostUsers`, `shareProcessNamespace` or `resources`";
    check.not_with(for_linux && security::system(spec) == Some("windows"), "os", fields);
    check.each("readinessGates", &spec.readiness_gates, |check, it| {
        check.name("conditionType", &it.condition_type, LABEL_KEY)
    });
    resources::of_pod(check, spec);
    check.within("securityContext", &spec.security_context, |check, context| security::of_pod(check, context, spec));
    name_resolution(check, spec);
    scheduling::scheduling(check, spec);
}

fn name_resolution(check: &mut Checker, spec: &PodSpec) {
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
        check.that(
            servers.len() <= 3,
            "nameservers",
            "has more than 3",
            "remove some: this is the limit of a DNS resolver",
        );
        check.each_of("nameservers", servers, |check, server| check.name("", server, IP_ADDRESS));
        let searches = spec.dns_config.as_ref().map_or(&[][..], |config| items(&config.searches));
        let fits = searches.len() <= 32 && searches.join(" ").len() <= 2048;
        check.that(
            fits,
            "searches",
            "has more than 32 domains or 2048 characters",
            "remove some: this is the limit of a DNS resolver",
        );
        check.each_of("searches", searches, |check, domain| check.name("", domain, SEARCH_DOMAIN));
        let options = spec.dns_config.as_ref().map_or(&[][..], |config| items(&config.options));
        check.each_of("options", options, |check, it| check.present(given(&it.name).is_some(), "name", "add `name`"));
    });
    check.each("hostAliases", &spec.host_aliases, |check, alias| {
        check.name("ip", &alias.ip, IP_ADDRESS);
        check.each("hostnames", &alias.hostnames, |check, name| check.name("", name, DNS_SUBDOMAIN));
    });
}
