//! Puts hashes on a pod template, so that its pods restart when what they read changes.
//!
//! The encoding is a format: a change to it restarts every pod of every user. `docs/restarts.md`
//! describes it, and a test computes it from that description.

use hmac::{Hmac, KeyInit, Mac};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::references::Consumed;
use crate::formats::yaml::encode;
use crate::input::Store;
use crate::k8s::Resource;
use crate::model::FEWEST_FOR_A_CORE;
use crate::model::Generated;
use crate::model::annotations::{CONFIG_HASH, SECRET_HASH};

pub(super) struct Hashes {
    config: Option<String>,
    secret: Option<String>,
}

pub(super) fn of_all(consumed: &[Consumed<'_>], key: Option<&[u8]>) -> Vec<Hashes> {
    consumed.par_iter().with_min_len(FEWEST_FOR_A_CORE).map(|consumed| of(consumed, key)).collect()
}

/// `hashes` has one entry for each of `generated`.
pub(super) fn stamp_all(generated: &mut [Generated<'_>], hashes: Vec<Hashes>) {
    for (Generated { object, .. }, hashes) in generated.iter_mut().zip(hashes) {
        // Under the same name, a Job with another hash on its template would be rejected.
        if !(object.keeps_name && matches!(object.resource, Resource::Job(_))) {
            stamp(&mut object.resource, hashes);
            name_job(&mut object.resource);
        }
    }
}

fn of(consumed: &Consumed<'_>, key: Option<&[u8]>) -> Hashes {
    let secret = |bytes: Vec<u8>| match key.and_then(|key| Hmac::<Sha256>::new_from_slice(key).ok()) {
        Some(mac) => hex::encode(mac.chain_update(bytes).finalize().into_bytes()),
        None => hex::encode(Sha256::digest(bytes)),
    };
    Hashes {
        config: encoded(consumed, Store::ConfigMap).map(|bytes| hex::encode(Sha256::digest(bytes))),
        secret: encoded(consumed, Store::Secret).map(secret),
    }
}

fn stamp(resource: &mut Resource, hashes: Hashes) {
    let Some(template) = resource.template_mut() else { return };
    for (key, hash) in [(CONFIG_HASH, hashes.config), (SECRET_HASH, hashes.secret)] {
        if let Some(hash) = hash {
            template.metadata.get_or_insert_default().annotations.get_or_insert_default().insert(key.to_owned(), hash);
        }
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

/// `None` if the pods consume nothing of this kind.
fn encoded(consumed: &Consumed<'_>, wanted: Store) -> Option<Vec<u8>> {
    let mut holders = consumed.iter().filter(|((store, ..), _)| *store == wanted).peekable();
    holders.peek()?;
    let mut bytes = Vec::new();
    for ((_, namespace, name), digests) in holders {
        for (key, digest) in digests {
            let salt = (wanted == Store::Secret).then_some(namespace);
            for text in salt.into_iter().chain([name, key]) {
                bytes.extend((text.len() as u64).to_be_bytes());
                bytes.extend(text.as_bytes());
            }
            bytes.extend(digest);
        }
    }
    Some(bytes)
}
