//! Finds the changes that the API server rejects on an existing object. One of them fails the whole sync.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::{Findings, spanned};
use crate::diagnostic::codes;
use crate::diff::comparison::{Change, Fate};
use crate::diff::fields::amount;
use crate::diff::requests::size;
use crate::diff::side::Object;
use crate::diff::{Pair, Sides};
use crate::formats::shell::word;
use crate::input::{Node, Value};
use crate::k8s::quantity::nanos;
use crate::model::Procedure;
use crate::model::annotations::{ARGO_HOOK, ARGO_SYNC_OPTIONS, FLUX_FORCE, HELM_HOOK};

/// A longer list of fields is cut.
const MOST_NAMED: usize = 3;
/// With more pods than this, the commands loop over the ordinals.
const MOST_SPELT_OUT: i64 = 9;

pub(super) fn check(pair: &Pair<'_>, sides: &Sides<'_>, findings: &mut Findings<'_>) {
    let Some((old, new)) = pair.both().filter(|(old, new)| old.id == new.id && !is_recreated(&new.tree)) else {
        return;
    };
    if keeps_rolling_update(old, new) {
        let message = "the API server will reject `OnDelete`, because the live object has a default `rollingUpdate`";
        let patch = r#"'{"spec":{"updateStrategy":{"type":"OnDelete","rollingUpdate":null}}}'"#;
        let command =
            format!("kubectl -n {} patch statefulset {} -p {patch}", word(&old.id.namespace), word(&old.id.name));
        findings.add(pair, codes::IMMUTABLE_FIELD.name, message).commands.push(command);
    }
    let refused: Vec<&Change> = pair.changes.iter().filter(|change| is_refused(change, old, new)).collect();
    if refused.is_empty() {
        return;
    }
    let grown = grown(old, new);
    let only_grows = refused.len() == grown.len();
    if only_grows && is_grown_for_us(pair, &grown, sides, findings) {
        let sizes = Vec::from_iter(grown.iter().map(|(name, size)| format!("{} to {size}", spanned(name))));
        let how =
            format!("grows the claims {}, and recreates the StatefulSet while its pods keep running", sizes.join(", "));
        return findings.add_procedure(pair, Procedure::GrowDisks.name(), how);
    }
    let mut named: Vec<String> =
        refused.iter().take(MOST_NAMED).map(|change| spanned(change.to_string().trim_start_matches("spec."))).collect();
    if refused.len() > MOST_NAMED {
        named.push(format!("{} more", refused.len() - MOST_NAMED));
    }
    let danger =
        findings.add(pair, codes::IMMUTABLE_FIELD.name, format!("the API server will reject {}", named.join(", ")));
    // Whether it may run a second time is for a person to say.
    if old.id.is("batch", "Job") {
        danger.commands.push(format!("kubectl -n {} delete job {}", word(&old.id.namespace), word(&old.id.name)));
    }
    if only_grows {
        danger.commands.extend(growing(old, &grown, sides));
    }
}

/// Whether `apply` grows the disks, or a Job that has been told these very sizes.
fn is_grown_for_us(pair: &Pair<'_>, grown: &[(&str, String)], sides: &Sides<'_>, findings: &Findings<'_>) -> bool {
    let jobs = findings.covers.jobs_of(pair, Procedure::GrowDisks.name());
    let containers = jobs.flat_map(|job| job.tree.items_at(&["spec", "template", "spec", "containers"]));
    let told = Vec::from_iter(containers.flat_map(|it| it["args"].items()).filter_map(|it| it.text()?.split_once('=')));
    let is_told = |(template, size): &(&str, String)| {
        let disk = format!("{}/{template}", pair.latest.id.name);
        told.iter()
            .any(|(name, it)| *name == disk && nanos(&Quantity((*it).to_owned())) == nanos(&Quantity(size.clone())))
    };
    sides.observed.growing.contains(&pair.latest.id) || grown.iter().all(is_told)
}

/// A strategy with no type gets a `rollingUpdate` that nobody owns, so no apply removes it.
fn keeps_rolling_update(old: &Object, new: &Object) -> bool {
    let [before, after] = [old, new].map(|it| it.tree.text_at(&["spec", "updateStrategy", "type"]));
    new.id.is("apps", "StatefulSet")
        && after == Some("OnDelete")
        && before.is_none()
        && old.tree.at(&["spec", "updateStrategy", "rollingUpdate"]).is_none()
}

/// Argo CD or Flux is told to delete it and create it anew.
pub(crate) fn is_recreated(object: &Node) -> bool {
    let annotation = |key| object.text_at(&["metadata", "annotations", key]);
    let has = |key| annotation(key).is_some();
    let is_forced =
        annotation(ARGO_SYNC_OPTIONS).is_some_and(|it| it.contains("Force=true") && it.contains("Replace=true"));
    let is_generated_name = object.at(&["metadata", "name"]).is_none();
    let is_meant = is_forced
        || has(ARGO_HOOK)
        || has(HELM_HOOK)
        || annotation(FLUX_FORCE).is_some_and(|it| it.eq_ignore_ascii_case("enabled"));
    let kind = object.text_at(&["apiVersion"]).zip(object.text_at(&["kind"]));
    matches!(kind, Some(("batch/v1", "Job") | ("v1", "Pod"))) && (is_meant || is_generated_name)
}

fn is_refused(change: &Change, old: &Object, new: &Object) -> bool {
    let under = |paths: &[&str]| paths.iter().any(|path| change.is_under(path));
    let is_frozen = old.tree.get("immutable").is_some_and(|it| it.value == Value::Bool(true));
    let is_data = change.file.is_some() || under(&["data", "immutable"]);
    match (new.id.group.as_str(), new.id.kind.as_str()) {
        ("apps", "StatefulSet") => {
            under(&["spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"])
        }
        ("apps", _) => under(&["spec.selector"]),
        ("batch", "Job") => under(&[
            "spec.template",
            "spec.selector",
            "spec.completions",
            "spec.completionMode",
            "spec.podFailurePolicy",
            "spec.successPolicy",
            "spec.backoffLimitPerIndex",
            "spec.managedBy",
        ]),
        ("", "Pod") if under(&["spec.containers", "spec.initContainers"]) => !change.is_image(),
        ("", "Pod") if under(&["spec.tolerations"]) => {
            change.fate != Fate::Added && !change.path.ends_with(".tolerationSeconds")
        }
        ("", "Pod") if under(&["spec.schedulingGates"]) => change.fate != Fate::Removed,
        ("", "Pod") if under(&["spec.activeDeadlineSeconds"]) => {
            let [before, after] =
                [old, new].map(|it| it.number(&["spec", "activeDeadlineSeconds"]).unwrap_or(i64::MAX));
            after > before
        }
        ("", "Pod") => under(&["spec"]),
        // An address that is left out stays as it is.
        ("", "Service") if under(&["spec.clusterIP"]) => change.new.is_some(),
        ("", "Service") => {
            under(&["spec.loadBalancerClass"])
                && [old, new].iter().all(|it| it.tree.text_at(&["spec", "type"]) == Some("LoadBalancer"))
        }
        ("", "PersistentVolumeClaim") if under(&["spec.resources.requests.storage"]) => {
            size(&new.tree) < size(&old.tree)
        }
        ("", "PersistentVolumeClaim") => under(&["spec"]) && !under(&["spec.volumeAttributesClassName"]),
        ("", "ConfigMap") => is_frozen && is_data,
        ("", "Secret") => (is_frozen && is_data) || under(&["type"]),
        ("rbac.authorization.k8s.io", _) => under(&["roleRef"]),
        ("storage.k8s.io", "StorageClass") => {
            under(&["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"])
        }
        ("scheduling.k8s.io", "PriorityClass") => under(&["value", "preemptionPolicy"]),
        _ => false,
    }
}

/// The claim templates that ask for more, by name, with their new size.
fn grown<'a>(old: &Object, new: &'a Object) -> Vec<(&'a str, String)> {
    let name = |template: &'a Node| template.text_at(&["metadata", "name"]);
    let each = new.claim_templates().iter().filter_map(|after| {
        let before = old.claim_templates().iter().find(|it| it.text_at(&["metadata", "name"]) == name(after))?;
        let wanted = after.at(&["spec", "resources", "requests", "storage"]).and_then(amount)?;
        Some((name(after)?, wanted.to_string())).filter(|_| size(before) < Some(wanted.nanos))
    });
    each.collect()
}

/// Grows the claims, and deletes the StatefulSet from around its pods. The next sync creates it again.
fn growing(old: &Object, grown: &[(&str, String)], sides: &Sides<'_>) -> Vec<String> {
    let (kubectl, set) = (format!("kubectl -n {}", word(&old.id.namespace)), &old.id.name);
    let first = old.number(&["spec", "ordinals", "start"]).unwrap_or(0);
    let pods = sides.old.pods(old);
    let count = pods.most.unwrap_or(0);
    let mut commands = Vec::new();
    for (template, size) in grown {
        let patch = format!("-p '{{\"spec\":{{\"resources\":{{\"requests\":{{\"storage\":\"{size}\"}}}}}}}}'");
        let stem = word(&format!("{template}-{set}-")).into_owned();
        let ordinals = first..first.saturating_add(count);
        if count <= MOST_SPELT_OUT && pods.least == pods.most {
            commands.extend(ordinals.map(|ordinal| format!("{kubectl} patch pvc {stem}{ordinal} {patch}")));
        } else {
            commands.push(format!(
                "for n in $(seq {first} {}); do {kubectl} patch pvc {stem}$n {patch}; done",
                ordinals.end - 1
            ));
        }
    }
    commands.push(format!("{kubectl} delete statefulset {} --cascade=orphan", word(set)));
    commands
}
