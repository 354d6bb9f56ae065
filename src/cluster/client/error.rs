//! Says why work on a cluster ended, and whether trying again can help.

use std::fmt;

use kube::core::Status;

use super::refusal::{conflicts, is_transient, shortened};
use crate::diagnostic::{Code, Diagnostic, Severity, codes, visible};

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
    /// Another run has taken the set over.
    Lost,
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

    /// Fails with all of `errors`, if there are any.
    pub fn unless_none(errors: impl IntoIterator<Item = Error>) -> Result<(), Vec<Error>> {
        let errors = Vec::from_iter(errors);
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    pub fn stopped() -> Error {
        Error::new(Class::Stopped, codes::STOPPED, "stopped before the end", "run it again to continue from here")
    }

    /// Another writer got in between a read and a write.
    pub fn raced(message: String) -> Error {
        Error::new(Class::Retry, codes::CONFLICT, message, "run it again")
    }

    pub fn unreachable(why: &str) -> Error {
        let message = format!("cannot reach the API server: {why}");
        Error::new(Class::Retry, codes::UNREACHABLE, message, "check `--kubeconfig` and `--context`, and run it again")
    }

    pub fn unserved(api_version: &str, kind: &str) -> Error {
        let message = format!("the cluster does not serve {} in {}", visible(kind), visible(api_version));
        let hint = "install its CRD; or, to leave out optional objects, add \
                    `--api-versions \"$(kubectl api-versions | paste -sd, -)\"`";
        Error::new(Class::Unserved, codes::NOT_SERVED, message, hint)
    }

    /// The server's "no" to `attempt`, which reads like "list Secrets". `why` is the server's message, or less.
    pub fn answered(attempt: &str, status: &Status, why: &str) -> Error {
        let message = format!("cannot {attempt}: {}", shortened(why));
        match status.code {
            401 => Error::new(Class::Retry, codes::KUBECONFIG, message, "log in again, or name another `--context`"),
            403 => Error::refused(codes::REJECTED, message, "check the account's RBAC, and the namespace's quotas"),
            409 if !conflicts(status).is_empty() => {
                Error::refused(codes::CONFLICT, message, "to take these fields over, add `--force-conflicts`")
            }
            409 | 410 => Error::raced(message),
            _ if is_transient(status) => Error::new(Class::Retry, codes::UNREACHABLE, message, "run it again"),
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

impl From<Error> for Vec<Error> {
    fn from(error: Error) -> Vec<Error> {
        vec![error]
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic.fmt(out)
    }
}

impl std::error::Error for Error {}
