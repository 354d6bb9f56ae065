//! Warns of settings that the operator and the API server both accept, and on which the members cannot run.

use super::codes::WILL_NOT_RUN;
use super::exporter;
use super::names::{Role, SERVER_PORT};
use super::resolve::{Cluster, Group};
use super::spec::{Addressing, Mode};
use crate::k8s::given;
use crate::model::Context;
use crate::model::annotations::ARGO_WAVE;

pub(super) fn check(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>) {
    let groups = cluster.groups.iter().filter(|group| group.role.has_data()).map(|group| (&group.spec.marks, group.at));
    for (_, at) in
        groups.chain([(&cluster.spec.marks, cluster.at)]).filter(|(it, _)| it.annotations.contains_key(ARGO_WAVE))
    {
        let message = "this wave is set on the claims but not on their Deployments, which can block the sync";
        cx.flag(WILL_NOT_RUN, at.key("annotations").key(ARGO_WAVE), message, "set waves with `offprint.dev/patches`");
    }
    for group in &cluster.groups {
        ports(cx, cluster, group);
        claim(cx, group);
    }
}

fn ports(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>, group: &Group<'_>) {
    let (spec, at) = (&group.spec, group.at);
    let external = Some(group.port()).filter(|_| spec.external_port_enabled != Some(false));
    if external.is_none() && spec.internal_port.is_none() {
        cx.flag(WILL_NOT_RUN, at.key("externalPortEnabled"), "the server listens on no port", "set `internalPort`");
    }
    let of_exporter = cluster.has_exporter().then(|| exporter::port(cluster, group));
    let listeners = [("port", external), ("internalPort", spec.internal_port), ("exporterPort", of_exporter)];
    for [first, second] in [[0, 1], [0, 2], [1, 2]].map(|pair| pair.map(|index| listeners[index])) {
        if let Some(port) = first.1.filter(|_| first.1 == second.1) {
            let message = format!("`{}` and `{}` are both {port}, and only one can listen there", first.0, second.0);
            cx.flag(WILL_NOT_RUN, at.key(first.0), message, "give each a port of its own");
        }
    }

    // A member's Service leads from 8529 to its port. A pod's own address does not.
    let is_direct = !matches!(cluster.spec.communication_method, Some(Addressing::Dns | Addressing::ShortDns));
    let is_called = cluster.spec.mode != Mode::Single && group.role != Role::Coordinator;
    if is_direct
        && is_called
        && external.is_some_and(|port| ![0, SERVER_PORT].contains(&port))
        && spec.sidecars.is_empty()
    {
        let message = format!("the other members call these pods on {SERVER_PORT}, where nothing listens");
        cx.flag(WILL_NOT_RUN, at.key("port"), message, "remove `port`, or use `communicationMethod: dns`");
    }
}

fn claim(cx: &mut Context<'_, '_>, group: &Group<'_>) {
    let template = group.spec.volume_claim_template.as_ref().filter(|_| group.role.has_data());
    let Some(spec) = template.and_then(|template| template.spec.as_ref()) else { return };
    let at = group.at.key("volumeClaimTemplate").key("spec");
    if given(&spec.volume_mode) == Some("Block") {
        let message = "a block device cannot be mounted as the server's folder";
        cx.flag(WILL_NOT_RUN, at.key("volumeMode"), message, "use `Filesystem`");
    }
    if given(&spec.volume_name).is_some() && group.members.len() > 1 {
        let message = format!("{} claims ask for this one volume, and only one can get it", group.members.len());
        cx.flag(WILL_NOT_RUN, at.key("volumeName"), message, "use `selector`, or set each claim's volume with a patch");
    }
}
