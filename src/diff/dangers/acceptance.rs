//! Decides which dangers `offprint.dev/allow` accepts: a word covers the change that adds it, for its own resource.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

use crate::diff::Sides;
use crate::diff::clusters::ClusterId;
use crate::diff::comparison::IdleAllow;
use crate::diff::side::{Object, Side};
use crate::model::Rule;
use crate::model::annotations::{code_of, is_standing};

type Words<'a> = BTreeSet<&'a str>;

pub(super) struct Acceptances<'a> {
    sides: &'a Sides<'a>,
    /// The words of each workload, by resource. They differ while a change has reached only some workloads.
    before: BTreeMap<ClusterId, Vec<Words<'a>>>,
    after: BTreeMap<ClusterId, Vec<Words<'a>>>,
}

fn words_of(side: &Side) -> BTreeMap<ClusterId, Vec<Words<'_>>> {
    let mut all: BTreeMap<ClusterId, Vec<Words>> = BTreeMap::new();
    for workload in side.objects().iter().filter(|object| object.facts.is_some()) {
        all.entry(ClusterId::stated_by(workload)).or_default().push(workload.allowed().collect());
    }
    all
}

/// The codes of the risks that a workload has for as long as it stays as it is. `render` warns of those too.
fn standing_risks(workload: &Object) -> impl Iterator<Item = &str> {
    let is_lost_by_default = workload.found.places.as_ref().is_some_and(|places| places.is_lost_by_default);
    let is_risk = move |rule: &Rule<String>| match rule {
        Rule::EphemeralData { .. } => is_lost_by_default,
        rule => matches!(rule, Rule::Unprotected { .. }),
    };
    workload.rules().filter(move |(_, rule)| is_risk(rule)).map(|(code, _)| code)
}

impl<'a> Acceptances<'a> {
    pub fn new(sides: &'a Sides<'a>) -> Acceptances<'a> {
        Acceptances { sides, before: words_of(sides.old), after: words_of(sides.new) }
    }

    pub fn was_there(&self, cluster: &ClusterId) -> bool {
        self.before.contains_key(cluster)
    }

    pub fn stays(&self, cluster: &ClusterId) -> bool {
        self.after.contains_key(cluster)
    }

    /// Whether the word was there before this change. An object's own last version says so best.
    fn is_old(&self, cluster: &ClusterId, object: &Object, word: &str) -> bool {
        match self.sides.old.get(&object.id).filter(|old| old.facts.is_some()) {
            Some(old) => !self.sides.observed.resumed.contains(&old.id) && old.allowed().any(|it| it == word),
            None => self.before.get(cluster).is_some_and(|all| all.iter().all(|words| words.contains(word))),
        }
    }

    pub fn accepts(&self, cluster: &ClusterId, object: &Object, code: &str) -> bool {
        let (old, new) = (self.sides.old.get(&object.id), self.sides.new.get(&object.id));
        let is_for_it = |word: &&str| code_of(word) == code;
        // An accepted warning stays accepted, also for a workload that an interrupted install has yet to make.
        let is_warning = old.is_none() && standing_risks(object).any(|risk| risk == code);
        let by_resource = match self.after.get(cluster) {
            Some(all) => (all.iter().flatten().copied().filter(is_for_it))
                .any(|word| is_standing(word) || is_warning || !self.is_old(cluster, object, word)),
            // Only its last version can speak for a resource that is gone.
            None => self.before.get(cluster).into_iter().flatten().flatten().any(is_for_it),
        };
        let is_new = |word: &str| new.is_none() || old.is_none_or(|old| old.allowed().all(|it| it != word));
        let by_itself = object.allowed().filter(is_for_it).any(|word| is_standing(word) || is_new(word));
        by_resource || (object.facts.is_none() && by_itself)
    }

    /// The word that would accept the danger: its code, with a new suffix if the code has been used.
    pub fn word_for(&self, cluster: &ClusterId, object: &Object, code: &str) -> String {
        let own = self.sides.old.get(&object.id).into_iter().flat_map(Object::allowed);
        let words = self.before.get(cluster).into_iter().flatten().flatten().copied().chain(own);
        let used = Vec::from_iter(Words::from_iter(words.filter(|word| code_of(word) == code)));
        match used.is_empty() {
            true => code.to_owned(),
            false => format!("{code}@{}", hex::encode(&Sha256::digest(used.join(","))[..3])),
        }
    }

    /// The words that accept nothing. `accepted` has the resource and the code of each danger that is accepted.
    pub fn idle(&self, accepted: &BTreeSet<(&ClusterId, &str)>) -> Vec<IdleAllow> {
        let workloads = || self.sides.new.objects().iter().filter(|it| it.allowed().next().is_some());
        let risks: BTreeSet<(ClusterId, &str)> =
            workloads().flat_map(|it| standing_risks(it).map(move |code| (ClusterId::stated_by(it), code))).collect();
        let mut idle = Vec::new();
        for (cluster, all) in &self.after {
            for word in Words::from_iter(all.iter().flatten().copied()).into_iter().filter(|word| !is_standing(word)) {
                let is_left_over = self.before.get(cluster).into_iter().flatten().any(|words| words.contains(word));
                let code = code_of(word);
                if !accepted.contains(&(cluster, code)) && !risks.contains(&(cluster.clone(), code)) {
                    let summary = cluster.summary();
                    let resource = summary.resource.unwrap_or_default();
                    idle.push(IdleAllow {
                        resource,
                        namespace: summary.namespace,
                        word: word.to_owned(),
                        is_left_over,
                    });
                }
            }
        }
        idle
    }
}
