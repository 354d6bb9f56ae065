//! Decides which values must not be shown. The key that changed always is.

use std::collections::BTreeSet;

use super::side::{Object, Side};
use crate::input::{Data, Node, holds_credential, mentions_credential, sets_credential};
use crate::model::Rule;

/// A shorter value would be found in half of all text.
const SHORTEST_SEARCHED: usize = 6;

/// A diagnostic shows the one line that is wrong, but a comparison is posted for all to read. So it
/// also hides what stands under names with these endings,
const ALSO_HIDDEN: [&str; 8] =
    ["passwords", "tokens", "secret", "auth", "authorization", "masterkey", "securevault", "credential"];
/// and text with these in it.
const LOGINS: [&str; 6] = ["identified by", "identified with", "@tcp(", "bearer ", "authorization:", "password("];
/// The keys of a Secret whose values stand in the clear elsewhere.
const PUBLIC: [&str; 9] =
    ["user", "username", "login", "database", "host", "endpoint", "region", "bucket", "namespace"];

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    let letters = name.to_ascii_lowercase().replace(['_', '-', '.'], "");
    endings.iter().any(|ending| letters.ends_with(ending))
}

/// `mysql -pWORD`, `curl -u USER:WORD`, `https://TOKEN@HOST`, and the like.
fn logs_in(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let words: Vec<&str> = lower.split([' ', '\n', '"', '\'', ',']).filter(|word| !word.is_empty()).collect();
    let has_login = |url: &str| url.split('/').next().is_some_and(|host| host.contains('@'));
    LOGINS.iter().any(|login| lower.contains(login))
        || (lower.contains("mysql") && words.iter().any(|word| word.len() > 2 && word.starts_with("-p")))
        || words.windows(2).any(|pair| matches!(pair[0], "-u" | "--user") && pair[1].contains(':'))
        || words.iter().filter_map(|word| word.strip_prefix("http")?.split_once("://")).any(|(_, url)| has_login(url))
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
                self.values
                    .extend(value.map(|it| it.trim().to_owned()).filter(|_| !ends_with_any(&entry.key, &PUBLIC)));
            }
        }
    }

    /// Whether `value`, set under `name`, is or holds a credential.
    pub fn hides(&self, name: &str, value: &str) -> bool {
        self.names.contains(name)
            || (ends_with_any(name, &ALSO_HIDDEN) && !["", "true", "false"].contains(&value))
            || holds_credential(name, value)
            || self.values.iter().any(|known| value.contains(known))
    }

    /// Whether a script, a line of one, or a list of arguments may hold a credential.
    pub fn hides_text(&self, text: &str) -> bool {
        let is_arguments = text.starts_with('[');
        self.hides("", text)
            || logs_in(text)
            || text.lines().any(sets_credential)
            || (is_arguments && mentions_credential(text))
    }
}
