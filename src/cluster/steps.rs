//! A set's objects to steps, each with those that it waits for. Two clusters share no step but the
//! configuration of their namespace, so neither holds up the other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Desired;
use super::desired::{Wanted, scale_target};
use crate::model::Step as Named;
use crate::systems;

pub(crate) struct Step {
    /// As the system's page has it, else `config`, `last` or `wave-N`.
    pub name: String,
    /// `KIND/NAME` of the custom resource. Configuration and the user's own objects have none.
    pub owner: Option<String>,
    pub namespace: String,
    pub wave: i32,
    /// Positions in [`Desired::objects`].
    pub objects: Vec<usize>,
    /// Positions of earlier steps.
    pub after: Vec<usize>,
}

/// The generated workloads of each namespace and owner.
type Owners<'a> = BTreeMap<(&'a str, &'a str), Vec<&'a Wanted>>;

/// In the order of their waves.
pub(crate) fn steps(desired: &Desired) -> Vec<Step> {
    let mut owners = Owners::new();
    let mut by_source = HashMap::new();
    for wanted in &desired.objects {
        if let Some(owner) = stated_owner(wanted) {
            owners.entry((&wanted.id.namespace, owner)).or_default().push(wanted);
            by_source.extend(wanted.source.map(|source| (source, owner)));
        }
    }
    // Secrets are minted with the configuration.
    let mut groups: BTreeMap<(i32, &str, Option<&str>), Vec<usize>> =
        desired.secrets.needed().map(|(namespace, _)| ((0, namespace, None), Vec::new())).collect();
    for (index, wanted) in desired.objects.iter().enumerate() {
        let follows = || {
            let target = || stated_owner(desired.get(&scale_target(&wanted.id, || wanted.json())?)?);
            let made_by = wanted.source.and_then(|source| by_source.get(&source).copied());
            made_by.or_else(target).or_else(|| user_of(wanted, &owners))
        };
        let owner = stated_owner(wanted).or_else(|| (wanted.wave != 0).then(follows)?);
        groups.entry((wanted.wave, &wanted.id.namespace, owner)).or_default().push(index);
    }

    let last = owners.values().flatten().map(|workload| workload.wave).max().unwrap_or(0);
    let needs: BTreeMap<_, _> = owners.keys().map(|&key| (key, prerequisites(key, &owners))).collect();
    let mut steps: Vec<Step> = Vec::new();
    for ((wave, namespace, owner), objects) in groups {
        let stated = objects.iter().find_map(|&index| desired.objects[index].facts.as_ref());
        let name = match stated {
            Some(stated) => stated.step.clone(),
            None if wave == 0 => Named::Config.name().to_owned(),
            None if wave.checked_sub(1) == Some(last) => Named::Last.name().to_owned(),
            None => format!("wave-{wave}"),
        };
        let needed = owner.and_then(|owner| needs.get(&(namespace, owner)));
        let is_barrier = owner.is_none() && wave != 0;
        let waits_for = |earlier: &Step| match earlier.owner.as_deref() {
            None if earlier.namespace.is_empty() => true,
            None if earlier.wave == 0 => earlier.namespace == namespace || is_barrier,
            _ if earlier.wave == wave => false,
            None => true,
            Some(other) => {
                let is_related = owner.is_none_or(|it| it == other) || needed.is_some_and(|it| it.contains(other));
                is_barrier || (earlier.namespace == namespace && is_related)
            }
        };
        let after = steps.iter().enumerate().filter(|(_, it)| waits_for(it)).map(|(index, _)| index).collect();
        steps.push(Step {
            name,
            owner: owner.map(str::to_owned),
            namespace: namespace.to_owned(),
            wave,
            objects,
            after,
        });
    }
    steps
}

fn stated_owner(wanted: &Wanted) -> Option<&str> {
    wanted.facts.as_ref().map(|stated| stated.owner.as_str())
}

/// The owner of a workload in the same wave that names `object`, such as a claim, or whose pods it selects.
fn user_of<'a>(object: &Wanted, owners: &Owners<'a>) -> Option<&'a str> {
    let name = format!("\"{}\"", object.id.name);
    let json = object.json();
    let selector = json["spec"]["selector"].as_object().filter(|labels| !labels.is_empty());
    let selects = |workload: &Wanted| {
        selector.is_some_and(|wanted| {
            let labels = &workload.json()["spec"]["template"]["metadata"]["labels"];
            wanted.iter().all(|(key, value)| labels[key] == *value)
        })
    };
    let uses = |workload: &&Wanted| {
        let is_its_claim = object.id.is("", "PersistentVolumeClaim")
            && object.id.name.rsplit_once('-').is_some_and(|(stem, _)| stem.ends_with(workload.id.name.as_str()));
        workload.wave == object.wave && (is_its_claim || workload.text.contains(&name) || selects(workload))
    };
    let mut beside = owners.iter().filter(|((namespace, _), _)| *namespace == object.id.namespace);
    beside.find(|(_, workloads)| workloads.iter().any(uses)).map(|((_, owner), _)| *owner)
}

/// The resources whose earlier steps this one's wait for: those of its system and namespace that
/// are of another kind, as a warehouse needs its cluster. Of several, those that its pods name.
fn prerequisites<'a>((namespace, owner): (&'a str, &'a str), owners: &Owners<'a>) -> BTreeSet<&'a str> {
    let parts = |owner: &'a str| owner.split_once('/').unwrap_or((owner, ""));
    let (kind, _) = parts(owner);
    let mut by_kind: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for &(_, other) in owners.keys().filter(|(other, _)| *other == namespace) {
        let (other_kind, _) = parts(other);
        if other_kind != kind && systems::name_for(other_kind) == systems::name_for(kind) {
            by_kind.entry(other_kind).or_default().push(other);
        }
    }
    let is_named = |other: &&'a str| {
        let start = format!("\"{}-", parts(other).1);
        owners[&(namespace, owner)].iter().any(|workload| workload.text.contains(&start))
    };
    let narrowed = by_kind.into_values().flat_map(|all| {
        let named: Vec<&str> = all.iter().copied().filter(is_named).collect();
        if named.is_empty() { all } else { named }
    });
    narrowed.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, Source, render};

    /// Each step as `OWNER:NAME`, with those that it waits for.
    fn order(input: &str) -> Vec<String> {
        let rendered = render([Source::new("input", input)], &Options::default()).unwrap();
        let steps = steps(&Desired::new(rendered).ok().unwrap());
        let title = |step: &Step| {
            let owner = step.owner.as_deref().and_then(|owner| owner.split('/').nth(1));
            format!("{}:{}", owner.unwrap_or_default(), step.name)
        };
        let line = |step: &Step| {
            let earlier = step.after.iter().map(|&index| title(&steps[index]));
            format!("{} < {}", title(step), Vec::from_iter(earlier).join(" "))
        };
        steps.iter().map(line).collect()
    }

    #[test]
    fn a_job_that_one_resource_needs_holds_up_no_other() {
        let shop = include_str!("../../fixtures/starrocks/first-password.yaml");
        let steps = order(&[shop, include_str!("../../fixtures/starrocks/minimal.yaml")].join("\n---\n"));
        assert!(steps.contains(&"demo:workers < :config demo:frontends".to_owned()), "{steps:?}");
        assert!(steps.contains(&"shop:workers < :config shop:frontends".to_owned()), "{steps:?}");
    }

    #[test]
    fn a_resource_waits_for_the_one_that_it_uses_and_for_no_other() {
        let lake = include_str!("../../fixtures/starrocks/warehouse.yaml");
        let other = include_str!("../../fixtures/starrocks/minimal.yaml");
        let own =
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {argocd.argoproj.io/sync-wave: '9'}}}";
        let input = [lake, other, own].join("\n---\n");
        let expected = [
            ":config < ",
            "demo:frontends < :config",
            "lake:frontends < :config",
            "demo:workers < :config demo:frontends",
            "ad-hoc:workers < :config lake:frontends",
            "ad-hoc:last < :config lake:frontends ad-hoc:workers",
            ":wave-9 < :config demo:frontends lake:frontends demo:workers ad-hoc:workers ad-hoc:last",
        ];
        assert_eq!(order(&input), expected);
        assert_eq!(order(&render([Source::new("input", input)], &Options::default()).unwrap().to_yaml()), expected);
    }
}
