//! Mints new values for the Secrets that are absent or to be renewed. It mints all of them, or none.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;

use super::{Identity, Provided, Secrets, identity};
use crate::diagnostic::{Diagnostic, choices, codes, quoted, suggestion};
use crate::model::annotations::MINT_ID;
use crate::model::{NeededSecret, Random, SecretData};

impl Secrets {
    /// Each of `renew` is `NAME` or `NAMESPACE/NAME`.
    pub fn mint(&self, renew: &[String], random: Random<'_>, now: SystemTime) -> Result<Vec<Secret>, Vec<Diagnostic>> {
        let mut errors = Vec::new();
        let mut wanted: BTreeSet<&Identity> = self.needed.keys().filter(|it| !self.provided.contains_key(it)).collect();
        for typed in renew {
            match self.renewable(typed) {
                Ok(key) => drop(wanted.insert(key)),
                Err((message, hint)) => errors.push(Diagnostic::new(codes::CANNOT_RENEW, message, hint, None)),
            }
        }
        for key in &wanted {
            errors.extend(self.unreadable_source(key).or_else(|| self.orphaned(key, &wanted)));
        }
        if !errors.is_empty() {
            return Err(errors);
        }

        let mut minted: BTreeMap<&Identity, SecretData> = BTreeMap::new();
        while let Some(&first) = wanted.first() {
            let is_ready = |key: &&Identity| sources(&self.needed[*key]).all(|source| !wanted.contains(&source));
            let key = wanted.iter().copied().find(is_ready).unwrap_or(first);
            let secret = &self.needed[key];
            let data = sources(secret).map(|source| minted.get(&source).or_else(|| self.readable(&source)));
            let made = match data.collect::<Option<Vec<_>>>() {
                Some(data) => (secret.recipe)(random, now, &data),
                None => Err("it is made from itself".to_owned()),
            };
            let hint = "fix the Secret that it is made from, or add this one to the input";
            minted.insert(key, made.map_err(|reason| vec![self.error(key, &reason, hint)])?);
            wanted.remove(key);
        }
        Ok(minted.into_iter().map(|(key, data)| object(&self.needed[key], data, random)).collect())
    }

    fn readable(&self, key: &Identity) -> Option<&SecretData> {
        match self.provided.get(key)? {
            Provided::Readable(data) => Some(data),
            Provided::Encrypted { .. } | Provided::Promised => None,
        }
    }

    /// The error is a message and a hint.
    fn renewable(&self, typed: &str) -> Result<&Identity, (String, String)> {
        let is_meant = |(namespace, name): &Identity| {
            typed.split_once('/').map_or(typed == name, |both| both == (namespace.as_str(), name.as_str()))
        };
        let names = || self.needed.values().filter(|secret| secret.renewable).map(|secret| secret.name());
        let others = || match names().next() {
            Some(_) => format!("`--renew` takes {}", choices(names().take(20))),
            None => "no Secret that this input needs can be renewed".to_owned(),
        };
        match self.needed.iter().filter(|(key, _)| is_meant(key)).collect::<Vec<_>>()[..] {
            [(key, secret)] if secret.renewable && self.provided.contains_key(key) => Ok(key),
            [((namespace, _), secret)] if secret.renewable => Err((
                format!("the input has no {} in the namespace {} to renew", quoted(typed), quoted(namespace)),
                "add the cluster's Secrets to the input, with the `-n` that they were made for".to_owned(),
            )),
            [_] => {
                Err((format!("{} cannot be renewed: a running cluster depends on its value", quoted(typed)), others()))
            }
            [] => Err((
                format!("offprint generates no Secret {} for this input", quoted(typed)),
                suggestion(typed, names()).unwrap_or_else(others),
            )),
            [((namespace, name), _), ..] => Err((
                format!("more than one namespace has a Secret {}", quoted(typed)),
                format!("say which, as in `--renew {namespace}/{name}`"),
            )),
        }
    }

    fn unreadable_source(&self, key: &Identity) -> Option<Diagnostic> {
        sources(&self.needed[key]).find_map(|source| {
            let (state, hint) = match self.provided.get(&source) {
                Some(Provided::Readable(_)) => return None,
                None if self.needed.contains_key(&source) => return None,
                None => ("is not in the input", "add it to the input"),
                Some(Provided::Encrypted { .. }) => ("is encrypted", "pass a decrypted copy with `--decrypted`"),
                Some(Provided::Promised) => {
                    ("a controller creates in the cluster", "pass the cluster's copy with `--decrypted`")
                }
            };
            let reason = format!("it is made from {}, which {state}", quoted(&source.1));
            Some(self.error(key, &reason, hint))
        })
    }

    /// A new CA would not be the one that signed the certificates that are given, and renewing one of
    /// them is meant to keep its CA.
    fn orphaned(&self, key: &Identity, wanted: &BTreeSet<&Identity>) -> Option<Diagnostic> {
        let is_renewed = self.provided.contains_key(key);
        let (_, made) = self.needed.iter().find(|(other, secret)| {
            self.provided.contains_key(other)
                && !(is_renewed && wanted.contains(other))
                && sources(secret).any(|source| source == *key)
        })?;
        let reason = format!("{} was made from the old one, and would not match a new one", quoted(made.name()));
        let hint = "add the old Secret to the input, or leave both out to generate both again";
        Some(self.error(key, &reason, hint))
    }

    fn error(&self, key: &Identity, reason: &str, hint: &str) -> Diagnostic {
        let message = format!("cannot mint the Secret {}: {reason}", quoted(&key.1));
        Diagnostic::new(codes::CANNOT_MINT, message, hint.to_owned(), self.locations.get(key).cloned())
    }
}

fn sources(secret: &NeededSecret) -> impl Iterator<Item = Identity> {
    secret.sources.iter().map(|name| identity(secret, name))
}

fn object(secret: &NeededSecret, data: SecretData, random: Random<'_>) -> Secret {
    let mut metadata = secret.metadata.clone();
    if !secret.renewable {
        let mut id = [0; 8];
        random(&mut id);
        metadata.annotations.get_or_insert_default().insert(MINT_ID.to_owned(), hex::encode(id));
    }
    Secret {
        metadata,
        type_: Some(secret.type_.to_owned()),
        data: Some(data.into_iter().map(|(key, value)| (key, ByteString(value))).collect()),
        ..Secret::default()
    }
}
