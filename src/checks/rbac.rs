//! Checks Roles, their bindings, and the accounts that they are bound to.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};

use super::Checker;
use crate::k8s::names::{DNS_SUBDOMAIN, RBAC_NAME};
use crate::k8s::{given, items};

const GROUP: &str = "rbac.authorization.k8s.io";

pub(super) fn binding(check: &mut Checker, role: &RoleRef, subjects: &Option<Vec<Subject>>, is_cluster_wide: bool) {
    check.enter("roleRef", |check| {
        check.one_of("kind", &role.kind, if is_cluster_wide { &["ClusterRole"] } else { &["Role", "ClusterRole"] });
        check.one_of("apiGroup", if role.api_group.is_empty() { GROUP } else { &role.api_group }, &[GROUP]);
        check.name("name", &role.name, RBAC_NAME);
    });
    check.each("subjects", subjects, |check, subject| {
        check.one_of("kind", &subject.kind, &["ServiceAccount", "User", "Group"]);
        if subject.kind == "ServiceAccount" {
            check.name("name", &subject.name, DNS_SUBDOMAIN);
            let has_namespace = !is_cluster_wide || given(&subject.namespace).is_some();
            check.present(has_namespace, "namespace", "a cluster-wide binding must say where the account is");
            check.not_with(given(&subject.api_group).is_some(), "apiGroup", "`kind: ServiceAccount`");
        } else {
            check.filled("name", &subject.name);
            check.optional_one_of("apiGroup", &subject.api_group, &[GROUP]);
        }
    });
}

/// Of a Role, which is for one namespace.
pub(super) fn rule(check: &mut Checker, rule: &PolicyRule) {
    for (key, list) in
        [("verbs", &*rule.verbs), ("apiGroups", items(&rule.api_groups)), ("resources", items(&rule.resources))]
    {
        check.present(!list.is_empty(), key, "a rule needs at least one");
    }
    let has_urls = !items(&rule.non_resource_urls).is_empty();
    check.that(!has_urls, "nonResourceURLs", "is only for a ClusterRole", "remove it");
}

pub(super) fn account(check: &mut Checker, account: &ServiceAccount) {
    let mut names = HashSet::new();
    check.each("secrets", &account.secrets, |check, secret| {
        let name = secret.name.as_deref().unwrap_or_default();
        check.name("name", name, DNS_SUBDOMAIN);
        check.first("name", name, &mut names);
    });
}
