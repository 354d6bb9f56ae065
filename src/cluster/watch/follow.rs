//! Reads and renders the input on a thread of its own, so that neither holds up a rollout.

use std::sync::Arc;
use std::time::Instant;
use std::{io, thread};

use tokio::sync::watch;
use tracing::{error, info, warn};

use super::MOST_TOLD;
use super::health::Health;
use super::input::{Follower, POLL, Reading};
use crate::api::Rendered;
use crate::cluster::client::Error;
use crate::cluster::set::{Desired, DesiredObject};
use crate::diagnostic::{Diagnostic, Severity, codes};

#[derive(Clone, Default)]
pub(super) struct Latest {
    /// The last good version.
    pub desired: Option<Arc<Desired>>,
    /// Why the input as it is now is passed over.
    pub errors: Vec<Diagnostic>,
}

/// A watcher that stands by follows too, so that it has the last good version when it takes over.
pub(super) fn start(
    mut follower: Follower,
    mut read: impl FnMut() -> Reading + Send + 'static,
    health: Arc<Health>,
) -> io::Result<watch::Receiver<Latest>> {
    let (sender, receiver) = watch::channel(Latest::default());
    let follow = move || {
        let mut identities = Vec::new();
        while !sender.is_closed() {
            let reading = read();
            // A file may have been replaced after its bytes were read, and before its identity was.
            let now: Vec<_> = reading.iter().flat_map(|(files, _)| files).map(|file| file.identity.clone()).collect();
            if std::mem::replace(&mut identities, now) != identities {
                thread::sleep(POLL / 50);
                continue;
            }
            if let Some(version) = follower.take(reading, Instant::now()) {
                let version = version.and_then(desired);
                health.input_valid.set(version.is_ok().into());
                sender.send_modify(|latest| latest.take(version, &health));
            }
            thread::sleep(POLL);
        }
    };
    // As much stack as the main thread has: trees are walked by recursion.
    thread::Builder::new().stack_size(8 << 20).spawn(follow)?;
    Ok(receiver)
}

fn desired(rendered: Rendered) -> Result<Desired, Vec<Diagnostic>> {
    for it in rendered.warnings().iter().take(MOST_TOLD) {
        warn!(code = it.code, warning = it.to_string(), hint = it.hint, "input draws a warning");
    }
    let desired = Desired::new(rendered)
        .and_then(|desired| Error::unless_none(desired.objects.iter().filter_map(endless)).map(|()| desired));
    desired.map_err(|errors| errors.into_iter().map(|error| *error.diagnostic).collect())
}

/// A deleted object is drift, so a migration or a restore would run again without end.
fn endless(wanted: &DesiredObject) -> Option<Error> {
    wanted.has_ttl().then(|| {
        let message = format!("{} would run again each time that its TTL deletes it", wanted.id);
        Error::refused(codes::INVALID_VALUE, message, "remove its `ttlSecondsAfterFinished`")
    })
}

impl Latest {
    fn take(&mut self, version: Result<Desired, Vec<Diagnostic>>, health: &Health) {
        self.errors.clear();
        match version {
            Ok(desired) => {
                info!(objects = desired.objects.len(), "input read");
                health.objects.set(desired.objects.len() as i64);
                self.desired = Some(Arc::new(desired));
            }
            Err(found) => {
                self.errors.extend(found.into_iter().filter(|it| it.severity == Severity::Error).take(MOST_TOLD));
                for it in &self.errors {
                    error!(code = it.code, error = it.to_string(), hint = it.hint, "input passed over");
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::render;
    use crate::input::Source;
    use crate::model::Options;

    #[test]
    fn a_job_with_a_ttl_is_refused() {
        let with = |spec: &str| {
            let job = format!("{{apiVersion: batch/v1, kind: Job, metadata: {{name: a}}, spec: {{{spec}}}}}");
            desired(render([Source::new("job", job)], &Options::default()).unwrap()).err()
        };
        assert!(with("backoffLimit: 0").is_none());
        assert!(with("ttlSecondsAfterFinished: 0").unwrap()[0].message.contains("would run again"));
    }
}
