//! Reads and writes a set's record, which says in which kinds and namespaces its members may be found. It is an
//! ApplySet as kubectl writes one, and a stored format that `docs/reference/formats.md` describes.

use std::collections::BTreeSet;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use sha2::{Digest, Sha256};

use crate::cluster::client::{ApiObject, Error};
use crate::diagnostic::{codes, quoted};
use crate::diff::Install;
use crate::k8s::{Id, config_map, metadata, strings};
use crate::model::annotations::APPLIED;

pub(crate) const PART_OF: &str = "applyset.kubernetes.io/part-of";
const ID: &str = "applyset.kubernetes.io/id";
const TOOLING: &str = "applyset.kubernetes.io/tooling";
const KINDS: &str = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES: &str = "applyset.kubernetes.io/additional-namespaces";
/// A key of the parent's data, which holds more than an annotation does.
const INSTALLS: &str = "installs";

/// The objects that are applied, and pruned, together.
#[derive(Clone, Debug)]
pub(crate) struct Set {
    pub name: String,
    /// Where its record is. Members may be anywhere.
    pub namespace: String,
}

impl Set {
    /// The prefix keeps it apart from a ConfigMap that is named for a cluster, as the set may be.
    pub fn parent(&self) -> Id {
        Id::new("", "ConfigMap", &self.namespace, &format!("offprint-{}", self.name))
    }

    /// Only the run that holds it may write.
    pub fn lease(&self) -> Id {
        Id::new("coordination.k8s.io", "Lease", &self.namespace, &self.parent().name)
    }

    pub fn id(&self) -> String {
        let Id { group, kind, namespace, name } = self.parent();
        format!("applyset-{}-v1", URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{name}.{namespace}.{kind}.{group}"))))
    }

    /// The label alone does not tell: Kubernetes copies a Service's labels to its Endpoints.
    pub fn has(&self, object: &ApiObject) -> bool {
        object.metadata.labels.get(PART_OF) == Some(&self.id()) && object.annotation(APPLIED).is_some()
    }

    /// Selects its members.
    pub fn selector(&self) -> String {
        format!("{PART_OF}={}", self.id())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Inventory {
    /// Each as group and kind.
    pub kinds: BTreeSet<(String, String)>,
    /// But for the set's own.
    pub namespaces: BTreeSet<String>,
    /// Empty once a run has succeeded.
    pub installs: Vec<Install>,
}

impl Inventory {
    pub fn with<'a>(mut self, set: &Set, members: impl IntoIterator<Item = &'a Id>) -> Inventory {
        for id in members {
            self.kinds.insert((id.group.to_string(), id.kind.to_string()));
            if !id.namespace.is_empty() && id.namespace != set.namespace {
                self.namespaces.insert(id.namespace.to_string());
            }
        }
        self
    }

    /// Refuses a parent that is not ours.
    pub fn read(set: &Set, parent: &ApiObject) -> Result<Inventory, Error> {
        let annotation = |key| parent.annotation(key).unwrap_or_default();
        let tool = annotation(TOOLING).split('/').next().unwrap_or_default();
        let fault = match parent.metadata.labels.get(ID) {
            None => Some("is not an ApplySet".to_owned()),
            Some(id) if *id != set.id() => Some("has the id of another ApplySet".to_owned()),
            Some(_) => (tool != "offprint").then(|| format!("is an ApplySet of {}", quoted(tool))),
        };
        if let Some(fault) = fault {
            let message = format!("{} cannot hold the set's inventory: it {fault}", parent.id);
            return Err(Error::refused(codes::FOREIGN_OBJECT, message, "choose another `--name`"));
        }
        let list = |key| annotation(key).split(',').filter(|word| !word.is_empty());
        let kinds = list(KINDS).map(|word| word.split_once('.').unwrap_or((word, "")));
        // Without the record, more is taken for a danger and never less.
        let installs = parent.tree["data"][INSTALLS].text().and_then(|text| serde_json::from_str(text).ok());
        Ok(Inventory {
            installs: installs.unwrap_or_default(),
            kinds: kinds.map(|(kind, group)| (group.to_owned(), kind.to_owned())).collect(),
            namespaces: list(NAMESPACES).map(str::to_owned).collect(),
        })
    }

    pub fn parent(&self, set: &Set) -> ConfigMap {
        let word = |(group, kind): &(String, String)| format!("{kind}.{group}").trim_end_matches('.').to_owned();
        let joined = |words: BTreeSet<String>| Vec::from_iter(words).join(",");
        let annotations = strings([
            (TOOLING, concat!("offprint/v", env!("CARGO_PKG_VERSION"))),
            (KINDS, &joined(self.kinds.iter().map(word).collect())),
            (NAMESPACES, &joined(self.namespaces.clone())),
        ]);
        let metadata = metadata(&set.parent().name, &set.namespace, strings([(ID, &set.id())]));
        let installs = serde_json::to_string(&self.installs).expect("installs have a form in JSON");
        let data = if self.installs.is_empty() { strings([]) } else { strings([(INSTALLS, &installs)]) };
        config_map(ObjectMeta { annotations: Some(annotations), ..metadata }, data)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::yaml::encode;

    /// Clusters hold this: a change here would orphan every set.
    #[test]
    fn the_stored_form_is_pinned() {
        let set = Set { name: "prod".into(), namespace: "olap".into() };
        let members = [
            Id::new("apps", "StatefulSet", "olap", "a"),
            Id::new("", "Service", "logs", "b"),
            Id::new("rbac.authorization.k8s.io", "ClusterRole", "", "c"),
            Id::new("", "Service", "etl", "d"),
        ];
        let expected = json!({
            "name": "offprint-prod",
            "namespace": "olap",
            "labels": {"applyset.kubernetes.io/id": "applyset-3q5eDW3YA6sk6n34b5Xi9MiPypiDj-tMU0gD_WlqvhE-v1"},
            "annotations": {
                "applyset.kubernetes.io/tooling": concat!("offprint/v", env!("CARGO_PKG_VERSION")),
                "applyset.kubernetes.io/contains-group-kinds": "ClusterRole.rbac.authorization.k8s.io,Service,StatefulSet.apps",
                "applyset.kubernetes.io/additional-namespaces": "etl,logs",
            },
        });
        let installs = r#"[{"namespace":"logs","owner":"Thing/a","retains":{"CronJob/a":{"days":7}},"replaces":[["logs","Thing/b"]]}]"#;
        let inventory = Inventory { installs: serde_json::from_str(installs).unwrap(), ..Inventory::default() };
        let inventory = inventory.with(&set, &members);
        assert_eq!(json!(inventory.parent(&set).data), json!({"installs": installs}));
        assert_eq!(json!(inventory.parent(&set).metadata), expected);
        assert_eq!(
            Inventory::read(&set, &ApiObject::parse(encode(&inventory.parent(&set))).unwrap()).unwrap(),
            inventory
        );
    }
}
