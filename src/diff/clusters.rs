//! Finds the custom resource that an object belongs with. A generated object names its owner. Any other, and any of
//! format 1 but a workload, goes with a workload that uses it.

use std::collections::HashMap;

use super::comparison::Cluster;
use super::observed::Install;
use super::side::{Object, Side, scale_target, selects};
use crate::input::{Node, Segment};
use crate::model::Rule;
use crate::model::annotations::OWNER;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ClusterId {
    /// Sorts what belongs to no resource last.
    is_rest: bool,
    namespace: String,
    /// `KIND/NAME`
    resource: Option<String>,
}

impl ClusterId {
    /// By the object's own facts or owner.
    pub fn stated_by(object: &Object) -> ClusterId {
        // An object that is shared, or that is outside its resource's namespace, has an owner of another form.
        let owner = object.annotation(OWNER).filter(|owner| owner.split('/').count() == 2 && !owner.ends_with('*'));
        let resource = object.facts.as_ref().map(|stated| stated.owner.as_str()).or(owner).map(str::to_owned);
        ClusterId { is_rest: resource.is_none(), namespace: object.id.namespace.to_string(), resource }
    }

    pub fn of_install(install: &Install) -> ClusterId {
        ClusterId { is_rest: false, namespace: install.namespace.clone(), resource: Some(install.owner.clone()) }
    }

    pub fn is_replaced_by(&self, install: &Install) -> bool {
        install
            .replaces
            .iter()
            .any(|(namespace, owner)| *namespace == self.namespace && Some(owner) == self.resource.as_ref())
    }

    pub fn kind(&self) -> Option<&str> {
        self.resource.as_ref()?.split('/').next()
    }

    pub fn summary(&self) -> Cluster {
        Cluster { resource: self.resource.clone(), namespace: self.namespace.clone(), ..Cluster::default() }
    }
}

pub(super) struct Clusters<'a> {
    sides: [&'a Side; 2],
    /// The first generated workload that refers to each name of a namespace.
    users: HashMap<(&'a str, &'a str), &'a Object>,
    /// The generated workloads that have a label, on themselves or on their pods.
    labelled: HashMap<(&'a str, &'a str, &'a str), Vec<&'a Object>>,
}

impl<'a> Clusters<'a> {
    pub fn new(old: &'a Side, new: &'a Side) -> Clusters<'a> {
        let mut clusters = Clusters { sides: [new, old], users: HashMap::new(), labelled: HashMap::new() };
        let is_owned_workload =
            |it: &&Object| it.facts.is_some() || (it.template().is_some() && it.annotation(OWNER).is_some());
        for workload in new.objects().iter().chain(old.objects()).filter(is_owned_workload) {
            let namespace = workload.id.namespace.as_str();
            if let Some(template) = workload.template() {
                references(template, "", &mut |name| {
                    clusters.users.entry((namespace, name)).or_insert(workload);
                });
            }
            for (_, rule) in workload.rules() {
                if let Rule::Needs { secrets } = rule {
                    secrets.iter().for_each(|name| _ = clusters.users.entry((namespace, name)).or_insert(workload));
                }
            }
            for entry in labels(workload).into_iter().flatten().flat_map(Node::entries) {
                let label = (namespace, entry.key.as_str(), entry.node.text().unwrap_or_default());
                clusters.labelled.entry(label).or_default().push(workload);
            }
        }
        clusters
    }

    pub fn of(&self, object: &'a Object) -> ClusterId {
        let scaled = || scale_target(object).and_then(|target| self.sides.iter().find_map(|side| side.get(&target)));
        let owned = || Some(object).filter(|it| !ClusterId::stated_by(it).is_rest);
        let user = || self.users.get(&(object.id.namespace.as_str(), object.id.name.as_str())).copied();
        let is_budget = object.id.is("policy", "PodDisruptionBudget");
        let selector: &[&str] = if is_budget { &["spec", "selector", "matchLabels"] } else { &["spec", "selector"] };
        let selected = || self.having(object, object.tree.at(selector));
        let alike = || self.having(object, object.tree.at(&["metadata", "labels"]));
        let workload = match object.template() {
            Some(_) => None,
            None => scaled().or_else(owned).or_else(selected).or_else(user).or_else(alike),
        };
        ClusterId::stated_by(workload.unwrap_or(object))
    }

    /// A workload with all of `wanted`, if every such workload has the same owner.
    fn having(&self, object: &'a Object, wanted: Option<&'a Node>) -> Option<&'a Object> {
        let lists = wanted?
            .entries()
            .iter()
            .map(|entry| self.labelled.get(&(object.id.namespace.as_str(), entry.key.as_str(), entry.node.text()?)));
        let rarest = lists.collect::<Option<Vec<_>>>()?.into_iter().min_by_key(|list| list.len())?;
        let mut found =
            rarest.iter().copied().filter(|it| labels(it).into_iter().any(|labels| selects(wanted, labels)));
        let first = found.next()?;
        found.all(|other| ClusterId::stated_by(other) == ClusterId::stated_by(first)).then_some(first)
    }
}

fn labels(workload: &Object) -> [Option<&Node>; 2] {
    [Some(&workload.tree), workload.template()].map(|holder| holder?.at(&["metadata", "labels"]))
}

/// The names of the ConfigMaps, Secrets, claims and accounts that a pod uses.
fn references<'a>(node: &'a Node, holder: &str, found: &mut impl FnMut(&'a str)) {
    for (segment, child, _) in node.children() {
        let key = if let Segment::Key(key) = segment { key } else { holder };
        let names_one = matches!(key, "secretName" | "claimName" | "serviceAccountName")
            || (key == "name" && (holder.starts_with("configMap") || holder.starts_with("secret")));
        match child.text() {
            Some(name) if names_one => found(name),
            _ => references(child, key, found),
        }
    }
}
