//! Tells whether an operator's Lease is being renewed. That shows an operator outside the cluster too.

use std::time::{Duration, Instant, SystemTime};

use k8s_openapi::api::coordination::v1::Lease;

use crate::cluster::apply::survey::Installation;
use crate::cluster::client::{ApiObject, Error};
use crate::cluster::rollout::{Event, Run};
use crate::k8s::{Id, given};

/// How far our clock may be from the operator's. A Lease renewed within this is watched, not judged by its date.
const CLOCK_SKEW: Duration = Duration::from_secs(300);
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// A holder that does not renew its Lease for the Lease's whole duration has stopped, or stops itself.
pub(super) async fn renewed(run: Run<'_>, installation: &Installation<'_>) -> Result<Option<Id>, Error> {
    let wanted = &installation.declared.takeover.lease;
    let namespace = if wanted.is_local { installation.id.namespace.as_str() } else { "" };
    let listed = run.connection.list("coordination.k8s.io", "Lease", namespace, "").await?;
    for first in listed.iter().filter(|live| live.id.name == wanted.name) {
        let Some((renewal, duration)) = held(first)? else { continue };
        if SystemTime::now().duration_since(renewal).is_ok_and(|age| age > duration + CLOCK_SKEW) {
            continue;
        }
        let why = format!("waiting {} s to see whether the operator renews it", duration.as_secs());
        run.journal.event(Event::Waiting { workload: &first.id, why: &why });
        let start = Instant::now();
        while start.elapsed() < duration {
            run.connection.pause(LOOK_EVERY).await?;
            match run.connection.get(&first.id).await?.as_ref().map(held).transpose()?.flatten() {
                Some((latest, _)) if latest != renewal => return Ok(Some(first.id.clone())),
                Some(_) => {}
                None => break,
            }
        }
    }
    Ok(None)
}

/// When it was last renewed and for how long, unless it has been given up.
fn held(live: &ApiObject) -> Result<Option<(SystemTime, Duration)>, Error> {
    let spec = live.typed::<Lease>()?.spec.filter(|spec| given(&spec.holder_identity).is_some());
    Ok(spec.and_then(|it| {
        Some((it.renew_time?.0.into(), Duration::from_secs(it.lease_duration_seconds?.try_into().ok()?)))
    }))
}
