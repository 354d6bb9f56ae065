//! States which changes to nodes and CronJobs are dangerous.

use sha2::{Digest, Sha256};

use super::codes;
use super::groups::Group;
use super::nodes::CONFIG_PATH;
use super::resolve::Cluster;
use crate::diagnostic::Code;
use crate::k8s::quantity::{NANO, nanos};
use crate::model::{Fact, Lookup, Procedure, Rule};

/// What `manage.py` takes for a namespace with no `minAge`.
const DEFAULT_PRUNE_AGE: &str = "7d";

pub(super) fn of_node(cluster: &Cluster<'_>, group: &Group<'_>) -> Vec<Fact> {
    let (roles, mut facts) = (group.roles, Vec::new());
    if group.count == 0 {
        return facts;
    }
    if roles.data || roles.master {
        facts.push(Fact::new(codes::RENAMED_NODES, Rule::KeepsName { set: "nodes" }));
        facts.extend(storage(group));
        let folder = Lookup::setting(format!("{CONFIG_PATH}/elasticsearch.yml"), &["path.data"]);
        facts.push(Fact::data(codes::STORAGE, roles.data.then_some(codes::EPHEMERAL_DATA), folder));
    }
    let value = String::new;
    let versions = [Rule::NoDowngrade { value: value() }, Rule::DataVersion { value: value(), upgrades: false }];
    facts.extend(versions.map(|rule| Fact::new(codes::VERSION, rule).found_in(Lookup::TAG)));
    if roles.data {
        // Without the drain no copy can be counted on: the setup Job may lower the replicas before the node goes, and
        // those of the last node that went may not have been made again yet.
        let holds_shards = Fact::new(codes::FEWER_DATA_NODES, Rule::Redundant { set: "data", spare: 0 });
        facts.push(holds_shards.covered_by(Procedure::Drain, "moves the shards off {} first"));
        facts.push(Fact::fixed_in(codes::FEWER_DATA_NODES, "replicas", Lookup::Replicas));
        facts.push(keeps_role(codes::FEWER_DATA_NODES, "HAS_DATA"));
    }
    if roles.master {
        // Such a group is one StatefulSet.
        if !roles.data {
            facts.push(Fact::new(codes::MASTER_RESTART, Rule::Quorum));
            let votes = Fact::new(codes::FEWER_MASTERS, Rule::NoScaleDown);
            facts.push(votes.covered_by(Procedure::Deregister, "lowers the quorum before {} loses pods"));
        }
        facts.push(Fact::new(codes::FEWER_MASTERS, Rule::JoinsAlone { voters: cluster.masters }));
        let masters = not_lower(codes::FEWER_MASTERS, "masters", Some(cluster.masters));
        facts.push(masters.covered_by(Procedure::Drain, "fits the quorum to the masters that stay"));
        facts.push(keeps_role(codes::FEWER_MASTERS, "IS_MASTER"));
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

fn keeps_role(code: Code, variable: &'static str) -> Fact {
    Fact::fixed_in(code, variable, Lookup::variable(variable))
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
pub(super) fn of_deletion() -> Vec<Fact> {
    vec![
        retains("minAge in seconds", Lookup::Ages { name: "MIN_AGE".to_owned(), default: String::new() }),
        retains("diskThresholdPercent", Lookup::variable("DISK_THRESHOLD")),
    ]
}

pub(super) fn of_pruning() -> Vec<Fact> {
    let ages = Lookup::Ages { name: "NAMESPACE_SPECS".to_owned(), default: DEFAULT_PRUNE_AGE.to_owned() };
    vec![retains("minAge of {}* in seconds", ages)]
}

fn retains(what: &str, lookup: Lookup) -> Fact {
    Fact::new(codes::RETENTION, Rule::Retains { what: what.to_owned(), value: None }).found_in(lookup)
}

fn not_lower(code: Code, what: &str, value: Option<u64>) -> Fact {
    Fact::new(code, Rule::NotLower { what: what.to_owned(), value })
}
