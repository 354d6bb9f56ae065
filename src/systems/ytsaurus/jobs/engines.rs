//! Builds the Jobs that install a Chyt or a Spyt: a user, then the image's own setup program.

use super::job::{InitJob, Jobs};
use super::script::{self, CYPRESS, USER, body, json, segment, word, yson};
use super::{services, tokens};
use crate::diagnostic::codes;
use crate::formats::yson::Yson;
use crate::input::Place;
use crate::k8s::image;
use crate::k8s::pod::env;
use crate::model::{Context, Object};
use crate::systems::ytsaurus::names::{Component, Naming};
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::spec::{ChytSpec, SpytSpec};
use crate::systems::ytsaurus::steps::Phase;

pub(in super::super) fn chyt<'a, 's>(
    cx: &mut Context<'a, '_>,
    cluster: &Cluster<'a, 's>,
    spec: &'s ChytSpec,
    at: Place<'a>,
) -> Vec<Object<'a>> {
    let names = cluster.naming.of(Component::Chyt, cluster.naming.resource);
    let Some(cluster) = &under_its_own_name(cluster) else { return Vec::new() };
    let Some(mut jobs) = Jobs::new(cluster) else { return Vec::new() };
    let secret = tokens::need(cx, &names, names.secret(), at);
    let user = jobs.plain(&names, at, "user", Phase::EngineUsers, services::user_script("chyt_releaser", true));
    jobs.add(InitJob { env: vec![tokens::user_token(&secret)], ..user });

    let proxy = cluster.http_proxy_address();
    let mut command = vec!["/setup_cluster_for_chyt.sh"];
    command.extend(spec.make_default.then_some("--make-default"));
    let release = jobs.plain(&names, at, "release", Phase::EngineReleases, script::program(&command));
    jobs.add(InitJob {
        image: &spec.image,
        env: vec![env("YT_PROXY", &proxy)],
        env_from: Some(secret.clone()),
        ..release
    });

    match (spec.create_public_clique, &jobs.spec.strawberry) {
        (Some(true), Some(_)) => {
            let strawberry = cluster.names(Component::Strawberry);
            let controller = strawberry.host_of("strawberry");
            let body = body!("ch-public.sh", proxy => word(&proxy), controller => word(&controller));
            let clique = jobs.plain(&names, at, "ch-public", Phase::Cliques, script::script(&[CYPRESS], &body));
            jobs.add(InitJob { image: &spec.image, env_from: Some(secret), ..clique });
        }
        (Some(true), None) => {
            let message = "`createPublicClique` has no effect in a cluster without `strawberry`";
            cx.flag(codes::NO_EFFECT, at.key("createPublicClique"), message, "add `strawberry` to the Ytsaurus");
        }
        _ => {}
    }
    jobs.objects
}

pub(in super::super) fn spyt<'a, 's>(
    cx: &mut Context<'a, '_>,
    cluster: &Cluster<'a, 's>,
    spec: &'s SpytSpec,
    at: Place<'a>,
) -> Vec<Object<'a>> {
    let resource = cluster.naming.resource;
    let names = cluster.naming.of(Component::Spyt, resource);
    let Some(cluster) = &under_its_own_name(cluster) else { return Vec::new() };
    let Some(mut jobs) = Jobs::new(cluster) else { return Vec::new() };
    let secret = tokens::need(cx, &names, names.secret(), at);

    let versions = spec.spark_versions.first().zip(image::tag(&spec.image));
    let each =
        versions.into_iter().flat_map(|(spark, spyt)| [("spark_version", spark.as_str()), ("spyt_version", spyt)]);
    let versions = Yson::Map(each.clone().map(|(key, version)| (key, version.into())).collect());
    let body = body!("spyt-user.sh",
        name => segment(resource),
        each_version => each.map(|(key, version)| (key, yson(version))).collect::<Vec<_>>(),
        versions_as_json => json(&versions),
        versions => yson(versions),
        has_query_tracker => services::running_query_trackers(cluster).is_some(),
    );
    let user = jobs.plain(&names, at, "user", Phase::EngineUsers, script::native(&[USER], &body));
    jobs.add(InitJob { env: vec![tokens::user_token(&secret)], ..user });

    let mut variables =
        vec![env("YT_PROXY", &cluster.http_proxy_address()), env("EXTRA_PUBLISH_CLUSTER_OPTIONS", "--ignore-existing")];
    if spec.spark_distrib_offline {
        variables.push(env("SPARK_DISTRIB_OFFLINE", "true"));
    }
    if !spec.spark_versions.is_empty() {
        variables.push(env("SPARK_DISTRIB_VERSIONS", &spec.spark_versions.join(" ")));
    }
    let release =
        jobs.plain(&names, at, "spyt-environment", Phase::EngineReleases, script::program(&["/entrypoint.sh"]));
    jobs.add(InitJob { image: &spec.image, env: variables, env_from: Some(secret), ..release });
    jobs.objects
}

/// With `useShortNames: false` the operator builds the cluster's addresses from the engine's name,
/// and its Jobs then look for hosts that do not exist.
fn under_its_own_name<'a, 's>(cluster: &Cluster<'a, 's>) -> Option<Cluster<'a, 's>> {
    Some(Cluster::local(Naming { resource: cluster.naming.cluster, ..cluster.naming }, cluster.spec?, cluster.at))
}
