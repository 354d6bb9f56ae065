//! Runs `offprint schema`.

use clap::Args;

use super::{Exit, project, streams};
use crate::diagnostic::{Diagnostic, codes, instead_of, quoted};
use crate::model::Kind;
use crate::output::{json, schema};
use crate::systems;

const EXAMPLES: &str = "\
Examples:
  offprint schema StarRocksCluster > starrockscluster.schema.json
  offprint schema > offprint.schema.json";

/// Prints the JSON Schema (draft 7) of a kind, for editors and validators
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Schema {
    /// A kind that offprint renders, or `Project` [default: one schema for all kinds]
    kind: Option<String>,
}

impl Schema {
    pub fn run(self) -> Result<(), Exit> {
        let is_wanted = |kind: &&Kind| self.kind.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(kind.name));
        let kinds: Vec<&Kind> = systems::kinds().chain([&project::KIND]).filter(is_wanted).collect();
        if let Some(typed) = self.kind.as_ref().filter(|_| kinds.is_empty()) {
            let hint = instead_of(typed, systems::kinds().map(|kind| kind.name));
            let message = format!("offprint does not render the kind {}", quoted(typed));
            streams::report(&[Diagnostic::new(codes::UNKNOWN_KIND, message, hint, None)]);
            return Err(Exit::Usage);
        }
        streams::print(&json::pretty(&schema::of(&kinds)))
    }
}
