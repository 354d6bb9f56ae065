//! Does the work of the Jobs that run offprint's image beside Argo CD and Flux. `apply` does the same as it goes.

use std::time::Duration;

use super::client::{ApiObject, Connection, Error};
use super::rollout::disks::{self, Disk};
use super::rollout::{Event, Observer, stuck_pod};
use crate::k8s::Id;

const TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) async fn grow_disks(connection: &Connection, all: &[Disk], observer: &dyn Observer) -> Result<(), Error> {
    disks::check(connection, all).await?;
    disks::grow(connection, all, TIMEOUT, observer).await
}

/// Each tool writes a step's StatefulSets before its Jobs.
pub(crate) async fn unstick(connection: &Connection, sets: &[Id], observer: &dyn Observer) -> Result<(), Error> {
    for id in sets {
        disks::until(connection, id, TIMEOUT, |live| live.is_none_or(ApiObject::is_observed)).await?;
        let Some(live) = connection.get(id).await?.filter(|live| !live.is_on_delete()) else { continue };
        // One that is being deleted is not found again.
        while let Some(pod) = stuck_pod(connection, &live).await? {
            connection.delete(&pod.id, &pod.metadata.uid, false).await?;
            observer.event(Event::Restarting { workload: id, pod: &pod.id.name });
        }
    }
    Ok(())
}
