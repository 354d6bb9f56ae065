//! Why work on a cluster ended, and whether trying again can help.

use std::fmt;

use kube::core::Status;
use kube::core::response::StatusCause;

use super::Id;
use crate::diagnostic::{Code, Diagnostic, Severity, codes, visible};

/// A longer message of the server's is cut.
const LONGEST_MESSAGE: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// An outage, a server under load, or a race with another writer.
    Retry,
    /// It fails again until the input, the flags or the cluster change.
    Refused,
    /// The cluster does not serve a kind yet.
    Unserved,
    /// A workload did not get ready in time, or a Job failed.
    NotReady,
    Stopped,
}

/// It never holds the value of a Secret.
#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub class: Class,
    pub diagnostic: Box<Diagnostic>,
}

impl Error {
    pub fn new(class: Class, code: Code, message: impl Into<String>, hint: impl Into<String>) -> Error {
        // The code of a danger that nothing accepts is an error too.
        let diagnostic = Diagnostic::new(code, message.into(), hint.into(), None);
        Error { class, diagnostic: Box::new(Diagnostic { severity: Severity::Error, ..diagnostic }) }
    }

    pub fn refused(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error::new(Class::Refused, code, message, hint)
    }

    pub(super) fn stopped() -> Error {
        Error::new(Class::Stopped, codes::STOPPED, "stopped before the end", "run it again, and it goes on from here")
    }

    /// Another writer got in between a read and a write.
    pub(super) fn raced(message: String) -> Error {
        Error::new(Class::Retry, codes::CONFLICT, message, "run it again")
    }

    pub(super) fn unserved(api_version: &str, kind: &str) -> Error {
        let message = format!("the cluster does not serve {} in {}", visible(kind), visible(api_version));
        let hint = "install its CRD; or, to leave out optional objects, add \
                    `--api-versions \"$(kubectl api-versions | paste -sd, -)\"`";
        Error::new(Class::Unserved, codes::NOT_SERVED, message, hint)
    }

    /// The server's "no" to `attempt`, which reads like "list Secrets". `why` is [`said`], or less.
    pub(super) fn answered(attempt: &str, status: &Status, why: &str) -> Error {
        let message = format!("cannot {attempt}: {}", shortened(&visible(why)));
        match status.code {
            401 => Error::new(Class::Retry, codes::KUBECONFIG, message, "log in again, or name another `--context`"),
            403 => Error::refused(codes::REJECTED, message, "check the account's RBAC, and the namespace's quotas"),
            409 if !conflicts(status).is_empty() => {
                Error::refused(codes::CONFLICT, message, "to take these fields over, add `--force-conflicts`")
            }
            409 | 410 => Error::raced(message),
            _ if is_passing(status) => Error::new(Class::Retry, codes::UNREACHABLE, message, "run it again"),
            404 => Error::refused(codes::REJECTED, message, "create what is missing, or add it to the input"),
            _ => Error::refused(codes::REJECTED, message, "change the input so that the API server accepts it"),
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error { class: Class::Refused, diagnostic: Box::new(diagnostic) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(out)
    }
}

pub(super) fn shortened(text: &str) -> String {
    text.char_indices().nth(LONGEST_MESSAGE).map_or(text.to_owned(), |(cut, _)| format!("{}...", &text[..cut]))
}

/// Whether the same request may well succeed in a moment. Server-side apply answers 500 to an
/// object that does not fit its schema.
pub(super) fn is_passing(status: &Status) -> bool {
    matches!(status.code, 408 | 429 | 500..) && !status.message.contains("failed to create typed patch object")
}

/// The fields that another manager holds with another value, such as `.spec.replicas`.
pub(super) fn conflicts(status: &Status) -> Vec<&StatusCause> {
    let causes = status.details.iter().flat_map(|details| &details.causes);
    causes.filter(|cause| cause.reason == "FieldManagerConflict").collect()
}

/// The server's words, less any structure that it quotes back: that can be a whole pod template.
pub(super) fn said(status: &Status) -> String {
    let causes = status.details.iter().flat_map(|details| &details.causes).filter(|cause| !cause.field.is_empty());
    let causes: Vec<String> = causes
        .map(|cause| match cause.message.split_once(" value: ") {
            Some((_, rest)) if !rest.starts_with('"') && rest.contains(['{', '[']) => {
                let reason = rest.rsplit_once("}: ").or(rest.rsplit_once("]: ")).map_or("invalid", |(_, why)| why);
                format!("{}: {reason}", cause.field)
            }
            _ => format!("{}: {}", cause.field, cause.message),
        })
        .collect();
    if causes.is_empty() { status.message.clone() } else { causes.join("; ") }
}

/// As much of the server's words on a write to `id` as may be shown.
pub(super) fn said_of(id: &Id, status: &Status) -> String {
    if id.is("", "Secret") { said_of_secret(status) } else { said(status) }
}

/// An admission webhook may quote any part of a Secret, in any encoding, and so may the error of one
/// that fails. So this has only which fields are at fault, or which webhook.
fn said_of_secret(status: &Status) -> String {
    let is_about_access = status.code == 403 && status.message.contains(" cannot ") && status.message.contains("User ");
    let is_about_namespace = status.details.as_ref().is_some_and(|details| details.kind == "namespaces");
    if !conflicts(status).is_empty() || is_about_namespace || (is_about_access && !status.message.contains("denied")) {
        return said(status);
    }
    let causes = status.details.iter().flat_map(|details| &details.causes).filter(|cause| !cause.field.is_empty());
    let fields: String = causes.map(|cause| format!(", {} at {}", cause.reason, cause.field)).collect();
    let failed = status.message.strip_prefix("Internal error occurred: failed calling webhook \"");
    let webhook = failed.and_then(|rest| rest.split_once('"'));
    let webhook = webhook.map(|(name, _)| format!(", failed calling webhook \"{name}\"")).unwrap_or_default();
    format!("status {}{fields}{webhook} (the server's message is withheld, as it may quote the Secret)", status.code)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn invalid(field: &str, message: &str) -> Status {
        let causes = json!([{"reason": "FieldValueInvalid", "field": field, "message": message}]);
        serde_json::from_value(json!({"code": 422, "message": message, "details": {"causes": causes}})).unwrap()
    }

    #[test]
    fn a_structure_that_the_server_quotes_back_is_left_out() {
        let echo = invalid("spec.template", r#"Invalid value: {"env":[{"value":"hunter2"}]}: field is immutable"#);
        assert_eq!(said(&echo), "spec.template: field is immutable");
        let plain = invalid("spec.replicas", "Invalid value: -1: must be at least 0");
        assert_eq!(said(&plain), "spec.replicas: Invalid value: -1: must be at least 0");
    }

    #[test]
    fn of_a_secret_only_the_field_is_told() {
        let told = said_of_secret(&invalid("data[key]", r#"Invalid value: "hunter2": too short"#));
        assert!(told.starts_with("status 422, FieldValueInvalid at data[key]") && !told.contains("hunter2"), "{told}");
    }
}
