//! Renders an ArangoDeployment.

use super::access::Access;
use super::resolve::Cluster;
use super::spec::DatabaseSpec;
use super::{
    doomed, exporter, facts, inert, license, names, needs, procedures, services, upgrade, validate, workloads,
};
use crate::model::{Context, Kind, Object};

pub(super) const KIND: Kind = Kind {
    annotations: &[names::MEMBER_IDS, names::VERSION, names::EDITION, names::UPGRADE_FROM],
    ..Kind::of::<DatabaseSpec>("database.arangodb.com", &["v1", "v2alpha1", "v1alpha"], "ArangoDeployment", render)
};

fn render<'a>(cx: &mut Context<'a, '_>) -> Vec<Object<'a>> {
    let Some((spec, at)) = cx.spec::<DatabaseSpec>() else { return Vec::new() };
    let Some(cluster) = Cluster::resolve(cx, spec, at) else { return Vec::new() };
    validate::check(cx, &cluster);
    doomed::check(cx, &cluster);
    inert::check(cx, &cluster);
    needs::state(cx, &cluster);

    let (of_all, access) = (facts::of_cluster(&cluster), Access::settle(cx, &cluster));
    let (mut objects, mut earlier) = (services::objects(&cluster, access.service_type), 0);
    for group in upgrade::in_order(&cluster) {
        let mut facts = facts::of_role(&cluster, group.role, &access.facts);
        facts.extend_from_slice(&of_all);
        objects.extend(workloads::objects(cx, &cluster, group, earlier, &facts));
        earlier += group.members.len();
    }
    objects.extend(exporter::monitor(cx, &cluster));
    objects.extend(license::job(cx, &cluster));
    objects.extend(procedures::objects(cx, &cluster));
    objects
}
