//! The account that all pods run as, and its right to read ConfigMaps.

use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef, Subject};

use super::names::{self, ACCOUNT, app_label};
use crate::input::Place;
use crate::k8s::{self, Resource, list};
use crate::model::{Context, Object, Step};

const ROLE: &str = "ds-role";

/// Nothing if the account is given: the operator makes the Role only along with the account.
pub(super) fn objects<'a>(cx: &Context<'a, '_>, at: Place<'a>) -> Vec<Object<'a>> {
    let namespace = cx.document.namespace.as_str();
    if cx.input.find("", "ServiceAccount", namespace, ACCOUNT).is_some() {
        return Vec::new();
    }
    let account = ServiceAccount { metadata: names::unlabelled(ACCOUNT, namespace), ..ServiceAccount::default() };
    let rule = PolicyRule {
        api_groups: list([String::new()]),
        resources: list(["configmaps".to_owned()]),
        verbs: vec!["get".to_owned(), "watch".to_owned()],
        ..PolicyRule::default()
    };
    let role = Role { metadata: names::metadata(ROLE, namespace), rules: list([rule]) };
    let binding = RoleBinding {
        metadata: k8s::metadata(ROLE, namespace, app_label("ds-role-binding")),
        role_ref: RoleRef {
            api_group: "rbac.authorization.k8s.io".to_owned(),
            kind: "Role".to_owned(),
            name: ROLE.to_owned(),
        },
        subjects: list([Subject {
            api_group: None,
            kind: "ServiceAccount".to_owned(),
            name: ACCOUNT.to_owned(),
            namespace: Some(namespace.to_owned()),
        }]),
    };
    let all: [Resource; 3] = [account.into(), role.into(), binding.into()];
    all.into_iter().map(|resource| Object::new(resource, Step::Config, at)).collect()
}
