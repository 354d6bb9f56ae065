//! Gives each autoscaler the count of its workload, and warns where it could not do its work.

use std::collections::HashMap;

use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscalerSpec;

use crate::checks::trace;
use crate::diagnostic::{Problem, codes, quoted};
use crate::input::Document;
use crate::k8s::{Resource, autoscaler};
use crate::model::Generated;
use crate::model::{Options, Report};
use crate::systems;

pub(super) fn hand_over_replicas(
    generated: &mut [Generated<'_>],
    passed: &[&Document],
    options: &Options,
    report: &mut Report,
) {
    let workloads = generated
        .iter()
        .enumerate()
        .map(|(index, one)| (&one.object.resource, index))
        .filter(|(it, _)| it.template().is_some());
    let workloads: HashMap<(&str, &str, &str), usize> =
        workloads.map(|(it, index)| ((it.kind(), it.namespace(), it.name()), index)).collect();
    let mut scaled = Vec::new();

    for one in generated.iter() {
        let Resource::HorizontalPodAutoscaler(object) = &one.object.resource else { continue };
        let Some(spec) = &object.spec else { continue };
        let target = &spec.scale_target_ref;
        let mut warn = |code, message: String, hint: &str| {
            report.add(one.document, Problem::new(code, one.object.origin.span, message, hint))
        };
        if !options.serves("autoscaling/v2", "HorizontalPodAutoscaler") {
            warn(
                codes::UNSERVED_API,
                "the cluster does not serve `autoscaling/v2`".to_owned(),
                "it needs Kubernetes 1.23 or later",
            );
        }
        match workloads.get(&(target.kind.as_str(), one.object.resource.namespace(), target.name.as_str())) {
            Some(&index) => {
                scaled.push(index);
                check_requests(one, spec, &generated[index], report);
            }
            None => warn(
                codes::AUTOSCALER_TARGET,
                format!("the target of {} is not generated", one.title()),
                "check the patches",
            ),
        }
    }

    for document in passed {
        let default_kind = match () {
            () if document.is("autoscaling", "HorizontalPodAutoscaler") => "",
            () if document.is("keda.sh", "ScaledObject") => "Deployment",
            () => continue,
        };
        let target = document.place().key("spec").key("scaleTargetRef");
        let text = |key| target.key(key).node.and_then(|node| node.text());
        let kind = text("kind").unwrap_or(default_kind);
        scaled.extend(workloads.get(&(kind, document.namespace.as_str(), text("name").unwrap_or_default())));
        if systems::kinds().any(|known| known.name == kind) && !options.pass.contains(kind) {
            let message = format!("{} scales a {kind}, which will not exist in the cluster", document.title());
            let hint = "aim it at the StatefulSet or Deployment that offprint prints";
            report.add(document, Problem::new(codes::AUTOSCALER_TARGET, target.key("kind").span, message, hint));
        }
    }

    for index in scaled {
        if let Some(replicas) = generated[index].object.resource.replicas_mut() {
            *replicas = None;
        }
    }
}

fn check_requests(
    one: &Generated<'_>,
    spec: &HorizontalPodAutoscalerSpec,
    workload: &Generated<'_>,
    report: &mut Report,
) {
    let Some(pod) = workload.object.resource.pod() else { return };
    for measured in autoscaler::utilizations(spec) {
        let resource = quoted(measured.resource);
        if let Some(name) =
            measured.container.filter(|name| !crate::k8s::pod::containers(pod).any(|it| it.name == *name))
        {
            let message =
                format!("the autoscaler measures the container {}, which {} lacks", quoted(name), workload.title());
            let hint = format!("use {}", crate::diagnostic::choices(pod.containers.iter().map(|it| it.name.as_str())));
            report.add(one.document, Problem::new(codes::AUTOSCALER_TARGET, trace::text(one, name), message, hint));
        }
        for container in measured.lacking(pod) {
            let message = format!(
                "the autoscaler measures {resource} as a share of the request, and the container {} requests none",
                quoted(&container.name)
            );
            let hint =
                format!("add {resource} to its `requests`; until then this metric never scales {}", workload.title());
            report
                .add(one.document, Problem::new(codes::NO_REQUEST, trace::text(one, measured.resource), message, hint));
        }
    }
}
