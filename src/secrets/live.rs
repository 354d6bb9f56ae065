//! Matches the Secrets that systems need with those that a cluster already has.

use std::collections::BTreeMap;

use super::{Identity, Provided, Secrets};
use crate::model::SecretData;

/// Each Secret is given as its namespace and name.
impl Secrets {
    /// Those that are needed, and that nothing provides.
    pub fn absent(&self) -> impl Iterator<Item = (&str, &str)> {
        self.needed.keys().filter(|key| !self.provided.contains_key(key)).map(|key| (key.0.as_str(), key.1.as_str()))
    }

    /// Whether a running cluster can take a new value for it.
    pub fn is_renewable(&self, namespace: &str, name: &str) -> bool {
        self.needed.get(&(namespace.to_owned(), name.to_owned())).is_some_and(|secret| secret.renewable)
    }

    /// The `KIND/NAME` of the custom resource that needs it.
    pub fn owner(&self, namespace: &str, name: &str) -> Option<&str> {
        self.owners.get(&(namespace.to_owned(), name.to_owned())).map(String::as_str)
    }

    /// Those of one namespace, with the `live` ones as given. What the input has in the clear is
    /// about to replace its live namesake, and so counts in its place.
    pub fn beside(&self, namespace: &str, live: BTreeMap<String, SecretData>) -> Secrets {
        fn within<T: Clone>(all: &BTreeMap<Identity, T>, namespace: &str) -> BTreeMap<Identity, T> {
            all.iter().filter(|(key, _)| key.0 == namespace).map(|(key, it)| (key.clone(), it.clone())).collect()
        }
        let mut provided = within(&self.provided, namespace);
        for (name, data) in live {
            let key = (namespace.to_owned(), name);
            if !matches!(provided.get(&key), Some(Provided::Readable(_))) {
                provided.insert(key, Provided::Readable(data));
            }
        }
        let (needed, locations) = (within(&self.needed, namespace), within(&self.locations, namespace));
        Secrets { needed, provided, locations, ..Secrets::default() }
    }

    /// One that an absent Secret is made from, and that a controller will make.
    pub fn awaited(&self) -> Option<(&str, &str)> {
        let absent = self.needed.iter().filter(|(key, _)| !self.provided.contains_key(key));
        let mut sources =
            absent.flat_map(|(key, secret)| secret.sources.iter().map(|it| (key.0.as_str(), it.as_str())));
        sources.find(|&(namespace, name)| {
            let provided = self.provided.get(&(namespace.to_owned(), name.to_owned()));
            matches!(provided, Some(Provided::Encrypted { .. } | Provided::Promised))
        })
    }

    /// Higher than that of each of its sources. It must have been minted, which rules out a circle
    /// among those that are absent.
    pub fn depth(&self, namespace: &str, name: &str) -> usize {
        let key = (namespace.to_owned(), name.to_owned());
        let sources = self.needed.get(&key).filter(|_| !self.provided.contains_key(&key)).map(|it| &it.sources);
        sources.into_iter().flatten().map(|source| self.depth(namespace, source) + 1).max().unwrap_or(0)
    }
}
