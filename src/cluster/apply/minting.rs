//! Mints the Secrets that a system needs and that neither the input nor the cluster has.

use std::collections::{BTreeMap, BTreeSet};

use crate::cluster::client::{Class, Error};
use crate::cluster::rollout::{Action, Deadline, Event, Run, refused};
use crate::cluster::set::{DesiredObject, Live, used_by};
use crate::diagnostic::codes;
use crate::input::Data;
use crate::k8s::Id;
use crate::render::Item;

pub(super) type MissingByNamespace = BTreeMap<String, MissingSecrets>;

pub(super) enum MissingSecrets {
    /// They are in the order to create them in, so that after a crash no Secret is there without its sources.
    Minted(Vec<DesiredObject>),
    /// A controller has yet to make a Secret that they are made from.
    Deferred { absent: Vec<Id>, source: Id },
}

impl MissingSecrets {
    pub fn ids(&self) -> Vec<&Id> {
        match self {
            MissingSecrets::Minted(secrets) => secrets.iter().map(|secret| &secret.id).collect(),
            MissingSecrets::Deferred { absent, .. } => absent.iter().collect(),
        }
    }
}

/// Finds and mints them, and writes nothing.
pub(super) async fn missing(run: Run<'_>, live: &Live) -> Result<MissingByNamespace, Vec<Error>> {
    let mut absent: BTreeSet<Id> = run.desired.secrets.absent().map(secret).collect();
    let found = run.connection.find(&absent).await?;
    absent.retain(|id| !found.contains_key(id));

    let mut lost = BTreeMap::new();
    for user in live.objects.values() {
        for used in used_by(user).into_iter().filter(|used| absent.contains(used)) {
            lost.entry(used).or_insert(&user.id);
        }
    }
    let hint = "restore it from a backup, because the data may depend on its value; \
                if a new one will do, generate it with `offprint secrets` and create it yourself";
    Error::unless_none(lost.into_iter().map(|(id, user)| {
        Error::refused(codes::LOST_SECRET, format!("{id} is gone, and {} uses it", user.title()), hint)
    }))?;

    let mut missing = BTreeMap::new();
    for namespace in absent.iter().map(|id| id.namespace.as_str()).collect::<BTreeSet<_>>() {
        missing.insert(namespace.to_owned(), mint(run, namespace).await?);
    }
    Ok(missing)
}

/// Creates the Secrets of one namespace, once what they are made from is there.
pub(super) async fn create(run: Run<'_>, mut missing: &MissingSecrets, namespace: &str) -> Result<(), Vec<Error>> {
    let (mut deadline, mut latest) = (Deadline::new(run), None);
    let secrets = loop {
        let source = match missing {
            MissingSecrets::Minted(secrets) => break secrets,
            MissingSecrets::Deferred { source, .. } => source.clone(),
        };
        let why = "its controller has not created it yet, and other Secrets are made from it";
        if !deadline.wait(&source, why).await? {
            return Err(deadline.missed(&source, "config", why).into());
        }
        missing = latest.insert(mint(run, namespace).await?);
    };
    for secret in secrets {
        // If another run got there first, what we made from our own value must not follow.
        let answer = run.connection.create(&secret.id, &secret.tree, false).await?;
        answer.map_err(|status| refused(run.desired, secret, &status))?;
        run.journal.event(Event::Done(&secret.id, Action::Minted));
    }
    Ok(())
}

async fn mint(run: Run<'_>, namespace: &str) -> Result<MissingSecrets, Vec<Error>> {
    let ids: Vec<Id> = run.desired.secrets.involved().filter(|(other, _)| *other == namespace).map(secret).collect();
    let found = run.connection.find(&ids).await?.into_values().map(|secret| {
        let values = Data::values_in(&secret.tree, "", "Secret").into_iter();
        (secret.id.name.to_string(), values.map(|(key, value)| (key.to_owned(), value.into_owned())).collect())
    });
    let secrets = run.desired.secrets.beside(namespace, found.collect());
    if let Some(source) = secrets.awaited() {
        return Ok(MissingSecrets::Deferred { absent: secrets.absent().map(secret).collect(), source: secret(source) });
    }
    // An RSA key takes seconds, in which a watcher must still answer its probes.
    let (mut random, now) = (run.settings.random, (run.settings.now)());
    let minting = tokio::task::spawn_blocking(move || {
        let minted =
            secrets.mint(&[], &mut random, now).map_err(|all| Vec::from_iter(all.into_iter().map(Error::from)))?;
        let mut minted: Vec<Item> = minted.iter().map(Item::minted).collect();
        minted.sort_by_key(|item| secrets.depth(&item.id.namespace, &item.id.name));
        Ok(MissingSecrets::Minted(minted.into_iter().map(DesiredObject::new).collect::<Result<_, _>>()?))
    });
    let cut_short =
        |_| Error::new(Class::Retry, codes::CANNOT_MINT, "generating the Secrets was interrupted", "run it again");
    minting.await.map_err(cut_short)?
}

fn secret((namespace, name): (&str, &str)) -> Id {
    Id::new("", "Secret", namespace, name)
}
