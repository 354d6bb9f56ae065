//! Describes the Elasticsearch operator to `adopt`.

use std::collections::BTreeSet;

use super::CLUSTER;
use super::names::{CLUSTER_LABEL, NODE_LABEL, Roles};
use crate::input::Node;
use crate::k8s::Strings;
use crate::model::{Identities, Takeover};

pub(super) const TAKEOVER: Takeover = Takeover {
    label: Some((CLUSTER, CLUSTER_LABEL)),
    identities: Some(Identities { label: NODE_LABEL, lines: uuids }),
    advice: &["Make sure that the cluster is green, and that `cluster.routing.allocation.enable` is not `primaries`."],
    ..Takeover::under_lease("d471c3b1.openshift.io")
};

/// From the nodes, since a tool that syncs the resource may have dropped the values from it.
fn uuids(_: Option<&Node>, nodes: &[&Strings]) -> Vec<String> {
    Vec::from_iter(nodes.iter().filter_map(|labels| group(labels)).collect::<BTreeSet<_>>())
}

/// A node is `CLUSTER-ROLES-UUID`, with a number at the end if it holds data.
fn group(labels: &Strings) -> Option<String> {
    let roles = Roles::labelled(labels);
    let name = labels.get(NODE_LABEL)?;
    let rest = name.strip_prefix(&format!("{}-{}-", labels.get(CLUSTER_LABEL)?, roles.letters()))?;
    let uuid = if roles.data { rest.rsplit_once('-')?.0 } else { rest };
    let words = [("client", roles.client), ("data", roles.data), ("master", roles.master)];
    let words: Vec<&str> = words.into_iter().filter(|(_, has)| *has).map(|(word, _)| word).collect();
    Some(format!("{{roles: [{}], genUUID: \"{uuid}\"}}", words.join(", ")))
}
