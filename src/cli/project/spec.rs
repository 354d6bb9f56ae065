//! Defines the project file. The comments are the schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::cli::flags::WrittenFlags;
use crate::cli::flux::WrittenFlux;
use crate::cli::render::{Format, Layout};
use crate::model::Hardening;
use crate::render::WrittenPatch;

/// Null takes back what the defaults have set.
type Overridable = Option<BTreeMap<String, Option<String>>>;

/// `offprint.yaml`, which says once what flags would say each time. Its paths are relative to it.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ProjectSpec {
    #[serde(rename = "apiVersion")]
    #[schemars(with = "String")]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    #[schemars(with = "String")]
    _kind: IgnoredAny,
    /// What an environment has unless it says otherwise. Maps are merged by key, and patches add up.
    pub defaults: Option<Settings>,
    /// Each under the name that `--env` takes.
    pub environments: BTreeMap<String, Settings>,
}

/// What to render, how, and where it goes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Environment")]
pub(super) struct Settings {
    #[serde(rename = "...flags")]
    #[schemars(flatten)]
    pub flags: WrittenFlags,
    /// A file with the output of `kubectl api-versions`, in place of `apiVersions`.
    pub api_versions_file: Option<String>,
    /// The input. All of it is rendered together.
    pub sources: Option<Vec<SourceSpec>>,
    /// The tree that `render` writes.
    pub output: Option<OutputSpec>,
    /// The set that `apply` and `watch` make, as `--name` gives it.
    pub name: Option<String>,
    /// The kubeconfig's context that the commands which talk to a cluster use.
    pub context: Option<String>,
    // `render/policy.rs` reads the rest from the file, which knows their lines.
    /// Labels for every object and every pod. A change restarts the pods.
    #[serde(rename = "labels")]
    _labels: Overridable,
    /// Annotations for every object, and not for pods.
    #[serde(rename = "annotations")]
    _annotations: Overridable,
    /// Changes to the objects of every resource, after the resource's own patches.
    #[serde(rename = "patches")]
    _patches: Option<Vec<WrittenPatch>>,
    /// The digest to pull, as `sha256:...`, under each image's name and tag.
    #[serde(rename = "digests")]
    _digests: Overridable,
    /// What to print that no operator does.
    #[serde(rename = "harden")]
    _harden: Option<Vec<Hardening>>,
}

/// One part of the input: a `path` or a `helm`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Source")]
pub(super) struct SourceSpec {
    /// A file, a folder, or a folder with a kustomization.
    pub path: Option<String>,
    /// A chart, which `helm template` turns into the input.
    pub helm: Option<HelmSpec>,
}

/// A chart in the repository, with its values.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Helm")]
pub(super) struct HelmSpec {
    /// The chart's folder or archive. Fetch it with `helm pull`, and commit it.
    pub chart: String,
    /// The name of the release.
    pub release: String,
    /// Files of values. A later one wins.
    pub values: Option<Vec<String>>,
}

/// A tree of files.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Output")]
pub(super) struct OutputSpec {
    /// Its folder. No two environments may share one.
    pub dir: String,
    /// How to arrange the files. `flat` by default.
    pub layout: Option<Layout>,
    /// `yaml` by default.
    pub format: Option<Format>,
    /// The settings of the Kustomizations, for the layout `flux`.
    pub flux: Option<WrittenFlux>,
}
