//! Bindings of roles.

use k8s_openapi::api::rbac::v1::{RoleRef, Subject};

use super::Checker;
use crate::k8s::given;
use crate::k8s::names::{DNS_SUBDOMAIN, RBAC_NAME};

pub(super) fn binding(check: &mut Checker<'_>, role: &RoleRef, subjects: &Option<Vec<Subject>>, is_cluster_wide: bool) {
    check.enter("roleRef", |check| {
        check.one_of("kind", &role.kind, if is_cluster_wide { &["ClusterRole"] } else { &["Role", "ClusterRole"] });
        check.name("name", &role.name, RBAC_NAME);
    });
    check.each("subjects", subjects, |check, subject| {
        check.one_of("kind", &subject.kind, &["ServiceAccount", "User", "Group"]);
        if subject.kind == "ServiceAccount" {
            check.name("name", &subject.name, DNS_SUBDOMAIN);
            let has_namespace = !is_cluster_wide || given(&subject.namespace).is_some();
            check.present(has_namespace, "namespace", "a cluster-wide binding must say where the account is");
        }
    });
}
