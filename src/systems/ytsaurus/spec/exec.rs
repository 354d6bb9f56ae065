//! Defines exec nodes, and the container runtime that their jobs run in.

use k8s_openapi::api::core::v1::{LocalObjectReference, ResourceRequirements};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Marker, NodesSpec, TextLogger, yes};

/// A group of nodes that run jobs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ExecNodesSpec {
    #[serde(rename = "...node")]
    #[schemars(flatten)]
    pub node: NodesSpec,
    /// More init containers for each pod, each as a string of YAML.
    #[serde(default)]
    pub init_containers: Vec<String>,
    /// More containers for each pod, each as a string of YAML.
    #[serde(default)]
    pub sidecars: Vec<String>,
    /// Whether containers that do not say are privileged. The `jobs` sidecar always is.
    #[serde(default = "yes")]
    pub privileged: bool,
    /// How the node learns of its GPUs.
    pub gpu_manager: Option<GpuManager>,
    /// The logs of the process that runs each job.
    #[serde(default)]
    pub job_proxy_loggers: Vec<TextLogger>,
    /// Where those logs go, and how long they stay.
    pub job_proxy_log_manager: Option<JobProxyLogManager>,
    /// Resources for jobs: the `jobs` sidecar's, or else added to the node's. Without them the sidecar has the node's limits.
    pub job_resources: Option<ResourceRequirements>,
    /// What jobs run in.
    pub job_environment: Option<JobEnvironment>,
}

/// How a node learns of its GPUs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GpuManager {
    /// `nvidia_smi`, `gpu_agent` or `nv_gpu_manager`.
    pub gpu_info_provider: Option<String>,
}

/// Where job proxies log.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct JobProxyLogManager {
    /// `per_job_directory` gives each job a folder in a `JobProxyLogs` location, and needs YTsaurus 26.1.
    pub mode: JobProxyLogMode,
    /// How long a finished job's logs stay.
    pub logs_storage_period_milliseconds: Option<i64>,
    /// How many folders are cleaned at once, from 1 to 8.
    pub directory_traversal_concurrency: Option<i64>,
    /// A folder for links to each job's logs.
    pub job_proxy_log_symlinks_path: Option<String>,
}

/// Whether jobs share their log files.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum JobProxyLogMode {
    #[default]
    Simple,
    PerJobDirectory,
}

/// What jobs run in.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct JobEnvironment {
    /// Whether the runtime has a sidecar of its own, as it does by default. If not, `entrypointWrapper` must start it.
    pub isolated: Option<bool>,
    /// The most jobs on one node: 5 for each CPU by default.
    pub user_slots: Option<i64>,
    /// Run jobs in containers. `{}` gives containerd with its defaults.
    pub cri: Option<CriSpec>,
    /// Give jobs their files as read-only mounts, and not as links.
    pub use_artifact_binds: Option<bool>,
    /// Run jobs as the node's own user.
    pub do_not_set_user_id: Option<bool>,
    /// A runtime for GPUs, in place of runc.
    pub runtime: Option<JobRuntime>,
}

/// The container runtime for jobs. Mirrors and snapshotters are set with `configOverrides`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CriSpec {
    /// Which runtime: containerd by default.
    pub cri_service: Option<CriService>,
    /// The port for the runtime's metrics: 10026 by default, and 0 for none.
    pub monitoring_port: Option<i32>,
    /// Words to put before the runtime's command: `tini --` by default.
    #[serde(default)]
    pub entrypoint_wrapper: Vec<String>,
    /// The pause image.
    pub sandbox_image: Option<String>,
    /// How long the node retries a call to the runtime.
    pub api_retry_timeout_seconds: Option<i32>,
    /// The runtime's namespace for jobs: `yt` by default.
    pub cri_namespace: Option<String>,
    /// The cgroup that jobs go under: `/yt` by default.
    pub base_cgroup: Option<String>,
    /// containerd's folder of `hosts.toml` files, which name mirrors.
    pub registry_config_path: Option<String>,
    /// The bytes to reserve for an image before its size is known.
    pub image_size_estimation: Option<i64>,
    /// How many times larger an image is once unpacked.
    pub image_compression_ratio_estimation: Option<i32>,
    /// Pull images tagged `latest` for each job.
    pub always_pull_latest_image: Option<bool>,
    /// Pull a cached image again after this long.
    pub image_pull_period_seconds: Option<i32>,
    /// A Docker config Secret that CRI-O pulls jobs' images with.
    pub image_pull_secret: Option<LocalObjectReference>,
}

/// A container runtime.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CriService {
    Containerd,
    Crio,
    None,
}

/// A runtime for GPUs.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct JobRuntime {
    /// NVIDIA's.
    pub nvidia: Option<Marker>,
    /// MetaX's, under containerd alone.
    pub metax: Option<Marker>,
}
