//! Builds the config of the `jobs` sidecar from `jobEnvironment.cri`: `containerd.toml`, or CRI-O's files.

use std::collections::BTreeMap;

use serde::Serialize;

use super::overrides::Override;
use super::{File, unless_empty};
use crate::formats::yson::{Format, Segment, Yson};
use crate::k8s::path;
use crate::model::Context;
use crate::systems::ytsaurus::codes;
use crate::systems::ytsaurus::paths;
use crate::systems::ytsaurus::server::Cri;
use crate::systems::ytsaurus::spec::CriService;

pub(super) const POLICY_FILE: &str = "policy.json";
pub(super) const SECCOMP_FILE: &str = "seccomp-privileged.json";

const NVIDIA: (&str, &str) = ("nvidia", "/usr/bin/nvidia-container-runtime");
const METAX: (&str, &str) = ("metax", "/usr/bin/mx-container-runtime");

pub(in super::super) fn cri(cri: &Cri<'_>) -> Vec<File> {
    match cri.service {
        CriService::Containerd => vec![File::new(paths::CONTAINERD_FILE, Format::Toml, &Containerd::of(cri))],
        CriService::Crio => vec![
            File::new(paths::CRIO_FILE, Format::Toml, &BTreeMap::from([("crio", Crio::of(cri))])),
            File::new(POLICY_FILE, Format::Json, &Policy { default: [Demand { r#type: "insecureAcceptAnything" }] }),
            File::new(SECCOMP_FILE, Format::Json, &Seccomp { default_action: "SCMP_ACT_ALLOW" }),
        ],
        CriService::None => Vec::new(),
    }
}

/// containerd starts without its CRI plugin if it is given both ways to name mirrors.
pub(super) fn check_mirrors(cx: &mut Context<'_, '_>, file: &File, source: Override<'_>) {
    let path = ["plugins", "io.containerd.grpc.v1.cri", "registry"];
    let Some(registry) = path.iter().try_fold(&file.value, |value, key| value.get(key)) else { return };
    let has_mirrors =
        matches!(registry.get("mirrors"), Some(Yson::Map(all)) if all.iter().any(|(_, it)| *it != Yson::Entity));
    if has_mirrors && registry.get("config_path").and_then(Yson::text).is_some_and(|path| !path.is_empty()) {
        let message = "leaves both `mirrors` and `config_path` set, which containerd refuses";
        let hint = "put the mirrors in that folder's `hosts.toml` files, or remove `registryConfigPath`";
        source.flag(cx, codes::DOUBTFUL_OVERRIDE, &path.map(|key| Segment::Key(key.to_owned())), message, hint);
    }
}

#[derive(Serialize)]
struct Containerd<'c> {
    version: i32,
    root: Option<&'c str>,
    grpc: Grpc,
    metrics: Option<Metrics>,
    plugins: Plugins<'c>,
}

#[derive(Serialize)]
struct Grpc {
    address: String,
    uid: i32,
    gid: i32,
}

#[derive(Serialize)]
struct Metrics {
    address: String,
}

#[derive(Serialize)]
struct Plugins<'c> {
    #[serde(rename = "io.containerd.grpc.v1.cri")]
    cri: Plugin<'c>,
}

#[derive(Serialize)]
struct Plugin<'c> {
    sandbox_image: Option<&'c str>,
    restrict_oom_score_adj: bool,
    image_pull_progress_timeout: &'static str,
    cni: Cni,
    containerd: Runtimes,
    registry: Registry<'c>,
}

#[derive(Serialize)]
struct Cni {
    conf_dir: &'static str,
    bin_dir: &'static str,
}

#[derive(Serialize)]
struct Registry<'c> {
    config_path: Option<&'c str>,
}

#[derive(Serialize)]
struct Runtimes {
    default_runtime_name: &'static str,
    runtimes: BTreeMap<&'static str, Runtime>,
}

#[derive(Serialize)]
struct Runtime {
    runtime_type: &'static str,
    sandbox_mode: &'static str,
    options: RuntimeOption,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
struct RuntimeOption {
    systemd_cgroup: Option<bool>,
    binary_name: Option<&'static str>,
}

impl<'c> Containerd<'c> {
    fn of(cri: &Cri<'c>) -> Containerd<'c> {
        let runtime = |systemd_cgroup, binary_name| Runtime {
            runtime_type: "io.containerd.runc.v2",
            sandbox_mode: "podsandbox",
            options: RuntimeOption { systemd_cgroup, binary_name },
        };
        let mut runtimes = BTreeMap::from([("runc", runtime(Some(false), None))]);
        let mut default_runtime_name = "runc";
        let wanted = cri
            .runtime
            .into_iter()
            .flat_map(|it| [it.nvidia.as_ref().and(Some(NVIDIA)), it.metax.as_ref().and(Some(METAX))]);
        for (name, binary) in wanted.flatten() {
            runtimes.insert(name, runtime(None, Some(binary)));
            default_runtime_name = name;
        }
        let plugin = Plugin {
            sandbox_image: cri.spec.sandbox_image.as_deref(),
            restrict_oom_score_adj: true,
            image_pull_progress_timeout: "5m0s",
            cni: Cni { conf_dir: "/etc/cni/net.d", bin_dir: "/usr/local/lib/cni" },
            containerd: Runtimes { default_runtime_name, runtimes },
            registry: Registry { config_path: cri.spec.registry_config_path.as_deref() },
        };
        Containerd {
            version: 2,
            root: cri.storage,
            grpc: Grpc { address: cri.socket(), uid: 0, gid: 0 },
            metrics: unless_empty(cri.monitoring_port).map(|port| Metrics { address: format!(":{port}") }),
            plugins: Plugins { cri: plugin },
        }
    }
}

#[derive(Serialize)]
struct Crio<'c> {
    root: Option<&'c str>,
    api: Api,
    image: Images<'c>,
    metrics: CrioMetrics,
    runtime: CrioRuntimes,
}

#[derive(Serialize)]
struct Api {
    listen: String,
}

#[derive(Serialize)]
struct Images<'c> {
    signature_policy: String,
    pause_image: Option<&'c str>,
    global_auth_file: Option<String>,
    pause_image_auth_file: Option<String>,
}

#[derive(Serialize)]
struct CrioMetrics {
    enable_metrics: Option<bool>,
    metrics_host: Option<&'static str>,
    metrics_port: Option<i32>,
}

#[derive(Serialize)]
struct CrioRuntimes {
    cgroup_manager: &'static str,
    conmon_cgroup: &'static str,
    default_runtime: &'static str,
    privileged_seccomp_profile: String,
    runtimes: BTreeMap<&'static str, CrioRuntime>,
}

#[derive(Serialize)]
struct CrioRuntime {
    runtime_type: &'static str,
    runtime_path: &'static str,
    allowed_annotations: [&'static str; 1],
    monitor_cgroup: &'static str,
    monitor_path: &'static str,
}

impl<'c> Crio<'c> {
    fn of(cri: &Cri<'c>) -> Crio<'c> {
        let runtime = |runtime_path| CrioRuntime {
            runtime_type: "oci",
            runtime_path,
            allowed_annotations: ["io.kubernetes.cri-o.ShmSize"],
            monitor_cgroup: "pod",
            monitor_path: "/usr/libexec/crio/conmon",
        };
        let nvidia = cri.runtime.and_then(|it| it.nvidia.as_ref()).and(Some(NVIDIA));
        let runtimes =
            [("runc", "/usr/libexec/crio/runc"), ("crun", "/usr/libexec/crio/crun")].into_iter().chain(nvidia);
        let logins =
            cri.spec.image_pull_secret.as_ref().map(|_| path::join(paths::PULL_SECRET, paths::PULL_SECRET_FILE));
        let port = unless_empty(cri.monitoring_port);
        Crio {
            root: cri.storage,
            api: Api { listen: cri.socket() },
            image: Images {
                signature_policy: path::join(paths::CRIO_CONFIG, POLICY_FILE),
                pause_image: cri.spec.sandbox_image.as_deref(),
                global_auth_file: logins.clone(),
                pause_image_auth_file: logins,
            },
            metrics: CrioMetrics {
                enable_metrics: port.and(Some(true)),
                metrics_host: port.and(Some("")),
                metrics_port: port,
            },
            runtime: CrioRuntimes {
                cgroup_manager: "cgroupfs",
                conmon_cgroup: "pod",
                default_runtime: nvidia.map_or("crun", |(name, _)| name),
                privileged_seccomp_profile: path::join(paths::CRIO_CONFIG, SECCOMP_FILE),
                runtimes: runtimes.map(|(name, path)| (name, runtime(path))).collect(),
            },
        }
    }
}

/// Which images CRI-O accepts.
#[derive(Serialize)]
struct Policy {
    default: [Demand; 1],
}

#[derive(Serialize)]
struct Demand {
    r#type: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Seccomp {
    default_action: &'static str,
}
