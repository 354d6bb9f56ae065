//! Only what must restart, restarts.

use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::{cluster, object, patched};
use crate::support::{Run, edited, fixture, offprint, render};

fn hash(run: &Run, kind: &str) -> Json {
    run.object("StatefulSet/c-fe")["spec"]["template"]["metadata"]["annotations"][format!("offprint.dev/{kind}-hash")]
        .take()
}

#[test]
fn an_edit_restarts_its_readers_and_no_others() {
    let text = fixture("starrocks/complete");
    let before = render(&text);
    for (from, to, restarted) in [
        ("sys_log_level = INFO", "sys_log_level = WARN", &["StatefulSet/sales-fe"][..]),
        ("    be_http_port", "    mem_limit = 80%\n    be_http_port", &["StatefulSet/sales-be"]),
        ("not-a-real-password", "another", &["StatefulSet/sales-fe"]),
        ("http_port = 8130", "http_port = 8230", &["StatefulSet/sales-fe", "Deployment/sales-fe-proxy"]),
        (
            "query_port = 9130",
            "query_port = 9230",
            &["StatefulSet/sales-fe", "StatefulSet/sales-be", "StatefulSet/sales-cn"],
        ),
        ("  name: sales-fe\n", "  name: sales-fe\n  labels: {team: data}\n", &[]),
        ("stringData:\n", "stringData:\n  unused: a\n", &[]),
        ("stringData:\n  password: not-a-real-password", "data:\n  password: bm90LWEtcmVhbC1wYXNzd29yZA==", &[]),
        ("replicas: 3", "replicas: 5", &[]),
        ("maxReplicas: 10", "maxReplicas: 20", &[]),
        ("memory: 32Gi", "memory: 32768Mi", &[]),
        ("port: 3306", "port: 3307", &[]),
    ] {
        assert_eq!(render(edited(&text, from, to)).restarts_since(&before), restarted, "{to}");
    }
}

/// Which of the keys `a` and `b` count, for a pod that is given `pod` and a main container that is given `container`.
fn consumed(kind: &str, pod: &str, container: &str, metadata: &str) -> String {
    let patch = format!(
        "- {{target: StatefulSet/*, patch: {{spec: {{template: {{spec: {{containers: [{{name: fe, {container}}}], {pod}}}}}}}}}}}"
    );
    let field = if kind == "Secret" { "stringData" } else { "data" };
    let with = |data: &str| {
        render(patched("", &patch) + &object(kind, &format!("it, {metadata}"), &format!("{field}: {{{data}}}")))
    };
    let before = with("a: x, b: x");
    let counts = [("a", "a: z, b: x"), ("b", "a: x, b: z")]
        .into_iter()
        .filter(|(_, data)| !with(data).restarts_since(&before).is_empty());
    counts.map(|(key, _)| key).collect()
}

#[test]
fn exactly_the_keys_that_a_pod_consumes_count() {
    let (whole, file) =
        ("volumeMounts: [{name: v, mountPath: /v}]", "volumeMounts: [{name: v, mountPath: /v, subPath: b}]");
    for (kind, source, name) in [("ConfigMap", "configMap", "name"), ("Secret", "secret", "secretName")] {
        let volume = |rest: &str| format!("volumes: [{{name: v, {source}: {{{name}: it, {rest}}}}}]");
        let projected = |rest: &str| {
            format!("volumes: [{{name: v, projected: {{sources: [{{{source}: {{name: it, {rest}}}}}]}}}}]")
        };
        let variable = format!("env: [{{name: A, valueFrom: {{{source}KeyRef: {{name: it, key: a}}}}}}]");
        let variables = format!("envFrom: [{{{source}Ref: {{name: it}}}}]");
        for (pod, container, keys) in [
            (volume(""), whole, "ab"),
            (volume(""), file, "b"),
            (volume(""), "", ""),
            (volume("items: [{key: a, path: x}]"), whole, "a"),
            (volume("items: [{key: a, path: b/file}, {key: b, path: c}]"), file, "a"),
            (projected(""), whole, "ab"),
            (projected("items: [{key: b, path: x}]"), whole, "b"),
            (String::new(), &variable, "a"),
            (format!("initContainers: [{{name: i, image: i, {variables}}}]"), "", "ab"),
        ] {
            assert_eq!(consumed(kind, &pod, container, ""), keys, "{kind}, {pod}, {container}");
        }
        assert_eq!(consumed(kind, &volume(""), whole, "annotations: {offprint.dev/ignore-keys: a}"), "b");
        assert_eq!(consumed(kind, &volume(""), whole, "annotations: {offprint.dev/ignore-keys: '*'}"), "");
    }
}

fn with_secret(document: &str) -> Run {
    render(cluster("feEnvVars: [{name: A, valueFrom: {secretKeyRef: {name: s, key: a}}}]") + document)
}

#[test]
fn an_encrypted_secret_counts_by_its_ciphertext() {
    for (kind, rest) in [
        ("Secret", "data: {a: 'ENC[ONE]', b: 'ENC[TWO]'}\nsops: {mac: THREE}"),
        (
            "bitnami.com/v1alpha1 SealedSecret",
            "spec: {encryptedData: {a: ONE, b: TWO}, template: {metadata: {labels: {a: THREE}}}}",
        ),
    ] {
        let with = |word: &str| with_secret(&object(kind, "s", &rest.replace(word, "NEW")));
        let restarts = ["ONE", "TWO", "THREE"].map(|word| with(word).restarts_since(&with("none")).len());
        assert_eq!(restarts, [1, 0, 0], "{kind}");
    }
}

#[test]
fn a_secret_that_is_not_given_has_no_hash_and_a_warning_unless_something_provides_it() {
    for (document, codes) in [
        (String::new(), vec!["missing-secret"]),
        (object("Secret", "s, namespace: elsewhere", "stringData: {a: b}"), vec!["missing-secret"]),
        (object("external-secrets.io/v1 ExternalSecret", "other", "spec: {target: {name: s}}"), vec![]),
        (object("cert-manager.io/v1 Certificate", "other", "spec: {secretName: s}"), vec![]),
    ] {
        let run = with_secret(&document);
        assert_eq!((run.codes(), hash(&run, "secret")), (codes, Json::Null), "{document}");
    }
    assert_eq!(with_secret(&object("Secret", "s", "stringData: {b: c}")).codes(), ["missing-reference"]);
}

/// The hashes are a stored format. This follows `docs/reference/formats.md`, and the literals were computed
/// from that page with Python's hashlib, hmac and argon2-cffi.
#[test]
fn the_encoding_is_as_documented() {
    let input = cluster("configMaps: [{name: m, mountPath: /m}], secrets: [{name: s, mountPath: /s}]")
        + &object("ConfigMap", "m", "data: {b: two}\nbinaryData: {a: b25l}")
        + &object("Secret", "s", "stringData: {k: value}");
    let record = |texts: &[&str], value: &str| -> Vec<u8> {
        let fields = texts.iter().flat_map(|text| [&(text.len() as u64).to_be_bytes()[..], text.as_bytes()].concat());
        fields.chain(Sha256::digest(value)).collect()
    };
    let hex = |bytes: Vec<u8>| Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let plain = render(&input);
    assert_eq!(hash(&plain, "config"), hex([record(&["m", "a"], "one"), record(&["m", "b"], "two")].concat()));
    assert_eq!(hash(&plain, "secret"), "0c881c00f19fb52e6f29f735b8145fc13ef99300bf045f7620d8bf9f707fe7f2");
    let minted = "5f1d9a0c7be34e6f8a2b4c6d8e0f1a3b5c7d9e1f2a4b6c8d0e2f4a6b8c0d2e4f";
    let as_minted = edited(&input, "{k: value}", &format!("{{k: {minted}}}"));
    let as_minted = edited(&as_minted, "{name: s}", "{name: s, annotations: {offprint.dev/mint-id: '1'}}");
    assert_eq!(hash(&render(as_minted), "secret"), hex(record(&["default", "s", "k"], minted)));
    assert_eq!(hash(&plain, "config"), "8ceca006a9be8f652741161ce207503fd115a88fd522bd18dcaeae0aef34d80a");

    let key = tempfile::NamedTempFile::new().unwrap();
    for contents in ["key", "key\r\n"] {
        std::fs::write(&key, contents).unwrap();
        let keyed = offprint(&["render", "--hash-key-file", key.path().to_str().unwrap(), "-"], &input);
        assert_eq!(hash(&keyed, "secret"), "45feb8719a7498858a0d171fa71673dfc419e1f5898a06a61315268078e34cad");
        assert_eq!(hash(&keyed, "config"), hash(&plain, "config"));
    }
    std::fs::write(&key, "\n").unwrap();
    assert!(
        offprint(&["render", "--hash-key-file", key.path().to_str().unwrap(), "-"], &input).refusal().contains("empty")
    );
}
