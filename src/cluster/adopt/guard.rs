//! What keeps a plain apply from starting a second cluster beside one that an operator has left.

use std::collections::BTreeSet;

use super::refusals::{named, unknown_members};
use super::survey::{RUNNING, Survey, UNCONTROLLED};
use crate::cluster::desired::Wanted;
use crate::cluster::inventory::PART_OF;
use crate::cluster::{Connection, Desired, Error, Settings};
use crate::diagnostic::codes;
use crate::model::Rule;

/// Only a workload that is to be `created` can double another, so an apply that creates none reads nothing here.
pub(in crate::cluster) async fn unadopted(
    connection: &Connection,
    desired: &Desired,
    created: impl Iterator<Item = &Wanted>,
    settings: &Settings,
) -> Result<(), Vec<Error>> {
    let has_identities = |namespace: &str| {
        desired.resources.iter().any(|it| it.namespace == namespace && it.takeover.identities.is_some())
    };
    let created: Vec<&Wanted> = created.filter(|it| it.id.group == "apps" && it.facts.is_some()).collect();
    let doubling =
        created.iter().filter(|it| it.has(|rule| *rule == Rule::ReplacesPods) || has_identities(&it.id.namespace));
    let kinds = RUNNING.into_iter().filter(|(_, kind)| *kind != "DaemonSet");
    let lists: BTreeSet<_> =
        doubling.flat_map(|it| kinds.clone().map(|(group, kind)| (it.id.namespace.as_str(), group, kind))).collect();
    if lists.is_empty() || settings.takes_over {
        return Ok(());
    }
    let strangers = format!("{UNCONTROLLED},!{PART_OF}");
    let survey = Survey::of_lists(connection, desired, lists, &strangers).await.map_err(|error| vec![error])?;
    let mut errors = Vec::new();
    for estate in &survey.estates {
        errors.extend(unknown_members(&survey, estate));
        for (workload, pods) in estate.replaced.iter().filter(|(it, _)| created.iter().any(|new| new.id == it.id)) {
            let mut facts = workload.facts.iter().flat_map(|stated| &stated.facts);
            let fact = facts.find(|fact| fact.rule == Rule::ReplacesPods && !estate.accepts(settings, &fact.code));
            if let Some((fact, pods)) = fact.zip(named(pods)) {
                let message = format!("{} would run beside the operator's bare pods: {pods}", workload.id);
                let hint = format!("run `offprint adopt`; to delete them yourself, add `--allow {}`", fact.code);
                errors.push(Error::refused(codes::DANGEROUS_CHANGE, message, hint));
            }
        }
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
