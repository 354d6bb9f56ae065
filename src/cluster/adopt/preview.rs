//! A dry run of the apply, against the objects as they will be once they are free. So whatever would
//! stop the apply is known while the operator can still be started again.

use serde_json::Value as Json;

use super::release::{Edit, Release};
use super::survey::Found;
use super::{Adoption, Goal};
use crate::cluster::apply::apply_over;
use crate::cluster::desired::{Wanted, put};
use crate::cluster::live::{Live, LiveObject};
use crate::cluster::{Event, Observer, Outcome, Settings};
use crate::model::annotations::{ARGO_WAVE, FACTS};

impl Adoption<'_> {
    pub(super) async fn preview(&self, release: &Release<'_>) -> Outcome {
        let desired = self.survey.desired;
        let mut live = match Live::read(self.connection, self.set, desired).await {
            Ok(live) => live,
            Err(error) => return Outcome { errors: vec![error], ..Outcome::default() },
        };
        // Argo CD and Flux, too, can be told to drop what the operator wrote.
        let release = release.handing_over();
        for (id, object) in &mut live.objects {
            if let Some((found, wanted)) = self.survey.found.get(id).zip(desired.get(id)) {
                *object = LiveObject::from_json(foreseen(&release, found, wanted));
            }
        }
        // A Secret that they use must not be minted anew.
        let pods = self.survey.estates.iter().flat_map(|estate| estate.replaced_pods());
        live.objects.extend(pods.map(|id| (id.clone(), LiveObject::from_json(self.survey.found[id].live.json()))));

        // What another tool is to apply may be that tool's already.
        let force_conflicts = self.settings.force_conflicts || self.goal == Goal::Released;
        let settings = Settings { dry_run: true, force_conflicts, ..self.settings.clone() };
        apply_over(self.connection, self.set, desired, &settings, &Comparing(self.observer.inner), &live).await
    }
}

/// The operator's workloads state no facts. What holds for ours holds for theirs, and `diff` needs it on
/// the old side to see that a restart loses data or that a count falls.
fn foreseen(release: &Release<'_>, found: &Found, wanted: &Wanted) -> Json {
    let mut object = found.live.json();
    for patch in [Edit::OnDelete, Edit::Free].into_iter().filter_map(|edit| release.patch(edit, found)) {
        json_patch::merge(&mut object, &patch);
    }
    let annotations = &wanted.json()["metadata"]["annotations"];
    // Nor are they in any wave, which is not worth a word.
    for key in [FACTS, ARGO_WAVE] {
        if annotations[key].is_string() && object["metadata"]["annotations"][key].is_null() {
            put(&mut object, &["metadata", "annotations", key], annotations[key].clone());
        }
    }
    // An operator's copy of the whole object would show its credentials.
    if let Some(all) = object.pointer_mut("/metadata/annotations").and_then(Json::as_object_mut) {
        all.retain(|key, value| {
            annotations[key].is_string() || !value.as_str().is_some_and(|it| it.starts_with('{') && key != FACTS)
        });
    }
    object
}

/// Passes on only the comparison.
struct Comparing<'a>(&'a dyn Observer);

impl Observer for Comparing<'_> {
    fn event(&self, event: Event<'_>) {
        if matches!(event, Event::Compared(_)) {
            self.0.event(event);
        }
    }
}
