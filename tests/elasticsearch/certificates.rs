//! What `secrets` mints, as openssl reads it.

use std::path::Path;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use super::{CLUSTER, KIBANA, mint, mounted, secret};
use crate::minted::{assert_lasts, openssl, show};
use crate::support::{edited, run, title};

const LOCAL: &str = "IP Address:127.0.0.1, IP Address:0:0:0:0:0:0:0:1";

#[track_caller]
fn assert_leaf(folder: &Path, ca: &Path, [certificate, key]: [&str; 2], name: &str, alternatives: &str) {
    for purpose in ["sslclient", "sslserver"] {
        openssl(folder, &format!("verify -x509_strict -purpose {purpose} -CAfile {} {certificate}", ca.display()))
            .success();
    }
    assert_eq!(show(folder, certificate, "-subject"), format!("subject=CN={name},OU=OpenShift,O=Logging"));
    let names = show(folder, certificate, "-ext subjectAltName");
    assert_eq!(names.lines().nth(1).unwrap_or_default().trim(), alternatives, "{name}");
    let text = show(folder, certificate, "-text");
    assert!(
        text.contains("sha512WithRSAEncryption") && text.contains("(4096 bit)") && text.contains("CA:FALSE"),
        "{text}"
    );
    assert!(!text.contains("Extended Key Usage"), "{text}");
    assert_lasts(folder, certificate, 730);
    assert!(std::fs::read_to_string(folder.join(key)).unwrap().starts_with("-----BEGIN RSA PRIVATE KEY-----\n"));
    assert_eq!(
        openssl(folder, &format!("pkey -in {key} -pubout")).success().trim(),
        show(folder, certificate, "-pubkey")
    );
}

/// A self-signed certificate and its key, as files and as the Secret of the CA.
fn made_by_openssl(subject: &str, extension: &str) -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let words = format!(
        "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -days 30 -set_serial 0 -multivalue-rdn -addext keyUsage=digitalSignature,keyCertSign -addext {extension} -subj"
    );
    run(Command::new("openssl").args(words.split(' ')).arg(subject).current_dir(&folder), "").success();
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let given = secret("signing-logs", json!({"cert": read("cert"), "key": read("key"), "serial": "7"}));
    (folder, given)
}

#[test]
#[ignore = "needs openssl"]
fn openssl_verifies_each_chain_subject_and_name_and_a_renewal_keeps_the_ca() {
    let client = "  annotations:\n    logging.openshift.io/elasticsearch-cert.collector: system.logging.fluentd\n";
    let input = edited(CLUSTER, "  annotations:\n", client) + KIBANA;
    let minted = mint(&input, &["-n", "obs"]);
    let names = ["signing-logs", "logs", "kibana", "kibana-proxy", "collector"];
    assert_eq!(minted.objects().len(), names.len());
    let folders = names.map(|name| mounted(&minted.object(&format!("Secret/{name}"))));
    let [signing, nodes, kibana, proxy, collector] = folders.each_ref().map(TempDir::path);

    let ca = signing.join("cert");
    assert_eq!(show(signing, "cert", "-subject"), "subject=CN=Logging Signing CA,OU=Logging Signing CA,O=Logging");
    assert_lasts(signing, "cert", 1826);
    for copy in [nodes.join("admin-ca"), kibana.join("ca"), collector.join("ca-bundle.crt")] {
        assert_eq!(std::fs::read(copy).unwrap(), std::fs::read(&ca).unwrap());
    }
    let node_names =
        format!("DNS:localhost, DNS:logs-cluster, DNS:logs-cluster.obs.svc, {LOCAL}, Registered ID:1.2.3.4.5.5");
    assert_leaf(nodes, &ca, ["elasticsearch.crt", "elasticsearch.key"], "elasticsearch", &node_names);
    let server_names = format!("DNS:localhost, DNS:logs, DNS:logs.obs.svc, {LOCAL}");
    assert_leaf(nodes, &ca, ["logging-es.crt", "logging-es.key"], "logging-es", &server_names);
    assert_leaf(nodes, &ca, ["admin-cert", "admin-key"], "system.admin", "");
    assert_leaf(kibana, &ca, ["cert", "key"], "system.logging.kibana", "");
    assert_leaf(proxy, &ca, ["server-cert", "server-key"], "kibana-internal", "DNS:kibana, DNS:kibana.obs.svc");
    assert_leaf(collector, &ca, ["tls.crt", "tls.key"], "system.logging.fluentd", "");
    let session = std::fs::read(proxy.join("session-secret")).unwrap();
    assert!(session.len() == 32 && session.iter().all(u8::is_ascii_alphanumeric));

    let whole = format!("{input}---\n{}", minted.stdout);
    assert_eq!(mint(&whole, &["-n", "obs"]).success(), "");
    assert!(mint(&whole, &["-n", "obs", "--renew", "signing-logs"]).refusal().contains("cannot be renewed"));
    let renewal = mint(&whole, &["-n", "obs", "--renew", "kibana"]);
    assert_eq!(renewal.objects().iter().map(title).collect::<Vec<_>>(), ["Secret/kibana"]);
    let renewed = mounted(&renewal.object("Secret/kibana"));
    assert_leaf(renewed.path(), &ca, ["cert", "key"], "system.logging.kibana", "");
    for what in ["-serial", "-pubkey"] {
        assert_ne!(show(renewed.path(), "cert", what), show(kibana, "cert", what));
    }
}

#[test]
#[ignore = "needs openssl"]
fn a_ca_named_as_the_operators_signs_the_certificate_for_metrics_off_openshift() {
    let subject = "/C=io+C=os/O=Logging/OU=Logging Signing CA/CN=Logging Signing CA";
    let (ca, given) = made_by_openssl(subject, "basicConstraints=critical,CA:TRUE");
    let minted = mint(&[CLUSTER, &given, &secret("logs", json!({}))].concat(), &["--api-versions", "v1"]);
    assert_eq!(minted.objects().iter().map(title).collect::<Vec<_>>(), ["Secret/logs-metrics"]);
    let metrics = mounted(&minted.object("Secret/logs-metrics"));
    let names = "DNS:logs-metrics, DNS:logs-metrics.default.svc";
    assert_leaf(metrics.path(), &ca.path().join("cert"), ["tls.crt", "tls.key"], "logs-metrics", names);
}

#[test]
#[ignore = "needs openssl"]
fn a_given_ca_that_cannot_sign_is_refused() {
    let (leaf, no_ca) = made_by_openssl("/CN=leaf", "basicConstraints=critical,CA:FALSE");
    assert!(mint(&[CLUSTER, &no_ca].concat(), &[]).refusal().contains("`cert` is not that of a CA"));
    let (ca, _) = made_by_openssl("/CN=ca", "basicConstraints=critical,CA:TRUE");
    let read = |folder: &TempDir, name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let refusal = |cert: String, key: String| {
        mint(&[CLUSTER, &secret("signing-logs", json!({"cert": cert, "key": key}))].concat(), &[]).refusal().to_owned()
    };
    assert!(refusal(read(&ca, "cert"), read(&leaf, "key")).contains("`key` is not the key of `cert`"));
    let expired = openssl(ca.path(), "x509 -in cert -signkey key -days 0").success().to_owned();
    assert!(refusal(expired, read(&ca, "key")).contains("`cert` has expired"));
}

#[test]
fn nothing_is_minted_without_the_annotation() {
    assert_eq!(mint(&(edited(CLUSTER, r#""true""#, r#""false""#) + KIBANA), &[]).success(), "");
}

#[test]
fn a_malformed_ca_is_refused_and_not_quoted() {
    let run = mint(&[CLUSTER, &secret("signing-logs", json!({"cert": "hunter2", "key": "hunter2"}))].concat(), &[]);
    assert!(run.refusal().contains("in `signing-logs`, `key` is not an RSA, P-256") && !run.stderr.contains("hunter2"));
}
