//! Tells a procedure's script what the change is, with no right to ask Kubernetes.
//!
//! The Job's variables hold what is wanted. A ConfigMap, the record, holds the same and is applied after the Job. So
//! the Job, which reads the record too, finds there what was wanted the last time that the change got past it.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::{ConfigMapKeySelector, EnvVar, EnvVarSource};
use sha2::{Digest, Sha256};

use super::is_workload;
use crate::formats::yaml::encode;
use crate::input::Node;
use crate::k8s::pod::env;
use crate::k8s::{Resource, config_map, metadata, strings};
use crate::model::annotations::PROCEDURE;
use crate::model::{Generated, Object, Procedure, Step, Task};

/// `NAME=COUNT` for each of the Job's workloads, with spaces between. The count is `auto` under an autoscaler.
const PODS: &str = "OFFPRINT_PODS";
const PODS_BEFORE: &str = "OFFPRINT_PODS_BEFORE";
/// A hash of the pod templates that a gate stands before.
pub(crate) const STATE: &str = "OFFPRINT_STATE";
pub(crate) const STATE_BEFORE: &str = "OFFPRINT_STATE_BEFORE";
/// The one key of a record.
const GUARDED: &str = "guarded";

fn record_name(job: &Resource) -> String {
    format!("{}-passed", job.name())
}

/// The workloads of a printed Job, each with its count.
pub(crate) fn pods_in(job: &Node) -> impl Iterator<Item = (&str, &str)> {
    let variables = job.items_at(&["spec", "template", "spec", "containers"]).iter().flat_map(|it| it["env"].items());
    let lists = variables.filter(|it| it["name"].text() == Some(PODS)).filter_map(|it| it["value"].text());
    lists.flat_map(|list| list.split(' ')).filter_map(|entry| entry.split_once('='))
}

#[cfg(feature = "cluster")]
pub(crate) fn is_record(object: &Node) -> bool {
    Procedure::of(object).is_some() && object.at(&["data", GUARDED]).is_some()
}

/// It is empty until [`seal`] has run.
pub(super) fn record_of<'a>(job: &Generated<'a>, beside: &[Generated<'a>]) -> Option<Generated<'a>> {
    let Object { resource: resource @ Resource::Job(_), step: Step::Named { wave, .. }, origin, .. } = &job.object
    else {
        return None;
    };
    let (task, name) = (job.object.task()?, record_name(resource));
    let (step, after) = match task.procedure {
        Procedure::Gate => {
            let first = beside.iter().find(|one| task.workloads.iter().any(|name| is_workload(one, name)))?;
            (first.object.step.clone(), first.object.after.clone())
        }
        Procedure::Drain => (Step::named(wave + 1, &name), job.object.after.clone()),
        _ => return None,
    };
    let metadata = metadata(&name, resource.namespace(), strings([(PROCEDURE, task.procedure.name())]));
    let record = task.procedure.object(config_map(metadata, strings([])), step, *origin);
    Some(Generated::new(Object { after, ..record }, job.document))
}

/// The workloads have their hashes by now, and autoscalers have taken their counts.
pub(in crate::render) fn seal(generated: &mut [Generated<'_>]) {
    let resources = || generated.iter().map(|one| &one.object.resource);
    let workloads: HashMap<_, _> =
        resources().filter(|it| it.selector().is_some()).map(|it| ((it.namespace(), it.name()), it)).collect();
    let mut records = HashMap::new();
    let mut variables_of = |Generated { object, .. }: &Generated<'_>| {
        let (Task { procedure, workloads: names, .. }, job) = (object.task()?, &object.resource);
        let guarded = || names.iter().filter_map(|name| workloads.get(&(job.namespace(), name.as_str())).copied());
        let pods = Vec::from_iter(guarded().map(count)).join(" ");
        let state = || {
            let templates = encode(&Vec::from_iter(guarded().map(Resource::template)));
            hex::encode(&Sha256::digest(serde_json::to_vec(&templates).unwrap_or_default())[..16])
        };
        let mut variables = vec![env(PODS, &pods)];
        let (before, recorded) = match (procedure, job) {
            (Procedure::GrowDisks, _) => return None,
            // Flux runs it again when this changes.
            (Procedure::Unstick, _) => return Some(vec![env(STATE, &state())]),
            (Procedure::Gate, _) => {
                let state = state();
                variables.push(env(STATE, &state));
                (STATE_BEFORE, state)
            }
            (Procedure::Drain, Resource::Job(_)) => (PODS_BEFORE, pods),
            _ => return Some(variables),
        };
        variables.push(from_record(before, record_name(job)));
        records.insert((job.namespace().to_owned(), record_name(job)), recorded);
        Some(variables)
    };
    let variables = Vec::from_iter(generated.iter().map(&mut variables_of));

    for (Generated { object, container, .. }, variables) in generated.iter_mut().zip(variables) {
        let key =
            object.procedure().map(|_| (object.resource.namespace().to_owned(), object.resource.name().to_owned()));
        if let Resource::ConfigMap(record) = &mut object.resource {
            if let Some(value) = key.and_then(|key| records.get(&key)) {
                record.data = Some(strings([(GUARDED, value)]));
            }
        } else if let Some((variables, pod)) = variables.zip(object.resource.pod_mut()) {
            for main in pod.containers.iter_mut().filter(|it| it.name == *container) {
                let all = main.env.get_or_insert_default();
                all.retain(|own| variables.iter().all(|ours| ours.name != own.name));
                all.extend_from_slice(&variables);
            }
        }
    }
}

fn count(workload: &Resource) -> String {
    format!("{}={}", workload.name(), workload.replicas().map_or("auto".to_owned(), |count| count.to_string()))
}

fn from_record(variable: &str, name: String) -> EnvVar {
    let config_map_key_ref = Some(ConfigMapKeySelector { name, key: GUARDED.to_owned(), optional: Some(true) });
    let value_from = Some(EnvVarSource { config_map_key_ref, ..EnvVarSource::default() });
    EnvVar { name: variable.to_owned(), value: None, value_from }
}
