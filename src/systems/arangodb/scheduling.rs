//! A group to where its pods may run, and as whom.

use k8s_openapi::api::core::v1::{
    Affinity, Capabilities, LocalObjectReference, NodeAffinity, NodeSelector, NodeSelectorRequirement,
    NodeSelectorTerm, PodAffinity, PodAffinityTerm, PodAntiAffinity, PodSecurityContext, PodSpec, SecurityContext,
    Sysctl, Toleration, WeightedPodAffinityTerm,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::names::Role;
use super::resolve::{Cluster, Group};
use super::spec::{Architecture, Mode, Network, Processes, Security};
use crate::k8s::{given, items, list, selector, text};

const ARCHITECTURE: &str = "kubernetes.io/arch";

/// What any pod needs to run the server's image where the group does. It has no containers.
pub(super) fn beside(cluster: &Cluster<'_>, group: &Group<'_>) -> PodSpec {
    let spec = &group.spec;
    let pull_secrets = cluster.spec.image_pull_secrets.iter().map(|name| LocalObjectReference { name: name.clone() });
    PodSpec {
        affinity: Some(Affinity { node_affinity: Some(nodes(cluster, group)), ..Affinity::default() }),
        image_pull_secrets: list(pull_secrets),
        node_selector: Some(spec.node_selector.clone()).filter(|labels| !labels.is_empty()),
        security_context: of_pod(&spec.security_context),
        service_account_name: given(&spec.service_account_name).and_then(text),
        tolerations: Some(tolerations(cluster, group)),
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
    let affinity = pod.affinity.get_or_insert_default();
    affinity.pod_affinity = near(&spec.affinity);
    affinity.pod_anti_affinity = Some(apart(cluster, group));
    pod
}

fn nodes(cluster: &Cluster<'_>, group: &Group<'_>) -> NodeAffinity {
    let own = &group.spec.node_affinity;
    let processor = match cluster.spec.architecture.first() {
        Some(Architecture::Arm64) => "arm64",
        Some(Architecture::Amd64) | None => "amd64",
    };
    let processor = NodeSelectorRequirement {
        key: ARCHITECTURE.to_owned(),
        operator: "In".to_owned(),
        values: Some(vec![processor.to_owned()]),
    };
    let joined = |term: &NodeSelectorTerm| NodeSelectorTerm {
        match_expressions: list([&processor].into_iter().chain(items(&term.match_expressions)).cloned()),
        match_fields: list(items(&term.match_fields).to_vec()),
    };
    let terms = own.required_during_scheduling_ignored_during_execution.iter().flat_map(|it| &it.node_selector_terms);
    let node_selector_terms = list(terms.map(joined)).unwrap_or_else(|| vec![joined(&NodeSelectorTerm::default())]);
    NodeAffinity {
        required_during_scheduling_ignored_during_execution: Some(NodeSelector { node_selector_terms }),
        ..own.clone()
    }
}

fn near(own: &PodAffinity) -> Option<PodAffinity> {
    let is_empty = items(&own.required_during_scheduling_ignored_during_execution).is_empty()
        && items(&own.preferred_during_scheduling_ignored_during_execution).is_empty();
    (!is_empty).then(|| own.clone())
}

fn apart(cluster: &Cluster<'_>, group: &Group<'_>) -> PodAntiAffinity {
    let term = PodAffinityTerm {
        label_selector: Some(selector(cluster.names.role_labels(group.role))),
        topology_key: "kubernetes.io/hostname".to_owned(),
        ..PodAffinityTerm::default()
    };
    let mut all = group.spec.anti_affinity.clone();
    if cluster.is_production() {
        all.required_during_scheduling_ignored_during_execution.get_or_insert_default().insert(0, term);
    } else {
        let term = WeightedPodAffinityTerm { pod_affinity_term: term, weight: 1 };
        all.preferred_during_scheduling_ignored_during_execution.get_or_insert_default().insert(0, term);
    }
    all
}

fn tolerations(cluster: &Cluster<'_>, group: &Group<'_>) -> Vec<Toleration> {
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
    let mut all = vec![
        any("node.kubernetes.io/not-ready", "NoExecute", seconds),
        any("node.kubernetes.io/unreachable", "NoExecute", seconds),
        any("node.alpha.kubernetes.io/unreachable", "NoExecute", seconds),
        any(ARCHITECTURE, "NoSchedule", None),
    ];
    fn identity(it: &Toleration) -> [Option<&str>; 4] {
        [&it.key, &it.effect, &it.operator, &it.value].map(given)
    }
    for own in &group.spec.tolerations {
        match all.iter_mut().find(|other| identity(other) == identity(own)) {
            Some(other) => other.clone_from(own),
            None => all.push(own.clone()),
        }
    }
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
