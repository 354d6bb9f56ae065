//! Reads the keys and values of the ConfigMaps and Secrets that were given.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine as _;

use super::{Document, Input, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Store {
    ConfigMap,
    Secret,
}

impl Store {
    pub fn kind(self) -> &'static str {
        match self {
            Store::ConfigMap => "ConfigMap",
            Store::Secret => "Secret",
        }
    }
}

type Fields = &'static [(&'static [&'static str], bool)];

/// What a ConfigMap or Secret holds. An encrypted value is its ciphertext.
pub(crate) struct Data<'a> {
    pub document: &'a Document,
    pub values: BTreeMap<&'a str, Cow<'a, [u8]>>,
}

impl Input {
    /// A SealedSecret stands for the Secret that it becomes.
    pub fn data(&self, store: Store, namespace: &str, name: &str) -> Option<Data<'_>> {
        let sealed = || self.find("bitnami.com", "SealedSecret", namespace, name).filter(|_| store == Store::Secret);
        self.find("", store.kind(), namespace, name).or_else(sealed).and_then(Data::of)
    }

    /// The namespace and name of each Secret that a controller will make from the input.
    pub fn promised_secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        let external = self.of_kind("external-secrets.io", "ExternalSecret").iter();
        let external = external
            .map(|it| (it.namespace.as_str(), it.root.text_at(&["spec", "target", "name"]).unwrap_or(&it.name)));
        let certificates = self.of_kind("cert-manager.io", "Certificate").iter();
        external.chain(
            certificates.filter_map(|it| Some((it.namespace.as_str(), it.root.text_at(&["spec", "secretName"])?))),
        )
    }
}

impl<'a> Data<'a> {
    /// The fields of a kind that hold its data, each with whether it is base64. Later ones win.
    pub fn fields(document: &Document) -> Fields {
        Data::fields_of(document.group(), &document.kind)
    }

    fn fields_of(group: &str, kind: &str) -> Fields {
        match (group, kind) {
            ("", "ConfigMap") => &[(&["binaryData"], true), (&["data"], false)],
            ("", "Secret") => &[(&["data"], true), (&["stringData"], false)],
            ("bitnami.com", "SealedSecret") => {
                &[(&["spec", "encryptedData"], false), (&["spec", "template", "data"], false)]
            }
            _ => &[],
        }
    }

    /// `None` for a kind that holds no data.
    pub fn of(document: &'a Document) -> Option<Data<'a>> {
        let values = Data::values_in(&document.root, document.group(), &document.kind);
        (!Data::fields(document).is_empty()).then_some(Data { document, values })
    }

    /// Whether `values` are what the pods will get, and not ciphertext.
    pub fn is_readable(&self) -> bool {
        self.document.group().is_empty() && !self.document.is_encrypted()
    }

    /// The values of the object `root`, by key. Ciphertext is not base64 as a whole, and stays as it is.
    pub fn values_in(root: &'a Node, group: &str, kind: &str) -> BTreeMap<&'a str, Cow<'a, [u8]>> {
        let mut values = BTreeMap::new();
        for &(path, is_base64) in Data::fields_of(group, kind) {
            for entry in root.entries_at(path) {
                let Some(text) = entry.node.text() else { continue };
                let decoded = if is_base64 { Data::from_base64(text) } else { None };
                values.insert(entry.key.as_str(), decoded.map_or(Cow::Borrowed(text.as_bytes()), Cow::Owned));
            }
        }
        values
    }

    /// As Go decodes it: line ends are skipped, and spare bits are not looked at.
    pub fn from_base64(text: &str) -> Option<Vec<u8>> {
        use base64::engine::{GeneralPurpose, general_purpose::PAD};
        const GO: GeneralPurpose =
            GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
        GO.decode(text.replace(['\n', '\r'], "")).ok()
    }
}
