//! Checks a pod's node selector, affinity, tolerations and spread.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{
    Affinity, NodeSelectorTerm, PodAffinityTerm, PodSpec, Toleration, TopologySpreadConstraint, WeightedPodAffinityTerm,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::{Checker, metadata};
use crate::k8s::names::{DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE};
use crate::k8s::{given, items};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub(super) fn scheduling(check: &mut Checker, spec: &PodSpec) {
    check.optional_name("schedulerName", &spec.scheduler_name, DNS_SUBDOMAIN);
    check.within("nodeSelector", &spec.node_selector, metadata::labels);
    check.within("affinity", &spec.affinity, affinity);
    check.each("tolerations", &spec.tolerations, toleration);
    let mut gates = HashSet::new();
    check.each("schedulingGates", &spec.scheduling_gates, |check, gate| {
        check.name("name", &gate.name, LABEL_KEY);
        check.first("name", gate.name.as_str(), &mut gates);
        check.not_with(given(&spec.node_name).is_some(), "", "`nodeName`");
    });
    let mut pairs = HashSet::new();
    check.each("topologySpreadConstraints", &spec.topology_spread_constraints, |check, it| {
        check.first("topologyKey", format!("{}, {}", it.topology_key, it.when_unsatisfiable), &mut pairs);
        spread(check, it);
    });
}

fn affinity(check: &mut Checker, affinity: &Affinity) {
    check.within("nodeAffinity", &affinity.node_affinity, |check, it| {
        check.within(REQUIRED, &it.required_during_scheduling_ignored_during_execution, |check, it| {
            check.present(!it.node_selector_terms.is_empty(), "nodeSelectorTerms", "add at least one term");
            check.each_of("nodeSelectorTerms", &it.node_selector_terms, node_term);
        });
        check.each(PREFERRED, &it.preferred_during_scheduling_ignored_during_execution, |check, it| {
            check.between("weight", Some(it.weight), 1..=100);
            check.enter("preference", |check| node_term(check, &it.preference));
        });
    });
    check.within("podAffinity", &affinity.pod_affinity, |check, it| {
        pod_terms(
            check,
            &it.required_during_scheduling_ignored_during_execution,
            &it.preferred_during_scheduling_ignored_during_execution,
        );
    });
    check.within("podAntiAffinity", &affinity.pod_anti_affinity, |check, it| {
        pod_terms(
            check,
            &it.required_during_scheduling_ignored_during_execution,
            &it.preferred_during_scheduling_ignored_during_execution,
        );
    });
}

fn node_term(check: &mut Checker, term: &NodeSelectorTerm) {
    check.each("matchExpressions", &term.match_expressions, |check, it| {
        check.name("key", &it.key, LABEL_KEY);
        metadata::requirement(
            check,
            &it.operator,
            items(&it.values),
            &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"],
        );
    });
    check.each("matchFields", &term.match_fields, |check, it| {
        check.one_of("key", &it.key, &["metadata.name"]);
        check.one_of("operator", &it.operator, &["In", "NotIn"]);
        check.that(
            items(&it.values).len() == 1,
            "values",
            "must have exactly one item",
            "give each node a term of its own",
        );
        check.each("values", &it.values, |check, name| check.name("", name, DNS_SUBDOMAIN));
    });
}

fn pod_terms(
    check: &mut Checker,
    required: &Option<Vec<PodAffinityTerm>>,
    preferred: &Option<Vec<WeightedPodAffinityTerm>>,
) {
    check.each(REQUIRED, required, pod_term);
    check.each(PREFERRED, preferred, |check, it| {
        check.between("weight", Some(it.weight), 1..=100);
        check.enter("podAffinityTerm", |check| pod_term(check, &it.pod_affinity_term));
    });
}

fn pod_term(check: &mut Checker, term: &PodAffinityTerm) {
    check.name("topologyKey", &term.topology_key, LABEL_KEY);
    check.within("labelSelector", &term.label_selector, metadata::selector);
    check.within("namespaceSelector", &term.namespace_selector, metadata::selector);
    check.each("namespaces", &term.namespaces, |check, name| check.name("", name, DNS_LABEL));
    label_keys(check, "matchLabelKeys", &term.match_label_keys, &term.label_selector);
    label_keys(check, "mismatchLabelKeys", &term.mismatch_label_keys, &term.label_selector);
    let matched: HashSet<&String> = items(&term.match_label_keys).iter().collect();
    check.each("mismatchLabelKeys", &term.mismatch_label_keys, |check, key| {
        check.that(!matched.contains(key), "", "is in `matchLabelKeys` too", "remove one of them")
    });
}

fn label_keys(check: &mut Checker, field: &'static str, keys: &Option<Vec<String>>, selector: &Option<LabelSelector>) {
    check.that(selector.is_some() || items(keys).is_empty(), field, "needs a `labelSelector` beside it", "add one");
    let mut seen = HashSet::new();
    if let Some(selector) = selector.as_ref().filter(|_| field == "matchLabelKeys") {
        seen.extend(selector.match_labels.iter().flat_map(|labels| labels.keys()));
        seen.extend(items(&selector.match_expressions).iter().map(|it| &it.key));
    }
    check.each(field, keys, |check, key| {
        check.name("", key, LABEL_KEY);
        check.first("", key, &mut seen);
    });
}

fn toleration(check: &mut Checker, it: &Toleration) {
    let exists = given(&it.operator) == Some("Exists");
    check.optional_name("key", &it.key, LABEL_KEY);
    check.optional_one_of("operator", &it.operator, &["Equal", "Exists"]);
    check.optional_one_of("effect", &it.effect, &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
    check.optional_name("value", &it.value, LABEL_VALUE);
    check.present(
        exists || given(&it.key).is_some(),
        "key",
        "add `key`, or tolerate every taint with `operator: Exists`",
    );
    check.that(!exists || given(&it.value).is_none(), "value", "cannot go with `Exists`", "remove it, or use `Equal`");
    let evicts = given(&it.effect) == Some("NoExecute");
    check.that(
        evicts || it.toleration_seconds.is_none(),
        "tolerationSeconds",
        "needs `effect: NoExecute`",
        "remove it, or set the effect",
    );
}

fn spread(check: &mut Checker, it: &TopologySpreadConstraint) {
    check.at_least("maxSkew", Some(it.max_skew), 1);
    check.name("topologyKey", &it.topology_key, LABEL_KEY);
    check.one_of("whenUnsatisfiable", &it.when_unsatisfiable, &["DoNotSchedule", "ScheduleAnyway"]);
    check.at_least("minDomains", it.min_domains, 1);
    let is_strict = it.when_unsatisfiable == "DoNotSchedule";
    check.that(
        is_strict || it.min_domains.is_none(),
        "minDomains",
        "needs `DoNotSchedule`",
        "remove it, or change `whenUnsatisfiable`",
    );
    check.one_of_if_set("nodeAffinityPolicy", &it.node_affinity_policy, &["Honor", "Ignore"]);
    check.one_of_if_set("nodeTaintsPolicy", &it.node_taints_policy, &["Honor", "Ignore"]);
    check.within("labelSelector", &it.label_selector, metadata::selector);
    label_keys(check, "matchLabelKeys", &it.match_label_keys, &it.label_selector);
}
