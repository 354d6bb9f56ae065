//! Lets a system say what `render/hardening/` needs to know of it: its users, groups, ports and metrics.

use k8s_openapi::api::core::v1::{PodSpec, Service, ServicePort};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::Document;
use crate::k8s::{Strings, items};

/// One part of `harden`.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Hardening {
    PodSecurity,
    DisruptionBudgets,
    NetworkPolicies,
    Monitors,
}

impl Hardening {
    pub const ALL: [Hardening; 4] =
        [Hardening::PodSecurity, Hardening::DisruptionBudgets, Hardening::NetworkPolicies, Hardening::Monitors];

    pub fn name(self) -> &'static str {
        match self {
            Hardening::PodSecurity => "pod-security",
            Hardening::DisruptionBudgets => "disruption-budgets",
            Hardening::NetworkPolicies => "network-policies",
            Hardening::Monitors => "monitors",
        }
    }
}

pub(crate) struct HardeningRules {
    /// Who a resource's pods run as, if they do not say.
    pub user: fn(&Document) -> User,
    /// Gives a pod what it lacks when it is not root. The second argument names its main container.
    pub prepare: fn(&mut PodSpec, &str),
    /// The pods of the namespace that may reach every port of a resource's servers, besides its procedures.
    /// They are not read from the spec: a member that has left it must still be reached while it is drained.
    pub peers: fn(&Document) -> Vec<LabelSelector>,
    /// `None` for a workload that is no server of the system.
    pub group: fn(&Workload<'_>) -> Option<Group>,
}

pub(crate) enum User {
    /// The user and the group of this number.
    Id(i64),
    OfImage,
    /// The image needs root, for this reason.
    Root(&'static str),
}

/// A generated StatefulSet or Deployment.
pub(crate) struct Workload<'w> {
    pub name: &'w str,
    pub pod: &'w PodSpec,
    /// Those of its pods.
    pub labels: &'w Strings,
    pub selector: &'w Strings,
    /// Those that select its pods.
    pub services: Vec<&'w Service>,
}

/// Pods of one role, of which only one may be evicted at a time. Several workloads may share one.
pub(crate) struct Group {
    pub name: String,
    pub selector: Strings,
    /// The ports that anyone may reach, or `None` for all.
    pub client_ports: Option<Vec<IntOrString>>,
    pub metrics: Metrics,
}

pub(crate) enum Metrics {
    None,
    /// Plain HTTP, with no login.
    At {
        port: i32,
        path: &'static str,
    },
    /// The system prints its own monitor, for this port.
    Monitored(IntOrString),
    /// This says how to turn them on.
    Off(&'static str),
}

impl Workload<'_> {
    /// Its own pods, closed to clients.
    pub fn alone(&self) -> Group {
        Group {
            name: self.name.to_owned(),
            selector: self.selector.clone(),
            client_ports: Some(Vec::new()),
            metrics: Metrics::None,
        }
    }

    /// It is empty for one that the pods lack.
    pub fn label(&self, key: &str) -> &str {
        self.labels.get(key).map_or("", String::as_str)
    }

    /// Selects the pods that agree with these on each of `keys`.
    pub fn labels_of(&self, keys: &[&str]) -> Strings {
        keys.iter().map(|&key| (key.to_owned(), self.label(key).to_owned())).collect()
    }

    /// The pods' ports behind the Services' ports of these names.
    pub fn behind(&self, names: &[&str]) -> Vec<IntOrString> {
        let ports = self.services.iter().flat_map(|service| service.spec.iter().flat_map(|spec| items(&spec.ports)));
        ports.filter(|port| names.contains(&port.name.as_deref().unwrap_or_default())).map(target).collect()
    }

    /// The metrics at `path`, behind the Services' port of one of these names.
    pub fn metrics(&self, names: &[&str], path: &'static str) -> Metrics {
        match self.behind(names).pop() {
            Some(IntOrString::Int(port)) => Metrics::At { port, path },
            _ => Metrics::None,
        }
    }

    /// Those of these names that a container declares.
    pub fn declared(&self, names: &[&str]) -> Vec<IntOrString> {
        let ports = self.pod.containers.iter().flat_map(|container| items(&container.ports));
        let named = ports.filter_map(|port| port.name.clone()).filter(|name| names.contains(&name.as_str()));
        named.map(IntOrString::String).collect()
    }
}

fn target(port: &ServicePort) -> IntOrString {
    port.target_port.clone().unwrap_or(IntOrString::Int(port.port))
}
