//! Takes a running cluster from its operator.
//!
//! It surveys what is there, finds every reason not to go on (`refusals`, `preview`, `operator`), frees the objects
//! (`release`) and applies them, while bare pods give way (`pods`). It keeps no record of its own: each run works out
//! from the cluster what is left to do. What differs between operators is their [`Takeover`](crate::model::Takeover).

mod claims;
mod managers;
mod operator;
mod plan;
mod pods;
mod preview;
mod refusals;
mod release;

use super::apply::read_and_apply;
use super::apply::survey::{Installation, Survey};
use super::client::{Connection, Error};
use super::rollout::{Action, Event, Journal, Lock, Observer, Outcome, Run, Settings};
use super::set::{Desired, Set};
use pods::BarePods;
use release::Release;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// The set holds the objects.
    Adopted,
    /// Nothing holds them, and another tool is to apply them.
    Released,
}

pub(crate) async fn adopt(
    connection: &Connection,
    set: &Set,
    desired: &Desired,
    settings: &Settings,
    goal: Goal,
    observer: &dyn Observer,
) -> Outcome {
    let settings = &Settings { takes_over: true, ..settings.clone() };
    // The preview shows the comparison, and the apply would show it again.
    let without_comparison = |event: Event<'_>| {
        if !matches!(event, Event::Compared(_)) {
            observer.event(event);
        }
    };
    let journal = &Journal::new(&without_comparison);
    let connection = &connection.within(settings.timeout);
    let run = Run { connection, set, desired, settings, journal, predecessor: None };
    journal.finish(Lock::new(run).with(async |run| take_over(run, goal, observer).await).await)
}

async fn take_over(run: Run<'_>, goal: Goal, observer: &dyn Observer) -> Result<(), Vec<Error>> {
    let survey = &Survey::read(run.connection, run.desired).await?;
    refusals::nothing_to_adopt(survey).map_or(Ok(()), Err)?;
    let release = Release::new(survey, goal);
    run.journal.event(Event::Planned(&plan::text(survey, &release, goal)));

    let (mut applied, mut errors) = (Vec::new(), refusals::find(run, survey));
    if errors.is_empty() {
        Outcome { done: applied, errors, .. } = preview::apply(run, survey, goal, observer).await;
        let installations = survey.installations.iter().filter(|_| goal == Goal::Adopted);
        errors.extend(installations.flat_map(|installation| refusals::lost_with_pods(installation, run.settings)));
    }
    // Asking the operator is a write, so that waits until nothing else stands in the way.
    let may_ask = errors.is_empty() && !run.settings.dry_run;
    errors.extend(operator::check(run, survey, may_ask).await.err());
    Error::unless_none(errors)?;
    release.dry_run(run.connection).await?;
    if run.settings.dry_run {
        let pods =
            survey.installations.iter().flat_map(Installation::replaced_pods).map(|pod| (pod.clone(), Action::Deleted));
        let later = applied.into_iter().chain(pods).filter(|_| goal == Goal::Adopted);
        release.actions().chain(later).for_each(|(id, action)| run.journal.event(Event::Done(&id, action)));
        return Ok(());
    }

    release.carry_out(run).await?;
    if goal == Goal::Adopted {
        let bare_pods = BarePods { run, survey };
        read_and_apply(Run { predecessor: Some(&bare_pods), ..run }).await?;
        bare_pods.delete_the_rest().await?;
    }
    Ok(())
}
