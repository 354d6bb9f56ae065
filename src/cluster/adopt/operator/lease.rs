//! An operator's Lease to whether it is being renewed. That shows an operator outside the cluster too.

use std::time::{Duration, Instant, SystemTime};

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};

use crate::cluster::adopt::survey::Estate;
use crate::cluster::live::LiveObject;
use crate::cluster::{Connection, Error, Event, Id, Observer};
use crate::k8s::given;

/// How far our clock may be from the operator's. A Lease renewed within this is watched, not judged by its date.
const CLOCK_SKEW: Duration = Duration::from_secs(300);
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// A holder that does not renew its Lease for the Lease's whole duration has stopped, or stops itself.
pub(super) async fn renewed(
    connection: &Connection,
    estate: &Estate<'_>,
    observer: &dyn Observer,
) -> Result<Option<Id>, Error> {
    let wanted = &estate.declared.takeover.lease;
    let namespace = if wanted.is_local { estate.id.namespace.as_str() } else { "" };
    let listed = connection.list("coordination.k8s.io", "Lease", namespace, "").await?;
    for first in listed.iter().filter(|live| live.id.name == wanted.name) {
        let Some((renewal, duration)) = held(first) else { continue };
        if SystemTime::now().duration_since(renewal).is_ok_and(|age| age > duration + CLOCK_SKEW) {
            continue;
        }
        let why = format!("watching for {} s whether the operator renews it", duration.as_secs());
        observer.event(Event::Waiting { workload: &first.id, why: &why });
        let start = Instant::now();
        while start.elapsed() < duration {
            connection.pause(LOOK_EVERY).await?;
            match connection.get(&first.id).await?.as_ref().and_then(held) {
                Some((latest, _)) if latest != renewal => return Ok(Some(first.id.clone())),
                Some(_) => {}
                None => break,
            }
        }
    }
    Ok(None)
}

/// When it was last renewed and for how long, unless it has been given up.
fn held(live: &LiveObject) -> Option<(SystemTime, Duration)> {
    let spec: LeaseSpec = live.typed::<Lease>()?.spec?;
    given(&spec.holder_identity)?;
    Some((spec.renew_time?.0.into(), Duration::from_secs(spec.lease_duration_seconds?.try_into().ok()?)))
}
