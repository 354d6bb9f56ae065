//! The operator's rules for claims, budgets, labels and the ServiceMonitor.

use serde_json::{Value as Json, json};

use super::{deployment, waves, with};
use crate::support::{Run, offprint};

#[test]
fn a_class_counts_only_beside_a_size_and_a_template_is_the_whole_claim() {
    let template = "volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}}";
    for (more, class, size, warnings) in [
        ("", None, "8Gi", 1),
        ("resources: {requests: {storage: 2Gi}}", Some("fast"), "2Gi", 0),
        (&format!("resources: {{requests: {{storage: 2Gi}}}}, {template}"), None, "3Gi", 2),
    ] {
        let run = with(&format!("agents: {{storageClassName: fast, {more}}}"));
        let spec = run.object("PersistentVolumeClaim/db-agent-00000000")["spec"].take();
        assert_eq!(
            (spec["storageClassName"].as_str(), &spec["resources"]["requests"]["storage"]),
            (class, &json!(size))
        );
        assert_eq!(run.codes(), vec!["no-effect"; warnings]);
    }
}

#[test]
fn only_a_production_cluster_has_budgets() {
    let run = with("environment: Production\n  dbservers: {count: 6}\n  coordinators: {count: 6}");
    let least = |role| run.object(&format!("PodDisruptionBudget/db-{role}-pdb"))["spec"]["minAvailable"].take();
    assert_eq!(["agent", "dbserver", "coordinator"].map(least), [2, 5, 2]);
    for spec in ["mode: Cluster", "mode: ActiveFailover\n  environment: Production"] {
        assert_eq!(waves(&with(spec), "PodDisruptionBudget"), [""; 0]);
    }
}

#[test]
fn a_patch_cannot_give_a_budget_both_bounds() {
    let patch = "offprint.dev/patches: '[{target: PodDisruptionBudget/*, patch: {spec: {maxUnavailable: 1}}}]'";
    let run = offprint(&["render", "-"], deployment(patch, "image: arangodb:3.12.4\n  environment: Production"));
    assert!(run.refusal().contains("cannot go with `minAvailable`"), "{}", run.stderr);
}

/// The kinds of the objects that have the label `key`, and `Pod` for a pod template.
fn labelled(run: &Run, key: &str) -> Vec<String> {
    let has = |object: &Json| !object["metadata"]["labels"][key].is_null();
    let kind =
        |it: &Json| if has(&it["spec"]["template"]) { Some("Pod".into()) } else { has(it).then(|| it["kind"].clone()) };
    run.objects().iter().filter_map(kind).map(|kind: Json| kind.as_str().unwrap().to_owned()).collect()
}

#[test]
fn labels_reach_as_far_as_their_mode_says() {
    let spec = "mode: Single\n  labels: {team: a, part-of-app: b}\n  single: {labels: {tier: c}}";
    let run = with(spec);
    assert_eq!(labelled(&run, "team"), ["Service", "Service", "Service", "PersistentVolumeClaim", "Pod", "Service"]);
    assert_eq!(labelled(&run, "part-of-app"), labelled(&run, "team"));
    assert_eq!(labelled(&run, "tier"), ["PersistentVolumeClaim", "Pod"]);

    let run = with(&format!("{spec}\n  labelsMode: disabled"));
    assert_eq!([labelled(&run, "team"), labelled(&run, "tier")], [["Pod"], ["Pod"]]);
    assert_eq!((labelled(&run, "part-of-app").len(), run.codes()), (0, vec!["no-effect"]));
}

#[test]
fn labels_replace_those_of_the_monitor_unless_told_otherwise() {
    let spec = "metrics: {enabled: true, serviceMonitor: {labels: {release: stack}}}";
    for (more, is_kept) in [
        ("", true),
        ("labels: {team: a}", false),
        ("labels: {team: a}\n  labelsMode: append", true),
        ("labels: {team: a}\n  labelsIgnoreList: ['(', '^rel.*']", true),
    ] {
        let run = with(&format!("{spec}\n  {more}"));
        assert_eq!(labelled(&run, "release") == ["ServiceMonitor"], is_kept, "{more}");
        assert_eq!(run.codes().is_empty(), is_kept, "{more}");
    }
}

#[test]
fn the_monitor_is_left_out_where_its_api_is_not_served() {
    let input = deployment("", "image: arangodb:3.12.4\n  metrics: {enabled: true}");
    let monitors = |apis| waves(&offprint(&["render", "-", "--api-versions", apis], &input), "ServiceMonitor").len();
    assert_eq!([monitors("v1"), monitors("monitoring.coreos.com/v1")], [0, 1]);
}

#[test]
fn a_key_with_a_dot_is_one_field() {
    let explained = offprint(&["explain", "ArangoDeployment.spec.features.foxx.queues"], "");
    assert!(explained.success().starts_with("ArangoDeployment.spec.features.foxx.queues: boolean\n"));
    assert!(with("features: {foxx: {queues: false}}").refusal().contains("did you mean `foxx.queues`?"));
}

#[test]
fn a_block_that_cannot_act_draws_one_warning_whatever_it_holds() {
    for spec in [
        "gateways: {args: [--a], envs: [{name: A}]}",
        "syncmasters: {count: 3}",
        "syncworkers: {sidecars: [{name: a}]}",
        "id: {args: [--a]}",
        "integration: {sidecar: {env: [{name: A}]}}",
        "rebalancer: {parallelMoves: 3}",
        "annotationsIgnoreList: [a, b]",
        "agents: {labelsIgnoreList: [a]}",
        "externalAccess: {managedServiceNames: [a]}",
    ] {
        assert_eq!(with(spec).codes(), ["no-effect"], "{spec}");
    }
}

#[test]
fn what_is_off_or_happens_anyway_draws_no_warning() {
    let run = with(
        "chaos: {enabled: false, interval: 60000000000, kill-pod-probability: 50}
  rebalancer: {enabled: false, parallelMoves: 3}
  gateway: {enabled: false}
  imageDiscoveryMode: direct
  downtimeAllowed: false
  sync: {auth: {jwtSecretName: db-sync-jwt}, tls: {ttl: 2610h}}
  syncmasters: {count: 0, resources: {}}
  single: {resources: {}}
  agents: {restartPolicy: Always, indexMethod: ordered, upgradeMode: inplace}",
    );
    assert_eq!((run.success(), run.stderr.as_str()), (with("").success(), ""));
}
