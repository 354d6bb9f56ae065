//! Reads the API server's refusals, and keeps only the words that may be shown.

use kube::core::Status;
use kube::core::response::StatusCause;

use crate::diagnostic::visible;
use crate::k8s::Id;

/// A longer message of the server's is cut.
const LONGEST_MESSAGE: usize = 600;

pub(in crate::cluster) fn shortened(text: &str) -> String {
    let text = visible(text);
    text.char_indices().nth(LONGEST_MESSAGE).map_or(text.clone(), |(cut, _)| format!("{}...", &text[..cut]))
}

/// Whether the same request may well succeed in a moment. Server-side apply answers 500 to an
/// object that does not fit its schema.
pub(in crate::cluster) fn is_transient(status: &Status) -> bool {
    matches!(status.code, 408 | 429 | 500..) && !status.message.contains("failed to create typed patch object")
}

/// The fields that another manager holds with another value, such as `.spec.replicas`.
pub(in crate::cluster) fn conflicts(status: &Status) -> Vec<&StatusCause> {
    let causes = status.details.iter().flat_map(|details| &details.causes);
    causes.filter(|cause| cause.reason == "FieldManagerConflict").collect()
}

/// The server's words, less any structure that it quotes back: that can be a whole pod template.
pub(in crate::cluster) fn message(status: &Status) -> String {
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
pub(in crate::cluster) fn message_for(id: &Id, status: &Status) -> String {
    if id.is("", "Secret") { secret_message(status) } else { message(status) }
}

/// An admission webhook may quote any part of a Secret, in any encoding, and so may the error of one
/// that fails. So this has only which fields are at fault, or which webhook.
fn secret_message(status: &Status) -> String {
    let is_about_access = status.code == 403 && status.message.contains(" cannot ") && status.message.contains("User ");
    let is_about_namespace = status.details.as_ref().is_some_and(|details| details.kind == "namespaces");
    if !conflicts(status).is_empty() || is_about_namespace || (is_about_access && !status.message.contains("denied")) {
        return message(status);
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
        assert_eq!(message(&echo), "spec.template: field is immutable");
        let plain = invalid("spec.replicas", "Invalid value: -1: must be at least 0");
        assert_eq!(message(&plain), "spec.replicas: Invalid value: -1: must be at least 0");
    }

    #[test]
    fn of_a_secret_only_the_field_is_told() {
        let told = secret_message(&invalid("data[key]", r#"Invalid value: "hunter2": too short"#));
        assert!(told.starts_with("status 422, FieldValueInvalid at data[key]") && !told.contains("hunter2"), "{told}");
    }
}
