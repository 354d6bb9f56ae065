//! Defines the names and labels of a component's objects. They must equal the operator's for a running cluster to be
//! taken over.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::k8s::{self, Strings};
use crate::model::Step;

pub(super) const OWNER_LABEL: &str = "app.starrocks.ownerreference/name";
const LONGEST_JOB: usize = 52;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Fe,
    Be,
    Cn,
    Proxy,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Role::Fe => "fe",
            Role::Be => "be",
            Role::Cn => "cn",
            Role::Proxy => "fe-proxy",
        }
    }

    pub fn conf_file(self) -> &'static str {
        match self {
            Role::Fe => "fe.conf",
            Role::Be => "be.conf",
            Role::Cn => "cn.conf",
            Role::Proxy => "nginx.conf",
        }
    }

    /// BE and CN give up after a minute with no FE to join.
    pub fn step(self) -> Step {
        match self {
            Role::Fe => Step::named(1, "frontends"),
            Role::Be | Role::Cn | Role::Proxy => Step::named(2, "workers"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Names {
    /// The cluster's name, or a warehouse's with `-warehouse`.
    pub prefix: String,
    pub namespace: String,
    pub role: Role,
}

impl Names {
    pub fn new(prefix: &str, namespace: &str, role: Role) -> Names {
        Names { prefix: prefix.to_owned(), namespace: namespace.to_owned(), role }
    }

    pub fn workload(&self) -> String {
        [&self.prefix, "-", self.role.name()].concat()
    }

    /// The Service for clients.
    pub fn service(&self) -> String {
        self.workload() + "-service"
    }

    /// The headless Service, under which each pod registers.
    pub fn search(&self) -> String {
        self.workload() + "-search"
    }

    /// An object of a procedure.
    pub fn job(&self, what: &str) -> String {
        k8s::names::shortened(&format!("{}-{what}", self.prefix), LONGEST_JOB)
    }

    /// In a selector the owner is the workload, and on an object it is the cluster.
    pub fn selector(&self) -> Strings {
        labels(self.role.name(), &self.workload())
    }

    pub fn metadata(&self, name: &str) -> ObjectMeta {
        k8s::metadata(name, &self.namespace, labels(self.role.name(), &self.prefix))
    }

    /// `owner` is the custom resource's own name, for a warehouse too.
    pub fn autoscaler(&self, owner: &str) -> ObjectMeta {
        k8s::metadata(&(self.workload() + "-autoscaler"), &self.namespace, labels("autoscaler", owner))
    }
}

fn labels(component: &str, owner: &str) -> Strings {
    k8s::strings([("app.kubernetes.io/component", component), (OWNER_LABEL, owner)])
}
