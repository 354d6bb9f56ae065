//! The input to the objects that a set should have.

use super::fail;
use crate::cli::inputs::Inputs;
use crate::cli::{Exit, streams};
use crate::cluster::Desired;
use crate::render::Item;

/// Renders, and reports the warnings.
pub(in crate::cli) fn desired(inputs: Inputs) -> Result<Desired, Exit> {
    desired_where(inputs, |_| true)
}

pub(in crate::cli) fn desired_where(inputs: Inputs, is_kept: impl Fn(&Item) -> bool) -> Result<Desired, Exit> {
    let mut rendered = inputs.render()?.or_else(|refused| streams::accepted(Err(refused)))?;
    rendered.items.retain(is_kept);
    // An apply finds those Secrets in the cluster, or mints them.
    let warnings = rendered.warnings().iter().filter(|warning| !rendered.secrets.would_mend(warning));
    streams::report(&Vec::from_iter(warnings.cloned()));
    Desired::new(rendered).map_err(|errors| fail(&errors))
}
