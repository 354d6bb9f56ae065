//! Reads the events and claims that explain a pod's status. An account that may not read them only loses the detail.

use k8s_openapi::api::core::v1::Event;
use k8s_openapi::jiff::Timestamp;
use kube::api::ListParams;

use crate::cluster::client::refusal::shortened;
use crate::cluster::client::{ApiObject, Connection};
use crate::cluster::rollout::Pod;
use crate::cluster::set::Redactor;

#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    pub events: &'a [Event],
    /// The pod's claims that are not bound.
    pub claims: &'a [ApiObject],
    pub redactor: &'a Redactor,
    pub now: Timestamp,
}

impl Evidence<'_> {
    /// Formats `REASON: MESSAGE`. The message must be Kubernetes' own, and never a program's output.
    pub fn quote(&self, reason: &str, message: &str) -> String {
        let message = message.trim_start_matches("(combined from similar events): ");
        let text = format!("{reason}: {}", self.redactor.hide_likely(message));
        shortened(text.trim_matches([':', ' ']))
    }

    pub fn events_of<'e>(&'e self, container: &'e str) -> impl Iterator<Item = &'e Event> {
        self.events.iter().filter(move |event| container_of(event) == Some(container))
    }
}

/// `fields` is a field selector.
pub(super) async fn read_events(connection: &Connection, namespace: &str, fields: &str) -> Vec<Event> {
    let events = connection
        .select("", "Event", namespace, ListParams::default().fields(fields), &|_| true)
        .await
        .unwrap_or_default();
    events.iter().filter_map(|event| event.typed().ok()).collect()
}

/// Gives the unbound claims of a pod that has no node yet, and adds their events to `events`.
pub(super) async fn read_claims(connection: &Connection, pod: &Pod, events: &mut Vec<Event>) -> Vec<ApiObject> {
    let mut unbound = Vec::new();
    for volume in pod.spec.volumes.iter().flatten().filter(|_| pod.spec.node_name.is_none()) {
        let name = match (&volume.persistent_volume_claim, &volume.ephemeral) {
            (Some(claim), _) => claim.claim_name.clone(),
            (_, Some(_)) => format!("{}-{}", pod.id.name, volume.name),
            _ => continue,
        };
        let found = connection.get(&pod.id.beside("", "PersistentVolumeClaim", &name)).await.ok().flatten();
        if let Some(claim) = found.filter(|claim| claim.status.phase != "Bound") {
            let fields = format!("involvedObject.uid={}", claim.metadata.uid);
            events.extend(read_events(connection, &pod.id.namespace, &fields).await);
            unbound.push(claim);
        }
    }
    unbound
}

/// The latest event with one of `reasons`, and its reason. Within one second, the later of `reasons` wins.
pub(super) fn newest<'e, 'r>(
    events: impl IntoIterator<Item = &'e Event>,
    reasons: &[&'r str],
) -> Option<(&'r str, &'e Event)> {
    let place = |event: &Event| reasons.iter().position(|it| event.reason.as_deref() == Some(it));
    let matching = events.into_iter().filter_map(|event| Some((place(event)?, event)));
    matching.max_by_key(|(place, event)| (last_seen(event), *place)).map(|(place, event)| (reasons[place], event))
}

pub(super) fn last_seen(event: &Event) -> Option<Timestamp> {
    let of_series = event.series.as_ref().and_then(|series| series.last_observed_time.as_ref());
    event.last_timestamp.as_ref().map(|it| it.0).max(of_series.or(event.event_time.as_ref()).map(|it| it.0))
}

pub(super) fn message_of(event: &Event) -> &str {
    event.message.as_deref().unwrap_or_default()
}

/// The name in a path such as `spec.initContainers{NAME}`.
pub(super) fn container_of(event: &Event) -> Option<&str> {
    event.involved_object.field_path.as_deref()?.split_once('{')?.1.strip_suffix('}')
}
