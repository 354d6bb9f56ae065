//! Passwords, keys and minted Secrets that a running cluster depends on.

use serde_json::{Value as Json, json};

use super::{annotated, dangers, stream, with};
use crate::support::{annotation, documents, fixture, offprint, render, starter, title};

fn secret(name: &str, namespace: &str, password: &str) -> String {
    let metadata = json!({"name": name, "namespace": namespace});
    let data = json!({"login": "admin", "token": "t", "password": password});
    stream(&[json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})])
}

fn without(text: &str, wanted: &str) -> String {
    let mut all = documents(text);
    let count = all.len();
    all.retain(|object| title(object) != wanted);
    assert_eq!(all.len() + 1, count, "no {wanted}");
    stream(&all)
}

fn starrocks(source: &str) -> String {
    with(&fixture("starrocks/minimal"), &format!("    replicas: 3 =>     feEnvVars: [{{name: MYSQL_PWD, {source}}}]"))
}

#[test]
fn a_password_that_the_database_has_stored_must_not_change() {
    let from_secret = starrocks("valueFrom: {secretKeyRef: {name: root, key: password}}");
    let arangodb = fixture("arangodb/single") + "  bootstrap: {passwordSecretNames: {root: root}}\n";
    let ytsaurus = with(&fixture("ytsaurus/minimal"), "  discovery: =>   adminCredentials: {name: root}\n  discovery:");
    for (spec, namespace, code) in [
        (&from_secret, "default", "starrocks-root-password"),
        (&arangodb, "default", "arangodb-root-password"),
        (&ytsaurus, "yt", "ytsaurus-admin-password"),
    ] {
        let spec = &annotated(spec, "offprint.dev/skip", "password");
        let [one, other] = ["one", "other"].map(|password| spec.clone() + &secret("root", namespace, password));
        assert_eq!(dangers(&one, &other), code);
        assert_eq!([dangers(&one, &with(&one, r#""t" => "u""#)), dangers(spec, &one)], [""; 2]);
        // Without their Secrets, as the guard sees them.
        let [one, other] = [one, other].map(|text| without(render(text).success(), "Secret/root"));
        assert_eq!(dangers(&one, &other), code);
    }
    let given = from_secret.clone() + &secret("root", "default", "one");
    for (new, expected) in [
        (starrocks("value: one"), ""),
        (with(&given, r#"name: root => name: moved && "root" => "moved""#), ""),
        (starrocks("value: other"), "starrocks-root-password"),
        (from_secret.clone(), "starrocks-root-password"),
        (with(&fixture("starrocks/minimal"), "    replicas: 3\n => "), "starrocks-root-password"),
    ] {
        assert_eq!(dangers(&given, &new), expected, "{new}");
    }
}

#[test]
fn a_minted_secret_or_a_key_must_not_leave_the_input_before_its_cluster() {
    let spec = with(
        &starter("arangodb"),
        "  agents: =>   rocksdb: {encryption: {keySecretName: key}}\n  agents: && arangodb/arangodb => arangodb/enterprise",
    );
    let key = "---\n{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: not-a-real-key-but-just-as-long!}}\n";
    let old = format!("{spec}{key}{}", offprint(&["secrets", "-"], &spec).success());
    for name in ["key", "graph-ca", "graph-jwt", "graph-root-password", "graph-agent-00000000-tls-keyfile"] {
        let new = without(&old, &format!("Secret/{name}"));
        assert_eq!(dangers(&old, &new), "secret-removed", "{name}");
        assert_eq!(dangers(&old, &annotated(&new, "offprint.dev/allow", "secret-removed")), "", "{name}");
    }
    let leaving = annotated(&old, "offprint.dev/allow", "arangodb-drain-first,arangodb-member-removed");
    assert_eq!(dangers(&leaving, "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}"), "");
}

#[test]
fn claims_minted_secrets_and_keys_have_every_prune_guard() {
    let guards = |object: &Json| {
        ["argocd.argoproj.io/sync-options", "kustomize.toolkit.fluxcd.io/prune", "helm.sh/resource-policy"]
            .map(|key| annotation(object, key).unwrap_or_default().to_owned())
    };
    let text = fixture("arangodb/cluster");
    let (run, minted) = (render(text.clone() + &secret("license", "shop", "a")), offprint(&["secrets", "-"], &text));
    let guarded =
        ["Secret/at-rest", "Secret/graph-jwt", "PersistentVolumeClaim/graph-agent-k3x9"].map(|it| run.object(it));
    for object in guarded.iter().chain(&minted.objects()) {
        assert_eq!(guards(object), ["Prune=false,Delete=false", "disabled", "keep"], "{}", title(object));
    }
    assert_eq!(guards(&run.object("Secret/license")), [""; 3]);
    let encrypted = with(&text, "{key: not-a-real-key-but-just-as-long!} => {key: 'ENC[a]'}\nsops: {version: 3.9.0}");
    assert_eq!(render(encrypted).codes(), ["unguarded-secret"]);
}

#[test]
fn a_ca_that_no_pod_reads_is_its_own_resources_to_accept() {
    let (own, other) = (fixture("arangodb/single"), "---\n".to_owned() + &starter("arangodb"));
    let name = documents(&own)[0]["metadata"]["name"].take();
    let minted = offprint(&["secrets", "-"], &own);
    let ca = stream(&[minted.object(&format!("Secret/{}-ca", name.as_str().unwrap())).clone()]);
    let accepting = |spec: &str| annotated(spec, "offprint.dev/allow", "secret-removed");
    let old = format!("{own}{other}{ca}");
    assert_eq!(dangers(&old, &(own.clone() + &accepting(&other))), "secret-removed");
    assert_eq!(dangers(&old, &(accepting(&own) + &other)), "");
}

#[test]
fn a_claim_that_is_in_use_may_leave_the_input_only_with_a_prune_guard() {
    let rendered = render(fixture("arangodb/cluster"));
    let mut all = documents(rendered.success());
    let claim = all.iter().position(|object| object["kind"] == "PersistentVolumeClaim").unwrap();
    let new = without(&stream(&all), &title(&all[claim]));
    assert_eq!(dangers(&stream(&all), &new), "");
    all[claim]["metadata"]["annotations"] = json!({
        "argocd.argoproj.io/sync-options": "Prune=true",
        "kustomize.toolkit.fluxcd.io/prune": "enabled",
        "helm.sh/resource-policy": "delete",
    });
    assert_eq!(dangers(&stream(&all), &new), "data-removed");
}

#[test]
fn a_namespace_with_a_cluster_in_it_has_every_prune_guard() {
    let namespace = |name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    let run = render(fixture("starrocks/minimal") + &stream(&[namespace("default"), namespace("other")]));
    let guards = json!({
        "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
        "helm.sh/resource-policy": "keep",
        "kustomize.toolkit.fluxcd.io/prune": "disabled",
    });
    assert_eq!(run.object("Namespace/default")["metadata"]["annotations"], guards);
    assert!(run.object("Namespace/other")["metadata"]["annotations"].is_null());
}
