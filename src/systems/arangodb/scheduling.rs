//! Sets where a group's pods may run, and as whom.

use k8s_openapi::api::core::v1::{
    Affinity, Capabilities, LocalObjectReference, NodeAffinity, NodeSelector, NodeSelectorRequirement,
    NodeSelectorTerm, PodAffinityTerm, PodAntiAffinity, PodSecurityContext, PodSpec, SecurityContext, Sysctl,
    Toleration, WeightedPodAffinityTerm,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::names::Role;
use super::resolve::{Cluster, Group};
use super::scheduler;
use super::spec::{Mode, Network, Processes, Security};
use crate::k8s::{given, list, selector, text};

const ARCHITECTURE: &str = "kubernetes.io/arch";

/// What any pod needs to run the server's image where the group does. It has no containers.
pub(super) fn beside(cluster: &Cluster<'_>, group: &Group<'_>) -> PodSpec {
    let spec = &group.spec;
    let pull_secrets = cluster.spec.image_pull_secrets.iter().map(|name| LocalObjectReference { name: name.clone() });
    PodSpec {
        affinity: nodes(cluster, group),
        image_pull_secrets: list(pull_secrets),
        node_selector: Some(spec.node_selector.clone()).filter(|labels| !labels.is_empty()),
        security_context: of_pod(&spec.security_context),
        service_account_name: given(&spec.service_account_name).and_then(text),
        tolerations: tolerations(cluster, group),
        ..PodSpec::default()
    }
}

/// What the members' pods have in common, but for their containers.
pub(super) fn of_members(cluster: &Cluster<'_>, group: &Group<'_>) -> PodSpec {
    let (spec, modes) = (&group.spec, &group.spec.pod_modes);
    let grace = if matches!(group.role, Role::DbServer | Role::Coordinator) { 3600 } else { 60 };
    let mut pod = PodSpec {
        host_network: (modes.network == Some(Network::Host)).then_some(true),
        host_pid: (modes.pid == Some(Processes::Host)).then_some(true),
        share_process_namespace: (modes.pid == Some(Processes::Pod)).then_some(true),
        priority_class_name: given(&spec.priority_class_name).and_then(text),
        scheduler_name: given(&spec.scheduler_name).and_then(text),
        subdomain: Some(cluster.names.headless()),
        termination_grace_period_seconds: Some(spec.termination_grace_period_seconds.unwrap_or(grace)),
        ..beside(cluster, group)
    };
    let built_in =
        Affinity { pod_anti_affinity: Some(apart(cluster, group)), ..pod.affinity.take().unwrap_or_default() };
    let (near, far) = (spec.affinity.clone(), spec.anti_affinity.clone());
    let own = Affinity { pod_affinity: Some(near), pod_anti_affinity: Some(far), node_affinity: None };
    PodSpec { affinity: scheduler::affinity(built_in, own), ..pod }
}

pub(super) fn nodes(cluster: &Cluster<'_>, group: &Group<'_>) -> Option<Affinity> {
    let processor = if cluster.wants_arm() && cluster.image.runs_on_arm() { "arm64" } else { "amd64" };
    let processor = NodeSelectorRequirement {
        key: ARCHITECTURE.to_owned(),
        operator: "In".to_owned(),
        values: Some(vec![processor.to_owned()]),
    };
    let node_selector_terms = vec![NodeSelectorTerm { match_expressions: list([processor]), match_fields: None }];
    let built_in = NodeAffinity {
        required_during_scheduling_ignored_during_execution: Some(NodeSelector { node_selector_terms }),
        ..NodeAffinity::default()
    };
    let whole = |nodes| Affinity { node_affinity: Some(nodes), ..Affinity::default() };
    scheduler::affinity(whole(built_in), whole(group.spec.node_affinity.clone()))
}

fn apart(cluster: &Cluster<'_>, group: &Group<'_>) -> PodAntiAffinity {
    let term = PodAffinityTerm {
        label_selector: Some(selector(cluster.names.role_labels(group.role))),
        topology_key: "kubernetes.io/hostname".to_owned(),
        ..PodAffinityTerm::default()
    };
    let mut apart = PodAntiAffinity::default();
    if cluster.is_production() {
        apart.required_during_scheduling_ignored_during_execution = list([term]);
    } else {
        let term = WeightedPodAffinityTerm { pod_affinity_term: term, weight: 1 };
        apart.preferred_during_scheduling_ignored_during_execution = list([term]);
    }
    apart
}

fn tolerations(cluster: &Cluster<'_>, group: &Group<'_>) -> Option<Vec<Toleration>> {
    // How long a member waits for its node to come back.
    let seconds = match group.role {
        Role::Agent => None,
        Role::Single if cluster.spec.mode == Mode::Single => None,
        Role::Single | Role::DbServer => Some(300),
        Role::Coordinator => Some(15),
    };
    let any = |key: &str, effect: &str, toleration_seconds| Toleration {
        key: text(key),
        operator: text("Exists"),
        effect: text(effect),
        toleration_seconds,
        value: None,
    };
    let mut all = list([
        any("node.kubernetes.io/not-ready", "NoExecute", seconds),
        any("node.kubernetes.io/unreachable", "NoExecute", seconds),
        any("node.alpha.kubernetes.io/unreachable", "NoExecute", seconds),
        any(ARCHITECTURE, "NoSchedule", None),
    ]);
    scheduler::upsert(&mut all, &group.spec.tolerations, scheduler::toleration_key);
    all
}

fn of_pod(spec: &Security) -> Option<PodSecurityContext> {
    let sysctl = |(name, value): (&String, &IntOrString)| Sysctl {
        name: name.clone(),
        value: match value {
            IntOrString::Int(number) => number.to_string(),
            IntOrString::String(text) => text.clone(),
        },
    };
    let context = PodSecurityContext {
        fs_group: spec.fs_group,
        se_linux_options: spec.se_linux_options.clone(),
        seccomp_profile: spec.seccomp_profile.clone(),
        supplemental_groups: list(spec.supplemental_groups.clone()),
        sysctls: list(spec.sysctls.iter().map(sysctl)),
        ..PodSecurityContext::default()
    };
    Some(context).filter(|context| *context != PodSecurityContext::default())
}

/// For each built-in container.
pub(super) fn security(group: &Group<'_>) -> Option<SecurityContext> {
    let spec = &group.spec.security_context;
    let drop = (spec.drop_all_capabilities != Some(false)).then(|| vec!["ALL".to_owned()]);
    Some(SecurityContext {
        allow_privilege_escalation: spec.allow_privilege_escalation,
        capabilities: Some(Capabilities { add: list(spec.add_capabilities.clone()), drop }),
        privileged: spec.privileged,
        read_only_root_filesystem: spec.read_only_root_filesystem,
        run_as_group: spec.run_as_group,
        run_as_non_root: spec.run_as_non_root,
        run_as_user: spec.run_as_user,
        se_linux_options: spec.se_linux_options.clone(),
        seccomp_profile: spec.seccomp_profile.clone(),
        ..SecurityContext::default()
    })
}
