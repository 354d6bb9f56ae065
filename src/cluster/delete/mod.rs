//! Removes a set: each step once the pods of the later ones have gone. It keeps what an apply never prunes.

use std::collections::BTreeSet;

use super::apply::prune::{self, Leftovers};
use super::client::{ApiObject, Class, Connection, Error};
use super::rollout::{Action, Deadline, Event, Journal, Lock, Observer, Outcome, Run, Settings};
use super::set::{Desired, Live, Set};
use crate::diagnostic::{codes, quoted, visible};
use crate::k8s::Id;
use crate::model::annotations::{self, ARGO_WAVE};

pub(crate) async fn delete(
    connection: &Connection,
    set: &Set,
    given: Desired,
    settings: &Settings,
    observer: &dyn Observer,
) -> Outcome {
    let stated = |it: &ApiObject| Some((it.id.namespace.to_string(), it.facts.as_ref()?.owner.clone()));
    let owners: BTreeSet<(String, String)> = given.objects.iter().filter_map(|it| stated(it)).collect();
    let (connection, journal) =
        (&connection.within(settings.timeout).deleting_in_foreground(), &Journal::new(observer));
    let run = Run { connection, set, desired: &given.emptied(), settings, journal, predecessor: None };
    let remove = async |run: Run<'_>| {
        let live = Live::read(run.connection, set, run.desired).await?;
        let others: BTreeSet<_> = live.objects.values().filter_map(stated).filter(|it| !owners.contains(it)).collect();
        Error::unless_none(others.into_iter().map(|(namespace, owner)| {
            let message =
                format!("the set also has {} in {}, which the input lacks", quoted(&owner), visible(&namespace));
            Error::refused(
                codes::FOREIGN_OBJECT,
                message,
                "give the whole input; to remove one cluster, take it out of the input and run `apply`",
            )
        }))?;
        Ok(remove(run, &live).await?)
    };
    let outcome = async {
        connection.get(&set.parent()).await?.ok_or_else(|| unknown(set))?;
        Lock::new(run).with(remove).await?;
        match delete_record(run, &set.lease()).await {
            // Taking the Lease needs no right to delete it.
            Err(error) if error.class == Class::Refused => journal.event(Event::Done(&set.lease(), Action::Left)),
            outcome => outcome?,
        }
        Ok(())
    };
    journal.finish(outcome.await)
}

fn unknown(set: &Set) -> Error {
    let message = format!("there is no set {} in {}", quoted(&set.name), visible(&set.namespace));
    Error::refused(codes::NO_OBJECTS, message, "check `--name` and `-n`; it may have been deleted already")
}

async fn remove(run: Run<'_>, live: &Live) -> Result<(), Error> {
    let Run { set, desired, journal, .. } = run;
    let going = prune::classify_leftovers(set, desired, live).going;
    outside(run, live).await?.iter().for_each(|id| journal.event(Event::Done(id, Action::Left)));
    if run.settings.dry_run {
        going.iter().for_each(|(object, action)| journal.event(Event::Done(&object.id, *action)));
        return Ok(());
    }
    // An earlier run may have ended while it waited for these.
    for workload in live.leftovers(set, desired).filter(|it| it.id.has_pods() && it.is_being_deleted()) {
        await_pods(run, workload).await?;
    }
    let step = |(object, action): &(&ApiObject, Action)| (*action, annotations::wave(object.annotation(ARGO_WAVE)));
    for going in going.chunk_by(|one, other| step(one) == step(other)) {
        prune::all(run, &Leftovers { going: going.to_vec(), staying: Vec::new() }).await?;
        for (workload, _) in going.iter().filter(|(it, action)| *action == Action::Pruned && it.id.has_pods()) {
            await_pods(run, workload).await?;
        }
    }
    delete_record(run, &set.parent()).await
}

async fn delete_record(Run { connection, settings, .. }: Run<'_>, id: &Id) -> Result<(), Error> {
    // Another run may have taken the Lease as soon as it was free.
    match connection.get(id).await?.filter(|it| !settings.dry_run && it.tree["spec"]["holderIdentity"].is_null()) {
        Some(object) => connection.delete(id, &object.metadata.uid, false).await,
        None => Ok(()),
    }
}

/// What stays and was never a member: the Secrets that were minted in the cluster, and the StatefulSets' claims.
async fn outside(run: Run<'_>, live: &Live) -> Result<BTreeSet<Id>, Error> {
    let needed =
        Vec::from_iter(run.desired.secrets.needed().map(|(namespace, name)| Id::new("", "Secret", namespace, name)));
    let mut found: BTreeSet<Id> = run.connection.find(&needed).await?.into_keys().collect();
    for workload in live.objects.values().filter(|it| !it.spec.volume_claim_templates.is_empty()) {
        let claims =
            run.connection.list("", "PersistentVolumeClaim", &workload.id.namespace, &selector(workload)).await?;
        found.extend(claims.into_iter().map(|claim| claim.id));
    }
    found.retain(|id| !live.objects.contains_key(id));
    Ok(found)
}

fn selector(workload: &ApiObject) -> String {
    Vec::from_iter(workload.spec.selector.match_labels.iter().map(|(key, value)| format!("{key}={value}"))).join(",")
}

async fn await_pods(run: Run<'_>, workload: &ApiObject) -> Result<(), Error> {
    let Some(ApiObject { id, .. }) = Deadline::new(run).until_gone(workload).await? else { return Ok(()) };
    let message = format!("the pods of {id} have not terminated");
    Err(Error::new(
        Class::NotReady,
        codes::NOT_READY,
        message,
        "check their finalizers and their nodes, and run it again",
    ))
}
