//! Builds an autoscaler from `autoScalingPolicy`. The operator's scales the custom resource; with no CRD, ours scales
//! the StatefulSet.

use k8s_openapi::api::autoscaling::v2::{HorizontalPodAutoscaler, HorizontalPodAutoscalerSpec};

use super::names::Names;
use super::spec::{AutoscalerVersion, Autoscaling};
use crate::k8s::autoscaler::aimed_at;

pub(super) fn autoscaler(names: &Names, owner: &str, autoscaling: &Autoscaling) -> HorizontalPodAutoscaler {
    let policy = autoscaling.hpa_policy.as_ref().filter(|_| autoscaling.version != Some(AutoscalerVersion::V1));
    let spec = HorizontalPodAutoscalerSpec {
        metrics: policy.and_then(|policy| policy.metrics.clone()),
        behavior: policy.and_then(|policy| policy.behavior.clone()),
        ..aimed_at("StatefulSet", &names.workload(), autoscaling.min_replicas, autoscaling.max_replicas)
    };
    HorizontalPodAutoscaler { metadata: names.autoscaler(owner), spec: Some(spec), status: None }
}
