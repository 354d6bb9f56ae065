//! Applies `disasterRecovery`. While a restore runs there is one FE with the restore variables, and the operator leaves
//! BE and CN alone. The operator notes in `status` that a generation is done. Here FE notes that in its meta folder.

use k8s_openapi::api::core::v1::{ExecAction, Probe};

use super::codes;
use super::resolve::{Cluster, Server};
use super::spec::{ClusterSpec, Mount};
use crate::diagnostic::codes as shared;
use crate::input::{Node, Place, Value};
use crate::k8s::pod::{env, tcp_probe};
use crate::k8s::{given, items, strings, words};
use crate::model::{Context, Fact, Object, Rule};

pub(super) const SCRIPT: (&str, &str) = ("starrocks-restore", include_str!("../../../templates/starrocks/restore.sh"));
const START: &str = include_str!("../../../templates/starrocks/restore-start.sh");
const READY: &str = include_str!("../../../templates/starrocks/restore-ready.sh");

pub(super) enum Restore {
    /// The spec does not mention one.
    Never,
    /// One may start with the next commit, or is over.
    Possible,
    Running {
        generation: i64,
    },
}

impl Restore {
    pub fn resolve(cx: &mut Context<'_, '_>, spec: &ClusterSpec, cluster: &Cluster, at: Place<'_>) -> Restore {
        let Some(recovery) = &spec.disaster_recovery else { return Restore::Never };
        let (at, mounts_at) = (at.key("disasterRecovery"), at.key("starRocksFeSpec").key("configMaps"));
        let generation = recovery.generation.unwrap_or(0);
        if recovery.enabled != Some(true) {
            return Restore::Possible;
        }
        let is_over = is_done(cx.document.root.at(&["status", "disasterRecoveryStatus"]), generation);
        // Guessing that there is no restore would start FE with an empty catalog.
        if cluster.is_unknown && !is_over {
            let message = "a restore depends on `run_mode` in fe.conf, which is not in the input or is encrypted";
            let hint = "give its ConfigMap too, in the clear, or set `enabled: false`";
            cx.flag(shared::MISSING_REFERENCE, at.key("enabled"), message, hint);
            return Restore::Possible;
        }
        if !cluster.is_shared_data && !cluster.is_unknown {
            let hint = "a restore needs `run_mode = shared_data` in fe.conf";
            cx.no_effect(at, "enabled", "on a cluster that is not shared-data", hint);
            return Restore::Possible;
        }
        if is_over {
            let message = "only `status` says that this restore is over";
            cx.flag(
                codes::RESTORE,
                at.key("enabled"),
                message,
                "set `enabled: false`: without `status`, the restore would run again",
            );
            return Restore::Possible;
        }
        if !items(&spec.fe.server.config_maps).iter().any(may_hold_snapshot) {
            let hint = "add it to FE's `configMaps`, with `subPath: cluster_snapshot.yaml`";
            cx.flag(
                codes::NO_SNAPSHOT,
                mounts_at,
                "a restore needs `cluster_snapshot.yaml` in FE's `conf` folder",
                hint,
            );
        }
        let message = "this renders a restore: one FE that rebuilds its catalog, and no BE or CN";
        let hint = "sync without pruning, unless the last commit already had `disasterRecovery`; set `enabled: false` once FE is ready";
        cx.flag(codes::RESTORE, at.key("enabled"), message, hint);
        Restore::Running { generation }
    }

    /// Argo CD and Flux read a prune guard from the live object, so BE and CN must have theirs
    /// before the commit that leaves them out.
    pub fn apply(
        &self,
        fe: &mut Object<'_>,
        workers: &mut Vec<Object<'_>>,
        cluster: &Cluster,
        server: &Server<'_, '_>,
    ) {
        match *self {
            Restore::Never => {}
            Restore::Possible => workers.iter_mut().for_each(|object| object.guarded = true),
            Restore::Running { generation } => {
                let objects =
                    workers.drain(..).map(|object| format!("{}/{}", object.resource.kind(), object.resource.name()));
                fe.left_out = objects.collect();
                fe.facts.push(Fact::new(codes::RESTORING, Rule::Keeps { objects: fe.left_out.clone() }));
                let variables = strings([
                    ("FE", &cluster.fe.workload()),
                    ("FE_CLAIMS", &server.storage.data_claims()),
                    ("GENERATION", &generation.to_string()),
                    ("KEPT", &fe.left_out.join(" ")),
                ]);
                fe.facts.push(Fact::new(codes::RESTORING, Rule::Script { name: SCRIPT.0, variables }));
                restore_with(fe, generation, cluster.query_port, &server.conf.meta_dir(server.root));
            }
        }
    }
}

/// The operator's `ShouldEnterDisasterRecoveryMode`, turned round.
fn is_done(status: Option<&Node>, generation: i64) -> bool {
    let Some(status) = status else { return false };
    let observed = match status.get("observedGeneration").map(|node| &node.value) {
        Some(Value::Int(observed)) => *observed,
        _ => 0,
    };
    generation < observed || (generation == observed && status.text_at(&["phase"]) == Some("done"))
}

fn may_hold_snapshot(mount: &Mount) -> bool {
    given(&mount.sub_path).is_some_and(|key| key.contains("cluster_snapshot.yaml"))
        || ["fe/conf", "fe/conf/"].iter().any(|folder| mount.mount_path.ends_with(folder))
}

/// A restore can take any time, so nothing may kill it. FE opens its query port when it is through.
fn restore_with(fe: &mut Object<'_>, generation: i64, query_port: i32, meta_dir: &str) {
    if let Some(replicas) = fe.resource.replicas_mut() {
        *replicas = Some(1);
    }
    let Some(container) = fe.resource.pod_mut().and_then(|pod| pod.containers.first_mut()) else { return };
    container.liveness_probe = None;
    // It stays the operator's: the API server refuses another kind of handler on top of that.
    container.readiness_probe = Some(Probe { initial_delay_seconds: Some(5), ..tcp_probe(query_port) });
    // Neither script has a `$$` or a `$(NAME)`, which the kubelet would expand.
    let ready = words(["/bin/bash", "-c", READY, "restore-ready", &query_port.to_string()]);
    container.startup_probe = Some(Probe {
        exec: Some(ExecAction { command: ready }),
        failure_threshold: Some(i32::MAX),
        timeout_seconds: Some(30),
        ..Probe::default()
    });
    let start = ["/bin/bash", "-c", START, "restore-start"].map(str::to_owned);
    container.command.get_or_insert_default().splice(..0, start);
    let variables = [
        env("RESTORE_CLUSTER_GENERATION", &generation.to_string()),
        env("RESTORE_CLUSTER_SNAPSHOT", "true"),
        env("RESTORE_META_DIR", meta_dir),
    ];
    container.env.get_or_insert_default().extend(variables);
}
