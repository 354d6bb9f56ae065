//! The custom resources of the input to what their operators have running for them. It only reads.
//!
//! Nothing is remembered between runs. An object is known as a resource's by its owner, by the
//! operator's label or by being in the output, so it is still found once it has been freed.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use serde::Deserialize;

use crate::cluster::desired::Wanted;
use crate::cluster::live::LiveObject;
use crate::cluster::{Connection, Desired, Error, Id, Settings};
use crate::k8s::{Strings, group_of, items};
use crate::model::{Declared, Rule};

pub(super) const POD: (&str, &str) = ("", "Pod");
pub(super) const CLAIM: (&str, &str) = ("", "PersistentVolumeClaim");
pub(super) const SECRET: (&str, &str) = ("", "Secret");
pub(super) const RUNNING: [(&str, &str); 4] =
    [POD, ("apps", "StatefulSet"), ("apps", "Deployment"), ("apps", "DaemonSet")];
/// Operators make more of these than we print.
const OTHERS: [(&str, &str); 5] = [CLAIM, SECRET, ("", "ConfigMap"), ("", "Service"), ("batch", "Job")];

/// Leaves out the pods of Deployments, StatefulSets and DaemonSets, even where they are orphaned.
pub(super) const UNCONTROLLED: &str = "!pod-template-hash,!controller-revision-hash";

pub(super) struct Found {
    pub live: LiveObject,
    pub metadata: ObjectMeta,
}

impl Found {
    pub fn new(live: LiveObject) -> Found {
        #[derive(Deserialize)]
        struct Head {
            metadata: ObjectMeta,
        }
        Found { metadata: live.typed::<Head>().map(|head| head.metadata).unwrap_or_default(), live }
    }

    pub fn id(&self) -> &Id {
        &self.live.id
    }

    pub fn is(&self, (group, kind): (&str, &str)) -> bool {
        self.id().is(group, kind)
    }

    pub fn labels(&self) -> &Strings {
        static NONE: Strings = Strings::new();
        self.metadata.labels.as_ref().unwrap_or(&NONE)
    }

    pub fn owner(&self, reference: &OwnerReference) -> Id {
        self.id().beside(group_of(&reference.api_version), &reference.kind, &reference.name)
    }

    pub fn owners(&self) -> impl Iterator<Item = Id> {
        items(&self.metadata.owner_references).iter().map(|reference| self.owner(reference))
    }

    /// A pod that has not ended, and that none of Kubernetes' controllers has made.
    fn is_bare_pod(&self) -> bool {
        self.is(POD)
            && !self.owners().any(|owner| matches!(owner.group.as_str(), "apps" | "batch"))
            && self.live.typed().is_some_and(|pod| !has_ended(&pod))
    }

    /// A bare pod, or a workload that keeps pods running.
    pub fn runs(&self) -> bool {
        if self.is(POD) { self.is_bare_pod() } else { RUNNING.into_iter().any(|kind| self.is(kind)) }
    }
}

pub(super) fn has_ended(pod: &Pod) -> bool {
    matches!(pod.status.as_ref().and_then(|status| status.phase.as_deref()), Some("Succeeded" | "Failed"))
}

/// One custom resource, and what there is of it.
pub(super) struct Estate<'a> {
    pub declared: &'a Declared,
    pub id: Id,
    /// The workloads that we print for it.
    pub workloads: Vec<&'a Wanted>,
    /// The owners between it and its objects.
    pub middle: BTreeSet<Id>,
    pub objects: BTreeSet<Id>,
    /// The bare pods that each workload takes the place of, in the order of the steps.
    pub replaced: Vec<(&'a Wanted, Vec<Id>)>,
}

impl Estate<'_> {
    pub fn replaced_pods(&self) -> impl Iterator<Item = &Id> {
        self.replaced.iter().flat_map(|(_, pods)| pods)
    }

    /// By `--allow`, or by the resource's annotation.
    pub fn accepts(&self, settings: &Settings, code: &str) -> bool {
        let stated = self.workloads.iter().flat_map(|workload| &workload.facts).flat_map(|stated| &stated.allow);
        stated.chain(&settings.allow).any(|word| word == code)
    }
}

pub(super) struct Survey<'a> {
    pub desired: &'a Desired,
    pub found: BTreeMap<Id, Found>,
    pub estates: Vec<Estate<'a>>,
}

impl<'a> Survey<'a> {
    pub async fn read(connection: &Connection, desired: &'a Desired) -> Result<Survey<'a>, Error> {
        let mut lists = BTreeSet::new();
        for declared in &desired.resources {
            let own = [(declared.api_version.as_str(), declared.kind.as_str())];
            let own = own.into_iter().chain(declared.takeover.middle_owner).map(|(api, kind)| (group_of(api), kind));
            let kinds = own.chain(RUNNING).chain(OTHERS);
            lists.extend(kinds.map(|(group, kind)| (declared.namespace.as_str(), group, kind)));
        }
        let namespaces: BTreeSet<&str> = lists.iter().map(|(namespace, ..)| *namespace).collect();
        let printed = desired.objects.iter().map(|it| (&*it.id.namespace, &*it.id.group, &*it.id.kind));
        lists.extend(printed.filter(|(namespace, ..)| namespaces.contains(namespace)));
        Survey::of_lists(connection, desired, lists, UNCONTROLLED).await
    }

    /// `lists` has the namespace, group and kind of all that is to be looked at.
    pub async fn of_lists(
        connection: &Connection,
        desired: &'a Desired,
        lists: BTreeSet<(&str, &str, &str)>,
        labels: &str,
    ) -> Result<Survey<'a>, Error> {
        let mut survey = Survey { desired, found: BTreeMap::new(), estates: Vec::new() };
        for (namespace, group, kind) in lists {
            let listed = connection.list(group, kind, namespace, labels).await?;
            survey.found.extend(listed.into_iter().map(|live| (live.id.clone(), Found::new(live))));
        }
        survey.estates = desired.resources.iter().map(|declared| survey.estate(declared)).collect();
        Ok(survey)
    }

    /// Whether the output has it, or its pods need it as a Secret that an operator would generate.
    pub fn is_wanted(&self, id: &Id) -> bool {
        self.desired.get(id).is_some() || self.desired.needs(id)
    }

    pub fn objects_of<'s>(&'s self, estate: &'s Estate<'_>) -> impl Iterator<Item = &'s Found> {
        estate.objects.iter().map(|id| &self.found[id])
    }

    /// What runs for it, and has no counterpart in the output.
    pub fn left_running<'s>(&'s self, estate: &'s Estate<'_>) -> impl Iterator<Item = &'s Found> {
        let is_replaced = |id| estate.replaced_pods().any(|pod| pod == id);
        self.objects_of(estate).filter(move |it| it.runs() && !self.is_wanted(it.id()) && !is_replaced(it.id()))
    }

    fn estate(&self, declared: &'a Declared) -> Estate<'a> {
        let Declared { api_version, kind, namespace, name, takeover } = declared;
        let id = Id::new(group_of(api_version), kind, namespace, name);
        let title = id.title();
        let is_stated = |wanted: &&Wanted| wanted.facts.as_ref().is_some_and(|facts| facts.owner == title);
        let workloads: Vec<&Wanted> =
            self.desired.objects.iter().filter(|it| it.id.namespace == *namespace).filter(is_stated).collect();
        let near: Vec<&Found> = self.found.values().filter(|it| it.id().namespace == *namespace).collect();

        let is_middle = |id: &Id| takeover.middle_owner.is_some_and(|(api, kind)| id.is(group_of(api), kind));
        let owned = near.iter().filter(|it| it.owners().any(|owner| owner == id)).map(|it| it.id().clone());
        // Where a person has deleted the resource, its middle owners are known only by what they own.
        let above = near.iter().filter(|it| self.is_wanted(it.id())).flat_map(|it| it.owners());
        let above = above.filter(|owner| self.found.get(owner).is_none_or(|it| it.owners().next().is_none()));
        let middle: BTreeSet<Id> = owned.chain(above).filter(is_middle).collect();

        let replacing = workloads.iter().filter(|it| it.has(|rule| *rule == Rule::ReplacesPods));
        let replaced: Vec<(&Wanted, Vec<Id>)> =
            replacing.map(|workload| (*workload, selected(workload, &near))).collect();

        let label = takeover.label.filter(|(labelled, _)| labelled == kind).map(|(_, label)| label);
        let is_labelled = |it: &Found| label.is_some_and(|label| it.labels().get(label) == Some(name));
        let is_theirs = |it: &&&Found| {
            it.owners().any(|owner| owner == id || middle.contains(&owner))
                || (is_labelled(it) && (it.runs() || it.is(CLAIM)))
                || workloads.iter().any(|workload| workload.id == *it.id())
        };
        let mut objects: BTreeSet<Id> =
            near.iter().filter(is_theirs).map(|it| it.id().clone()).filter(|id| !middle.contains(id)).collect();
        objects.extend(replaced.iter().flat_map(|(_, pods)| pods).cloned());
        Estate { declared, id, workloads, middle, objects, replaced }
    }
}

/// The bare pods that its selector matches.
fn selected(workload: &Wanted, near: &[&Found]) -> Vec<Id> {
    let wanted = Strings::deserialize(&workload.json()["spec"]["selector"]["matchLabels"]).unwrap_or_default();
    let matches = |pod: &Found| wanted.iter().all(|(key, value)| pod.labels().get(key) == Some(value));
    let pods = near.iter().filter(|it| !wanted.is_empty() && matches(it) && it.is_bare_pod());
    pods.map(|pod| pod.id().clone()).collect()
}
