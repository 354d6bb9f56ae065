//! Builds the disruption budget, the NetworkPolicy and the monitor of one group of pods.

use k8s_openapi::api::networking::v1::{
    NetworkPolicy, NetworkPolicyIngressRule, NetworkPolicyPeer, NetworkPolicyPort, NetworkPolicySpec,
};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::diagnostic::{codes, quoted};
use crate::input::{Document, Path, Place, decode};
use crate::k8s::custom::monitoring::{Endpoint, ServiceMonitor, ServiceMonitorSpec};
use crate::k8s::names::shortened;
use crate::k8s::{self, Resource, list, selector, selector_of_any, service, strings, text, words};
use crate::model::annotations::{PROCEDURE, SKIP_HARDENING};
use crate::model::hardening::{Group, Metrics, Workload};
use crate::model::{Context, Object, Step};

/// A Service's limit.
const LONGEST_NAME: usize = 63;
/// It is on a Service that is made for a monitor to find.
const METRICS_LABEL: &str = "offprint.dev/metrics";

pub(super) struct Guards<'g, 'a, 'r> {
    pub cx: &'g mut Context<'a, 'r>,
    pub group: &'g Group,
    /// The group's first.
    pub workload: &'g Workload<'g>,
    pub at: Place<'a>,
    pub added: &'g mut Vec<Object<'a>>,
}

impl Guards<'_, '_, '_> {
    fn metadata(&self, name: &str) -> ObjectMeta {
        ObjectMeta { labels: None, ..k8s::metadata(name, &self.cx.document.namespace, strings([])) }
    }

    fn add(&mut self, resource: impl Into<Resource>) {
        self.added.push(Object::new(resource, Step::Config, self.at));
    }

    /// Kubernetes evicts no pod that two budgets select, so one that is there already stands.
    pub fn add_budget(&mut self, beside: &[Object<'_>]) {
        let generated = beside.iter().filter_map(|object| match &object.resource {
            Resource::PodDisruptionBudget(budget) => budget.spec.as_ref()?.selector.clone(),
            _ => None,
        });
        let given = self.cx.input.in_namespace("policy", "PodDisruptionBudget", &self.cx.document.namespace);
        let of_given = |budget: &Document| decode(budget.root.at(&["spec", "selector"])?, &Path::ROOT).value;
        if generated.chain(given.iter().filter_map(of_given)).any(|it| k8s::selects(&it, self.workload.labels)) {
            return;
        }
        let spec = PodDisruptionBudgetSpec {
            max_unavailable: Some(IntOrString::Int(1)),
            selector: Some(selector(self.group.selector.clone())),
            ..PodDisruptionBudgetSpec::default()
        };
        self.add(PodDisruptionBudget { metadata: self.metadata(&self.group.name), spec: Some(spec), status: None });
    }

    /// It limits only what comes in: what a database calls, such as S3 or LDAP, is in no spec.
    pub fn add_network_policy(&mut self, peers: Vec<LabelSelector>) {
        if self.workload.pod.host_network == Some(true) {
            let message =
                format!("{} is on the host's network, where NetworkPolicies do not apply", quoted(self.workload.name));
            let hint = format!("annotate the resource with `{SKIP_HARDENING}: network-policies`");
            return self.cx.flag(codes::CANNOT_HARDEN, self.at, message, hint);
        }
        let peers = peers.into_iter().chain([selector_of_any(PROCEDURE, &[])]);
        let peers = peers.map(|pods| NetworkPolicyPeer { pod_selector: Some(pods), ..NetworkPolicyPeer::default() });
        let mut rules = vec![NetworkPolicyIngressRule { from: list(peers), ports: None }];
        let scraped = match &self.group.metrics {
            Metrics::At { port, .. } => Some(IntOrString::Int(*port)),
            Metrics::Monitored(port) => Some(port.clone()),
            Metrics::None | Metrics::Off(_) => None,
        };
        match &self.group.client_ports {
            None => rules.push(NetworkPolicyIngressRule::default()),
            Some(open) => {
                let ports = open
                    .iter()
                    .cloned()
                    .chain(scraped.filter(|port| !open.contains(port)))
                    .map(|port| NetworkPolicyPort { port: Some(port), protocol: text("TCP"), end_port: None });
                rules.extend(list(ports).map(|ports| NetworkPolicyIngressRule { from: None, ports: Some(ports) }));
            }
        }
        let spec = NetworkPolicySpec {
            egress: None,
            ingress: Some(rules),
            pod_selector: Some(selector(self.group.selector.clone())),
            policy_types: words(["Ingress"]),
        };
        self.add(NetworkPolicy { metadata: self.metadata(&self.group.name), spec: Some(spec) });
    }

    /// Each monitor has a Service of its own, which finds the whole group and nothing else.
    pub fn add_monitor(&mut self) {
        let (resource, at) = (self.cx.document.title(), self.cx.document.place().key("metadata").key("name"));
        let is_served = self.cx.options.serves_kind::<ServiceMonitor>();
        let mut warn = |why: &str, hint: &str| {
            self.cx.flag(codes::NOT_MONITORED, at, format!("{resource} gets no monitor: {why}"), hint)
        };
        let (port, path) = match &self.group.metrics {
            Metrics::None => return,
            _ if !is_served => return warn("the cluster lacks ServiceMonitors", "install the Prometheus Operator"),
            Metrics::Off(hint) => return warn("its metrics are off", hint),
            Metrics::Monitored(_) => return,
            Metrics::At { port, path } => (port, path),
        };
        let name = shortened(&format!("{}-metrics", self.group.name), LONGEST_NAME);
        let labels = strings([(METRICS_LABEL, &name)]);
        let endpoint = Endpoint { path: text(path), port: text("metrics"), ..Endpoint::default() };
        let spec =
            ServiceMonitorSpec { endpoints: vec![endpoint], selector: selector(labels.clone()), ..Default::default() };
        self.add(ServiceMonitor { spec, ..ServiceMonitor::new(self.metadata(&name)) });
        let metadata = ObjectMeta { labels: Some(labels), ..self.metadata(&name) };
        self.add(service::headless(metadata, self.group.selector.clone(), [service::port("metrics", *port)]));
    }
}
