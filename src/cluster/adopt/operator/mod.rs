//! Tells whether an operator still reconciles a resource. No one sign covers every way to run an operator, so
//! there are three: a pod with its rights, its Lease being renewed, and its answer to a change.

mod access;
mod answer;
mod lease;

use std::collections::BTreeSet;

use futures::future::{join, try_join_all};

use crate::cluster::apply::survey::{Installation, Survey};
use crate::cluster::client::{Class, Error};
use crate::cluster::rollout::Run;
use crate::diagnostic::codes::OPERATOR_RUNNING;
use crate::k8s::Id;

const STOP_IT: &str = "scale the operator's Deployment to 0, and wait until its pods have gone";

/// A resource that is gone has no operator, whatever runs.
pub(super) async fn check(run: Run<'_>, survey: &Survey<'_>, may_ask: bool) -> Result<(), Error> {
    let served: Vec<&Installation<'_>> =
        survey.installations.iter().filter(|it| survey.found.contains_key(&it.id)).collect();
    let mut seen = BTreeSet::new();
    let suspects = served.iter().copied().filter(|it| !it.accepts(run.settings, OPERATOR_RUNNING.name));
    let suspects: Vec<&Installation<'_>> =
        suspects.filter(|it| seen.insert((&it.id.namespace, &it.id.group, &it.id.kind))).collect();
    for Installation { id, .. } in &suspects {
        let Some(kind) = run.connection.served(&id.group, &id.kind).await? else { continue };
        let pods = access::pods(run.connection, id, &kind.resource.plural).await;
        suspect(id, pods.map(|pods| pods.first().map(|pod| format!("{pod} runs with the right to write its status"))))?;
    }

    let leases = suspects.iter().map(|it| async move {
        let renewed = lease::renewed(run, it).await;
        suspect(&it.id, renewed.map(|lease| lease.map(|lease| format!("{lease} is being renewed"))))
    });
    let answers = served.iter().filter(|_| may_ask).map(|it| async move {
        if answer::rewrites_status(run, it, &survey.found[&it.id]).await? {
            let message = format!("an operator is reconciling {}: it has just rewritten the status", it.id);
            return Err(Error::refused(OPERATOR_RUNNING, message, STOP_IT));
        }
        Ok(())
    });
    let (leases, answers) = join(try_join_all(leases), try_join_all(answers)).await;
    answers.and(leases).map(drop)
}

/// A sign that may be of an operator for other clusters. Being forbidden to look counts as one.
fn suspect(resource: &Id, sign: Result<Option<String>, Error>) -> Result<(), Error> {
    let message = match sign {
        Ok(None) => return Ok(()),
        Ok(Some(sign)) => format!("an operator may be reconciling {resource}: {sign}"),
        Err(error) if error.class == Class::Refused => {
            format!("cannot tell whether an operator is reconciling {resource}: {}", error.diagnostic.message)
        }
        Err(error) => return Err(error),
    };
    let hint = format!("{STOP_IT}; if no operator manages this resource, add `--allow {}`", OPERATOR_RUNNING.name);
    Err(Error::refused(OPERATOR_RUNNING, message, hint))
}
