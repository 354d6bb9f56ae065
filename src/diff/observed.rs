//! Describes what only a cluster can tell of the old side. A comparison of two inputs has none of it.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::k8s::Id;

#[derive(Default)]
pub(crate) struct Observed {
    /// The old side has only a part of each.
    pub installs: Vec<Install>,
    /// How many pods each autoscaled workload has now.
    pub counts: HashMap<Id, i64>,
    /// The workloads none of whose present pods has ever been ready. Stopping those interrupts nothing.
    pub idle: HashSet<Id>,
    /// Those of them that have had no earlier pod that was, and so have no data.
    pub never_ran: HashSet<Id>,
    /// The workloads that this very change has begun to roll out.
    pub resumed: HashSet<Id>,
    /// The StatefulSets whose disks the caller itself will grow.
    pub growing: HashSet<Id>,
}

/// A custom resource whose first apply has not ended. It is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Install {
    pub namespace: String,
    /// `KIND/NAME`
    pub owner: String,
    /// The `retains` bounds that it has had from the start, by the workload's `KIND/NAME` and then by `what`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub retains: BTreeMap<String, BTreeMap<String, u64>>,
    /// The resources that were running and had left the input when it began, as their namespace and `KIND/NAME`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<(String, String)>,
}

impl Install {
    pub fn bound(&self, workload: &str, what: &str) -> Option<u64> {
        self.retains.get(workload)?.get(what).copied()
    }
}
