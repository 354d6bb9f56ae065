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
        "Names the PersistentVolumeClaim that holds uploaded files. With `none`, no claim is mounted. See \"Uploaded \
         files\" in docs/systems/dolphinscheduler.md.",
    ),
    Annotation::new(
        PASSWORD_SECRET,
        "DSMaster, DSWorker, DSApi, DSAlert",
        "Names the Secret that holds the database's password, as `NAME` or `NAME/KEY`. The default key is `password`. \
         The CRD still requires `datasource.password`, so set that to `\"\"`.",
    ),
    Annotation::new(
        READINESS_PROBE,
        "DSMaster, DSWorker, DSApi, DSAlert",
        "Turns a TCP readiness probe on (`\"true\"`) or off (`\"false\"`). By default, masters (port 5679) and workers \
         (1235) have one. The API server (12345) and the alert server (50053) have none, as under the operator.",
    ),
    Annotation::new(
        SCHEMA_REPOSITORY,
        "DSMaster",
        "Adds a Job that runs `tools/bin/upgrade-schema.sh`, which creates or upgrades the database's tables. The \
         value is the Job's image without a tag, such as `apache/dolphinscheduler-tools`. The tag is `version`.",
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
