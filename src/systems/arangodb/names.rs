//! Defines the roles of members, and the names, labels and ports of a deployment's objects.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use sha1::{Digest, Sha1};

use super::spec::Mode;
use crate::k8s::{Strings, strings};
use crate::model::annotations::Annotation;

pub(super) const MEMBER_IDS: &str = "offprint.dev/member-ids";
pub(super) const VERSION: &str = "offprint.dev/arangodb-version";
pub(super) const UPGRADE_FROM: &str = "offprint.dev/arangodb-upgrade-from";
pub(super) const EDITION: &str = "offprint.dev/arangodb-edition";

pub(super) const EXPLAINED: &[Annotation] = &[
    Annotation::new(
        MEMBER_IDS,
        "ArangoDeployment",
        "Lists the members' IDs, such as `AGNT-t4kq9zmd,PRMR-y1fd6spo`. Use it to keep the operator's members, or to \
         choose which members stay when you lower `count`.",
    ),
    Annotation::new(
        VERSION,
        "ArangoDeployment",
        "Gives ArangoDB's version, for an image whose tag does not start with `X.Y` or `X.Y.Z`. Without it, offprint \
         assumes 3.12.0 for such an image.",
    ),
    Annotation::new(
        EDITION,
        "ArangoDeployment",
        "Gives the image's edition: `community` or `enterprise`. By default an image is `enterprise` if its version is \
         3.12.5 or later, or if the last part of its name contains that word.",
    ),
    Annotation::new(
        UPGRADE_FROM,
        "ArangoDeployment",
        "Gives the old version during an upgrade from a 3.12 before 3.12.4, so that coordinators restart before \
         DB-Servers. Remove it afterwards. See docs/systems/arangodb.md.",
    ),
];

pub(super) const OPERATOR_IMAGE: &str = "operator";
pub(super) const DEFAULT_OPERATOR_IMAGE: &str = "arangodb/kube-arangodb:1.4.4";
/// The operator's program, where `init-lifecycle` copies it to.
pub(super) const TOOL: &str = "/lifecycle/tools/arangodb_operator";

pub(super) const APP_LABEL: &str = "app";
pub(super) const ROLE_LABEL: &str = "role";
pub(super) const DEPLOYMENT_LABEL: &str = "arango_deployment";
pub(super) const EXPORTER_LABEL: &str = "arango_exporter";
pub(super) const MEMBER_LABEL: &str = "deployment.arangodb.com/member";
pub(super) const ACTIVE_LABEL: &str = "deployment.arangodb.com/active";

/// Each names a container and its port.
pub(super) const SERVER: &str = "server";
pub(super) const EXPORTER: &str = "exporter";
pub(super) const SERVER_PORT: u16 = 8529;
pub(super) const EXPORTER_PORT: u16 = 9101;

pub(super) const LONGEST_LABEL: usize = 63;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Agent,
    Single,
    DbServer,
    Coordinator,
}

impl Role {
    pub const ALL: [Role; 4] = [Role::Agent, Role::Single, Role::DbServer, Role::Coordinator];

    /// In the order in which they start. The last serves the clients.
    pub fn of(mode: Mode) -> &'static [Role] {
        match mode {
            Mode::Single => &[Role::Single],
            Mode::ActiveFailover => &[Role::Agent, Role::Single],
            Mode::Cluster => &[Role::Agent, Role::DbServer, Role::Coordinator],
        }
    }

    /// As in names and labels.
    pub fn name(self) -> &'static str {
        match self {
            Role::Agent => "agent",
            Role::Single => "single",
            Role::DbServer => "dbserver",
            Role::Coordinator => "coordinator",
        }
    }

    /// The group's key in the spec and in `status.members`.
    pub fn key(self) -> &'static str {
        match self {
            Role::Agent => "agents",
            Role::Single => "single",
            Role::DbServer => "dbservers",
            Role::Coordinator => "coordinators",
        }
    }

    /// What a member's ID has before its `-`.
    pub fn prefix(self) -> &'static str {
        match self {
            Role::Agent => "AGNT",
            Role::Single => "SNGL",
            Role::DbServer => "PRMR",
            Role::Coordinator => "CRDN",
        }
    }

    pub fn has_data(self) -> bool {
        self != Role::Coordinator
    }

    pub fn serves_clients(self) -> bool {
        matches!(self, Role::Single | Role::Coordinator)
    }
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Mode::Single => "Single",
            Mode::ActiveFailover => "ActiveFailover",
            Mode::Cluster => "Cluster",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub deployment: &'a str,
    pub namespace: &'a str,
}

impl Names<'_> {
    pub fn with(self, suffix: &str) -> String {
        format!("{}-{suffix}", self.deployment)
    }

    pub fn headless(self) -> String {
        self.with("int")
    }

    pub fn jwt_folder(self) -> String {
        self.with("jwt-folder")
    }

    /// A member's Deployment, Service and host name. `CreatePodHostName` cuts a long one to 62, not 63.
    pub fn member(self, role: Role, suffix: &str) -> String {
        let room = LONGEST_LABEL.saturating_sub(role.name().len() + suffix.len() + 2);
        let kept = if room > 1 && self.deployment.len() > room { room - 1 } else { self.deployment.len() };
        format!("{}-{}-{suffix}", self.deployment.get(..kept).unwrap_or(self.deployment), role.name())
    }

    /// What `Auto` stands for. `FixupResourceName` ends a long one in a hash.
    pub fn root_password(self) -> String {
        let name = self.with("root-password");
        if name.len() <= LONGEST_LABEL {
            name
        } else {
            format!("{name:.56}-{}", hex::encode(&Sha1::digest(&name)[..3]))
        }
    }

    pub fn service_host(self, service: &str) -> String {
        format!("{service}.{}.svc", self.namespace)
    }

    pub fn pod_host(self, member: &str) -> String {
        format!("{member}.{}-int.{}.svc", self.deployment, self.namespace)
    }

    pub fn labels(self) -> Strings {
        strings([(APP_LABEL, "arangodb"), (DEPLOYMENT_LABEL, self.deployment)])
    }

    pub fn role_labels(self, role: Role) -> Strings {
        let mut labels = self.labels();
        labels.insert(ROLE_LABEL.to_owned(), role.name().to_owned());
        labels
    }

    pub fn member_labels(self, role: Role, id: &str) -> Strings {
        let mut labels = self.role_labels(role);
        labels.insert(MEMBER_LABEL.to_owned(), id.to_owned());
        labels
    }

    pub fn exporter_labels(self) -> Strings {
        strings([(DEPLOYMENT_LABEL, self.deployment), (EXPORTER_LABEL, "yes")])
    }

    /// With no labels.
    pub fn metadata(self, name: String) -> ObjectMeta {
        ObjectMeta { name: Some(name), namespace: Some(self.namespace.to_owned()), ..ObjectMeta::default() }
    }
}

pub(super) fn keyfile(member: &str) -> String {
    format!("{member}-tls-keyfile")
}
