//! Which values must not be shown. The key that changed always is.

use std::collections::BTreeSet;

use super::side::{Object, Side};
use crate::input::{Data, Node, holds_credential, mentions_credential, sets_credential};
use crate::model::Rule;

/// A shorter value would be found in half of all text.
const SHORTEST_SEARCHED: usize = 6;

/// Whether all of an object but its metadata is secret.
pub(super) fn is_secret(object: &Object) -> bool {
    object.id.is("", "Secret") || object.id.is("bitnami.com", "SealedSecret") || object.tree.get("sops").is_some()
}

pub(super) struct Mask {
    /// The variables that facts say hold a credential.
    names: BTreeSet<String>,
    /// Credentials that are known, in case one is repeated under a harmless name.
    values: BTreeSet<String>,
}

impl Mask {
    pub fn new(old: &Side, new: &Side) -> Mask {
        let mut mask = Mask { names: BTreeSet::new(), values: BTreeSet::new() };
        for object in old.objects().iter().chain(new.objects()) {
            for (_, rule) in object.rules() {
                if let Rule::PlainCredentials { variables } = rule {
                    mask.names.extend(variables.iter().cloned());
                    mask.learn_variables(&object.tree);
                }
            }
            if object.id.is("", "Secret") {
                mask.learn_secret(&object.tree);
            }
        }
        mask.values.retain(|value| value.len() >= SHORTEST_SEARCHED);
        mask
    }

    fn learn_variables(&mut self, node: &Node) {
        if node.text_at(&["name"]).is_some_and(|name| self.names.contains(name)) {
            self.values.extend(node.text_at(&["value"]).map(str::to_owned));
        }
        node.children().for_each(|(_, child, _)| self.learn_variables(child));
    }

    /// A Secret may also hold a user's or a database's name, which stands in the clear elsewhere.
    fn learn_secret(&mut self, secret: &Node) {
        for (field, is_base64) in [("data", true), ("stringData", false)] {
            for entry in secret.get(field).map_or(&[][..], Node::entries) {
                let text = entry.node.text().unwrap_or_default();
                let bytes = if is_base64 { Data::from_base64(text) } else { Some(text.into()) };
                let value = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
                self.values.extend(value.map(|it| it.trim().to_owned()).filter(|it| holds_credential(&entry.key, it)));
            }
        }
    }

    /// Whether `value`, set under `name`, is or holds a credential.
    pub fn hides(&self, name: &str, value: &str) -> bool {
        self.names.contains(name)
            || holds_credential(name, value)
            || self.values.iter().any(|known| value.contains(known))
    }

    /// Whether a script, a line of one, or a list of arguments may hold a credential.
    pub fn hides_text(&self, text: &str) -> bool {
        let is_arguments = text.starts_with('[');
        self.hides("", text) || text.lines().any(sets_credential) || (is_arguments && mentions_credential(text))
    }
}
