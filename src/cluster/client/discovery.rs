//! Finds the path under which the server has a kind. Only the groups in use are asked for, and only what was
//! found is remembered, so a CRD that comes later is seen.

use std::cell::RefCell;
use std::collections::HashMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResource, APIResourceList};
use kube::api::{ApiResource, DynamicObject, GetParams, GroupVersionKind};
use kube::core::{Request, Resource as _};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Error;
use super::transport::Transport;
use crate::k8s::group_and_version;

const ATTEMPT: &str = "list the APIs";

/// A kind that the server has.
#[derive(Clone)]
pub(crate) struct Served {
    pub resource: ApiResource,
    pub is_namespaced: bool,
}

impl Served {
    /// Builds requests for the objects in `namespace`, or in all if it is empty.
    pub(super) fn requests(&self, namespace: &str) -> Request {
        let namespace = (self.is_namespaced && !namespace.is_empty()).then(|| escaped(namespace));
        Request::new(DynamicObject::url_path(&self.resource, namespace.as_deref()))
    }
}

/// kube puts a name into a path as it is, and the name of a Role may hold any character.
pub(super) fn escaped(name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(name, RESERVED).to_string()
}

#[derive(Default)]
pub(super) struct Discovery {
    /// The kinds of each `apiVersion`.
    lists: RefCell<HashMap<String, Vec<APIResource>>>,
    /// The version that each group and kind is read in, which is the last one that was asked for.
    chosen: RefCell<HashMap<(String, String), Served>>,
}

impl Discovery {
    /// Returns what `kubectl api-versions` prints.
    pub async fn api_versions(&self, transport: &Transport) -> Result<Vec<String>, Error> {
        let list: Option<APIGroupList> =
            transport.read(Request::new("").get("apis", &GetParams::default()), ATTEMPT).await?;
        let versions = list.into_iter().flat_map(|list| list.groups).flat_map(|group| group.versions);
        Ok(versions.map(|version| version.group_version).chain(["v1".to_owned()]).collect())
    }

    /// The version that the server prefers comes first.
    pub async fn in_any_version(
        &self,
        transport: &Transport,
        group: &str,
        kind: &str,
    ) -> Result<Option<Served>, Error> {
        if let Some(served) = self.chosen.borrow().get(&(group.to_owned(), kind.to_owned())) {
            return Ok(Some(served.clone()));
        }
        if group.is_empty() {
            return self.in_version(transport, "v1", kind).await;
        }
        let request = Request::new("/apis").get(&escaped(group), &GetParams::default());
        let found: Option<APIGroup> = transport.read(request, ATTEMPT).await?;
        for version in found.into_iter().flat_map(|group| group.preferred_version.into_iter().chain(group.versions)) {
            if let Some(served) = self.in_version(transport, &version.group_version, kind).await? {
                return Ok(Some(served));
            }
        }
        Ok(None)
    }

    pub async fn in_version(
        &self,
        transport: &Transport,
        api_version: &str,
        kind: &str,
    ) -> Result<Option<Served>, Error> {
        if let Some(served) = self.choose(api_version, kind) {
            return Ok(Some(served));
        }
        let (group, version) = group_and_version(api_version);
        let root = if group.is_empty() { "/api".to_owned() } else { format!("/apis/{}", escaped(group)) };
        let request = Request::new(root).get(&escaped(version), &GetParams::default());
        let list: Option<APIResourceList> = transport.read(request, ATTEMPT).await?;
        self.lists.borrow_mut().insert(api_version.to_owned(), list.map(|list| list.resources).unwrap_or_default());
        Ok(self.choose(api_version, kind))
    }

    fn choose(&self, api_version: &str, kind: &str) -> Option<Served> {
        let lists = self.lists.borrow();
        // A subresource, such as `pods/status`, has its parent's kind.
        let found = lists.get(api_version)?.iter().find(|it| it.kind == kind && !it.name.contains('/'))?;
        let (group, version) = group_and_version(api_version);
        let resource = ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, version, kind), &found.name);
        let served = Served { resource, is_namespaced: found.namespaced };
        self.chosen.borrow_mut().insert((group.to_owned(), kind.to_owned()), served.clone());
        Some(served)
    }
}
