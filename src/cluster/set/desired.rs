//! Turns a render into the objects that a set should have.

use std::collections::HashMap;
use std::ops::Deref;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest, Sha256};

use super::{PART_OF, Set};
use crate::api::Rendered;
use crate::cluster::client::{ApiObject, Error};
use crate::diagnostic::codes;
use crate::input::{Data, Entry, Node, Value};
use crate::k8s::{Id, items};
use crate::model::annotations::{APPLIED, ROLLING};
use crate::model::{Declared, Procedure};
use crate::render::graph::{Placement, Stage, Waves, stages};
use crate::render::procedures::{STATE, STATE_BEFORE, is_record, pods_in};
use crate::render::{Item, guard, reads};
use crate::secrets::Secrets;

pub(crate) struct Desired {
    /// They are in the order to apply them in.
    pub objects: Vec<DesiredObject>,
    pub stages: Vec<Stage>,
    /// These Jobs are in no stage. A rollout knows when a member is about to restart, and runs one then.
    pub gates: Vec<DesiredObject>,
    pub secrets: Secrets,
    /// The custom resources that they were made from.
    pub resources: Vec<Declared>,
    index: HashMap<Id, usize>,
}

pub(crate) struct DesiredObject {
    object: ApiObject,
    pub placement: Placement,
    /// The count below which it is not ready. It is 0 for a kind that has no `replicas`.
    pub fewest_replicas: i64,
    /// It covers all that is not compared by value, and is stored on the live object.
    pub digest: String,
}

impl Desired {
    /// Refuses what only another tool can apply.
    pub fn new(mut rendered: Rendered) -> Result<Desired, Vec<Error>> {
        // An apply makes the guard's comparison itself, and does the work of offprint's other Jobs.
        rendered.items.retain(|item| match Procedure::of(&item.tree) {
            Some(Procedure::Gate) => !is_record(&item.tree),
            Some(other) => !Procedure::OF_KUBERNETES.contains(&other),
            None => !guard::is_part(&item.tree),
        });
        let is_gate =
            |item: &mut Item| item.id.is("batch", "Job") && Procedure::of(&item.tree) == Some(Procedure::Gate);
        let gates = rendered.items.extract_if(.., is_gate).map(DesiredObject::gate).collect::<Result<Vec<_>, _>>()?;
        Ok(Desired { gates, ..Desired::as_printed(rendered)? })
    }

    /// What another tool would apply, every Job included.
    pub fn as_printed(rendered: Rendered) -> Result<Desired, Vec<Error>> {
        Error::unless_none(rendered.items.iter().filter_map(unusable))?;
        // Secrets are minted with the configuration.
        let stages = stages(&rendered.items, Waves::Patched, rendered.secrets.needed().map(|(namespace, _)| namespace));
        let mut objects = rendered.items.into_iter().map(DesiredObject::new).collect::<Result<Vec<_>, _>>()?;
        let index: HashMap<Id, usize> = objects.iter().enumerate().map(|(index, it)| (it.id.clone(), index)).collect();
        let scaled = objects.iter().filter_map(|it| Some((*index.get(&it.scale_target()?)?, may_reach_zero(it))));
        for (target, may_reach_zero) in Vec::from_iter(scaled) {
            objects[target].fewest_replicas = objects[target].fewest_replicas.min(i64::from(!may_reach_zero));
        }
        let Rendered { secrets, resources, .. } = rendered;
        Ok(Desired { objects, stages, gates: Vec::new(), secrets, resources, index })
    }

    /// Returns it with no object. It still knows which Secrets its clusters depend on.
    pub fn emptied(self) -> Desired {
        Desired { objects: Vec::new(), stages: Vec::new(), gates: Vec::new(), index: HashMap::new(), ..self }
    }

    pub fn get(&self, id: &Id) -> Option<&DesiredObject> {
        self.index.get(id).map(|&index| &self.objects[index])
    }

    pub fn gate_before(&self, workload: &Id) -> Option<&DesiredObject> {
        let mut gates = self.gates.iter().filter(|gate| gate.id.namespace == workload.namespace);
        gates.find(|gate| workload.group == "apps" && pods_in(&gate.tree).any(|(name, _)| name == workload.name))
    }

    pub fn objects_of<'s>(&'s self, stage: &'s Stage) -> impl Iterator<Item = &'s DesiredObject> {
        stage.items.iter().map(|&index| &self.objects[index])
    }

    /// Whether it is a Secret that pods need, and that an operator would generate.
    pub fn needs(&self, id: &Id) -> bool {
        id.is("", "Secret") && self.secrets.is_needed(&id.namespace, &id.name)
    }

    /// Those that get the set's label. An object that other sets may need too is a member of none.
    pub fn members(&self) -> impl Iterator<Item = &Id> {
        self.objects.iter().chain(&self.gates).filter(|wanted| !wanted.is_shared()).map(|wanted| &wanted.id)
    }
}

fn unusable(item: &Item) -> Option<Error> {
    if item.needs_decrypting() {
        let message = format!("{} is encrypted, and applying it would store the ciphertext", item.title());
        let hint = "pipe it through `sops --decrypt`, and read it from `-`";
        return Some(Error::refused(codes::ENCRYPTED, message, hint));
    }
    item.is_unnamed().then(|| {
        let message = format!("{} has only a `generateName`, so no later run could find it", item.title());
        Error::refused(codes::MISSING_FIELD, message, "give it a `name`")
    })
}

/// KEDA scales to 0 unless it is told not to, and Kubernetes only when it is told to.
fn may_reach_zero(autoscaler: &ApiObject) -> bool {
    match autoscaler.id.kind.as_str() {
        "ScaledObject" => autoscaler.spec.min_replica_count == 0 || autoscaler.spec.idle_replica_count == Some(0),
        _ => autoscaler.spec.min_replicas == Some(0),
    }
}

impl DesiredObject {
    /// Whether it is a Job that Kubernetes deletes once it has ended.
    pub fn has_ttl(&self) -> bool {
        self.spec.ttl_seconds_after_finished.is_some()
    }

    pub fn new(Item { id, mut tree, placement, .. }: Item) -> Result<DesiredObject, Error> {
        // The server moves `stringData` into `data`, where nobody owns it, and so no later apply would remove a key.
        if id.is("", "Secret") && tree.get("stringData").is_some() {
            let values = Data::values_in(&tree, "", "Secret").into_iter();
            let data = values.map(|(key, value)| Entry::new(key, STANDARD.encode(value).as_str().into())).collect();
            tree.remove(&[], &["stringData"]);
            *tree.reach(&["data"]) = Value::map(data).into();
        }
        // An export of a live object has them.
        tree.remove(&["metadata", "annotations"], &[APPLIED, ROLLING]);

        // Guesses at a password could be tested against a digest of it, and other sets add subjects.
        let mut digested = tree.clone();
        if id.is("", "Secret") {
            let keys = tree["data"].entries().iter().map(|entry| entry.key.as_str().into());
            *digested.reach(&["data"]) = Value::list(keys.collect()).into();
        } else if placement.is_shared() {
            *digested.reach(&["subjects"]) = Value::Null.into();
        }
        let digest =
            hex::encode(&Sha256::digest(serde_json::to_vec(&digested).expect("a tree has a form in JSON"))[..16]);

        let has_replicas = id.is("apps", "StatefulSet") || id.is("apps", "Deployment");
        let object = ApiObject { id, ..ApiObject::parse(tree)? };
        let fewest_replicas = if has_replicas { object.spec.replicas.unwrap_or(1) } else { 0 };
        Ok(DesiredObject { object, placement, fewest_replicas, digest })
    }

    /// With no state to compare, it looks at the cluster whenever it is run.
    fn gate(mut item: Item) -> Result<DesiredObject, Error> {
        let containers = item.tree.reach(&["spec", "template", "spec", "containers"]).items_mut();
        for variable in containers.iter_mut().flat_map(|it| it.reach(&["env"]).items_mut()) {
            if matches!(variable["name"].text(), Some(STATE | STATE_BEFORE)) {
                variable.remove(&[], &["value", "valueFrom"]);
            }
        }
        DesiredObject::new(item)
    }

    pub fn is_procedure_job(&self) -> bool {
        self.id.is("batch", "Job") && Procedure::of(&self.tree).is_some()
    }

    pub fn is_shared(&self) -> bool {
        self.placement.is_shared()
    }

    /// Returns it as it is sent, with the digest and the set's label.
    pub fn marked(&self, set: &Set) -> Node {
        let mut tree = self.tree.clone();
        *tree.reach(&["metadata", "annotations", APPLIED]) = self.digest.as_str().into();
        if !self.is_shared() {
            *tree.reach(&["metadata", "labels", PART_OF]) = set.id().as_str().into();
        }
        tree
    }

    /// Whether this is the input that `live` was last applied from.
    pub fn is_applied_to(&self, live: &ApiObject) -> bool {
        live.annotation(APPLIED) == Some(&self.digest)
    }
}

impl Deref for DesiredObject {
    type Target = ApiObject;

    fn deref(&self) -> &ApiObject {
        &self.object
    }
}

/// The ConfigMaps, Secrets and account without which the object's pods cannot start.
pub(crate) fn used_by(object: &ApiObject) -> Vec<Id> {
    let Some(pod) = &object.pod else { return Vec::new() };
    let read = reads::reads(pod).into_iter().filter(|read| !read.optional).map(|read| (read.store.kind(), read.name));
    let pulls = items(&pod.image_pull_secrets).iter().map(|secret| ("Secret", secret.name.as_str()));
    let account = pod.service_account_name.as_deref().map(|name| ("ServiceAccount", name));
    // Charts print an empty name for what is not set.
    read.chain(pulls)
        .chain(account)
        .filter(|(_, name)| !name.is_empty())
        .map(|(kind, name)| object.id.beside("", kind, name))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::parse_text;

    #[test]
    fn a_pod_uses_nothing_that_has_no_name() {
        let spec = "{containers: [], serviceAccountName: '', imagePullSecrets: [{name: ''}, {name: pull}]}";
        let pod = parse_text(&format!("{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, spec: {spec}}}")).unwrap();
        assert_eq!(used_by(&ApiObject::parse(pod).unwrap()), [Id::new("", "Secret", "", "pull")]);
    }
}
