//! What `secrets` mints for an ArangoDeployment, as openssl and PyJWT read it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::minted::{assert_lasts, mint, mounted, openssl, secret, show};
use crate::support::{Run, edited, render, run, title};

const SINGLE: &str = "
apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata: {name: db}
spec:
  mode: Single
  image: arangodb/arangodb:3.12.4
  externalAccess: {type: None}
  metrics: {enabled: true}
  bootstrap: {passwordSecretNames: {root: Auto}}
";
const KEYFILE: &str = "tls.keyfile";
const MEMBER: &str = "db-single-00000000-tls-keyfile";
const EXPORTER: &str = "db-exporter-jwt-token";

fn folder(minted: &Run, name: &str) -> TempDir {
    mounted(&minted.object(&format!("Secret/{name}")))
}

fn value(minted: &Run, name: &str, key: &str) -> String {
    fs::read_to_string(folder(minted, name).path().join(key)).unwrap()
}

fn titles(minted: &Run) -> Vec<String> {
    minted.objects().iter().map(title).collect()
}

fn stream(objects: &[Json]) -> String {
    objects.iter().map(|it| format!("---\n{it}\n")).collect()
}

/// The labels of the blocks of a PEM file.
fn blocks(pem: &str) -> Vec<&str> {
    pem.lines().filter_map(|line| line.strip_prefix("-----BEGIN ")?.strip_suffix("-----")).collect()
}

#[test]
fn each_secret_has_its_keys_and_a_second_run_mints_nothing() {
    let minted = mint(SINGLE, &[]);
    let keys = |it: &Json| Vec::from_iter(it["data"].as_object().unwrap().keys().cloned()).join(" ");
    let found: Vec<String> = minted.objects().iter().map(|it| format!("{}: {}", title(it), keys(it))).collect();
    let expected = [
        "Secret/db-ca: ca.crt ca.key",
        "Secret/db-exporter-jwt-token: token",
        "Secret/db-jwt: token",
        "Secret/db-jwt-folder: - token",
        "Secret/db-root-password: password username",
        "Secret/db-single-00000000-tls-keyfile: tls.keyfile",
    ];
    assert_eq!(found, expected);
    let (jwt, password) = (value(&minted, "db-jwt", "token"), value(&minted, "db-root-password", "password"));
    assert!([&jwt, &password].iter().all(|it| it.len() == 64 && it.bytes().all(|digit| digit.is_ascii_hexdigit())));
    assert_ne!(jwt, password);
    assert_eq!(["token", "-"].map(|key| value(&minted, "db-jwt-folder", key)), [jwt.as_str(); 2]);
    assert_eq!(value(&minted, "db-root-password", "username"), "root");
    assert_eq!(blocks(&value(&minted, MEMBER, KEYFILE)), ["CERTIFICATE", "CERTIFICATE", "EC PRIVATE KEY"]);

    let whole = format!("{SINGLE}{}", minted.stdout);
    assert_eq!(mint(&whole, &[]).success(), "");
    assert_eq!(render(&whole).stderr, "");
    for fixed in ["db-ca", "db-jwt", "db-root-password"] {
        assert!(mint(&whole, &["--renew", fixed]).refusal().contains("cannot be renewed"));
    }
}

#[test]
fn a_new_member_gets_a_keyfile_from_the_given_ca_and_nothing_else_is_minted() {
    let cluster = edited(SINGLE, "mode: Single", "mode: Cluster\n  dbservers: {count: 2}");
    let first = mint(&cluster, &[]);
    let second = mint(&(edited(&cluster, "count: 2", "count: 3") + first.success()), &[]);
    assert_eq!(titles(&second), ["Secret/db-dbserver-00000002-tls-keyfile"]);
    assert!(value(&second, "db-dbserver-00000002-tls-keyfile", KEYFILE).contains(&value(&first, "db-ca", "ca.crt")));
}

#[test]
fn what_no_longer_fits_its_source_draws_a_warning_until_it_is_renewed() {
    let mut given = mint(SINGLE, &[]).objects();
    given.retain(|it| title(it) != "Secret/db-jwt");
    let spec =
        format!("{SINGLE}  tls: {{altNames: [db.example.com]}}\n{}", secret("db-jwt", json!({"token": "hunter2"})));
    let before = render(spec.clone() + &stream(&given));
    assert_eq!(before.codes(), ["arangodb-stale-secret"; 3]);
    assert!(before.stderr.contains("is not valid for `db.example.com`") && !before.stderr.contains("hunter2"));

    let renewal = ["db-jwt-folder", EXPORTER, MEMBER].map(|name| ["--renew", name]).concat();
    let renewed = mint(&(spec.clone() + &stream(&given)), &renewal);
    given.retain(|it| !titles(&renewed).contains(&title(it)));
    let after = render(spec + &stream(&given) + renewed.success());
    assert_eq!(after.stderr, "");
    assert_eq!(after.restarts_since(&before), ["Deployment/db-single-00000000"]);
}

#[test]
fn a_keyfile_of_another_ca_draws_a_warning() {
    let [mut given, other] = [(); 2].map(|()| mint(SINGLE, &[]).objects());
    assert_eq!(title(&other[0]), "Secret/db-ca");
    given[0] = other[0].clone();
    let run = render(SINGLE.to_owned() + &stream(&given));
    assert_eq!(run.codes(), ["arangodb-stale-secret"]);
    assert!(run.stderr.contains("was not signed by `db-ca`"), "{}", run.stderr);
}

#[test]
fn a_source_that_cannot_be_used_is_refused_and_not_quoted() {
    for (name, data, complaint) in [
        ("db-jwt", json!({"secret": "hunter2"}), "in `db-jwt`, there is no `token`"),
        ("db-jwt", json!({"token": " \n"}), "in `db-jwt`, `token` is empty"),
        ("db-ca", json!({"ca.crt": "hunter2"}), "in `db-ca`, there is no `ca.key`"),
        ("db-ca", json!({"ca.crt": "hunter2", "ca.key": "hunter2"}), "`ca.key` is not an RSA, P-256 or P-384 key"),
    ] {
        let run = mint(&(SINGLE.to_owned() + &secret(name, data)), &[]);
        assert!(run.refusal().contains(complaint) && !run.stderr.contains("hunter2"), "{}", run.stderr);
    }
    assert!(render(SINGLE.to_owned() + &secret("db-jwt", json!({"secret": "x"}))).codes().contains(&"missing-key"));
}

#[test]
fn one_name_cannot_be_minted_as_two_secrets() {
    let spec = format!("{SINGLE}  auth: {{jwtSecretName: db-ca}}\n");
    assert!(mint(&spec, &[]).refusal().contains("`db-ca` would be both the JWT secret and the CA"));
    render(spec + &secret("db-ca", json!({"token": "x", "ca.crt": "x"}))).success();
}

/// It is signed by `ca`, is for a server of that name, and holds its own key.
#[track_caller]
fn assert_keyfile(member: &Path, ca: &Path, host: &str) {
    let chain = format!("-CAfile {} -untrusted {KEYFILE}", ca.display());
    openssl(member, &format!("verify -x509_strict -purpose sslserver -verify_hostname {host} {chain} {KEYFILE}"))
        .success();
    assert_eq!(
        openssl(member, &format!("pkey -in {KEYFILE} -pubout")).success().trim(),
        show(member, KEYFILE, "-pubkey")
    );
    let text = show(member, KEYFILE, "-text");
    assert!(text.contains("NIST CURVE: P-256") && text.contains("CA:FALSE"), "{text}");
}

#[test]
#[ignore = "needs openssl"]
fn openssl_verifies_a_keyfile_and_its_names_and_a_renewal_keeps_the_ca() {
    let spec = edited(SINGLE, "{type: None}", "{type: LoadBalancer, loadBalancerIP: 192.0.2.7}")
        + "  ClusterDomain: corp.test\n  tls: {altNames: ['2001:db8::1', ops@example.com, db.example.com, db.shop.svc]}\n";
    let minted = mint(&spec, &["-n", "shop"]);
    let (authority, member) = (folder(&minted, "db-ca"), folder(&minted, MEMBER));
    let (ca, member) = (authority.path().join("ca.crt"), member.path());
    assert_eq!(show(authority.path(), "ca.crt", "-subject"), "subject=CN=db Root Certificate,O=ArangoDB");
    assert!(show(authority.path(), "ca.crt", "-text").contains("NIST CURVE: P-256"));
    assert_lasts(authority.path(), "ca.crt", 3650);

    assert_keyfile(member, &ca, "db-single-00000000.db-int.shop.svc");
    assert_eq!(show(member, KEYFILE, "-subject"), "subject=CN=db.shop.svc,O=ArangoDB");
    assert_eq!(show(member, KEYFILE, "-enddate"), show(authority.path(), "ca.crt", "-enddate"));
    let hosts = ["db.shop.svc", "db-single-00000000.db-int.shop.svc", "db-single-00000000.shop.svc"];
    let [plain, long] = ["", ".corp.test"].map(|domain| hosts.map(|host| format!("DNS:{host}{domain}")).join(", "));
    let own = "IP Address:192.0.2.7, IP Address:2001:DB8:0:0:0:0:0:1, email:ops@example.com, DNS:db.example.com";
    let names = show(member, KEYFILE, "-ext subjectAltName");
    assert_eq!(names.lines().nth(1).unwrap().trim(), format!("{plain}, DNS:db-single-00000000, {long}, {own}"));

    let shorter = edited(&spec, "tls: {", "tls: {ttl: 720h, ") + minted.success();
    let renewal = mint(&shorter, &["-n", "shop", "--renew", MEMBER]);
    assert_eq!(titles(&renewal), [format!("Secret/{MEMBER}")]);
    let renewed = folder(&renewal, MEMBER);
    assert_keyfile(renewed.path(), &ca, "db.example.com");
    assert_lasts(renewed.path(), KEYFILE, 30);
    assert_ne!(show(renewed.path(), KEYFILE, "-pubkey"), show(member, KEYFILE, "-pubkey"));
}

#[test]
#[ignore = "needs openssl"]
fn a_ca_that_openssl_made_signs_whatever_the_form_of_its_key() {
    // The first is as the operator makes it. The second writes the curve's parameters before the key.
    let as_the_operator = "-addext extendedKeyUsage=anyExtendedKeyUsage,serverAuth";
    for (generate, more) in [
        ("ecparam -name prime256v1 -genkey -noout -out key", as_the_operator),
        ("ecparam -name secp384r1 -genkey -out key", "-sha512"),
        ("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key", "-CA root -CAkey root.key"),
        ("genrsa -traditional -out key 2048", "-text"),
    ] {
        let home = TempDir::new().unwrap();
        let request = "req -x509 -days 90 -addext keyUsage=critical,digitalSignature,keyCertSign";
        let root = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout root.key -out root -subj /CN=root";
        for words in
            [generate, &format!("{request} {root}"), &format!("{request} -key key -out cert -subj /CN=ca {more}")]
        {
            openssl(home.path(), words).success();
        }
        let read = |name| fs::read_to_string(home.path().join(name)).unwrap();
        // A key that was pasted beside the certificate must not reach the members.
        let given = secret(
            "db-ca",
            json!({"ca.crt": read("cert") + &read("key"), "ca.key": read("key").replace('\n', "\r\n")}),
        );
        let minted = mint(&(SINGLE.to_owned() + &given), &[]);
        let trusted = home.path().join(if more.contains("-CA") { "root" } else { "cert" });
        assert_keyfile(folder(&minted, MEMBER).path(), &trusted, "db.default.svc");
        assert_eq!(blocks(&value(&minted, MEMBER, KEYFILE)), ["CERTIFICATE", "CERTIFICATE", "EC PRIVATE KEY"]);
    }
}

fn pyjwt(token: &str, key: &str, algorithm: &str) -> Run {
    let decode = "import json, jwt, sys; print(json.dumps(jwt.decode(sys.argv[1], sys.argv[2], [sys.argv[3]])))";
    run(Command::new("/usr/bin/python3").args(["-c", decode, token, key, algorithm]), "")
}

#[test]
#[ignore = "needs python3-jwt, python3-cryptography and openssl"]
fn pyjwt_verifies_the_exporters_token() {
    let minted = mint(SINGLE, &[]);
    let token = value(&minted, EXPORTER, "token");
    let claims: Json =
        serde_json::from_str(pyjwt(&token, &value(&minted, "db-jwt", "token"), "HS256").success()).unwrap();
    let paths = "statistics statistics-description metrics metrics/v2 usage-metrics".split(' ');
    let paths =
        paths.map(|it| format!("/_admin/{it}")).chain(["/_api/version", "/_admin/cluster/health"].map(String::from));
    assert_eq!(claims, json!({"iss": "arangodb", "server_id": "exporter", "allowed_paths": Vec::from_iter(paths)}));
    assert!(pyjwt(&token, "another", "HS256").stderr.contains("InvalidSignatureError"));

    let under = |jwt: &str| {
        value(&mint(&(SINGLE.to_owned() + &secret("db-jwt", json!({"token": jwt}))), &[]), EXPORTER, "token")
    };
    pyjwt(&under(" short\n"), "short", "HS256").success();
    let home = TempDir::new().unwrap();
    openssl(home.path(), "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out key").success();
    let token = under(&fs::read_to_string(home.path().join("key")).unwrap());
    pyjwt(&token, openssl(home.path(), "pkey -in key -pubout").success(), "ES256").success();
}
