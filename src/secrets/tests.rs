//! Mints for a made-up system: `ca` is one random byte, and `a-leaf`, which sorts before it, is that byte and another.

use std::time::SystemTime;

use k8s_openapi::api::core::v1::Secret;

use super::Secrets;
use crate::input::{Input, Source};
use crate::k8s::{Strings, metadata};
use crate::model::{NeededSecret, Random, Report, SecretData};

const OWNER: &str = "{apiVersion: example.com/v1, kind: Owner, metadata: {name: main}}";
const CA: &str = "{apiVersion: v1, kind: Secret, metadata: {name: ca}, stringData: {key: C}}";
const LEAF: &str = "{apiVersion: v1, kind: Secret, metadata: {name: a-leaf}, stringData: {key: CL}}";
const UNREADABLE_CAS: [&str; 4] = [
    "{apiVersion: v1, kind: Secret, metadata: {name: ca}, data: {key: 'ENC[x]'}, sops: {version: 3.9.0}}",
    "{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: ca}, spec: {encryptedData: {key: x}}}",
    "{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: ca}}",
    "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: other}, spec: {secretName: ca}}",
];

fn recipe(random: Random<'_>, _: SystemTime, sources: &[&SecretData]) -> Result<SecretData, String> {
    let inherited = sources.first().map(|source| source.get("key").cloned().ok_or("`ca` has no `key`"));
    let (mut key, mut byte) = (inherited.transpose()?.unwrap_or_default(), [0]);
    random(&mut byte);
    key.extend(byte);
    Ok([("key".to_owned(), key)].into())
}

/// The Secrets, and the messages of the warnings.
fn settle(documents: &[&str]) -> (Secrets, Vec<String>) {
    let text = [&[OWNER], documents].concat().join("\n---\n");
    let (input, problems) = Input::load(vec![Source::new("in.yaml", text)], "db");
    let owner = &input.of_kind("example.com", "Owner")[0];
    let needed = |name| NeededSecret::new(metadata(name, "db", Strings::new()), owner.name_span(), recipe);
    let leaf = NeededSecret { sources: vec!["ca".into()], renewable: true, ..needed("a-leaf") };
    let mut report = Report::new(problems, false);
    let secrets = Secrets::settle(
        [leaf, needed("ca"), needed("ca")].map(|it| (owner, it)).into(),
        &input,
        &crate::Options::default(),
        &mut report,
    );
    (secrets, report.into_problems().into_iter().map(|problem| problem.message).collect())
}

/// `NAME=KEY` for each Secret minted, where the random bytes are `1`, `2` and so on; or the errors.
fn mint(documents: &[&str], renew: &[&str]) -> Result<String, String> {
    let mut next = b'0';
    let mut random = |bytes: &mut [u8]| {
        next += 1;
        bytes.fill(next);
    };
    let renew: Vec<String> = renew.iter().map(|&name| name.to_owned()).collect();
    let items = settle(documents).0.mint(&renew, &mut random, SystemTime::UNIX_EPOCH);
    let items = items.map_err(|all| all.iter().map(|it| format!("{it}; {}\n", it.hint)).collect::<String>())?;
    let line = |secret: &Secret| {
        let key = str::from_utf8(&secret.data.as_ref().unwrap()["key"].0).unwrap();
        format!("{}={key}", secret.metadata.name.as_ref().unwrap())
    };
    Ok(items.iter().map(line).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn assert_refused(outcome: Result<String, String>, words: &str) {
    assert!(outcome.as_ref().is_err_and(|errors| errors.contains(words)), "{outcome:?}");
}

#[test]
fn the_absent_secrets_draw_one_warning() {
    let absent = |name| format!("Owner `main` needs the Secret `{name}`, which is not in the input");
    assert_eq!(settle(&[]).1, ["Owner `main` needs 2 Secrets that are not in the input: `a-leaf`, `ca`"]);
    for ca in UNREADABLE_CAS.into_iter().chain([CA]) {
        assert_eq!(settle(&[ca]).1, [absent("a-leaf")], "{ca}");
    }
}

#[test]
fn only_what_is_absent_is_minted_and_sources_come_first() {
    assert_eq!(mint(&[], &[]).unwrap(), "a-leaf=12 ca=1");
    assert_eq!(mint(&[CA], &[]).unwrap(), "a-leaf=C1");
    for ca in UNREADABLE_CAS.into_iter().chain([CA]) {
        assert_eq!(mint(&[ca, LEAF], &[]).unwrap(), "");
    }
}

#[test]
fn a_source_that_cannot_be_read_or_used_is_an_error_at_the_resource() {
    for ca in UNREADABLE_CAS {
        assert_refused(mint(&[ca], &[]), "cannot mint the Secret `a-leaf`: it is made from `ca`, which ");
    }
    let other_key = CA.replace("key:", "other:");
    assert_refused(mint(&[&other_key], &[]), "in.yaml:1:");
    assert_refused(mint(&[&other_key], &[]), "`ca` has no `key`");
}

#[test]
fn a_new_source_never_strands_what_was_made_from_the_old_one() {
    assert_refused(mint(&[LEAF], &[]), "`a-leaf` was made from the old one");
    assert_refused(mint(&[LEAF], &["a-leaf"]), "`a-leaf` was made from the old one");
}

#[test]
fn renewing_keeps_the_source_and_takes_only_renewable_names() {
    assert_eq!(mint(&[CA, LEAF], &["a-leaf"]).unwrap(), "a-leaf=C1");
    assert_eq!(mint(&[CA, LEAF], &["db/a-leaf", "a-leaf"]).unwrap(), "a-leaf=C1");
    assert_refused(mint(&[CA, LEAF], &["ca"]), "`ca` cannot be renewed");
    assert_refused(mint(&[CA], &["a-laef"]), "did you mean `a-leaf`?");
    assert_refused(mint(&[CA], &["web/a-leaf"]), "generates no Secret `web/a-leaf`");
}
