//! Reads the annotations that stand in for fields that the CRDs lack.

use super::names::Role;
use crate::diagnostic::codes;
use crate::input::{Document, Place};
use crate::k8s::names::{DATA_KEY, DNS_SUBDOMAIN};
use crate::model::Context;
use crate::model::annotations::Annotation;

pub(super) const FILES_CLAIM: &str = "offprint.dev/files-claim";
pub(super) const PASSWORD_SECRET: &str = "offprint.dev/password-secret";
pub(super) const READINESS_PROBE: &str = "offprint.dev/readiness-probe";
pub(super) const SCHEMA_REPOSITORY: &str = "offprint.dev/schema-repository";

pub(super) const EXPLAINED: &[Annotation] = &[
    Annotation::new(
        FILES_CLAIM,
        "DSWorker, DSApi",
        "Names the claim for uploaded files, or is `none`. See \"Uploaded files\" in docs/dolphinscheduler.md.",
    ),
    Annotation::new(
        PASSWORD_SECRET,
        "DSMaster, DSWorker, DSApi, DSAlert",
        "Takes `SPRING_DATASOURCE_PASSWORD` from the Secret `NAME[/KEY]`. The key is `password` by default. The CRD \
         still demands the field, so write `password: \"\"`.",
    ),
    Annotation::new(
        READINESS_PROBE,
        "DSMaster, DSWorker, DSApi, DSAlert",
        "It is `\"true\"` or `\"false\"`, and turns a TCP probe on or off. That is on by default for masters (5679) \
         and workers (1235). It is off for the API (12345) and alert (50053) servers, as under the operator.",
    ),
    Annotation::new(
        SCHEMA_REPOSITORY,
        "DSMaster",
        "Names a repository `REPO`, and adds a Job that runs `tools/bin/upgrade-schema.sh` in `REPO:version`. That \
         creates or upgrades the tables.",
    ),
];

/// Its text and its place. One that is no string is reported with the rest of `metadata`.
pub(super) fn read<'a>(document: &'a Document, key: &str) -> Option<(&'a str, Place<'a>)> {
    let node = document.annotation(key)?;
    Some((node.text()?, node.place()))
}

/// The name of the Secret with the database's password, and the key.
pub(super) fn password_secret<'a>(cx: &mut Context<'a, '_>) -> Option<(&'a str, &'a str)> {
    let (text, at) = read(cx.document, PASSWORD_SECRET)?;
    let (name, key) = text.split_once('/').unwrap_or((text, "password"));
    let Some((_, rule)) = [(name, DNS_SUBDOMAIN), (key, DATA_KEY)].into_iter().find(|(it, rule)| !(rule.accepts)(it))
    else {
        return Some((name, key));
    };
    // Not quoted: it may be the password itself.
    cx.flag(codes::INVALID_NAME, at, format!("`{PASSWORD_SECRET}` must be a Secret's `NAME` or `NAME/KEY`"), rule.hint);
    None
}

/// Off by default for the Deployments, so that taking them over restarts nothing.
pub(super) fn has_probe(cx: &mut Context<'_, '_>, role: Role) -> bool {
    let Some((text, at)) = read(cx.document, READINESS_PROBE) else { return role.is_member() };
    text.parse().unwrap_or_else(|_| {
        let message = format!("`{READINESS_PROBE}` is neither true nor false");
        cx.flag(codes::INVALID_VALUE, at, message, "write `\"true\"` or `\"false\"`, with the quotes");
        false
    })
}
