//! Builds the parts of roles and their bindings.

use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};

use super::words;

/// The core API's `group` is empty.
pub(crate) fn rule(group: &str, resource: &str, verbs: &[&str]) -> PolicyRule {
    PolicyRule {
        api_groups: words([group]),
        resources: words([resource]),
        verbs: verbs.iter().map(|&verb| verb.to_owned()).collect(),
        ..PolicyRule::default()
    }
}

/// `kind` is `Role` or `ClusterRole`.
pub(crate) fn role_ref(kind: &str, name: &str) -> RoleRef {
    RoleRef { api_group: "rbac.authorization.k8s.io".to_owned(), kind: kind.to_owned(), name: name.to_owned() }
}

/// A ServiceAccount, as a binding names it.
pub(crate) fn account(name: &str, namespace: &str) -> Subject {
    let namespace = Some(namespace.to_owned());
    Subject { api_group: None, kind: "ServiceAccount".to_owned(), name: name.to_owned(), namespace }
}
