//! A survey to the reasons for not going on. All are found before the first write.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::claims;
use super::survey::{CLAIM, Estate, Found, POD, SECRET, Survey};
use crate::cluster::desired::Wanted;
use crate::cluster::inventory::PART_OF;
use crate::cluster::refusals::replaced_secret;
use crate::cluster::{Error, Id, Settings};
use crate::diagnostic::{codes, quoted};
use crate::input::encode;
use crate::k8s::{Strings, group_of};
use crate::model::Rule;

/// A message names this many objects.
const MOST_NAMED: usize = 5;

/// The wrong cluster or namespace must not get a new, empty installation.
pub(super) fn nothing_to_adopt(survey: &Survey<'_>) -> Option<Error> {
    let is_there = |estate: &Estate<'_>| survey.found.contains_key(&estate.id) || !estate.objects.is_empty();
    let message = match survey.estates.first() {
        Some(_) if survey.estates.iter().any(is_there) => return None,
        Some(estate) => format!("the cluster has neither {} nor any workload of it", estate.id),
        None => "the input has no custom resource".to_owned(),
    };
    let hint = "check `--context`, `-n` and the resource's name; to install a new cluster, use `offprint apply`";
    Some(Error::refused(codes::NOTHING_TO_ADOPT, message, hint))
}

pub(super) fn find(survey: &Survey<'_>, settings: &Settings) -> Vec<Error> {
    let mut errors = Vec::new();
    for estate in &survey.estates {
        // Members under other names have other claims, which would only say the same again.
        errors.extend(unknown_members(survey, estate).or_else(|| unmounted_claims(survey, estate)));
        errors.extend(being_deleted(survey, estate));
    }
    errors.extend(replaced_secrets(survey, settings));
    errors.extend(owned_in_the_input(survey));
    errors
}

/// "A, B and 3 more"
pub(super) fn named<'a>(ids: impl IntoIterator<Item = &'a Id>) -> Option<String> {
    let titles: Vec<String> = ids.into_iter().map(Id::title).collect();
    let shown = titles.get(..MOST_NAMED).unwrap_or(&titles).join(", ");
    let more = titles.len().saturating_sub(MOST_NAMED);
    (!titles.is_empty()).then(|| if more > 0 { format!("{shown} and {more} more") } else { shown })
}

/// What the input must say for the output to name the live members.
pub(super) fn identities(survey: &Survey<'_>, estate: &Estate<'_>) -> Vec<String> {
    let Some(identities) = &estate.declared.takeover.identities else { return Vec::new() };
    let running = survey.objects_of(estate).filter(|it| it.runs()).map(Found::labels);
    let members: Vec<&Strings> = running.filter(|labels| labels.contains_key(identities.label)).collect();
    let resource = survey.found.get(&estate.id).map(|it| encode(&it.live.json()));
    (identities.lines)(resource.as_ref(), &members)
}

/// Members that an operator made and the output lacks. One that we applied is `diff`'s to judge.
pub(super) fn unknown_members(survey: &Survey<'_>, estate: &Estate<'_>) -> Option<Error> {
    let label = estate.declared.takeover.identities.as_ref()?.label;
    let strangers =
        survey.left_running(estate).filter(|it| it.labels().contains_key(label) && !it.labels().contains_key(PART_OF));
    let message = format!(
        "{} runs members that the input does not name, and new ones would start empty: {}",
        estate.id,
        named(strangers.map(Found::id))?
    );
    let hint = format!("give the resource its live members:\n{}", identities(survey, estate).join("\n"));
    Some(Error::refused(codes::UNKNOWN_MEMBER, message, hint))
}

fn unmounted_claims(survey: &Survey<'_>, estate: &Estate<'_>) -> Option<Error> {
    let claims = named(claims::unmounted(survey, estate))?;
    let message = format!("{} uses claims that no pod of the output would mount: {claims}", estate.id);
    let hint = "make the input's components, counts and volumes those that run; change them afterwards, with `apply`";
    Some(Error::refused(codes::CLAIM_UNMOUNTED, message, hint))
}

/// The operator's finalizer may be all that still holds such an object.
fn being_deleted(survey: &Survey<'_>, estate: &Estate<'_>) -> Option<Error> {
    let precious = survey.objects_of(estate).filter(|it| it.is(SECRET) || (it.runs() && !it.is(POD)));
    let going = precious.chain(claims::in_use(survey, estate)).filter(|it| it.metadata.deletion_timestamp.is_some());
    let going: BTreeSet<&Id> = going.map(Found::id).collect();
    let hint = if going.iter().any(|id| id.is(CLAIM.0, CLAIM.1)) {
        "a claim goes as soon as its pod restarts: set its volume's reclaim policy to `Retain`, and bind it to a new claim"
    } else {
        "let the deletion end and the operator create them again, and then stop the operator"
    };
    let message = format!("objects of {} are being deleted: {}", estate.id, named(going)?);
    Some(Error::refused(codes::BEING_DELETED, message, hint))
}

/// An export keeps its owner, and applying that would hand the object to the garbage collector.
fn owned_in_the_input(survey: &Survey<'_>) -> Option<Error> {
    let is_operators = |reference: &Json| {
        let group = group_of(reference["apiVersion"].as_str().unwrap_or_default());
        survey.estates.iter().any(|estate| estate.id.group == group)
    };
    let is_owned = |wanted: &&Wanted| {
        wanted.json()["metadata"]["ownerReferences"].as_array().is_some_and(|owners| owners.iter().any(is_operators))
    };
    let owned = named(survey.desired.objects.iter().filter(is_owned).map(|wanted| &wanted.id))?;
    let message = format!(
        "the input has objects that Kubernetes would delete, since it names their operator's resource as owner: {owned}"
    );
    Some(Error::refused(codes::FOREIGN_OBJECT, message, "remove their `ownerReferences` from the input"))
}

/// An operator also generates Secrets that we have no need of.
fn replaced_secrets(survey: &Survey<'_>, settings: &Settings) -> Vec<Error> {
    let is_generated = |id: &Id| survey.desired.needs(id) || survey.estates.iter().any(|it| it.objects.contains(id));
    let generated = survey.found.values().filter(|found| is_generated(found.id()));
    generated.filter_map(|found| replaced_secret(&found.live, survey.desired, settings)).collect()
}

/// What deleting bare pods costs, by the facts of the workloads that replace them. `diff` never sees those pods.
pub(super) fn lost_with_pods(estate: &Estate<'_>, settings: &Settings) -> Vec<Error> {
    let mut errors = Vec::new();
    for (workload, pods) in &estate.replaced {
        let Some(pods) = named(pods) else { continue };
        for fact in workload.facts.iter().flat_map(|stated| &stated.facts) {
            let cost = match &fact.rule {
                Rule::RunsTasks => "ends the work in progress".to_owned(),
                Rule::EphemeralData { path } => format!("loses the data in {}", quoted(path)),
                Rule::RestartIsOutage => "is an outage".to_owned(),
                _ => continue,
            };
            let code = &fact.code;
            if !estate.accepts(settings, code) {
                let hint = format!("see `offprint explain {code}`, and then add `--allow {code}`");
                errors.push(Error::refused(codes::DANGEROUS_CHANGE, format!("deleting {pods} {cost}"), hint));
            }
        }
    }
    errors
}
