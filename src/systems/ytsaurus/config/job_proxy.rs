//! Builds what an exec node hands to the proxy of each job: logging, certificates and its own address.

use serde::Serialize;

use super::connection::Connection;
use super::logging::{DEBUG, INFO, LogFiles, Logging, STDERR};
use super::proxies::Auth;
use super::tls::{Bus, Keyring, Pem};
use crate::k8s::list;
use crate::k8s::path;
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::resolve::Cluster;
use crate::systems::ytsaurus::server::{Cri, Server};
use crate::systems::ytsaurus::spec::{ExecNodesSpec, JobProxyLogMode, LocationType};

#[derive(Serialize)]
pub(super) struct JobProxy<'c> {
    pub job_proxy_authentication_manager: Auth<'c>,
    pub job_proxy_logging: ProxyLogging<'c>,
    pub forward_all_environment_variables: Option<bool>,
    environment_variables: Option<Vec<Variable>>,
    cluster_connection: Option<Connection<'c>>,
    supervisor_connection: Option<Supervisor<'c>>,
}

#[derive(Serialize)]
pub(super) struct ProxyLogging<'c> {
    mode: JobProxyLogMode,
    pub log_manager_template: Logging<'c>,
    /// Where versions before 24.2 look for the template.
    #[serde(flatten)]
    legacy: Logging<'c>,
}

#[derive(Serialize)]
struct Variable {
    name: String,
    value: Option<String>,
    file_name: Option<String>,
    /// Whether the user's process gets it too.
    export: bool,
}

impl Variable {
    fn for_user(name: &str, value: &str) -> Variable {
        Variable { name: name.to_owned(), value: Some(value.to_owned()), file_name: None, export: true }
    }

    /// The system's own certificates have no variable, and the operator lists them with an empty name.
    fn holding(pem: &Pem) -> Variable {
        let name = pem.environment_variable.clone().unwrap_or_default();
        Variable { name, value: None, file_name: Some(pem.file_name.clone()), export: false }
    }
}

#[derive(Serialize)]
struct Supervisor<'c> {
    address: String,
    #[serde(flatten)]
    bus: Bus<'c>,
}

fn mode(spec: &ExecNodesSpec) -> JobProxyLogMode {
    spec.job_proxy_log_manager.as_ref().map(|manager| manager.mode).unwrap_or_default()
}

impl<'c> JobProxy<'c> {
    pub fn of(cluster: &'c Cluster<'_, '_>, server: &Server<'_, 'c>, spec: &'c ExecNodesSpec) -> JobProxy<'c> {
        let standard = match mode(spec) {
            JobProxyLogMode::Simple => &[INFO, STDERR][..],
            JobProxyLogMode::PerJobDirectory => &[INFO, STDERR, DEBUG],
        };
        let logging = Logging::of_text(&spec.job_proxy_loggers, standard, LogFiles { folder: "", prefix: "job-proxy" });

        let mut variables = Vec::new();
        if cluster.common.ca_root_bundle.is_some() {
            let (folder, file) =
                (paths::CA_ROOT_BUNDLE, &path::join(paths::CA_ROOT_BUNDLE, paths::CA_ROOT_BUNDLE_FILE));
            let all = [("SSL_CERT_FILE", file.as_str()), ("SSL_CERT_DIR", folder), ("REQUESTS_CA_BUNDLE", file)];
            variables.extend(all.map(|(name, value)| Variable::for_user(name, value)));
        }
        let keyring = Keyring::mounted(cluster.common, server.transport).with_vault();
        let bus = keyring.client();
        variables.extend(
            bus.iter().flat_map(|it| [&it.ca, &it.cert_chain, &it.private_key]).flatten().map(Variable::holding),
        );

        let loopback = if cluster.common.use_ipv6 { "[::1]" } else { "127.0.0.1" };
        let address = format!("{loopback}:{}", server.names.component.traits().rpc_port);
        JobProxy {
            job_proxy_authentication_manager: Auth::new(None),
            job_proxy_logging: ProxyLogging {
                mode: mode(spec),
                log_manager_template: logging.clone(),
                legacy: logging,
            },
            forward_all_environment_variables: Cri::of(spec).map(|_| true),
            environment_variables: list(variables),
            cluster_connection: keyring.is_on().then(|| Connection::new(cluster, keyring)),
            supervisor_connection: bus.map(|bus| Supervisor { address, bus }),
        }
    }
}

#[derive(Serialize)]
pub(super) struct LogManager<'c> {
    directory: String,
    /// YTsaurus 26.1 reads these two, and earlier versions `directory`.
    locations: Option<Vec<Folder<'c>>>,
    job_proxy_log_symlinks_path: Option<&'c str>,
    sharding_key_length: i32,
    logs_storage_period: i64,
    directory_traversal_concurrency: i64,
    log_dump: LogDump,
}

#[derive(Serialize)]
struct Folder<'c> {
    path: &'c str,
}

#[derive(Serialize)]
struct LogDump {
    buffer_size: i64,
    log_writer_name: &'static str,
}

impl LogManager<'_> {
    pub fn of(spec: &ExecNodesSpec) -> LogManager<'_> {
        const WEEK: i64 = 7 * 24 * 60 * 60 * 1000;
        let (instance, given) = (&spec.node.instance, spec.job_proxy_log_manager.as_ref());
        let own = instance.locations_of(LocationType::JobProxyLogs).filter(|_| mode(spec) != JobProxyLogMode::Simple);
        let locations = list(own.map(|location| Folder { path: &location.path }));
        let logs = instance.first_location(LocationType::Logs).map_or("/var/log", |location| &location.path);
        let links = given.and_then(|it| it.job_proxy_log_symlinks_path.as_deref()).unwrap_or("/var/log/job-proxy-logs");
        LogManager {
            directory: locations.as_ref().map_or_else(|| format!("{logs}/job-proxy"), |all| all[0].path.to_owned()),
            job_proxy_log_symlinks_path: super::unless_empty(links).filter(|_| locations.is_some()),
            locations,
            sharding_key_length: 2,
            logs_storage_period: given.and_then(|it| it.logs_storage_period_milliseconds).unwrap_or(WEEK),
            directory_traversal_concurrency: given.and_then(|it| it.directory_traversal_concurrency).unwrap_or(4),
            log_dump: LogDump { buffer_size: 1 << 20, log_writer_name: "debug" },
        }
    }
}
