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

/// The project file, `offprint.yaml`, lists your environments with their input, flags and policy. offprint looks for it
/// in the current folder, and then in each parent folder. Paths in it are relative to the file. A flag on the command
/// line takes precedence over it.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ProjectSpec {
    #[serde(rename = "apiVersion")]
    #[schemars(with = "String")]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    #[schemars(with = "String")]
    _kind: IgnoredAny,
    /// Settings for every environment. An environment's own value takes precedence. Maps are merged by key, and both
    /// lists of `patches` apply. Any other list in an environment replaces the default, even if it is empty. To remove
    /// a default label, annotation or digest, set it to `null`.
    pub defaults: Option<Settings>,
    /// The environments. Each key is a name that you can give to `--env`.
    pub environments: BTreeMap<String, Settings>,
}

/// An environment says what to render, with which flags and policy, and where the output goes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Environment")]
pub(super) struct Settings {
    #[serde(rename = "...flags")]
    #[schemars(flatten)]
    pub flags: WrittenFlags,
    /// A file that holds the output of `kubectl api-versions`. Use it instead of `apiVersions`.
    pub api_versions_file: Option<String>,
    /// The input. All the sources are rendered together.
    pub sources: Option<Vec<SourceSpec>>,
    /// The folder that `offprint render` writes to. Without it, `offprint render --env NAME` prints the objects.
    pub output: Option<OutputSpec>,
    /// The name of the set of objects that `apply` and the other cluster commands manage, like `--name`.
    pub name: Option<String>,
    /// The kubeconfig context, like `--context`. Set it, so that `--env prod` cannot go to whichever cluster happens to
    /// be current.
    pub context: Option<String>,
    // `render/policy.rs` reads the rest from the file, which knows their lines.
    /// Labels to add to every object and every pod. Changing them restarts the pods.
    #[serde(rename = "labels")]
    _labels: Overridable,
    /// Annotations to add to every object. Pods do not get them.
    #[serde(rename = "annotations")]
    _annotations: Overridable,
    /// Patches for the generated objects of every custom resource. They apply after each resource's own patches. A
    /// patch that matches nothing in the environment is an error.
    #[serde(rename = "patches")]
    _patches: Option<Vec<WrittenPatch>>,
    /// Pins images to digests. Each key is an image with its tag, and its value is `sha256:...`.
    #[serde(rename = "digests")]
    _digests: Overridable,
    /// Adds security settings, PodDisruptionBudgets, NetworkPolicies or ServiceMonitors that the operators do not. See
    /// docs/reference/policy.md.
    #[serde(rename = "harden")]
    _harden: Option<Vec<Hardening>>,
}

/// A source is one part of the input. It has either `path` or `helm`.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Source")]
pub(super) struct SourceSpec {
    /// A file or a folder. If the folder has a kustomization, offprint runs `kustomize build` on it.
    pub path: Option<String>,
    /// A Helm chart. offprint runs `helm template` on it, in the environment's namespace.
    pub helm: Option<HelmSpec>,
}

/// A Helm source names a chart in your repository, and the values to render it with.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Helm")]
pub(super) struct HelmSpec {
    /// The chart's folder or archive. Download it with `helm pull`, and commit it.
    pub chart: String,
    /// The name of the release.
    pub release: String,
    /// The values files. A later file takes precedence over an earlier one.
    pub values: Option<Vec<String>>,
}

/// An output is a folder in which `offprint render` writes a file for each object.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "Output")]
pub(super) struct OutputSpec {
    /// The folder, like `--output-dir`. Each environment needs its own. If you change it, move the existing files too,
    /// because offprint compares with them to find dangers.
    pub dir: String,
    /// How to arrange the files, like `--layout`. The default is `flat`.
    pub layout: Option<Layout>,
    /// The format of the files. The default is `yaml`.
    pub format: Option<Format>,
    /// The settings of the Flux Kustomizations. It needs `layout: flux`.
    pub flux: Option<WrittenFlux>,
}
