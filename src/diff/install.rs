//! Describes a first install that has not finished, so that `apply` does not take it for a running cluster.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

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
