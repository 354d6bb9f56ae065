//! Reads root's password from `bootstrap`. A missing one draws a warning and a fact.

use k8s_openapi::api::core::v1::EnvVar;

use super::names::DEPLOYMENT_LABEL;
use super::resolve::{Cluster, Group};
use super::secrets::PASSWORD;
use super::{codes, services};
use crate::diagnostic::quoted;
use crate::input::{Input, Store};
use crate::k8s::pod::secret_env;
use crate::model::{Context, Fact, Rule};

const VARIABLE: &str = "ARANGODB_DEFAULT_ROOT_PASSWORD";

/// The operator sets the password over HTTP. arangod can read it when it creates the user.
pub(super) fn variable(cluster: &Cluster<'_>, group: &Group<'_>) -> Option<EnvVar> {
    let secret = cluster.root_password.as_ref().filter(|_| group.role.serves_clients())?;
    Some(secret_env(VARIABLE, secret, PASSWORD))
}

/// Warns if anyone who reaches the database can log in as root, and returns that as a fact.
pub(super) fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) -> Option<Fact> {
    let (how, at, remedy) = if cluster.jwt.is_none() {
        ("authentication is off", cluster.at.key("auth").key("jwtSecretName"), "remove `auth.jwtSecretName: None`")
    } else if is_empty(cx.input, cluster) {
        let remedy = "set `bootstrap: {passwordSecretNames: {root: Auto}}` before the first start, and mint the Secret";
        ("root's password is empty", cluster.at.key("bootstrap").key("passwordSecretNames").key("root"), remedy)
    } else {
        return None;
    };
    let door = door(cx.input, cluster);
    let code = if door.is_some() { codes::OPEN_DATABASE } else { codes::EMPTY_PASSWORD };
    if let Some((kind, service)) = &door {
        let (name, service) = (quoted(cluster.names.deployment), quoted(service));
        let message = format!(
            "ANYONE CAN LOG IN to {name} as root: {how}, and the {kind} Service {service} opens it to the outside"
        );
        cx.flag(code, at, message, format!("{remedy}; or keep it inside, with `externalAccess: {{type: None}}`"));
    } else if cluster.jwt.is_some() {
        cx.flag(code, at, format!("{how}, so any pod that reaches the database can log in"), remedy);
    }
    Some(Fact::new(code, Rule::Unprotected { how, is_public: door.is_some() }))
}

fn is_empty(input: &Input, cluster: &Cluster<'_>) -> bool {
    let Some(secret) = &cluster.root_password else {
        let mut own = cluster.serving().spec.envs.iter();
        return !own.any(|it| it.name == VARIABLE && it.value.as_ref().is_some_and(|value| !value.is_empty()));
    };
    let data = input.data(Store::Secret, cluster.names.namespace, secret);
    data.is_some_and(|data| data.values.get(PASSWORD).is_some_and(|password| password.is_empty()))
}

/// The type and name of a Service that leads in from outside: ours, or one that is given.
fn door<'a>(input: &'a Input, cluster: &Cluster<'_>) -> Option<(&'a str, String)> {
    let ours = services::external_type(cluster).map(|kind| (kind, cluster.names.with("ea")));
    ours.or_else(|| {
        input.in_namespace("", "Service", cluster.names.namespace).iter().find_map(|service| {
            let kind =
                service.root.text_at(&["spec", "type"]).filter(|it| ["LoadBalancer", "NodePort"].contains(it))?;
            let leads_here = service.root.text_at(&["spec", "selector", DEPLOYMENT_LABEL])? == cluster.names.deployment;
            leads_here.then(|| (kind, service.name.to_string()))
        })
    })
}
