//! Documents that we do not render come out meaning what they meant.

use serde_json::json;

use super::{cluster, object};
use crate::support::render;

#[test]
fn a_null_survives_only_where_it_can_mean_something() {
    let release =
        object("helm.toolkit.fluxcd.io/v2 HelmRelease", "r", "spec: {values: {resources: null, list: [], map: {}}}");
    let run =
        render(release + &object("Service", "s", "spec: {clusterIP: null, unknown: 1}\nstatus: {loadBalancer: {}}"));
    assert_eq!(run.object("HelmRelease/r")["spec"], json!({"values": {"resources": null, "list": [], "map": {}}}));
    let expected = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s", "namespace": "default"}, "spec": {"unknown": 1}});
    assert_eq!(run.object("Service/s"), expected);
}

#[test]
fn an_encrypted_document_keeps_its_keys_and_their_order() {
    let secret = "---
kind: Secret
apiVersion: v1
metadata:
  name: s
data:
  z: ENC[AES256_GCM,data:eg==,type:str]
  a: ENC[AES256_GCM,data:YQ==,type:str]
sops:
  mac: ENC[AES256_GCM,data:bQ==,type:str]
  lastmodified: \"2026-01-02T03:04:05Z\"
  kms: []
";
    assert!(render(cluster("secrets: [{name: s, mountPath: /s}]") + secret).success().starts_with(secret));
    assert_eq!(render(cluster("") + "sops: {version: 3.9.0}\n").codes(), ["encrypted"]);
}

#[test]
fn objects_with_generated_names_may_be_alike() {
    let hook = |image: &str| {
        format!("---\n{{apiVersion: batch/v1, kind: Job, metadata: {{generateName: h-}}, spec: {{image: {image}}}}}\n")
    };
    let run = render(hook("a") + &hook("b"));
    assert_eq!(run.objects().len(), 2);
    assert_eq!(run, render(hook("b") + &hook("a")));
}

#[test]
fn data_is_checked_only_where_generated_pods_read_it() {
    let mounts = cluster("configMaps: [{name: m, mountPath: /m}], secrets: [{name: s, mountPath: /s}]");
    for (map, secret, code) in [
        ("data: {port: 80}", "", "wrong-type"),
        ("dat: {a: b}", "", "unknown-field"),
        ("data: {a/b: c}", "", "invalid-name"),
        ("", "data: {a: not base64}", "invalid-value"),
    ] {
        let given = object("ConfigMap", "m", map) + &object("Secret", "s", secret);
        assert_eq!(render(mounts.clone() + &given).codes(), [code]);
        assert_eq!(render(given).objects().len(), 2);
    }
}

#[test]
fn what_no_server_would_take_is_refused() {
    for (kind, name, code) in [
        ("Configmap", "a", "unknown-kind"),
        ("Secrets", "a", "unknown-kind"),
        ("V1 ConfigMap", "a", "wrong-api-version"),
        ("Service", "a.b", "invalid-name"),
    ] {
        assert_eq!(render(object(kind, name, "")).codes(), [code], "{kind}");
    }
    assert_eq!(render(object("serving.knative.dev/v1 Service", "a.b", "")).stderr, "");
}
