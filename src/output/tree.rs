//! Gives each object a file, named after what identifies it.

use std::collections::{BTreeMap, HashSet};

use super::json;
use crate::k8s::names::tag;
use crate::render::Item;

/// File systems allow 255 bytes, and this leaves room for a hash and an ending.
const LONGEST_STEM: usize = 200;

/// By their paths, which are relative and have `/` between their parts.
pub(crate) type Tree = BTreeMap<String, File>;

pub(crate) struct File {
    pub text: String,
    /// It holds a Secret in the clear.
    pub is_private: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Yaml,
    Json,
}

pub(crate) fn flat<'a>(items: impl IntoIterator<Item = &'a Item>, syntax: Syntax) -> Tree {
    let mut taken = HashSet::new();
    let file = |item: &Item| {
        let (text, ending) = match syntax {
            Syntax::Yaml => (item.yaml(), "yaml"),
            Syntax::Json => (json::pretty(&item.tree), "json"),
        };
        // Objects with a `generateName` can be alike in all that a stem holds.
        let mut stem = stem(item);
        let length = stem.len();
        for count in 2_usize.. {
            if taken.insert(stem.clone()) {
                break;
            }
            stem.replace_range(length.., &format!("_{count}"));
        }
        (format!("{stem}.{ending}"), File { text, is_private: item.id.is("", "Secret") && !item.is_encrypted() })
    };
    items.into_iter().map(file).collect()
}

/// `NAMESPACE_KIND[.GROUP]_NAME`. With no namespace it starts with `_`, and `kubectl apply -f DIR` takes it early.
fn stem(item: &Item) -> String {
    let mut kind = item.id.kind.as_str().to_ascii_lowercase();
    if item.id.group.contains('.') {
        kind = format!("{kind}.{}", item.id.group);
    }
    let parts = [item.id.namespace.as_str(), &kind, &item.id.name];
    // What is left is one name on every file system, even one that ignores case.
    let safe = |part: &str| -> String {
        let lower = part.chars().map(|c| c.to_ascii_lowercase());
        lower.map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' }).collect()
    };
    let (exact, stem) = (parts.join("_"), parts.map(safe).join("_"));
    if stem == exact && stem.len() <= LONGEST_STEM { stem } else { format!("{stem:.LONGEST_STEM$}_{}", tag(&exact)) }
}
