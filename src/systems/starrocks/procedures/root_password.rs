//! Prints the Jobs that keep root's password equal to the servers' `MYSQL_PWD`, and states its Secret for minting.
//!
//! One Job runs before FE restarts, for a change. The other runs beside FE, for an install or a cluster that was down.
//! By then the Secret has its new value, so each Job has a copy that is applied after it, and both read both.

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{EnvVar, EnvVarSource, Secret, SecretKeySelector};

use super::{Client, Files, beside_fe, files};
use crate::diagnostic::codes as shared;
use crate::input::{Data, Store};
use crate::k8s::pod::{env, unexpanded};
use crate::model::annotations::Annotation;
use crate::model::{Context, NeededSecret, Object, Procedure, Task, Turn};
use crate::systems::starrocks::names::Role;
use crate::systems::starrocks::password::{self, PASSWORD};
use crate::systems::starrocks::resolve::Server;
use crate::systems::starrocks::{CLUSTER, codes, facts};

pub const MINT: &str = "offprint.dev/mint-root-password";
pub const EXPLAINED: &[Annotation] = &[Annotation::new(
    MINT,
    CLUSTER,
    "With `\"true\"`, `offprint secrets` and `offprint apply` generate root's password, in the Secret that FE's \
     variable `MYSQL_PWD` refers to.",
)];

const FILES: Files = files!("password.sh");

/// `servers` start with FE.
pub(super) fn add<'a>(
    cx: &Context<'a, '_>,
    client: &Client<'_>,
    servers: &[&Server<'a, '_>],
    objects: &mut Vec<Object<'a>>,
) {
    // A password would lock out a server that has none.
    let Some(logins) = servers.iter().map(|server| server.variable(PASSWORD)).collect::<Option<Vec<_>>>() else {
        return;
    };
    let (fe, namespace, source) = (servers[0], &cx.document.namespace, secret_of(logins[0]));
    let procedure = Procedure::Password;
    let copies = ["password-copy-1", "password-copy-2"].map(|name| fe.names.job(name));

    let mut variables = Vec::from_iter(source.map(|it| optional("OLD_PASSWORD_GIVEN", &it.name, &previous(it))));
    variables.extend((1..).zip(&copies).map(|(n, name)| optional(&format!("OLD_PASSWORD_COPY_{n}"), name, "password")));
    variables.push(env("REMEDY", &unexpanded(&remedy(source))));
    let own_job = password::own_job(cx, source.map(|it| it.name.as_str()));
    variables.extend(own_job.map(|job| env("FIRST_PASSWORD_JOB", &unexpanded(&job.name))));
    let pod = |when| client.pod("password.sh", [env("WHEN", when)].into_iter().chain(variables.clone()));

    let (scripts, task) =
        (procedure.scripts(&fe.names.prefix, namespace, FILES, fe.at), client.task(procedure, Vec::new()));
    objects.extend([
        scripts.config_map(),
        scripts.job(&fe.names.job("password"), 0, pod("before"), task.clone()),
        beside_fe(scripts.job(&fe.names.job("password-fe"), 1, pod("beside"), Task { turn: Turn::First, ..task })),
    ]);

    let plain = source.and_then(|it| {
        let data = cx.input.data(Store::Secret, namespace, &it.name).filter(Data::is_readable)?;
        data.values.get(it.key.as_str()).filter(|value| !value.is_empty()).map(|value| value.to_vec())
    });
    let Some(value) = plain else { return };
    for (name, role) in copies.iter().zip([Role::Fe, Role::Be]) {
        let data = Some([("password".to_owned(), ByteString(value.clone()))].into());
        let copy = Secret { metadata: procedure.metadata(name, namespace), data, ..Secret::default() };
        objects.push(procedure.object(copy, role.step(), fe.at));
    }
    if logins.iter().all(|login| *login == logins[0]) {
        facts::cover(objects, codes::ROOT_PASSWORD, procedure, "sets root's new password before any pod restarts");
    }
}

/// Minting is asked for, since a Secret that may be minted is hashed in another way, which would restart the pods.
pub fn state_secret(cx: &mut Context<'_, '_>, fe: &Server<'_, '_>) {
    let at = cx.document.place().key("metadata").key("annotations").key(MINT);
    match (at.node.and_then(|node| node.text()), fe.variable(PASSWORD).and_then(secret_of)) {
        (None | Some("false"), _) => {}
        (Some("true"), Some(SecretKeySelector { name, key, .. })) => {
            let key = key.clone();
            cx.secrets.push(NeededSecret::new(fe.names.metadata(name), at.span, move |random, _, _| {
                let mut bytes = [0; 24];
                random(&mut bytes);
                Ok([(key.clone(), hex::encode(bytes).into_bytes())].into())
            }));
        }
        (Some("true"), None) => {
            let hint = format!("give each component `{PASSWORD}` with a `secretKeyRef`");
            cx.flag(
                shared::MISSING_FIELD,
                at,
                format!("`{MINT}` is set, but FE does not take `{PASSWORD}` from a Secret"),
                hint,
            );
        }
        _ => cx.flag(shared::INVALID_VALUE, at, format!("`{MINT}` is neither `true` nor `false`"), "write `\"true\"`"),
    }
}

fn secret_of(variable: &EnvVar) -> Option<&SecretKeySelector> {
    variable.value_from.as_ref()?.secret_key_ref.as_ref()
}

/// The key in which a user gives the old value.
fn previous(source: &SecretKeySelector) -> String {
    format!("previous-{}", source.key)
}

fn remedy(source: Option<&SecretKeySelector>) -> String {
    match source {
        Some(it) => format!("Add the one in force to the Secret {} as {}, and run this again", it.name, previous(it)),
        None => "Run SET PASSWORD yourself, and then this again".to_owned(),
    }
}

fn optional(variable: &str, secret: &str, key: &str) -> EnvVar {
    let secret_key_ref = Some(SecretKeySelector { name: secret.to_owned(), key: key.to_owned(), optional: Some(true) });
    let value_from = Some(EnvVarSource { secret_key_ref, ..EnvVarSource::default() });
    EnvVar { name: variable.to_owned(), value: None, value_from }
}
