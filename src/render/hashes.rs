//! Puts hashes on a pod template, so that its pods restart when what they read changes.
//!
//! The encoding is a format: a change to it restarts every pod of every user. `docs/reference/formats.md`
//! describes it, and a test computes it from that description.

use hmac::{Hmac, KeyInit, Mac};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::digests::{Hardened, Located, frame};
use super::facts;
use super::references::{Consumed, digested};
use crate::formats::yaml::encode;
use crate::input::{Input, Store};
use crate::k8s::Resource;
use crate::model::annotations::{CONFIG_HASH, SECRET_HASH};
use crate::model::{FEWEST_FOR_A_CORE, Generated, Rule};
use crate::secrets::Secrets;

/// Enough to tell that a credential has changed.
const FINGERPRINT_BYTES: usize = 3;

pub(super) struct Hashes {
    config: Option<String>,
    secret: Option<String>,
    /// For the workload's facts, by their positions.
    fingerprints: Vec<(usize, String)>,
}

impl Hashes {
    /// What goes on the pod template.
    pub fn annotations(self) -> impl Iterator<Item = (&'static str, String)> {
        [(CONFIG_HASH, self.config), (SECRET_HASH, self.secret)]
            .into_iter()
            .filter_map(|(key, hash)| Some((key, hash?)))
    }
}

/// A credential that a fact is about.
struct Credential<'a> {
    fact: usize,
    value: Located<'a>,
    is_encrypted: bool,
}

/// `consumed` has one entry for each of `generated`, and so has the result.
pub(super) fn of_all(
    generated: &[Generated<'_>],
    consumed: &[Consumed<'_>],
    input: &Input,
    secrets: &Secrets,
    key: Option<&[u8]>,
) -> Vec<Hashes> {
    let credentials: Vec<Vec<Credential>> =
        generated.par_iter().with_min_len(FEWEST_FOR_A_CORE).map(|one| credentials(one, input, secrets)).collect();
    let values = consumed.iter().flat_map(|consumed| values(consumed, Store::Secret));
    // A key already keeps guesses from being tested.
    let hardened = match key {
        Some(_) => Hardened::default(),
        None => Hardened::new(values.chain(credentials.iter().flatten().map(|it| it.value))),
    };
    let each = consumed.par_iter().zip(&credentials).with_min_len(FEWEST_FOR_A_CORE);
    let hashes = each.map(|(consumed, credentials)| Hashes {
        config: encoded(consumed, Store::ConfigMap, &hardened).map(|bytes| hash(&bytes, None)),
        secret: encoded(consumed, Store::Secret, &hardened).map(|bytes| hash(&bytes, key)),
        fingerprints: credentials.iter().map(|it| (it.fact, it.fingerprint(&hardened, key))).collect(),
    });
    hashes.collect()
}

fn credentials<'a>(one: &Generated<'_>, input: &'a Input, secrets: &Secrets) -> Vec<Credential<'a>> {
    let each = facts::credentials(one, input).into_iter().filter_map(|(fact, origin)| {
        let data = input.data(Store::Secret, one.object.resource.namespace(), &origin.name)?;
        let (key, _) = data.values.get_key_value(origin.key.as_str())?;
        let place = [data.document.namespace.as_str(), data.document.name.as_str(), *key];
        Some(Credential { fact, value: (place, digested(&data, key, secrets)?), is_encrypted: !data.is_readable() })
    });
    each.collect()
}

impl Credential<'_> {
    /// It starts with how it was made, so that only like ones are compared.
    fn fingerprint(&self, hardened: &Hardened<'_>, key: Option<&[u8]>) -> String {
        let (how, key) = match key {
            _ if self.is_encrypted => ("ciphertext", None),
            Some(_) => ("keyed", key),
            None => ("plain", None),
        };
        let mut bytes = Vec::new();
        frame(&self.value.0, &mut bytes);
        bytes.extend(hardened.digest(self.value));
        format!("{how}:{}", &hash(&bytes, key)[..2 * FINGERPRINT_BYTES])
    }
}

/// `hashes` has one entry for each of `generated`.
pub(super) fn stamp_all(generated: &mut [Generated<'_>], hashes: Vec<Hashes>) {
    for (Generated { object, .. }, hashes) in generated.iter_mut().zip(hashes) {
        for (index, made) in &hashes.fingerprints {
            if let Rule::Credential { fingerprint, .. } = &mut object.facts[*index].rule {
                *fingerprint = Some(made.clone());
            }
        }
        // Under the same name, a Job with another hash on its template would be rejected.
        if !(object.keeps_name && matches!(object.resource, Resource::Job(_))) {
            stamp(&mut object.resource, hashes);
            // Each tool replaces a procedure's Job.
            if object.procedure().is_none() {
                name_job(&mut object.resource);
            }
        }
    }
}

fn hash(bytes: &[u8], key: Option<&[u8]>) -> String {
    match key.and_then(|key| Hmac::<Sha256>::new_from_slice(key).ok()) {
        Some(mac) => hex::encode(mac.chain_update(bytes).finalize().into_bytes()),
        None => hex::encode(Sha256::digest(bytes)),
    }
}

fn stamp(resource: &mut Resource, hashes: Hashes) {
    let Some(template) = resource.template_mut() else { return };
    for (key, hash) in hashes.annotations() {
        template.metadata.get_or_insert_default().annotations.get_or_insert_default().insert(key.to_owned(), hash);
    }
}

/// A Job's template cannot change, so a changed Job must be a new one, which then runs. The name is
/// cut to leave room, because it becomes a label.
fn name_job(resource: &mut Resource) {
    let Resource::Job(job) = resource else { return };
    let spec = serde_json::to_vec(&encode(&job.spec)).unwrap_or_default();
    let stem = format!("{:.54}", job.metadata.name.as_deref().unwrap_or_default());
    job.metadata.name =
        Some(format!("{}-{}", stem.trim_end_matches(['-', '.']), hex::encode(&Sha256::digest(spec)[..4])));
}

fn values<'a>(consumed: &'a Consumed<'_>, wanted: Store) -> impl Iterator<Item = Located<'a>> {
    let holders = consumed.iter().filter(move |((store, ..), _)| *store == wanted);
    holders.flat_map(|((_, namespace, name), all)| all.iter().map(|(key, value)| ([*namespace, *name, *key], *value)))
}

/// `None` if the pods consume nothing of this kind.
fn encoded(consumed: &Consumed<'_>, wanted: Store, hardened: &Hardened<'_>) -> Option<Vec<u8>> {
    consumed.keys().find(|(store, ..)| *store == wanted)?;
    let mut bytes = Vec::new();
    for value @ (place, _) in values(consumed, wanted) {
        // Only a Secret is salted with its namespace.
        frame(&place[usize::from(wanted == Store::ConfigMap)..], &mut bytes);
        bytes.extend(hardened.digest(value));
    }
    Some(bytes)
}
