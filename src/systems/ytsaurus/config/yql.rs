//! Builds `ytserver-yql-agent.yson`, with the DQ engine.

use std::collections::BTreeMap;

use serde::Serialize;

use super::amounts::whole;
use super::common::Common;
use super::unless_empty;
use crate::formats::yson::Yson;
use crate::k8s::list;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::Server;
use crate::systems::ytsaurus::spec::{DqEngine, YqlAgentsSpec};

const USER: &str = "yql_agent";
const TOKEN: &str = "/var/run/secrets/yql-agent-secret/token";
const JOB_BINARY: &str = "/usr/bin/mrjob";
const UDF_FOLDER: &str = "/usr/lib/yql";

#[derive(Serialize)]
struct Config<'c> {
    user: &'static str,
    yql_agent: Agent<'c>,
}

#[derive(Serialize)]
struct Agent<'c> {
    yt_token_path: &'static str,
    yql_plugin_shared_library: &'static str,
    additional_system_libs: [Library; 2],
    gateway_config: Gateway<'c>,
    enable_dq: bool,
    dq_gateway_config: Option<DqGateway<'c>>,
    dq_manager_config: Option<DqManager<'c>>,
    // Older agents read these in place of `gateway_config`.
    mr_job_binary: &'static str,
    udf_directory: &'static str,
    additional_clusters: BTreeMap<&'c str, &'c str>,
    default_cluster: &'c str,
}

#[derive(Serialize)]
struct Library {
    file: &'static str,
}

#[derive(Serialize)]
struct Gateway<'c> {
    mr_job_bin: &'static str,
    mr_job_udfs_dir: &'static str,
    cluster_mapping: [Mapping<'c>; 1],
}

#[derive(Serialize)]
struct Mapping<'c> {
    name: &'c str,
    cluster: &'c str,
    default: bool,
}

#[derive(Serialize)]
struct DqGateway<'c> {
    default_settings: Option<Vec<Setting<'c>>>,
}

#[derive(Serialize)]
struct Setting<'c> {
    name: &'c str,
    value: &'c str,
}

#[derive(Serialize)]
struct DqManager<'c> {
    interconnect_port: i32,
    grpc_port: i32,
    use_ipv4: bool,
    yt_coordinator: Coordinator,
    yt_backends: [Backend<'c>; 1],
}

#[derive(Serialize)]
struct Coordinator {
    /// The proxy's address, whatever the key says.
    cluster_name: String,
    user: &'static str,
    token_file: &'static str,
}

#[derive(Serialize)]
struct Backend<'c> {
    cluster_name: &'c str,
    yt_proxy: String,
    user: &'static str,
    token_file: &'static str,
    vanilla_job_lite: &'static str,
    vanilla_job_file: [JobFile; 1],
    max_jobs: Option<i64>,
    jobs_per_operation: Option<i64>,
    worker_capacity: Option<i64>,
    pool: Option<&'c str>,
    pool_trees: Option<&'c [String]>,
    scheduling_tag_filter: Option<&'c str>,
    cpu_limit: Option<i64>,
    memory_limit: Option<i64>,
    cache_size: Option<i64>,
    use_tmp_fs: Option<bool>,
    upload_replication_factor: Option<i64>,
}

#[derive(Serialize)]
struct JobFile {
    name: &'static str,
    local_path: &'static str,
}

pub(super) fn agent(cluster: &Cluster<'_, '_>, server: &Server<'_, '_>, spec: &YqlAgentsSpec) -> Yson {
    let (name, address, dq) = (cluster.naming.cluster, cluster.http_proxy_headless_address(), spec.dq_engine.as_ref());
    let yql_agent = Agent {
        yt_token_path: TOKEN,
        yql_plugin_shared_library: "/usr/lib/yql/libyqlplugin.so",
        additional_system_libs: ["/usr/lib/yql/libiconv.so", "/usr/lib/yql/liblibidn-dynamic.so"]
            .map(|file| Library { file }),
        gateway_config: Gateway {
            mr_job_bin: JOB_BINARY,
            mr_job_udfs_dir: UDF_FOLDER,
            cluster_mapping: [Mapping { name, cluster: &address, default: true }],
        },
        enable_dq: dq.is_some(),
        dq_gateway_config: dq.map(|dq| DqGateway {
            default_settings: list(
                dq.gateway_default_settings.iter().map(|it| Setting { name: &it.name, value: &it.value }),
            ),
        }),
        dq_manager_config: dq.map(|dq| dq_manager(cluster, dq)),
        mr_job_binary: JOB_BINARY,
        udf_directory: UDF_FOLDER,
        additional_clusters: BTreeMap::from([(name, address.as_str())]),
        default_cluster: name,
    };
    Common::new(cluster, server).and(Config { user: USER, yql_agent })
}

fn dq_manager<'c>(cluster: &Cluster<'_, 'c>, dq: &'c DqEngine) -> DqManager<'c> {
    let set = |number: Option<i64>| number.and_then(unless_empty);
    let backend = Backend {
        cluster_name: cluster.naming.cluster,
        yt_proxy: cluster.http_proxy_address(),
        user: "yql_agent_exec",
        token_file: "/var/run/secrets/yql-agent-exec-secret/token",
        vanilla_job_lite: "/usr/bin/dq_vanilla_job.lite",
        vanilla_job_file: [JobFile { name: "dq_vanilla_job", local_path: "/usr/bin/dq_vanilla_job" }],
        max_jobs: set(dq.max_jobs),
        jobs_per_operation: set(dq.jobs_per_operation),
        worker_capacity: set(dq.worker_capacity),
        pool: unless_empty(&*dq.pool),
        pool_trees: unless_empty(&*dq.pool_trees),
        scheduling_tag_filter: unless_empty(&*dq.scheduling_tag_filter),
        cpu_limit: set(whole(&dq.cpu_limit)),
        memory_limit: set(whole(&dq.memory_limit)),
        cache_size: set(whole(&dq.cache_size)),
        use_tmp_fs: dq.use_tmpfs,
        upload_replication_factor: set(dq.upload_replication_factor.or(Some(cluster.data_node_count.min(10).into()))),
    };
    DqManager {
        interconnect_port: 9035,
        grpc_port: 9036,
        use_ipv4: cluster.common.use_ipv4 && !cluster.common.use_ipv6,
        yt_coordinator: Coordinator { cluster_name: cluster.http_proxy_address(), user: USER, token_file: TOKEN },
        yt_backends: [backend],
    }
}
