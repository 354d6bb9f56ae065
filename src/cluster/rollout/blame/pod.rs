//! Judges one pod: whether the fault is the scheduler's, a volume's or a container's, and which container's.

use super::container::{self, Role};
use super::evidence::{Evidence, container_of, message_of, newest};
use super::{Fault, Severity};
use crate::cluster::rollout::Pod;
use crate::diagnostic::{quoted, visible};

/// The events with which a kubelet gives up before it gets to any container.
const SETUP_FAILURES: [&str; 5] =
    ["NetworkNotReady", "FailedCreatePodSandBox", "FailedMount", "FailedMapVolume", "FailedAttachVolume"];

/// `None` if it is well, or has finished.
pub(super) fn fault(pod: &Pod, evidence: &Evidence<'_>) -> Option<Fault> {
    let name = quoted(&pod.id.name);
    if pod.phase() == "Succeeded" {
        return None;
    }
    if pod.is_being_deleted() {
        let text = format!("pod {name} is still terminating");
        return Some(Fault::new(Severity::Starting, "Terminating", text).in_pod(&pod.id.name));
    }
    let fault = rejected(pod, evidence).or_else(|| unscheduled(pod, evidence)).or_else(|| in_containers(pod, evidence));
    let fault = fault.or_else(|| (!pod.is_ready()).then(|| outside_containers(pod, evidence)))?;
    Some(Fault { text: format!("pod {name} is {}: {fault}", visible(pod.phase())), ..fault.in_pod(&pod.id.name) })
}

/// The kubelet has evicted or refused the whole pod, so how its containers ended says nothing.
fn rejected(pod: &Pod, evidence: &Evidence<'_>) -> Option<Fault> {
    let reason = pod.status.reason.as_deref().filter(|reason| !reason.is_empty() && !pod.is_ready())?;
    let text = evidence.quote(reason, pod.status.message.as_deref().unwrap_or_default());
    Some(Fault::new(Severity::CannotStart, reason, text))
}

fn unscheduled(pod: &Pod, evidence: &Evidence<'_>) -> Option<Fault> {
    let verdict = pod.condition("PodScheduled").filter(|it| it.status == "False");
    let message = verdict.and_then(|it| it.message.as_deref()).unwrap_or_default();
    for claim in evidence.claims {
        let events = evidence
            .events
            .iter()
            .filter(|event| event.involved_object.uid.as_deref().unwrap_or_default() == claim.metadata.uid);
        let event = newest(events.clone(), &["FailedBinding", "ProvisioningFailed", "VolumeMismatch"]);
        let event = event.or_else(|| newest(events, &["ExternalProvisioning"]));
        // Under `WaitForFirstConsumer` a claim waits for its pod, which may have a fault of its own.
        if event.is_some() || message.contains("unbound") {
            let name = quoted(&claim.id.name);
            let why = event.map(|(reason, event)| format!(": {}", evidence.quote(reason, message_of(event))));
            let text = format!("claim {name} is not bound{}", why.unwrap_or_default());
            return Some(Fault::new(Severity::CannotStart, "UnboundClaim", text));
        }
    }
    let reason = verdict?.reason.as_deref().unwrap_or("Unschedulable");
    // The rest says what the scheduler has tried in order to make room.
    let message = message.split(" preemption: ").next().unwrap_or_default();
    let message = message.trim_end_matches(" no new claims to deallocate,");
    Some(Fault::new(Severity::CannotStart, reason, evidence.quote(reason, message)))
}

/// Names each container with the worst fault, since nothing tells which of two equals waits for the other.
fn in_containers(pod: &Pod, evidence: &Evidence<'_>) -> Option<Fault> {
    let inits = pod.status.init_container_statuses.iter().flatten().map(|status| {
        let spec = pod.spec.init_containers.iter().flatten().find(|it| it.name == status.name);
        let is_sidecar = spec.is_some_and(|it| it.restart_policy.as_deref() == Some("Always"));
        (if is_sidecar { Role::Sidecar } else { Role::Init }, status)
    });
    let others = pod.status.container_statuses.iter().flatten().map(|status| (Role::Main, status));
    let faults = inits.chain(others).filter_map(|(role, status)| container::fault(pod, role, status, evidence));
    let faults = Vec::from_iter(faults);
    let worst = faults.iter().map(|it| it.severity).max()?;
    let mut equals = faults.into_iter().filter(|it| it.severity == worst);
    let first = equals.next()?;
    Some(equals.fold(first, |all, next| Fault { text: format!("{all}; {next}"), ..all }))
}

fn outside_containers(pod: &Pod, evidence: &Evidence<'_>) -> Fault {
    let mut statuses = pod.status.container_statuses.iter().flatten().peekable();
    if statuses.peek().is_some() && statuses.all(|it| it.ready) {
        let mut gates = pod.spec.readiness_gates.iter().flatten().map(|gate| &gate.condition_type);
        return match gates.find(|gate| pod.condition(gate).is_none_or(|it| it.status != "True")) {
            Some(gate) => Fault::new(
                Severity::Unready,
                "ReadinessGate",
                format!("its readiness gate {} is not `True`", quoted(gate)),
            ),
            None => Fault::new(
                Severity::Unready,
                "NotReady",
                "it is not Ready, although its containers were ready when last reported",
            ),
        };
    }
    // A failure is over once the kubelet has got as far as an image.
    match newest(evidence.events, &[&SETUP_FAILURES[..], &["Pulling", "Pulled"]].concat()) {
        Some(("Pulling", event)) => {
            let name = container_of(event).unwrap_or_default();
            let text = format!("container {} is still pulling its image", quoted(name));
            Fault { container: Some(name.to_owned()), ..Fault::new(Severity::Unready, "Pulling", text) }
        }
        Some((reason, event)) if reason != "Pulled" => {
            Fault::new(Severity::CannotStart, reason, evidence.quote(reason, message_of(event)))
        }
        _ if pod.phase() == "Pending" => Fault::new(Severity::Starting, "Pending", "no container has started"),
        _ => Fault::new(Severity::Starting, "NotReady", "it is not Ready"),
    }
}

/// What the events of a pod that is gone still tell.
pub(super) fn fault_in_events(evidence: &Evidence<'_>) -> Option<Fault> {
    let Some(name) = newest(evidence.events, &["BackOff", "Failed"]).and_then(|(_, event)| container_of(event)) else {
        let (reason, event) = newest(evidence.events, &[&SETUP_FAILURES[..], &["FailedScheduling"]].concat())?;
        let has_started = newest(evidence.events, &["Started"]).is_some();
        let text = evidence.quote(reason, message_of(event));
        return (!has_started).then(|| Fault::new(Severity::CannotStart, reason, text));
    };
    let has_said = |words: &str| evidence.events_of(name).any(|event| message_of(event).starts_with(words));
    let (reason, what) = if has_said("Back-off restarting") {
        ("CrashLoopBackOff", "was in CrashLoopBackOff")
    } else if has_said("Failed to pull") {
        ("ErrImagePull", "could not pull its image")
    } else {
        ("Failed", "could not start")
    };
    let fault = Fault::new(Severity::Restarted, reason, format!("container {} {what}", quoted(name)));
    Some(Fault { container: Some(name.to_owned()), ..fault })
}
