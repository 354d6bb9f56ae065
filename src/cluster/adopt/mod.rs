//! A cluster that an operator runs to one that a set holds.
//!
//! It looks at what is there (`survey`), finds every reason not to go on (`refusals`, `preview`, `operator`),
//! frees the objects (`release`) and applies them, while bare pods give way (`pods`). It keeps no record of its
//! own: each run works out from the cluster what is left to do. What differs between operators is their
//! [`Takeover`](crate::model::Takeover).

mod claims;
mod guard;
mod managers;
mod operator;
mod plan;
mod pods;
mod preview;
mod refusals;
mod release;
mod survey;

pub(super) use guard::unadopted;

use super::{Connection, Desired, Error, Event, Observer, Outcome, Set, Settings, apply};
use pods::GivingWay;
use release::Release;
use survey::Survey;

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
    let survey = &match Survey::read(connection, desired).await {
        Ok(survey) => survey,
        Err(error) => return Outcome { errors: vec![error], ..Outcome::default() },
    };
    let adoption = Adoption {
        connection,
        set,
        settings,
        goal,
        survey,
        observer: GivingWay::new(connection, survey, settings, observer),
    };
    let outcome = adoption.run().await.unwrap_or_else(|errors| Outcome { errors, ..Outcome::default() });
    Outcome { done: adoption.observer.done.take(), ..outcome }
}

struct Adoption<'a> {
    connection: &'a Connection,
    set: &'a Set,
    settings: &'a Settings,
    goal: Goal,
    survey: &'a Survey<'a>,
    observer: GivingWay<'a>,
}

impl Adoption<'_> {
    async fn run(&self) -> Result<Outcome, Vec<Error>> {
        let Adoption { connection, set, settings, goal, survey, ref observer } = *self;
        let one = |error| vec![error];
        refusals::nothing_to_adopt(survey).map_or(Ok(()), Err).map_err(one)?;
        let release = Release::new(survey, goal);
        observer.event(Event::Planned(&plan::text(survey, &release, goal)));

        let mut errors = refusals::find(survey, settings);
        let mut foretold = Vec::new();
        if errors.is_empty() {
            let outcome = self.preview(&release).await;
            (foretold, errors) = (outcome.done, outcome.errors);
            let estates = survey.estates.iter().filter(|_| goal == Goal::Adopted);
            errors.extend(estates.flat_map(|estate| refusals::lost_with_pods(estate, settings)));
        }
        // Asking the operator is a write, so that waits until nothing else stands in the way.
        let may_ask = errors.is_empty() && !settings.dry_run;
        errors.extend(operator::check(connection, survey, settings, may_ask, observer).await.err());
        if !errors.is_empty() {
            return Err(errors);
        }
        release.rehearse(connection).await.map_err(one)?;
        if settings.dry_run {
            let applied = foretold.into_iter().filter(|_| goal == Goal::Adopted);
            let pods = observer.foretell().filter(|_| goal == Goal::Adopted);
            release.foretell().chain(applied).chain(pods).for_each(|(id, it)| observer.event(Event::Done(&id, it)));
            return Ok(Outcome::default());
        }

        release.run(connection, settings.timeout, observer).await.map_err(one)?;
        if goal == Goal::Released {
            return Ok(Outcome::default());
        }
        let mut outcome = apply(connection, set, survey.desired, settings, observer).await;
        if outcome.errors.is_empty() {
            outcome.errors.extend(observer.delete_the_rest().await.err());
        }
        Ok(outcome)
    }
}
