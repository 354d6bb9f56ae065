//! Gives one object its write, if it needs one.

use super::{Deadline, Event, REPLICAS, REPLICAS_MANAGER, Run, Write, Writes, being_deleted, partition};
use crate::cluster::client::{ApiObject, ApplyOptions, Class, Error, MANAGER};
use crate::cluster::set::{DesiredObject, Owned};

/// A second call for the same object does nothing.
pub(crate) async fn begin(run: Run<'_>, writes: &Writes<'_>, wanted: &DesiredObject) -> Result<(), Error> {
    let live = writes.live.objects.get(&wanted.id).filter(|_| !wanted.is_shared());
    // A run that ended as it replaced a Job has left the old one on its way out.
    let is_replaced = writes.get(&wanted.id).is_some_and(|write| write.may_be_recreated);
    live.filter(|_| !is_replaced).and_then(being_deleted).map_or(Ok(()), Err)?;
    if !writes.take_turn(&wanted.id) {
        return Ok(());
    }
    let predecessor = run.predecessor.filter(|_| wanted.id.is_workload());
    if let Some(write) = writes.get(&wanted.id) {
        if let Some(predecessor) = predecessor {
            predecessor.before_write(wanted).await?;
        }
        let deadline = Deadline::new(run);
        // A CRD of the input takes a moment to be served.
        while let Err(error) = send(run, write).await {
            if error.class != Class::Unserved || !deadline.pause().await? {
                return Err(error);
            }
        }
        run.journal.event(Event::Done(&wanted.id, write.action));
    }
    match predecessor {
        Some(predecessor) => predecessor.after_write(wanted).await,
        None => Ok(()),
    }
}

async fn send(run: Run<'_>, write: &Write<'_>) -> Result<(), Error> {
    let wanted = write.wanted;
    // Its turn may come long after the plan was made.
    let is_read_again = wanted.is_shared() || (wanted.id.is_workload() && write.live.is_some());
    let live = if is_read_again { run.connection.get(&wanted.id).await? } else { None };
    if let Some(live) = &live {
        if write.may_be_recreated
            && (write.runs_again || live.is_being_deleted() || !write.is_taken_in_place(run).await?)
        {
            delete(run, live).await?;
        }
        // A field that its only owner lets go of falls to its default, which for `replicas` is 1.
        let lets_go = wanted.spec.replicas.is_none() && Owned::of(live, MANAGER).has(&REPLICAS);
        if write.is_autoscaled && lets_go && !live.is_suspended() {
            let options = ApplyOptions { manager: REPLICAS_MANAGER, ..ApplyOptions::PLAIN };
            write.send_field(run, &REPLICAS, live.replicas(), options).await?;
        }
    }
    if partition::is_used_for(wanted) {
        partition::hold(run, write, live.as_ref()).await
    } else {
        write.send_without_ttl(run, live.as_ref()).await
    }
}

/// Its pod must not work on beside that of its successor.
pub(super) async fn delete(run: Run<'_>, old: &ApiObject) -> Result<(), Error> {
    run.connection.deleting_in_foreground().delete(&old.id, &old.metadata.uid, false).await?;
    match Deadline::new(run).until_gone(old).await? {
        Some(_) => Err(Error::raced(format!("{} is still being deleted", old.id))),
        None => Ok(()),
    }
}
