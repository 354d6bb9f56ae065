//! Finds the pods that may write a custom resource's status. An operator can be installed under any name
//! and from any registry, but it cannot do without that right.

use std::collections::BTreeSet;

use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};
use serde::Deserialize;

use crate::cluster::client::{ApiObject, Connection, Error};
use crate::k8s::{Id, given, items};

const RBAC: &str = "rbac.authorization.k8s.io";

/// A Role or a ClusterRole.
#[derive(Deserialize)]
struct Role {
    rules: Option<Vec<PolicyRule>>,
}

/// A RoleBinding or a ClusterRoleBinding.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Binding {
    role_ref: RoleRef,
    subjects: Option<Vec<Subject>>,
}

/// The pods that run, or are about to, under an account that may write the status of `resource`.
pub(super) async fn pods(connection: &Connection, resource: &Id, plural: &str) -> Result<Vec<Id>, Error> {
    let mut granting = BTreeSet::new();
    let mut accounts = BTreeSet::new();
    for (role, binding, namespace) in
        [("ClusterRole", "ClusterRoleBinding", ""), ("Role", "RoleBinding", resource.namespace.as_str())]
    {
        for live in connection.list(RBAC, role, namespace, "").await? {
            if items(&live.typed::<Role>()?.rules).iter().any(|it| grants(it, resource, plural)) {
                granting.insert((role.to_owned(), live.id.name.to_string()));
            }
        }
        for live in connection.list(RBAC, binding, namespace, "").await? {
            let Binding { role_ref, subjects } = live.typed()?;
            if granting.contains(&(role_ref.kind, role_ref.name)) {
                let bound = items(&subjects).iter().filter(|subject| subject.kind == "ServiceAccount");
                accounts
                    .extend(bound.map(|it| (given(&it.namespace).unwrap_or(namespace).to_owned(), it.name.clone())));
            }
        }
    }
    let mut found = Vec::new();
    for (namespace, account) in &accounts {
        let runs_under = |pod: &ApiObject| {
            !pod.has_ended() && pod.pod.as_ref().is_some_and(|spec| spec.service_account_name.as_ref() == Some(account))
        };
        let listed = connection.list("", "Pod", namespace, "").await?;
        found.extend(listed.into_iter().filter(runs_under).map(|live| live.id));
    }
    Ok(found)
}

/// The rule must name the group: Argo CD and Flux may write everything, and are no operator.
fn grants(rule: &PolicyRule, resource: &Id, plural: &str) -> bool {
    let has = |listed: &[String], words: &[&str]| listed.iter().any(|word| words.contains(&word.as_str()));
    has(items(&rule.api_groups), &[&resource.group])
        && has(items(&rule.resources), &["*", "*/status", &format!("{plural}/status")])
        && has(&rule.verbs, &["*", "update", "patch"])
}
