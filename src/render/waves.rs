//! Steps to Argo CD's sync waves, and waves for the passed-through objects that would fail in wave 0.

use std::collections::{BTreeMap, BTreeSet};

use super::Item;
use super::item::Body;
use crate::input::Node;
use crate::k8s::items;
use crate::model::Step;
use crate::model::annotations::ARGO_WAVE;

/// A wave that the user has set stands, here and in [`assign_others`].
pub(super) fn assign_step(item: &mut Item) {
    if let Body::Generated(_, Step::Named { wave, .. }) = item.body {
        place(item, wave);
    }
}

/// Whether [`assign_others`] may yet give it a wave.
pub(super) fn waits_for_others(item: &Item) -> bool {
    !item.is_generated() || goes_last(item)
}

/// For the objects whose wave depends on those of the steps.
pub(super) fn assign_others(all: &mut [Item]) {
    let generated = || all.iter().filter(|item| matches!(item.body, Body::Generated(_, Step::Named { .. })));
    let last = generated().map(Item::wave).max().map_or(0, |wave| wave.saturating_add(1));
    all.iter_mut().filter(|item| goes_last(item)).for_each(|item| place(item, last));
    // A claim may stay Pending until a pod uses it, and Argo CD would wait for it for ever.
    for (claim, consumer) in first_consumers(all) {
        let wave = all[consumer].wave();
        place(&mut all[claim], wave);
    }
}

/// An autoscaler is Degraded while its target is missing, and that fails the whole sync.
pub(super) fn goes_last(item: &Item) -> bool {
    match item.body {
        Body::Generated(_, ref step) => *step == Step::Last,
        _ => item.is("batch", "Job") || item.is("autoscaling", "HorizontalPodAutoscaler"),
    }
}

fn place(item: &mut Item, wave: i32) {
    if wave != 0 && item.annotation(ARGO_WAVE).is_none() {
        item.annotate(ARGO_WAVE, &wave.to_string());
    }
}

/// The index of each claim that is passed through, and of what uses it in the earliest wave.
pub(super) fn first_consumers(all: &[Item]) -> Vec<(usize, usize)> {
    let is_claim = |item: &Item| item.is("", "PersistentVolumeClaim") && matches!(item.body, Body::Passed(_));
    if !all.iter().any(is_claim) {
        return Vec::new();
    }
    let mut first_use: BTreeMap<(&str, Claim), (i32, usize)> = BTreeMap::new();
    for (index, item) in all.iter().enumerate() {
        for claim in claims_of(item) {
            let first = first_use.entry((&item.namespace, claim)).or_insert((item.wave(), index));
            *first = (item.wave(), index).min(*first);
        }
    }
    let consumer = |(index, item): (usize, &Item)| {
        let family = item.name.rsplit_once('-').filter(|(_, ordinal)| ordinal.parse::<u32>().is_ok());
        let names =
            [Some(Claim::Named(item.name.to_string())), family.map(|(prefix, _)| Claim::OfEachPod(prefix.to_owned()))];
        let uses = names.into_iter().flatten().filter_map(|claim| first_use.get(&(&item.namespace, claim)).copied());
        uses.min().map(|(_, consumer)| (index, consumer))
    };
    all.iter().enumerate().filter(|(_, item)| is_claim(item)).filter_map(consumer).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Named(String),
    /// A StatefulSet's: this, then `-` and the pod's ordinal.
    OfEachPod(String),
}

fn claims_of(item: &Item) -> BTreeSet<Claim> {
    let of_each_pod = |template: &str| Claim::OfEachPod(format!("{template}-{}", item.name));
    let mut claims = BTreeSet::new();
    match &item.body {
        Body::Generated(resource, _) => {
            let templates =
                || resource.claim_templates().iter().filter_map(|template| template.metadata.name.as_deref());
            claims.extend(templates().map(of_each_pod));
            let volumes = resource.pod().map_or(&[][..], |pod| items(&pod.volumes)).iter();
            let sources = volumes
                .filter(|volume| !templates().any(|name| name == volume.name))
                .filter_map(|it| it.persistent_volume_claim.as_ref());
            claims.extend(sources.map(|source| Claim::Named(source.claim_name.clone())));
        }
        Body::Passed(root) | Body::Encrypted(root) => {
            let templates = root.items_at(&["spec", "volumeClaimTemplates"]);
            claims.extend(
                templates.iter().filter_map(|template| template.text_at(&["metadata", "name"])).map(of_each_pod),
            );
            find_claims(root, &mut claims);
        }
    }
    claims
}

fn find_claims(node: &Node, claims: &mut BTreeSet<Claim>) {
    claims.extend(node.text_at(&["persistentVolumeClaim", "claimName"]).map(|name| Claim::Named(name.to_owned())));
    node.children().for_each(|(_, child, _)| find_claims(child, claims));
}
