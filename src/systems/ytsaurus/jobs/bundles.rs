//! Builds the Job that gives the bundles `default` and `sys` their options and tablet cells.

use minijinja::context;

use super::job::Jobs;
use super::script::{self, body, json, map, yson};
use crate::formats::yson::{Map, Yson};
use crate::systems::ytsaurus::names::Component;
use crate::systems::ytsaurus::spec::Bundle;
use crate::systems::ytsaurus::steps::Phase;

pub(super) fn add(jobs: &mut Jobs<'_, '_, '_>) {
    let cluster = jobs.cluster;
    let Some(nodes) = cluster.servers_of(Component::TabletNode).next() else { return };
    let given = jobs.spec.bootstrap.as_ref().and_then(|it| it.tablet_cell_bundles.as_ref());
    let (default, sys) = (given.and_then(|it| it.default.as_ref()), given.and_then(|it| it.sys.as_ref()));
    let is_small = cluster.data_node_count < 3;

    let mut sys_options = options(sys, is_small);
    sys_options.extend(["changelog_account", "snapshot_account"].map(|key| (key, "sys".into())));
    let bundle = |name: &str, given: Option<&Bundle>, options: Vec<(&str, Yson)>| {
        context! {
            name => name,
            options => (!options.is_empty()).then(|| json(&Yson::Map(Map::from_iter(options)))),
            filter => given.and_then(|it| it.node_tag_filter.as_deref()).map(yson),
            cells => given.map_or(1, |it| it.tablet_cell_count),
        }
    };
    let body = body!("bundles.sh",
        sys => yson(map([("name", "sys".into()), ("options", Yson::Map(Map::from_iter(sys_options))), ("offprint_created", Yson::Bool(true))])),
        bundles => vec![bundle("default", default, options(default, is_small)), bundle("sys", sys, Vec::new())],
    );
    let names = cluster.names(Component::TabletNode);
    jobs.add(jobs.in_place_of_operator(&names, nodes.at, "bundles", Phase::Bundles, script::native(&[], &body)));
}

/// With too few data nodes for three replicas, a cell would never get healthy.
fn options(given: Option<&Bundle>, is_small: bool) -> Vec<(&'static str, Yson)> {
    let mut options = Vec::new();
    if let Some(given) = given {
        let media = [
            ("changelog_primary_medium", &given.changelog_medium),
            ("snapshot_primary_medium", &given.snapshot_medium),
        ];
        options.extend(media.into_iter().filter_map(|(key, name)| Some((key, name.as_deref()?.into()))));
    }
    if is_small {
        let changelog = ["changelog_replication_factor", "changelog_read_quorum", "changelog_write_quorum"];
        options.extend(changelog.into_iter().chain(["snapshot_replication_factor"]).map(|key| (key, Yson::Int(1))));
    }
    options
}
