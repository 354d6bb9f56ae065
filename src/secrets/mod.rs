//! Works out which of the Secrets that systems need the input has, and which it lacks.

mod decrypted;
#[cfg(feature = "cluster")]
mod live;
mod mint;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use crate::diagnostic::{Location, Problem, codes, quoted};
use crate::input::{Data, Document, Input, Store};
use crate::k8s::Id;
use crate::k8s::names::DNS_SUBDOMAIN;
use crate::model::{NeededSecret, Options, Remedy, Report, SecretData, annotations};

/// A namespace and a name.
type Identity = (String, String);

/// How the input provides a Secret.
#[derive(Clone)]
enum Provided {
    Readable(SecretData),
    /// By SOPS, or as a SealedSecret.
    Encrypted {
        mint_id: Option<String>,
    },
    /// A controller will make it.
    Promised,
}

/// All that minting takes, so that it outlives the input.
#[derive(Default)]
pub(crate) struct Secrets {
    needed: BTreeMap<Identity, Arc<NeededSecret>>,
    /// Those of `needed`, and of their sources, that are not absent.
    provided: BTreeMap<Identity, Provided>,
    /// The `KIND/NAME` of the custom resource that calls for each of `needed`.
    owners: BTreeMap<Identity, String>,
    /// Those whose resource accepts `missing-secret`, as one does that keeps them in the cluster.
    kept_elsewhere: HashSet<Identity>,
    /// Where each of `needed` is called for.
    locations: BTreeMap<Identity, Location>,
}

impl Secrets {
    /// Warns of each that is absent. Of two statements about one Secret, the first counts.
    pub fn settle(
        stated: Vec<(&Document, NeededSecret)>,
        input: &Input,
        options: &Options,
        report: &mut Report,
    ) -> Secrets {
        let promised: HashSet<(&str, &str)> = input.promised_secrets().collect();
        let mut secrets = Secrets::default();
        for (document, secret) in stated {
            let key = identity(&secret, secret.name());
            if secrets.needed.contains_key(&key) {
                continue;
            }
            for name in secret.sources.iter().map(String::as_str).chain([secret.name()]) {
                let given = input.data(Store::Secret, secret.namespace(), name).map(Provided::given);
                let found = given.or(promised.contains(&(secret.namespace(), name)).then_some(Provided::Promised));
                secrets.provided.extend(found.map(|provided| (identity(&secret, name), provided)));
            }
            if !(DNS_SUBDOMAIN.accepts)(secret.name()) {
                if !report.has_failed(document) {
                    let message = format!("{} is not a valid name for a Secret", quoted(secret.name()));
                    report.add(document, Problem::new(codes::INVALID_NAME, secret.origin, message, DNS_SUBDOMAIN.hint));
                }
            } else if !secrets.provided.contains_key(&key) && !options.mints_secrets {
                let (remedy, warning) = absent(&secret, document, input);
                report.add_absent_secret(document, secret.name(), remedy, warning);
            }
            if annotations::allows(document, codes::MISSING_SECRET) {
                secrets.kept_elsewhere.insert(key.clone());
            }
            secrets.owners.insert(key.clone(), document.kind_and_name());
            secrets.needed.insert(key, Arc::new(secret));
        }
        let located = input.locations(secrets.needed.values().map(|secret| secret.origin).collect());
        let places =
            secrets.needed.iter().filter_map(|(key, it)| Some((key.clone(), located.get(&it.origin)?.clone())));
        secrets.locations = places.collect();
        secrets
    }

    /// Whether the input provides a Secret of this one's name.
    pub fn is_given(&self, secret: &Id) -> bool {
        self.provided.contains_key(&identity_of(secret))
    }

    /// Whether a cluster that already runs may have another value for this new one, and depend on it.
    pub fn may_be_in_use(&self, minted: &Id) -> bool {
        let key = identity_of(minted);
        self.kept_elsewhere.contains(&key) && self.needed.get(&key).is_some_and(|secret| !secret.renewable)
    }

    /// Those that are needed, and what they are made from. One may come twice.
    pub fn involved(&self) -> impl Iterator<Item = (&str, &str)> {
        self.needed.values().flat_map(|secret| {
            secret.sources.iter().map(String::as_str).chain([secret.name()]).map(|name| (secret.namespace(), name))
        })
    }

    pub fn is_needed(&self, namespace: &str, name: &str) -> bool {
        self.needed.contains_key(&(namespace.to_owned(), name.to_owned()))
    }

    /// The namespace and name of each.
    pub fn needed(&self) -> impl Iterator<Item = (&str, &str)> {
        self.needed.keys().map(|(namespace, name)| (namespace.as_str(), name.as_str()))
    }
}

impl Provided {
    fn given(data: Data<'_>) -> Provided {
        if !data.is_readable() {
            return Provided::Encrypted { mint_id: annotations::mint_id(&data.document.root).map(str::to_owned) };
        }
        Provided::Readable(data.values.into_iter().map(|(key, value)| (key.to_owned(), value.into_owned())).collect())
    }
}

/// The Secret `name`, in the namespace of `secret`.
fn identity(secret: &NeededSecret, name: &str) -> Identity {
    (secret.namespace().to_owned(), name.to_owned())
}

fn identity_of(secret: &Id) -> Identity {
    (secret.namespace.to_string(), secret.name.to_string())
}

fn absent(secret: &NeededSecret, document: &Document, input: &Input) -> (Remedy, Problem) {
    let namesake = input.of_kind("", "Secret").iter().take(1000).find(|other| other.name == secret.name());
    let hint = match namesake {
        Some(other) => format!(
            "the one given is in the namespace {}; move it to {}, or run `offprint secrets` to mint another",
            quoted(&other.namespace),
            quoted(secret.namespace())
        ),
        None => "run `offprint secrets` to mint it; a cluster that already runs must keep the one that it has".into(),
    };
    let message = format!("{} needs the Secret {}, which is not in the input", document.title(), quoted(secret.name()));
    (namesake.map_or(Remedy::Mint, |_| Remedy::Own), Problem::new(codes::MISSING_SECRET, secret.origin, message, hint))
}
