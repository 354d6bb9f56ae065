//! Removes credentials from text that the API server, a controller or a kubelet wrote.

use serde_json::json;

use super::Desired;
use crate::cluster::client::ApiObject;
use crate::input::{Data, Node, holds_credential};
use crate::model::Rule;

/// A shorter value would be found in half of all text.
const SHORTEST_SEARCHED: usize = 4;
const HIDDEN: &str = "(hidden)";

pub(crate) struct Redactor {
    /// Each spelling of each known credential. The longest is first, since it may hold a shorter one.
    spellings: Vec<String>,
}

impl Redactor {
    /// Knows the values of the input's Secrets, and the credentials in `object` and in the input's version of it.
    pub fn new(desired: &Desired, object: &ApiObject) -> Redactor {
        let wanted = desired.get(&object.id).map_or(object, |wanted| wanted);
        let stated = wanted.each_fact().filter_map(|fact| match &fact.rule {
            Rule::PlainCredentials { variables } => Some(variables),
            _ => None,
        });
        let (stated, mut values): (Vec<&String>, _) = (stated.flatten().collect(), Vec::new());
        [wanted, object].iter().for_each(|it| credentials(&it.tree, "", &stated, &mut values));
        for secret in desired.objects.iter().filter(|other| other.id.is("", "Secret")) {
            for encoded in secret.tree["data"].entries().iter().filter_map(|entry| entry.node.text()) {
                let plain = Data::from_base64(encoded).and_then(|bytes| String::from_utf8(bytes).ok());
                values.extend(plain.into_iter().chain([encoded.to_owned()]));
            }
        }
        Redactor::of(&values)
    }

    pub fn of(values: &[String]) -> Redactor {
        // The server may quote a value with its escapes.
        let spellings = values.iter().map(|it| it.trim()).flat_map(|it| [it.to_owned(), json!(it).to_string()]);
        let mut spellings = Vec::from_iter(spellings.filter(|it| it.trim_matches('"').len() >= SHORTEST_SEARCHED));
        spellings.sort_by_key(|it| std::cmp::Reverse(it.len()));
        Redactor { spellings }
    }

    pub fn hide_known(&self, text: &str) -> String {
        self.spellings.iter().fold(text.to_owned(), |text, it| text.replace(it, HIDDEN))
    }

    /// Also hides what only looks like a credential. A kubelet handles Secrets that the input does not have:
    /// it may quote a mount's `password=`, or the signed URL to which a registry sent it.
    pub fn hide_likely(&self, text: &str) -> String {
        let hide = |word: &str| {
            let url = word.split_once('?').map(|(url, _)| url).filter(|url| url.contains("://"));
            match url {
                _ if holds_credential("", url.unwrap_or(word)) => HIDDEN.to_owned(),
                Some(url) => format!("{url}?{HIDDEN}"),
                None => word.to_owned(),
            }
        };
        Vec::from_iter(self.hide_known(text).split_whitespace().map(hide)).join(" ")
    }
}

/// Finds the text in `node` that is named like a credential, or by one of the names that a fact has `stated`.
fn credentials(node: &Node, name: &str, stated: &[&String], found: &mut Vec<String>) {
    let is_credential = |text: &&str| stated.iter().any(|it| *it == name) || holds_credential(name, text);
    found.extend(node.text().filter(is_credential).map(str::to_owned));
    node.items().iter().for_each(|item| credentials(item, name, stated, found));
    for entry in node.entries() {
        let variable = node["name"].text().filter(|_| entry.key == "value");
        credentials(&entry.node, variable.unwrap_or(&entry.key), stated, found);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_values_logins_options_and_signed_urls_are_hidden() {
        let redactor = Redactor::of(&["hunter2".to_owned()]);
        for (text, shown) in [
            ("denied: hunter2 is weak", "denied: (hidden) is weak"),
            ("mount -o user=a,password=b //host/share", "mount -o (hidden) //host/share"),
            ("Get https://me:pw@proxy/v2: refused", "Get (hidden) refused"),
            ("Get https://blobs/a?X-Amz-Signature=f00 failed", "Get https://blobs/a?(hidden) failed"),
            ("secret \"db-password\" not found", "secret \"db-password\" not found"),
        ] {
            assert_eq!(redactor.hide_likely(text), shown);
        }
    }
}
