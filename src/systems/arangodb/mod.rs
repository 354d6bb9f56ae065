//! Renders the kinds of kube-arangodb as that operator does.
//!
//! An ArangoDeployment starts in `deployment.rs`. Each of its members becomes a Deployment in a step of its
//! own, so that a change restarts one at a time.

mod access;
mod args;
mod claims;
mod codes;
mod containers;
mod deployment;
mod doomed;
mod duration;
mod exporter;
mod facts;
mod hardening;
mod image;
mod inert;
mod license;
mod marks;
mod members;
mod names;
mod needs;
mod probes;
mod procedures;
mod refused;
mod resolve;
mod resources;
mod scheduler;
mod scheduling;
mod secrets;
mod services;
mod spec;
mod takeover;
mod upgrade;
mod validate;
mod volumes;
mod workloads;

use crate::model::System;

pub(super) const SYSTEM: System = System {
    name: "arangodb",
    starter: include_str!("../../../templates/arangodb/starter.yaml"),
    annotations: names::EXPLAINED,
    kinds: &[
        deployment::KIND,
        scheduler::PROFILES,
        scheduler::POD,
        scheduler::DEPLOYMENT,
        scheduler::BATCH_JOB,
        scheduler::CRON_JOB,
    ],
    operator: "kube-arangodb 1.4.4",
    refused: refused::ALL,
    images: &[names::OPERATOR_IMAGE],
    codes: codes::ALL,
    takeover: &takeover::TAKEOVER,
    hardening: hardening::RULES,
    scripts: &[(facts::EMPTY_AGENT, include_str!("../../../templates/arangodb/empty-failed-agent.sh"))],
};
