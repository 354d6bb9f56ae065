//! A render to the objects that a set should have. They are kept as text, since a watcher holds a
//! fleet of them for as long as it runs.

use std::collections::HashMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::inventory::PART_OF;
use super::{Error, Id, Set};
use crate::api::Rendered;
use crate::diagnostic::{Span, codes};
use crate::formats::hex;
use crate::input::{Data, Node};
use crate::model::annotations::{APPLIED, FACTS, ROLLING};
use crate::model::{Declared, Rule, Stated};
use crate::render::{Item, Secrets};

pub(crate) struct Desired {
    /// In the order to apply them in.
    pub objects: Vec<Wanted>,
    pub secrets: Secrets,
    /// The custom resources that they were made from.
    pub resources: Vec<Declared>,
    index: HashMap<Id, usize>,
}

pub(crate) struct Wanted {
    pub id: Id,
    pub api_version: String,
    pub wave: i32,
    /// Other sets may need it too, so it is a member of none.
    pub is_shared: bool,
    /// `None` for all but a workload that we generated.
    pub facts: Option<Stated>,
    /// The count below which it is not ready. It is 0 for a kind that has no `replicas`.
    pub(super) fewest_replicas: i64,
    /// Tells apart the custom resources that objects were generated from.
    pub(super) source: Option<Span>,
    /// Of all that is not compared by value.
    pub(super) digest: String,
    pub(super) text: Box<str>,
}

impl Desired {
    /// Refuses what only another tool can apply.
    pub fn new(rendered: Rendered) -> Result<Desired, Vec<Error>> {
        let errors: Vec<Error> = rendered.items.iter().filter_map(unusable).collect();
        if !errors.is_empty() {
            return Err(errors);
        }
        let mut objects: Vec<Wanted> = rendered.items.into_iter().map(|item| Wanted::new(&item)).collect();
        let index: HashMap<Id, usize> = objects.iter().enumerate().map(|(index, it)| (it.id.clone(), index)).collect();
        let scaled = objects.iter().filter_map(|it| Some((*index.get(&scale_target(&it.id, || it.json())?)?, it)));
        for (target, floor) in Vec::from_iter(scaled.map(|(target, it)| (target, i64::from(!may_reach_zero(it))))) {
            objects[target].fewest_replicas = objects[target].fewest_replicas.min(floor);
        }
        Ok(Desired { objects, secrets: rendered.secrets, resources: rendered.resources, index })
    }

    pub fn get(&self, id: &Id) -> Option<&Wanted> {
        self.index.get(id).map(|&index| &self.objects[index])
    }

    /// Whether it is a Secret that pods need, and that an operator would generate.
    pub(super) fn needs(&self, id: &Id) -> bool {
        id.is("", "Secret") && self.secrets.needed().any(|key| key == (&id.namespace, &id.name))
    }

    /// Those that get the set's label.
    pub(super) fn members(&self) -> impl Iterator<Item = &Id> {
        self.objects.iter().filter(|wanted| !wanted.is_shared).map(|wanted| &wanted.id)
    }
}

fn unusable(item: &Item) -> Option<Error> {
    if item.needs_decrypting() {
        let message = format!("{} is encrypted, and applying it would store the ciphertext", item.title());
        return Some(Error::refused(
            codes::ENCRYPTED,
            message,
            "pipe it through `sops --decrypt`, and read it from `-`",
        ));
    }
    item.is_unnamed().then(|| {
        let message = format!("{} has only a `generateName`, so no later run could find it", item.title());
        Error::refused(codes::MISSING_FIELD, message, "give it a `name`")
    })
}

impl Wanted {
    pub(super) fn new(item: &Item) -> Wanted {
        let (id, tree) = (Id::new(&item.group, &item.kind, &item.namespace, &item.name), item.tree());
        let mut object = json!(tree);
        if id.is("", "Secret") {
            as_stored(&tree, &mut object);
        }
        // An export of a live object has them.
        if let Some(annotations) = object.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
            annotations.retain(|key, _| key != APPLIED && key != ROLLING);
        }
        let text = object.to_string().into_boxed_str();
        // Guesses at a password could be tested against a digest of it, and other sets add subjects.
        if id.is("", "Secret") {
            object["data"] = object["data"].as_object().into_iter().flat_map(|data| data.keys().cloned()).collect();
        } else if item.is_shared {
            object["subjects"] = Value::Null;
        }
        let has_replicas = id.is("apps", "StatefulSet") || id.is("apps", "Deployment");
        Wanted {
            id,
            fewest_replicas: if has_replicas { object["spec"]["replicas"].as_i64().unwrap_or(1) } else { 0 },
            api_version: tree.text_at(&["apiVersion"]).unwrap_or_default().to_owned(),
            wave: item.wave(),
            is_shared: item.is_shared,
            facts: tree.text_at(&["metadata", "annotations", FACTS]).and_then(Stated::read),
            source: item.source(),
            digest: hex(&Sha256::digest(object.to_string())[..16]),
            text,
        }
    }

    /// As it was rendered.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    /// As it is sent.
    pub(super) fn marked(&self, set: &Set) -> Value {
        let mut object = self.json();
        put(&mut object, &["metadata", "annotations", APPLIED], self.digest.as_str().into());
        if !self.is_shared {
            put(&mut object, &["metadata", "labels", PART_OF], set.id().into());
        }
        object
    }

    pub fn is_workload(&self) -> bool {
        self.id.is_workload()
    }

    /// Whether one of its facts is like this.
    pub fn has(&self, test: impl Fn(&Rule<String>) -> bool) -> bool {
        self.facts.iter().flat_map(|stated| &stated.facts).any(|fact| test(&fact.rule))
    }
}

/// The server moves `stringData` into `data`, where nobody owns it, and so no later apply removes a key.
fn as_stored(tree: &Node, secret: &mut Value) {
    let Some(fields) = secret.as_object_mut().filter(|fields| fields.contains_key("stringData")) else { return };
    fields.shift_remove("stringData");
    let values = Data::values_in(tree, "", "Secret").into_iter();
    fields.insert("data".into(), values.map(|(key, value)| (key, STANDARD.encode(value))).collect());
}

/// Sets the value at `keys`. Whatever is on the way and is no map becomes one.
pub(super) fn put(object: &mut Value, keys: &[&str], value: Value) {
    let place = keys.iter().fold(object, |holder, key| {
        if !holder.is_object() {
            *holder = json!({});
        }
        &mut holder[*key]
    });
    *place = value;
}

/// KEDA scales to 0 unless it is told not to, and Kubernetes only when it is told to.
fn may_reach_zero(autoscaler: &Wanted) -> bool {
    let spec = &autoscaler.json()["spec"];
    match autoscaler.id.kind.as_str() {
        "ScaledObject" => spec["minReplicaCount"].as_i64().unwrap_or(0) == 0 || spec["idleReplicaCount"] == 0,
        _ => spec["minReplicas"] == 0,
    }
}

/// The workload that an autoscaler scales.
pub(super) fn scale_target(id: &Id, object: impl FnOnce() -> Value) -> Option<Id> {
    let object = id.is_autoscaler().then(object)?;
    let target = &object["spec"]["scaleTargetRef"];
    Some(id.beside("apps", target["kind"].as_str().unwrap_or("Deployment"), target["name"].as_str()?))
}
