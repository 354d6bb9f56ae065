//! Reads what the cluster has of a set. It reads by lists, so that a fleet takes few requests.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;

use super::{Desired, Inventory, Set};
use crate::cluster::client::{ApiObject, Class, Connection, Error, Served};
use crate::k8s::Id;

/// More namespaces than this are listed at once.
const FEW: usize = 3;

pub(crate) struct Live {
    /// The set's members, and whatever else has the name of a desired object.
    pub objects: BTreeMap<Id, ApiObject>,
    /// Empty before the first apply.
    pub inventory: Inventory,
    /// Of the inventory's object, if there is one.
    pub inventory_version: Option<String>,
    /// The desired kinds that the cluster lacks, each as `apiVersion` and kind.
    pub unserved: BTreeSet<(String, String)>,
}

impl Live {
    pub async fn read(connection: &Connection, set: &Set, desired: &Desired) -> Result<Live, Error> {
        let parent = connection.get(&set.parent()).await?;
        let inventory = parent.as_ref().map(|parent| Inventory::read(set, parent)).transpose()?.unwrap_or_default();

        let mut unserved = BTreeSet::new();
        let kinds: BTreeSet<_> = desired.objects.iter().map(|it| (it.api_version(), it.id.kind.as_str())).collect();
        for (api_version, kind) in kinds {
            if connection.served_in(api_version, kind).await?.is_none() {
                unserved.insert((api_version.to_owned(), kind.to_owned()));
            }
        }

        let namespaces: Vec<&str> = inventory.namespaces.iter().chain([&set.namespace]).map(String::as_str).collect();
        let mut objects = BTreeMap::new();
        for (group, kind) in &inventory.kinds {
            let Some(served) = connection.served(group, kind).await? else { continue };
            for mut object in members(connection, &served, &namespaces, set).await? {
                // Offline, a custom kind of the whole cluster cannot be told from others, and is given a namespace.
                if !served.is_namespaced && desired.get(&object.id).is_none() {
                    let is_it = |id: &&Id| id.is(group, kind) && id.name == object.id.name;
                    object.id = desired.members().find(is_it).unwrap_or(&object.id).clone();
                }
                objects.insert(object.id.clone(), object);
            }
        }
        let others = desired.objects.iter().map(|wanted| &wanted.id).filter(|id| !objects.contains_key(id));
        let others = connection.find(others.collect::<Vec<_>>()).await?;
        objects.extend(others);
        let inventory_version = parent.map(|parent| parent.metadata.resource_version);
        Ok(Live { objects, inventory, inventory_version, unserved })
    }

    /// The members that the input no longer has.
    pub fn leftovers<'a>(&'a self, set: &'a Set, desired: &'a Desired) -> impl Iterator<Item = &'a ApiObject> {
        self.objects.values().filter(|object| desired.get(&object.id).is_none() && set.has(object))
    }
}

async fn members(
    connection: &Connection,
    served: &Served,
    namespaces: &[&str],
    set: &Set,
) -> Result<Vec<ApiObject>, Error> {
    let selector = set.selector();
    let list = |namespace| connection.list(&served.resource.group, &served.resource.kind, namespace, &selector);
    if !served.is_namespaced || namespaces.len() > FEW {
        match list("").await {
            // The account may have a Role in each.
            Err(error) if served.is_namespaced && error.class == Class::Refused => {}
            outcome => return outcome,
        }
    }
    Ok(try_join_all(namespaces.iter().copied().map(list)).await?.into_iter().flatten().collect())
}
