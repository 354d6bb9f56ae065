//! `offprint explain`

use clap::Args;

use super::{Exit, streams};
use crate::diagnostic::{Code, Diagnostic, closest, codes, quoted};
use crate::output::manual::{self, NoField};
use crate::systems;

const EXAMPLES: &str = "\
Examples:
  offprint explain
  offprint explain StarRocksCluster
  offprint explain StarRocksCluster.spec.starRocksFeSpec.storageVolumes
  offprint explain missing-secret";

/// Describes a kind, one of its fields, or the code of a diagnostic
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Explain {
    /// What to describe [default: lists every kind and code]
    #[arg(value_name = "KIND[.FIELD]|CODE")]
    topic: Option<String>,
}

impl Explain {
    pub fn run(self) -> Result<(), Exit> {
        let Some(topic) = &self.topic else { return streams::print(&index()) };
        if let Some(code) = systems::all_codes().find(|code| code.name.eq_ignore_ascii_case(topic)) {
            return streams::print(&manual::code(code, systems::explanation(code).unwrap_or_default()));
        }
        // A diagnostic writes an item of a list as `volumes[0]`.
        let mut parts = topic.trim_end_matches('.').split('.').map(|part| part.split('[').next().unwrap_or(part));
        let (first, path): (&str, Vec<&str>) = (parts.next().unwrap_or_default(), parts.collect());
        let Some(kind) = systems::kinds().find(|kind| kind.name.eq_ignore_ascii_case(first)) else {
            let known = systems::kinds().map(|kind| kind.name).chain(systems::all_codes().map(|code| code.name));
            let hint = closest(first, known)
                .map_or_else(|| "`offprint explain` lists them".to_owned(), |it| format!("did you mean `{it}`?"));
            let code = if first.starts_with(char::is_uppercase) { codes::UNKNOWN_KIND } else { codes::UNKNOWN_CODE };
            return Err(unknown(code, format!("{} is neither a kind nor a code", quoted(first)), hint));
        };
        let text = manual::field(kind, &path);
        streams::print(&text.map_err(|NoField { message, hint }| unknown(codes::UNKNOWN_FIELD, message, hint))?)
    }
}

fn unknown(code: Code, message: String, hint: String) -> Exit {
    streams::report(&[Diagnostic::new(code, message, hint, None)]);
    Exit::Usage
}

fn index() -> String {
    let kinds: String = systems::kinds().map(|kind| format!("  {}\n", kind.name)).collect();
    let codes: String = systems::all_codes().map(|code| format!("  {}\n", code.name)).collect();
    format!("Kinds:\n{kinds}\nCodes:\n{codes}")
}
