//! Resolves `nodes` and `nodeSpec` into named groups, in the order that they start and restart in.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::{ResourceRequirements, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::names::{Names, Roles};
use super::spec::{NodeGroup, NodeSettings};
use super::{codes, resources};
use crate::diagnostic::{Problem, Span, codes as shared, quoted};
use crate::input::Place;
use crate::input::limits::Limit;
use crate::k8s::names::{DNS_LABEL, Rule, STATEFUL_SET_NAME};
use crate::k8s::{Strings, items, overlaid};
use crate::model::Context;

pub(super) struct Group<'a> {
    pub at: Place<'a>,
    pub name: String,
    pub roles: Roles,
    pub count: u32,
    pub disk: Option<Disk>,
    pub resources: ResourceRequirements,
    /// The limit of `resources`, which the image sizes the heap by.
    pub memory: String,
    pub proxy_resources: ResourceRequirements,
    pub node_selector: Strings,
    pub tolerations: Vec<Toleration>,
}

pub(super) struct Disk {
    pub size: Quantity,
    pub class: Option<String>,
}

impl Group<'_> {
    /// The names of its Deployments, or of its one StatefulSet.
    pub fn workloads(&self) -> Vec<String> {
        if self.roles.data {
            (1..=self.count).map(|number| format!("{}-{number}", self.name)).collect()
        } else {
            vec![self.name.clone()]
        }
    }

    /// Masters come first, so that a first install has a cluster for the others to join.
    fn rank(&self) -> u8 {
        match (self.roles.master, self.roles.data) {
            (true, false) => 0,
            (true, true) => 1,
            (false, true) => 2,
            (false, false) => 3,
        }
    }
}

/// `None` if the groups cannot be named.
pub(super) fn resolve<'a>(
    cx: &mut Context<'a, '_>,
    names: Names<'_>,
    listed: &[NodeGroup],
    common: &NodeSettings,
    spec: Place<'a>,
) -> Option<Vec<Group<'a>>> {
    let common_at = spec.key("nodeSpec");
    resources::warn_of_idle_parts(cx, common, common_at);
    let (mut groups, mut members) = (Vec::new(), 0);
    let mut alike: HashMap<Roles, usize> = HashMap::new();
    let mut taken = HashMap::new();
    let mut are_named = true;
    for (index, group) in listed.iter().enumerate() {
        let at = spec.key("nodes").index(index);
        let roles = Roles::new(items(&group.roles));
        let count = u32::try_from(group.node_count.unwrap_or(0)).unwrap_or_else(|_| {
            cx.flag(shared::INVALID_VALUE, at.key("nodeCount"), "`nodeCount` cannot be negative", "use 0 or more");
            1
        });
        members += if roles.data { count as usize } else { 1 };
        if let Some(limit) = Limit::of_members(cx.document, members) {
            cx.add(limit.passed(at.key("nodeCount").span));
            return None;
        }
        let position = alike.entry(roles).and_modify(|seen| *seen += 1).or_insert(1);
        let uuid = group.uuid.clone().unwrap_or_else(|| stand_in_uuid(cx, *position, count, at));
        resources::warn_of_idle_parts(cx, &group.settings, at);
        let (resources, memory) = resources::of_elasticsearch(cx, (&group.settings, at), (common, common_at));
        let group = Group {
            at,
            name: names.group(roles, &uuid),
            roles,
            count,
            disk: disk(cx, group, roles, count, at),
            resources,
            memory,
            proxy_resources: resources::of_proxy(cx, (&group.settings, at), (common, common_at)),
            node_selector: overlaid(common.node_selector.clone().unwrap_or_default(), &group.settings.node_selector),
            tolerations: [items(&common.tolerations), items(&group.settings.tolerations)].concat(),
        };
        are_named &= check_names(cx, &group, &mut taken);
        groups.push(group);
    }
    groups.sort_by_key(Group::rank);
    are_named.then_some(groups)
}

/// The operator makes up a random one, and writes it back into the spec.
fn stand_in_uuid(cx: &mut Context<'_, '_>, position: usize, count: u32, at: Place<'_>) -> String {
    let uuid = format!("set{position}");
    if count > 0 {
        let message = format!("this group has no `genUUID`, so its nodes and claims are named with `{uuid}`");
        let hint = format!("for a running cluster, copy the live value; for a new one, write `genUUID: {uuid}`");
        cx.flag(codes::NO_UUID, at, message, hint);
    }
    uuid
}

fn check_names(cx: &mut Context<'_, '_>, group: &Group<'_>, taken: &mut HashMap<String, Span>) -> bool {
    // A Deployment's name is also the value of the label `node-name`, and the name of its step.
    let rule: Rule = if group.roles.data { DNS_LABEL } else { STATEFUL_SET_NAME };
    let at = group.at.key("genUUID");
    for name in group.workloads() {
        if !(rule.accepts)(&name) {
            cx.flag(shared::INVALID_NAME, at, format!("this group makes the name {}", quoted(&name)), rule.hint);
            return false;
        }
        if let Some(other) = taken.insert(name.clone(), at.span) {
            let message = format!("two groups make the name {}", quoted(&name));
            let hint = "give each group with the same roles a `genUUID` of its own";
            cx.add(Problem::new(shared::DUPLICATE, at.span, message, hint).also(other, "the other group"));
            return false;
        }
    }
    true
}

fn disk(cx: &mut Context<'_, '_>, group: &NodeGroup, roles: Roles, count: u32, at: Place<'_>) -> Option<Disk> {
    let at = at.key("storage");
    let storage = group.storage.as_ref();
    let Some(size) = storage.and_then(|storage| storage.size.clone()) else {
        cx.no_effect(at, "storageClassName", "without `size`", "add `size`, or the nodes get no claim");
        if roles.data && count > 0 {
            let message = "these data nodes have no `storage.size`, so a restart loses their shards";
            cx.flag(codes::NO_STORAGE, at, message, "add one, such as `storage: {size: 200Gi}`");
        }
        return None;
    };
    if !roles.data && count > 1 {
        let message =
            format!("the {count} nodes of this group would share one claim for `storage`, and only one could start");
        let hint = "without the role `data` a group has one claim: remove `storage`, or make a group for each node";
        cx.flag(codes::SHARED_CLAIM, at, message, hint);
    }
    Some(Disk { size, class: storage.and_then(|storage| storage.storage_class_name.clone()) })
}
