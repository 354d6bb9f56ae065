//! Builds the account that all pods run as, with its right to read ConfigMaps.

use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{Role, RoleBinding};

use super::names::{self, ACCOUNT, app_label};
use crate::input::Place;
use crate::k8s::{self, Resource, list, rbac};
use crate::model::{Context, Object, Step};

const ROLE: &str = "ds-role";

/// Each is left out if the input has it. The operator makes the Role only along with the account, but
/// the servers need it under any account.
pub(super) fn objects<'a>(cx: &Context<'a, '_>, at: Place<'a>) -> Vec<Object<'a>> {
    let namespace = cx.document.namespace.as_str();
    let account = ServiceAccount { metadata: names::unlabelled(ACCOUNT, namespace), ..ServiceAccount::default() };
    // The operator leaves out `list`, and from 3.2 each server then logs a stack trace a second.
    let rules = list([rbac::rule("", "configmaps", &["get", "list", "watch"])]);
    let role = Role { metadata: names::metadata(ROLE, namespace), rules };
    let binding = RoleBinding {
        metadata: k8s::metadata(ROLE, namespace, app_label("ds-role-binding")),
        role_ref: rbac::role_ref("Role", ROLE),
        subjects: list([rbac::account(ACCOUNT, namespace)]),
    };
    let all: [Resource; 3] = [account.into(), role.into(), binding.into()];
    let missing = all.into_iter().filter(|it| cx.input.find(it.group(), it.kind(), namespace, it.name()).is_none());
    missing.map(|resource| Object::new(resource, Step::Config, at)).collect()
}
