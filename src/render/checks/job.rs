//! What a Job has around its pods, alone or in a CronJob.

use k8s_openapi::api::batch::v1::{JobSpec, PodFailurePolicyRule};

use super::{Checker, metadata};
use crate::k8s::{self, Strings, given, items};

pub(super) fn job(check: &mut Checker<'_>, spec: &JobSpec) {
    check.at_least("parallelism", spec.parallelism, 0);
    check.at_least("completions", spec.completions, 0);
    check.at_least("backoffLimit", spec.backoff_limit, 0);
    check.at_least("activeDeadlineSeconds", spec.active_deadline_seconds, 0);
    check.at_least("ttlSecondsAfterFinished", spec.ttl_seconds_after_finished, 0);
    check.optional_one_of("completionMode", &spec.completion_mode, &["NonIndexed", "Indexed"]);
    selector(check, spec);
    indexes(check, spec);

    let pod = spec.template.spec.as_ref();
    let replacements =
        if spec.pod_failure_policy.is_some() { &["Failed"][..] } else { &["Failed", "TerminatingOrFailed"] };
    check.optional_one_of("podReplacementPolicy", &spec.pod_replacement_policy, replacements);
    check.within("podFailurePolicy", &spec.pod_failure_policy, |check, policy| {
        let restarts = pod.is_some_and(|pod| given(&pod.restart_policy) == Some("OnFailure"));
        check.that(!restarts, "", "cannot go with `restartPolicy: OnFailure`", "use `restartPolicy: Never`");
        check.each_of("rules", &policy.rules, |check, rule| failure_rule(check, rule, spec));
    });
}

fn selector(check: &mut Checker<'_>, spec: &JobSpec) {
    if spec.manual_selector != Some(true) {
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

fn indexes(check: &mut Checker<'_>, spec: &JobSpec) {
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
    check.between("maxFailedIndexes", spec.max_failed_indexes, 0..=spec.completions.unwrap_or(1).into());
    let is_counted = spec.max_failed_indexes.is_none() || spec.backoff_limit_per_index.is_some();
    check.that(is_counted, "maxFailedIndexes", "needs `backoffLimitPerIndex`", "add it");
}

fn failure_rule(check: &mut Checker<'_>, rule: &PodFailurePolicyRule, spec: &JobSpec) {
    let actions = ["Count", "FailJob", "Ignore", "FailIndex"];
    check.one_of("action", &rule.action, &actions[..if spec.backoff_limit_per_index.is_some() { 4 } else { 3 }]);
    let conditions = items(&rule.on_pod_conditions);
    check.exactly_one(&[("onExitCodes", rule.on_exit_codes.is_some()), ("onPodConditions", !conditions.is_empty())]);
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
