//! A plan to what the server would reject of it, by a dry run of each write. So one bad object
//! changes nothing.

use std::collections::BTreeMap;

use futures::{StreamExt as _, stream};
use kube::core::Status;
use serde_json::Value;

use super::apply::Run;
use super::desired::{Wanted, put};
use super::drift::remove;
use super::error::{Class, is_passing};
use super::minting::Lack;
use super::plan::Write;
use super::write::{Manner, refusal};
use super::{Action, Error, Id};

/// Each holds its object as a tree until it is answered.
const AT_ONCE: usize = 8;
/// Every cluster has it.
const STAND_IN_NAMESPACE: &str = "default";

impl Run<'_> {
    pub(super) async fn rehearse(&self, lacks: &BTreeMap<String, Lack>) -> Result<(), Vec<Error>> {
        let in_order = self.desired.objects.iter().filter_map(|wanted| self.plan.writes.get(&wanted.id));
        let mut outcomes: Vec<_> =
            stream::iter(in_order).map(|it| self.try_write(it)).buffered(AT_ONCE).collect().await;
        for lack in lacks.values() {
            let Lack::Minted(secrets) = lack else { continue };
            for secret in secrets {
                outcomes.push(self.try_creation(secret, secret.json()).await);
            }
        }
        let errors: Vec<Error> = outcomes.into_iter().filter_map(Result::err).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    async fn try_write(&self, write: &Write<'_>) -> Result<(), Error> {
        let (wanted, mut object) = (write.wanted, write.object(self.set, write.live));
        // `adopt` switches to it by a patch of its own, which has not been made yet.
        if self.settings.takes_over && object["spec"]["updateStrategy"]["type"] == "OnDelete" {
            remove(&mut object, "/spec", &["updateStrategy"]);
        }
        let outcome = if write.is_recreated || self.lacks_namespace(&wanted.id) {
            self.try_creation(wanted, object).await
        } else {
            let manner = Manner { dry_run: true, ..write.manner(self.settings) };
            match self.connection.apply(&wanted.id, &object, manner).await {
                Ok(Err(status)) if !self.awaits_role(&status, wanted, &object) => {
                    Err(refusal(&status, wanted, self.desired))
                }
                outcome => outcome.map(drop),
            }
        };
        // Its CRD is in the input, or the plan would have been refused.
        outcome.or_else(|error| if error.class == Class::Unserved { Ok(()) } else { Err(error) })
    }

    /// An object whose namespace is yet to be made is tried in another, where only its own faults count.
    async fn try_creation(&self, wanted: &Wanted, mut object: Value) -> Result<(), Error> {
        let (mut id, is_elsewhere) = (wanted.id.clone(), self.lacks_namespace(&wanted.id));
        if is_elsewhere {
            id.namespace = STAND_IN_NAMESPACE.into();
            put(&mut object, &["metadata", "namespace"], STAND_IN_NAMESPACE.into());
        }
        let counts = |status: &Status| match status.code {
            409 => false,
            400 | 413 | 422 => true,
            _ => !is_elsewhere || is_passing(status),
        };
        match self.connection.create(&id, &object, Manner { dry_run: true, ..Manner::PLAIN }).await? {
            Err(status) if counts(&status) => Err(refusal(&status, wanted, self.desired)),
            _ => Ok(()),
        }
    }

    pub(super) fn lacks_namespace(&self, id: &Id) -> bool {
        self.creates(&Id::new("", "Namespace", "", &id.namespace))
    }

    /// To see that a binding grants no more than we have, the server reads its Role.
    fn awaits_role(&self, status: &Status, binding: &Wanted, object: &Value) -> bool {
        let (Some(kind), Some(name)) = (object["roleRef"]["kind"].as_str(), object["roleRef"]["name"].as_str()) else {
            return false;
        };
        let namespace = if kind == "Role" { &binding.id.namespace } else { "" };
        status.code == 404 && self.creates(&Id::new(&binding.id.group, kind, namespace, name))
    }

    fn creates(&self, id: &Id) -> bool {
        self.plan.writes.get(id).is_some_and(|write| write.action == Action::Created)
    }
}
