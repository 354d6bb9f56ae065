//! Gives the licence to a server before 3.9 as a variable, and to a later one by a Job.

use k8s_openapi::api::core::v1::{Container, EnvVar, PodSpec};

use super::names::SERVER_PORT;
use super::resolve::Cluster;
use super::spec::LicenseMode;
use super::{containers, duration, inert, scheduling, volumes, workloads};
use crate::diagnostic::{codes, quoted};
use crate::input::Store;
use crate::k8s::ScriptJob;
use crate::k8s::pod::{env, mount, secret_env, secret_volume};
use crate::k8s::{given, list, text};
use crate::model::{Context, Object, Step};

const LICENSE: &str = "license";
const SCRIPT: &str = include_str!("../../../templates/arangodb/set-license.sh");

pub(super) fn variable(cluster: &Cluster<'_>) -> Option<EnvVar> {
    let secret = given(&cluster.spec.license.secret_name).filter(|_| !cluster.image.is_from(3, 9))?;
    Some(secret_env("ARANGO_LICENSE_KEY", secret, "token"))
}

pub(super) fn job<'a>(cx: &mut Context<'_, '_>, cluster: &Cluster<'a>) -> Option<Object<'a>> {
    let (names, group, at) = (cluster.names, cluster.serving(), cluster.at.key(LICENSE));
    let secret = given(&cluster.spec.license.secret_name)?;
    check(cx, cluster, secret);
    if !cluster.image.is_from(3, 9) {
        return None;
    }
    if !cluster.image.is_enterprise {
        let hint = "use an enterprise image; if this is one, set `offprint.dev/arangodb-edition: enterprise`";
        inert::warn(cx, cluster.at, "license.secretName", "in the community edition", hint);
        return None;
    }

    let endpoint = format!("{}://{}:{SERVER_PORT}", cluster.scheme(), names.service_host(names.deployment));
    let container = Container {
        command: containers::shell(SCRIPT),
        env: list([env("ARANGO_ENDPOINT", &endpoint)]),
        volume_mounts: list(volumes::jwt_mount(cluster).into_iter().chain([mount(LICENSE, "/secrets/license", "")])),
        ..containers::of_image(LICENSE, cluster, group)
    };
    let pod = PodSpec {
        containers: vec![container],
        restart_policy: text("OnFailure"),
        volumes: list(volumes::jwt(cluster).into_iter().chain([secret_volume(LICENSE, secret)])),
        ..scheduling::beside(cluster, group)
    };
    let members = cluster.groups.iter().map(|group| group.members.len()).sum();
    let own_step = || Step::named(workloads::wave_after(members), names.with(LICENSE));
    let job = ScriptJob::new(names.metadata(names.with(LICENSE)), pod).build();
    Some(Object::new(job, workloads::failover_step(cluster).unwrap_or_else(own_step), at))
}

fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>, secret: &str) {
    let (spec, at) = (&cluster.spec.license, cluster.at.key(LICENSE));
    let life = duration::read(cx, &spec.ttl, at, "ttl");
    let grace = duration::read(cx, &spec.expiration_grace_period, at, "expirationGracePeriod");
    if grace.zip(life).is_some_and(|(grace, life)| grace >= life) {
        let message = "`expirationGracePeriod` must be shorter than `ttl`";
        cx.flag(codes::INVALID_VALUE, at.key("expirationGracePeriod"), message, "remove both: neither has an effect");
    }

    let keys =
        cx.input.data(Store::Secret, cluster.names.namespace, secret).map(|data| data.values).unwrap_or_default();
    let has_client = keys.contains_key("license-client-id") && keys.contains_key("license-client-secret");
    let is_installed = cluster.image.is_enterprise && cluster.image.is_from(3, 9);
    let hint = "put a licence key in the Secret, under `license-v2`";
    if spec.mode == Some(LicenseMode::Api) || (has_client && spec.mode != Some(LicenseMode::Key)) {
        let message = "a licence by client ID needs the operator, which renews it before it expires";
        let at = at.key(if has_client { "secretName" } else { "mode" });
        cx.flag(codes::UNSUPPORTED, at, message, format!("{hint}, and set `mode: key`"));
    } else if is_installed && !keys.is_empty() && !keys.contains_key("license-v2") && !keys.contains_key("token-v2") {
        let message =
            format!("Secret {} has neither `license-v2` nor `token-v2`, so the Job will fail", quoted(secret));
        cx.flag(codes::MISSING_KEY, at.key("secretName"), message, hint);
    }
}
