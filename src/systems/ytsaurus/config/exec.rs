//! Builds `ytserver-exec-node.yson`.

use serde::Serialize;

use super::amounts::Share;
use super::common::Common;
use super::job_environment::SlotManager;
use super::job_proxy::{JobProxy, LogManager};
use super::logging::Logging;
use super::nodes::{Chunks, Limits, MemoryLimit, MemoryLimits, NoCache, Node};
use super::proxies::Auth;
use super::{six_decimals, unless_empty};
use crate::formats::yson::Yson;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Cri, Server};
use crate::systems::ytsaurus::spec::ExecNodesSpec;

#[derive(Serialize)]
struct ExecNode<'c> {
    #[serde(flatten)]
    node: Node<'c>,
    job_resource_manager: ResourceManager,
    exec_node: Jobs<'c>,
    data_node: Chunks<'c>,
    tablet_node: Tablets,
    caching_object_service: NoCache,
}

#[derive(Default, Serialize)]
struct Tablets {
    versioned_chunk_meta_cache: NoCache,
}

#[derive(Serialize)]
struct ResourceManager {
    resource_limits: Slots,
}

#[derive(Clone, Copy, Serialize)]
struct Slots {
    user_slots: i64,
}

#[derive(Serialize)]
struct Jobs<'c> {
    #[serde(flatten)]
    legacy: Legacy<'c>,
    slot_manager: SlotManager<'c>,
    gpu_manager: GpuManager<'c>,
    job_proxy: JobProxy<'c>,
    job_proxy_log_manager: LogManager<'c>,
}

/// The same settings again, where older versions of YTsaurus look for them.
#[derive(Serialize)]
struct Legacy<'c> {
    job_controller: JobController<'c>,
    job_proxy_authentication_manager: Auth<'c>,
    job_proxy_logging: Logging<'c>,
    do_not_set_user_id: Option<bool>,
    forward_all_environment_variables: Option<bool>,
    use_artifact_binds: Option<bool>,
}

#[derive(Serialize)]
struct JobController<'c> {
    resource_limits: Slots,
    gpu_manager: GpuManager<'c>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct GpuManager<'c> {
    gpu_info_source: GpuSource<'c>,
    gpu_flavor: Option<&'static str>,
    use_gpu_info_provider_for_device_discovery: Option<bool>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct GpuSource<'c> {
    r#type: Option<&'c str>,
    address: Option<&'static str>,
    service_name: Option<&'static str>,
}

impl GpuManager<'_> {
    /// The agent is used with a GPU runtime, unless another provider is named, and never without one.
    fn of(spec: &ExecNodesSpec) -> GpuManager<'_> {
        const AGENT: &str = "gpu_agent";
        let other = spec.gpu_manager.as_ref().and_then(|it| it.gpu_info_provider.as_deref()).filter(|it| *it != AGENT);
        let runtime = spec.job_environment.as_ref().and_then(|it| it.runtime.as_ref());
        match runtime.filter(|it| other.is_none() && (it.nvidia.is_some() || it.metax.is_some())) {
            Some(runtime) => GpuManager {
                gpu_info_source: GpuSource {
                    r#type: Some(AGENT),
                    address: Some("localhost:23105"),
                    service_name: Some("NYT.NGpuAgent.NProto.GpuAgent"),
                },
                gpu_flavor: runtime.nvidia.is_none().then_some("other"),
                use_gpu_info_provider_for_device_discovery: Some(true),
            },
            None => {
                let r#type = unless_empty(other.unwrap_or("nvidia_smi"));
                GpuManager { gpu_info_source: GpuSource { r#type, ..GpuSource::default() }, ..GpuManager::default() }
            }
        }
    }
}

/// With `jobResources` the node's own are set aside for it. Without, jobs may have them all.
fn limits(spec: &ExecNodesSpec) -> (Limits, Slots) {
    let own = |name| Share::given(&spec.node.instance.resources, name);
    let jobs = |name| spec.job_resources.as_ref().map(|resources| Share::given(resources, name));
    let total = |name| own(name) + jobs(name).unwrap_or_default();
    let (cpu, dedicated) = (total("cpu").cores(), jobs("cpu").map_or(0.0, |_| own("cpu").cores()));
    let limits = Limits {
        total_memory: unless_empty(total("memory").whole()),
        total_cpu: unless_empty(cpu).map(|cpu| six_decimals(cpu.into())),
        node_dedicated_cpu: six_decimals(dedicated.into()),
        memory_limits: jobs("memory")
            .map(|memory| MemoryLimits { user_jobs: MemoryLimit { r#type: "static", value: memory.whole() } }),
    };
    let given = spec.job_environment.as_ref().and_then(|it| it.user_slots);
    (limits, Slots { user_slots: given.unwrap_or((5.0 * (cpu - dedicated).max(1.0)) as i64) })
}

pub(super) fn exec(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &ExecNodesSpec) -> Yson {
    let ((limits, slots), gpu_manager) = (limits(spec), GpuManager::of(spec));
    let (slot_manager, job_proxy) =
        (SlotManager::of(cluster.common, server, spec), JobProxy::of(cluster, server, spec));
    let under_cri = Cri::of(spec).and(spec.job_environment.as_ref());
    let legacy = Legacy {
        job_controller: JobController { resource_limits: slots, gpu_manager },
        job_proxy_authentication_manager: job_proxy.job_proxy_authentication_manager.clone(),
        job_proxy_logging: job_proxy.job_proxy_logging.log_manager_template.clone(),
        do_not_set_user_id: slot_manager.do_not_set_user_id,
        forward_all_environment_variables: job_proxy.forward_all_environment_variables,
        use_artifact_binds: under_cri.map(|it| it.use_artifact_binds.unwrap_or(true)),
    };
    Common::new(cluster, server).and(ExecNode {
        node: Node::new("exec", 11029, &spec.node, limits),
        job_resource_manager: ResourceManager { resource_limits: slots },
        exec_node: Jobs { legacy, slot_manager, gpu_manager, job_proxy, job_proxy_log_manager: LogManager::of(spec) },
        data_node: Chunks::cached(cluster, &spec.node),
        tablet_node: Tablets::default(),
        caching_object_service: NoCache::default(),
    })
}
