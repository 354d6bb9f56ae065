//! Defines the names, labels and addresses of a component's objects. They must equal the operator's for a running
//! cluster to be taken over.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::input::limits;
use crate::k8s::{self, Strings};

/// The name or role of a group that adds nothing to its objects' names.
pub(super) const DEFAULT_GROUP: &str = "default";

pub(super) const SELECTOR_LABEL: &str = "yt_component";
pub(super) const CLUSTER_LABEL: &str = "ytsaurus.tech/cluster-name";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Component {
    BundleController,
    Chyt,
    /// The operator's own client, whose name some Jobs bear.
    Client,
    ControllerAgent,
    CypressProxy,
    DataNode,
    Discovery,
    ExecNode,
    HttpProxy,
    ImageHeater,
    KafkaProxy,
    Master,
    MasterCache,
    OffshoreDataGateway,
    QueryTracker,
    QueueAgent,
    RpcProxy,
    Scheduler,
    Spyt,
    Strawberry,
    TabletBalancer,
    TabletNode,
    TcpProxy,
    Timbertruck,
    Ui,
    YqlAgent,
}

/// What is fixed for a component. An empty name or a port of 0 is one that it does not have.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    /// As `updatePlan` spells it.
    pub type_name: &'static str,
    /// In labels after `yt-`, and in the names of config and log files.
    pub kebab: &'static str,
    pub workload: &'static str,
    pub service: &'static str,
    pub rpc_port: i32,
    pub monitoring_port: i32,
}

impl Component {
    pub fn traits(self) -> Traits {
        use Component::*;
        let (type_name, kebab, workload, service, rpc_port, monitoring_port) = match self {
            BundleController => ("BundleController", "bundle-controller", "bc", "bundle-controllers", 9025, 10025),
            Chyt => ("CHYT", "chyt", "", "", 0, 0),
            Client => ("YtsaurusClient", "client", "", "", 0, 0),
            ControllerAgent => ("ControllerAgent", "controller-agent", "ca", "controller-agents", 9014, 10014),
            CypressProxy => ("CypressProxy", "cypress-proxy", "cyp", "cypress-proxies", 9031, 10031),
            DataNode => ("DataNode", "data-node", "dnd", "data-nodes", 9012, 10012),
            Discovery => ("Discovery", "discovery", "ds", "discovery", 9020, 10020),
            ExecNode => ("ExecNode", "exec-node", "end", "exec-nodes", 9029, 10029),
            HttpProxy => ("HttpProxy", "http-proxy", "hp", "http-proxies", 9016, 10016),
            ImageHeater => ("ImageHeater", "image-heater", "ih", "", 0, 0),
            KafkaProxy => ("KafkaProxy", "kafka-proxy", "kp", "kafka-proxies", 9033, 10033),
            Master => ("Master", "master", "ms", "masters", 9010, 10010),
            MasterCache => ("MasterCache", "master-cache", "msc", "master-caches", 9018, 10018),
            OffshoreDataGateway => {
                ("OffshoreDataGateway", "offshore-data-gateway", "odg", "offshore-data-gateways", 9032, 10032)
            }
            QueryTracker => ("QueryTracker", "query-tracker", "qt", "query-trackers", 9028, 10028),
            QueueAgent => ("QueueAgent", "queue-agent", "qa", "queue-agents", 9030, 10030),
            RpcProxy => ("RpcProxy", "rpc-proxy", "rp", "rpc-proxies", 9013, 10013),
            Scheduler => ("Scheduler", "scheduler", "sch", "schedulers", 9011, 10011),
            Spyt => ("SPYT", "spyt", "", "", 0, 0),
            Strawberry => ("StrawberryController", "strawberry-controller", "strawberry", "strawberry", 0, 0),
            TabletBalancer => ("TabletBalancer", "tablet-balancer", "tb", "tablet-balancers", 9024, 10024),
            TabletNode => ("TabletNode", "tablet-node", "tnd", "tablet-nodes", 9022, 10022),
            TcpProxy => ("TcpProxy", "tcp-proxy", "tp", "tcp-proxies", 0, 10017),
            Timbertruck => ("Timbertruck", "timbertruck", "tt", "timbertrucks", 0, 0),
            Ui => ("UI", "ui", "ui", "", 0, 0),
            YqlAgent => ("YqlAgent", "yql-agent", "yqla", "yql-agents", 9019, 10019),
        };
        Traits { type_name, kebab, workload, service, rpc_port, monitoring_port }
    }
}

/// What all the names of one custom resource start from.
#[derive(Clone, Copy)]
pub(super) struct Naming<'s> {
    pub namespace: &'s str,
    /// The name of the Ytsaurus or RemoteYtsaurus.
    pub cluster: &'s str,
    /// The name of the resource being rendered.
    pub resource: &'s str,
    pub domain: &'s str,
    /// For every object, and not for pods alone.
    pub annotations: &'s Strings,
    pub is_short: bool,
}

impl<'s> Naming<'s> {
    /// `group` is a node group's name, a proxy's role, a secondary cell's tag, or empty.
    pub fn of(self, component: Component, group: &str) -> Names<'s> {
        Names { base: self, component, group: if group == DEFAULT_GROUP { String::new() } else { group.to_owned() } }
    }
}

#[derive(Clone)]
pub(super) struct Names<'s> {
    pub base: Naming<'s>,
    pub component: Component,
    /// Empty for the default group.
    pub group: String,
}

impl Names<'_> {
    /// `NAME[-GROUP]`
    pub fn grouped(&self, name: &str) -> String {
        if self.group.is_empty() { name.to_owned() } else { format!("{name}-{}", self.group) }
    }

    /// `NAME[-GROUP]INFIX[-RESOURCE]`
    pub fn qualified(&self, name: &str, infix: &str) -> String {
        let name = self.grouped(name) + infix;
        if self.base.is_short { name } else { format!("{name}-{}", self.base.resource) }
    }

    /// `yt-data-node-ssd`: what the names of ConfigMaps, Secrets and Jobs start with.
    pub fn label(&self) -> String {
        self.grouped(&["yt-", self.component.traits().kebab].concat())
    }

    /// The StatefulSet, or an image heater's DaemonSet.
    pub fn workload(&self) -> String {
        self.qualified(self.component.traits().workload, "")
    }

    /// The headless Service.
    pub fn service(&self) -> String {
        self.qualified(self.component.traits().service, "")
    }

    pub fn balancer(&self) -> String {
        self.qualified(self.component.traits().service, "-lb")
    }

    pub fn config_map(&self) -> String {
        self.label() + "-config"
    }

    pub fn sidecar_config_map(&self, sidecar: &str) -> String {
        format!("{}-{sidecar}-config", self.label())
    }

    pub fn secret(&self) -> String {
        self.label() + "-secret"
    }

    pub fn sidecar_secret(&self, sidecar: &str) -> String {
        format!("{}-{sidecar}-secret", self.label())
    }

    /// Without the hash, which a later pass adds. Its ConfigMap adds `-config`.
    pub fn job(&self, name: &str) -> String {
        format!("{}-init-job-{name}", self.label())
    }

    /// The server's own config file.
    pub fn config_file(&self) -> String {
        format!("ytserver-{}.yson", self.component.traits().kebab)
    }

    pub fn timbertruck_file(&self) -> String {
        self.label() + "-timbertruck.yaml"
    }

    /// The full DNS name of one of the namespace's Services.
    pub fn host_of(&self, service: &str) -> String {
        format!("{service}.{}.svc.{}", self.base.namespace, self.base.domain)
    }

    pub fn pod_host(&self, index: i32) -> String {
        format!("{}-{index}.{}", self.workload(), self.host_of(&self.service()))
    }

    /// `HOST:PORT` of each pod's RPC port. A count over the limit is reported elsewhere, and cut here.
    pub fn pod_addresses(&self, count: i32) -> Vec<String> {
        let port = self.component.traits().rpc_port;
        (0..count.min(MOST_MEMBERS)).map(|index| format!("{}:{port}", self.pod_host(index))).collect()
    }

    pub fn selector(&self) -> Strings {
        k8s::strings([(SELECTOR_LABEL, &format!("{}-{}", self.base.resource, self.label()))])
    }

    pub fn labels(&self) -> Strings {
        self.labels_with("")
    }

    /// The labels of a Job's pods. The Job itself has [`Names::labels`].
    pub fn job_pod_labels(&self) -> Strings {
        self.labels_with("-init-job")
    }

    fn labels_with(&self, suffix: &str) -> Strings {
        let label = self.label();
        let own = [self.base.resource, "-", &label, suffix].concat();
        let labels = [
            ("app.kubernetes.io/component", label),
            ("app.kubernetes.io/managed-by", "ytsaurus-k8s-operator".to_owned()),
            ("app.kubernetes.io/name", ["yt-", self.component.traits().kebab, suffix].concat()),
            ("app.kubernetes.io/part-of", ["yt-", self.base.cluster].concat()),
            (SELECTOR_LABEL, own),
            (CLUSTER_LABEL, self.base.cluster.to_owned()),
        ];
        Strings::from(labels.map(|(key, value)| (key.to_owned(), value)))
    }

    pub fn annotations(&self) -> Option<Strings> {
        Some(self.base.annotations).filter(|all| !all.is_empty()).cloned()
    }

    pub fn metadata(&self, name: &str) -> ObjectMeta {
        ObjectMeta { annotations: self.annotations(), ..k8s::metadata(name, self.base.namespace, self.labels()) }
    }
}

pub(super) const KAFKA_PORT: i32 = 9034;
/// An RPC proxy's port for the cluster, when its usual one is kept for clients.
pub(super) const INTERNAL_RPC_PORT: i32 = 9023;

/// Where a Secret holds the token of one of the cluster's own users.
pub(super) const TOKEN_KEY: &str = "YT_TOKEN";
pub(super) const TIMBERTRUCK_SECRET: &str = "robot-timbertruck-secret";
pub(super) const UPLOADER_SECRET: &str = "robot-hydra-persistence-uploader-secret";

/// The most pods of a component whose addresses stand one by one in configs.
pub(super) const MOST_MEMBERS: i32 = limits::MEMBERS as i32;

/// The operator draws the ID from a fixed seed, and writes the tag and the type of a master cell into it.
pub(super) fn cell_id(tag: u16) -> String {
    const MASTER_CELL: u32 = 601;
    format!("65726e65-ad6b7562-{:x}-79747361", u32::from(tag) << 16 | MASTER_CELL)
}
