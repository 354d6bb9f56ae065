//! Runs the Job that asks the database whether it can spare a member now.

use super::fault_finder::FaultFinder;
use super::readiness::{Readiness, readiness};
use super::wait::{failed, logs_command};
use super::{Deadline, Run, begin, refused};
use crate::cluster::client::{ApplyOptions, Error};
use crate::cluster::set::DesiredObject;

/// Returns once `workload` may give up a pod. A Job that does not pass stays, for its log.
pub(super) async fn pass(run: Run<'_>, workload: &DesiredObject) -> Result<(), Error> {
    let Some(gate) = run.desired.gate_before(&workload.id) else { return Ok(()) };
    if let Some(earlier) = run.connection.get(&gate.id).await? {
        begin::delete(run, &earlier).await?;
    }
    let answer = run.connection.apply(&gate.id, &gate.marked(run.set), ApplyOptions::PLAIN).await?;
    let mut job = answer.map_err(|status| refused(run.desired, gate, &status))?;
    let log = logs_command(&gate.id);
    let why = format!("it restarts only once {} has found the others healthy; see `{log}`", gate.id.title());
    let (mut deadline, mut fault_finder) = (Deadline::new(run), FaultFinder::default());
    loop {
        match readiness(&job) {
            Readiness::Ready => return run.connection.delete(&job.id, &job.metadata.uid, false).await,
            Readiness::Failed(how) => return Err(failed(gate, &fault_finder.final_reason(run, &how, &job).await)),
            Readiness::Waiting(_) | Readiness::ByHand(_) => {}
        }
        if !deadline.wait(&workload.id, &fault_finder.progress(run, &why, &job).await).await? {
            let step = workload.placement.step.as_ref().map_or("", |step| step.name());
            return Err(deadline.missed(&workload.id, step, &fault_finder.final_reason(run, &why, &job).await));
        }
        let gone = || Error::raced(format!("{} was deleted while offprint waited for it", gate.id));
        job = run.connection.get(&gate.id).await?.ok_or_else(gone)?;
    }
}
