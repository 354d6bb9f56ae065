//! Lets a system describe itself to the table of kinds.

use std::borrow::Cow;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::annotations::Annotation;
use super::hardening::HardeningRules;
use super::{Context, GivenJob, NeededJob, Object, Takeover};
use crate::diagnostic::Code;

/// One operator that offprint stands in for.
pub(crate) struct System {
    /// What `init` calls it: the name of its folders under `templates/` and `fixtures/`.
    pub name: &'static str,
    /// What `init` prints: a commented spec that renders with no warning but for Secrets to mint.
    pub starter: &'static str,
    pub kinds: &'static [Kind],
    /// The operator and the version of it whose fields the kinds have.
    pub operator: &'static str,
    /// The operator's other kinds.
    pub refused: &'static [Refusal],
    /// The names that `--image` may set.
    pub images: &'static [&'static str],
    pub codes: &'static [Code],
    pub takeover: &'static Takeover,
    pub hardening: HardeningRules,
    /// Describes each annotation that one of its kinds takes.
    pub annotations: &'static [Annotation],
    /// The name and the bash of each [`Rule::Script`](super::Rule::Script). `diff` prints the variables before it.
    pub scripts: &'static [(&'static str, &'static str)],
}

/// One kind of custom resource.
pub(crate) struct Kind {
    pub group: &'static str,
    pub versions: &'static [&'static str],
    pub name: &'static str,
    /// Its own `offprint.dev/` annotations, in full, for settings that the CRD has no field for.
    pub annotations: &'static [&'static str],
    /// Reports what is wrong through the context, and returns what it could build all the same,
    /// so that the checks can find the other mistakes in the same run.
    pub render: Render,
    /// Tells whether a Job that is passed through belongs in a step of a resource of this kind.
    pub needs_job: Option<NeedsJob>,
    /// The schema of `CustomResource<Spec>`.
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

type Render = for<'a> fn(&mut Context<'a, '_>) -> Vec<Object<'a>>;
type NeedsJob = for<'a> fn(&mut GivenJob<'a, '_>) -> Option<NeededJob<'a>>;

impl Kind {
    /// One whose spec is `S`, and that has no annotations of its own.
    pub const fn of<S: JsonSchema>(
        group: &'static str,
        versions: &'static [&'static str],
        name: &'static str,
        render: Render,
    ) -> Kind {
        let schema = CustomResource::<S>::json_schema;
        Kind { group, versions, name, annotations: &[], render, needs_job: None, schema }
    }
}

/// Kinds that only a running operator can act on.
pub(crate) struct Refusal {
    pub group: &'static str,
    pub kinds: &'static [&'static str],
    /// Why one cannot be rendered, and what to do in its place.
    pub reason: &'static str,
    pub instead: &'static str,
}

/// The frame around every spec. Only the spec is kept: the rest is here to be checked.
#[derive(Deserialize)]
pub(crate) struct CustomResource<S> {
    #[serde(rename = "apiVersion")]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    #[serde(rename = "metadata")]
    _metadata: ObjectMeta,
    pub spec: S,
    #[serde(rename = "status")]
    _status: Option<IgnoredAny>,
}

impl<S: JsonSchema> JsonSchema for CustomResource<S> {
    fn schema_name() -> Cow<'static, str> {
        "CustomResource".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {
                "apiVersion": { "type": "string", "description": "The operator's API group and version." },
                "kind": { "type": "string", "description": "The kind of custom resource." },
                "metadata": generator.subschema_for::<ObjectMeta>(),
                "spec": generator.subschema_for::<S>(),
                "status": { "description": "What the operator last reported. An export may keep it." },
            },
            "required": ["apiVersion", "kind", "metadata", "spec"],
        })
    }
}
