//! Builds autoscalers, which are always `autoscaling/v2` and always aim at the workload itself.

use k8s_openapi::api::autoscaling::v2::{
    CrossVersionObjectReference, HorizontalPodAutoscalerSpec, MetricSpec, MetricTarget, ResourceMetricSource,
};
use k8s_openapi::api::core::v1::{Container, PodSpec};

use super::items;

/// The spec of an autoscaler for the `apps/v1` workload `kind`/`name`, with default metrics.
pub(crate) fn aimed_at(
    kind: &str,
    name: &str,
    min_replicas: Option<i32>,
    max_replicas: i32,
) -> HorizontalPodAutoscalerSpec {
    let scale_target_ref = CrossVersionObjectReference {
        api_version: Some("apps/v1".to_owned()),
        kind: kind.to_owned(),
        name: name.to_owned(),
    };
    HorizontalPodAutoscalerSpec { scale_target_ref, min_replicas, max_replicas, metrics: None, behavior: None }
}

/// A metric that holds the pods' use of `resource` at `percent` of their request.
pub(crate) fn utilization_metric(resource: &str, percent: i32) -> MetricSpec {
    let target =
        MetricTarget { type_: "Utilization".to_owned(), average_utilization: Some(percent), ..MetricTarget::default() };
    let resource = Some(ResourceMetricSource { name: resource.to_owned(), target });
    MetricSpec { type_: "Resource".to_owned(), resource, ..MetricSpec::default() }
}

/// A resource whose use is measured as a share of its request.
pub(crate) struct Utilization<'a> {
    pub resource: &'a str,
    /// `None` measures the whole pod.
    pub container: Option<&'a str>,
}

/// With no metric, Kubernetes measures CPU.
pub(crate) fn utilizations(spec: &HorizontalPodAutoscalerSpec) -> Vec<Utilization<'_>> {
    let metrics = items(&spec.metrics);
    if metrics.is_empty() {
        return vec![Utilization { resource: "cpu", container: None }];
    }
    let of_pod = metrics.iter().filter_map(|metric| metric.resource.as_ref()).map(|it| (&it.target, &it.name, None));
    let of_container = metrics
        .iter()
        .filter_map(|metric| metric.container_resource.as_ref())
        .map(|it| (&it.target, &it.name, Some(it.container.as_str())));
    of_pod
        .chain(of_container)
        .filter(|(target, ..)| target.average_utilization.is_some())
        .map(|(_, resource, container)| Utilization { resource, container })
        .collect()
}

impl Utilization<'_> {
    /// The containers that keep the metric from being computed. A limit stands in for a request.
    pub fn lacking<'p>(&self, pod: &'p PodSpec) -> Vec<&'p Container> {
        let requests = |container: &Container| {
            let lists = container.resources.iter().flat_map(|resources| [&resources.requests, &resources.limits]);
            lists.flatten().any(|list| list.contains_key(self.resource))
        };
        let sidecars = items(&pod.init_containers).iter().filter(|it| it.restart_policy.as_deref() == Some("Always"));
        let measured =
            pod.containers.iter().chain(sidecars).filter(|it| self.container.is_none_or(|name| name == it.name));
        measured.filter(|container| !requests(container)).collect()
    }
}
