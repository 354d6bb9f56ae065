//! Settles a cluster's defaults, and reports its mistakes.

use k8s_openapi::api::core::v1::Toleration;

use super::codes;
use super::groups::{self, Group};
use super::logging::Logging;
use super::names::{CA_KEY, Names, Roles};
use super::policies::{self, Series};
use super::snapshots;
use super::spec::{ClusterSpec, ManagementState, NodeSettings, Redundancy};
use crate::diagnostic::{codes as shared, quoted};
use crate::input::{Document, Input, Place, Store};
use crate::k8s::custom::openshift::SecurityContextConstraints;
use crate::k8s::names::{Rule, SERVICE_NAME};
use crate::k8s::{Strings, items};
use crate::model::{Context, Options};

const MOST_MASTERS: u64 = 3;
const MOST_SHARDS: u64 = 5;
const IMAGE_USER: i64 = 1000;

pub(super) struct Cluster<'a> {
    pub names: Names<'a>,
    pub at: Place<'a>,
    pub options: &'a Options,
    pub is_on_openshift: bool,
    /// The custom resource's own.
    pub labels: Strings,
    pub logging: Logging,
    /// In the order of their waves.
    pub groups: Vec<Group<'a>>,
    pub masters: u64,
    pub data_nodes: u64,
    /// Of each shard, beside the primary.
    pub replicas: u64,
    /// Those of `nodeSpec`, for the pods that are no nodes.
    pub node_selector: Option<Strings>,
    pub tolerations: Option<Vec<Toleration>>,
    /// `None` without `indexManagement`.
    pub series: Option<Vec<Series<'a>>>,
    /// The CA's certificate, if the input has it in the clear.
    pub ca: Option<String>,
    pub snapshot_claim: Option<&'a str>,
}

impl<'a> Cluster<'a> {
    /// `None` if so much is wrong that the objects would only repeat it.
    pub fn resolve(cx: &mut Context<'a, '_>, spec: &ClusterSpec, at: Place<'a>) -> Option<Cluster<'a>> {
        let document = cx.document;
        let names = Names { cluster: &document.name, namespace: &document.namespace };
        refuse_unmanaged(cx, spec.management_state, at);
        let logging = Logging::resolve(cx);
        let longest_service = names.transport();
        if !(SERVICE_NAME.accepts)(names.cluster) || !(SERVICE_NAME.accepts)(&longest_service) {
            let message = format!("the name makes the Service {}, which is not valid", quoted(&longest_service));
            cx.flag(shared::INVALID_NAME, document.place().key("metadata").key("name"), message, SERVICE_NAME.hint);
            return None;
        }
        cx.no_effect(at.key("nodeSpec"), "image", "here", "use `--image elasticsearch=REF`");

        let none = NodeSettings::default();
        let common = spec.common.as_ref().map_or(&none, |common| &common.settings);
        let series =
            spec.index_management.as_ref().and_then(|it| policies::resolve(cx, names, it, at.key("indexManagement")));
        let groups = groups::resolve(cx, names, items(&spec.nodes), common, at)?;
        let count =
            |has: fn(Roles) -> bool| groups.iter().filter(|it| has(it.roles)).map(|it| u64::from(it.count)).sum();
        let (masters, data_nodes) = (count(|roles| roles.master), count(|roles| roles.data));
        let cluster = Cluster {
            names,
            at,
            options: cx.options,
            is_on_openshift: is_openshift(cx.options),
            labels: labels_of(document),
            logging,
            masters,
            data_nodes,
            replicas: match spec.redundancy_policy {
                Redundancy::Zero => 0,
                Redundancy::Single => 1,
                Redundancy::Multiple => data_nodes.saturating_sub(1) / 2,
                Redundancy::Full => data_nodes.saturating_sub(1),
            },
            node_selector: common.node_selector.clone(),
            tolerations: common.tolerations.clone(),
            series,
            ca: certificate_in(cx.input, names.namespace, names.cluster, CA_KEY),
            snapshot_claim: snapshots::claim(cx),
            groups,
        };
        cluster.check_counts(cx, spec.redundancy_policy);
        Some(cluster)
    }

    /// `discovery.zen.minimum_master_nodes`
    pub fn quorum(&self) -> u64 {
        self.masters / 2 + 1
    }

    /// The user and group of the Elasticsearch image, where the platform does not give each pod its own.
    pub fn fixed_user(&self) -> Option<i64> {
        (!self.is_on_openshift).then_some(IMAGE_USER)
    }

    /// Of each new index.
    pub fn shards(&self) -> u64 {
        self.data_nodes.min(MOST_SHARDS)
    }

    fn check_counts(&self, cx: &mut Context<'_, '_>, redundancy: Redundancy) {
        let nodes = self.at.key("nodes");
        if self.masters == 0 {
            let hint = "add `master` to the `roles` of a group with one or three nodes";
            cx.flag(codes::MASTER_COUNT, nodes, "no node has the role `master`", hint);
        } else if self.masters > MOST_MASTERS {
            let masters = self.groups.iter().filter(|group| group.roles.master && group.count > 0);
            let last = masters.map(|group| group.at.key("nodeCount")).max_by_key(|at| at.span).unwrap_or(nodes);
            let message = format!("{} nodes have the role `master`, and at most {MOST_MASTERS} may", self.masters);
            cx.flag(codes::MASTER_COUNT, last, message, "put the other nodes in a group without that role");
        }
        if self.data_nodes == 0 {
            cx.flag(codes::DATA_COUNT, nodes, "no node has the role `data`", "add `data` to the `roles` of a group");
        } else if self.data_nodes == 1 && redundancy != Redundancy::Zero {
            let message = "this `redundancyPolicy` needs two data nodes, and there is one";
            cx.flag(codes::DATA_COUNT, self.at.key("redundancyPolicy"), message, "add one, or use `ZeroRedundancy`");
        }
        if !cx.report.has_failed(cx.document) && !self.groups.iter().any(|group| group.roles.client && group.count > 0)
        {
            let message = "no node has the role `client`, so the Service is empty and no client can reach the cluster";
            cx.flag(codes::NO_CLIENT, nodes, message, "add a group with that role");
        }
    }
}

/// Every OpenShift has SecurityContextConstraints, and nothing else does.
pub(super) fn is_openshift(options: &Options) -> bool {
    options.serves_kind::<SecurityContextConstraints>()
}

pub(super) fn refuse_unmanaged(cx: &mut Context<'_, '_>, state: ManagementState, spec: Place<'_>) {
    if state == ManagementState::Unmanaged {
        cx.flag(
            codes::UNMANAGED,
            spec.key("managementState"),
            "`managementState: Unmanaged` is not supported, because empty output would get the objects deleted",
            "set `Managed` and move manual edits into `offprint.dev/patches`, or pause the sync instead",
        );
    }
}

/// A key of a given Secret, if it can be read and holds no private key, so that it may be printed.
pub(super) fn certificate_in(input: &Input, namespace: &str, secret: &str, key: &str) -> Option<String> {
    let data = input.data(Store::Secret, namespace, secret)?;
    let text = std::str::from_utf8(data.values.get(key)?).ok()?;
    (data.is_readable() && !text.is_empty() && !text.contains("PRIVATE KEY")).then(|| text.to_owned())
}

/// An annotation of the custom resource that is not blank, and its place.
pub(super) fn annotation<'a>(document: &'a Document, key: &str) -> Option<(&'a str, Place<'a>)> {
    let at = document.place().key("metadata").key("annotations").key(key);
    Some((at.node?.text().filter(|text| !text.trim().is_empty())?, at))
}

pub(super) fn checked<'a>(cx: &mut Context<'a, '_>, key: &str, rule: Rule) -> Option<&'a str> {
    let (value, at) = annotation(cx.document, key)?;
    if !(rule.accepts)(value) {
        cx.flag(shared::INVALID_VALUE, at, format!("`{key}` cannot be {}", quoted(value)), rule.hint);
        return None;
    }
    Some(value)
}

fn labels_of(document: &Document) -> Strings {
    let entries = document.root.entries_at(&["metadata", "labels"]).iter();
    entries.map(|entry| (entry.key.to_string(), entry.node.text().unwrap_or_default().to_owned())).collect()
}
