//! The scheduler kinds, as the rest of offprint treats them.

use serde_json::json;

use crate::diff::{all, report};
use crate::support::{edited, fixture, offprint, render};

fn input() -> String {
    fixture("arangodb/scheduler")
}

/// The fixture with more in the spec of its Job.
fn with_job(fields: &str) -> String {
    let lines: String = fields.split("; ").map(|field| format!("  {field}\n")).collect();
    edited(
        &input(),
        "spec:\n  template:\n    spec:\n      restartPolicy: Never",
        &format!("spec:\n{lines}  template:\n    spec:\n      restartPolicy: Never"),
    )
}

#[test]
fn a_config_map_that_a_profile_mounts_restarts_what_can_be_restarted() {
    let (before, after) = (render(input()), render(edited(&input(), "graph:8529", "other:8529")));
    assert_eq!(after.restarts_since(&before), ["Deployment/search"]);
    assert_ne!(before.object("CronJob/export"), after.object("CronJob/export"));
    for fixed in ["Job/reindex", "Pod/console"] {
        assert_eq!(before.object(fixed), after.object(fixed));
    }
}

#[test]
fn diff_names_the_changes_that_a_job_or_pod_cannot_take() {
    let dangers = |from: &str, to: &str| {
        let report = report(&input(), &edited(&input(), from, to));
        let each = all(&report, "dangers").into_iter().inspect(|it| assert_eq!(it["code"], "immutable-field"));
        each.map(|it| it["objects"][0].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(dangers("memory: 512Mi", "memory: 1Gi"), ["Job/reindex"]);
    assert_eq!(dangers("[sleep, infinity]", "[sleep, '1']"), ["Pod/console"]);
    assert_eq!(dangers("3.12.4\", command: [sleep", "3.12.5\", command: [sleep"), [""; 0]);
    assert_eq!(
        dangers("  containers: [{name: console", "  tolerations: [{key: a}]\n  containers: [{name: console"),
        [""; 0]
    );
    assert_eq!(dangers("  name: reindex\n", "  name: reindex-again\n"), [""; 0]);
}

#[test]
fn diff_counts_a_pods_new_image_as_a_restart() {
    let report = report(&input(), &edited(&input(), "3.12.4\", command: [sleep", "3.12.5\", command: [sleep"));
    assert_eq!(Vec::from_iter(all(&report, "restarts").iter().map(|it| &it["workload"])), ["Pod/console"]);
}

#[test]
fn a_patch_comes_after_the_profiles_and_offprints_annotations_stay_behind() {
    let patch = "offprint.dev/patches: '[{target: Pod/console, patch: {metadata: {labels: {team: mine}}}}]'";
    let applied = "kubectl.kubernetes.io/last-applied-configuration: '{}'";
    let wave = "argocd.argoproj.io/sync-wave: '7'";
    let run = render(edited(&input(), "example.com/owner: ada", &format!("{patch}, {applied}, {wave}")));
    let metadata = run.object("Pod/console")["metadata"].take();
    assert_eq!(metadata["labels"], json!({"team": "mine"}));
    let keys: Vec<&String> = metadata["annotations"].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["argocd.argoproj.io/sync-wave", "offprint.dev/facts", "offprint.dev/owner", "offprint.dev/step"]);
}

#[test]
fn images_of_profiles_are_listed_and_mirrored() {
    let run = offprint(&["images", "-", "--registry", "docker.io=mirror.test"], input());
    let expected = "example.com/reindex:3\nexample.com/search:1.4\nmirror.test/arangodb/arangodb:3.12.4\nmirror.test/envoyproxy/envoy:v1.32.1\n";
    assert_eq!(run.success(), expected);
}

/// Fields of a Job, each with what is said of them. Nothing is said of those that are valid.
const JOBS: [(&str, &str); 11] = [
    ("completionMode: Indexed; completions: 3; backoffLimitPerIndex: 1; maxFailedIndexes: 2", ""),
    ("podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [1, 2]}}]}", ""),
    ("manualSelector: true; selector: {matchLabels: {team: graphs}}", ""),
    ("selector: {matchLabels: {team: graphs}}", "needs `manualSelector: true`"),
    ("manualSelector: true; selector: {matchLabels: {team: other}}", "does not match the labels"),
    ("completionMode: Indexed; parallelism: 2", "needs `completions`"),
    ("backoffLimitPerIndex: 1", "is only for an indexed Job"),
    ("completionMode: Indexed; completions: 3; maxFailedIndexes: 2", "needs `backoffLimitPerIndex`"),
    (
        "podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [1]}}]}",
        "cannot be `FailIndex`",
    ),
    ("podFailurePolicy: {rules: [{action: Count, onExitCodes: {operator: In, values: [2, 1]}}]}", "in rising order"),
    ("podReplacementPolicy: Never", "cannot be `Never`"),
];

#[test]
fn a_job_that_the_api_server_would_reject_is_refused() {
    for (fields, complaint) in JOBS {
        let run = render(with_job(fields));
        assert_eq!(run.codes().len(), usize::from(!complaint.is_empty()), "{fields}: {}", run.stderr);
        assert!(run.stderr.contains(complaint), "{fields}: {}", run.stderr);
    }
    let named =
        |length: usize| render(edited(&input(), "  name: reindex\n", &format!("  name: {}\n", "a".repeat(length))));
    assert_eq!([63, 64].map(|length| named(length).status), [Some(0), Some(1)]);
}

#[test]
#[ignore = "needs an API server"]
fn the_api_server_agrees_on_which_jobs_are_valid() {
    let plain = render(input()).object("Job/reindex");
    for (fields, complaint) in JOBS {
        let mut job = plain.clone();
        let added = crate::support::documents(&fields.replace("; ", "\n")).remove(0);
        job["spec"].as_object_mut().unwrap().extend(added.as_object().unwrap().clone());
        let run = crate::support::kubectl(&["create", "--dry-run=server", "-f", "-"], &job.to_string());
        assert_eq!(run.stderr.contains("is invalid"), !complaint.is_empty(), "{fields}: {}", run.stderr);
        assert_eq!(run.status == Some(0), complaint.is_empty(), "{fields}: {}", run.stderr);
    }
}

#[test]
fn a_deployments_selector_must_hold_for_its_pods_after_the_profiles() {
    let selecting = |operator: &str| {
        let selector = format!("selector: {{matchExpressions: [{{key: team, operator: {operator}}}]}}");
        render(edited(&input(), "selector: {matchLabels: {app: search}}", &selector))
    };
    selecting("Exists").success();
    assert!(selecting("DoesNotExist").refusal().contains("does not match the labels of the pods"));
}
