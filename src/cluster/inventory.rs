//! A set's record in the cluster: which kinds and namespaces its members may be found in. It is an
//! ApplySet as kubectl writes one, and a stored format that `docs/apply.md` describes.

use std::collections::BTreeSet;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::live::LiveObject;
use super::{Error, Id};
use crate::diagnostic::{codes, quoted};
use crate::diff::Install;

pub(super) const PART_OF: &str = "applyset.kubernetes.io/part-of";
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

    pub fn id(&self) -> String {
        let Id { group, kind, namespace, name } = self.parent();
        format!("applyset-{}-v1", URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{name}.{namespace}.{kind}.{group}"))))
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
    pub(super) fn read(set: &Set, parent: &LiveObject) -> Result<Inventory, Error> {
        let metadata = parent.metadata();
        let annotation = |key: &str| metadata.annotations.get(key).map_or("", String::as_str);
        let tool = annotation(TOOLING).split('/').next().unwrap_or_default();
        let fault = match metadata.labels.get(ID) {
            None => Some("is no ApplySet".to_owned()),
            Some(id) if *id != set.id() => Some("has the id of another ApplySet".to_owned()),
            Some(_) => (tool != "offprint").then(|| format!("is an ApplySet of {}", quoted(tool))),
        };
        if let Some(fault) = fault {
            let message = format!("{} would hold the set's inventory, and {fault}", parent.id);
            return Err(Error::refused(codes::FOREIGN_OBJECT, message, "choose another `--name`"));
        }
        let list = |key| annotation(key).split(',').filter(|word| !word.is_empty());
        let kinds = list(KINDS).map(|word| word.split_once('.').unwrap_or((word, "")));
        // Without the record, more is taken for a danger and never less.
        let installs = parent.json()["data"][INSTALLS].as_str().and_then(|text| serde_json::from_str(text).ok());
        Ok(Inventory {
            installs: installs.unwrap_or_default(),
            kinds: kinds.map(|(kind, group)| (group.to_owned(), kind.to_owned())).collect(),
            namespaces: list(NAMESPACES).map(str::to_owned).collect(),
        })
    }

    pub(super) fn parent(&self, set: &Set) -> Value {
        let word = |(group, kind): &(String, String)| format!("{kind}.{group}").trim_end_matches('.').to_owned();
        let joined = |words: BTreeSet<String>| Vec::from_iter(words).join(",");
        let mut parent = json!({
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {
                "name": set.parent().name.as_str(),
                "namespace": set.namespace,
                "labels": {ID: set.id()},
                "annotations": {
                    TOOLING: concat!("offprint/v", env!("CARGO_PKG_VERSION")),
                    KINDS: joined(self.kinds.iter().map(word).collect()),
                    NAMESPACES: joined(self.namespaces.clone()),
                },
            },
        });
        if !self.installs.is_empty() {
            parent["data"] = json!({INSTALLS: json!(self.installs).to_string()});
        }
        parent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert_eq!(inventory.parent(&set)["data"], json!({"installs": installs}));
        assert_eq!(inventory.parent(&set)["metadata"], expected);
        assert_eq!(Inventory::read(&set, &LiveObject::from_json(inventory.parent(&set))).unwrap(), inventory);
    }
}
