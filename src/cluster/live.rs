//! A set to what the cluster has of it. This only reads, and by lists, so that a fleet takes few requests.

use std::collections::{BTreeMap, BTreeSet};

use futures::future::try_join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::discovery::Served;
use super::error::Class;
use super::inventory::{Inventory, PART_OF};
use super::{Connection, Desired, Error, Id, Set};
use crate::k8s::group_of;
use crate::model::Stated;
use crate::model::annotations::{APPLIED, FACTS};

/// More objects of a kind than this are listed, and more namespaces than this are listed at once.
const FEW: usize = 3;

#[derive(Clone)]
pub(crate) struct LiveObject {
    pub id: Id,
    pub uid: String,
    /// A tree would take several times the memory.
    text: Box<str>,
}

/// The part of an object's metadata that says whose it is.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Metadata {
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    pub owner_references: Vec<Owner>,
    pub resource_version: String,
    pub deletion_timestamp: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Owner {
    pub kind: String,
    pub name: String,
    pub uid: String,
}

impl LiveObject {
    /// The items of a list do not say what they are.
    pub(super) fn new(served: &Served, mut object: Value) -> LiveObject {
        if let Some(fields) = object.as_object_mut() {
            fields.insert("apiVersion".into(), served.resource.api_version.as_str().into());
            fields.insert("kind".into(), served.resource.kind.as_str().into());
        }
        LiveObject::from_json(object)
    }

    /// What offprint stated about it when it was last applied.
    pub fn facts(&self) -> Option<Stated> {
        Stated::read(self.metadata().annotations.get(FACTS)?)
    }

    pub fn from_json(object: Value) -> LiveObject {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let group = group_of(text("/apiVersion"));
        LiveObject {
            id: Id::new(group, text("/kind"), text("/metadata/namespace"), text("/metadata/name")),
            uid: text("/metadata/uid").to_owned(),
            text: object.to_string().into_boxed_str(),
        }
    }

    /// Whole, with `managedFields` and `status`.
    pub fn json(&self) -> Value {
        self.typed().unwrap_or_default()
    }

    pub fn typed<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(&self.text).ok()
    }

    pub fn metadata(&self) -> Metadata {
        #[derive(Deserialize)]
        struct Object {
            metadata: Metadata,
        }
        self.typed::<Object>().map(|object| object.metadata).unwrap_or_default()
    }

    /// The label alone does not tell: Kubernetes copies a Service's labels to its Endpoints.
    pub fn is_member_of(&self, set: &Set) -> bool {
        let metadata = self.metadata();
        metadata.labels.get(PART_OF) == Some(&set.id()) && metadata.annotations.contains_key(APPLIED)
    }
}

pub(crate) struct Live {
    /// The set's members, and whatever else has the name of a desired object.
    pub objects: BTreeMap<Id, LiveObject>,
    /// Empty before the first apply.
    pub inventory: Inventory,
    /// Of the inventory's object, if there is one.
    pub(super) inventory_version: Option<String>,
    /// The desired kinds that the cluster lacks, each as `apiVersion` and kind.
    pub unserved: BTreeSet<(String, String)>,
}

impl Live {
    pub async fn read(connection: &Connection, set: &Set, desired: &Desired) -> Result<Live, Error> {
        let parent = connection.get(&set.parent()).await?;
        let inventory = parent.as_ref().map(|parent| Inventory::read(set, parent)).transpose()?.unwrap_or_default();

        let mut unserved = BTreeSet::new();
        let kinds: BTreeSet<_> = desired.objects.iter().map(|it| (&it.api_version, it.id.kind.as_str())).collect();
        for (api_version, kind) in kinds {
            if connection.resource_in(api_version, kind).await?.is_none() {
                unserved.insert((api_version.clone(), kind.to_owned()));
            }
        }

        let namespaces: Vec<&str> = inventory.namespaces.iter().chain([&set.namespace]).map(String::as_str).collect();
        let mut objects = BTreeMap::new();
        for (group, kind) in &inventory.kinds {
            let Some(served) = connection.resource(group, kind).await? else { continue };
            for mut object in members(connection, &served, &namespaces, &set.selector()).await? {
                // Offline, a custom kind of the whole cluster cannot be told from others, and is given a namespace.
                if !served.is_namespaced && desired.get(&object.id).is_none() {
                    let is_it = |id: &&Id| id.is(group, kind) && id.name == object.id.name;
                    object.id = desired.members().find(is_it).unwrap_or(&object.id).clone();
                }
                objects.insert(object.id.clone(), object);
            }
        }
        let others = desired.objects.iter().map(|wanted| &wanted.id).filter(|id| !objects.contains_key(id));
        let others = find(connection, others.collect::<Vec<_>>()).await?;
        objects.extend(others);
        let inventory_version = parent.map(|parent| parent.metadata().resource_version);
        Ok(Live { objects, inventory, inventory_version, unserved })
    }

    /// The members that the input no longer has.
    pub fn leftovers<'a>(&'a self, set: &'a Set, desired: &'a Desired) -> impl Iterator<Item = &'a LiveObject> {
        self.objects.values().filter(|object| desired.get(&object.id).is_none() && object.is_member_of(set))
    }
}

async fn members(
    connection: &Connection,
    served: &Served,
    namespaces: &[&str],
    selector: &str,
) -> Result<Vec<LiveObject>, Error> {
    if !served.is_namespaced || namespaces.len() > FEW {
        match connection.list_some(served, "", selector, |_| true).await {
            // The account may have a Role in each.
            Err(error) if served.is_namespaced && error.class == Class::Refused => {}
            outcome => return outcome,
        }
    }
    let lists = namespaces.iter().map(|namespace| connection.list_some(served, namespace, selector, |_| true));
    Ok(try_join_all(lists).await?.into_iter().flatten().collect())
}

/// Those of `ids` that exist.
pub(super) async fn find<'a>(
    connection: &Connection,
    ids: impl IntoIterator<Item = &'a Id>,
) -> Result<BTreeMap<Id, LiveObject>, Error> {
    let mut groups: BTreeMap<(&str, &str, &str), BTreeSet<&Id>> = BTreeMap::new();
    for id in ids {
        groups.entry((&id.group, &id.kind, &id.namespace)).or_default().insert(id);
    }
    let lookups = groups.iter().map(async |(&(group, kind, namespace), ids)| {
        let Some(served) = connection.resource(group, kind).await? else { return Ok(Vec::new()) };
        if served.is_namespaced && ids.len() > FEW {
            return connection.list_some(&served, namespace, "", |id| ids.contains(id)).await;
        }
        let mut found = Vec::new();
        for &id in ids {
            found.extend(connection.get(id).await?.map(|object| LiveObject { id: id.clone(), ..object }));
        }
        Ok(found)
    });
    Ok(try_join_all(lookups).await?.into_iter().flatten().map(|object| (object.id.clone(), object)).collect())
}
