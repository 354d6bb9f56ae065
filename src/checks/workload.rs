//! Checks the spec of each kind of workload.

use std::collections::HashSet;

use k8s_openapi::api::apps::v1::{DaemonSetSpec, DeploymentSpec, StatefulSetSpec};
use k8s_openapi::api::core::v1::PodSpec;
use k8s_openapi::api::policy::v1::PodDisruptionBudgetSpec;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{Checker, claims, metadata, pod};
use crate::diagnostic::{codes, quoted};
use crate::k8s::names::{DNS_LABEL, LABEL_VALUE};
use crate::k8s::{self, Resource, Strings, given, items};

pub(super) fn stateful_set(check: &mut Checker, spec: &StatefulSetSpec) {
    check.at_least("replicas", spec.replicas, 0);
    check.at_least("minReadySeconds", spec.min_ready_seconds, 0);
    check.within("ordinals", &spec.ordinals, |check, ordinals| check.at_least("start", ordinals.start, 0));
    check.made_from_name(|check| check.optional_name("serviceName", &spec.service_name, DNS_LABEL));
    check.optional_one_of("podManagementPolicy", &spec.pod_management_policy, &["OrderedReady", "Parallel"]);
    check.within("updateStrategy", &spec.update_strategy, |check, strategy| {
        check.optional_one_of("type", &strategy.type_, &["RollingUpdate", "OnDelete"]);
        check.within("rollingUpdate", &strategy.rolling_update, |check, rolling| {
            check.that(
                given(&strategy.type_) != Some("OnDelete"),
                "",
                "cannot go with `OnDelete`",
                "remove one of them",
            );
            check.at_least("partition", rolling.partition, 0);
            let share = share(check, "maxUnavailable", &rolling.max_unavailable);
            check.that(
                share != Some(0),
                "maxUnavailable",
                "cannot be 0",
                "no pod could ever be replaced: use 1 or more",
            );
        });
    });
    check.within(
        "persistentVolumeClaimRetentionPolicy",
        &spec.persistent_volume_claim_retention_policy,
        |check, policy| {
            check.optional_one_of("whenDeleted", &policy.when_deleted, &["Retain", "Delete"]);
            check.optional_one_of("whenScaled", &policy.when_scaled, &["Retain", "Delete"]);
        },
    );
    let mut names = HashSet::new();
    check.each("volumeClaimTemplates", &spec.volume_claim_templates, |check, template| {
        check.enter("metadata", |check| {
            let name = template.metadata.name.as_deref().unwrap_or_default();
            check.name("name", name, DNS_LABEL);
            check.first("name", name, &mut names);
            metadata::labels_and_annotations(check, &template.metadata);
        });
        check.present(template.spec.is_some(), "spec", "a claim needs `accessModes` and a size");
        check.within("spec", &template.spec, claims::claim);
    });
}

pub(super) fn deployment(check: &mut Checker, spec: &DeploymentSpec) {
    check.at_least("replicas", spec.replicas, 0);
    check.at_least("minReadySeconds", spec.min_ready_seconds, 0);
    check.at_least("revisionHistoryLimit", spec.revision_history_limit, 0);
    let ready = spec.min_ready_seconds.unwrap_or(0);
    let hint = "raise `progressDeadlineSeconds`, which is 600 by default";
    check.that(
        spec.progress_deadline_seconds.unwrap_or(600) > ready,
        "minReadySeconds",
        "must be below the progress deadline",
        hint,
    );
    check.within("strategy", &spec.strategy, |check, strategy| {
        check.optional_one_of("type", &strategy.type_, &["RollingUpdate", "Recreate"]);
        check.within("rollingUpdate", &strategy.rolling_update, |check, rolling| {
            check.that(
                given(&strategy.type_) != Some("Recreate"),
                "",
                "cannot go with `Recreate`",
                "remove one of them",
            );
            let shares = [
                share(check, "maxUnavailable", &rolling.max_unavailable),
                share(check, "maxSurge", &rolling.max_surge),
            ];
            check.that(
                shares != [Some(0), Some(0)],
                "maxUnavailable",
                "cannot be 0 while `maxSurge` is 0",
                "raise one of them",
            );
        });
    });
}

pub(super) fn daemon_set(check: &mut Checker, spec: &DaemonSetSpec) {
    check.at_least("minReadySeconds", spec.min_ready_seconds, 0);
    check.at_least("revisionHistoryLimit", spec.revision_history_limit, 0);
    check.within("updateStrategy", &spec.update_strategy, |check, strategy| {
        check.optional_one_of("type", &strategy.type_, &["RollingUpdate", "OnDelete"]);
        check.within("rollingUpdate", &strategy.rolling_update, |check, rolling| {
            let unavailable = share(check, "maxUnavailable", &rolling.max_unavailable).unwrap_or(1);
            let surge = share(check, "maxSurge", &rolling.max_surge).unwrap_or(0);
            let hint = "set exactly one of `maxUnavailable` and `maxSurge` above 0";
            check.that(
                (unavailable == 0) != (surge == 0),
                "",
                "has limits that Kubernetes does not allow together",
                hint,
            );
        });
    });
}

pub(super) fn budget(check: &mut Checker, spec: &PodDisruptionBudgetSpec) {
    let shares =
        [share(check, "minAvailable", &spec.min_available), share(check, "maxUnavailable", &spec.max_unavailable)];
    let hint = "keep one; in a patch, set the other to `null`";
    check.that(shares.contains(&None), "maxUnavailable", "cannot go with `minAvailable`", hint);
    let policies = ["IfHealthyBudget", "AlwaysAllow"];
    check.one_of_if_set("unhealthyPodEvictionPolicy", &spec.unhealthy_pod_eviction_policy, &policies);
    check.within("selector", &spec.selector, metadata::selector);
}

/// A count or a percentage. Returns its number.
fn share(check: &mut Checker, key: &str, value: &Option<IntOrString>) -> Option<u32> {
    let number = match value.as_ref()? {
        IntOrString::Int(count) => u32::try_from(*count).ok(),
        IntOrString::String(text) => {
            text.strip_suffix('%').and_then(|it| it.parse().ok()).filter(|it| *it <= 100 || key == "maxSurge")
        }
    };
    check.that(
        number.is_some(),
        key,
        "is neither a count nor a percentage",
        "write a number with no quotes, or one like `25%`",
    );
    number
}

/// The pod template of any workload, and that the workload selects it.
pub(super) fn pods(check: &mut Checker, resource: &Resource) {
    let Some(template) = resource.template() else { return };
    let labels = template.metadata.as_ref().and_then(|metadata| metadata.labels.as_ref());
    let holder: &[&str] =
        if let Resource::CronJob(_) = resource { &["spec", "jobTemplate", "spec"] } else { &["spec"] };
    check.enter_all(holder, |check| {
        if let Some(selector) = resource.selector() {
            let count = selector.match_labels.iter().flatten().count() + items(&selector.match_expressions).len();
            check.that(count > 0, "selector", "is empty", "the workload needs it to find its pods");
            check.enter("selector", |check| expressions(check, selector, labels));
        }
        check.enter("template", |check| {
            check.enter("metadata", |check| {
                for (key, value) in
                    resource.selector().iter().flat_map(|selector| selector.match_labels.iter().flatten())
                {
                    if labels.and_then(|labels| labels.get(key)) != Some(value) {
                        let hint = format!(
                            "the workload finds its pods by {}: use another label",
                            quoted(&format!("{key}: {value}"))
                        );
                        check.enter("labels", |check| {
                            check.flag(codes::INVALID_VALUE, key, "differs from the selector", &hint)
                        });
                    }
                }
            });
            // The name is in the labels too, and a bad one is already reported.
            if resource.selector().is_none() || (LABEL_VALUE.accepts)(resource.name()) {
                check.within("metadata", &template.metadata, metadata::labels_and_annotations);
            }
            pod_of(check, template.metadata.as_ref(), &template.spec, resource);
        });
    });
}

/// Each must be valid, and true of the pods' `labels`.
fn expressions(check: &mut Checker, selector: &LabelSelector, labels: Option<&Strings>) {
    check.each("matchExpressions", &selector.match_expressions, |check, it| {
        metadata::expression(check, it);
        let alone = LabelSelector { match_labels: None, match_expressions: Some(vec![it.clone()]) };
        let holds = k8s::selects(&alone, labels.unwrap_or(&Strings::new()));
        check.that(holds, "key", "does not match the labels of the pods", "label the template to match");
    });
}

/// A template's pod, or one that stands alone.
pub(super) fn pod_of(check: &mut Checker, meta: Option<&ObjectMeta>, spec: &Option<PodSpec>, resource: &Resource) {
    check.within("metadata", &meta, |check, metadata| {
        check.within("annotations", &metadata.annotations, |check, all| pod_annotations(check, all, resource))
    });
    check.present(spec.is_some(), "spec", "a pod needs containers");
    check.within("spec", spec, |check, spec| pod::pod(check, spec, resource));
}

/// Those that the API server reads.
fn pod_annotations(check: &mut Checker, annotations: &Strings, resource: &Resource) {
    for (key, value) in annotations {
        if let Some(name) = key.strip_prefix("container.apparmor.security.beta.kubernetes.io/") {
            let exists = resource.pod().into_iter().flat_map(k8s::pod::containers).any(|it| it.name == name);
            check.that(exists, key, "names no container of the pod", "end the key with a container's name");
            let is_profile =
                matches!(value.as_str(), "" | "runtime/default" | "unconfined") || value.starts_with("localhost/");
            check.that(is_profile, key, "is not a profile", "use `runtime/default`, `unconfined` or `localhost/NAME`");
        } else if key == "controller.kubernetes.io/pod-deletion-cost" {
            check.that(value.parse::<i32>().is_ok(), key, "is not a whole number", "write one, in quotes");
        }
    }
}
