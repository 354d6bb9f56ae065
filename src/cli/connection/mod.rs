//! Holds what the cluster commands share: their flags, their input, and how they run and fail.

mod applying;
mod desired;
mod kubeconfig;
mod target;

pub(super) use applying::{Applying, Waiting, duration};
pub(super) use desired::{desired, desired_where};
pub(super) use target::{Access, Target};

use super::{Exit, streams};
use crate::cluster::Error;

pub(super) fn fail(errors: &[Error]) -> Exit {
    streams::report(&errors.iter().map(|error| (*error.diagnostic).clone()).collect::<Vec<_>>());
    Exit::Failure
}

/// Only the cluster commands start a runtime, and it has one thread.
pub(super) fn block_on<T>(work: impl Future<Output = T>) -> Result<T, Exit> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| {
        streams::tell(&format!("error: cannot start: {error}\n"));
        Exit::Failure
    })?;
    let outcome = runtime.block_on(work);
    // Neither a key that is being minted nor a name that is being resolved is worth waiting for.
    runtime.shutdown_background();
    Ok(outcome)
}
