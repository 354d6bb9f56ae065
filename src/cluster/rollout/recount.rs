//! Has Kubernetes count a StatefulSet's available pods as soon as `minReadySeconds` has passed.
//!
//! Before 1.35, its controller looks again only every `minReadySeconds`, so a pod waits up to twice that long. Any
//! write to the StatefulSet makes it look at once. Kubernetes still decides which pods are available.

use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;

use crate::cluster::client::{ApiObject, Connection, Error};
use crate::model::annotations::RECOUNT;

#[derive(Default)]
pub(super) struct Recount {
    /// The StatefulSet's version that has a ready pod which is not yet available, and when that pod will be.
    awaited: Option<(String, Instant)>,
}

impl Recount {
    /// Asks for the count if it is due. Returns how soon it is worth looking again, if a pod is awaited.
    pub async fn ask_if_due(&mut self, connection: &Connection, live: &ApiObject) -> Result<Option<Duration>, Error> {
        let (version, seconds) = (&live.metadata.resource_version, live.spec.min_ready_seconds);
        let is_awaited = live.status.ready_replicas > live.status.available_replicas;
        if !live.id.is("apps", "StatefulSet") || seconds == 0 || !is_awaited {
            return Ok(None);
        }
        self.awaited.take_if(|(seen, _)| seen != version);
        let (_, due) =
            self.awaited.get_or_insert_with(|| (version.clone(), Instant::now() + Duration::from_secs(seconds.into())));
        let left = due.saturating_duration_since(Instant::now());
        if left.is_zero() {
            for value in [Some(version), None] {
                connection.merge(&live.id, None, &json!({"metadata": {"annotations": {RECOUNT: value}}})).await?;
            }
        }
        Ok(Some(left))
    }
}
