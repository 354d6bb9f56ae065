//! Defines the four servers, and their names, labels and ports. None depends on what a resource is called.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::k8s::{self, Strings};
use crate::model::Step;

pub(super) const GROUP: &str = "ds.apache.dolphinscheduler.dev";

pub(super) const ACCOUNT: &str = "ds-service-account";
pub(super) const HEADLESS_SERVICE: &str = "ds-operator-service";
pub(super) const API_SERVICE: &str = "ds-api-service";
pub(super) const ALERT_SERVICE: &str = "ds-alert-service";

pub(super) const API_PORT: i32 = 12345;
pub(super) const ALERT_PORT: i32 = 50052;

/// The label by which the headless Service finds masters and workers.
pub(super) const MEMBER: (&str, &str) = ("service-name", "ds-service");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Master,
    Worker,
    Api,
    Alert,
}

impl Role {
    pub const fn kind(self) -> &'static str {
        match self {
            Role::Master => "DSMaster",
            Role::Worker => "DSWorker",
            Role::Api => "DSApi",
            Role::Alert => "DSAlert",
        }
    }

    /// The pods' `app` label, and the name of a StatefulSet.
    pub fn app(self) -> &'static str {
        match self {
            Role::Master => "ds-master",
            Role::Worker => "ds-worker",
            Role::Api => "ds-api",
            Role::Alert => "ds-alert",
        }
    }

    /// Masters and workers are reached one by one, under the names that they register.
    pub fn is_member(self) -> bool {
        matches!(self, Role::Master | Role::Worker)
    }

    /// The field of the spec that holds `envs`.
    pub fn policy_key(self) -> &'static str {
        if self.is_member() { "pod" } else { "deployment" }
    }

    /// The CRDs give DSApi and DSAlert the master's image, which serves neither of their ports.
    pub fn default_repository(self) -> &'static str {
        match self {
            Role::Master => "apache/dolphinscheduler-master",
            Role::Worker => "apache/dolphinscheduler-worker",
            Role::Api => "apache/dolphinscheduler-api",
            Role::Alert => "apache/dolphinscheduler-alert-server",
        }
    }

    /// The HTTP port, which opens last.
    pub fn readiness_port(self) -> i32 {
        match self {
            Role::Master => 5679,
            Role::Worker => 1235,
            Role::Api => API_PORT,
            Role::Alert => 50053,
        }
    }
}

pub(super) fn app_label(app: &str) -> Strings {
    k8s::strings([("app", app)])
}

/// For an object that is labelled with its own name.
pub(super) fn metadata(name: &str, namespace: &str) -> ObjectMeta {
    k8s::metadata(name, namespace, app_label(name))
}

pub(super) fn unlabelled(name: &str, namespace: &str) -> ObjectMeta {
    ObjectMeta { labels: None, ..metadata(name, namespace) }
}

pub(super) fn schema_step() -> Step {
    Step::named(1, "schema")
}

/// The servers find each other through the registry, and start in any order.
pub(super) fn servers_step() -> Step {
    Step::named(2, "servers")
}
