//! A kind to the path that the server has it under. Only the groups in use are asked for, and only
//! what was found is remembered, so a CRD that comes later is seen.

use std::collections::HashMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResource, APIResourceList};
use kube::core::ApiResource;

use super::connection::escaped;
use super::{Connection, Error, Id};
use crate::k8s::group_and_version;

#[derive(Clone)]
pub(crate) struct Served {
    pub resource: ApiResource,
    pub is_namespaced: bool,
}

#[derive(Default)]
pub(super) struct Discovered {
    /// By `apiVersion`.
    lists: HashMap<String, Vec<APIResource>>,
    /// The version that each group and kind is read in: the last one asked for.
    chosen: HashMap<(String, String), Served>,
}

impl Served {
    /// Of the objects in `namespace`, or in all if it is empty.
    pub(super) fn path(&self, namespace: &str) -> String {
        let (root, plural) = (root(&self.resource.api_version), &self.resource.plural);
        if self.is_namespaced && !namespace.is_empty() {
            format!("{root}/namespaces/{}/{plural}", escaped(namespace))
        } else {
            format!("{root}/{plural}")
        }
    }

    pub(super) fn path_of(&self, id: &Id) -> String {
        format!("{}/{}", self.path(&id.namespace), escaped(&id.name))
    }
}

fn root(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", escaped(group), escaped(version)),
        None => format!("/api/{}", escaped(api_version)),
    }
}

impl Connection {
    /// What `kubectl api-versions` prints.
    pub async fn api_versions(&self) -> Result<Vec<String>, Error> {
        let list: Option<APIGroupList> = self.read("/apis".to_owned(), "list the APIs").await?;
        let versions = list.into_iter().flat_map(|list| list.groups).flat_map(|group| group.versions);
        Ok(versions.map(|version| version.group_version).chain(["v1".to_owned()]).collect())
    }

    /// In any version, the server's favourite first.
    pub async fn resource(&self, group: &str, kind: &str) -> Result<Option<Served>, Error> {
        if let Some(served) = self.discovered.borrow().chosen.get(&(group.to_owned(), kind.to_owned())) {
            return Ok(Some(served.clone()));
        }
        if group.is_empty() {
            return self.resource_in("v1", kind).await;
        }
        let found: Option<APIGroup> = self.read(format!("/apis/{}", escaped(group)), "list the APIs").await?;
        for version in found.into_iter().flat_map(|group| group.preferred_version.into_iter().chain(group.versions)) {
            if let Some(served) = self.resource_in(&version.group_version, kind).await? {
                return Ok(Some(served));
            }
        }
        Ok(None)
    }

    pub(super) async fn resource_in(&self, api_version: &str, kind: &str) -> Result<Option<Served>, Error> {
        if let Some(served) = self.discovered.borrow_mut().choose(api_version, kind) {
            return Ok(Some(served));
        }
        let list: Option<APIResourceList> = self.read(root(api_version), "list the APIs").await?;
        let mut discovered = self.discovered.borrow_mut();
        discovered.lists.insert(api_version.to_owned(), list.map(|list| list.resources).unwrap_or_default());
        Ok(discovered.choose(api_version, kind))
    }
}

impl Discovered {
    fn choose(&mut self, api_version: &str, kind: &str) -> Option<Served> {
        // A subresource, such as `pods/status`, has its parent's kind.
        let found = self.lists.get(api_version)?.iter().find(|it| it.kind == kind && !it.name.contains('/'))?;
        let (group, version) = group_and_version(api_version);
        let resource = ApiResource {
            group: group.to_owned(),
            version: version.to_owned(),
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            plural: found.name.clone(),
        };
        let served = Served { resource, is_namespaced: found.namespaced };
        self.chosen.insert((group.to_owned(), kind.to_owned()), served.clone());
        Some(served)
    }
}
