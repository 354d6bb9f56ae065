//! Builds a server's probes, which run the operator's program.

use k8s_openapi::api::core::v1::{Container, ExecAction, Probe};

use super::names::{Role, TOOL};
use super::resolve::{Cluster, Group};
use super::spec::Timing;
use super::{args, inert};
use crate::model::Context;

/// Where every probe's timing starts from.
pub(super) fn patient() -> Probe {
    Probe {
        initial_delay_seconds: Some(900),
        period_seconds: Some(60),
        timeout_seconds: Some(2),
        failure_threshold: Some(10),
        ..Probe::default()
    }
}

/// `server`, with the probes that are on.
pub(super) fn added(
    cx: &mut Context<'_, '_>,
    cluster: &Cluster<'_>,
    group: &Group<'_>,
    server: Container,
) -> Container {
    let (spec, role) = (&group.spec.probes, group.role);
    let every = |delay, period| Probe { initial_delay_seconds: Some(delay), period_seconds: Some(period), ..patient() };
    // A recovery takes as long as it takes.
    let endless = args::reports_progress(cluster, role).then_some(i32::MAX);
    let seconds_to_start = match role {
        Role::Agent => 300,
        Role::Coordinator => 3600,
        Role::Single | Role::DbServer => 6 * 3600,
    };
    let startup = Probe { failure_threshold: endless.or(Some(seconds_to_start / 5)), ..every(1, 5) };
    let liveness = Probe { failure_threshold: endless.or(patient().failure_threshold), ..patient() };
    let readiness = if role.serves_clients() { every(2, 2) } else { every(15, 10) };

    let mut probe = |kind: &str, is_disabled: bool, usual: Probe, timing: &Timing| {
        if is_disabled {
            let hint = format!("set `{kind}ProbeDisabled: false`");
            inert::warn(cx, group.at.key("probes"), &format!("{kind}ProbeSpec"), "while that probe is off", &hint);
            return None;
        }
        let flags = [cluster.ca.as_ref().map(|_| "--ssl"), cluster.jwt.as_ref().map(|_| "--auth")];
        let words = [TOOL, "lifecycle", "probe", kind].into_iter().chain(flags.into_iter().flatten());
        let exec = Some(ExecAction { command: Some(words.map(str::to_owned).collect()) });
        Some(Probe { exec, ..timed(&usual, timing) })
    };
    let no_startup = spec.startup_probe_disabled.unwrap_or(role == Role::Agent);
    let no_liveness = spec.liveness_probe_disabled.unwrap_or(role == Role::Coordinator);
    let no_readiness =
        spec.old_readiness_probe_disabled.or(spec.readiness_probe_disabled).unwrap_or(!role.serves_clients());
    Container {
        startup_probe: probe("startup", no_startup, startup, &spec.startup_probe_spec),
        liveness_probe: probe("liveness", no_liveness, liveness, &spec.liveness_probe_spec),
        readiness_probe: probe("readiness", no_readiness, readiness, &spec.readiness_probe_spec),
        ..server
    }
}

/// Go leaves out a 0, and Kubernetes' default then holds.
fn timed(usual: &Probe, timing: &Timing) -> Probe {
    let either = |own: Option<i32>, usual| own.or(usual).filter(|number| *number != 0);
    Probe {
        initial_delay_seconds: either(timing.initial_delay_seconds, usual.initial_delay_seconds),
        period_seconds: either(timing.period_seconds, usual.period_seconds),
        timeout_seconds: either(timing.timeout_seconds, usual.timeout_seconds),
        success_threshold: either(timing.success_threshold, usual.success_threshold),
        failure_threshold: either(timing.failure_threshold, usual.failure_threshold),
        ..Probe::default()
    }
}
