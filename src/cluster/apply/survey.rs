//! Finds what operators have running for the custom resources of the input. It only reads.
//!
//! Nothing is remembered between runs. An object is known as a resource's by its owner, by the
//! operator's label or by being in the output, so it is still found once it has been freed.

use std::collections::{BTreeMap, BTreeSet};

use crate::cluster::client::{ApiObject, Connection, Error};
use crate::cluster::rollout::Settings;
use crate::cluster::set::{Desired, DesiredObject};
use crate::k8s::{Id, group_of};
use crate::model::annotations::code_of;
use crate::model::{Declared, Rule};

pub(super) const RUNNING: [(&str, &str); 4] =
    [("", "Pod"), ("apps", "StatefulSet"), ("apps", "Deployment"), ("apps", "DaemonSet")];
/// Operators make more of these than we print.
const OTHERS: [(&str, &str); 5] =
    [("", "PersistentVolumeClaim"), ("", "Secret"), ("", "ConfigMap"), ("", "Service"), ("batch", "Job")];

/// Leaves out the pods of Deployments, StatefulSets and DaemonSets, even where they are orphaned.
pub(super) const UNCONTROLLED: &str = "!pod-template-hash,!controller-revision-hash";

/// Whether it is a pod that has not ended, and that none of Kubernetes' controllers has made.
fn is_bare_pod(object: &ApiObject) -> bool {
    object.id.is("", "Pod")
        && !object.has_ended()
        && !object.owners().any(|it| matches!(it.group.as_str(), "apps" | "batch"))
}

/// Whether it is a bare pod, or a workload that keeps pods running.
pub(crate) fn runs(object: &ApiObject) -> bool {
    is_bare_pod(object) || (object.id.group == "apps" && object.id.is_workload())
}

/// One custom resource, and what there is of it.
pub(crate) struct Installation<'a> {
    pub declared: &'a Declared,
    pub id: Id,
    /// The workloads that we print for it.
    pub workloads: Vec<&'a DesiredObject>,
    /// The owners between it and its objects.
    pub middle: BTreeSet<Id>,
    pub objects: BTreeSet<Id>,
    /// The bare pods that each workload takes the place of, in the order of the steps.
    pub replaced: Vec<(&'a DesiredObject, Vec<Id>)>,
}

impl Installation<'_> {
    pub fn replaced_pods(&self) -> impl Iterator<Item = &Id> {
        self.replaced.iter().flat_map(|(_, pods)| pods)
    }

    /// By `--allow`, or by the resource's annotation.
    pub fn accepts(&self, settings: &Settings, code: &str) -> bool {
        let stated = self.workloads.iter().flat_map(|workload| &workload.facts).flat_map(|stated| &stated.allow);
        stated.chain(&settings.allow).any(|word| code_of(word) == code)
    }
}

pub(crate) struct Survey<'a> {
    pub desired: &'a Desired,
    pub found: BTreeMap<Id, ApiObject>,
    pub installations: Vec<Installation<'a>>,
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
        let mut survey = Survey { desired, found: BTreeMap::new(), installations: Vec::new() };
        for (namespace, group, kind) in lists {
            let listed = connection.list(group, kind, namespace, labels).await?;
            survey.found.extend(listed.into_iter().map(|live| (live.id.clone(), live)));
        }
        survey.installations = desired.resources.iter().map(|declared| survey.installation(declared)).collect();
        Ok(survey)
    }

    /// Whether the output has it, or its pods need it as a Secret that an operator would generate.
    pub fn is_wanted(&self, id: &Id) -> bool {
        self.desired.get(id).is_some() || self.desired.needs(id)
    }

    pub fn objects_of<'s>(&'s self, installation: &'s Installation<'_>) -> impl Iterator<Item = &'s ApiObject> {
        installation.objects.iter().map(|id| &self.found[id])
    }

    /// What runs for it, and has no counterpart in the output.
    pub fn left_running<'s>(&'s self, installation: &'s Installation<'_>) -> impl Iterator<Item = &'s ApiObject> {
        let is_replaced = |id| installation.replaced_pods().any(|pod| pod == id);
        self.objects_of(installation).filter(move |it| runs(it) && !self.is_wanted(&it.id) && !is_replaced(&it.id))
    }

    fn installation(&self, declared: &'a Declared) -> Installation<'a> {
        let Declared { api_version, kind, namespace, name, takeover } = declared;
        let id = Id::new(group_of(api_version), kind, namespace, name);
        let title = id.title();
        let is_stated = |wanted: &&DesiredObject| wanted.facts.as_ref().is_some_and(|facts| facts.owner == title);
        let workloads: Vec<&DesiredObject> =
            self.desired.objects.iter().filter(|it| it.id.namespace == *namespace).filter(is_stated).collect();
        let near: Vec<&ApiObject> = self.found.values().filter(|it| it.id.namespace == *namespace).collect();

        let is_middle = |id: &Id| takeover.middle_owner.is_some_and(|(api, kind)| id.is(group_of(api), kind));
        let owned = near.iter().filter(|it| it.owners().any(|owner| owner == id)).map(|it| it.id.clone());
        // Where a person has deleted the resource, its middle owners are known only by what they own.
        let above = near.iter().filter(|it| self.is_wanted(&it.id)).flat_map(|it| it.owners());
        let above = above.filter(|owner| self.found.get(owner).is_none_or(|it| it.owners().next().is_none()));
        let middle: BTreeSet<Id> = owned.chain(above).filter(is_middle).collect();

        let replacing = workloads.iter().filter(|it| it.states(&Rule::ReplacesPods));
        let replaced: Vec<(&DesiredObject, Vec<Id>)> =
            replacing.map(|workload| (*workload, selected(workload, &near))).collect();

        let label = takeover.label.filter(|(labelled, _)| labelled == kind).map(|(_, label)| label);
        let is_labelled = |it: &ApiObject| label.is_some_and(|label| it.metadata.labels.get(label) == Some(name));
        let is_theirs = |it: &&&ApiObject| {
            it.owners().any(|owner| owner == id || middle.contains(&owner))
                || (is_labelled(it) && (runs(it) || it.id.is("", "PersistentVolumeClaim")))
                || workloads.iter().any(|workload| workload.id == it.id)
        };
        let mut objects: BTreeSet<Id> =
            near.iter().filter(is_theirs).map(|it| it.id.clone()).filter(|id| !middle.contains(id)).collect();
        objects.extend(replaced.iter().flat_map(|(_, pods)| pods).cloned());
        Installation { declared, id, workloads, middle, objects, replaced }
    }
}

/// The bare pods that its selector matches.
fn selected(workload: &DesiredObject, near: &[&ApiObject]) -> Vec<Id> {
    let wanted = &workload.spec.selector.match_labels;
    let matches = |pod: &ApiObject| wanted.iter().all(|(key, value)| pod.metadata.labels.get(key) == Some(value));
    let pods = near.iter().filter(|it| !wanted.is_empty() && matches(it) && is_bare_pod(it));
    pods.map(|pod| pod.id.clone()).collect()
}
