//! Follows a variable or a mounted file to the ConfigMap or Secret that it comes from.

use std::borrow::Cow;
use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::KeyToPath;

use super::{Reader, Unreadable};
use crate::input::Store;
use crate::k8s::items;
use crate::model::Lookup;

/// A ConfigMap or Secret that is at hand.
pub(crate) struct Holder<'a> {
    pub values: BTreeMap<&'a str, Cow<'a, [u8]>>,
    pub is_encrypted: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Origin {
    pub store: Store,
    pub name: String,
    pub key: String,
}

/// What a container finds in a variable or a file.
#[derive(Clone, PartialEq)]
pub(crate) enum Content {
    Unset,
    /// It has no origin if the pod's spec holds it.
    Plain(Option<Origin>, Vec<u8>),
    Encrypted(Origin, Vec<u8>),
    /// What may hold it is not at hand.
    Absent(Origin),
}

impl Content {
    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Content::Unset => None,
            Content::Plain(origin, _) => origin.as_ref(),
            Content::Encrypted(origin, _) | Content::Absent(origin) => Some(origin),
        }
    }

    pub(super) fn text(&self) -> Result<Option<String>, Unreadable> {
        match self {
            Content::Unset => Ok(None),
            Content::Plain(_, bytes) => Ok(Some(String::from_utf8_lossy(bytes).into_owned())),
            Content::Encrypted(..) | Content::Absent(_) => Err(self.unreadable()),
        }
    }

    pub(super) fn unreadable(&self) -> Unreadable {
        let name = self.origin().map(|it| format!("{} of {}/{}", it.key, it.store.kind(), it.name));
        let seen = if let Content::Plain(_, bytes) | Content::Encrypted(_, bytes) = self { &bytes[..] } else { &[] };
        Unreadable { name: name.unwrap_or_default(), seen: seen.to_vec() }
    }
}

impl Reader<'_> {
    /// Returns the whole variable or file that `lookup` reads.
    pub fn content(&self, lookup: &Lookup) -> Content {
        match lookup {
            Lookup::Variable { name } | Lookup::Ages { name, .. } => self.variable(name),
            Lookup::File { path } => self.first(self.origins_of_file(path)),
            Lookup::Setting(setting) => {
                let paths = setting.files.iter().filter_map(|path| self.resolved(path));
                self.first(paths.flat_map(|path| self.origins_of_file(&path)))
            }
            Lookup::Secret { name, key } => self.first([origin(Store::Secret, name, key)]),
            _ => Content::Unset,
        }
    }

    /// `None` if it starts with a variable that is not known.
    fn resolved(&self, path: &str) -> Option<String> {
        let Some((name, rest)) = path.strip_prefix('$').and_then(|path| path.split_once('/')) else {
            return Some(path.to_owned());
        };
        Some(format!("{}/{rest}", self.variable(name).text().ok()??))
    }

    fn first(&self, origins: impl IntoIterator<Item = Origin>) -> Content {
        let content = |origin: Origin| {
            let Some(holder) = (self.holders)(origin.store, &origin.name) else { return Some(Content::Absent(origin)) };
            let bytes = holder.values.get(origin.key.as_str())?.to_vec();
            Some(if holder.is_encrypted {
                Content::Encrypted(origin, bytes)
            } else {
                Content::Plain(Some(origin), bytes)
            })
        };
        origins.into_iter().find_map(content).unwrap_or(Content::Unset)
    }

    /// `env` wins over `envFrom`, and in each the last one does.
    pub(super) fn variable(&self, name: &str) -> Content {
        let Some(variable) = items(&self.container.env).iter().rfind(|variable| variable.name == name) else {
            return self.first(items(&self.container.env_from).iter().rev().filter_map(|source| {
                let key = name.strip_prefix(source.prefix.as_deref().unwrap_or_default())?;
                let of_secret = source.secret_ref.as_ref().map(|it| origin(Store::Secret, &it.name, key));
                of_secret.or(source.config_map_ref.as_ref().map(|it| origin(Store::ConfigMap, &it.name, key)))
            }));
        };
        let Some(source) = &variable.value_from else {
            return Content::Plain(None, variable.value.clone().unwrap_or_default().into_bytes());
        };
        let of_secret = source.secret_key_ref.as_ref().map(|it| origin(Store::Secret, &it.name, &it.key));
        self.first(
            of_secret.or(source.config_map_key_ref.as_ref().map(|it| origin(Store::ConfigMap, &it.name, &it.key))),
        )
    }

    fn origins_of_file(&self, path: &str) -> Vec<Origin> {
        let Some((volume, file)) = self.mounted(path).and_then(|it| Some((it.volume?, it.inner))) else {
            return Vec::new();
        };
        let of = |store, name: &str, listed: &Option<Vec<KeyToPath>>| match items(listed) {
            [] => Some(origin(store, name, &file)),
            listed => listed.iter().find(|item| item.path == file).map(|item| origin(store, name, &item.key)),
        };
        let projected = volume.projected.iter().flat_map(|projected| items(&projected.sources)).flat_map(|source| {
            let of_secret = source.secret.as_ref().and_then(|it| of(Store::Secret, &it.name, &it.items));
            [source.config_map.as_ref().and_then(|it| of(Store::ConfigMap, &it.name, &it.items)), of_secret]
        });
        let own = [
            volume.config_map.as_ref().and_then(|it| of(Store::ConfigMap, &it.name, &it.items)),
            volume.secret.as_ref().and_then(|it| of(Store::Secret, it.secret_name.as_deref()?, &it.items)),
        ];
        own.into_iter().chain(projected).flatten().collect()
    }
}

fn origin(store: Store, name: &str, key: &str) -> Origin {
    Origin { store, name: name.to_owned(), key: key.to_owned() }
}
