//! Defines object names, labels, ports, images and steps.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::spec::Role;
use crate::input::limits;
use crate::k8s::{Strings, metadata, strings};
use crate::model::{Options, Step};

pub(super) const REST_PORT: i32 = 9200;
pub(super) const TRANSPORT_PORT: i32 = 9300;
pub(super) const PROXY_PORT: i32 = 60000;
pub(super) const METRICS_PORT: i32 = 60001;

pub(super) const CLUSTER_LABEL: &str = "cluster-name";
pub(super) const NODE_LABEL: &str = "node-name";
pub(super) const DATA_LABEL: &str = "es-node-data";
pub(super) const CLIENT_LABEL: &str = "es-node-client";
pub(super) const MASTER_LABEL: &str = "es-node-master";

/// The key of the cluster's Secret that holds the CA's certificate.
pub(super) const CA_KEY: &str = "admin-ca";

/// An image that `--image` may replace.
pub(super) struct Image {
    pub name: &'static str,
    default: &'static str,
}

impl Image {
    pub fn of<'a>(&self, options: &'a Options) -> &'a str {
        options.images.get(self.name).map_or(self.default, String::as_str)
    }
}

pub(super) const ELASTICSEARCH_IMAGE: Image =
    Image { name: "elasticsearch", default: "quay.io/openshift-logging/elasticsearch6:6.8.1" };
pub(super) const PROXY_IMAGE: Image =
    Image { name: "elasticsearch-proxy", default: "quay.io/openshift-logging/elasticsearch-proxy:1.0" };
pub(super) const KIBANA_IMAGE: Image = Image { name: "kibana", default: "quay.io/openshift-logging/kibana6:6.8.1" };
pub(super) const CURATOR_IMAGE: Image = Image { name: "curator", default: "quay.io/openshift-logging/curator5:5.8.1" };
pub(super) const OAUTH_PROXY_IMAGE: Image = Image {
    name: "oauth-proxy",
    default: "image-registry.openshift-image-registry.svc:5000/openshift/oauth-proxy:v4.4",
};

/// Past the last wave that a node can have, so that the later steps are the same for every cluster.
pub(super) const SETUP_WAVE: i32 = limits::MEMBERS as i32 + 1;

pub(super) fn setup_step() -> Step {
    Step::named(SETUP_WAVE, "setup")
}

/// Kibana and the CronJobs.
pub(super) fn clients_step() -> Step {
    Step::named(SETUP_WAVE + 1, "clients")
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Roles {
    pub client: bool,
    pub data: bool,
    pub master: bool,
}

impl Roles {
    pub fn new(listed: &[Role]) -> Roles {
        let has = |role| listed.contains(&role);
        Roles { client: has(Role::Client), data: has(Role::Data), master: has(Role::Master) }
    }

    pub fn labelled(labels: &Strings) -> Roles {
        let has = |label: &str| labels.get(label).is_some_and(|value| value == "true");
        Roles { client: has(CLIENT_LABEL), data: has(DATA_LABEL), master: has(MASTER_LABEL) }
    }

    /// Each role's label, and whether the nodes have the role.
    pub fn labels(self) -> [(&'static str, bool); 3] {
        [(CLIENT_LABEL, self.client), (DATA_LABEL, self.data), (MASTER_LABEL, self.master)]
    }

    pub fn letters(self) -> String {
        let all = [('c', self.client), ('d', self.data), ('m', self.master)];
        all.into_iter().filter(|(_, has)| *has).map(|(letter, _)| letter).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    /// Also the name of its ConfigMap, Secret, ServiceAccount and client Service.
    pub cluster: &'a str,
    pub namespace: &'a str,
}

impl Names<'_> {
    /// `CLUSTER-suffix`
    pub fn with(self, suffix: &str) -> String {
        format!("{}-{suffix}", self.cluster)
    }

    /// The operator's Service for the transport port, whose name is in the nodes' certificate.
    pub fn transport(self) -> String {
        self.with("cluster")
    }

    /// The headless Service that nodes find and count the masters by.
    pub fn masters(self) -> String {
        self.with("masters")
    }

    /// The headless Service of the data nodes, which leads past the proxy.
    pub fn direct(self) -> String {
        self.with("direct")
    }

    /// A Service, its Secret, and the account that scrapes it with its Role and binding.
    pub fn metrics(self) -> String {
        self.with("metrics")
    }

    pub fn metrics_token(self) -> String {
        self.with("metrics-token")
    }

    pub fn ca_bundle(self) -> String {
        self.with("ca-bundle")
    }

    pub fn host(self, service: &str) -> String {
        format!("{service}.{}.svc", self.namespace)
    }

    /// A StatefulSet's name, or the start of those of a group's Deployments.
    pub fn group(self, roles: Roles, uuid: &str) -> String {
        self.with(&format!("{}-{uuid}", roles.letters()))
    }

    /// With no labels.
    pub fn metadata(self, name: &str) -> ObjectMeta {
        metadata(name, self.namespace, Strings::new())
    }

    pub fn node_selector(self, node: &str, roles: Roles) -> Strings {
        let mut labels = strings([(CLUSTER_LABEL, self.cluster), (NODE_LABEL, node)]);
        labels.extend(roles.labels().map(|(label, has)| (label.to_owned(), has.to_string())));
        labels
    }
}

/// For an object with no namespace.
pub(super) fn cluster_wide(name: &str, labels: Strings) -> ObjectMeta {
    ObjectMeta { namespace: None, ..metadata(name, "", labels) }
}
