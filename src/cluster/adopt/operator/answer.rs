//! Asks the operator itself: writes a note into a field of the resource's status that every
//! reconciliation overwrites, and sees whether it stays.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::cluster::apply::survey::Installation;
use crate::cluster::client::{ApiObject, Error};
use crate::cluster::rollout::{Event, Run};

/// A reconciliation takes a fraction of a second. The rest is for the resources ahead in its queue.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(250);

pub(super) async fn rewrites_status(
    run: Run<'_>,
    installation: &Installation<'_>,
    resource: &ApiObject,
) -> Result<bool, Error> {
    let scratch = installation.declared.takeover.scratch_status.filter(|(kind, _)| installation.id.kind == kind);
    // A status must be whole to be written, and no operator has seen a resource that has none.
    let Some((_, field)) = scratch.filter(|_| resource.tree.get("status").is_some()) else { return Ok(false) };
    // It must differ from the note of an earlier run, or nothing would change.
    let version = &resource.metadata.resource_version;
    let note = format!("offprint adopt is checking that no operator runs ({version})");
    run.connection.merge(&installation.id, Some("status"), &json!({"status": {field: note}})).await?;

    let why = format!("waiting {} s to see whether an operator answers", LONGEST_WAIT.as_secs());
    run.journal.event(Event::Waiting { workload: &installation.id, why: &why });
    let start = Instant::now();
    while start.elapsed() < LONGEST_WAIT {
        run.connection.pause(LOOK_EVERY).await?;
        if run
            .connection
            .get(&installation.id)
            .await?
            .is_some_and(|now| now.tree["status"][field].text() != Some(&note))
        {
            return Ok(true);
        }
    }
    Ok(false)
}
