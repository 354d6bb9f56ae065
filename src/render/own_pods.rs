//! Builds the pod that runs offprint's own image in a cluster, and its account.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::{
    Capabilities, Container, LocalObjectReference, PodSecurityContext, PodSpec, SeccompProfile, SecurityContext,
    ServiceAccount,
};
use k8s_openapi::api::rbac::v1::{PolicyRule, Role, RoleBinding};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::k8s::rbac::{account, role_ref};
use crate::k8s::{Resource, Strings, list, strings, text, words};

/// The name by which `--image` gives it.
pub(crate) const IMAGE: &str = "offprint";

/// An account, a Role and their binding, all with this metadata.
pub(super) fn rights(metadata: ObjectMeta, rules: Vec<PolicyRule>) -> [Resource; 3] {
    let [name, namespace] = [&metadata.name, &metadata.namespace].map(|it| it.as_deref().unwrap_or_default());
    let binding = RoleBinding {
        metadata: metadata.clone(),
        role_ref: role_ref("Role", name),
        subjects: list([account(name, namespace)]),
    };
    [
        ServiceAccount { metadata: metadata.clone(), ..ServiceAccount::default() }.into(),
        Role { metadata, rules: Some(rules) }.into(),
        binding.into(),
    ]
}

/// It passes Pod Security's `restricted`.
pub(super) fn pod(main: Container, account: &str, pull_secrets: &BTreeSet<&str>) -> PodSpec {
    let security = SecurityContext {
        allow_privilege_escalation: Some(false),
        capabilities: Some(Capabilities { drop: words(["ALL"]), add: None }),
        read_only_root_filesystem: Some(true),
        ..SecurityContext::default()
    };
    let termination_message_policy = text("FallbackToLogsOnError");
    PodSpec {
        containers: vec![Container { security_context: Some(security), termination_message_policy, ..main }],
        image_pull_secrets: list(pull_secrets.iter().map(|&it| LocalObjectReference { name: it.to_owned() })),
        restart_policy: text("Never"),
        security_context: Some(PodSecurityContext {
            run_as_non_root: Some(true),
            seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".to_owned(), localhost_profile: None }),
            ..PodSecurityContext::default()
        }),
        service_account_name: text(account),
        ..PodSpec::default()
    }
}

/// The labels and the annotations that keep a mesh's sidecar away, which would keep the pod running.
pub(super) fn outside_meshes() -> [Strings; 2] {
    [strings([("sidecar.istio.io/inject", "false")]), strings([("linkerd.io/inject", "disabled")])]
}
