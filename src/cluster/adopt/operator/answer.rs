//! Asks the operator itself: writes a note into a field of the resource's status that every
//! reconciliation overwrites, and sees whether it stays.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::cluster::adopt::survey::{Estate, Found};
use crate::cluster::{Connection, Error, Event, Observer};

/// A reconciliation takes a fraction of a second. The rest is for the resources ahead in its queue.
const PATIENCE: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_millis(250);

pub(super) async fn comes(
    connection: &Connection,
    estate: &Estate<'_>,
    resource: &Found,
    observer: &dyn Observer,
) -> Result<bool, Error> {
    let scratch = estate.declared.takeover.scratch_status.filter(|(kind, _)| estate.id.kind == kind);
    // A status must be whole to be written, and no operator has seen a resource that has none.
    let Some((_, field)) = scratch.filter(|_| resource.live.json().get("status").is_some()) else { return Ok(false) };
    // It must differ from the note of an earlier run, or nothing would change.
    let version = resource.metadata.resource_version.as_deref().unwrap_or_default();
    let note = format!("offprint adopt is checking that no operator runs ({version})");
    connection.merge_into(&estate.id, "/status", &json!({"status": {field: note}})).await?;

    let why = format!("watching for {} s whether an operator answers", PATIENCE.as_secs());
    observer.event(Event::Waiting { workload: &estate.id, why: &why });
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        connection.pause(LOOK_EVERY).await?;
        if connection.get(&estate.id).await?.is_some_and(|now| now.json()["status"][field] != note) {
            return Ok(true);
        }
    }
    Ok(false)
}
