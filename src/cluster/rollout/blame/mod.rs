//! Finds what keeps a workload from being ready: the pod, the container and the reason.
//!
//! This file makes the requests and chooses among pods. `pod` and `container` judge what was read.

mod container;
mod evidence;
mod pod;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::fmt;

use k8s_openapi::api::core::v1::Event;
use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

use super::pods::{Pod, is_replica_set_of, pods_of};
use crate::cluster::client::{ApiObject, Connection, Error};
use crate::cluster::set::{Desired, Redactor};
use crate::diagnostic::quoted;
use crate::k8s::Id;
use evidence::{Evidence, message_of, newest, read_claims, read_events};

/// The events of at most this many pods are read.
const MOST_EXAMINED: usize = 5;

/// Of two faults, the greater is more likely the cause of the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    /// A pod that has ended, and that its controller replaces. One that was evicted may linger for weeks.
    Replaced,
    /// Nothing is known to be wrong.
    Starting,
    Unready,
    Initializing,
    Restarted,
    Exited,
    CannotStart,
}

/// It holds no credential, and serialises to the `cause` in the JSON of `status`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Fault {
    #[serde(skip)]
    pub severity: Severity,
    pod: Option<String>,
    container: Option<String>,
    /// Kubernetes' own word where it has one, such as `CrashLoopBackOff`.
    reason: String,
    exit_code: Option<i32>,
    #[serde(skip)]
    text: String,
}

impl Fault {
    fn new(severity: Severity, reason: &str, text: impl Into<String>) -> Fault {
        Fault { severity, pod: None, container: None, reason: reason.to_owned(), exit_code: None, text: text.into() }
    }

    fn in_pod(self, name: &str) -> Fault {
        Fault { pod: Some(name.to_owned()), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// `None` if nothing is found, or if the pods may not be listed: the workload's state stands without it.
pub(crate) async fn fault_of(connection: &Connection, desired: &Desired, live: &ApiObject) -> Option<Fault> {
    examine(connection, desired, live).await.ok().flatten()
}

async fn examine(connection: &Connection, desired: &Desired, live: &ApiObject) -> Result<Option<Fault>, Error> {
    let id = &live.id;
    let pods = match id.kind.as_str() {
        _ if !id.is_workload() => return Ok(None),
        "Pod" => vec![Pod::of(live.clone())],
        _ => pods_of(connection, live).await?,
    };
    let redactor = Redactor::new(desired, live);
    let bare = Evidence { events: &[], claims: &[], redactor: &redactor, now: Timestamp::now() };

    let missing = missing_pod(live, &pods);
    let own_events = if missing.is_some() { controller_events(connection, live).await } else { Vec::new() };
    if let Some(refusal) = refusal(live, &Evidence { events: &own_events, ..bare }) {
        return Ok(Some(refusal));
    }
    if id.kind == "Job" && pods.is_empty() && live.condition("Failed").is_some() {
        return Ok(deleted_pod(connection, id, &Evidence { events: &own_events, ..bare }).await);
    }

    // A pod that only seems to be starting may have an event that says otherwise.
    let suspects = ranked(id, &pods, pods.iter().filter_map(|pod| Some((pod, pod::fault(pod, &bare)?))));
    let suspects = suspects.iter().enumerate().filter(|(at, (_, it))| *at == 0 || it.severity == Severity::Starting);
    let mut faults = Vec::new();
    for (_, &(pod, _)) in suspects.take(MOST_EXAMINED) {
        let mut events =
            read_events(connection, &id.namespace, &format!("involvedObject.uid={}", pod.metadata.uid)).await;
        let claims = read_claims(connection, pod, &mut events).await;
        let evidence = Evidence { events: &events, claims: &claims, ..bare };
        faults.extend(pod::fault(pod, &evidence).map(|fault| (pod, fault)));
    }
    let worst = ranked(id, &pods, faults.into_iter()).into_iter().next().map(|(_, fault)| fault);
    let worst = worst.filter(|it| it.severity > Severity::Replaced || missing.is_some());
    let running = pods.iter().find(|pod| id.kind == "Job" && pod.is_ready());
    let running =
        running.map(|it| Fault::new(Severity::Starting, "Running", format!("pod `{}` still runs", it.id.name)));
    Ok(worst.or(missing.filter(|_| id.kind != "Job" || pods.is_empty())).or(running))
}

/// The likeliest cause comes first.
fn ranked<'p>(id: &Id, all: &[Pod], faults: impl Iterator<Item = (&'p Pod, Fault)>) -> Vec<(&'p Pod, Fault)> {
    let latest_template = all.iter().max_by_key(|pod| pod.created()).and_then(Pod::template_hash);
    let mut faults = Vec::from_iter(faults);
    for (_, fault) in faults.iter_mut().filter(|(pod, _)| id.group == "apps" && pod.has_ended()) {
        fault.severity = Severity::Replaced;
    }
    faults.sort_by_key(|(pod, fault)| {
        // A Deployment's old pods may be failing for the very reason that the change mends.
        let is_current = fault.severity > Severity::Replaced && pod.template_hash() == latest_template;
        let attempt = pod.created().filter(|_| id.kind == "Job" || pod.has_ended());
        std::cmp::Reverse((is_current, fault.severity, !pod.is_being_deleted(), attempt, pod.ordinal_in(id)))
    });
    faults
}

/// Says which pod is missing, if the controller has yet to create one.
fn missing_pod(workload: &ApiObject, pods: &[Pod]) -> Option<Fault> {
    let id = &workload.id;
    let missing = |text: String| Fault::new(Severity::Starting, "NotCreated", text);
    let alive = pods.iter().filter(|pod| !pod.has_ended()).count() as i64;
    let is_lacking = match id.kind.as_str() {
        "StatefulSet" => {
            let present: BTreeSet<i64> = pods.iter().filter_map(|pod| pod.ordinal_in(id)).collect();
            let first = workload.spec.ordinals.start;
            let absent = (first..first + workload.replicas()).find(|ordinal| !present.contains(ordinal))?;
            let name = format!("{}-{absent}", id.name);
            return Some(missing(format!("pod `{name}` has not been created")).in_pod(&name));
        }
        "Deployment" => alive < workload.replicas() || workload.condition("ReplicaFailure").is_some(),
        "DaemonSet" => alive < workload.status.desired_number_scheduled,
        "Job" => alive == 0,
        _ => false,
    };
    let text = if pods.is_empty() { "no pod has been created" } else { "a pod has not been created yet" };
    is_lacking.then(|| missing(text.to_owned()))
}

/// The events of whatever creates the workload's pods.
async fn controller_events(connection: &Connection, live: &ApiObject) -> Vec<Event> {
    if live.id.kind != "Deployment" {
        return read_events(connection, &live.id.namespace, &format!("involvedObject.uid={}", live.metadata.uid)).await;
    }
    // Events outlive a ReplicaSet, so they count only while the Deployment itself reports a failure.
    if live.condition("ReplicaFailure").is_none() {
        return Vec::new();
    }
    let fields = "involvedObject.kind=ReplicaSet,reason=FailedCreate";
    let mut events = read_events(connection, &live.id.namespace, fields).await;
    events.retain(|it| it.involved_object.name.as_ref().is_some_and(|name| is_replica_set_of(name, &live.id)));
    events
}

/// Why admission or a quota refuses the pods, unless one has been created since.
fn refusal(workload: &ApiObject, evidence: &Evidence<'_>) -> Option<Fault> {
    // A Deployment's condition keeps the first refusal, and the events have the latest.
    let message = match newest(evidence.events, &["SuccessfulCreate", "FailedCreate"]) {
        Some(("FailedCreate", event)) => message_of(event),
        _ => &workload.condition("ReplicaFailure").filter(|it| it.reason == "FailedCreate")?.message,
    };
    // A validation error may quote the whole pod back.
    let quoted_back = message.find('{').map(|start| (start, message.rfind('}').filter(|end| *end > start)));
    let message = match quoted_back {
        Some((start, end)) => format!("{}{{...}}{}", &message[..start], end.map_or("", |end| &message[end + 1..])),
        None => message.to_owned(),
    };
    Some(Fault::new(Severity::CannotStart, "FailedCreate", evidence.quote("FailedCreate", &message)))
}

/// A Job that gives up deletes the pod that still runs, as under `restartPolicy: OnFailure`. Only its events are left.
async fn deleted_pod(connection: &Connection, job: &Id, evidence: &Evidence<'_>) -> Option<Fault> {
    let (_, created) = newest(evidence.events, &["SuccessfulCreate"])?;
    let name = message_of(created).strip_prefix("Created pod: ")?;
    let events = read_events(connection, &job.namespace, &format!("involvedObject.name={name}")).await;
    let fault = pod::fault_in_events(&Evidence { events: &events, ..*evidence })?;
    Some(Fault { text: format!("pod {} was deleted: {fault}", quoted(name)), ..fault.in_pod(name) })
}
