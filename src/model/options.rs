//! Holds the settings that every rendering command shares.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// How to render. The default gives what each operator makes with its own default settings.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The namespace of documents that name none.
    pub namespace: String,
    /// The cluster's DNS domain.
    pub cluster_domain: String,
    /// The APIs that the cluster serves, as `GROUP/VERSION` or `GROUP/VERSION/KIND`. Empty means all.
    pub api_versions: BTreeSet<String>,
    /// Images that an operator takes from its own settings, by name.
    pub images: BTreeMap<String, String>,
    /// Prefixes of image names to replace, and what to put in their place.
    pub registries: BTreeMap<String, String>,
    /// Kinds of the operators' API groups to pass through and not render.
    pub pass: BTreeSet<String>,
    /// The procedures to leave out for every resource, by name, or `all`.
    pub skip: BTreeSet<String>,
    /// Makes the hash of Secrets an HMAC with this key.
    pub hash_key: Option<Vec<u8>>,
    /// No other tool will apply the output.
    pub(crate) is_for_argo_cd: bool,
    /// The Secrets that an operator would generate are found in the cluster or minted, so their absence is no warning.
    pub(crate) mints_secrets: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            namespace: "default".to_owned(),
            cluster_domain: "cluster.local".to_owned(),
            api_versions: BTreeSet::new(),
            images: BTreeMap::new(),
            registries: BTreeMap::new(),
            pass: BTreeSet::new(),
            skip: BTreeSet::new(),
            hash_key: None,
            is_for_argo_cd: false,
            mints_secrets: false,
        }
    }
}

impl Options {
    /// Whether to print an optional object of the kind `K`.
    pub(crate) fn serves_kind<K: k8s_openapi::Resource>(&self) -> bool {
        self.serves(K::API_VERSION, K::KIND)
    }

    pub(crate) fn serves(&self, api_version: &str, kind: &str) -> bool {
        let listed = |name: &str| self.api_versions.contains(name);
        self.api_versions.is_empty() || listed(api_version) || listed(&format!("{api_version}/{kind}"))
    }
}

/// Leaves out the hash key.
impl fmt::Debug for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Options")
            .field("namespace", &self.namespace)
            .field("cluster_domain", &self.cluster_domain)
            .field("api_versions", &self.api_versions)
            .field("images", &self.images)
            .field("registries", &self.registries)
            .field("pass", &self.pass)
            .field("skip", &self.skip)
            .finish_non_exhaustive()
    }
}
