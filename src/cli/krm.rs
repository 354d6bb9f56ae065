//! Runs `offprint krm`.

use std::path::PathBuf;

use clap::Args;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::flags::{Flags, WrittenFlags};
use super::{Exit, files, streams};
use crate::api::{self, Refused, Rendered};
use crate::diagnostic::{Problem, Span, codes};
use crate::input::{Input, Node, Path, Source, decode};
use crate::model::Kind;
use crate::output::yaml;

const EXAMPLES: &str = "\
Examples:
  kustomize build --enable-alpha-plugins --enable-exec overlays/prod
  offprint krm < resource-list.yaml";

const GROUP: &str = "offprint.dev";
const API_VERSION: &str = "offprint.dev/v1";
const KIND: &str = "Render";

/// Runs as a kustomize transformer
///
/// It reads a ResourceList on stdin, replaces each custom resource with its objects, and prints the
/// result. To use it, list a file like this one under `transformers`. The file may have a `spec` with
/// the rendering flags in camelCase, which take precedence over the command line.
///
///   apiVersion: offprint.dev/v1
///   kind: Render
///   metadata:
///     name: offprint
///     annotations:
///       config.kubernetes.io/function: "exec: {path: offprint, args: [krm]}"
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Krm {
    #[command(flatten)]
    flags: Flags,
}

/// For `explain`. It is read here, and makes no objects.
pub(super) const RENDER: Kind = Kind {
    group: GROUP,
    versions: &["v1"],
    name: KIND,
    annotations: &[],
    render: |_| Vec::new(),
    needs_job: None,
    schema: Render::json_schema,
};

/// Makes kustomize run `offprint krm`. List this file under `transformers`.
#[derive(Deserialize, JsonSchema)]
struct Render {
    #[serde(rename = "apiVersion")]
    #[schemars(with = "String")]
    _api_version: IgnoredAny,
    #[serde(rename = "kind")]
    #[schemars(with = "String")]
    _kind: IgnoredAny,
    #[serde(rename = "metadata")]
    _metadata: Option<ObjectMeta>,
    /// The rendering flags, in camelCase. They take precedence over the command line.
    spec: Option<WrittenFlags>,
}

impl Krm {
    pub fn run(self) -> Result<(), Exit> {
        streams::print(&yaml::resource_list(&streams::accepted(self.render())?.items))
    }

    fn render(self) -> Result<Rendered, Refused> {
        let sources = files::read(&[PathBuf::from("-")], &[])?;
        let options = settings(sources.clone())?.or(self.flags).options()??;
        api::render(sources, &options)
    }
}

/// The flags in the list's `functionConfig`. They decide how its items are read, so it is read twice.
fn settings(sources: Vec<Source>) -> Result<Flags, Refused> {
    let (input, unread) = Input::load(sources, "default");
    let refused = |problems| Refused::new(input.diagnose(problems));
    let Some(list) = &input.resource_list else {
        let hint = "kustomize runs this command; for plain YAML use `offprint render -`";
        let problem = Problem::new(codes::NOT_AN_OBJECT, Span::NOWHERE, "the input is not a ResourceList", hint);
        return Err(refused(unread.into_iter().filter(Problem::is_error).chain([problem]).collect()));
    };
    if !input.is_partial && input.documents().iter().all(|document| document.is(GROUP, KIND)) {
        let hint = "list the `Render` under `transformers`, and the specs under `resources`; a generator gets no input";
        return Err(refused(vec![Problem::new(codes::NO_OBJECTS, Span::NOWHERE, "kustomize gave no resource", hint)]));
    }
    let config = list.get("functionConfig").filter(|config| !config.is_blank());
    let spec = config.map_or(Ok(WrittenFlags::default()), spec_of).map_err(refused)?;
    Ok(spec.into())
}

fn spec_of(config: &Node) -> Result<WrittenFlags, Vec<Problem>> {
    for (key, expected, code) in
        [("kind", KIND, codes::UNKNOWN_KIND), ("apiVersion", API_VERSION, codes::WRONG_API_VERSION)]
    {
        if config.text_at(&[key]) != Some(expected) {
            let message = format!("the `{key}` of the function's config is not `{expected}`");
            let hint = format!("write `apiVersion: {API_VERSION}` and `kind: {KIND}`");
            return Err(vec![Problem::new(code, config.place().key(key).span, message, hint)]);
        }
    }
    let decoded = decode::<Render>(config, &Path::ROOT);
    let render = decoded.value.filter(|_| decoded.problems.is_empty()).ok_or(decoded.problems)?;
    Ok(render.spec.unwrap_or_default())
}
