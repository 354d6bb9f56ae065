//! Builds the parts of a pod that the servers and the proxy have in common.

use k8s_openapi::api::core::v1::{Container, PodSpec, PodTemplateSpec, Probe, ResourceRequirements};

use super::names::Names;
use super::spec::WorkloadSpec;
use super::storage::Storage;
use crate::k8s::{self, given, list, pod};

const PROBE_PERIOD: i32 = 5;

/// A probe that gives up after `seconds`, rounded up to whole periods. With 0 there is none.
pub(super) fn probe(path: &str, port: i32, seconds: Option<i32>, default_seconds: u32) -> Option<Probe> {
    let seconds = seconds.map_or(default_seconds, i32::unsigned_abs);
    let failures = i32::try_from(seconds.div_ceil(PROBE_PERIOD.unsigned_abs())).ok().filter(|count| *count > 0)?;
    Some(Probe { period_seconds: Some(PROBE_PERIOD), failure_threshold: Some(failures), ..pod::http_probe(path, port) })
}

/// The main container, which answers health checks at `path` on `port`.
pub(super) fn container(
    name: &str,
    image: &str,
    spec: &WorkloadSpec,
    storage: &Storage,
    (path, port): (&str, i32),
) -> Container {
    Container {
        image_pull_policy: Some(given(&spec.image_pull_policy).unwrap_or("IfNotPresent").to_owned()),
        resources: Some(ResourceRequirements {
            requests: spec.requests.clone(),
            limits: spec.limits.clone(),
            claims: spec.claims.clone(),
        }),
        volume_mounts: list(storage.mounts.clone()),
        liveness_probe: probe(path, port, spec.liveness_probe_failure_seconds, 15),
        readiness_probe: probe(path, port, spec.readiness_probe_failure_seconds, 15),
        ..pod::container(name, image)
    }
}

pub(super) fn spec(spec: &WorkloadSpec, containers: Vec<Container>, storage: &Storage) -> PodSpec {
    PodSpec {
        containers,
        volumes: list(storage.volumes.clone()),
        automount_service_account_token: Some(false),
        service_account_name: given(&spec.service_account).map(str::to_owned),
        scheduler_name: given(&spec.scheduler_name).map(str::to_owned),
        image_pull_secrets: spec.image_pull_secrets.clone(),
        node_selector: spec.node_selector.clone(),
        affinity: spec.affinity.clone(),
        tolerations: spec.tolerations.clone(),
        topology_spread_constraints: spec.topology_spread_constraints.clone(),
        share_process_namespace: spec.share_process_namespace,
        ..PodSpec::default()
    }
}

/// The operator also gives the template a name and a namespace, which Kubernetes ignores.
pub(super) fn template(names: &Names, spec: &WorkloadSpec, pod: PodSpec) -> PodTemplateSpec {
    pod::template(Some(k8s::overlaid(names.selector(), &spec.pod_labels)), spec.annotations.clone(), pod)
}
