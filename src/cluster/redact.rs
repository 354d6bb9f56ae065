//! Removes credentials from text that the API server, a controller or a kubelet wrote.

use serde_json::{Value, json};

use super::desired::Wanted;
use super::{Desired, Id};
use crate::input::{Data, holds_credential};
use crate::model::Rule;

/// A shorter value would be found in half of all text.
const SHORTEST_SEARCHED: usize = 4;
const HIDDEN: &str = "(hidden)";

#[derive(Default)]
pub(super) struct Redactor {
    /// Each spelling of each known credential. The longest is first, since it may hold a shorter one.
    spellings: Vec<String>,
}

impl Redactor {
    /// Knows the values of the input's Secrets, and the credentials in `objects`, which are versions or pods of `id`.
    pub fn new(desired: &Desired, id: &Id, objects: impl IntoIterator<Item = Value>) -> Redactor {
        let (mut values, wanted) = (Vec::new(), desired.get(id));
        objects.into_iter().for_each(|object| credentials(&object, "", wanted, &mut values));
        for secret in desired.objects.iter().filter(|other| other.id.is("", "Secret")) {
            for encoded in secret.json()["data"].as_object().into_iter().flatten().filter_map(|(_, it)| it.as_str()) {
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

/// The text in `value` that is named like a credential, or that a fact calls one.
fn credentials(value: &Value, name: &str, wanted: Option<&Wanted>, found: &mut Vec<String>) {
    match value {
        Value::String(text) => {
            let names_it = |rule: &Rule<String>| match rule {
                Rule::PlainCredentials { variables } => variables.iter().any(|it| it == name),
                _ => false,
            };
            let is_stated = wanted.is_some_and(|wanted| wanted.has(names_it));
            found.extend((is_stated || holds_credential(name, text)).then(|| text.clone()));
        }
        Value::Array(items) => items.iter().for_each(|item| credentials(item, name, wanted, found)),
        Value::Object(fields) => {
            for (key, child) in fields {
                let variable = value["name"].as_str().filter(|_| key == "value");
                credentials(child, variable.unwrap_or(key), wanted, found);
            }
        }
        _ => {}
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
