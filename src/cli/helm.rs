//! Makes up for two things that Helm withholds from a post-renderer: the release's namespace, and a visible stderr.

use std::fs::OpenOptions;
use std::io::Write;

use super::files::STDIN;
use crate::api::Refused;
use crate::diagnostic::{Problem, codes};
use crate::input::{Document, Input, Source};
use crate::systems;

/// No namespace can have this name, so it marks the documents that name none.
const UNNAMED: &str = "?";

/// The namespace for documents that name none, if they come from Helm on stdin and no flag gives one.
///
/// Helm would install them in the release's namespace, so `default` would be a wrong guess. They join the custom
/// resources, whose pods can read a Secret or a ConfigMap nowhere else. `HELM_NAMESPACE` is of no use here: Helm does
/// not set it for a post-renderer, and one that is inherited may have been overridden by `helm --namespace`.
pub(super) fn namespace(sources: &[Source]) -> Result<Option<String>, Refused> {
    let Some(piped) = sources.iter().find(|source| source.name == STDIN && is_from_helm(source)) else {
        return Ok(None);
    };
    // The render that follows reports what cannot be read.
    let (input, _) = Input::load(vec![piped.clone()], UNNAMED);
    let is_resource =
        |document: &&Document| systems::of_kind(&document.kind).is_some() && !document.namespace.is_empty();
    let unnamed = || input.documents().iter().filter(|document| document.namespace == UNNAMED);
    let Some(example) = unnamed().find(is_resource).or_else(|| unnamed().next()) else { return Ok(None) };

    let mut namespaces = input.documents().iter().filter(is_resource).map(|resource| resource.namespace.as_str());
    match namespaces.next() {
        Some(first) if first != UNNAMED && namespaces.all(|other| other == first) => Ok(Some(first.to_owned())),
        _ => {
            let message = format!("{} has no namespace, and Helm does not pass on the release's", example.title());
            let hint = "add `namespace: {{ .Release.Namespace }}` to its template, or pass `--namespace NAME` to \
                        offprint; for a post-renderer, that is `--post-renderer-args=--namespace=NAME`";
            let problem = Problem::new(codes::MISSING_FIELD, example.name_span(), message, hint);
            Err(Refused::new(input.diagnose(vec![problem])))
        }
    }
}

/// Helm 4 annotates each document for a post-renderer. Helm 3 and `helm template` put a comment above each.
fn is_from_helm(source: &Source) -> bool {
    String::from_utf8_lossy(&source.bytes).lines().any(|line| {
        (line.starts_with("# Source: ") && line.contains("/templates/"))
            || line.contains("postrenderer.helm.sh/postrender-filename")
    })
}

/// Helm 4 discards a post-renderer's stderr, even when it fails. So its plugin also writes to the terminal, if any.
pub(super) fn copy_to_terminal(text: &str) {
    if std::env::var_os("HELM_PLUGIN_NAME").is_some_and(|name| name == "offprint") {
        let _ = OpenOptions::new().write(true).open("/dev/tty").and_then(|mut tty| tty.write_all(text.as_bytes()));
    }
}
