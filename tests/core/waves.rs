//! Sync waves, prune guards, and who owns `replicas`.

use serde_json::{Value as Json, json};

use super::{cluster, object, patched};
use crate::support::{Run, fixture, render, title, wave};

const WAVE: &str = "argocd.argoproj.io/sync-wave";

fn waves(run: &Run) -> Vec<String> {
    run.system_objects()
        .iter()
        .filter(|object| object["kind"] != "Service")
        .map(|object| format!("{} {}", wave(object), title(object)))
        .collect()
}

fn guards(run: &Run, wanted: &str) -> Json {
    let annotations = run.object(wanted)["metadata"]["annotations"].take();
    json!([annotations["argocd.argoproj.io/sync-options"], annotations["kustomize.toolkit.fluxcd.io/prune"]])
}

#[test]
fn configuration_comes_first_and_autoscalers_last() {
    let expected = [
        "0 Secret/sales-root",
        "0 ConfigMap/sales-be",
        "0 ConfigMap/sales-fe",
        "0 ConfigMap/sales-fe-proxy",
        "1 StatefulSet/sales-fe",
        "2 Deployment/sales-fe-proxy",
        "2 StatefulSet/sales-be",
        "2 StatefulSet/sales-cn",
        "4 HorizontalPodAutoscaler/sales-cn-autoscaler",
    ];
    assert_eq!(waves(&render(fixture("starrocks/complete"))), expected);
}

#[test]
fn a_claim_joins_its_first_consumer_and_a_job_goes_last() {
    let volume = |claim: &str| format!("{{volumes: [{{name: v, persistentVolumeClaim: {{claimName: {claim}}}}}]}}");
    let job = |name, claim| object("batch/v1 Job", name, &format!("spec: {{template: {{spec: {}}}}}", volume(claim)));
    let mut input = patched(
        "storageVolumes: [{name: fe-meta, mountPath: /opt/starrocks/fe/meta, storageSize: 1Gi}]",
        &format!("- {{target: StatefulSet/c-fe, patch: {{spec: {{template: {{spec: {}}}}}}}}}", volume("shared")),
    );
    input += &(job("load", "scratch") + &job("report", "shared"));
    input += &job(&format!("early, annotations: {{{WAVE}: '-1'}}"), "none");
    input.extend(
        ["shared", "scratch", "fe-meta-c-fe-0", "unused"].map(|name| object("PersistentVolumeClaim", name, "")),
    );
    let run = render(input);
    let expected = [
        "-1 Job/early",
        "0 PersistentVolumeClaim/unused",
        "1 PersistentVolumeClaim/fe-meta-c-fe-0",
        "1 PersistentVolumeClaim/shared",
        "1 StatefulSet/c-fe",
        "4 PersistentVolumeClaim/scratch",
        "4 Job/load",
        "4 Job/report",
    ];
    assert_eq!(waves(&run), expected);
    assert_eq!(render(run.success()), run);
}

#[test]
fn claims_and_workloads_that_take_claims_with_them_are_never_pruned() {
    let own_choice = "own, annotations: {argocd.argoproj.io/sync-options: 'Replace=false,Prune=confirm'}";
    let claims = object("PersistentVolumeClaim", "plain", "") + &object("PersistentVolumeClaim", own_choice, "");
    let run = render(
        cluster("persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}")
            + "  starRocksBeSpec: {image: be:1}\n"
            + &claims,
    );
    let guarded = json!(["Prune=false,Delete=false", "disabled"]);
    assert_eq!(guards(&run, "StatefulSet/c-fe"), json!(["PruneLast=true,Prune=false,Delete=false", "disabled"]));
    assert_eq!(guards(&run, "PersistentVolumeClaim/plain"), guarded);
    assert_eq!(
        guards(&run, "PersistentVolumeClaim/own"),
        json!(["Replace=false,Prune=confirm,Delete=false", "disabled"])
    );
    assert_eq!(guards(&run, "StatefulSet/c-be"), json!(["PruneLast=true", null]));
}

#[test]
fn an_autoscaler_of_the_users_own_gets_the_count_too() {
    let aimed_at = |kind: &str, name: &str| format!("spec: {{scaleTargetRef: {{kind: {kind}, name: {name}}}}}");
    for kind in ["autoscaling/v2 HorizontalPodAutoscaler", "keda.sh/v1alpha1 ScaledObject"] {
        let run = render(cluster("replicas: 3") + &object(kind, "own", &aimed_at("StatefulSet", "c-fe")));
        assert_eq!(run.object("StatefulSet/c-fe")["spec"].get("replicas"), None, "{kind}");
    }
    let stale = render(
        cluster("replicas: 3")
            + &object("autoscaling/v2 HorizontalPodAutoscaler", "own", &aimed_at("StarRocksCluster", "c")),
    );
    assert_eq!(stale.codes(), ["autoscaler-target"]);
    assert_eq!(stale.object("StatefulSet/c-fe")["spec"]["replicas"], 3);
}
