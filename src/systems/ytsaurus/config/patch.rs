//! Builds the Cypress patch, which is what is set inside YTsaurus after each change.

use super::Overrides;
use super::connection::{MasterCell, cluster_keyring};
use super::operation::{Op, Operation, Steps, add_override};
use crate::formats::yson::{Format, Yson};
use crate::k8s::{Strings, strings};
use crate::model::Context;
use crate::systems::ytsaurus::names::{Component, Names};
use crate::systems::ytsaurus::resolve::{Cell, Cluster};
use crate::systems::ytsaurus::server::{Role, Server};

const FILE: &str = "cypress-patch.yson";
const CONNECTION: &str = "//sys/@cluster_connection";

/// The operator's order, which decides whose step comes last where two set the same path.
#[rustfmt::skip]
const ORDER: [Component; 23] = {
    use Component::*;
    [
        ImageHeater, Master, HttpProxy, Client, Discovery, DataNode, Ui, RpcProxy, TcpProxy, KafkaProxy, ExecNode,
        TabletNode, Scheduler, ControllerAgent, QueryTracker, QueueAgent, YqlAgent, Strawberry, MasterCache,
        CypressProxy, BundleController, TabletBalancer, Timbertruck,
    ]
};

#[derive(Default)]
pub(in super::super) struct Patch(Steps);

pub(in super::super) fn cypress_patch(
    cx: &mut Context<'_, '_>,
    cluster: &Cluster<'_, '_>,
    overrides: &mut Overrides<'_>,
) -> Patch {
    let mut patch = Patch::default();
    let mut add_override_of = |patch: &mut Patch, key: String| {
        if let Some((value, source)) = overrides.get(cx, key, Format::Yson) {
            add_override(cx, &mut patch.0, value, source);
        }
    };
    for component in ORDER {
        for (names, server) in groups(cluster, component) {
            patch.add_own(cluster, &names, server);
            add_override_of(&mut patch, format!("{}-{FILE}", names.label()));
        }
    }
    add_override_of(&mut patch, FILE.to_owned());
    patch
}

/// Each group of the component that the cluster has.
fn groups<'c, 'a, 's>(
    cluster: &'c Cluster<'a, 's>,
    component: Component,
) -> Vec<(Names<'s>, Option<&'c Server<'a, 's>>)> {
    let mut groups: Vec<_> = cluster.servers_of(component).map(|server| (server.names.clone(), Some(server))).collect();
    let is_there = match component {
        Component::Master => {
            // The primary cell is listed first, and patched last.
            groups.rotate_left(1);
            false
        }
        Component::Client => true,
        Component::ImageHeater => cluster.common.features.enable_image_heater || has_heater_plan(cluster),
        Component::Ui => cluster.spec.is_some_and(|spec| spec.ui.is_some()),
        Component::Strawberry => cluster.spec.is_some_and(|spec| spec.strawberry.is_some()),
        Component::Timbertruck => cluster.servers.iter().any(|server| server.delivery.is_some()),
        _ => false,
    };
    groups.extend(is_there.then(|| (cluster.names(component), None)));
    groups
}

fn has_heater_plan(cluster: &Cluster<'_, '_>) -> bool {
    cluster.spec.iter().flat_map(|spec| &spec.update_plan).any(|entry| entry.is_heater())
}

impl Patch {
    fn add(&mut self, root: &str, operations: impl IntoIterator<Item = Operation>) {
        self.0.entry(root.to_owned()).or_default().extend(operations);
    }

    fn add_own(&mut self, cluster: &Cluster<'_, '_>, names: &Names<'_>, server: Option<&Server<'_, '_>>) {
        match server.map(|server| server.role) {
            Some(Role::Master(_)) if names.group.is_empty() => {
                self.add_cell("/primary_master", &cluster.primary);
                let bus = cluster_keyring(cluster.common).with_vault().client();
                let op = if bus.is_some() { Op::Replace } else { Op::Remove };
                self.add(CONNECTION, [Operation::new(op, "/bus_client", Yson::of(&bus))]);
            }
            Some(Role::Master(spec)) => {
                if let Some(index) = cluster.secondaries.iter().position(|cell| cell.tag == spec.connection.cell_tag) {
                    self.add_cell(&format!("/secondary_masters/{index}"), &cluster.secondaries[index]);
                }
            }
            Some(Role::YqlAgent(spec)) => {
                let addresses = Yson::of(&names.pod_addresses(spec.instance.instance_count));
                let path = "/yql_agent/stages/production/channel/addresses";
                self.add(CONNECTION, [Operation::new(Op::Replace, path, addresses)]);
            }
            None if names.component == Component::Client => {
                let copy = Operation::new(Op::Copy, format!("/{}", cluster.naming.cluster), Yson::Entity);
                // `<>` sorts after `/`, so the copy is made when all else is set.
                self.add("<>//sys/clusters", [Operation { from: Some(CONNECTION.to_owned()), ..copy }]);
            }
            _ => {}
        }
    }

    fn add_cell(&mut self, path: &str, cell: &Cell) {
        let cell = MasterCell::of(cell);
        let steps = [
            (Op::Test, "cell_id", Yson::of(&cell.cell_id)),
            (Op::Replace, "addresses", Yson::of(cell.addresses)),
            (Op::Replace, "peers", Yson::of(&cell.peers)),
        ];
        self.add(CONNECTION, steps.map(|(op, key, value)| Operation::new(op, format!("{path}/{key}"), value)));
    }

    /// The data of the patch's ConfigMap.
    pub fn data(&self) -> Strings {
        let list = |steps: &Vec<Operation>| Yson::List(steps.iter().map(Operation::to_yson).collect());
        let value = Yson::Map(self.0.iter().map(|(root, steps)| (root.clone(), list(steps))).collect());
        strings([(FILE, &value.to_pretty())])
    }

    /// Each step in the order to apply it, with whole paths.
    pub fn operations(&self) -> Vec<Operation> {
        let whole = |root: &str, step: &Operation| {
            let bare = |path: &str| path.strip_prefix("<>").unwrap_or(path).to_owned();
            let from = step.from.as_deref().map(bare);
            let from = from.map(|from| if from == "/" || from.starts_with("//") { from } else { bare(root) + &from });
            Operation { path: bare(root) + &step.path, from, ..step.clone() }
        };
        self.0.iter().flat_map(|(root, steps)| steps.iter().map(move |step| whole(root, step))).collect()
    }
}
