//! Describes a Secret that an operator would generate: what it is called, and how to make its data. A system only
//! states this. Randomness and the time come later, from the command that mints.

use std::collections::BTreeMap;
use std::time::SystemTime;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::diagnostic::Span;
pub(crate) use crate::formats::Random;

pub(crate) type SecretData = BTreeMap<String, Vec<u8>>;

/// It gets the data of each of [`NeededSecret::sources`], in that order. Its error says what is
/// wrong with a source, such as "`tls.key` is not a PEM key", and never quotes a value.
type Recipe = dyn Fn(Random<'_>, SystemTime, &[&SecretData]) -> Result<SecretData, String> + Send + Sync;

pub(crate) struct NeededSecret {
    pub metadata: ObjectMeta,
    /// The Secret's `type`.
    pub type_: &'static str,
    /// The part of the custom resource that calls for it.
    pub origin: Span,
    /// The Secrets of the same namespace that it is made from. Each is given, or is needed too.
    pub sources: Vec<String>,
    /// Whether a running cluster can take a new value, as it can a certificate under the same CA.
    pub renewable: bool,
    pub recipe: Box<Recipe>,
}

impl NeededSecret {
    /// An `Opaque` Secret that is made from no other, and only once.
    pub fn new(
        metadata: ObjectMeta,
        origin: Span,
        recipe: impl Fn(Random<'_>, SystemTime, &[&SecretData]) -> Result<SecretData, String> + Send + Sync + 'static,
    ) -> NeededSecret {
        let recipe = Box::new(recipe);
        NeededSecret { metadata, type_: "Opaque", origin, sources: Vec::new(), renewable: false, recipe }
    }

    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn namespace(&self) -> &str {
        self.metadata.namespace.as_deref().unwrap_or_default()
    }
}
