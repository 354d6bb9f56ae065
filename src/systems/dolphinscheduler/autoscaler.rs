//! Builds the workers' autoscaler from a DSMaster's `hpa`. The operator's is an `autoscaling/v2beta2` that scales the
//! DSWorker; ours is an `autoscaling/v2` that scales the StatefulSet.

use k8s_openapi::api::autoscaling::v2::{HorizontalPodAutoscaler, HorizontalPodAutoscalerSpec};

use super::names::{self, GROUP, Role};
use super::namespace;
use super::resolve::{DEFAULT_REPLICAS, Server, above_zero};
use super::spec::Autoscaling;
use crate::diagnostic::{Problem, codes, quoted};
use crate::input::{Document, Place, Value};
use crate::k8s::autoscaler::{aimed_at, utilization_metric};
use crate::k8s::list;
use crate::model::{Context, Object, Step};

pub(super) fn autoscaler<'a>(cx: &mut Context<'a, '_>, hpa: &Autoscaling, at: Place<'a>) -> Option<Object<'a>> {
    check_bounds(cx, hpa, at);
    let targets = [
        ("cpu", hpa.cpu_average_utilization, "cpu_average_utilization"),
        ("memory", hpa.mem_average_utilization, "mem_average_utilization"),
    ];
    let metrics = list(targets.into_iter().filter_map(|(resource, percent, key)| {
        let percent = above_zero(cx, percent, at, key, "at 0 or below: the metric is left out")?;
        Some(utilization_metric(resource, percent))
    }));
    let spec = HorizontalPodAutoscalerSpec {
        metrics,
        ..aimed_at("StatefulSet", Role::Worker.app(), Some(hpa.min_replicas), hpa.max_replicas)
    };
    let metadata = names::unlabelled("ds-worker-hpa", &cx.document.namespace);
    let object = Object::new(HorizontalPodAutoscaler { metadata, spec: Some(spec), status: None }, Step::Last, at);
    let after = Vec::from_iter(namespace::find(cx, Role::Worker).map(Document::kind_and_name));
    has_target(cx, at).then_some(Object { after, ..object })
}

fn check_bounds(cx: &mut Context<'_, '_>, hpa: &Autoscaling, at: Place<'_>) {
    let (min, max) = (hpa.min_replicas, hpa.max_replicas);
    if min < 1 {
        cx.flag(
            codes::INVALID_VALUE,
            at.key("min_replicas"),
            format!("`min_replicas` cannot be {min}"),
            "use 1 or more",
        );
    }
    if max < min.max(1) {
        let (span, hint) = (at.key("max_replicas").span, format!("use {} or more", min.max(1)));
        cx.add(if max < min {
            Problem::new(codes::INVALID_VALUE, span, "`max_replicas` is below `min_replicas`", hint)
                .also(at.key("min_replicas").span, "`min_replicas` is here")
        } else {
            Problem::new(codes::INVALID_VALUE, span, format!("`max_replicas` cannot be {max}"), hint)
        });
    }
}

fn has_target(cx: &mut Context<'_, '_>, at: Place<'_>) -> bool {
    let kind = Role::Worker.kind();
    let problem = |message: String, hint| Problem::new(codes::MISSING_REFERENCE, at.span, message, hint);
    let problem = match namespace::find(cx, Role::Worker) {
        Some(_) if !cx.options.pass.contains(kind) => return true,
        Some(worker) => {
            let message = format!("`hpa` scales the workers' StatefulSet, and `--pass {kind}` leaves that out");
            problem(message, "render the DSWorker too, or remove `hpa`").also(worker.name_span(), "passed through")
        }
        None => {
            let message =
                format!("`hpa` scales the workers, and the namespace {} has no {kind}", quoted(&cx.document.namespace));
            let elsewhere = cx.input.of_kind(GROUP, kind).first();
            Problem {
                related: elsewhere.map(|worker| (worker.name_span(), "this one is in another namespace")),
                ..problem(message, "add a DSWorker in this namespace, or remove `hpa`")
            }
        }
    };
    cx.add(problem);
    false
}

/// The `hpa` of the namespace's DSMaster.
fn of_namespace<'a>(cx: &Context<'a, '_>) -> Option<Place<'a>> {
    let master = namespace::find(cx, Role::Master).filter(|_| !cx.options.pass.contains(Role::Master.kind()))?;
    Some(master.place().key("spec").key("hpa")).filter(|hpa| hpa.node.is_some())
}

/// The most workers that an autoscaler may ask for, if there is one.
pub(super) fn most_workers(cx: &Context<'_, '_>) -> Option<i64> {
    if let Value::Int(count) = of_namespace(cx)?.key("max_replicas").node?.value { Some(count) } else { None }
}

/// The CRD fills in the default, so every export has that.
pub(super) fn check_replicas(cx: &mut Context<'_, '_>, worker: &Server<'_, '_>) {
    if let Some(hpa) = of_namespace(cx).filter(|_| worker.replicas != DEFAULT_REPLICAS) {
        let message = "`replicas` has no effect while the DSMaster has `hpa`";
        let hint = "remove it: the autoscaler starts from `min_replicas`";
        let problem = Problem::new(codes::NO_EFFECT, worker.at.key("replicas").span, message, hint);
        cx.add(problem.also(hpa.span, "this scales the workers"));
    }
}
