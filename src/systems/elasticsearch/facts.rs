//! States which changes to nodes and CronJobs are dangerous.

use sha2::{Digest, Sha256};

use super::groups::Group;
use super::nodes::DATA_PATH;
use super::policies::{Delete, Prune};
use super::resolve::Cluster;
use super::{codes, time};
use crate::diagnostic::Code;
use crate::k8s::quantity::{NANO, nanos};
use crate::model::{Fact, Rule};

/// What `manage.py` takes for a namespace with no `minAge`.
const DEFAULT_PRUNE_MILLIS: u64 = 7 * time::DAY;

pub(super) fn of_node(cluster: &Cluster<'_>, group: &Group<'_>) -> Vec<Fact> {
    let (roles, mut facts) = (group.roles, Vec::new());
    if group.count == 0 {
        return facts;
    }
    if roles.data || roles.master {
        facts.push(Fact::new(codes::RENAMED_NODES, Rule::KeepsName { set: "nodes" }));
        facts.extend(storage(group));
    }
    if roles.data {
        // No copy can be counted on: the setup Job may lower the replicas before the node goes, and those of
        // the last node that went may not have been made again yet.
        facts.push(Fact::new(codes::FEWER_DATA_NODES, Rule::Redundant { set: "data", spare: 0 }));
        if group.disk.is_none() {
            facts.push(Fact::new(codes::EPHEMERAL_DATA, Rule::EphemeralData { path: DATA_PATH.to_owned() }));
        }
    }
    if roles.master {
        // Such a group is one StatefulSet.
        facts.extend((!roles.data).then(|| Fact::new(codes::MASTER_RESTART, Rule::Quorum)));
        facts.push(Fact::new(codes::FEWER_MASTERS, Rule::JoinsAlone { voters: cluster.masters }));
        facts.push(not_lower(codes::FEWER_MASTERS, "masters", Some(cluster.masters)));
        if cluster.masters == cluster.quorum() {
            facts.push(Fact::new(codes::MASTER_RESTART, Rule::RestartIsOutage));
        }
    }
    if let Some(ca) = &cluster.ca {
        // Of the text less its line ends, which an editor may change.
        let digest = Sha256::digest(ca.split_whitespace().collect::<String>());
        facts.push(Fact::fixed(codes::NEW_CA, "CA", hex::encode(&digest[..8])));
    }
    facts
}

fn storage(group: &Group<'_>) -> Vec<Fact> {
    let fixed = |value: String| Fact::fixed(codes::STORAGE, "storage", value);
    let Some(disk) = &group.disk else { return vec![fixed("emptyDir".to_owned())] };
    let class = match disk.class.as_deref() {
        None => "a claim of the default class".to_owned(),
        Some("") => "a claim of no class".to_owned(),
        Some(class) => format!("a claim of class {class}"),
    };
    let bytes = nanos(&disk.size).and_then(|size| u64::try_from(size / NANO).ok());
    vec![fixed(class), not_lower(codes::STORAGE, "storage.size in bytes", bytes)]
}

/// A policy that deletes nothing has no bounds, so that giving it one shows.
pub(super) fn of_deletion(delete: Option<&Delete>) -> Vec<Fact> {
    let percent = delete.map(|delete| delete.disk_percent).filter(|percent| *percent > 0);
    vec![
        retains("minAge in seconds", delete.map(|delete| delete.min_age.millis / 1000)),
        retains("diskThresholdPercent", percent),
    ]
}

pub(super) fn of_pruning(prune: &Prune) -> Vec<Fact> {
    let fact = |(prefix, age): (&String, &Option<time::Time>)| {
        let millis = age.as_ref().map_or(DEFAULT_PRUNE_MILLIS, |age| age.millis);
        retains(&format!("minAge of {prefix}* in seconds"), Some(millis / 1000))
    };
    prune.ages.iter().map(fact).collect()
}

fn retains(what: &str, value: Option<u64>) -> Fact {
    Fact::new(codes::RETENTION, Rule::Retains { what: what.to_owned(), value })
}

fn not_lower(code: Code, what: &str, value: Option<u64>) -> Fact {
    Fact::new(code, Rule::NotLower { what: what.to_owned(), value })
}
