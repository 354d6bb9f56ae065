//! Reads a server's conf file, settles its volumes, and reports its mistakes.

use k8s_openapi::api::core::v1::{EnvVar, ServicePort};

use super::conf::{self, Conf};
use super::names::{Names, Role};
use super::services;
use super::spec::{AutoscalerVersion, Autoscaling, ServerSpec, WorkloadSpec};
use super::storage::Storage;
use crate::diagnostic::codes;
use crate::input::Place;
use crate::k8s::{given, items};
use crate::model::Context;

pub(super) const DEFAULT_ROOT: &str = "/opt/starrocks";

/// What the other components need to know of FE.
pub(super) struct Cluster {
    pub fe: Names,
    pub http_port: i32,
    pub query_port: i32,
    pub is_shared_data: bool,
    /// fe.conf cannot be read, so the above are defaults.
    pub is_unknown: bool,
}

impl Cluster {
    pub fn new(fe: &Names, conf: &Conf<'_>) -> Cluster {
        Cluster {
            fe: fe.clone(),
            http_port: conf.port(conf::HTTP),
            query_port: conf.port(conf::QUERY),
            is_shared_data: conf.is_shared_data(),
            is_unknown: conf.is_unknown,
        }
    }
}

/// FE, BE, CN or a warehouse. `'a` is the input's life, and `'s` the spec's.
pub(super) struct Server<'a, 's> {
    pub names: Names,
    pub at: Place<'a>,
    pub spec: &'s ServerSpec,
    pub image: &'s str,
    pub env: &'s [EnvVar],
    /// Where StarRocks is installed in the image.
    pub root: &'s str,
    pub conf: Conf<'a>,
    pub storage: Storage,
    pub service_ports: Vec<ServicePort>,
    pub autoscaling: Option<&'s Autoscaling>,
    /// The name that SQL knows a warehouse by.
    pub warehouse: Option<String>,
}

/// The operator takes the first variable of this name, in any case, and its literal value only.
pub(super) fn root(env: &Option<Vec<EnvVar>>) -> &str {
    let variable = items(env).iter().find(|variable| variable.name.eq_ignore_ascii_case("STARROCKS_ROOT"));
    variable.map_or(DEFAULT_ROOT, |variable| variable.value.as_deref().unwrap_or_default())
}

impl<'a, 's> Server<'a, 's> {
    pub fn resolve(
        cx: &mut Context<'a, '_>,
        names: Names,
        spec: &'s ServerSpec,
        env: &'s Option<Vec<EnvVar>>,
        at: Place<'a>,
    ) -> Server<'a, 's> {
        let role = names.role;
        let image = given(&spec.workload.image).unwrap_or_else(|| {
            let hint = format!("add one, such as `image: starrocks/{}-ubuntu:3.5.7`", role.name());
            cx.flag(
                codes::MISSING_FIELD,
                at.key("image"),
                format!("{} has no `image`", role.name().to_uppercase()),
                hint,
            );
            "unset"
        });
        let root = root(env);
        if !root.starts_with('/') {
            let message = "`STARROCKS_ROOT` must have an absolute path as its `value`";
            cx.flag(
                codes::INVALID_VALUE,
                at,
                message,
                "write the path itself: offprint needs it for the mounts, so `valueFrom` cannot work",
            );
        }
        check_workload(cx, &spec.workload, at);
        warn_of_idle_fields(cx, role, spec, at);
        let conf = Conf::read(cx, &names, spec, root, at);
        let storage = Storage::of_server(cx, role, spec, root, at);
        let service_ports = services::overridden(cx, services::server_ports(role, &conf), &spec.workload, at);
        Server {
            names,
            at,
            spec,
            image,
            env: items(env),
            root,
            conf,
            storage,
            service_ports,
            autoscaling: None,
            warehouse: None,
        }
    }

    /// The spec's own. Of two with one name, the last is kept.
    pub fn variable(&self, name: &str) -> Option<&'s EnvVar> {
        self.env.iter().rfind(|variable| variable.name == name)
    }

    pub fn with_autoscaler(self, cx: &mut Context<'a, '_>, autoscaling: Option<&'s Autoscaling>) -> Server<'a, 's> {
        if let Some(policy) = autoscaling {
            // The CRD defaults it to 1, so every export has that.
            if self.spec.workload.replicas != Some(1) {
                cx.no_effect(
                    self.at,
                    "replicas",
                    "beside `autoScalingPolicy`",
                    "remove it: the autoscaler starts from `minReplicas`",
                );
            }
            if policy.version == Some(AutoscalerVersion::V1) {
                cx.no_effect(
                    self.at.key("autoScalingPolicy"),
                    "hpaPolicy",
                    "under `version: v1`, which scales on CPU at 80%",
                    "set `version: v2`",
                );
            }
        }
        Server { autoscaling, ..self }
    }
}

/// What the checks on finished objects would not see, or would not trace to this line.
pub(super) fn check_workload(cx: &mut Context<'_, '_>, spec: &WorkloadSpec, at: Place<'_>) {
    for (key, number) in [
        ("replicas", spec.replicas),
        ("startupProbeFailureSeconds", spec.startup_probe_failure_seconds),
        ("livenessProbeFailureSeconds", spec.liveness_probe_failure_seconds),
        ("readinessProbeFailureSeconds", spec.readiness_probe_failure_seconds),
    ] {
        if number.is_some_and(|number| number < 0) {
            cx.flag(codes::INVALID_VALUE, at.key(key), format!("`{key}` cannot be negative"), "use 0 or more");
        }
    }
    if spec.service.as_ref().is_some_and(|service| given(&service.kind) != Some("LoadBalancer")) {
        cx.no_effect(
            at.key("service"),
            "loadBalancerIP",
            "unless `type` is `LoadBalancer`",
            "remove it, or set the type",
        );
    }
}

fn warn_of_idle_fields(cx: &mut Context<'_, '_>, role: Role, spec: &ServerSpec, at: Place<'_>) {
    let retention = spec.persistent_volume_claim_retention_policy.as_ref();
    if role != Role::Cn
        && retention.and_then(|policy| given(&policy.when_scaled)).is_some_and(|policy| policy != "Retain")
    {
        let because = "on FE and BE, whose claims are always kept when they scale down";
        cx.no_effect(at.key("persistentVolumeClaimRetentionPolicy"), "whenScaled", because, "remove it");
    }
    cx.no_effect(at.key("lifecycle"), "stopSignal", "here: only `postStart` and `preStop` are passed on", "remove it");
    if spec.min_ready_seconds.is_some_and(|seconds| seconds < 0) {
        cx.no_effect(at, "minReadySeconds", "below 0", "use 0 or more");
    }
}
