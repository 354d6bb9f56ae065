//! Records Kubernetes Events. They wait in a queue, so that one which fails holds up nothing.

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta};
use k8s_openapi::jiff::Timestamp;
use tokio::sync::mpsc;
use tracing::warn;

use crate::cluster::client::Connection;
use crate::cluster::client::refusal::message;
use crate::formats::yaml::encode;
use crate::k8s::Id;

pub(super) struct Notice {
    pub regarding: Id,
    pub reason: &'static str,
    pub is_warning: bool,
    pub note: String,
}

/// The API server's limit, in bytes.
const LONGEST_NOTE: usize = 1024;

/// Until the queue is closed and empty. kube's `Recorder` would fold two failures into one, with the first's text.
pub(super) async fn record(connection: &Connection, identity: &str, mut queue: mpsc::Receiver<Notice>) {
    while let Some(Notice { regarding: id, reason, is_warning, mut note }) = queue.recv().await {
        while note.len() > LONGEST_NOTE {
            note.pop();
        }
        let api_version = connection.served(&id.group, &id.kind).await.ok().flatten().map(|it| it.resource.api_version);
        let regarding = ObjectReference {
            api_version,
            kind: Some(id.kind.to_string()),
            namespace: Some(id.namespace.to_string()),
            name: Some(id.name.to_string()),
            // `kubectl describe` finds an object's Events by it.
            uid: connection.get(&id).await.ok().flatten().map(|object| object.metadata.uid),
            ..ObjectReference::default()
        };
        let event = Event {
            metadata: ObjectMeta { generate_name: Some("offprint-".to_owned()), ..ObjectMeta::default() },
            event_time: Some(MicroTime(Timestamp::now())),
            reporting_controller: Some("offprint.dev/watch".to_owned()),
            reporting_instance: Some(identity.to_owned()),
            type_: Some(if is_warning { "Warning" } else { "Normal" }.to_owned()),
            action: Some("Apply".to_owned()),
            reason: Some(reason.to_owned()),
            regarding: Some(regarding),
            note: Some(note),
            ..Event::default()
        };
        let error = match connection.create(&id.beside("events.k8s.io", "Event", ""), &encode(&event), false).await {
            Ok(Ok(())) => continue,
            Ok(Err(status)) => message(&status),
            Err(error) => error.diagnostic.message,
        };
        warn!(reason, error, "cannot record an Event");
    }
}
