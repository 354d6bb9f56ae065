//! States which Secrets the operator would generate for a cluster.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::members::Member;
use super::resolve::Cluster;
use super::secrets::{self, Auth, Keyfile, Named, Tls, Wanted};
use super::{marks, names};
use crate::k8s::given;
use crate::model::Context;

pub(super) fn state(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let (names, by_name) = (cluster.names, cx.document.name_span());
    let named = |name: &String, path: &[&str]| {
        let at = path.iter().fold(cluster.at, |at, key| at.key(key));
        Named { name: name.clone(), origin: if at.node.is_some() { at.span } else { by_name } }
    };
    let auth = cluster.jwt.as_ref().map(|jwt| Auth {
        jwt: named(jwt, &["auth", "jwtSecretName"]),
        folder: names.jwt_folder(),
        exporter_token: (cluster.exporter_token.as_ref())
            .map(|token| named(token, &["metrics", "authentication", "jwtTokenSecretName"])),
    });
    let keyfile = |member: &Member| Keyfile {
        secret: Named { name: names::keyfile(&member.name), origin: by_name },
        names: alt_names(cluster, member),
    };
    let tls = cluster.ca.as_ref().map(|ca| Tls {
        ca: named(ca, &["tls", "caSecretName"]),
        ttl: cluster.certificate_life,
        keyfiles: cluster.groups.iter().flat_map(|group| &group.members).map(keyfile).collect(),
    });
    let root_password =
        cluster.root_password.as_ref().map(|it| named(it, &["bootstrap", "passwordSecretNames", "root"]));
    let metadata = marks::shared(cluster, ObjectMeta { name: None, ..names.metadata(String::new()) });
    secrets::state(cx, Wanted { deployment: names.deployment, metadata, auth, tls, root_password });
}

/// Those of `GetServerAltNames`, less the address of the member's Service.
fn alt_names(cluster: &Cluster<'_>, member: &Member) -> Vec<String> {
    let (names, spec) = (cluster.names, &cluster.spec);
    let mut all = vec![
        names.service_host(names.deployment),
        names.pod_host(&member.name),
        names.service_host(&member.name),
        member.name.clone(),
    ];
    if given(&spec.cluster_domain).is_some() {
        all.extend([0, 1, 2].map(|index| cluster.in_domain(all[index].clone())));
    }
    all.extend(given(&spec.external_access.load_balancer_ip).map(str::to_owned));
    all.extend_from_slice(&spec.tls.alt_names);
    all
}
