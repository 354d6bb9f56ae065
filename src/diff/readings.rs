//! Reads the values of the facts from the finished objects, so that a patch, an override or a later kustomize pass is
//! judged like a field of the spec.

use std::collections::HashMap;
use std::mem::discriminant;

use rayon::prelude::*;

use super::places::Places;
use super::side::{Object, Side};
use crate::input::{Data, Node};
use crate::k8s::Strings;
use crate::model::{Cover, FEWEST_FOR_A_CORE, Fact, Lookup, Rule, Stated};
use crate::render::lookup::{Content, Holder, Reader, Unreadable, Values, exposes, main_container};

/// What is read for a workload, and has no place among its facts.
#[derive(Default, PartialEq)]
pub(super) struct Found {
    /// Of the main container.
    pub image: String,
    pub places: Option<Places>,
    pub credentials: Vec<Credential>,
    /// The code of the first fact that needs the version, if the image does not tell it.
    pub unknown_version: Option<String>,
    pub unreadable: Vec<Unreadable>,
}

#[derive(PartialEq)]
pub(super) struct Credential {
    pub code: String,
    pub what: String,
    pub content: Content,
    pub fingerprint: Option<String>,
    /// The pods themselves read it.
    pub is_consumed: bool,
    pub cover: Option<Cover>,
}

pub(super) fn complete(old: &mut Side, new: &mut Side) {
    lend_lookups(new, old);
    lend_lookups(old, new);
    for side in [old, new] {
        let mut services: HashMap<&str, Vec<&Node>> = HashMap::new();
        for service in side.objects().iter().filter(|it| it.id.is("", "Service")) {
            services.entry(&service.id.namespace).or_default().push(&service.tree);
        }
        let read = |workload: &Object| {
            read(workload, side, services.get(workload.id.namespace.as_str()).map_or(&[], Vec::as_slice))
        };
        let all: Vec<_> = side.objects().par_iter().with_min_len(FEWEST_FOR_A_CORE).map(read).collect();
        for (workload, read) in side.objects_mut().iter_mut().zip(all) {
            if let Some((stated, (facts, found))) = workload.facts.as_mut().zip(read) {
                (stated.facts, workload.found) = (facts, found);
            }
        }
    }
}

/// Facts from before there were lookups give what the spec said. They get those of the other side's workload.
fn lend_lookups(lender: &Side, side: &mut Side) {
    for Object { id, facts, .. } in side.objects_mut() {
        let lent = lender.get(id).and_then(|other| other.facts.as_ref()).filter(|it| it.container.is_some());
        if let Some((own, lent)) = facts.as_mut().filter(|it| it.container.is_none()).zip(lent) {
            take_lookups(own, lent);
        }
    }
}

fn take_lookups(own: &mut Stated, lent: &Stated) {
    fn subject(rule: &Rule<String>) -> Option<&str> {
        if let Rule::Fixed { what, .. } | Rule::NotLower { what, .. } = rule { Some(what) } else { None }
    }
    let is_alike = |one: &Fact<String>, other: &Fact<String>| {
        (&one.code, discriminant(&one.rule), subject(&one.rule))
            == (&other.code, discriminant(&other.rule), subject(&other.rule))
    };
    own.container.clone_from(&lent.container);
    // These follow from what is now looked up.
    own.facts.retain(|fact| !matches!(fact.rule, Rule::EphemeralData { .. } | Rule::Retains { .. }));
    for fact in lent.facts.iter().filter(|fact| fact.from.is_some()).map(Fact::less_what_was_seen) {
        match own.facts.iter_mut().find(|it| it.from.is_none() && is_alike(it, &fact)) {
            Some(alike) => alike.from = fact.from,
            None => own.facts.push(fact),
        }
    }
}

/// Returns the workload's facts with their values. `services` are those of its namespace.
pub(super) fn read(workload: &Object, side: &Side, services: &[&Node]) -> Option<(Vec<Fact<String>>, Found)> {
    let (stated, pod) = (workload.facts.as_ref()?, workload.pod()?);
    let holders = |store, name: &str| {
        let Object { id, tree, .. } = side.holder(&workload.id, store, name)?;
        let is_encrypted = !id.group.is_empty() || tree.get("sops").is_some();
        Some(Holder { values: Data::values_in(tree, &id.group, &id.kind), is_encrypted })
    };
    let reader = &Reader {
        pod: &pod,
        container: main_container(&pod, stated.container.as_deref().unwrap_or_default())?,
        replicas: side.pods(workload).least.unwrap_or(0),
        templates: workload.claim_templates().iter().filter_map(|it| it.text_at(&["metadata", "name"])).collect(),
        holders: &holders,
    };
    let labels = workload.template()?.entries_at(&["metadata", "labels"]).iter();
    let labels: Strings = labels.filter_map(|it| Some((it.key.to_string(), it.node.text()?.to_owned()))).collect();

    let (mut facts, mut found) = (Vec::new(), Found { image: reader.image().to_owned(), ..Found::default() });
    for fact in &stated.facts {
        let stating = |code: &str, rule| Fact {
            code: code.to_owned(),
            rule,
            from: None,
            cover: fact.cover.clone(),
            hint: String::new(),
        };
        match (&fact.rule, &fact.from) {
            (Rule::NoLogin { how, types, services: named }, lookup) => {
                if lookup.as_ref().is_none_or(|lookup| reader.finds_nothing(lookup))
                    && services.iter().any(|service| exposes(service, types, named, &labels))
                {
                    facts.push(stating(&fact.code, Rule::Unprotected { how: how.clone(), is_public: true }));
                }
            }
            (_, None) => facts.push(fact.clone()),
            (Rule::Credential { what, fingerprint }, Some(lookup)) => found.credentials.push(Credential {
                code: fact.code.clone(),
                what: what.clone(),
                content: reader.content(lookup),
                fingerprint: fingerprint.clone(),
                is_consumed: !matches!(lookup, Lookup::Secret { .. }),
                cover: fact.cover.clone(),
            }),
            (Rule::Data { if_ephemeral, default_volume }, Some(lookup)) => {
                found.unreadable.extend(reader.read(lookup).err());
                let places = Places::read(&fact.code, reader, lookup, default_volume.as_deref());
                let ephemeral = places.ephemeral().map(|path| Rule::EphemeralData { path: path.to_owned() });
                facts.extend(ephemeral.filter_map(|rule| Some(stating(if_ephemeral.as_ref()?, rule))));
                found.places = Some(places);
            }
            (rule, Some(Lookup::Replicas)) if reader.replicas == 0 && has_value(rule) => facts.push(fact.clone()),
            (rule, Some(lookup)) => match reader.read(lookup) {
                Ok(values) => {
                    facts.extend(filled(rule, lookup, &values).into_iter().map(|rule| stating(&fact.code, rule)))
                }
                Err(_) if has_value(rule) => facts.push(fact.clone()),
                Err(_) if matches!(lookup, Lookup::Tag { .. }) => {
                    _ = found.unknown_version.get_or_insert(fact.code.clone())
                }
                Err(unreadable) => found.unreadable.push(unreadable),
            },
        }
    }
    // What is open to the outside is open to the pods too, and that is not worth a second danger.
    if facts.iter().any(|fact| matches!(fact.rule, Rule::Unprotected { is_public: true, .. })) {
        facts.retain(|fact| !matches!(fact.rule, Rule::Unprotected { is_public: false, .. }));
    }
    Some((facts, found))
}

fn text_of(rule: &mut Rule<String>) -> Option<&mut String> {
    match rule {
        Rule::Fixed { value, .. }
        | Rule::Version { value, .. }
        | Rule::NoDowngrade { value }
        | Rule::DataVersion { value, .. } => Some(value),
        _ => None,
    }
}

fn has_value(rule: &Rule<String>) -> bool {
    matches!(rule, Rule::NotLower { value: Some(_), .. }) || text_of(&mut rule.clone()).is_some_and(|it| !it.is_empty())
}

fn filled(rule: &Rule<String>, lookup: &Lookup, values: &Values) -> Vec<Rule<String>> {
    let mut rule = rule.clone();
    let joined = Vec::from_iter(values.iter().map(|(_, value)| value.as_str())).join(",");
    match &mut rule {
        // An age of 0 is a bound, and any other 0 stands for none.
        Rule::Retains { what, .. } => {
            let bound = |(key, value): &(String, String)| Rule::Retains {
                what: what.replace("{}", key),
                value: value.parse().ok().filter(|number| *number > 0 || matches!(lookup, Lookup::Ages { .. })),
            };
            return values.iter().map(bound).collect();
        }
        Rule::NotLower { value, .. } => *value = joined.parse().ok(),
        other => text_of(other).into_iter().for_each(|value| value.clone_from(&joined)),
    }
    vec![rule]
}
