//! Builds the masters' Job, which turns a new cluster into one that can be used.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::EnvVar;
use minijinja::context;

use super::job::{InitJob, Jobs};
use super::script::{self, body, map, segment, yson};
use super::{cells, tokens};
use crate::diagnostic::{codes as shared, quoted};
use crate::formats::yson::Yson;
use crate::input::{Place, Store};
use crate::k8s::Resource;
use crate::k8s::pod::secret_env;
use crate::model::{Context, Object};
use crate::systems::ytsaurus::names::{Component, UPLOADER_SECRET};
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Role;
use crate::systems::ytsaurus::spec::YtsaurusSpec;
use crate::systems::ytsaurus::steps::Phase;
use crate::systems::ytsaurus::{codes, config};

const ADMIN_KEYS: [(&str, &str); 3] =
    [("ADMIN_LOGIN", "login"), ("ADMIN_PASSWORD", "password"), ("ADMIN_TOKEN", "token")];

pub(super) fn add(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) {
    let (cluster, spec) = (jobs.cluster, jobs.spec);
    let restarts = cells::add(cx, jobs);

    // The operator visits the secondary cells first, so the Secret has the labels of the first of those.
    let cells = || cluster.servers_of(Component::Master);
    let uploading = cells()
        .skip(1)
        .chain(cells().take(1))
        .find(|cell| matches!(cell.role, Role::Master(it) if it.hydra_persistence_uploader.is_some()));
    let uploader = uploading.map(|cell| {
        let name = UPLOADER_SECRET.to_owned();
        tokens::user_token(&tokens::need(cx, &cell.names, name, cell.at.key("hydraPersistenceUploader")))
    });
    let admin = admin(cx, spec, cluster.at.key("adminCredentials").key("name"));

    let locations = spec.data_nodes.iter().flat_map(|group| &group.instance.locations);
    let media: BTreeSet<&str> =
        locations.map(|it| it.medium.as_str()).filter(|it| !matches!(*it, "" | "default")).collect();
    let medium = |name: &str| context! { segment => segment(name), attributes => yson(map([("name", name.into())])) };
    let body = body!("masters.sh",
        old_masters => restarts.then_some(cells::OLD_MASTERS),
        roles => cells::set_roles(cluster, spec),
        connection => yson(config::cluster_connection(cluster)),
        cluster => segment(cluster.naming.cluster),
        cluster_name => yson(cluster.naming.cluster),
        media => media.into_iter().map(medium).collect::<Vec<_>>(),
        admin => !admin.is_empty(),
        uploader => uploader.is_some(),
    );
    let env: Vec<EnvVar> = admin.into_iter().chain(uploader).collect();
    let script = script::native(if env.is_empty() { &[] } else { &[script::USER] }, &body);
    let job = jobs.of(jobs.primary(), "default", Phase::MasterInit, script);
    jobs.add(InitJob { script_name: "cluster-initialization.sh", env, ..job });
}

/// Our Job knows a new cluster by its provision lock, as the operator's does. An override can switch that off.
pub(in super::super) fn warn_of_no_lock(cx: &mut Context<'_, '_>, cluster: &Cluster<'_, '_>, objects: &[Object<'_>]) {
    const KEY: &str = "enable_provision_lock";
    let Some(primary) = cluster.servers_of(Component::Master).next().map(|cell| &cell.names) else { return };
    let (name, file) = (primary.config_map(), primary.config_file());
    let text = objects.iter().find_map(|object| match &object.resource {
        Resource::ConfigMap(files) if object.resource.name() == name => files.data.as_ref()?.get(&file),
        _ => None,
    });
    let config = text.filter(|text| text.contains(KEY)).and_then(|text| Yson::parse(text).ok());
    if config
        .as_ref()
        .and_then(|it| it.get(KEY))
        .is_some_and(|it| *it == Yson::Bool(false) || it.text() == Some("false"))
    {
        let message = format!("an override switches off the masters' `{KEY}`, so no Job sets a new cluster up");
        let hint = format!("remove it; if the cluster is set up already, allow `{}`", codes::NO_PROVISION_LOCK.name);
        cx.flag(codes::NO_PROVISION_LOCK, cluster.at.key("configOverrides"), message, hint);
    }
}

/// As under the operator, the cluster starts without the Secret, so it can be deleted once it has served.
fn admin(cx: &mut Context<'_, '_>, spec: &YtsaurusSpec, at: Place<'_>) -> Vec<EnvVar> {
    let Some(name) = spec.admin_credentials.as_ref().map(|it| it.name.as_str()).filter(|it| !it.is_empty()) else {
        return Vec::new();
    };
    let namespace = cx.document.namespace.as_str();
    let outcome = "or a new cluster gets no administrator";
    match cx.input.data(Store::Secret, namespace, name) {
        Some(data) => {
            for (_, key) in ADMIN_KEYS.iter().filter(|(_, key)| data.values.get(key).is_none_or(|it| it.is_empty())) {
                let message = format!("the Secret {} has no value for `{key}`", quoted(name));
                cx.flag(
                    shared::MISSING_KEY,
                    at,
                    message,
                    format!("give it `login`, `password` and `token`, {outcome}"),
                );
            }
        }
        None if cx.input.promised_secrets().any(|promised| promised == (namespace, name)) => {}
        None => {
            let message = format!("the Secret {} of `adminCredentials` is not in the input", quoted(name));
            let hint = format!("add it, or create it before the masters, {outcome}");
            let warning = crate::diagnostic::Problem::new(shared::MISSING_SECRET, at.span, message, hint);
            cx.report.add_absent_secret(cx.document, name, crate::model::Remedy::Own, warning);
        }
    }
    let mut env = ADMIN_KEYS.map(|(variable, key)| secret_env(variable, name, key));
    for source in env.iter_mut().filter_map(|it| it.value_from.as_mut()?.secret_key_ref.as_mut()) {
        source.optional = Some(true);
    }
    env.into()
}
