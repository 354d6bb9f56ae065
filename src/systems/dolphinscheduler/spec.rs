//! Defines the custom resources, in the operator's field names. The comments are the schema's descriptions.

use k8s_openapi::api::core::v1::{Affinity, EnvVar, PodSecurityContext, ResourceRequirements, Toleration};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::k8s::Strings;

/// DolphinScheduler's masters, which turn workflows into tasks. A namespace holds one DSMaster.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "DSMasterSpec")]
pub(super) struct MasterSpec {
    #[serde(rename = "...server")]
    #[schemars(flatten)]
    pub server: ServerSpec,
    /// The ZooKeeper servers, as `HOST:PORT` with commas between. It must be the same in every kind.
    pub zookeeper_connect: Option<String>,
    /// Settings for each master's pod.
    pub pod: Option<PodPolicy>,
    /// An autoscaler for the workers of this namespace, in place of the DSWorker's `replicas`. It does not scale the masters.
    pub hpa: Option<Autoscaling>,
}

/// DolphinScheduler's workers, which run the tasks. A namespace holds one DSWorker.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "DSWorkerSpec")]
pub(super) struct WorkerSpec {
    #[serde(rename = "...server")]
    #[schemars(flatten)]
    pub server: ServerSpec,
    /// The ZooKeeper servers, as `HOST:PORT` with commas between. It must be the same in every kind.
    pub zookeeper_connect: Option<String>,
    /// Settings for each worker's pod.
    pub pod: Option<PodPolicy>,
    /// A claim with programs that tasks need, such as Spark. Every worker mounts it read-only at `/opt/soft`.
    pub lib_pvc_name: Option<String>,
}

/// DolphinScheduler's API server, which also serves the web interface. A namespace holds one DSApi.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "DSApiSpec")]
pub(super) struct ApiSpec {
    #[serde(rename = "...server")]
    #[schemars(flatten)]
    pub server: ServerSpec,
    /// The ZooKeeper servers, as `HOST:PORT` with commas between. It must be the same in every kind.
    pub zookeeper_connect: Option<String>,
    /// Settings for the Deployment and its pods.
    pub deployment: Option<DeploymentPolicy>,
    /// Serves the API on this port of every node. Without it the Service is a LoadBalancer.
    pub node_port: Option<i32>,
}

/// DolphinScheduler's alert server, which sends notifications. A namespace holds one DSAlert.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "DSAlertSpec")]
pub(super) struct AlertSpec {
    #[serde(rename = "...server")]
    #[schemars(flatten)]
    pub server: ServerSpec,
    /// Settings for the Deployment and its pods.
    pub deployment: Option<DeploymentPolicy>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ServerSpec {
    /// The database that holds workflows and their runs. It must be the same in every kind.
    pub datasource: Datasource,
    /// The image's tag, `3.0.0-alpha` by default. It must be the same in every kind.
    pub version: Option<String>,
    /// The image, less its tag. The default is Apache's image for this server, on Docker Hub.
    pub repository: Option<String>,
    /// The number of pods, 3 by default.
    #[schemars(range(min = 1, max = 7))]
    pub replicas: Option<i32>,
    /// A claim for the logs of masters or workers, with a folder for each pod. Without it, logs go with the pod. It has no effect on DSApi and DSAlert.
    pub log_pvc_name: Option<String>,
    /// Has no effect: the objects are printed as usual.
    pub paused: Option<bool>,
    /// Has no effect: every pod runs as `ds-service-account`.
    pub service_account: Option<String>,
}

/// How to reach the database.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "DSDatasource")]
pub(super) struct Datasource {
    /// The JDBC driver's class: `org.postgresql.Driver` or `com.mysql.cj.jdbc.Driver`.
    pub drive_name: String,
    /// The JDBC URL, such as `jdbc:postgresql://postgres:5432/dolphinscheduler`.
    pub url: String,
    /// The database user.
    pub username: String,
    /// The password, which anyone who can read pods can see. Leave it as `""`, and name a Secret in the annotation `offprint.dev/password-secret`.
    pub password: String,
}

/// Settings for the pods of masters or workers.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "DSPodPolicy")]
pub(super) struct PodPolicy {
    #[serde(rename = "...common")]
    #[schemars(flatten)]
    pub common: Policy,
    /// More labels for the pods. They cannot replace `app`, `ds-version` or `service-name`.
    pub labels: Option<Strings>,
    /// Annotations for the pods.
    pub annotations: Option<Strings>,
    /// Labels that a node must have to run the pods.
    pub node_selector: Option<Strings>,
    /// Has no effect, as under the operator. `offprint.dev/patches` can set it.
    #[serde(rename = "securityContext")]
    _security_context: Option<PodSecurityContext>,
}

/// Settings for the Deployment of the API or alert server.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "DSDeploymentPolicy")]
pub(super) struct DeploymentPolicy {
    #[serde(rename = "...common")]
    #[schemars(flatten)]
    pub common: Policy,
    /// Labels for the Deployment itself, and not for its pods.
    pub labels: Option<Strings>,
    /// Annotations for the Deployment itself, and not for its pods.
    pub annotations: Option<Strings>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Policy {
    /// Which nodes the pods run on, and which pods they keep near or away from.
    pub affinity: Option<Affinity>,
    /// The taints that the pods accept.
    pub tolerations: Option<Vec<Toleration>>,
    /// The container's requests and limits.
    pub resources: Option<ResourceRequirements>,
    /// More variables for the container. One with the name of a built-in variable replaces it.
    pub envs: Option<Vec<EnvVar>>,
}

/// The bounds and targets of the workers' autoscaler. With no target, Kubernetes holds CPU at 80%.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "DSHpaPolicy")]
pub(super) struct Autoscaling {
    /// The fewest workers.
    #[schemars(range(min = 1))]
    pub min_replicas: i32,
    /// The most workers. It may be above the 7 that `replicas` allows.
    #[schemars(range(min = 1))]
    pub max_replicas: i32,
    /// The use of CPU to aim for, as a percentage of the workers' request.
    pub cpu_average_utilization: Option<i32>,
    /// The use of memory to aim for, as a percentage of the workers' request.
    pub mem_average_utilization: Option<i32>,
}
