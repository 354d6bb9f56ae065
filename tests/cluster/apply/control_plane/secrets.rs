//! Secrets that `apply` mints, finds, misses and must never show.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value as Json;

use super::specs;
use super::{apply_through, definition, failure, give, joined, note};
use crate::cluster::proxy::{Proxy, Verdict};
use crate::cluster::{Site, eventually};
use crate::minted::{mounted, openssl};
use crate::support::{kubectl, offprint, title};

fn value(secret: &Json, key: &str) -> String {
    String::from_utf8(STANDARD.decode(secret["data"][key].as_str().unwrap()).unwrap()).unwrap()
}

/// By OpenSSL's judgement.
#[track_caller]
pub fn assert_signed(keyfile: &Json, authority: &Json) {
    let (leaf, authority) = (mounted(keyfile), mounted(authority));
    openssl(leaf.path(), &format!("verify -CAfile {}/ca.crt tls.keyfile", authority.path().display())).success();
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn one_that_exists_is_never_overwritten_and_one_that_is_lost_stops_the_run() {
    let (site, spec) = (Site::new("secrets-lost"), specs::arangodb_in("Single"));
    site.kubectl(&["create", "secret", "generic", "graph-jwt", "--from-literal=token=made-by-hand"]).success();
    let run = site.apply(&spec, &[]);
    assert!(!format!("{}{}", run.success(), run.stderr).contains("made-by-hand"));
    assert_eq!(value(&site.get("secret/graph-jwt"), "token"), "made-by-hand");
    assert_eq!(value(&site.get("secret/graph-jwt-folder"), "token"), "made-by-hand");

    // No pod reads the CA, but a keyfile was made from it.
    site.kubectl(&["delete", "secret", "graph-ca"]).success();
    failure(&site.apply(&spec, &[]), &["cannot-mint"]);
    site.kubectl(&["delete", "secret", "graph-jwt"]).success();
    assert!(failure(&site.apply(&spec, &[]), &["lost-secret"]).contains("Secret/graph-jwt"));
    assert!(!site.uids("secrets").contains_key("graph-jwt"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn a_source_that_a_controller_makes_is_waited_for() {
    let definition = definition("ExternalSecret", "external-secrets.io");
    let promise = "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: graph-ca}, spec: {}}";
    let (site, spec) = (Site::new("secrets-promised"), specs::arangodb_in("Single"));
    let minted = offprint(&["secrets", "-", "-n", &site.namespace], &spec);
    std::thread::scope(|scope| {
        let applying = scope.spawn(|| site.apply(&joined(&[&spec, promise, &definition]), &[]));
        eventually("the promise is applied", || {
            applying.is_finished() || site.kubectl(&["get", "externalsecret/graph-ca"]).status == Some(0)
        });
        assert!(site.list("deployments").is_empty());
        kubectl(&["create", "-f", "-"], &minted.object("Secret/graph-ca").to_string()).success();
        applying.join().unwrap().success();
    });
    let keyfile = site.list("secrets").into_iter().find(|secret| title(secret).ends_with("-tls-keyfile")).unwrap();
    assert_signed(&keyfile, &minted.object("Secret/graph-ca"));

    give(&site, "secret/graph-ca", &site.get("externalsecret/graph-ca"));
    assert!(site.apply(&spec, &[]).stderr.contains("ExternalSecret/graph-ca in secrets-promised: left in place"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn no_value_is_shown_even_if_the_server_quotes_it() {
    let site = Site::new("secrets-shown");
    let proxy = Proxy::start(&site);
    let secret =
        |data: &str| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: login}}, stringData: {{{data}}}}}");
    site.apply(&secret("word: hunter1, spare: x"), &[]).success();
    let digest = || site.get("secret/login")["metadata"]["annotations"]["offprint.dev/applied"].clone();
    site.apply(&secret("word: hunter1"), &[]).success();
    let before = digest();
    let run = site.apply(&secret("word: hunter2"), &[]);
    assert!(run.success().contains("word") && !format!("{run:?}").contains("hunter"), "{run:?}");
    assert_eq!(site.get("secret/login")["data"], serde_json::json!({"word": STANDARD.encode("hunter2")}));
    assert_eq!(digest(), before);

    proxy.intercept(|request| match request.method.as_str() {
        "GET" => Verdict::Pass,
        _ => Verdict::Answer(
            400,
            format!("the webhook denied {}", &request.body[request.body.len().saturating_sub(300)..]),
        ),
    });
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: client}, spec: {containers: [{name: a, image: a,
      args: [--login=hunter3], env: [{name: DB_PASSWORD, value: hunter4}]}]}}";
    let run = apply_through(&proxy, &site, &joined(&[&secret("word: hunter3"), pod]), &[]);
    let told = failure(&run, &["rejected", "rejected"]);
    assert!(told.contains("withheld") && told.contains("DB_PASSWORD"), "{told}");
    assert!(!format!("{run:?}").contains("hunter") && !told.contains(&STANDARD.encode("hunter3")), "{run:?}");
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn one_that_was_minted_outlasts_a_second_minting_and_its_owner() {
    let (site, spec) = (Site::new("secrets-again"), specs::arangodb_in("Single"));
    let holder = "{apiVersion: example.net/v1, kind: Holder, metadata: {name: sealed}}";
    site.apply(&joined(&[&spec, &definition("Holder", "example.net"), holder]), &[]).success();
    let token = || value(&site.get("secret/graph-jwt"), "token");
    let before = token();
    let again = offprint(&["secrets", "-", "-n", &site.namespace], &spec).object("Secret/graph-jwt").to_string();
    failure(&site.apply(&joined(&[&spec, &again]), &["--force-conflicts"]), &["secret-replaced"]);
    let accepting = |spec: &str| {
        spec.replace("annotations: {", "annotations: {offprint.dev/allow: 'secret-replaced,arangodb-new-jwt', ")
    };
    let neighbour = accepting(&spec.replace("name: graph", "name: other"));
    failure(&site.apply(&joined(&[&spec, &neighbour, &again]), &["--force-conflicts"]), &["secret-replaced"]);
    site.apply(&joined(&[&accepting(&spec), &again]), &["--dry-run"]).success();
    assert_eq!(token(), before);

    // As a SealedSecret owns what it unseals. No resource of the input needs this one.
    kubectl(&["create", "-f", "-"], &again.replace("graph-jwt", "unsealed")).success();
    give(&site, "secret/unsealed", &site.get("holder/sealed"));
    assert!(site.apply(&spec, &[]).stderr.contains("Holder/sealed in secrets-again: left in place"));
}

#[test]
#[ignore = "needs a control plane whose pods become ready"]
fn nor_is_one_shown_if_the_server_quotes_it_against_a_patch_or_a_deletion() {
    let site = Site::new("secrets-patched");
    let proxy = Proxy::start(&site);
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {word: hunter2}}";
    site.apply(secret, &[]).success();
    let answered = |attempt: &str, code: u16, message: &'static str| {
        proxy.intercept(move |request| {
            let is_it = request.is_real_write() && request.path.contains("/secrets/");
            if is_it { Verdict::Answer(code, message.to_owned()) } else { Verdict::Pass }
        });
        let run = apply_through(&proxy, &site, &note("a", "b"), &[]);
        assert!(run.stderr.contains(&format!("cannot {attempt} Secret/login")), "{run:?}");
        assert!(run.stderr.contains("withheld") && !format!("{run:?}").contains("hunter"), "{run:?}");
        run.stderr
    };
    answered("delete", 400, "the webhook denied hunter2");
    // Now it is left in place, which is a patch.
    site.kubectl(&["annotate", "secret/login", "kustomize.toolkit.fluxcd.io/prune=disabled"]).success();
    answered("change", 400, "the webhook denied hunter2");
    let failed = r#"Internal error occurred: failed calling webhook "a.example.com": it answered "hunter2""#;
    assert!(answered("change", 500, failed).contains("a.example.com"));
}
