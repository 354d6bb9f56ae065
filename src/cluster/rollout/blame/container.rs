//! Judges one container.
//!
//! A termination message, and the output of a probe or a hook, are the program's own and may hold
//! anything. The runtime's errors may quote a command or a variable after Secrets were put in. None
//! of those is ever shown: only a known phrase is taken from them. The exception is the reason with
//! which one of our own procedures stops.

use k8s_openapi::api::core::v1::{ContainerStateTerminated, ContainerStateWaiting, ContainerStatus};
use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::evidence::{Evidence, last_seen, message_of, newest};
use super::{Fault, Severity};
use crate::cluster::rollout::Pod;
use crate::diagnostic::{quoted, visible};
use crate::model::Procedure;
use crate::model::annotations::PROCEDURE;

/// After a run of this length the kubelet forgets that a container has crashed.
const HEALTHY_RUN: SignedDuration = SignedDuration::from_mins(10);
/// A container has left its crash loop once it has run this much longer than it did the last time.
const MARGIN: SignedDuration = SignedDuration::from_secs(10);

const KNOWN_PHRASES: [&str; 11] = [
    "executable file not found",
    "exec format error",
    "no such file or directory",
    "not a directory",
    "read-only file system",
    "permission denied",
    "no command specified",
    "connection refused",
    "timed out",
    "deadline exceeded",
    "i/o timeout",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Init,
    /// An init container that keeps running.
    Sidecar,
    Main,
}

/// `None` if it is well, has done its work, or only waits for another.
pub(super) fn fault(pod: &Pod, role: Role, status: &ContainerStatus, evidence: &Evidence<'_>) -> Option<Fault> {
    let (container, state) = (Container { pod, role, status, evidence }, status.state.as_ref()?);
    let fault = match (&state.waiting, &state.terminated, &state.running) {
        (Some(waiting), _, _) => container.waiting(waiting),
        (_, Some(end), _) => container.terminated(end),
        (_, _, running) => container.running(running.as_ref()?.started_at.as_ref().map(|it| it.0)),
    }?;
    let title = if role == Role::Init { "init container" } else { "container" };
    let text = format!("{title} {} {fault}", quoted(&status.name));
    Some(Fault { container: Some(status.name.clone()), text, ..fault })
}

struct Container<'a> {
    pod: &'a Pod,
    role: Role,
    status: &'a ContainerStatus,
    evidence: &'a Evidence<'a>,
}

/// The most lines at the end of a procedure's log that tell why it stopped.
const REASON_LINES: usize = 3;

impl Container<'_> {
    fn waiting(&self, waiting: &ContainerStateWaiting) -> Option<Fault> {
        let (reason, message) = (waiting.reason.as_deref()?, waiting.message.as_deref().unwrap_or_default());
        let message = match (reason, self.last_end()) {
            ("PodInitializing" | "ContainerCreating", _) => return None,
            ("CrashLoopBackOff", Some(end)) => return Some(self.crash_loop(end)),
            // Before Kubernetes 1.32, only an event keeps the cause while the kubelet backs off.
            ("ImagePullBackOff", _) => {
                let events = self.evidence.events_of(&self.status.name);
                let failure = newest(events.filter(|it| message_of(it).starts_with("Failed to pull")), &["Failed"]);
                let cause = message.split_once("ErrImagePull: ").map(|(_, cause)| cause);
                cause.or(failure.map(|(_, event)| message_of(event))).unwrap_or(message)
            }
            ("ErrImagePull" | "ErrImageNeverPull" | "CreateContainerConfigError", _) => message,
            _ => known_phrase(message).unwrap_or_default(),
        };
        Some(Fault::new(Severity::CannotStart, reason, format!("is in {}", self.evidence.quote(reason, message))))
    }

    fn terminated(&self, end: &ContainerStateTerminated) -> Option<Fault> {
        let policy = self.pod.spec.restart_policy.as_deref().unwrap_or("Always");
        let must_run = self.role == Role::Sidecar || (self.role == Role::Main && policy == "Always");
        // The kubelet itself stops the sidecars once the pod's work has ended.
        let was_stopped = self.role == Role::Sidecar && self.pod.has_ended();
        if was_stopped || (end.exit_code == 0 && !must_run) {
            return None;
        }
        if self.status.restart_count > 0 && !self.pod.has_ended() {
            return Some(self.crash_loop(end));
        }
        Some(self.ended(Severity::Exited, end.reason.as_deref().unwrap_or("Error"), "", end))
    }

    fn running(&self, since: Option<Timestamp>) -> Option<Fault> {
        let age = since.map_or(SignedDuration::ZERO, |since| self.evidence.now.duration_since(since));
        let last_end = self.last_end().filter(|_| age < HEALTHY_RUN);
        if let Some(end) = last_end.filter(|_| self.status.restart_count > 1) {
            let times = end.finished_at.as_ref().zip(end.started_at.as_ref());
            let last_run = times.map_or(SignedDuration::ZERO, |(to, from)| to.0.duration_since(from.0));
            // Without a readiness probe, it counts as ready each time that it starts.
            if last_run < HEALTHY_RUN && age < last_run + MARGIN {
                return Some(self.crash_loop(end));
            }
        }
        let fault = match self.role {
            Role::Init => Fault::new(Severity::Initializing, "Initializing", "has not finished"),
            _ if self.status.ready => return None,
            _ => self.unready(),
        };
        Some(match last_end {
            Some(end) => self.ended(Severity::Restarted, &fault.reason, &format!("{fault}, and last "), end),
            None => fault,
        })
    }

    fn unready(&self) -> Fault {
        let mut specs = self.pod.spec.init_containers.iter().flatten().chain(&self.pod.spec.containers);
        let spec = specs.find(|it| it.name == self.status.name);
        let probe = match spec {
            Some(spec) if spec.startup_probe.is_some() && self.status.started != Some(true) => "Startup",
            Some(spec) if spec.readiness_probe.is_some() => "Readiness",
            _ => return Fault::new(Severity::Starting, "NotReady", "runs, and is not ready"),
        };
        let events = self.evidence.events_of(&self.status.name).filter(|it| message_of(it).starts_with(probe));
        let result = newest(events, &["Unhealthy"]).and_then(|(_, event)| probe_result(message_of(event)));
        let result = result.map(|result| format!(" ({result})")).unwrap_or_default();
        let text = format!("has not passed its {} probe{result}", probe.to_lowercase());
        Fault::new(Severity::Unready, &format!("{probe}Probe"), text)
    }

    fn last_end(&self) -> Option<&ContainerStateTerminated> {
        self.status.last_state.as_ref()?.terminated.as_ref()
    }

    /// It reads the same at each point of the loop, so that it is reported once.
    fn crash_loop(&self, end: &ContainerStateTerminated) -> Fault {
        self.ended(Severity::Exited, "CrashLoopBackOff", "is in CrashLoopBackOff, and last ", end)
    }

    fn ended(&self, severity: Severity, reason: &str, lead: &str, end: &ContainerStateTerminated) -> Fault {
        let mut how = visible(end.reason.as_deref().unwrap_or("Error"));
        let never_ran = matches!(how.as_str(), "StartError" | "ContainerCannotRun");
        if let Some(phrase) = end.message.as_deref().filter(|_| never_ran).and_then(known_phrase) {
            how = format!("{how}: {phrase}");
        }
        let killer = self.fatal_probe(end).map(|probe| format!(" after it failed its {probe} probe"));
        let why = killer.or_else(|| self.reason_of_procedure(end).filter(|_| !never_ran)).unwrap_or_default();
        let text = format!("{lead}exited with {} ({how}){why}", end.exit_code);
        Fault { exit_code: Some(end.exit_code), ..Fault::new(severity, reason, text) }
    }

    /// These scripts end with their reason, and send the database no password to quote.
    fn reason_of_procedure(&self, end: &ContainerStateTerminated) -> Option<String> {
        let name = self.pod.metadata.labels.get(PROCEDURE).filter(|name| **name == self.status.name)?;
        [Procedure::Drain, Procedure::Gate, Procedure::Deregister].iter().find(|it| it.name() == name)?;
        let lines =
            end.message.as_deref()?.lines().rev().take(REASON_LINES).take_while(|it| !it.starts_with("waiting"));
        let reason = lines.fold(String::new(), |later, line| format!("{} {later}", line.trim_start_matches("error: ")));
        Some(self.evidence.quote("", &reason)).filter(|it| !it.is_empty()).map(|reason| format!(": {reason}"))
    }

    /// The probe for which the kubelet ended that run, if it did.
    fn fatal_probe(&self, end: &ContainerStateTerminated) -> Option<&'static str> {
        let (_, kill) = newest(self.evidence.events_of(&self.status.name), &["Killing"])?;
        let is_of_run = last_seen(kill) > end.started_at.as_ref().map(|it| it.0);
        let says = |probe: &&str| is_of_run && message_of(kill).contains(&format!("failed {probe} probe"));
        ["liveness", "startup"].into_iter().find(says)
    }
}

fn probe_result(message: &str) -> Option<String> {
    let (_, result) = message.split_once(": ")?;
    let status = result.strip_prefix("HTTP probe failed with statuscode: ").and_then(|rest| rest.get(..3));
    let status = status.and_then(|digits| digits.parse::<u16>().ok()).map(|status| format!("HTTP {status}"));
    status.or(known_phrase(result).map(str::to_owned))
}

fn known_phrase(message: &str) -> Option<&'static str> {
    KNOWN_PHRASES.into_iter().find(|phrase| message.contains(phrase))
}
