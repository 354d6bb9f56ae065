//! ArangoDB: the kinds of kube-arangodb to what that operator creates for them.

mod codes;
mod refused;
mod scheduler;
mod secrets;

use crate::model::System;

pub(super) const SYSTEM: System = System {
    name: "arangodb",
    starter: include_str!("../../../templates/arangodb/starter.yaml"),
    manual: concat!(
        include_str!("../../../docs/arangodb-scheduler.md"),
        include_str!("../../../docs/arangodb-secrets.md"),
    ),
    kinds: &[scheduler::PROFILES, scheduler::POD, scheduler::DEPLOYMENT, scheduler::BATCH_JOB, scheduler::CRON_JOB],
    refused: refused::ALL,
    images: &[],
    codes: codes::ALL,
};
