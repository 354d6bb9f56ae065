//! Finds the workloads that use each of the user's claims.

use std::collections::BTreeMap;

use crate::input::Node;
use crate::render::Item;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Named(String),
    /// A StatefulSet's claims have this name, then `-` and the pod's ordinal.
    OfEachPod(String),
}

/// Returns the index of each claim that has no owner, and of what uses it, from the earliest wave on. A claim that
/// nothing uses is left out.
pub(super) fn consumers(all: &[Item]) -> Vec<(usize, Vec<usize>)> {
    let is_claim =
        |item: &Item| item.id.is("", "PersistentVolumeClaim") && item.placement.owner.is_none() && !item.is_encrypted();
    if !all.iter().any(is_claim) {
        return Vec::new();
    }
    let mut users: BTreeMap<(&str, Claim), Vec<usize>> = BTreeMap::new();
    for (index, item) in all.iter().enumerate() {
        for claim in claims_of(item) {
            users.entry((&item.id.namespace, claim)).or_default().push(index);
        }
    }
    let consumer = |(index, Item { id, .. }): (usize, &Item)| {
        let family = id.name.rsplit_once('-').filter(|(_, ordinal)| ordinal.parse::<u32>().is_ok());
        let names = [Some(Claim::Named(id.name.to_string())), family.map(|(stem, _)| Claim::OfEachPod(stem.into()))];
        let uses = names.into_iter().flatten().filter_map(|claim| users.get(&(&id.namespace, claim)));
        let mut found: Vec<usize> = uses.flatten().copied().collect();
        found.sort_by_key(|&user| (all[user].wave(), user));
        (!found.is_empty()).then_some((index, found))
    };
    all.iter().enumerate().filter(|(_, item)| is_claim(item)).filter_map(consumer).collect()
}

fn claims_of(item: &Item) -> Vec<Claim> {
    let templates = item.tree.items_at(&["spec", "volumeClaimTemplates"]).iter();
    let templates: Vec<&str> = templates.filter_map(|template| template.text_at(&["metadata", "name"])).collect();
    let mut claims = templates.iter().map(|name| Claim::OfEachPod(format!("{name}-{}", item.id.name))).collect();
    find_named(&item.tree, &templates, &mut claims);
    claims
}

/// A claim template takes the place of the volume that has its name.
fn find_named(node: &Node, templates: &[&str], claims: &mut Vec<Claim>) {
    if let Some(claim) = node.text_at(&["persistentVolumeClaim", "claimName"])
        && node.text_at(&["name"]).is_none_or(|volume| !templates.contains(&volume))
    {
        claims.push(Claim::Named(claim.to_owned()));
    }
    node.children().for_each(|(_, child, _)| find_named(child, templates, claims));
}
