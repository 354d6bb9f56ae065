//! Renders the input for the cluster that it is going to.

use super::{Target, block_on, fail};
use crate::api::{self, Rendered};
use crate::cli::selection::Selection;
use crate::cli::{Exit, streams};
use crate::cluster::Desired;
use crate::model::Options;
use crate::render::Item;

/// Renders, and reports the warnings.
pub(in crate::cli) fn desired(selection: &Selection, target: &Target) -> Result<Desired, Exit> {
    desired_where(selection, target, |_| true)
}

pub(in crate::cli) fn desired_where(
    selection: &Selection,
    target: &Target,
    is_kept: impl Fn(&Item) -> bool,
) -> Result<Desired, Exit> {
    let mut options = Options { mints_secrets: true, ..streams::or_report(selection.options()?)? };
    let sources = streams::or_report(selection.read())?;
    // This comes first, so that a mistake in the input is found with no cluster.
    let mut rendered = streams::or_report(api::render(sources.clone(), &options))?;
    if options.api_versions.is_empty() && rendered.items.iter().any(Item::needs_an_add_on) {
        let served = block_on(async { target.connect().await?.api_versions().await })?;
        options.api_versions.extend(served.map_err(|error| fail(&[error]))?);
        options.api_versions.extend(brought_by_the_input(&rendered));
        rendered = streams::or_report(api::render(sources, &options))?;
    }
    rendered.items.retain(is_kept);
    streams::report(rendered.warnings());
    Desired::new(rendered).map_err(|errors| fail(&errors))
}

/// The APIs of generated objects that the cluster will serve once the input's own CRDs are applied.
fn brought_by_the_input(rendered: &Rendered) -> Vec<String> {
    let definitions =
        rendered.items.iter().filter(|item| item.id.is("apiextensions.k8s.io", "CustomResourceDefinition"));
    let groups: Vec<&str> = definitions.filter_map(|item| Some(item.id.name.split_once('.')?.1)).collect();
    let covered =
        rendered.items.iter().filter(|item| item.needs_an_add_on() && groups.contains(&item.id.group.as_str()));
    covered.filter_map(|item| Some(item.tree.at(&["apiVersion"])?.text()?.to_owned())).collect()
}
