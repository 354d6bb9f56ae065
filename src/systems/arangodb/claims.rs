//! Builds the claim that each member of a group gets.

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec, VolumeResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::resolve::{Cluster, Group};
use super::resources::{OF_CLAIMS, only};
use super::{inert, marks};
use crate::diagnostic::codes;
use crate::k8s::pod::claim_template;
use crate::k8s::{given, items, metadata, strings};
use crate::model::Context;

const SIZES: [&str; 4] =
    ["resources.requests.storage", "resources.requests.iops", "resources.limits.storage", "resources.limits.iops"];

/// With no name yet. `None` for a group with no data.
pub(super) fn of(cx: &mut Context<'_, '_>, cluster: &Cluster<'_>, group: &Group<'_>) -> Option<PersistentVolumeClaim> {
    let ignored = |cx: &mut Context<'_, '_>, because, hint| {
        SIZES.iter().chain(&["storageClassName"]).for_each(|path| inert::warn(cx, group.at, path, because, hint));
    };
    if !group.role.has_data() {
        let because = "because coordinators have no claim";
        ignored(cx, because, "remove it");
        inert::warn(cx, group.at, "volumeClaimTemplate", because, "remove it");
        return None;
    }
    let (resources, class) = (&group.spec.resources, given(&group.spec.storage_class_name).map(str::to_owned));
    let usual = |class| claim_template("", class, Quantity("8Gi".to_owned())).spec.unwrap_or_default();
    let spec = if let Some(template) = &group.spec.volume_claim_template {
        ignored(cx, "beside `volumeClaimTemplate`", "move it into the template, which defines the whole claim");
        from_template(cx, group, template.spec.clone().unwrap_or_default())
    } else if resources.requests.as_ref().is_some_and(|requests| requests.contains_key("storage")) {
        let (limits, requests) = (only(&resources.limits, &OF_CLAIMS), only(&resources.requests, &OF_CLAIMS));
        PersistentVolumeClaimSpec { resources: Some(VolumeResourceRequirements { limits, requests }), ..usual(class) }
    } else {
        // `SetDefaults` fills in a template here, and a template's class wins even if it has none.
        let hint = "set that too; without it the claim is 8Gi of the default class, as under the operator";
        ignored(cx, "without `resources.requests.storage`", hint);
        usual(None)
    };

    let mut metadata = metadata("", cluster.names.namespace, cluster.names.role_labels(group.role));
    let apart = cluster.is_production().to_string();
    metadata.annotations = Some(strings([("database.arangodb.com/enforce-anti-affinity", &apart)]));
    Some(PersistentVolumeClaim { metadata: marks::of_group(cluster, group, metadata), spec: Some(spec), status: None })
}

fn from_template(
    cx: &mut Context<'_, '_>,
    group: &Group<'_>,
    spec: PersistentVolumeClaimSpec,
) -> PersistentVolumeClaimSpec {
    let hint = "a claim is named after its member, and gets the group's `labels` and `annotations`";
    inert::warn(cx, group.at, "volumeClaimTemplate.metadata", "because only the template's `spec` is used", hint);
    let size = spec.resources.as_ref().and_then(|resources| resources.requests.as_ref()?.get("storage"));
    let needs = [("accessModes", items(&spec.access_modes).is_empty()), ("resources.requests.storage", size.is_none())];
    let lacks: Vec<String> = needs.iter().filter(|(_, lacks)| *lacks).map(|(path, _)| format!("`{path}`")).collect();
    if !lacks.is_empty() {
        let message = format!("the `spec` of `volumeClaimTemplate` lacks {}", lacks.join(" and "));
        let hint = "the template replaces the default claim, so it needs a size and `accessModes: [ReadWriteOnce]`";
        cx.flag(codes::MISSING_FIELD, group.at.key("volumeClaimTemplate").key("spec"), message, hint);
    }
    spec
}
