//! The Secrets that a system needs and that neither the input nor the cluster has, to new ones.

use std::collections::{BTreeMap, BTreeSet};

use super::desired::Wanted;
use super::error::Class;
use super::live::{Live, LiveObject, find};
use super::prune::used_by;
use super::{Connection, Desired, Error, Id, Settings};
use crate::diagnostic::codes;
use crate::input::{Data, encode};
use crate::model::SecretData;

/// What one namespace lacks.
pub(super) enum Lack {
    /// In the order to create them in: after a crash, no Secret is there without its sources.
    Minted(Vec<Wanted>),
    /// A controller has yet to make a Secret that they are made from.
    Deferred { absent: Vec<Id>, source: Id },
}

/// By namespace. Minting writes nothing.
pub(super) async fn lacks(
    connection: &Connection,
    desired: &Desired,
    live: &Live,
    settings: &Settings,
) -> Result<BTreeMap<String, Lack>, Vec<Error>> {
    let ids: Vec<Id> = desired.secrets.absent().map(secret).collect();
    let found: BTreeSet<Id> = find(connection, &ids).await.map_err(|error| vec![error])?.into_keys().collect();
    let absent: BTreeSet<&Id> = ids.iter().filter(|id| !found.contains(id)).collect();
    if absent.is_empty() {
        return Ok(BTreeMap::new());
    }

    let mut lost = BTreeMap::new();
    for user in live.objects.values() {
        for used in used_by(&user.id, || user.json()).into_iter().filter(|used| absent.contains(used)) {
            lost.entry(used).or_insert(&user.id);
        }
    }
    if !lost.is_empty() {
        let hint = "restore it from a backup, as the data may know its value; \
                    if a new one will do, mint it with `offprint secrets` and create it yourself";
        let error = |(id, user): (Id, &Id)| {
            Error::refused(codes::LOST_SECRET, format!("{id} is gone, and {} uses it", user.title()), hint)
        };
        return Err(lost.into_iter().map(error).collect());
    }

    let mut lacks = BTreeMap::new();
    for namespace in absent.iter().map(|id| id.namespace.as_str()).collect::<BTreeSet<_>>() {
        lacks.insert(namespace.to_owned(), mint(connection, desired, namespace, settings).await?);
    }
    Ok(lacks)
}

pub(super) async fn mint(
    connection: &Connection,
    desired: &Desired,
    namespace: &str,
    settings: &Settings,
) -> Result<Lack, Vec<Error>> {
    let ids: Vec<Id> = desired.secrets.involved().filter(|(other, _)| *other == namespace).map(secret).collect();
    let found = find(connection, &ids).await.map_err(|error| vec![error])?;
    let found = found.into_iter().map(|(id, object)| (id.name.to_string(), data(&object)));
    let secrets = desired.secrets.beside(namespace, found.collect());
    if let Some(source) = secrets.awaited() {
        return Ok(Lack::Deferred { absent: secrets.absent().map(secret).collect(), source: secret(source) });
    }
    // An RSA key takes seconds, in which a watcher must still answer its probes.
    let (mut random, now) = (settings.random, (settings.now)());
    let minted = tokio::task::spawn_blocking(move || {
        let mut minted = secrets.mint(&[], &mut random, now)?;
        minted.sort_by_key(|item| secrets.depth(&item.namespace, &item.name));
        Ok(minted.iter().map(Wanted::new).collect())
    });
    let minted: Result<_, Vec<crate::Diagnostic>> = minted.await.map_err(|_| {
        vec![Error::new(Class::Retry, codes::CANNOT_MINT, "minting ended before it was done", "run it again")]
    })?;
    minted.map(Lack::Minted).map_err(|errors| errors.into_iter().map(Error::from).collect())
}

fn secret((namespace, name): (&str, &str)) -> Id {
    Id::new("", "Secret", namespace, name)
}

fn data(secret: &LiveObject) -> SecretData {
    let tree = encode(&secret.json());
    Data::values_in(&tree, "", "Secret").into_iter().map(|(key, value)| (key.to_owned(), value.into_owned())).collect()
}
