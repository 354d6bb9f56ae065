//! Runs `offprint explain`.

use clap::Args;

use super::{Exit, krm, project, streams};
use crate::diagnostic::{Code, Diagnostic, closest, codes, quoted, suggestion};
use crate::model::Kind;
use crate::model::annotations::PREFIX;
use crate::output::explain::{self, NoField};
use crate::systems;

const EXAMPLES: &str = "\
Examples:
  offprint explain
  offprint explain StarRocksCluster
  offprint explain StarRocksCluster.spec.starRocksFeSpec.storageVolumes
  offprint explain offprint.dev/patches
  offprint explain missing-secret";

/// Describes a kind, a field or an annotation, or gives the steps for an error, warning or danger
///
/// You may leave `spec` out of a field's path. For the fields inside Kubernetes' own types, such as a
/// container, use `kubectl explain`.
#[derive(Args)]
#[command(after_help = EXAMPLES, verbatim_doc_comment)]
pub(super) struct Explain {
    /// What to describe. Leave it out to list every kind, annotation and code
    #[arg(value_name = "KIND[.FIELD]|ANNOTATION|CODE")]
    topic: Option<String>,
}

impl Explain {
    pub fn run(self) -> Result<(), Exit> {
        let Some(topic) = &self.topic else { return streams::print(&index()) };
        if let Some(code) = systems::all_codes().find(|code| code.name.eq_ignore_ascii_case(topic)) {
            return streams::print(&explain::code(code));
        }
        if topic.starts_with(PREFIX) {
            return annotation(topic);
        }
        // A diagnostic writes an item of a list as `volumes[0]`.
        let mut parts = topic.trim_end_matches('.').split('.').map(|part| part.split('[').next().unwrap_or(part));
        let (first, path): (&str, Vec<&str>) = (parts.next().unwrap_or_default(), parts.collect());
        let Some(kind) = kinds().find(|kind| kind.name.eq_ignore_ascii_case(first)) else {
            let known = kinds().map(|kind| kind.name).chain(systems::all_codes().map(|code| code.name));
            let hint = suggestion(first, known).unwrap_or_else(|| "`offprint explain` lists them".to_owned());
            let code = if first.starts_with(char::is_uppercase) { codes::UNKNOWN_KIND } else { codes::UNKNOWN_CODE };
            return Err(unknown(code, format!("{} is neither a kind nor a code", quoted(first)), hint));
        };
        let text = explain::field(kind, &path);
        streams::print(&text.map_err(|NoField { message, hint }| unknown(codes::UNKNOWN_FIELD, message, hint))?)
    }
}

fn kinds() -> impl Iterator<Item = &'static Kind> + Clone {
    systems::kinds().chain([&krm::RENDER, &project::KIND])
}

fn annotation(name: &str) -> Result<(), Exit> {
    if let Some(annotation) = systems::all_annotations().find(|known| known.name == name) {
        return streams::print(&explain::annotation(annotation));
    }
    let short = systems::all_annotations().map(|known| &known.name[PREFIX.len()..]);
    let hint = closest(&name[PREFIX.len()..], short)
        .map_or_else(|| "`offprint explain` lists them".to_owned(), |it| format!("did you mean `{PREFIX}{it}`?"));
    Err(unknown(codes::UNKNOWN_ANNOTATION, format!("unknown annotation {}", quoted(name)), hint))
}

fn unknown(code: Code, message: String, hint: String) -> Exit {
    streams::report(&[Diagnostic::new(code, message, hint, None)]);
    Exit::Usage
}

fn index() -> String {
    let kinds: String = kinds().map(|kind| format!("  {}\n", kind.name)).collect();
    let codes: String = systems::all_codes().map(|code| format!("  {}\n", code.name)).collect();
    let annotations: String = systems::all_annotations().map(|it| format!("  {}\n", it.name)).collect();
    format!("Kinds:\n{kinds}\nAnnotations:\n{annotations}\nCodes:\n{codes}")
}
