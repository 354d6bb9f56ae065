//! Says who the members run as, which of them clients may reach, and where their metrics are.

use super::deployment::KIND;
use super::names::{APP_LABEL, DEPLOYMENT_LABEL, EXPORTER, MEMBER_LABEL, ROLE_LABEL, Role, SERVER};
use crate::k8s::{selector, strings};
use crate::model::hardening::{Group, HardeningRules, Metrics, User, Workload};

/// The image has no user of its own, and runs as any.
const USER: i64 = 1000;

pub(super) const RULES: HardeningRules = HardeningRules {
    // The scheduler's kinds run images of the user's.
    user: |resource| if resource.kind == KIND.name { User::Id(USER) } else { User::OfImage },
    prepare: |_, _| {},
    peers: |resource| vec![selector(strings([(DEPLOYMENT_LABEL, &resource.name)]))],
    group,
};

fn group(workload: &Workload<'_>) -> Option<Group> {
    workload.labels.get(MEMBER_LABEL)?;
    let role = Role::ALL.into_iter().find(|role| role.name() == workload.label(ROLE_LABEL))?;
    let off = Metrics::Off("set `spec.metrics.enabled: true`, which restarts each member");
    Some(Group {
        name: format!("{}-{}", workload.label(DEPLOYMENT_LABEL), role.name()),
        selector: workload.labels_of(&[APP_LABEL, DEPLOYMENT_LABEL, ROLE_LABEL]),
        client_ports: Some(if role.serves_clients() { workload.declared(&[SERVER]) } else { Vec::new() }),
        metrics: workload.declared(&[EXPORTER]).pop().map_or(off, Metrics::Monitored),
    })
}
