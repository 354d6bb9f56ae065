//! Which parts of the input a diagnostic must not show. In doubt, a line is hidden: the file, line
//! and column still say where to look.

use super::Node;
use crate::diagnostic::Span;

/// The endings of names under which people keep credentials, less their `_`, `-` and `.`.
const CREDENTIALS: [&str; 13] = [
    "password",
    "passwd",
    "pwd",
    "pass",
    "passphrase",
    "secretkey",
    "accesskey",
    "sharedkey",
    "privatekey",
    "apikey",
    "clientsecret",
    "token",
    "credentials",
];

fn names_credential(name: &str) -> bool {
    let letters =
        || name.bytes().rev().filter(|byte| !matches!(byte, b'_' | b'-' | b'.')).map(|byte| byte.to_ascii_lowercase());
    CREDENTIALS.iter().any(|word| letters().take(word.len()).eq(word.bytes().rev()))
}

/// Adds the spans of `root` that are secret: all of a Secret, and of others what is named like a credential.
pub(super) fn find_in(root: &Node, secret: &mut Vec<Span>) {
    let holds_data = root.get("stringData").is_some()
        || (root.get("data").is_some() && root.text_at(&["kind"]) != Some("ConfigMap"));
    if holds_data || root.text_at(&["kind"]).is_some_and(|kind| kind.eq_ignore_ascii_case("Secret")) {
        secret.push(root.span);
        // An alias can bring in a value from outside the object.
        find_values(root, true, secret);
    } else {
        find_values(root, false, secret);
    }
}

fn find_values(node: &Node, all: bool, secret: &mut Vec<Span>) {
    for entry in node.entries() {
        match entry.node.text() {
            Some(_) if all || names_credential(&entry.key) => secret.push(entry.node.span),
            Some(name) if entry.key == "name" && names_credential(name) && node.get("value").is_some() => {
                secret.push(node.span)
            }
            _ => find_values(&entry.node, all, secret),
        }
    }
    node.items().iter().for_each(|item| find_values(item, all, secret));
}

/// Whether `line` sets a credential, as `password: x`, `aws_s3_secret_key = x` or `user:x@host` do.
pub(super) fn sets_credential(line: &str) -> bool {
    let named = |(at, _): (usize, &str)| {
        let is_switch = ["true", "false"].iter().any(|word| line[at + 1..].trim() == *word);
        names_credential(line[..at].trim_end_matches([' ', '"', '\'', '\\'])) && !is_switch
    };
    let in_url =
        |rest: &str| rest.split(['/', ' ']).next().is_some_and(|host| host.contains('@') && host.contains(':'));
    line.match_indices([':', '=']).any(named) || line.split("://").skip(1).any(in_url)
}

/// Whether the line at `offset` may be secret, in text that could not be parsed.
pub(super) fn may_be_secret(text: &str, offset: usize) -> bool {
    let (before, after) = text.split_at(offset);
    let before = &before[before.rfind("\n---").unwrap_or(0)..];
    let after = &after[..after.find("\n---").unwrap_or(after.len())];
    let document = [before, after].concat().to_ascii_lowercase().replace(['"', '\'', ' '], "");
    let may_be_a_secret =
        document.contains("kind:secret") || document.contains("stringdata") || !document.contains("kind:");
    // The line may be the rest of a credential, or the `value` beside its `name`.
    let mut near = before.lines().rev().take(4).chain(after.lines().take(3));
    may_be_a_secret
        || near.any(|line| sets_credential(line) || names_credential(line.trim_end_matches([' ', '"', '\'', ','])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_credentials_from_references_to_them() {
        for line in ["password: x", "aws_s3_secret_key = x", r#"{"MYSQL_PWD":"x"}"#, "url: mysql://u:x@host/db"] {
            assert!(sets_credential(line), "{line}");
        }
        for line in ["secretKeyRef: {name: a}", "secrets:", "automountServiceAccountToken: true", "image: a/b@sha256:c"]
        {
            assert!(!sets_credential(line), "{line}");
        }
    }
}
