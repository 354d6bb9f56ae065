//! Has the server check each write before any is made, so that one bad object changes nothing.

use std::collections::HashSet;

use futures::{StreamExt as _, stream};
use kube::core::Status;

use super::minting::{MissingByNamespace, MissingSecrets};
use super::pod_security;
use crate::cluster::client::refusal::is_transient;
use crate::cluster::client::{ApplyOptions, Class, Error};
use crate::cluster::rollout::{Run, Write, Writes, disks, refused, tell_warnings};
use crate::cluster::set::DesiredObject;
use crate::diagnostic::codes;
use crate::input::Node;
use crate::k8s::Id;

const AT_ONCE: usize = 8;
/// Every cluster has it.
const STAND_IN_NAMESPACE: &str = "default";

pub(super) async fn check(run: Run<'_>, writes: &Writes<'_>, missing: &MissingByNamespace) -> Result<(), Vec<Error>> {
    let in_order = run.desired.objects.iter().filter_map(|wanted| writes.get(&wanted.id));
    let (mut tries, mut outcomes) =
        (stream::iter(in_order).map(|it| try_write(run, writes, it)).buffered(AT_ONCE), Vec::new());
    while let Some(outcome) = tries.next().await {
        match outcome {
            // Each of the others would wait as long.
            Err(error) if error.diagnostic.code == codes::UNREACHABLE.name => return Err(error.into()),
            outcome => outcomes.push(outcome),
        }
    }
    outcomes.push(disks::check(run.connection, &writes.growing()).await);
    for secrets in missing.values() {
        let MissingSecrets::Minted(secrets) = secrets else { continue };
        for secret in secrets {
            outcomes.push(try_creation(run, writes, secret, secret.tree.clone()).await);
        }
    }
    for (id, warning) in tell_warnings(run) {
        if let Some(write) = writes.get(&id).filter(|_| !writes.creates_namespace_of(&id)) {
            outcomes.push(pod_security::check(run, write, &warning).await);
        }
    }
    // A kind that is not served has its CRD in the input, or the plan would have been refused.
    let errors = outcomes.into_iter().filter_map(Result::err).filter(|error| error.class != Class::Unserved);
    // A namespace that is missing is one mistake, however many objects it has.
    let mut told = HashSet::new();
    Error::unless_none(errors.filter(|error| told.insert(error.to_string())))
}

async fn try_write(run: Run<'_>, writes: &Writes<'_>, write: &Write<'_>) -> Result<(), Error> {
    let (wanted, mut object) = (write.wanted, write.object(run, write.live));
    // `adopt` switches to it by a patch of its own, which has not been made yet.
    if run.settings.takes_over && wanted.is_on_delete() {
        object.remove(&["spec"], &["updateStrategy"]);
    }
    if write.may_be_recreated || !write.growing.is_empty() || writes.creates_namespace_of(&wanted.id) {
        return try_creation(run, writes, wanted, object).await;
    }
    match run.connection.apply(&wanted.id, &object, ApplyOptions { dry_run: true, ..write.options(run) }).await? {
        // To see that a binding grants no more than we have, the server reads its Role.
        Err(status) if status.code == 404 && role_of(wanted).is_some_and(|role| writes.creates(&role)) => Ok(()),
        answer => answer.map(drop).map_err(|status| refused(run.desired, wanted, &status)),
    }
}

/// An object whose namespace is yet to be made is tried in another, where only its own faults count.
async fn try_creation(
    run: Run<'_>,
    writes: &Writes<'_>,
    wanted: &DesiredObject,
    mut object: Node,
) -> Result<(), Error> {
    let (mut id, is_elsewhere) = (wanted.id.clone(), writes.creates_namespace_of(&wanted.id));
    if is_elsewhere {
        id.namespace = STAND_IN_NAMESPACE.into();
        *object.reach(&["metadata", "namespace"]) = STAND_IN_NAMESPACE.into();
    }
    let counts = |status: &Status| match status.code {
        409 => false,
        400 | 413 | 422 => true,
        _ => !is_elsewhere || is_transient(status),
    };
    match run.connection.create(&id, &object, true).await? {
        Err(status) if counts(&status) => Err(refused(run.desired, wanted, &status)),
        _ => Ok(()),
    }
}

fn role_of(binding: &DesiredObject) -> Option<Id> {
    let (kind, name) = binding.tree["roleRef"]["kind"].text().zip(binding.tree["roleRef"]["name"].text())?;
    Some(Id::new(&binding.id.group, kind, if kind == "Role" { &binding.id.namespace } else { "" }, name))
}
