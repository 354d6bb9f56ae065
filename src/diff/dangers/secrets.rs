//! Finds the changes to a password, key or minted Secret that a running cluster depends on.

use super::{Findings, spanned};
use crate::diagnostic::codes;
use crate::diff::readings::Credential;
use crate::diff::side::{Object, Side};
use crate::diff::{Pair, Sides};
use crate::input::{Data, Store};
use crate::model::annotations::mint_id;
use crate::render::is_guarded;
use crate::render::lookup::Content;
use crate::render::reads::reads;

pub(super) fn check(pair: &Pair<'_>, sides: &Sides<'_>, findings: &mut Findings<'_>) {
    if pair.both().is_some_and(|(old, new)| is_minted_anew(old, new)) {
        findings.add(
            pair,
            codes::SECRET_REPLACED.name,
            "it was generated again, but the cluster still uses the old value",
        );
    }
    if let Some(message) = pair.removed().and_then(|old| removal(old, pair, sides, findings)) {
        findings.add(pair, codes::SECRET_REMOVED.name, message);
    }
}

pub(super) fn check_credentials(pair: &Pair<'_>, sides: &Sides<'_>, findings: &mut Findings<'_>) {
    let Some((old, new)) = pair.both() else { return };
    for before in &old.found.credentials {
        let mut same = new.found.credentials.iter().filter(|after| after.what == before.what);
        let Some((after, how)) = same.find_map(|after| Some((after, change(before, after, old, sides)?))) else {
            continue;
        };
        if let Some(cover) = after.cover.as_ref().filter(|_| before.cover.is_some()) {
            findings.add_procedure(pair, &cover.procedure, cover.how.replace('`', "'"));
        } else {
            let message = format!("{} {how}, but the database still has the old one", spanned(&before.what));
            findings.add(pair, &before.code, message);
        }
    }
}

fn change(before: &Credential, after: &Credential, workload: &Object, sides: &Sides<'_>) -> Option<&'static str> {
    const UNKNOWN: &str = "may change (its value cannot be read)";
    fn plain(content: &Content) -> Option<&[u8]> {
        match content {
            Content::Unset => Some(&[]),
            Content::Plain(_, bytes) => Some(bytes),
            Content::Encrypted(..) | Content::Absent(_) => None,
        }
    }
    fn holder<'a>(side: &'a Side, workload: &Object, content: &Content) -> Option<&'a Object> {
        content.origin().and_then(|origin| side.holder(&workload.id, origin.store, &origin.name))
    }
    let (was, is) = (&before.content, &after.content);
    if let Some((was, is)) = plain(was).zip(plain(is)) {
        return (was != is).then_some("changes");
    }
    let holders = [holder(sides.old, workload, was), holder(sides.new, workload, is)];
    let [old_id, new_id] = holders.map(|holder| mint_id(&holder?.tree));
    let fingerprints = [before, after].map(|it| it.fingerprint.as_deref()?.split_once(':'));
    match (was, is, fingerprints) {
        _ if was.origin() != is.origin() => Some(UNKNOWN),
        (Content::Encrypted(_, was), Content::Encrypted(_, is), _) => (was != is).then_some(UNKNOWN),
        (_, _, [Some((how, was)), Some((same, is))]) if how == same => (was != is).then_some("changes"),
        // It was there all along, or the pods could not have started.
        (Content::Absent(_), ..) => None,
        (_, Content::Absent(_), _) => {
            let is_reported = holders[0].is_some_and(|old| is_lasting(old, sides.old));
            (before.is_consumed && !is_reported).then_some(UNKNOWN)
        }
        _ => (old_id.is_none() || old_id != new_id).then_some(UNKNOWN),
    }
}

fn is_minted_anew(old: &Object, new: &Object) -> bool {
    let values = |it| Data::values_in(it, &new.id.group, &new.id.kind);
    mint_id(&new.tree).is_some_and(|id| Some(id) != mint_id(&old.tree)) && values(&old.tree) != values(&new.tree)
}

/// The generated workloads of `side` in the Secret's namespace.
fn beside<'a>(secret: &'a Object, side: &'a Side) -> impl Iterator<Item = &'a Object> {
    side.objects().iter().filter(|it| it.facts.is_some() && it.id.namespace == secret.id.namespace)
}

fn is_key(secret: &Object, side: &Side) -> bool {
    beside(secret, side).flat_map(Object::rules).any(|(_, rule)| rule.key_secret() == Some(&secret.id.name))
}

fn is_read(secret: &Object, side: &Side) -> bool {
    let reads_it = |pod| reads(&pod).iter().any(|read| read.store == Store::Secret && read.name == secret.id.name);
    beside(secret, side).filter_map(Object::pod).any(reads_it)
}

/// Whether it is minted, or is an encryption key. An operator's own have no ID, but we have guarded them.
fn is_lasting(secret: &Object, side: &Side) -> bool {
    mint_id(&secret.tree).is_some() || is_key(secret, side) || (is_guarded(&secret.tree) && is_read(secret, side))
}

fn removal(old: &Object, pair: &Pair<'_>, sides: &Sides<'_>, findings: &Findings<'_>) -> Option<&'static str> {
    let is_secret = old.id.is("", "Secret") || old.id.is("bitnami.com", "SealedSecret");
    if !is_secret || sides.new.holder(&old.id, Store::Secret, &old.id.name).is_some() || !is_lasting(old, sides.old) {
        return None;
    }
    // No pod reads a CA, so it is needed for as long as its cluster stays.
    let is_needed = is_read(old, sides.new)
        || (mint_id(&old.tree).is_some() && !is_read(old, sides.old) && findings.acceptances.stays(&pair.cluster));
    if is_needed {
        return Some("it is removed from the input, but a running cluster depends on its value");
    }
    (!is_guarded(&old.tree)).then_some("it has no prune guard, and the data that stays behind depends on its value")
}
