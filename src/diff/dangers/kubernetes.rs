//! Finds the dangers that follow from how Kubernetes treats any workload, claim or Namespace.

use super::{Findings, shrinks};
use crate::diagnostic::codes;
use crate::diff::side::Object;
use crate::diff::{Pair, Sides};
use crate::formats::shell::word;
use crate::model::Rule;
use crate::render::is_guarded;

pub(super) fn check(pair: &Pair<'_>, sides: &Sides<'_>, findings: &mut Findings<'_>) {
    if let Some(old) = pair.removed() {
        removal(pair, old, sides, findings);
    }
    let Some((old, new)) = pair.both().filter(|(_, new)| new.runs_pods()) else { return };
    if let Some(counts) = shrinks(pair, sides).filter(|_| deletes_claims(new, "whenScaled") && claims_hold_data(old)) {
        findings.add(
            pair,
            codes::CLAIMS_DELETED.name,
            format!("it scales down {counts}, and `whenScaled: Delete` deletes those pods' disks"),
        );
    }
    if let Some(field) = ["hostname", "subdomain"].into_iter().find(|field| of_pods(old, field) != of_pods(new, field))
        && sides.has_run(old)
        && old.holds_data()
        && !new.id.is("apps", "StatefulSet")
    {
        findings.add(pair, codes::ADDRESS_LOST.name, format!("`{field}` changes, so its pod gets another DNS name"));
    }
    let is_stated = new.rules().any(|(_, rule)| *rule == Rule::DeletesClaims);
    if claims_hold_data(new) && deletes_claims(new, "whenDeleted") && !deletes_claims(old, "whenDeleted") && !is_stated
    {
        findings.add(pair, codes::CLAIMS_DELETED.name, "from now on, deleting it deletes its disks");
    }
    let [first_before, first] = [old, new].map(|it| it.number(&["spec", "ordinals", "start"]).unwrap_or(0));
    if first != first_before && claims_hold_data(old) {
        let message = format!(
            "its first ordinal moves from {first_before} to {first}, and a pod with a new ordinal has a new disk"
        );
        findings.add(pair, codes::DATA_REMOVED.name, message);
    }
    if let Some(count) =
        old.number(&["spec", "replicas"]).filter(|count| *count > 1 && new.number(&["spec", "replicas"]).is_none())
    {
        let then =
            if sides.new.is_autoscaled(new) { "until the autoscaler raises it" } else { "and nothing raises it" };
        let message = format!("it loses `replicas`, so Kubernetes scales it from {count} to 1 {then}");
        let id = &new.id;
        let object = serde_json::json!({
            "apiVersion": "apps/v1",
            "kind": id.kind.as_str(),
            "metadata": {"name": id.name.as_str(), "namespace": id.namespace.as_str()},
            "spec": {"replicas": count},
        });
        let hand_over =
            format!("echo {} | kubectl apply --server-side --field-manager=hand-over -f -", word(&object.to_string()));
        findings.add(pair, codes::REPLICAS_HANDOVER.name, message).commands.push(hand_over);
    }
}

fn of_pods<'a>(workload: &'a Object, field: &str) -> Option<&'a str> {
    workload.template()?.text_at(&["spec", field])
}

/// Whether the workload has run and stays, and its pods have their DNS names from `service`.
fn is_named_by(workload: &Object, service: &Object, sides: &Sides<'_>) -> bool {
    let name = workload.tree.text_at(&["spec", "serviceName"]).or(of_pods(workload, "subdomain"));
    name == Some(&service.id.name)
        && workload.id.namespace == service.id.namespace
        && sides.old.get(&workload.id).is_some_and(|old| sides.has_run(old))
}

fn deletes_claims(workload: &Object, when: &str) -> bool {
    workload.tree.text_at(&["spec", "persistentVolumeClaimRetentionPolicy", when]) == Some("Delete")
}

/// A system says which of its workloads hold data; the others' claims are caches. Of a stranger we assume it.
fn claims_hold_data(workload: &Object) -> bool {
    !workload.claim_templates().is_empty()
        && (workload.facts.is_none() || workload.rules().any(|(_, rule)| *rule == Rule::HoldsData))
}

/// What has facts is judged by those.
fn removal(pair: &Pair<'_>, old: &Object, sides: &Sides<'_>, findings: &mut Findings<'_>) {
    if old.id.is("", "Namespace") {
        findings.add(pair, codes::DATA_REMOVED.name, "it is removed, and pruning it deletes every claim in it");
    } else if old.facts.is_none() && claims_hold_data(old) && deletes_claims(old, "whenDeleted") {
        findings.add(
            pair,
            codes::CLAIMS_DELETED.name,
            "it is removed or renamed, and `whenDeleted: Delete` deletes its disks with it",
        );
    } else if old.facts.is_none() && claims_hold_data(old) {
        findings.add(
            pair,
            codes::DATA_REMOVED.name,
            "it is removed or renamed, and nothing will use the data in its claims",
        );
    } else if old.id.is("", "Service") && sides.new.objects().iter().any(|it| is_named_by(it, old, sides)) {
        findings.add(
            pair,
            codes::ADDRESS_LOST.name,
            "it is removed, and the remaining pods lose the DNS names that it gives them",
        );
    } else if old.id.is("", "PersistentVolumeClaim") {
        let mounts =
            |workload: &&Object| workload.id.namespace == old.id.namespace && workload.mounts_claim(&old.id.name);
        let is_still_used = sides.new.objects().iter().any(|workload| mounts(&workload));
        let goes_with_its_user = sides
            .old
            .objects()
            .iter()
            .filter(mounts)
            .any(|user| user.facts.is_some() && sides.new.get(&user.id).is_none());
        if is_still_used && !is_guarded(&old.tree) {
            findings.add(pair, codes::DATA_REMOVED.name, "it is removed while in use, and has no prune guard");
        } else if !is_still_used && !goes_with_its_user {
            findings.add(pair, codes::DATA_REMOVED.name, "it is removed or renamed, and nothing will use its data");
        }
    }
}
