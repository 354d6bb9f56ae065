//! Builds the Job that gives a new cluster's cells their roles and restarts its masters, as the operator's
//! `runInitPhaseJobs` does. It gets the right to delete those pods.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{PolicyRule, Role, RoleBinding};

use super::job::{InitJob, Jobs};
use super::script::{self, body, map, segment, word, yson};
use crate::formats::yson::Yson;
use crate::k8s::{Resource, list, rbac};
use crate::model::{Context, Object, Step};
use crate::systems::ytsaurus::names::{Component, MOST_MEMBERS, SELECTOR_LABEL};
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::YtsaurusSpec;
use crate::systems::ytsaurus::steps::Phase;
use crate::systems::ytsaurus::{codes, facts};

const NAME: &str = "cells";

/// Where the Job keeps its progress. The masters' own Job unlocks the cluster only once this list is empty.
pub(super) const OLD_MASTERS: &str = "//sys/@offprint_old_masters";

/// Adds the Job if the masters must restart and can, and says whether it did.
pub(super) fn add(cx: &mut Context<'_, '_>, jobs: &mut Jobs<'_, '_, '_>) -> bool {
    let (cluster, spec) = (jobs.cluster, jobs.spec);
    if spec.primary_masters.roles.is_none() && spec.secondary_masters.is_empty() {
        return false;
    }
    let masters = || cluster.servers_of(Component::Master).filter(|cell| cell.instance.instance_count > 0);
    if let Some(cell) = masters().find(|cell| facts::master_forgets(cell)) {
        let message =
            "new masters must restart after their cells get roles, but a restart would erase these masters' data";
        let hint = "put the changelogs and snapshots in `volumeClaimTemplates`; a Job then restarts the masters";
        cx.flag(codes::RESTART_MASTERS, cell.at.key("locations"), message, hint);
        return false;
    }
    let others = cluster.servers.iter().filter(|server| server.names.component != Component::Master);
    let body = body!("cells.sh",
        noted => OLD_MASTERS,
        roles => set_roles(cluster, spec),
        masters => selector(masters()),
        master_count => masters().map(|cell| i64::from(cell.instance.instance_count)).sum::<i64>(),
        servers => selector(others),
        cluster => segment(cluster.naming.cluster),
    );
    let names = &jobs.primary().names;
    let account = names.job(NAME);
    jobs.objects.extend(rights(cluster, jobs.primary(), &account).map(|it| Object::new(it, Step::Config, cluster.at)));
    let script = script::native(&[script::PODS], &body);
    let job = jobs.in_place_of_operator(names, cluster.at, NAME, Phase::MasterInit, script);
    jobs.add(InitJob { account: Some(account), ..job });
    true
}

/// The body of a shell function that waits for the cells and sets their roles.
pub(super) fn set_roles(cluster: &Cluster<'_, '_>, spec: &YtsaurusSpec) -> String {
    let tags: BTreeSet<u16> = cluster.secondaries.iter().map(|cell| cell.tag).collect();
    let tags = tags.iter().map(u16::to_string).collect::<Vec<_>>().join(" ");
    body!("roles.sh",
        secondary_tags => (!tags.is_empty()).then(|| word(&tags)),
        cell_descriptors => yson(cell_descriptors(spec)),
    )
}

/// The primary cell is left to the masters' own default. A cell with no masters yet must have no roles when it joins.
fn cell_descriptors(spec: &YtsaurusSpec) -> Yson {
    let usual = ["cypress_node_host".to_owned(), "chunk_host".to_owned()];
    let primary = spec.primary_masters.roles.as_deref().map(|roles| (&spec.primary_masters, roles));
    let secondaries = spec.secondary_masters.iter().filter(|cell| cell.instance.instance_count > 0);
    let secondaries = secondaries.map(|cell| (cell, cell.roles.as_deref().unwrap_or(&usual)));
    let cells = primary.into_iter().chain(secondaries);
    Yson::Map(
        cells.map(|(cell, roles)| (cell.connection.cell_tag.to_string(), map([("roles", Yson::of(&roles))]))).collect(),
    )
}

/// A label selector for the pods of these groups, as a word.
fn selector<'c, 'a: 'c, 's: 'c>(servers: impl Iterator<Item = &'c Server<'a, 's>>) -> String {
    let values: Vec<String> = servers.flat_map(|server| server.names.selector().into_values()).collect();
    word(&format!("{SELECTOR_LABEL} in ({})", values.join(",")))
}

/// The account may delete this cluster's servers, by name, and no other pod.
fn rights(cluster: &Cluster<'_, '_>, primary: &Server<'_, '_>, account: &str) -> [Resource; 3] {
    let pods = cluster.servers.iter().flat_map(|server| {
        let workload = server.names.workload();
        (0..server.instance.instance_count.min(MOST_MEMBERS)).map(move |index| format!("{workload}-{index}"))
    });
    // A rule with no names would cover every pod.
    let delete =
        list(pods).map(|names| PolicyRule { resource_names: Some(names), ..rbac::rule("", "pods", &["delete"]) });
    let metadata = || primary.names.metadata(account);
    let role =
        Role { metadata: metadata(), rules: list([rbac::rule("", "pods", &["list"])].into_iter().chain(delete)) };
    let binding = RoleBinding {
        metadata: metadata(),
        role_ref: rbac::role_ref("Role", account),
        subjects: list([rbac::account(account, cluster.naming.namespace)]),
    };
    [ServiceAccount { metadata: metadata(), ..ServiceAccount::default() }.into(), role.into(), binding.into()]
}
