//! Builds a container's variables from the datasource, the registry and `envs`, in the operator's order.

use k8s_openapi::api::core::v1::EnvVar;

use super::annotations::{self, PASSWORD_SECRET};
use super::codes;
use super::names::{ALERT_SERVICE, Role};
use super::spec::{Datasource, Policy};
use crate::diagnostic::{Problem, codes as shared, quoted};
use crate::input::{Place, holds_credential};
use crate::k8s::pod::{env, field_env, secret_env};
use crate::k8s::{self, given, items};
use crate::model::Context;

pub(super) const POD_NAME: &str = "POD_NAME";
pub(super) const REGISTRY: &str = "REGISTRY_ZOOKEEPER_CONNECT_STRING";
pub(super) const URL: &str = "SPRING_DATASOURCE_URL";
pub(super) const DATABASE: &str = "DATABASE";
pub(super) const PASSWORD: &str = "SPRING_DATASOURCE_PASSWORD";

/// The one that the container gets.
pub(super) fn find<'e>(all: &'e [EnvVar], name: &str) -> Option<&'e EnvVar> {
    all.iter().rfind(|variable| variable.name == name)
}

/// `None` if it is unset or empty, or comes from elsewhere.
pub(super) fn literal<'e>(all: &'e [EnvVar], name: &str) -> Option<&'e str> {
    given(&find(all, name)?.value)
}

pub(super) fn is_set(all: &[EnvVar], name: &str) -> bool {
    find(all, name).is_some_and(|variable| given(&variable.value).is_some() || variable.value_from.is_some())
}

pub(super) fn is_plain_credential(variable: &EnvVar) -> bool {
    given(&variable.value).is_some_and(|value| holds_credential(&variable.name, value))
}

/// The built-in variables that `envs` does not replace, then `envs`.
pub(super) fn resolve<'a>(
    cx: &mut Context<'a, '_>,
    role: Role,
    datasource: &Datasource,
    zookeeper: &Option<String>,
    policy: Option<&Policy>,
    at: Place<'a>,
) -> Vec<EnvVar> {
    let own = policy.map_or(&[][..], |policy| items(&policy.envs));
    let (own_at, source_at) = (at.key(role.policy_key()).key("envs"), at.key("datasource"));
    let secret = annotations::password_secret(cx);
    warn_of_plain_passwords(cx, datasource, source_at, own, own_at);

    // Each with the place that sets it, if any. An empty value is left out, as the API server stores it.
    let field = |name, value: &str, at| (EnvVar { value: k8s::text(value), ..env(name, "") }, Some(at));
    let built_in = [
        role.is_member().then(|| (field_env(POD_NAME, "metadata.name"), None)),
        (role == Role::Worker).then(|| (env("WORKER_ALERT_LISTEN_HOST", ALERT_SERVICE), None)),
        (role != Role::Alert)
            .then(|| field(REGISTRY, given(zookeeper).unwrap_or_default(), at.key("zookeeper_connect"))),
        Some(field("SPRING_DATASOURCE_DRIVER_CLASS_NAME", &datasource.drive_name, source_at.key("drive_name"))),
        Some(field(URL, &datasource.url, source_at.key("url"))),
        Some(field("SPRING_DATASOURCE_USERNAME", &datasource.username, source_at.key("username"))),
        Some(match secret {
            Some((name, key)) => {
                (secret_env(PASSWORD, name, key), annotations::read(cx.document, PASSWORD_SECRET).map(|(_, at)| at))
            }
            None => (field(PASSWORD, &datasource.password, at).0, None),
        }),
    ];
    let mut all = Vec::new();
    for (variable, set_at) in built_in.into_iter().flatten() {
        match own.iter().rposition(|it| it.name == variable.name) {
            Some(last) => check_replacement(cx, &variable, set_at, &own[..=last], own_at),
            None => all.push(variable),
        }
    }
    all.extend_from_slice(own);
    all
}

/// The last of `own` replaces `built_in`.
fn check_replacement(
    cx: &mut Context<'_, '_>,
    built_in: &EnvVar,
    set_at: Option<Place<'_>>,
    own: &[EnvVar],
    own_at: Place<'_>,
) {
    let (name, replaced_at) = (&built_in.name, own_at.index(own.len() - 1).key("name").span);
    let reference = format!("$({name})");
    if let Some(user) = own.iter().position(|it| given(&it.value).is_some_and(|value| value.contains(&reference))) {
        let message = format!("`{reference}` needs the built-in value of `{name}`, which `envs` replaces");
        let hint = "write the value out, or move the reference below that entry: a name can be set only once";
        let problem = Problem::new(shared::DUPLICATE, own_at.index(user).key("value").span, message, hint);
        cx.add(problem.also(replaced_at, "replaced here"));
    } else if let Some(at) =
        set_at.filter(|_| is_set(std::slice::from_ref(built_in), name) && own.last() != Some(built_in))
    {
        let message = format!("this has no effect, because `envs` sets `{name}`");
        let problem =
            Problem::new(shared::NO_EFFECT, at.span, message, "keep the value in one place, and empty the other");
        cx.add(problem.also(replaced_at, "set here"));
    }
}

fn warn_of_plain_passwords(
    cx: &mut Context<'_, '_>,
    datasource: &Datasource,
    at: Place<'_>,
    own: &[EnvVar],
    own_at: Place<'_>,
) {
    let is_unused = annotations::read(cx.document, PASSWORD_SECRET).is_some() || find(own, PASSWORD).is_some();
    let mut warn = |at, message: &str, hint: &str| cx.flag(codes::PLAIN_PASSWORD, at, message, hint);
    let exposed = "in plain text, for anyone who can read the pods or the rendered files";
    let use_secret = format!("put it in a Secret, and add the annotation `{PASSWORD_SECRET}: NAME[/KEY]`");
    if !datasource.password.is_empty() {
        let (message, hint) = if is_unused {
            (
                "`password` is not used, and is still in this file in plain text".to_owned(),
                "write `password: \"\"`".to_owned(),
            )
        } else {
            (format!("the database password is {exposed}"), format!("write `password: \"\"`, {use_secret}"))
        };
        warn(at.key("password"), &message, &hint);
    }
    if holds_credential(URL, &datasource.url) {
        warn(at.key("url"), &format!("`url` holds a password {exposed}"), &format!("take it out, {use_secret}"));
    }
    for (index, variable) in own.iter().enumerate().filter(|(_, variable)| is_plain_credential(variable)) {
        let message = format!("{} holds a credential {exposed}", quoted(&variable.name));
        let hint = "put it in a Secret, and replace `value` with `valueFrom: {secretKeyRef: {name: NAME, key: KEY}}`";
        warn(own_at.index(index).key("value"), &message, hint);
    }
}
