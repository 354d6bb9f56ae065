//! ArangoDeployment

mod changes;
mod members;
mod mistakes;
mod objects;
mod passwords;
mod pods;
mod procedures;
mod scripts;
mod upgrades;

use serde_json::Value as Json;

use crate::support::{Run, render};

/// The deployment `db`, with no warning of Secrets or of root's password. `spec` is indented by two.
fn deployment(annotations: &str, spec: &str) -> String {
    format!(
        "apiVersion: database.arangodb.com/v1
kind: ArangoDeployment
metadata:
  name: db
  annotations: {{offprint.dev/allow: 'missing-secret,arangodb-open-database', {annotations}}}
spec:
  {spec}
"
    )
}

/// In the mode `Cluster` unless `spec` says otherwise.
fn of_image(image: &str, spec: &str) -> Run {
    render(deployment("", &format!("image: {image}\n  {spec}")))
}

fn with(spec: &str) -> Run {
    of_image("arangodb/arangodb:3.11.14", spec)
}

/// The pod spec of the first member that has `role`.
#[track_caller]
fn pod(run: &Run, role: &str) -> Json {
    run.object(&format!("Deployment/db-{role}-00000000"))["spec"]["template"]["spec"].take()
}

/// The item of `list` that has `name`, or null.
fn named<'a>(list: &'a Json, name: &str) -> &'a Json {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap_or(&Json::Null)
}

/// The words of a container's command that start with `prefix`.
fn options<'a>(container: &'a Json, prefix: &str) -> Vec<&'a str> {
    let words = container["command"].as_array().unwrap().iter().filter_map(Json::as_str);
    words.filter(|word| word.starts_with(prefix)).collect()
}

fn wave(object: &Json) -> i32 {
    object["metadata"]["annotations"]["argocd.argoproj.io/sync-wave"].as_str().map_or(0, |wave| wave.parse().unwrap())
}

/// The name and wave of each object of `kind`, in the order printed.
fn waves(run: &Run, kind: &str) -> Vec<String> {
    let objects = run.objects().into_iter().filter(|object| object["kind"] == kind);
    objects.map(|it| format!("{} {}", it["metadata"]["name"].as_str().unwrap(), wave(&it))).collect()
}
