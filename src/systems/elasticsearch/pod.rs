//! Builds what all of this system's pods and containers have in common.

use k8s_openapi::api::core::v1::{
    Affinity, Capabilities, Container, PodAffinityTerm, PodAntiAffinity, PodSecurityContext, PodSpec, Probe,
    ResourceRequirements, SecurityContext, Toleration, WeightedPodAffinityTerm,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use crate::k8s::{Strings, list, pod, words};

pub(super) fn container(name: &str, image: &str, resources: ResourceRequirements) -> Container {
    let security = SecurityContext {
        allow_privilege_escalation: Some(false),
        capabilities: Some(Capabilities { drop: words(["ALL"]), add: None }),
        ..SecurityContext::default()
    };
    Container {
        image_pull_policy: Some("IfNotPresent".to_owned()),
        resources: Some(resources),
        security_context: Some(security),
        ..pod::container(name, image)
    }
}

/// A pod with no containers yet. It runs on Linux, whatever `node_selector` says.
pub(super) fn spec(account: &str, node_selector: Option<Strings>, tolerations: Option<Vec<Toleration>>) -> PodSpec {
    let mut node_selector = node_selector.unwrap_or_default();
    node_selector.insert("kubernetes.io/os".to_owned(), "linux".to_owned());
    PodSpec {
        node_selector: Some(node_selector),
        security_context: Some(PodSecurityContext { run_as_non_root: Some(true), ..PodSecurityContext::default() }),
        service_account_name: Some(account.to_owned()),
        tolerations,
        ..PodSpec::default()
    }
}

/// Prefers a machine with no pod that has all of these labels.
pub(super) fn apart_from<'a>(labels: impl IntoIterator<Item = (&'a str, &'a str)>) -> Affinity {
    let requirement = |(key, value): (&str, &str)| LabelSelectorRequirement {
        key: key.to_owned(),
        operator: "In".to_owned(),
        values: words([value]),
    };
    let term = PodAffinityTerm {
        label_selector: Some(LabelSelector {
            match_expressions: list(labels.into_iter().map(requirement)),
            match_labels: None,
        }),
        topology_key: "kubernetes.io/hostname".to_owned(),
        ..PodAffinityTerm::default()
    };
    let anti = PodAntiAffinity {
        preferred_during_scheduling_ignored_during_execution: list([WeightedPodAffinityTerm {
            pod_affinity_term: term,
            weight: 100,
        }]),
        required_during_scheduling_ignored_during_execution: None,
    };
    Affinity { pod_anti_affinity: Some(anti), ..Affinity::default() }
}

/// Runs `command` every five seconds.
pub(super) fn readiness(command: &[&str], delay: i32, timeout: i32) -> Probe {
    Probe {
        exec: pod::exec_hook(command).exec,
        initial_delay_seconds: Some(delay),
        period_seconds: Some(5),
        timeout_seconds: Some(timeout),
        ..Probe::default()
    }
}
