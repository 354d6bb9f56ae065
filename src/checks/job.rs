//! Checks the spec of a Job, alone or in a CronJob.

use k8s_openapi::api::batch::v1::{JobSpec, PodFailurePolicyRule};

use super::{Checker, metadata};
use crate::k8s::names::LABEL_KEY;
use crate::k8s::{self, Strings, given, items};

/// The API server puts these on a Job's pods, and refuses other values.
const OWN_LABELS: [&str; 4] =
    ["job-name", "controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/controller-uid"];

pub(super) fn job(check: &mut Checker, spec: &JobSpec) {
    check.at_least("parallelism", spec.parallelism, 0);
    check.at_least("completions", spec.completions, 0);
    check.at_least("backoffLimit", spec.backoff_limit, 0);
    check.at_least("activeDeadlineSeconds", spec.active_deadline_seconds, 0);
    check.at_least("ttlSecondsAfterFinished", spec.ttl_seconds_after_finished, 0);
    check.one_of_if_set("completionMode", &spec.completion_mode, &["NonIndexed", "Indexed"]);
    let is_controller = |name: &String| name.len() <= 63 && name.contains('/') && (LABEL_KEY.accepts)(name);
    let hint = "write it like `example.com/controller`";
    check.that(
        spec.managed_by.as_ref().is_none_or(is_controller),
        "managedBy",
        "is not the name of a controller",
        hint,
    );
    selector(check, spec);
    indexes(check, spec);

    let pod = spec.template.spec.as_ref();
    let replacements =
        if spec.pod_failure_policy.is_some() { &["Failed"][..] } else { &["Failed", "TerminatingOrFailed"] };
    check.one_of_if_set("podReplacementPolicy", &spec.pod_replacement_policy, replacements);
    check.within("podFailurePolicy", &spec.pod_failure_policy, |check, policy| {
        let restarts = pod.is_some_and(|pod| given(&pod.restart_policy) == Some("OnFailure"));
        check.that(!restarts, "", "cannot go with `restartPolicy: OnFailure`", "use `restartPolicy: Never`");
        check.each_of("rules", &policy.rules, |check, rule| failure_rule(check, rule, spec));
    });
}

fn selector(check: &mut Checker, spec: &JobSpec) {
    if spec.manual_selector != Some(true) {
        let labels = spec.template.metadata.iter().flat_map(|metadata| metadata.labels.iter().flatten());
        for (key, _) in labels.filter(|(key, _)| OWN_LABELS.contains(&key.as_str())) {
            check.enter_all(&["template", "metadata", "labels"], |check| {
                check.that(false, key, "is set by the API server", "use another label")
            });
        }
        let hint = "remove it: Kubernetes gives the Job one of its own";
        return check.that(spec.selector.is_none(), "selector", "needs `manualSelector: true`", hint);
    }
    check.present(spec.selector.is_some(), "selector", "`manualSelector` needs it");
    check.within("selector", &spec.selector, |check, selector| {
        metadata::selector(check, selector);
        let labels = spec.template.metadata.as_ref().and_then(|it| it.labels.as_ref());
        let holds = k8s::selects(selector, labels.unwrap_or(&Strings::new()));
        check.that(holds, "", "does not match the labels of the pods", "label the template to match");
    });
}

fn indexes(check: &mut Checker, spec: &JobSpec) {
    let is_indexed = given(&spec.completion_mode) == Some("Indexed");
    // With neither count, both default to 1.
    let has_count = spec.completions.is_some() || spec.parallelism.is_none();
    check.that(!is_indexed || has_count, "completionMode", "needs `completions`", "say how many indexes there are");
    for (key, is_set) in [
        ("backoffLimitPerIndex", spec.backoff_limit_per_index.is_some()),
        ("successPolicy", spec.success_policy.is_some()),
    ] {
        check.that(is_indexed || !is_set, key, "is only for an indexed Job", "add `completionMode: Indexed`");
    }
    check.at_least("backoffLimitPerIndex", spec.backoff_limit_per_index, 0);
    let completions = spec.completions.unwrap_or(1).into();
    check.between("maxFailedIndexes", spec.max_failed_indexes, 0..=completions);
    check.between("parallelism", spec.parallelism.filter(|count| is_indexed && *count > 0), 0..=100_000);
    let is_counted = spec.max_failed_indexes.is_none() || spec.backoff_limit_per_index.is_some();
    check.that(is_counted, "maxFailedIndexes", "needs `backoffLimitPerIndex`", "add it");
    check.within("successPolicy", &spec.success_policy, |check, policy| {
        check.present(!policy.rules.is_empty(), "rules", "add at least one");
        check.each_of("rules", &policy.rules, |check, rule| {
            let says_when = rule.succeeded_count.is_some() || rule.succeeded_indexes.is_some();
            check.present(says_when, "succeededCount", "add it, or `succeededIndexes`");
            check.between("succeededCount", rule.succeeded_count, 0..=completions);
            let listed = rule.succeeded_indexes.iter().flat_map(|list| list.split([',', '-']));
            let listed: Option<Vec<i64>> =
                listed.map(|index| index.parse().ok().filter(|it| *it < completions)).collect();
            let is_list = listed.is_some_and(|all| all.is_sorted_by(|a, b| a < b));
            check.that(
                is_list,
                "succeededIndexes",
                "is not a rising list of the Job's indexes",
                "write it like `0,2-4`",
            );
        });
    });
}

fn failure_rule(check: &mut Checker, rule: &PodFailurePolicyRule, spec: &JobSpec) {
    let actions = ["Count", "FailJob", "Ignore", "FailIndex"];
    check.one_of("action", &rule.action, &actions[..if spec.backoff_limit_per_index.is_some() { 4 } else { 3 }]);
    let conditions = items(&rule.on_pod_conditions);
    check.exactly_one(&[("onExitCodes", rule.on_exit_codes.is_some()), ("onPodConditions", !conditions.is_empty())]);
    check.each_of("onPodConditions", conditions, |check, it| {
        check.name("type", &it.type_, LABEL_KEY);
        check.one_of("status", &it.status, &["True", "False", "Unknown"]);
    });
    check.within("onExitCodes", &rule.on_exit_codes, |check, codes| {
        check.one_of("operator", &codes.operator, &["In", "NotIn"]);
        let is_listed = !codes.values.is_empty() && codes.values.is_sorted_by(|a, b| a < b);
        check.that(is_listed, "values", "must be in rising order", "list at least one code, and each once");
        check.that(codes.operator != "In" || !codes.values.contains(&0), "values", "cannot hold 0", "0 is a success");
        let mut containers = spec.template.spec.iter().flat_map(k8s::pod::containers);
        let exists = codes.container_name.as_ref().is_none_or(|name| containers.any(|it| it.name == *name));
        check.that(exists, "containerName", "names no container of the pod", "name one, or leave it out");
    });
}
