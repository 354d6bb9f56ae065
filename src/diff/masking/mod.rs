//! Decides which values may be shown. A comparison is posted for all to read, so one is shown only if neither its name
//! nor its text could be a credential's. The key that changed always is.

mod names;
mod text;

use std::collections::BTreeSet;

use super::side::{Object, Side};
use crate::input::{Data, Node, holds_credential};
use crate::model::Rule;
pub(super) use text::is_name;

/// A shorter value would be found in half of all text.
const SHORTEST_SEARCHED: usize = 6;

/// The keys of a Secret whose values stand in the clear elsewhere.
const PUBLIC: [&str; 9] =
    ["user", "username", "login", "database", "host", "endpoint", "region", "bucket", "namespace"];

fn is_public(key: &str) -> bool {
    let letters = key.to_ascii_lowercase().replace(['_', '-', '.'], "");
    PUBLIC.iter().any(|ending| letters.ends_with(ending))
}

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

    fn learn_secret(&mut self, secret: &Node) {
        for (field, is_base64) in [("data", true), ("stringData", false)] {
            for entry in secret.entries_at(&[field]) {
                let text = entry.node.text().unwrap_or_default();
                let bytes = if is_base64 { Data::from_base64(text) } else { Some(text.into()) };
                let value = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
                self.values.extend(value.map(|it| it.trim().to_owned()).filter(|_| !is_public(&entry.key)));
            }
        }
    }

    /// Whether what stands under `name` could be a credential, whatever it looks like.
    pub fn suspects(&self, name: &str) -> bool {
        self.names.contains(name) || names::could_be_of_credential(name)
    }

    /// For a field to which Kubernetes gives another meaning, such as a name or an image.
    pub fn shows_typed(&self, value: &str) -> bool {
        !holds_credential("", value) && !self.values.iter().any(|known| value.contains(known))
    }

    /// For a value that may hold anything. `is_suspect` says that something around it is named like a credential.
    pub fn shows(&self, name: &str, value: &str, is_suspect: bool) -> bool {
        let is_plain = match is_suspect || self.suspects(name) {
            true => text::is_switch_or_measure(name, value),
            false => text::is_plain(name, value),
        };
        is_plain && self.shows_typed(value)
    }

    /// For a line of a script, or of a file in no known format.
    pub fn shows_line(&self, line: &str) -> bool {
        text::is_plain_line(line) && self.shows_typed(line)
    }
}
