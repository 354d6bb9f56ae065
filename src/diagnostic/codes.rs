//! The stable names of diagnostics. Those here are shared by all systems; each system declares
//! its own with [`codes!`]. `docs/diagnostics.md` describes every one, and a test holds it to that.

/// What a code stands for, which decides whether `offprint.dev/allow` may accept it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    /// The input cannot be rendered.
    Error,
    /// The input renders, but probably not as its author meant.
    Warning,
    /// A change that can lose data or take a cluster down. Facts carry these.
    Danger,
}

impl Class {
    /// As the manual writes it.
    pub fn name(self) -> &'static str {
        match self {
            Class::Error => "error",
            Class::Warning => "warning",
            Class::Danger => "danger",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Code {
    pub name: &'static str,
    pub class: Class,
}

/// Declares a constant for each code, and `ALL` with the whole list.
macro_rules! codes {
    ($($constant:ident: $class:ident = $name:literal;)*) => {
        $(pub(crate) const $constant: $crate::diagnostic::Code = $crate::diagnostic::Code {
            name: $name,
            class: $crate::diagnostic::Class::$class,
        };)*
        pub(crate) const ALL: &[$crate::diagnostic::Code] = &[$($constant),*];
    };
}
pub(crate) use codes;

codes! {
    UNREADABLE: Error = "unreadable";
    ENCODING: Error = "encoding";
    SYNTAX: Error = "syntax";
    DUPLICATE_KEY: Error = "duplicate-key";
    LIMIT: Error = "limit";
    NO_OBJECTS: Error = "no-objects";
    NOT_AN_OBJECT: Error = "not-an-object";
    KUSTOMIZATION: Error = "kustomization";
    UNKNOWN_KIND: Error = "unknown-kind";
    WRONG_API_VERSION: Error = "wrong-api-version";
    ENCRYPTED: Error = "encrypted";
    UNKNOWN_FIELD: Error = "unknown-field";
    MISSING_FIELD: Error = "missing-field";
    WRONG_TYPE: Error = "wrong-type";
    INVALID_VALUE: Error = "invalid-value";
    INVALID_NAME: Error = "invalid-name";
    DUPLICATE: Error = "duplicate";
    DUPLICATE_OBJECT: Error = "duplicate-object";
    MISSING_REFERENCE: Error = "missing-reference";
    UNSUPPORTED: Error = "unsupported";
    UNKNOWN_ANNOTATION: Error = "unknown-annotation";
    UNKNOWN_CODE: Error = "unknown-code";
    INVALID_PATCH: Error = "invalid-patch";
    UNMATCHED_PATCH: Error = "unmatched-patch";
    INVALID_OPTION: Error = "invalid-option";
    GIT: Error = "git";
    CANNOT_MINT: Error = "cannot-mint";
    CANNOT_RENEW: Error = "cannot-renew";
    NO_RESOURCES: Error = "no-resources";
    UNWRITABLE: Error = "unwritable";
    FOREIGN_FILE: Error = "foreign-file";
    FLUX_RENAME: Error = "flux-rename";
    UNFINISHED_FILE: Error = "unfinished-file";
    KUBECONFIG: Error = "kubeconfig";
    UNREACHABLE: Error = "unreachable";
    REJECTED: Error = "rejected";
    CONFLICT: Error = "conflict";
    FOREIGN_OBJECT: Error = "foreign-object";
    NOT_SERVED: Error = "not-served";
    NOT_READY: Error = "not-ready";
    DANGEROUS_CHANGE: Error = "dangerous-change";
    LOST_SECRET: Error = "lost-secret";
    STOPPED: Error = "stopped";
    NOTHING_TO_ADOPT: Error = "nothing-to-adopt";
    UNKNOWN_MEMBER: Error = "unknown-member";
    CLAIM_UNMOUNTED: Error = "claim-unmounted";
    BEING_DELETED: Error = "being-deleted";

    EMPTY_FILE: Warning = "empty-file";
    AMBIGUOUS_MERGE: Warning = "ambiguous-merge";
    NO_EFFECT: Warning = "no-effect";
    DUPLICATE_ENV: Warning = "duplicate-env";
    MISSING_CONFIG_MAP: Warning = "missing-config-map";
    MISSING_SECRET: Warning = "missing-secret";
    MISSING_KEY: Warning = "missing-key";
    NO_REQUEST: Warning = "autoscaler-without-request";
    AUTOSCALER_TARGET: Warning = "autoscaler-target";
    UNSERVED_API: Warning = "unserved-api";
    FEATURE_GATE: Warning = "feature-gate";
    NODE_PORT_RANGE: Warning = "node-port-range";
    FLUX_APIS: Warning = "flux-apis";
    FLUX_DROPPED: Warning = "flux-dropped";
    FLUX_PATH: Warning = "flux-path";

    IMMUTABLE_FIELD: Danger = "immutable-field";
    DATA_REMOVED: Danger = "data-removed";
    CLAIMS_DELETED: Danger = "claims-deleted";
    REPLICAS_HANDOVER: Danger = "replicas-handover";
    OPERATOR_RUNNING: Danger = "operator-running";
    SECRET_REPLACED: Danger = "secret-replaced";
}
