//! Checks an autoscaler's bounds, metrics and behaviour.

use k8s_openapi::api::autoscaling::v2::{
    CrossVersionObjectReference, HPAScalingRules, HorizontalPodAutoscalerSpec, MetricIdentifier, MetricSpec,
    MetricTarget,
};

use super::{Checker, metadata};
use crate::k8s::names::{DNS_LABEL, RBAC_NAME};
use crate::k8s::quantity::nanos;

pub(super) fn autoscaler(check: &mut Checker, spec: &HorizontalPodAutoscalerSpec) {
    check.at_least("minReplicas", spec.min_replicas, 1);
    let least = spec.min_replicas.unwrap_or(1).max(1);
    check.that(spec.max_replicas >= least, "maxReplicas", "is below `minReplicas`", &format!("use {least} or more"));
    check.enter("scaleTargetRef", |check| reference(check, &spec.scale_target_ref, true));
    check.each("metrics", &spec.metrics, metric);
    check.within("behavior", &spec.behavior, |check, behavior| {
        check.within("scaleUp", &behavior.scale_up, rules);
        check.within("scaleDown", &behavior.scale_down, rules);
    });
}

fn metric(check: &mut Checker, metric: &MetricSpec) {
    let sources = [
        ("Resource", "resource", metric.resource.is_some()),
        ("ContainerResource", "containerResource", metric.container_resource.is_some()),
        ("Pods", "pods", metric.pods.is_some()),
        ("Object", "object", metric.object.is_some()),
        ("External", "external", metric.external.is_some()),
    ];
    check.one_of("type", &metric.type_, &sources.map(|(kind, ..)| kind));
    if sources.iter().any(|(kind, ..)| *kind == metric.type_) {
        for (kind, key, is_set) in sources {
            if kind == metric.type_ {
                check.present(is_set, key, &format!("a metric of the type `{kind}` needs it"));
            } else {
                check.that(
                    !is_set,
                    key,
                    "does not go with the metric's `type`",
                    "give each source a metric of its own",
                );
            }
        }
    }
    let of_resource = |check: &mut Checker, name: &str, it: &MetricTarget| {
        check.one_of("name", name, &["cpu", "memory"]);
        target(
            check,
            it,
            &[("averageUtilization", it.average_utilization.is_some()), ("averageValue", it.average_value.is_some())],
        );
    };
    check.within("resource", &metric.resource, |check, it| of_resource(check, &it.name, &it.target));
    check.within("containerResource", &metric.container_resource, |check, it| {
        check.name("container", &it.container, DNS_LABEL);
        of_resource(check, &it.name, &it.target);
    });
    check.within("pods", &metric.pods, |check, it| {
        identifier(check, &it.metric);
        target(check, &it.target, &[("averageValue", it.target.average_value.is_some())]);
    });
    check.within("object", &metric.object, |check, it| {
        identifier(check, &it.metric);
        check.enter("describedObject", |check| reference(check, &it.described_object, false));
        // An object may have both.
        let by_value = it.target.value.is_some();
        target(
            check,
            &it.target,
            &[("value", by_value), ("averageValue", !by_value && it.target.average_value.is_some())],
        );
    });
    check.within("external", &metric.external, |check, it| {
        identifier(check, &it.metric);
        target(
            check,
            &it.target,
            &[("value", it.target.value.is_some()), ("averageValue", it.target.average_value.is_some())],
        );
    });
}

fn reference(check: &mut Checker, it: &CrossVersionObjectReference, is_scaled: bool) {
    path_segment(check, "kind", &it.kind);
    path_segment(check, "name", &it.name);
    let version = it.api_version.as_deref().unwrap_or_default();
    let has_group = version.split_once('/').is_some_and(|(group, _)| !group.is_empty());
    let is_sound = version.matches('/').count() <= 1 && (has_group || !is_scaled || it.kind == "ReplicationController");
    check.that(is_sound, "apiVersion", "is not a group and a version", "write it like `apps/v1`");
}

fn path_segment(check: &mut Checker, key: &str, text: &str) {
    check.that((RBAC_NAME.accepts)(text), key, "cannot be part of a URL", "write a name with no `/` or `%`");
}

fn identifier(check: &mut Checker, metric: &MetricIdentifier) {
    check.enter("metric", |check| {
        path_segment(check, "name", &metric.name);
        check.within("selector", &metric.selector, metadata::selector);
    });
}

fn target(check: &mut Checker, target: &MetricTarget, alternatives: &[(&str, bool)]) {
    check.enter("target", |check| {
        check.one_of("type", &target.type_, &["Utilization", "Value", "AverageValue"]);
        check.exactly_one(alternatives);
        check.at_least("averageUtilization", target.average_utilization, 1);
        for (key, value) in [("value", &target.value), ("averageValue", &target.average_value)] {
            check.that(
                value.as_ref().and_then(nanos).is_none_or(|it| it > 0),
                key,
                "must be above 0",
                "give the value that the autoscaler should aim for",
            );
        }
    });
}

fn rules(check: &mut Checker, rules: &HPAScalingRules) {
    check.between("stabilizationWindowSeconds", rules.stabilization_window_seconds, 0..=3600);
    check.within("selectPolicy", &rules.select_policy, |check, it| check.one_of("", it, &["Max", "Min", "Disabled"]));
    let tolerance = rules.tolerance.as_ref().and_then(nanos);
    check.that(tolerance.is_none_or(|it| it >= 0), "tolerance", "is negative", "use 0 or more");
    check.gated(rules.tolerance.is_some(), "tolerance", "HPAConfigurableTolerance");
    check.each("policies", &rules.policies, |check, policy| {
        check.one_of("type", &policy.type_, &["Pods", "Percent"]);
        check.at_least("value", Some(policy.value), 1);
        check.between("periodSeconds", Some(policy.period_seconds), 1..=1800);
    });
}
