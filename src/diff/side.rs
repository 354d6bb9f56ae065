//! Holds the objects of one side of a comparison, with their facts read back.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::PodSpec;

use super::comparison::Pods;
use super::readings::Found;
use crate::input::{Node, Path, Store, Value, decode};
use crate::k8s::{Id, Version, group_of, image};
use crate::model::annotations::{self, ALLOW, ARGO_WAVE, FACTS, REMOVALS, words};
use crate::model::{Fact, Rule, Stated};
use crate::render::guard;

pub(super) struct Object {
    pub id: Id,
    pub tree: Node,
    /// `None` for all but a workload that we generated.
    pub facts: Option<Stated>,
    /// It is empty until [`readings::complete`](super::readings::complete) has run.
    pub found: Found,
}

impl Object {
    pub fn new(mut tree: Node) -> Object {
        // Only a Flux tree has it, and it says nothing of the input.
        let marks = ["spec", "template", "metadata", "annotations"];
        match tree.entries_at(&marks) {
            [only] if only.key == REMOVALS => tree.remove(&marks[..3], &["annotations"]),
            all if all.iter().any(|it| it.key == REMOVALS) => tree.remove(&marks, &[REMOVALS]),
            _ => {}
        }
        let text = |path: &[&str]| tree.text_at(path).unwrap_or_default();
        let group = group_of(text(&["apiVersion"]));
        let name = tree.text_at(&["metadata", "name"]).unwrap_or(text(&["metadata", "generateName"]));
        let id = Id::new(group, text(&["kind"]), text(&["metadata", "namespace"]), name);
        Object { id, facts: Stated::read(text(&["metadata", "annotations", FACTS])), tree, found: Found::default() }
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.tree.text_at(&["metadata", "annotations", key])
    }

    pub fn wave(&self) -> i32 {
        annotations::wave(self.annotation(ARGO_WAVE))
    }

    pub fn number(&self, path: &[&str]) -> Option<i64> {
        if let Value::Int(number) = self.tree.at(path)?.value { Some(number) } else { None }
    }

    pub fn each_fact(&self) -> impl Iterator<Item = &Fact<String>> {
        self.facts.iter().flat_map(|stated| &stated.facts)
    }

    /// Each with its code.
    pub fn rules(&self) -> impl Iterator<Item = (&str, &Rule<String>)> {
        self.each_fact().map(|fact| (fact.code.as_str(), &fact.rule))
    }

    /// If it is suspended, the count that it will have again.
    pub fn suspended_pods(&self) -> Option<i64> {
        let pods = self.rules().find_map(|(_, it)| if let Rule::Suspended { pods } = it { Some(*pods) } else { None });
        pods.filter(|_| self.number(&["spec", "replicas"]) == Some(0))
    }

    /// The words of `offprint.dev/allow` on it, or on the resource that it was made from.
    pub fn allowed(&self) -> impl Iterator<Item = &str> {
        let of_owner = self.facts.iter().flat_map(|stated| &stated.allow).map(String::as_str);
        of_owner.chain(words(self.annotation(ALLOW).unwrap_or_default()).map(|(word, _)| word))
    }

    pub fn holds_data(&self) -> bool {
        self.rules().any(|(_, rule)| rule.holds_data())
    }

    /// The minor release of its main container, as a fact states it or as the tag does.
    pub fn minor_version(&self) -> Option<(u32, u32)> {
        self.version().or(image::tag(&self.found.image)).and_then(Version::in_tag).map(Version::minor)
    }

    /// The version that a fact states.
    pub fn version(&self) -> Option<&str> {
        self.rules().find_map(|(_, rule)| if let Rule::Version { value, .. } = rule { Some(&**value) } else { None })
    }

    /// Whether it keeps pods running, and replaces them when its template changes.
    pub fn runs_pods(&self) -> bool {
        self.id.group == "apps" && matches!(self.id.kind.as_str(), "StatefulSet" | "Deployment" | "DaemonSet")
    }

    /// The pod template of any workload. A generated Pod is its own.
    pub fn template(&self) -> Option<&Node> {
        if self.id.is("", "Pod") && self.facts.is_some() {
            return Some(&self.tree);
        }
        let spec = self.tree.get("spec").filter(|_| matches!(self.id.group.as_str(), "apps" | "batch"))?;
        spec.get("template").or_else(|| spec.at(&["jobTemplate", "spec", "template"]))
    }

    /// As much of it as can be read: an object that was passed through has not been checked.
    pub fn pod(&self) -> Option<PodSpec> {
        decode(self.template()?.get("spec")?, &Path::ROOT).value
    }

    pub fn claim_templates(&self) -> &[Node] {
        self.tree.at(&["spec", "volumeClaimTemplates"]).filter(|_| self.runs_pods()).map_or(&[], Node::items)
    }

    pub fn mounts_claim(&self, claim: &str) -> bool {
        let volumes =
            self.template().and_then(|template| template.at(&["spec", "volumes"])).map_or(&[][..], Node::items);
        volumes.iter().any(|volume| volume.text_at(&["persistentVolumeClaim", "claimName"]) == Some(claim))
    }

    /// The identity of a generated Job, less the hash in its name.
    pub fn job_stem(&self) -> Option<Id> {
        let (stem, hash) =
            self.id.name.rsplit_once('-').filter(|_| self.id.is("batch", "Job") && self.facts.is_some())?;
        (hash.len() == 8 && hash.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .then(|| self.id.beside("batch", "Job", stem))
    }
}

/// Whether `labels` has every entry of `selector`. An empty selector says nothing here.
pub(super) fn selects(selector: Option<&Node>, labels: Option<&Node>) -> bool {
    let wanted = selector.map_or(&[][..], Node::entries);
    !wanted.is_empty() && wanted.iter().all(|entry| labels.and_then(|it| it.get(&entry.key)) == Some(&entry.node))
}

pub(super) struct Side {
    objects: Vec<Object>,
    index: HashMap<Id, usize>,
    /// The bounds that an autoscaler sets, by its target.
    scaled: HashMap<Id, (i64, i64)>,
}

impl Side {
    pub fn new(trees: Vec<Node>) -> Side {
        let mut side = Side { objects: Vec::with_capacity(trees.len()), index: HashMap::new(), scaled: HashMap::new() };
        let mut repeats: HashMap<Id, usize> = HashMap::new();
        // The guard only repeats the other objects.
        for mut object in trees.into_iter().filter(|tree| !guard::is_part(tree)).map(Object::new) {
            // Objects with one `generateName` are told apart by their order.
            if side.index.contains_key(&object.id) {
                let count = repeats.entry(object.id.clone()).and_modify(|count| *count += 1).or_insert(2);
                object.id.name = format!("{}#{count}", object.id.name).into();
            }
            if let Some(target) = scale_target(&object) {
                let bound = |hpa, keda| object.number(&["spec", hpa]).or(object.number(&["spec", keda]));
                let least = bound("minReplicas", "minReplicaCount").unwrap_or(1);
                side.scaled.insert(target, (least, bound("maxReplicas", "maxReplicaCount").unwrap_or(least)));
            }
            side.index.insert(object.id.clone(), side.objects.len());
            side.objects.push(object);
        }
        side
    }

    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    pub fn objects_mut(&mut self) -> &mut [Object] {
        &mut self.objects
    }

    /// A SealedSecret stands for the Secret that it becomes.
    pub fn holder(&self, beside: &Id, store: Store, name: &str) -> Option<&Object> {
        let sealed =
            || self.get(&beside.beside("bitnami.com", "SealedSecret", name)).filter(|_| store == Store::Secret);
        self.get(&beside.beside("", store.kind(), name)).or_else(sealed)
    }

    pub fn get(&self, id: &Id) -> Option<&Object> {
        self.index.get(id).map(|&index| &self.objects[index])
    }

    pub fn is_autoscaled(&self, workload: &Object) -> bool {
        self.scaled.contains_key(&workload.id)
    }

    pub fn pods(&self, workload: &Object) -> Pods {
        let replicas = workload.suspended_pods().or(workload.number(&["spec", "replicas"])).unwrap_or(1).max(0);
        let bounds = self.scaled.get(&workload.id).copied().unwrap_or((replicas, replicas));
        let bounds = Some(bounds).filter(|_| workload.id.kind != "DaemonSet");
        Pods { least: bounds.map(|(least, _)| least), most: bounds.map(|(_, most)| most) }
    }
}

/// The workload that an autoscaler scales.
pub(super) fn scale_target(object: &Object) -> Option<Id> {
    crate::input::scale_target(&object.id, &object.tree)
}
