//! Settles the defaults of what the four kinds have in common, and reports its mistakes.

use k8s_openapi::api::core::v1::EnvVar;

use super::files::{self, Files};
use super::names::{ACCOUNT, Role};
use super::spec::{Policy, ServerSpec};
use super::{annotations, env, image, implied, needs};
use crate::diagnostic::codes;
use crate::input::{Document, Place};
use crate::k8s::given;
use crate::k8s::names::{DNS_LABEL, LABEL_VALUE};
use crate::model::Context;

pub(super) const DEFAULT_REPLICAS: i32 = 3;

pub(super) struct Server<'a, 's> {
    pub role: Role,
    pub document: &'a Document,
    /// The spec's place.
    pub at: Place<'a>,
    pub spec: &'s ServerSpec,
    pub policy: Option<&'s Policy>,
    pub version: &'s str,
    pub image: String,
    pub replicas: i32,
    pub env: Vec<EnvVar>,
    pub has_probe: bool,
    /// The claim for uploaded files, if its pods mount one.
    pub files: Option<Files<'a>>,
}

impl<'a, 's> Server<'a, 's> {
    pub fn resolve(
        cx: &mut Context<'a, '_>,
        role: Role,
        spec: &'s ServerSpec,
        zookeeper: &Option<String>,
        policy: Option<&'s Policy>,
        at: Place<'a>,
    ) -> Server<'a, 's> {
        let version = given(&spec.version).unwrap_or(image::DEFAULT_VERSION);
        let repository = given(&spec.repository).unwrap_or(role.default_repository());
        let mut server = Server {
            role,
            document: cx.document,
            at,
            spec,
            policy,
            version,
            image: image::join(cx, repository, version, "repository", at.key("repository")),
            replicas: spec.replicas.unwrap_or(DEFAULT_REPLICAS),
            env: env::resolve(cx, role, &spec.datasource, zookeeper, policy, at),
            has_probe: annotations::has_probe(cx, role),
            files: files::resolve(cx, role),
        };
        server.env.extend(implied::variables(cx, &server));
        server.check(cx);
        server.warn_of_idle_fields(cx);
        needs::check(cx, &server);
        server
    }

    pub fn namespace(&self) -> &'a str {
        &self.document.namespace
    }

    pub fn policy_at(&self) -> Place<'a> {
        self.at.key(self.role.policy_key())
    }

    pub fn reads_database(&self) -> bool {
        self.role != Role::Worker || !image::is_from_3_2(self.version)
    }

    pub fn joins_registry(&self) -> bool {
        self.role.is_member() || (self.role == Role::Alert && image::is_from_3_2(self.version))
    }

    fn check(&self, cx: &mut Context<'_, '_>) {
        if !(1..=7).contains(&self.replicas) {
            let more = if self.role == Role::Worker { "; for more workers, set `hpa` in the DSMaster" } else { "" };
            let hint = format!("use a number from 1 to 7, as the CRD requires{more}");
            let message = format!("`replicas` cannot be {}", self.replicas);
            cx.flag(codes::INVALID_VALUE, self.at.key("replicas"), message, hint);
        }
        let version_at = self.at.key("version");
        if !image::is_tag(self.version) {
            let hint = "write a tag such as `3.2.2`; the image's name goes in `repository`";
            cx.flag(codes::INVALID_VALUE, version_at, "`version` is not the tag of an image", hint);
        } else if self.role.is_member() && !(LABEL_VALUE.accepts)(self.version) {
            let message = "`version` becomes the pod label `ds-version`, but is not a valid label value";
            let hint = format!("{}; to pin a digest, set the image in `offprint.dev/patches`", LABEL_VALUE.hint);
            cx.flag(codes::INVALID_VALUE, version_at, message, hint);
        }
        if self.role.is_member() && !(DNS_LABEL.accepts)(&self.document.name) {
            let message = format!(
                "the name of {} is used for its container, but is not a valid container name",
                self.document.title()
            );
            cx.flag(codes::INVALID_NAME, self.document.place().key("metadata").key("name"), message, DNS_LABEL.hint);
        }
    }

    fn warn_of_idle_fields(&self, cx: &mut Context<'_, '_>) {
        if self.spec.paused == Some(true) {
            let hint = "remove it; to pause changes, suspend the sync in Argo CD or Flux";
            cx.no_effect(self.at, "paused", "without an operator: the objects are printed as usual", hint);
        }
        if given(&self.spec.service_account) != Some(ACCOUNT) {
            let hint = format!("to change the account, add a ServiceAccount named `{ACCOUNT}` to the input");
            cx.no_effect(self.at, "service_account", &format!("here: every pod runs as `{ACCOUNT}`"), &hint);
        }
        if self.role.is_member() {
            let hint = "to set it, patch the StatefulSet with `offprint.dev/patches`";
            cx.no_effect(self.policy_at(), "securityContext", "here: the operator ignores it too", hint);
        } else {
            let because = format!("on a {}", self.role.kind());
            cx.no_effect(self.at, "log_pvc_name", &because, "remove it: only masters and workers mount a log claim");
        }
    }
}

/// The number in the field `key` of `parent`, which the operator reads only if it is above 0.
pub(super) fn above_zero(
    cx: &mut Context<'_, '_>,
    number: Option<i32>,
    parent: Place<'_>,
    key: &str,
    because: &str,
) -> Option<i32> {
    if number? <= 0 {
        cx.no_effect(parent, key, because, "remove it, or use a number above 0");
    }
    number.filter(|number| *number > 0)
}
