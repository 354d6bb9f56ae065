//! What stops an adoption, and that it does so before any change.

use serde_json::json;

use super::{assert_has, refused};
use crate::cluster::Site;
use crate::cluster::adopt::stand_in::Recording;
use crate::support::{fixture, kubectl, run};

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn an_input_that_would_lose_data_changes_nothing() {
    let mut cluster = Recording::of("ytsaurus/minimal").start("adopt-refusals");
    let (versions, good) = (cluster.versions(), cluster.input.clone());

    let masters = &mut cluster.input[0]["spec"]["primaryMasters"];
    masters["volumeMounts"][0]["name"] = json!("other");
    masters["volumeClaimTemplates"][0]["metadata"]["name"] = json!("other");
    assert_has(refused(&cluster.adopt(&[]), &["claim-unmounted"]), &["PersistentVolumeClaim/master-ms-0"]);

    cluster.input = good.clone();
    cluster.input[0]["spec"]["primaryMasters"]["volumeClaimTemplates"][0]["spec"]["storageClassName"] = json!("fast");
    assert_has(refused(&cluster.adopt(&[]), &["dangerous-change"]), &["immutable-field"]);
    refused(&cluster.adopt(&["--allow", "immutable-field"]), &["rejected"]);

    cluster.input = good.clone();
    let token = json!({"YT_TOKEN": "minted-anew"});
    cluster.input.push(
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "yt-client-secret"}, "stringData": token}),
    );
    let replaced = cluster.adopt(&[]);
    assert_has(refused(&replaced, &["secret-replaced"]), &["Secret/yt-client-secret", "`YT_TOKEN`"]);
    assert!(!format!("{replaced:?}").contains("minted-anew"));

    // The live value will do, but an export also has the owner that is about to go.
    *cluster.input.last_mut().unwrap() = cluster.site.get("secret/yt-client-secret");
    assert_has(refused(&cluster.adopt(&[]), &["foreign-object"]), &["remove their `ownerReferences`"]);
    cluster.input[1]["metadata"]["ownerReferences"] = json!([]);
    cluster.adopt(&["--dry-run"]).success();
    assert_eq!(cluster.versions(), versions);

    cluster.input = good;
    cluster.site.kubectl(&["delete", "--wait=false", "pvc/master-ms-0"]).success();
    assert_has(refused(&cluster.adopt(&[]), &["being-deleted"]), &["PersistentVolumeClaim/master-ms-0"]);
    assert_eq!(cluster.owners(), ["Ytsaurus/tiny"]);
}

#[test]
#[ignore = "needs kubectl and a control plane"]
fn the_wrong_namespace_gets_no_new_cluster() {
    let site = Site::new("adopt-elsewhere");
    let told = run(site.command("adopt").arg("-"), fixture("starrocks/minimal"));
    assert_has(refused(&told, &["nothing-to-adopt"]), &["StarRocksCluster/demo in adopt-elsewhere"]);
    assert!(site.list("statefulsets").is_empty());
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn a_webhook_that_has_lost_its_operator_is_found_before_any_change() {
    let cluster = Recording::of("dolphinscheduler/sample-master").start("adopt-webhook");
    let versions = cluster.versions();
    let rule = json!({"apiGroups": ["ds.apache.dolphinscheduler.dev"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["dsmasters"]});
    let hook = json!({
        "name": "stopped.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"namespace": "adopt-webhook", "name": "deleted"}},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "adopt-webhook"}},
        "rules": [rule],
    });
    let kind = "ValidatingWebhookConfiguration";
    let metadata = json!({"name": "adopt-webhook"});
    let configuration = json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": metadata, "webhooks": [hook]});
    kubectl(&["create", "-f", "-"], &configuration.to_string()).success();
    crate::cluster::eventually("the webhook is called", || {
        cluster.site.kubectl(&["label", "--dry-run=server", "dsmasters", "--all", "a=b"]).status == Some(1)
    });
    assert_has(refused(&cluster.adopt(&[]), &["rejected"]), &["stopped.example.com", "WebhookConfiguration"]);
    assert_eq!(cluster.versions(), versions);
}

#[test]
#[ignore = "needs kubectl, a control plane and the recordings"]
fn a_shorter_retention_than_the_operators_is_a_danger() {
    let mut recording = Recording::of("elasticsearch/index-management").hurried();
    let policies = &mut recording.input[0]["spec"]["indexManagement"]["policies"];
    policies[0]["phases"]["delete"]["minAge"] = "1h".into();
    let run = recording.start("adopt-shorter-retention").adopt(&["--dry-run"]);
    assert!(run.stdout.contains("danger[elasticsearch-retention]: CronJob/"), "{}{}", run.stdout, run.stderr);
}
