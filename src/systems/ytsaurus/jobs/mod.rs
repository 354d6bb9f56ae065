//! Builds a cluster's init Jobs, and describes the Secrets with the tokens that those register.
//!
//! The operator runs some of these Jobs itself, and does the work of the others over the cluster's
//! API. Ours run again whenever their pod or script changes, so each script leaves alone what is there.

mod bundles;
mod cells;
mod engines;
mod job;
mod logs;
mod masters;
mod patch;
mod script;
mod services;
mod tokens;

pub(super) use engines::{chyt, spyt};
pub(super) use masters::warn_of_no_lock;

use super::config::Operation;
use super::resolve::Cluster;
use crate::model::{Context, Object};
use job::Jobs;

/// `patch` is the Cypress patch, in the order to apply it in.
pub(super) fn cluster<'a>(cx: &mut Context<'a, '_>, cluster: &Cluster<'a, '_>, patch: &[Operation]) -> Vec<Object<'a>> {
    let Some(mut jobs) = Jobs::new(cluster) else { return Vec::new() };
    masters::add(cx, &mut jobs);
    bundles::add(&mut jobs);
    services::scheduler(cx, &mut jobs);
    services::query_tracker(cx, &mut jobs);
    services::queue_agent(cx, &mut jobs);
    services::yql_agent(cx, &mut jobs);
    services::ui(cx, &mut jobs);
    services::strawberry(cx, &mut jobs);
    logs::add(cx, &mut jobs);
    patch::add(&mut jobs, patch);
    jobs.objects
}
