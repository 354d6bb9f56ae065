//! Reports how each component of a set stands. It only reads, so a role that may `get` and `list` will do.

mod certificates;
mod state;
mod table;

use std::time::SystemTime;

use futures::future::join_all;
use serde::Serialize;

use super::apply::prune;
use super::client::{Class, Connection, Error};
use super::rollout::blame::{Fault, fault_of};
use super::rollout::readiness::{readiness_for, scaled_down};
use super::rollout::stands_by;
use super::set::{Desired, Live, Set};
use crate::k8s::Id;
use crate::render::graph::Stage;
use certificates::Certificate;
use state::State;

/// The version of the JSON form.
const FORMAT: u32 = 1;

/// It holds no secret, and serialises to the documented JSON.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Report {
    format: u32,
    /// Whether every component is.
    ready: bool,
    components: Vec<Component>,
    /// Those that are near their end, or past it.
    certificates: Vec<Certificate>,
    /// Why the Secrets could not be read, if so.
    secrets_unread: Option<String>,
}

/// A workload, or any other object that is not as it should be.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Component {
    namespace: String,
    /// `KIND/NAME` of the custom resource.
    resource: Option<String>,
    /// `KIND/NAME`
    object: String,
    step: Option<String>,
    state: State,
    /// The step that holds it up.
    blocked_on: Option<String>,
    detail: String,
    /// What keeps its pods from being ready, which the detail has in words.
    cause: Option<Fault>,
}

impl Component {
    fn new(id: &Id, stage: Option<&Stage>, state: State, detail: String) -> Component {
        let (resource, step) = (stage.and_then(|it| it.owner.clone()), stage.map(|it| it.name.clone()));
        Component {
            namespace: id.namespace.to_string(),
            resource,
            object: id.title(),
            step,
            state,
            blocked_on: None,
            detail,
            cause: None,
        }
    }
}

pub(crate) async fn status(
    connection: &Connection,
    set: &Set,
    desired: &Desired,
    now: SystemTime,
) -> Result<Report, Error> {
    let live = &Live::read(connection, set, desired).await?;
    let mut components = of_stages(connection, set, desired, live).await;
    for (object, _) in prune::classify_leftovers(set, desired, live).going {
        let (state, detail) = match desired.gates.iter().any(|gate| gate.id == object.id) {
            true => (State::Blocked, "this health check is blocking a restart, and its log says why"),
            false => (State::Drifted, "it is no longer in the input, and has not been pruned"),
        };
        components.push(Component::new(&object.id, None, state, detail.to_owned()));
    }

    let (certificates, secrets_unread) = match connection.find(&certificates::secrets_of(desired)).await {
        Ok(secrets) => {
            let needed = desired.secrets.absent().map(|(namespace, name)| Id::new("", "Secret", namespace, name));
            let missing = needed.filter(|id| !secrets.contains_key(id));
            let detail = "neither the input nor the cluster has it";
            components.extend(missing.map(|id| Component::new(&id, None, State::Missing, detail.to_owned())));
            (secrets.values().flat_map(|secret| certificates::near_expiry(secret, now)).collect(), None)
        }
        Err(error) if error.class == Class::Refused => (Vec::new(), Some(error.diagnostic.message)),
        Err(error) => return Err(error),
    };
    components.sort_by(|one, other| (&one.namespace, &one.resource).cmp(&(&other.namespace, &other.resource)));
    let ready = components.iter().all(|component| component.state == State::Ready);
    Ok(Report { format: FORMAT, ready, components, certificates, secrets_unread })
}

/// In the order of the stages.
async fn of_stages(connection: &Connection, set: &Set, desired: &Desired, live: &Live) -> Vec<Component> {
    let mut components = Vec::new();
    // For each stage, the first workload up to and in it that an apply would wait for.
    let mut holdups: Vec<Option<(&Stage, &Id)>> = Vec::new();
    for stage in &desired.stages {
        let earlier = stage.after.iter().find_map(|&index| holdups[index]);
        let mut holdup = earlier;
        for wanted in desired.objects_of(stage) {
            let found = live.objects.get(&wanted.id);
            let (mut state, mut detail, is_due) = state::of(wanted, found, set);
            if let Some(workload) = found.filter(|_| state.is_awaited())
                && let Ok(true) = stands_by(connection, desired, workload, stage).await
            {
                (state, detail) = (State::Ready, "it is on standby, and only the leader's pod is Ready".to_owned());
            }
            let mut component = Component::new(&wanted.id, Some(stage), state, detail);
            if let Some((stage, workload)) = earlier.filter(|_| is_due) {
                component.state = State::Blocked;
                component.blocked_on = Some(stage.name.clone());
                component.detail = format!("on step `{}`, where {} is not ready", stage.name, workload.title());
            }
            if state.is_awaited() {
                holdup.get_or_insert((stage, &wanted.id));
            }
            if state != State::Ready || wanted.id.is_workload() || wanted.facts.is_some() {
                // One that has drifted or awaits a change may be down as well.
                let down = found.filter(|live| state != State::Ready && readiness_for(wanted, live).is_down());
                if let Some(scaled) =
                    down.and_then(|live| scaled_down(wanted, live)).filter(|it| *it != component.detail)
                {
                    component.detail = format!("{}; {scaled}", component.detail);
                }
                components.push((component, down));
            }
        }
        holdups.push(holdup);
    }
    let blamed = components.into_iter().map(async |(mut component, down)| {
        if let Some(workload) = down
            && let Some(fault) = fault_of(connection, desired, workload).await
        {
            component.detail = format!("{}; {fault}", component.detail);
            component.cause = Some(fault);
        }
        component
    });
    join_all(blamed).await
}
