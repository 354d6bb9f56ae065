//! Builds a cluster's accounts and their rights.

use k8s_openapi::api::core::v1::{Secret, ServiceAccount};
use k8s_openapi::api::rbac::v1::{ClusterRoleBinding, PolicyRule, Role, RoleBinding};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::names::{Names, cluster_wide};
use super::resolve::Cluster;
use crate::k8s::custom::openshift::{SecurityContextConstraints, Strategy};
use crate::k8s::rbac::{self, role_ref, rule};
use crate::k8s::{Resource, Strings, list, strings, words};
use crate::model::{Object, Step};

/// No server has this group: the proxy only asks whether an account may use it.
const PROXY_GROUP: &str = "elasticsearch.openshift.io";
const CONSTRAINTS: &str = "elasticsearch-scc";

pub(super) fn objects<'a>(cluster: &Cluster<'a>) -> Vec<Object<'a>> {
    let (names, metrics) = (cluster.names, cluster.names.metrics());
    let own = |resource: Resource| Object::new(resource, Step::Config, cluster.at);
    let shared = |resource| Object { shared: true, ..own(resource) };
    let account = |name| ServiceAccount { metadata: names.metadata(name), ..ServiceAccount::default() };

    let mut objects = Vec::from(
        [account(names.cluster).into(), account(&metrics).into(), token(names).into(), reviews(names).into()].map(own),
    );
    objects.extend(grant(names, &metrics, &metrics, rule(PROXY_GROUP, "metrics", &["get"])).map(own));
    if cluster.series.is_some() {
        let indices = rule(PROXY_GROUP, "indices", &["*"]);
        objects.extend(grant(names, "elasticsearch-index-management", names.cluster, indices).map(shared));
    }
    if cluster.is_on_openshift {
        let usage = rule("security.openshift.io", "securitycontextconstraints", &["use"]);
        let usage = PolicyRule { resource_names: words([CONSTRAINTS]), ..usage };
        objects.extend(grant(names, "elasticsearch-restricted", names.cluster, usage).map(shared));
        // Clusters that are rendered elsewhere use it too.
        objects.push(Object { guarded: true, ..shared(constraints().into()) });
    }
    objects
}

/// Kubernetes fills it in, and Prometheus scrapes with it.
fn token(names: Names<'_>) -> Secret {
    let annotations = Some(strings([("kubernetes.io/service-account.name", &names.metrics())]));
    Secret {
        metadata: ObjectMeta { annotations, ..names.metadata(&names.metrics_token()) },
        type_: Some("kubernetes.io/service-account-token".to_owned()),
        ..Secret::default()
    }
}

/// Lets the proxy review tokens and access. The operator has one binding for all clusters, which two
/// renders would take from each other.
fn reviews(names: Names<'_>) -> ClusterRoleBinding {
    ClusterRoleBinding {
        metadata: cluster_wide(&format!("elasticsearch-proxy:{}:{}", names.namespace, names.cluster), Strings::new()),
        role_ref: role_ref("ClusterRole", "system:auth-delegator"),
        subjects: list([rbac::account(names.cluster, names.namespace)]),
    }
}

/// A Role and its binding, under one name.
fn grant(names: Names<'_>, name: &str, account: &str, rule: PolicyRule) -> [Resource; 2] {
    let binding = RoleBinding {
        metadata: names.metadata(name),
        role_ref: role_ref("Role", name),
        subjects: list([rbac::account(account, names.namespace)]),
    };
    [Role { metadata: names.metadata(name), rules: list([rule]) }.into(), binding.into()]
}

fn constraints() -> SecurityContextConstraints {
    let any = || Strategy { r#type: "RunAsAny".to_owned() };
    let dropped =
        ["CHOWN", "DAC_OVERRIDE", "FSETID", "FOWNER", "SETGID", "SETUID", "SETPCAP", "NET_BIND_SERVICE", "KILL"];
    SecurityContextConstraints {
        allow_host_dir_volume_plugin: true,
        allow_privilege_escalation: Some(false),
        default_allow_privilege_escalation: Some(false),
        forbidden_sysctls: words(["*"]),
        required_drop_capabilities: words(dropped),
        run_as_user: any(),
        se_linux_context: any(),
        volumes: words(["configMap", "secret", "emptyDir", "persistentVolumeClaim"]),
        ..SecurityContextConstraints::new(cluster_wide(CONSTRAINTS, Strings::new()))
    }
}
