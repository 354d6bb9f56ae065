//! Finds the reasons not to adopt. All are found before the first write.

use std::collections::BTreeSet;

use super::claims;
use crate::cluster::apply::refusals::replaced_secret;
use crate::cluster::apply::survey::{Installation, Survey, runs};
use crate::cluster::apply::unadopted::{named, unknown_members};
use crate::cluster::client::Error;
use crate::cluster::rollout::{Run, Settings};
use crate::diagnostic::{codes, quoted};
use crate::diff;
use crate::k8s::Id;
use crate::model::Rule;

/// The wrong cluster or namespace must not get a new, empty installation.
pub(super) fn nothing_to_adopt(survey: &Survey<'_>) -> Option<Error> {
    let is_there = |installation: &Installation<'_>| {
        survey.found.contains_key(&installation.id) || !installation.objects.is_empty()
    };
    let message = match survey.installations.first() {
        Some(_) if survey.installations.iter().any(is_there) => return None,
        Some(installation) => format!("the cluster has neither {} nor any of its workloads", installation.id),
        None => "the input has no custom resource".to_owned(),
    };
    let hint = "check `--context`, `-n` and the resource's name; to install a new cluster, use `offprint apply`";
    Some(Error::refused(codes::NOTHING_TO_ADOPT, message, hint))
}

pub(super) fn find(run: Run<'_>, survey: &Survey<'_>) -> Vec<Error> {
    let mut errors = Vec::new();
    for installation in &survey.installations {
        // Members under other names have other claims, which would only say the same again.
        errors.extend(unknown_members(survey, installation).or_else(|| unmounted_claims(survey, installation)));
        errors.extend(being_deleted(survey, installation));
    }
    errors.extend(replaced_secrets(run, survey));
    errors.extend(owned_in_the_input(survey));
    errors
}

fn unmounted_claims(survey: &Survey<'_>, installation: &Installation<'_>) -> Option<Error> {
    let claims = named(claims::unmounted(survey, installation))?;
    let message = format!("{} uses claims that no pod of the output would mount: {claims}", installation.id);
    let hint = "give the input the running cluster's components, counts and volumes; change them later with `apply`";
    Some(Error::refused(codes::CLAIM_UNMOUNTED, message, hint))
}

/// The operator's finalizer may be all that still holds such an object.
fn being_deleted(survey: &Survey<'_>, installation: &Installation<'_>) -> Option<Error> {
    let precious =
        survey.objects_of(installation).filter(|it| it.id.is("", "Secret") || (runs(it) && !it.id.is("", "Pod")));
    let going = precious.chain(claims::in_use(survey, installation)).filter(|it| it.is_being_deleted());
    let going: BTreeSet<&Id> = going.map(|it| &it.id).collect();
    let hint = if going.iter().any(|id| id.is("", "PersistentVolumeClaim")) {
        "a restart deletes the claim: set its volume's reclaim policy to `Retain`, and bind it to a new claim"
    } else {
        "wait until the operator has created them again, and then stop the operator"
    };
    let message = format!("objects of {} are being deleted: {}", installation.id, named(going)?);
    Some(Error::refused(codes::BEING_DELETED, message, hint))
}

/// An export keeps its owner, and applying that would hand the object to the garbage collector.
fn owned_in_the_input(survey: &Survey<'_>) -> Option<Error> {
    let is_operators = |owner: Id| survey.installations.iter().any(|installation| installation.id.group == owner.group);
    let owned = named(survey.desired.objects.iter().filter(|it| it.owners().any(is_operators)).map(|it| &it.id))?;
    let message = format!(
        "Kubernetes would delete these objects, because the input names the custom resource as their owner: {owned}"
    );
    Some(Error::refused(codes::FOREIGN_OBJECT, message, "remove their `ownerReferences` from the input"))
}

/// An operator also generates Secrets that we have no need of.
fn replaced_secrets(run: Run<'_>, survey: &Survey<'_>) -> Vec<Error> {
    let is_generated =
        |id: &Id| survey.desired.needs(id) || survey.installations.iter().any(|it| it.objects.contains(id));
    let generated = survey.found.values().filter(|found| is_generated(&found.id));
    generated.filter_map(|found| replaced_secret(run, found, [].iter())).collect()
}

/// What deleting bare pods costs, by the facts of the workloads that replace them. `diff` never sees those pods.
pub(super) fn lost_with_pods(installation: &Installation<'_>, settings: &Settings) -> Vec<Error> {
    let mut errors = Vec::new();
    for (workload, pods) in &installation.replaced {
        let Some(pods) = named(pods) else { continue };
        for fact in diff::facts_of(&workload.tree) {
            let cost = match &fact.rule {
                Rule::RunsTasks => "ends the work in progress".to_owned(),
                Rule::EphemeralData { path } => format!("loses the data in {}", quoted(path)),
                Rule::RestartIsOutage => "causes an outage".to_owned(),
                _ => continue,
            };
            let code = &fact.code;
            if !installation.accepts(settings, code) {
                let hint = format!("see `offprint explain {code}`, and then add `--allow {code}`");
                errors.push(Error::refused(codes::DANGEROUS_CHANGE, format!("deleting {pods} {cost}"), hint));
            }
        }
    }
    errors
}
