//! Makes a dry run of the apply, against the objects as they will be once they are free. So whatever would stop the
//! apply is known while the operator can still be started again.

use serde_json::json;

use super::Goal;
use super::release::{Edit, Release};
use crate::cluster::apply::apply_over;
use crate::cluster::apply::survey::{Installation, Survey};
use crate::cluster::client::{ApiObject, Error};
use crate::cluster::rollout::{Event, Journal, Lock, Observer, Outcome, Run, Settings};
use crate::cluster::set::Live;
use crate::formats::yaml::encode;
use crate::model::Stated;
use crate::model::annotations::{ARGO_WAVE, FACTS};

/// `observer` gets only the comparison.
pub(super) async fn apply(run: Run<'_>, survey: &Survey<'_>, goal: Goal, observer: &dyn Observer) -> Outcome {
    let only_findings = |event: Event<'_>| match event {
        Event::Compared(_) => observer.event(event),
        Event::Warned(..) => run.journal.event(event),
        _ => {}
    };
    // What another tool is to apply may be that tool's already.
    let force_conflicts = run.settings.force_conflicts || goal == Goal::Released;
    let settings = &Settings { dry_run: true, force_conflicts, ..run.settings.clone() };
    let journal = &Journal::new(&only_findings);
    let dry_run = Run { settings, journal, ..run };
    let outcome = async { apply_over(dry_run, &once_free(run, survey).await?, &mut Lock::new(dry_run)).await }.await;
    journal.finish(outcome.map(drop))
}

async fn once_free(run: Run<'_>, survey: &Survey<'_>) -> Result<Live, Error> {
    let mut live = Live::read(run.connection, run.set, run.desired).await?;
    // Argo CD and Flux, too, can be told to drop what the operator wrote.
    let release = Release::new(survey, Goal::Adopted);
    for (id, object) in &mut live.objects {
        if let Some((found, wanted)) = survey.found.get(id).zip(run.desired.get(id)) {
            *object = freed(&release, found, wanted)?;
        }
    }
    // A Secret that they use must not be minted anew.
    let pods = survey.installations.iter().flat_map(Installation::replaced_pods);
    live.objects.extend(pods.map(|id| (id.clone(), survey.found[id].clone())));
    Ok(live)
}

fn freed(release: &Release<'_>, found: &ApiObject, wanted: &ApiObject) -> Result<ApiObject, Error> {
    let mut object = json!(found.tree);
    for patch in [Edit::OnDelete, Edit::Free].into_iter().filter_map(|edit| release.patch(edit, found)) {
        json_patch::merge(&mut object, &patch);
    }
    // An operator's copy of the whole object would show its credentials.
    let mut annotations = found.metadata.annotations.clone();
    annotations.retain(|key, value| wanted.annotation(key).is_some() || key == FACTS || !value.starts_with('{'));
    // What holds for our workloads holds for the operator's, and `diff` needs that on the old side to see that a
    // restart loses data or that a count falls. That they are in no wave is not worth a word.
    let borrowed = [
        (FACTS, wanted.facts.as_ref().map(Stated::as_borrowed)),
        (ARGO_WAVE, wanted.annotation(ARGO_WAVE).map(Into::into)),
    ];
    for (key, value) in borrowed {
        annotations.extend(found.annotation(key).map(Into::into).or(value).map(|value| (key.into(), value)));
    }
    object["metadata"]["annotations"] = json!(annotations);
    ApiObject::parse(encode(&object))
}
