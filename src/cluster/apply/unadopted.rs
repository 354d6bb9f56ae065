//! Keeps an apply from starting a second cluster beside one that an operator has left.

use std::collections::BTreeSet;

use super::survey::{Installation, RUNNING, Survey, UNCONTROLLED, runs};
use crate::cluster::client::Error;
use crate::cluster::rollout::{Action, Run, Writes};
use crate::cluster::set::{DesiredObject, PART_OF};
use crate::diagnostic::codes;
use crate::k8s::{Id, Strings};
use crate::model::Rule;

/// A message names this many objects.
const MOST_NAMED: usize = 5;

/// Only a workload that is to be created can double another, so an apply that creates none reads nothing here.
pub(super) async fn check(run: Run<'_>, writes: &Writes<'_>) -> Result<(), Vec<Error>> {
    let Run { connection, desired, settings, .. } = run;
    let created = writes.planned.values().filter(|write| write.action == Action::Created).map(|write| write.wanted);
    let has_identities = |namespace: &str| {
        desired.resources.iter().any(|it| it.namespace == namespace && it.takeover.identities.is_some())
    };
    let created: Vec<&DesiredObject> = created.filter(|it| it.id.group == "apps" && it.facts.is_some()).collect();
    let doubling = created.iter().filter(|it| it.states(&Rule::ReplacesPods) || has_identities(&it.id.namespace));
    let kinds = RUNNING.into_iter().filter(|(_, kind)| *kind != "DaemonSet");
    let lists: BTreeSet<_> =
        doubling.flat_map(|it| kinds.clone().map(|(group, kind)| (it.id.namespace.as_str(), group, kind))).collect();
    if lists.is_empty() || settings.takes_over {
        return Ok(());
    }
    let strangers = format!("{UNCONTROLLED},!{PART_OF}");
    let survey = Survey::of_lists(connection, desired, lists, &strangers).await?;
    let mut errors = Vec::new();
    for installation in &survey.installations {
        errors.extend(unknown_members(&survey, installation));
        for (workload, pods) in installation.replaced.iter().filter(|(it, _)| created.iter().any(|new| new.id == it.id))
        {
            let fact = workload
                .each_fact()
                .find(|fact| fact.rule == Rule::ReplacesPods && !installation.accepts(settings, &fact.code));
            if let Some((fact, pods)) = fact.zip(named(pods)) {
                let message = format!("{} would run beside the operator's bare pods: {pods}", workload.id);
                let hint = format!("run `offprint adopt`; to delete them yourself, add `--allow {}`", fact.code);
                errors.push(Error::refused(codes::DANGEROUS_CHANGE, message, hint));
            }
        }
    }
    Error::unless_none(errors)
}

/// "A, B and 3 more"
pub(crate) fn named<'a>(ids: impl IntoIterator<Item = &'a Id>) -> Option<String> {
    let titles: Vec<String> = ids.into_iter().map(Id::title).collect();
    let shown = titles.get(..MOST_NAMED).unwrap_or(&titles).join(", ");
    let more = titles.len().saturating_sub(MOST_NAMED);
    (!titles.is_empty()).then(|| if more > 0 { format!("{shown} and {more} more") } else { shown })
}

/// What the input must say for the output to name the live members.
pub(crate) fn identities(survey: &Survey<'_>, installation: &Installation<'_>) -> Vec<String> {
    let Some(identities) = &installation.declared.takeover.identities else { return Vec::new() };
    let running = survey.objects_of(installation).filter(|it| runs(it)).map(|it| &it.metadata.labels);
    let members: Vec<&Strings> = running.filter(|labels| labels.contains_key(identities.label)).collect();
    (identities.lines)(survey.found.get(&installation.id).map(|it| &it.tree), &members)
}

/// Members that an operator made and the output lacks. One that we applied is `diff`'s to judge.
pub(crate) fn unknown_members(survey: &Survey<'_>, installation: &Installation<'_>) -> Option<Error> {
    let label = installation.declared.takeover.identities.as_ref()?.label;
    let strangers = survey
        .left_running(installation)
        .filter(|it| it.metadata.labels.contains_key(label) && !it.metadata.labels.contains_key(PART_OF));
    let message = format!(
        "{} runs members that the input does not name, and new ones would start empty: {}",
        installation.id,
        named(strangers.map(|it| &it.id))?
    );
    let hint = format!("give the resource its live members:\n{}", identities(survey, installation).join("\n"));
    Some(Error::refused(codes::UNKNOWN_MEMBER, message, hint))
}
